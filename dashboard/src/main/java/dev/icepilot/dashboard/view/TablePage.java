package dev.icepilot.dashboard.view;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.icepilot.advisor.explain.AdviceExplanation;
import dev.icepilot.advisor.export.ExportPlatform;
import dev.icepilot.advisor.search.ManualLayoutSpec;
import dev.icepilot.advisor.whatif.WhatIfAnalyzer;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.OrderKind;
import dev.icepilot.api.message.ExportedScript;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.message.TableStatus;
import dev.icepilot.dashboard.index.SinkRow;
import dev.icepilot.dashboard.index.TableHistory;
import dev.icepilot.dashboard.index.TableVersion;
import dev.icepilot.dashboard.state.Rewrite;
import dev.icepilot.dashboard.state.TableState;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * All that the table view shows.
 *
 * @param rewritten when a rewrite ended that the review has not seen
 * @param repartitions whether the advice changes the partitioning
 * @param studyProblem why the stored study cannot be used
 * @param state null in a report
 * @param today the table's layout in words
 * @param candidates the shortlist, the best first
 */
public record TablePage(
    String table,
    @Nullable TableStatus state,
    String today,
    AdviceExplanation explanation,
    Recommendation recommendation,
    @Nullable Instant rewritten,
    boolean repartitions,
    @Nullable Size size,
    @Nullable StudySummary study,
    @Nullable String studyProblem,
    List<Recommendation.QueryGroup> topQueries,
    List<Candidate> candidates,
    List<TableHistory.Trial> verifications,
    List<Script> exports) {
  /** How large the table is. */
  public record Size(long rows, long bytes, long files) {
    public static Size of(TableHistory.StoredMessage profile) {
      SinkRow row = profile.row();
      return new Size(
          row.longValue("table_rows"), row.longValue("table_bytes"), row.longValue("table_files"));
    }
  }

  /** Describes the what-if snapshot on which layouts can be tried. */
  record StudySummary(
      Instant time, boolean simulated, int rows, int scans, List<WhatIfAnalyzer.Key> columns) {
    /** The label and the title of each order that can be tried. */
    @JsonProperty("orders")
    List<List<String>> orders() {
      return Arrays.stream(OrderKind.values())
          .map(kind -> List.of(kind.label(), kind.title()))
          .toList();
    }
  }

  /**
   * A layout of the shortlist.
   *
   * @param predicted by the review, on its whole sample
   * @param comparison on the study, if that has the layout's columns
   */
  record Candidate(
      String layoutId,
      String layout,
      ManualLayoutSpec choice,
      boolean advised,
      boolean inPlace,
      Recommendation.Reading predicted,
      WhatIfAnalyzer.@Nullable Prediction comparison) {}

  /**
   * A layout in one platform's terms.
   *
   * @param warning that it builds another layout than the advised one
   */
  record Script(String platform, boolean buildable, String text, @Nullable String warning) {
    static List<Script> of(
        @Nullable Recommendation advice, Function<ExportPlatform, ExportedScript> export) {
      List<Script> scripts = new ArrayList<>();
      for (ExportPlatform target : ExportPlatform.values()) {
        ExportedScript script = export.apply(target);
        String text = String.join("\n", ExportPlatform.script(script));
        scripts.add(
            new Script(
                script.platform(),
                !script.statements().isEmpty(),
                text,
                advice == null ? null : ExportPlatform.substitution(script, advice).orElse(null)));
      }
      return scripts;
    }
  }

  public static TablePage of(
      AdvisedTable advised, @Nullable Size size, List<TableHistory.Trial> verifications) {
    Recommendation advice = advised.advice();
    TableState state = advised.state();
    Instant rewritten =
        state == null
            ? null
            : Streams.findLast(
                    state
                        .changesSince(new TableVersion(advice.time(), advice.snapshotId()))
                        .stream()
                        .filter(Rewrite::isDone))
                .map(Rewrite::time)
                .orElse(null);
    WhatIfAnalyzer whatIf = advised.study();
    StudySummary study = null;
    if (whatIf != null) {
      int rows = whatIf.snapshot().sample().size();
      int scans = whatIf.snapshot().scans().scans().size();
      study = new StudySummary(advised.studied(), advised.simulated(), rows, scans, whatIf.keys());
    }
    return new TablePage(
        advice.table(),
        state == null ? null : state.status(),
        advised.today().describe(),
        AdviceExplanation.of(advice),
        advice,
        rewritten,
        advised.isRepartitionedBy(advice.layout()),
        size,
        study,
        advised.studyProblem(),
        whatIf == null ? advice.evidence().queries() : whatIf.topQueries(),
        advice.shortlist().stream().map(next -> candidate(advised, next)).toList(),
        Lists.reverse(verifications),
        advised.isOutdated()
            ? List.of()
            : Script.of(advice, platform -> platform.export(advice, "")));
  }

  private static Candidate candidate(AdvisedTable advised, Recommendation.Alternative entry) {
    WhatIfAnalyzer whatIf = advised.study();
    Layout layout = entry.layout();
    return new Candidate(
        layout.id(),
        layout.describe(),
        ManualLayoutSpec.of(layout),
        advised.advises(layout),
        advised.isInPlace(layout),
        entry.predicted(),
        whatIf == null ? null : whatIf.simulate(entry).map(whatIf::predict).orElse(null));
  }
}
