package dev.icepilot.dashboard.state;

import dev.icepilot.api.cost.QueryTimeChange;
import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.dashboard.index.TableVersion;
import dev.icepilot.lake.metadata.RewriteTrace;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to rewrite a table or to undo that, from its request to its end.
 *
 * @param id the request's. Where one was carried out more than once, the later ones end in #2 and
 *     so on.
 * @param kind {@code rewrite} or {@code undo}
 * @param state {@code queued}, {@code pending}, {@code running}, {@code replaced}, or how it ended
 * @param time when it entered that state
 * @param bytes what it has rewritten or, if nothing, what was requested
 * @param approvedBy the name of a token
 * @param savedBytesPerDay by the measured gain, at the pace of scans then
 * @param queries what the log shows of it
 * @param commit null unless it has replaced files
 */
public record Rewrite(
    String table,
    String id,
    String kind,
    String state,
    Instant time,
    @Nullable Instant requested,
    @Nullable String layoutId,
    @Nullable String layout,
    @Nullable String reason,
    @Nullable Long bytes,
    @Nullable String approvedBy,
    @Nullable Double predictedGain,
    @Nullable Double currentSeconds,
    @Nullable Double predictedSeconds,
    @Nullable Double realisedGain,
    @Nullable Long savedBytesPerDay,
    @Nullable Double savedMoneyPerMonth,
    @Nullable QueryTimeChange queries,
    @Nullable Commit commit) {

  /** The reason of one that is taken as done by the table's metadata alone. */
  static final String UNRECORDED = "the table shows its commits, and its end is not recorded";

  /** The table's snapshots before and after. */
  public record Commit(@Nullable Long previousSnapshotId, @Nullable Long snapshotId) {}

  public boolean is(String other) {
    return state.equals(other);
  }

  /** Whether it waits for the job's queue or for a compactor. */
  public boolean isPending() {
    return is("queued") || is("pending");
  }

  public boolean isOpen() {
    return isPending() || is("running");
  }

  public boolean isUndo() {
    return kind.equals(CompactionRequest.UNDO);
  }

  /** Whether it is a rewrite, and not an undo, that was carried out. */
  public boolean isDone() {
    return is("done") && !isUndo();
  }

  /** Whether the table's files or its declared layout are different for it. */
  boolean hasChangedTable() {
    return is("done") || commit != null;
  }

  /** Whether the table had this change when it was in that version. */
  boolean precedes(TableVersion version, @Nullable RewriteTrace trace) {
    Long seen = version.snapshotId();
    Long own = commit == null ? null : commit.snapshotId;
    if (commit != null && seen != null && own != null) {
      if (trace != null && trace.snapshots().contains(seen)) {
        // A snapshot that is no longer among them has expired or was rolled back, and outdates none
        // that is.
        return trace.snapshots().indexOf(own) <= trace.snapshots().indexOf(seen);
      }
      if (seen.equals(own) || seen.equals(commit.previousSnapshotId)) {
        return seen.equals(own);
      }
    }
    return !version.time().isBefore(time);
  }
}
