package dev.icepilot.api.message;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.icepilot.api.FailureKind;
import dev.icepilot.api.filter.SqlTextMasker;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What became of a request, or of a recommendation that was applied.
 *
 * @param previousSnapshotId the table's snapshot before anything was rewritten
 * @param snapshotId its snapshot afterwards
 * @param plan for a dry run, the groups that would be rewritten, in order
 * @param notes what was left undone, and other things worth knowing
 * @param failure why it failed; null if it did not, and in results of release 0.1.0
 * @param estimate for a dry run that plans anything
 * @param maintenance null unless this is the result of routine maintenance
 */
public record CompactionResult(
    @JsonProperty("time") Instant time,
    @JsonProperty("table") String table,
    @JsonProperty("request_id") String requestId,
    @JsonProperty("status") Status status,
    @JsonProperty("reason") String reason,
    @JsonProperty("layout_id") String layoutId,
    @JsonProperty("previous_snapshot_id") @Nullable Long previousSnapshotId,
    @JsonProperty("snapshot_id") @Nullable Long snapshotId,
    @JsonProperty("rewritten_bytes") long rewrittenBytes,
    @JsonProperty("rewritten_files") int rewrittenFiles,
    @JsonProperty("written_bytes") long writtenBytes,
    @JsonProperty("written_files") int writtenFiles,
    @JsonProperty("plan") List<PlannedGroup> plan,
    @JsonProperty("notes") List<String> notes,
    @JsonProperty("failure") @Nullable FailureKind failure,
    @JsonProperty("estimate") @Nullable Estimate estimate,
    @JsonProperty("maintenance") @Nullable Maintenance maintenance)
    implements Message {
  /** Another executor need not send these. */
  public CompactionResult {
    reason = Objects.requireNonNullElse(reason, "");
    plan = Objects.requireNonNullElse(plan, List.of());
    notes = Objects.requireNonNullElse(notes, List.of());
  }

  /**
   * How it ended. Groups commit on their own, so one that failed or paused may have rewritten some.
   */
  public enum Status {
    @JsonProperty("done")
    DONE,
    @JsonProperty("planned")
    PLANNED,
    @JsonProperty("skipped")
    SKIPPED,
    @JsonProperty("stale")
    STALE,
    @JsonProperty("refused")
    REFUSED,
    @JsonProperty("paused")
    PAUSED,
    @JsonProperty("failed")
    FAILED;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }

    public boolean isSuccess() {
      return this == DONE || this == PLANNED;
    }

    /** A request that was paused goes on later, and a dry run leaves it as it was. */
    public boolean isFinal() {
      return this != PAUSED && this != PLANNED;
    }
  }

  /** Files that would be sorted and committed together. */
  public record PlannedGroup(
      @JsonProperty("files") int files,
      @JsonProperty("bytes") long bytes,
      @JsonProperty("rows") long rows) {}

  /**
   * About what a rewrite would take.
   *
   * @param seconds on that many workers, without any wait for other writers
   * @param temporaryBytes the most that it needs at one time
   */
  public record Estimate(
      @JsonProperty("seconds") long seconds,
      @JsonProperty("workers") int workers,
      @JsonProperty("temporary_bytes") long temporaryBytes,
      @JsonProperty("read_requests") long readRequests,
      @JsonProperty("write_requests") long writeRequests) {}

  /**
   * What maintenance did beside merging data files or, in a dry run, would do.
   *
   * @param mergedManifests how many were replaced by fewer
   * @param freedBytes of the files that were deleted with the expired snapshots
   * @param orphanFiles null unless storage was listed
   */
  public record Maintenance(
      @JsonProperty("removed_delete_files") int removedDeleteFiles,
      @JsonProperty("merged_manifests") int mergedManifests,
      @JsonProperty("expired_snapshots") int expiredSnapshots,
      @JsonProperty("freed_bytes") long freedBytes,
      @JsonProperty("orphan_files") @Nullable Long orphanFiles,
      @JsonProperty("orphan_bytes") @Nullable Long orphanBytes) {
    public static final Maintenance NOTHING = new Maintenance(0, 0, 0, 0, null, null);
  }

  /** The result of a request that changed nothing. */
  public static CompactionResult untouched(
      Instant time,
      String table,
      String requestId,
      Status status,
      String reason,
      String layoutId,
      @Nullable Long snapshotId) {
    return new CompactionResult(
        time,
        table,
        requestId,
        status,
        reason,
        layoutId,
        snapshotId,
        snapshotId,
        0,
        0,
        0,
        0,
        List.of(),
        List.of(),
        null,
        null,
        requestId.startsWith(CompactionRequest.MAINTENANCE) ? Maintenance.NOTHING : null);
  }

  public boolean hasChangedTable() {
    return status != Status.PLANNED
        && (rewrittenFiles > 0
            || (maintenance != null
                && maintenance.removedDeleteFiles
                        + maintenance.mergedManifests
                        + maintenance.expiredSnapshots
                    > 0));
  }

  /** Returns a copy that is marked as failed with the given error. */
  public CompactionResult failedBy(FailureKind kind, String error) {
    return withOutcome(Status.FAILED, error, notes, kind);
  }

  /** Another executor's result may name files, whose paths hold partition values. */
  @Override
  public CompactionResult withoutValues() {
    FailureKind kind =
        status == Status.FAILED ? Objects.requireNonNullElse(failure, FailureKind.OTHER) : null;
    String masked = kind == null ? SqlTextMasker.ofPaths(reason) : kind.maskedReason();
    return withOutcome(status, masked, notes.stream().map(SqlTextMasker::ofPaths).toList(), kind);
  }

  private CompactionResult withOutcome(
      Status newStatus, String newReason, List<String> newNotes, @Nullable FailureKind kind) {
    return new CompactionResult(
        time,
        table,
        requestId,
        newStatus,
        newReason,
        layoutId,
        previousSnapshotId,
        snapshotId,
        rewrittenBytes,
        rewrittenFiles,
        writtenBytes,
        writtenFiles,
        plan,
        newNotes,
        kind,
        estimate,
        maintenance);
  }
}
