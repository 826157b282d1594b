package dev.icepilot.dashboard.view;

import com.google.common.collect.Streams;
import dev.icepilot.advisor.cost.ScoredLayout;
import dev.icepilot.advisor.explain.AdviceExplanation;
import dev.icepilot.advisor.search.ManualLayoutSpec;
import dev.icepilot.advisor.whatif.WhatIfAnalyzer;
import dev.icepilot.api.InputException;
import dev.icepilot.api.cost.Payback;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.message.WorkloadStatistics;
import dev.icepilot.api.schema.Column;
import io.javalin.http.NotFoundResponse;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Answers the requests that try a layout on a table's what-if snapshot. */
public final class WhatIfResponses {
  /**
   * What a picked layout would do.
   *
   * @param bestRowsShare that of the best layout found, on the same study
   * @param paybackDays of rewriting the whole table; null too if the log is too short to tell
   * @param inPlace whether the table has this layout already
   */
  public record Outcome(
      String table,
      String layoutId,
      String layout,
      ManualLayoutSpec choice,
      String today,
      boolean advised,
      boolean inPlace,
      AdviceExplanation explanation,
      boolean repartitions,
      WhatIfAnalyzer.Prediction prediction,
      @Nullable Double bestRowsShare,
      @Nullable Double paybackDays,
      List<TablePage.Script> exports) {}

  /** A picture, with what was chosen for it and what else could be. */
  public record Drawing(
      String table,
      Instant studied,
      List<String> columns,
      List<WhatIfAnalyzer.Example> queries,
      int query,
      String today,
      boolean simulated,
      boolean advised,
      @Nullable String layoutId,
      @Nullable String layout,
      @Nullable ManualLayoutSpec choice,
      WhatIfAnalyzer.Picture picture) {}

  private WhatIfResponses() {}

  /**
   * Predicts the cost of the layout that a request describes.
   *
   * @param defaultFactor {@code cost.rewrite}, for when the advice does not show the table's own
   */
  public static Outcome predict(
      AdvisedTable advised, RequestParameters params, double defaultFactor) {
    Recommendation advice = advised.advice();

    WhatIfAnalyzer whatIf = advised.whatIf();
    ScoredLayout scored =
        advised
            .pick(params)
            .orElseThrow(
                () -> new InputException("pick a layout, with the parameter order at least"));
    Layout layout = scored.layout();
    WhatIfAnalyzer.Prediction prediction = whatIf.predict(scored);
    Payback payback = whatIf.payback(scored, advice.payback(), defaultFactor);
    AdviceExplanation explanation =
        AdviceExplanation.of(
            new AdviceExplanation.Rewrite(
                advised.today(),
                layout,
                prediction.current(),
                prediction.predicted(),
                prediction.slowerShare(),
                prediction.losers(),
                payback),
            advice);
    boolean inPlace = advised.isInPlace(layout);
    return new Outcome(
        advice.table(),
        layout.id(),
        layout.describe(),
        ManualLayoutSpec.of(layout),
        advised.today().describe(),
        advised.advises(layout),
        inPlace,
        explanation,
        advised.isRepartitionedBy(layout),
        prediction,
        advice.shortlist().stream()
            .findFirst()
            .flatMap(whatIf::simulate)
            .map(best -> best.cost().rowsShare())
            .orElse(null),
        WorkloadStatistics.tellsPace(advice.evidence().workload().span())
            ? payback.paybackDays()
            : null,
        inPlace
            ? List.of()
            : TablePage.Script.of(
                null,
                platform ->
                    platform.export(
                        advice.table(), layout, advised.today(), advice.keptApart(), "")));
  }

  /**
   * Draws the row groups of today and of the picked layout, or else of the advised one if there is
   * any. The default axes are the query's first column and then the layout's columns, along which
   * the boxes do not overlap.
   */
  public static Drawing draw(AdvisedTable advised, RequestParameters params) {
    WhatIfAnalyzer whatIf = advised.whatIf();
    Optional<ScoredLayout> proposed =
        advised
            .pick(params)
            .filter(
                scored ->
                    advised.isPicked(params)
                        ? !advised.isInPlace(scored.layout())
                        : advised.advises(scored.layout()));
    Optional<Layout> layout = proposed.map(ScoredLayout::layout);
    List<WhatIfAnalyzer.Example> queries = whatIf.examples();
    int query = (int) params.longValue("query", 0, queries.size() - 1L);
    List<String> columns =
        whatIf.keys().stream()
            .sorted(Comparator.comparing(key -> !key.filtered()))
            .map(WhatIfAnalyzer.Key::name)
            .toList();
    List<String> likely =
        Streams.concat(
                queries.get(query).columns().stream().limit(1),
                layout.orElse(advised.today()).columns().map(Column::name),
                queries.get(query).columns().stream(),
                columns.stream())
            .toList();
    if (likely.isEmpty()) {
      throw new NotFoundResponse(
          "the study of " + advised.advice().table() + " has no column to draw");
    }
    String x = params.text("x", likely.get(0));
    String y =
        params.text("y", likely.stream().filter(name -> !name.equals(x)).findFirst().orElse(x));
    return new Drawing(
        advised.advice().table(),
        advised.studied(),
        columns,
        queries,
        query,
        advised.today().describe(),
        advised.simulated(),
        layout.filter(advised::advises).isPresent(),
        layout.map(Layout::id).orElse(null),
        layout.map(Layout::describe).orElse(null),
        layout.map(ManualLayoutSpec::of).orElse(null),
        whatIf.draw(x, y, query, proposed));
  }
}
