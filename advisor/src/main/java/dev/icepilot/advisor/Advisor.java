package dev.icepilot.advisor;

import dev.icepilot.advisor.collect.ReviewContext;
import dev.icepilot.advisor.collect.ReviewInput;
import dev.icepilot.advisor.collect.TableView;
import dev.icepilot.advisor.decide.Decision;
import dev.icepilot.advisor.decide.DecisionContext;
import dev.icepilot.advisor.decide.RewriteDecider;
import dev.icepilot.advisor.detect.DriftReport;
import dev.icepilot.advisor.detect.TableDriftDetector;
import dev.icepilot.advisor.explain.DriftEventBuilder;
import dev.icepilot.advisor.explain.RecommendationBuilder;
import dev.icepilot.advisor.explain.TableProfileBuilder;
import dev.icepilot.advisor.request.QueryTimeComparison;
import dev.icepilot.advisor.request.RewriteRequestTracker;
import dev.icepilot.advisor.request.RewriteRequestUpdate;
import dev.icepilot.advisor.search.candidate.RankingModel;
import dev.icepilot.advisor.settings.AdvisorSettings;
import dev.icepilot.advisor.state.RequestState;
import dev.icepilot.advisor.state.ReviewState;
import dev.icepilot.api.ProgressListener;
import dev.icepilot.api.cost.QueryTimeChange;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.message.RequestStatus;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reviews one table: collect, detect drift, search, decide, explain. The streaming job, its replay
 * and the one-off command all call this.
 *
 * @param snapshotValues the most sampled values in a profile's snapshot for What if; 0 for none
 */
public record Advisor(AdvisorSettings settings, RankingModel model, int snapshotValues) {

  public Advisor(AdvisorSettings settings, RankingModel model) {
    this(settings, model, 0);
  }

  public Review review(TableView table, ReviewInput input, ProgressListener progress) {
    ReviewContext review = ReviewContext.collect(table, input, settings, progress);
    Optional<RequestState> lastRequest = RewriteRequestTracker.followUp(review);

    DriftReport drift = TableDriftDetector.detect(review);

    ReviewLayoutSearcher searcher = new ReviewLayoutSearcher(review, model, progress);
    ReviewLayoutSearcher.Outcome search = searcher.search(drift, lastRequest);

    DecisionContext context = new DecisionContext(review, drift, search.found(), lastRequest);
    Decision decision = RewriteDecider.decide(context);
    if (search.reused() && context.asksForNewLayout(decision)) {
      // A table's layout changes only on the result of a full search.
      search = searcher.searchInFull();
      context = new DecisionContext(review, drift, search.found(), lastRequest);
      decision = RewriteDecider.decide(context);
    }

    RewriteRequestUpdate requests = RewriteRequestUpdate.of(decision, context);

    ReviewState state = drift.state().withSearch(search.lastFullSearch());
    return explain(decision, context, requests, state, progress);
  }

  private Review explain(
      Decision decision,
      DecisionContext context,
      RewriteRequestUpdate requests,
      ReviewState state,
      ProgressListener progress) {
    ReviewContext review = context.review();
    RequestStatus status = requests.statusToReport(context);
    long rewritten = review.table().layoutSince();
    QueryTimeChange sinceRewrite =
        QueryTimeComparison.of(review.input().workload().kept(), rewritten, rewritten).orElse(null);
    Recommendation advice =
        new RecommendationBuilder(decision, context).build(model.id(), status, sinceRewrite);
    int values = needsWhatIfSnapshot(state, status, review.time()) ? snapshotValues : 0;
    return new Review(
        advice,
        requests.request(),
        requests.withdrawal(),
        new DriftEventBuilder(review, model, advice).build(context.drift(), context.searchResult()),
        TableProfileBuilder.build(review, advice, values, progress),
        review.sample(),
        requests.requestState(),
        state);
  }

  /**
   * A What if snapshot is large, so the last one serves until there is a full search or a rewrite.
   */
  private static boolean needsWhatIfSnapshot(
      ReviewState state, @Nullable RequestStatus request, long time) {
    boolean justRewritten =
        request != null
            && request.state() == RequestStatus.State.DONE
            && request.time().toEpochMilli() == time;
    return state.search() != null
        && (state.search().time() == time || state.storedAt() == time || justRewritten);
  }
}
