package dev.icepilot.dashboard.state;

import static java.util.Objects.requireNonNull;

import dev.icepilot.api.cost.PricePreset;
import dev.icepilot.api.cost.QueryTimeChange;
import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.dashboard.index.RewriteRecords;
import dev.icepilot.dashboard.index.TableVersion;
import dev.icepilot.lake.metadata.RewriteTrace;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The records that belong to one {@link Rewrite}. Any of them may be missing. */
final class JoinedRecords {
  /**
   * A rewrite whose result is lost counts as done if its commits cover this share of the request.
   */
  private static final double MOST = 0.9;

  final String id;
  RewriteRecords.@Nullable Request request;
  RewriteRecords.@Nullable Opening opening;
  RewriteRecords.@Nullable FollowUp followUp;
  RewriteRecords.@Nullable Result result;
  RewriteTrace.@Nullable Commits commits;
  @Nullable QueryTimeChange queries;
  boolean replaced;

  /** The job's request that this has carried out in its place. */
  @Nullable JoinedRecords fulfilled;

  JoinedRecords(String id) {
    this.id = id;
  }

  boolean isApproved() {
    return request != null && request.approvedBy() != null;
  }

  /** The table as the request saw it; null for a command, which makes none. */
  @Nullable TableVersion requestedAt() {
    return request != null ? request.version() : opening != null ? opening.version() : null;
  }

  /**
   * What was done wins over what was asked, since a compactor may take a request's other layout.
   */
  @Nullable String layoutId() {
    if (commits != null) {
      return commits.layoutId();
    }
    if (result != null && (result.status().equals("done") || requestedAt() == null)) {
      return result.layoutId();
    }
    return request != null ? request.layoutId() : opening != null ? opening.layoutId() : null;
  }

  private long rewrittenBytes() {
    return Math.max(commits == null ? 0 : commits.bytes(), result == null ? 0 : result.bytes());
  }

  /** Whether the snapshots show it finished, where no result does. */
  private boolean isDoneByCommits() {
    if (commits == null || (result != null && result.bytes() >= commits.bytes())) {
      return false;
    }
    return request == null
        ? result == null
        : (double) commits.bytes() >= MOST * (double) request.bytes();
  }

  private record Outcome(String state, Instant time, @Nullable String reason) {}

  private Outcome outcome() {
    if (result != null && result.status().equals("done")) {
      // Another executor need not say how much it has rewritten.
      boolean sameSnapshot =
          result.snapshotId() != null && result.snapshotId().equals(result.previousSnapshotId());
      boolean unchanged =
          (isApproved() || sameSnapshot)
              && rewrittenBytes() == 0
              && !id.startsWith(CompactionRequest.UNDO);
      return new Outcome(unchanged ? "unchanged" : "done", result.time(), result.reason());
    }
    if (commits != null && isDoneByCommits()) {
      return new Outcome("done", commits.time(), Rewrite.UNRECORDED);
    }
    // The job's request goes on after a pause, and an approved one does not.
    if (result != null
        && (requestedAt() == null || isApproved() || !result.status().equals("paused"))) {
      return new Outcome(result.status(), result.time(), result.reason());
    }
    if (followUp != null && !followUp.state().equals("open")) {
      return new Outcome(followUp.state(), followUp.time(), null);
    }
    Instant since = requireNonNull(requestedAt()).time();
    // Nothing tells of a process that was killed, so silence ends its work.
    Instant active = commits != null ? commits.time() : since;
    if (isApproved()) {
      return isRecent(active, Duration.ofDays(1))
          ? new Outcome("running", since, null)
          : new Outcome("expired", active, "no result has come");
    }
    if (!replaced
        && commits != null
        && (result == null || result.time().isBefore(active))
        && isRecent(active, Duration.ofHours(1))) {
      return new Outcome("running", since, null);
    }
    return new Outcome(replaced ? "replaced" : request != null ? "pending" : "queued", since, null);
  }

  private static boolean isRecent(Instant time, Duration within) {
    return time.plus(within).isAfter(Instant.now());
  }

  Rewrite toRewrite(String table, String shownId, Function<String, Optional<String>> descriptions) {
    Outcome outcome = outcome();
    JoinedRecords job = Objects.requireNonNullElse(fulfilled, this);
    boolean undo = id.startsWith(CompactionRequest.UNDO);
    String layoutId = undo ? null : layoutId();
    RewriteRecords.Prediction prediction =
        request != null && isApproved()
            ? request.prediction()
            : job.opening != null
                ? job.opening.prediction()
                : new RewriteRecords.Prediction(
                    job.followUp == null ? null : job.followUp.predictedGain(), null, null);
    Long requestedBytes = request == null || request.bytes() == 0 ? null : request.bytes();
    Rewrite.Commit commit =
        commits != null
            ? new Rewrite.Commit(commits.previousSnapshotId(), commits.snapshotId())
            : result != null && result.bytes() > 0
                ? new Rewrite.Commit(result.previousSnapshotId(), result.snapshotId())
                : null;
    RewriteRecords.Request sent = job.request != null ? job.request : request;
    return new Rewrite(
        table,
        shownId,
        undo ? CompactionRequest.UNDO : "rewrite",
        outcome.state,
        outcome.time,
        sent == null ? null : sent.version().time(),
        layoutId,
        layoutId == null ? null : descriptions.apply(layoutId).orElse(null),
        outcome.reason,
        rewrittenBytes() > 0 ? Long.valueOf(rewrittenBytes()) : requestedBytes,
        request == null ? null : request.approvedBy(),
        prediction.gain(),
        prediction.currentSeconds(),
        prediction.predictedSeconds(),
        job.followUp == null ? null : job.followUp.realisedGain(),
        job.savedBytesPerDay(),
        job.savedMoneyPerMonth(),
        queries,
        commit);
  }

  /** A gain in rows overstates the bytes, so the saving is capped at the fall in a scan's cost. */
  private @Nullable Long savedBytesPerDay() {
    Double gain = followUp == null ? null : followUp.realisedGain();
    if (followUp == null || followUp.scansPerDay() == null || gain == null || !(gain < 1)) {
      return null;
    }
    double fall =
        opening == null
            ? Double.POSITIVE_INFINITY
            : (double) Math.max(0, opening.highestCost() - followUp.cost());
    return Math.round(
        followUp.scansPerDay() * Math.min(fall, (double) followUp.cost() * gain / (1 - gain)));
  }

  /** The predicted saving, in the proportion of the measured gain to the predicted one. */
  private @Nullable Double savedMoneyPerMonth() {
    if (opening == null
        || followUp == null
        || followUp.scansPerDay() == null
        || followUp.realisedGain() == null
        || followUp.predictedGain() <= 0) {
      return null;
    }
    return PricePreset.DAYS_IN_MONTH
        * followUp.scansPerDay()
        * opening.moneyPerScan()
        * followUp.realisedGain()
        / followUp.predictedGain();
  }
}
