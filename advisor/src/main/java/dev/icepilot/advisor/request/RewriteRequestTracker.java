package dev.icepilot.advisor.request;

import dev.icepilot.advisor.collect.ReviewContext;
import dev.icepilot.advisor.collect.ReviewInput;
import dev.icepilot.advisor.collect.TableView;
import dev.icepilot.advisor.cost.LayoutEvaluator;
import dev.icepilot.advisor.explain.RequestSentences;
import dev.icepilot.advisor.settings.AdvisorSettings;
import dev.icepilot.advisor.settings.RewritePolicy;
import dev.icepilot.advisor.simulate.RewritableFileInfo;
import dev.icepilot.advisor.simulate.SortedRunMergePolicy;
import dev.icepilot.advisor.simulate.TableMeasurement;
import dev.icepilot.advisor.state.RequestState;
import dev.icepilot.advisor.state.RewriteHistory;
import dev.icepilot.api.ProgressListener;
import dev.icepilot.api.cost.LayoutCost;
import dev.icepilot.api.cost.Objective;
import dev.icepilot.api.cost.QueryTimeChange;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.message.RequestStatus;
import dev.icepilot.api.message.RewriteFileFilter;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Follows a request to its result, and measures the gain that it brought. */
public final class RewriteRequestTracker {
  /** A rewrite has helped if it gains this part of what was predicted. */
  private static final double MIN_SHARE_OF_PREDICTION = 1 / 3.0;

  /** A rewrite may leave some files alone, and still count as done. */
  private static final double MAX_SHARE_LEFT = 0.1;

  private static final double MIN_SLOWDOWN = 0.15;

  private static final int MAX_DOUBLINGS = 20;

  private final TableView table;
  private final ReviewContext context;
  private final AdvisorSettings settings;
  private final Instant time;

  private RewriteRequestTracker(ReviewContext context) {
    this.context = context;
    table = context.table();
    settings = context.settings();
    time = Instant.ofEpochMilli(context.time());
  }

  /** The table's last request, as its result or the table's files show it now. */
  public static Optional<RequestState> followUp(ReviewContext context) {
    ReviewInput input = context.input();
    return input
        .requestState()
        .map(last -> new RewriteRequestTracker(context).advance(last, input.history().result()));
  }

  private RequestState advance(RequestState last, Optional<CompactionResult> latest) {
    if (!last.awaitsResult()) {
      return last.is(RequestStatus.State.DONE) ? judgedByQueries(last) : last;
    }
    CompactionResult result =
        latest
            .filter(ours -> ours.requestId().equals(last.request().id()) && ours.status().isFinal())
            .orElse(null);
    // The compactor chooses between a request's two layouts, by the user's consent.
    RequestState before =
        last.carriedOutAs(
            result != null && result.status() == CompactionResult.Status.DONE
                ? result.layoutId()
                : table.storedLayout().map(Layout::id).orElse(""));
    if (result != null && result.status() != CompactionResult.Status.DONE) {
      return failed(before, RequestStatus.State.FAILED, RequestSentences.notDone(result));
    }
    if (result != null || showsInTheFiles(before)) {
      // A request that was handled twice rewrote nothing the second time.
      if (result == null || result.rewrittenBytes() == 0) {
        return done(before, realisedGain(before.request().snapshotId(), null), 1);
      }
      long previous =
          Objects.requireNonNullElse(result.previousSnapshotId(), before.request().snapshotId());
      double extent = Math.min(1, (double) result.rewrittenBytes() / before.request().bytes());
      return done(before, realisedGain(previous, result.snapshotId()), extent);
    }
    return before.is(RequestStatus.State.OPEN)
            && before.deadline(settings.policy().timeout()).orElseThrow() <= time.toEpochMilli()
        ? failed(before, RequestStatus.State.EXPIRED, RequestSentences.EXPIRED)
        : before;
  }

  /** Nobody publishes a result for a recommendation that is applied by hand. */
  private boolean showsInTheFiles(RequestState before) {
    List<RewritableFileInfo> units = context.today().units();
    String id = before.layout().id();
    long sequence = before.basis().sequence();
    if (units.stream().noneMatch(unit -> unit.layoutId().equals(id) && unit.sequence() >= sequence)
        || !table.storedLayout().map(Layout::id).equals(Optional.of(id))) {
      return false;
    }
    RewriteFileFilter only = RewriteFileFilter.orAny(before.request().only());
    List<RewritableFileInfo> left =
        SortedRunMergePolicy.needingRewrite(
            units, before.layout(), only, settings.policy().rewrite());
    long bytesLeft =
        RewritableFileInfo.bytesOf(
            left.stream().filter(unit -> unit.sequence() <= sequence).toList());
    return bytesLeft < MAX_SHARE_LEFT * before.basis().pendingBytes();
  }

  /** Costs the same scans on two snapshots. Null if the earlier one has expired. */
  private @Nullable Double realisedGain(long before, @Nullable Long after) {
    Optional<TableView> later =
        after == null || after == table.snapshotId().orElse(0) ? Optional.empty() : table.at(after);
    double costAfter = costPerRow(later.map(this::measure).orElse(context.today()));
    double costBefore = table.at(before).map(this::measure).map(this::costPerRow).orElse(0.0);
    return costBefore > 0 ? 1 - costAfter / costBefore : null;
  }

  private TableMeasurement measure(TableView snapshot) {
    return snapshot.measure(context.scans(), ProgressListener.SILENT);
  }

  /** For each row, so that the table's growth is not put down to the rewrite. */
  private double costPerRow(TableMeasurement files) {
    LayoutCost cost = LayoutEvaluator.costOf(context.scans(), files, settings.search().charges());
    return context.objective() == Objective.ROWS
        ? cost.rowsShare()
        : cost.bytes() / Math.max(1, files.stats().rows());
  }

  /**
   * Marks a request as done, and judges whether it helped.
   *
   * @param extent the share of the request that was carried out, which rewrite.max-bytes can cut
   *     short
   */
  private RequestState done(RequestState before, @Nullable Double realised, double extent) {
    double predicted = before.status().predictedGain();
    Boolean helped = null;
    if (realised != null && realised >= MIN_SHARE_OF_PREDICTION * extent * predicted) {
      helped = true;
    } else if (realised != null && !hasWorkloadMoved(before)) {
      helped = false;
    }
    boolean didNotHelp = Boolean.FALSE.equals(helped);
    RewritePolicy policy = settings.policy();
    RequestStatus status =
        new RequestStatus(
            before.request().id(),
            before.layout().id(),
            RequestStatus.State.DONE,
            time,
            RequestSentences.done(realised, predicted),
            predicted,
            realised,
            helped,
            didNotHelp ? retryAfterNoGain(before.rewriteHistory().failures()) : null,
            null);
    RewriteHistory history =
        before.rewriteHistory().afterRewrite(before, didNotHelp, context.time(), policy.horizon());
    return new RequestState(before.request(), before.basis(), status, history);
  }

  /**
   * The log overrules the files once it shows a clear change. Finding a slowdown is final. The
   * figures stand when the scans from before the rewrite leave the window.
   */
  private RequestState judgedByQueries(RequestState done) {
    RequestStatus was = done.status();
    QueryTimeChange known = was.queries();
    long start = done.request().time().toEpochMilli();
    if (table.layoutSince() < start || (known != null && isSlowdown(known))) {
      return done;
    }
    QueryTimeChange change =
        QueryTimeComparison.of(context.input().workload().kept(), start, table.layoutSince())
            .orElse(null);
    if (change == null
        || (known != null && known.margin() <= change.margin() && !isSlowdown(change))) {
      return done;
    }
    Boolean helped = was.helped();
    Instant retryAt = was.retryAt();
    RewriteHistory history = done.rewriteHistory();
    if (change.gain() > change.margin()) {
      helped = true;
      retryAt = null;
      history = history.judged(done, false, context.time());
    } else if (isSlowdown(change) && !Boolean.FALSE.equals(helped)) {
      helped = false;
      retryAt = retryAfterNoGain(history.setbacks());
      history = history.judged(done, true, context.time());
    }
    String reason =
        RequestSentences.done(was.realisedGain(), was.predictedGain())
            + "; "
            + RequestSentences.logged(change);
    return new RequestState(
        done.request(),
        done.basis(),
        new RequestStatus(
            was.requestId(),
            was.layoutId(),
            was.state(),
            was.time(),
            reason,
            was.predictedGain(),
            was.realisedGain(),
            helped,
            retryAt,
            change),
        history);
  }

  /** A small one may come from the table's growth. */
  private boolean isSlowdown(QueryTimeChange change) {
    return -change.gain() > Math.max(change.margin(), MIN_SLOWDOWN);
  }

  private Instant retryAfterNoGain(int earlierFailures) {
    return retryAt(
        earlierFailures, Math.max(settings.policy().backOff(), settings.policy().coolDown()));
  }

  /** A poor gain on other scans says nothing of the prediction. */
  private boolean hasWorkloadMoved(RequestState before) {
    return !context.driftSummary().shifts().isEmpty()
        || context.driftSummary().since() != before.basis().since();
  }

  private RequestState failed(RequestState before, RequestStatus.State state, String reason) {
    Instant retryAt = retryAt(before.rewriteHistory().failures(), settings.policy().backOff());
    return before.with(state, time, reason, retryAt).with(before.rewriteHistory().afterFailure());
  }

  private Instant retryAt(int earlierFailures, long firstWait) {
    return time.plusMillis(
        Math.min(
            Math.max(firstWait, settings.policy().horizon()),
            firstWait << Math.min(earlierFailures, MAX_DOUBLINGS)));
  }
}
