package dev.icepilot.advisor;

import dev.icepilot.advisor.collect.ReviewContext;
import dev.icepilot.advisor.cost.CostCalibration;
import dev.icepilot.advisor.cost.ScoredLayout;
import dev.icepilot.advisor.decide.EvidenceRule;
import dev.icepilot.advisor.detect.DriftReport;
import dev.icepilot.advisor.search.LayoutSearch;
import dev.icepilot.advisor.search.candidate.RankingModel;
import dev.icepilot.advisor.state.RequestState;
import dev.icepilot.advisor.state.ReviewState;
import dev.icepilot.api.ProgressListener;
import dev.icepilot.api.layout.Layout;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The third step of a review. A full search is costly, so the layouts of the last one are simulated
 * again instead, unless that search is old, the table has drifted, or they no longer do as well.
 */
record ReviewLayoutSearcher(ReviewContext review, RankingModel model, ProgressListener progress) {
  /**
   * What was found.
   *
   * @param lastFullSearch null if there was too little evidence to search
   * @param reused whether only the layouts of an earlier review were simulated
   */
  record Outcome(
      LayoutSearch.Result found, ReviewState.@Nullable Search lastFullSearch, boolean reused) {}

  Outcome search(DriftReport drift, Optional<RequestState> lastRequest) {
    if (EvidenceRule.whatIsMissing(review).isPresent()) {
      return new Outcome(LayoutSearch.Result.NOTHING, null, false);
    }
    ReviewState.Search last = drift.state().search();
    boolean drifted = drift.dataChanged() || !review.driftSummary().shifts().isEmpty();
    if (last == null || drifted || !isCurrent(last)) {
      return searchInFull();
    }
    // The runners-up serve only to export or verify a rewrite that is still to be made.
    boolean needsRunnersUp = lastRequest.filter(RequestState::awaitsResult).isPresent();
    Stream<Layout> wanted = last.best().stream().limit(needsRunnersUp ? Long.MAX_VALUE : 1);
    List<Layout> layouts = wanted.flatMap(layout -> review.allowed(layout).stream()).toList();
    Optional<Layout> repartition =
        Optional.ofNullable(last.repartition()).flatMap(review::offerable);
    LayoutSearch.Result found = review.search().again(layouts, repartition, last.ranked());
    return ReviewState.isAbout(last.rowsShare(), bestRowsShare(found))
        ? new Outcome(found, last, true)
        : searchInFull();
  }

  Outcome searchInFull() {
    LayoutSearch.Result found = review.search().run(model, review.otherSpecs(), progress);
    ReviewState.Search summary =
        new ReviewState.Search(
            review.time(),
            review.expected().count(),
            bestRowsShare(found),
            inputsHash(),
            found.ranked(),
            ScoredLayout.shortlist(found.best()).stream().map(ScoredLayout::layout).toList(),
            found.repartitioned().isEmpty() ? null : found.repartitioned().get(0).layout());
    return new Outcome(found, summary, false);
  }

  private boolean isCurrent(ReviewState.Search last) {
    return last.inputsHash() == inputsHash()
        && review.time() - last.time() < review.settings().policy().drift().period()
        && ReviewState.isAbout(last.scans(), review.expected().count());
  }

  /**
   * Covers all that a search depends on, apart from the scans, the data, and the calibration, which
   * moves a little with each scan.
   */
  private int inputsHash() {
    String inputs =
        model.id()
            + review.settings().with(CostCalibration.NONE).search()
            + review.driftSummary().since()
            + Objects.toString(review.driftSummary().weekendSince(), "")
            + review.today().layout().partitioning().describe()
            + review.otherSpecs().isPresent();
    return inputs.hashCode() + review.table().excluded().hashCode();
  }

  private static double bestRowsShare(LayoutSearch.Result found) {
    return found.best().isEmpty() ? 0 : found.best().get(0).cost().rowsShare();
  }
}
