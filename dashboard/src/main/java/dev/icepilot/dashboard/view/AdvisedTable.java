package dev.icepilot.dashboard.view;

import dev.icepilot.advisor.cost.ScoredLayout;
import dev.icepilot.advisor.search.ManualLayoutSpec;
import dev.icepilot.advisor.whatif.WhatIfAnalyzer;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.message.RepartitionOffer;
import dev.icepilot.api.message.TableStatus;
import dev.icepilot.dashboard.state.TableState;
import dev.icepilot.lake.metadata.RewriteTrace;
import io.javalin.http.ConflictResponse;
import io.javalin.http.NotFoundResponse;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table's latest advice, and the what-if snapshot on which other layouts are tried. The pages and
 * messages call that snapshot a study.
 *
 * @param studied when the study was made
 * @param studyProblem why the stored study cannot be used
 * @param simulated whether the study's files are simulated, since a rewrite has replaced the real
 *     ones
 * @param today the table's layout, which is not the advice's once that is outdated
 * @param state null in a report, which has no history
 */
public record AdvisedTable(
    Recommendation advice,
    @Nullable WhatIfAnalyzer study,
    Instant studied,
    @Nullable String studyProblem,
    boolean simulated,
    Layout today,
    @Nullable TableState state) {
  /** A table that has just been reviewed. */
  public static AdvisedTable of(
      Recommendation advice, @Nullable WhatIfAnalyzer study, Instant studied) {
    return new AdvisedTable(advice, study, studied, null, false, advice.currentLayout(), null);
  }

  public boolean isOutdated() {
    return state != null && state.status().outdated();
  }

  /** Whether a layout is the one that the advice still calls for. */
  public boolean advises(Layout layout) {
    return advice.action() == Recommendation.Action.REWRITE
        && !isOutdated()
        && layout.id().equals(advice.layout().id());
  }

  /** Whether the table has been rewritten to a layout, and the advice calls for no more of that. */
  public boolean isInPlace(Layout layout) {
    RewriteTrace trace = state == null ? null : state.trace();
    boolean declared = trace == null || trace.layout() != null;
    boolean whole = state != null && state.status().status() != TableStatus.Status.FAILED;
    return declared && whole && today.id().equals(layout.id()) && !advises(layout);
  }

  public WhatIfAnalyzer whatIf() {
    if (study == null) {
      String missing =
          " has no study yet; the job stores one once the table has rows and advisor.min-scans scans, unless profile.max-values is 0";
      throw new NotFoundResponse(studyProblem != null ? studyProblem : advice.table() + missing);
    }
    return study;
  }

  public boolean isRepartitionedBy(Layout layout) {
    return !layout.partitioning().isSameAs(today.partitioning());
  }

  public Stream<Layout> shortlist() {
    return advice.shortlist().stream().map(Recommendation.Alternative::layout);
  }

  public boolean isPicked(RequestParameters params) {
    return params.find("layout_id").isPresent()
        || params.choice(advice.layout().sizes()).isPresent();
  }

  /** Returns the layout that the parameters describe or name, or else the best one found. */
  public Optional<ScoredLayout> pick(RequestParameters params) {
    Optional<String> id = params.find("layout_id");
    Optional<ManualLayoutSpec> choice =
        params.choice(shortlist().findFirst().orElse(advice.currentLayout()).sizes());
    Optional<ScoredLayout> picked =
        advice.proposals().stream()
            .filter(
                next ->
                    choice.map(ManualLayoutSpec.of(next.layout())::equals).orElse(true)
                        && id.map(next.layout().id()::equals).orElse(true))
            .findFirst()
            .flatMap(whatIf()::simulate)
            .or(() -> choice.map(whatIf()::make));
    if (id.isPresent() && !picked.map(scored -> scored.layout().id()).equals(id)) {
      throw outdated(id.get());
    }
    return picked;
  }

  /** Returns the layout that an action names by id. A shortlisted one needs no study. */
  public Layout confirmed(RequestParameters params) {
    String id = params.text("layout_id");
    return Stream.concat(
            advice.proposals().stream().map(Recommendation.Alternative::layout),
            Stream.ofNullable(advice.repartition()).map(RepartitionOffer::layout))
        .filter(layout -> layout.id().equals(id))
        .findFirst()
        .or(() -> study == null ? Optional.empty() : pick(params).map(ScoredLayout::layout))
        .orElseThrow(() -> outdated(id));
  }

  private ConflictResponse outdated(String id) {
    return new ConflictResponse(
        "the layout %s is not among today's for %s; a newer review may have replaced it, so look again"
            .formatted(id, advice.table()));
  }
}
