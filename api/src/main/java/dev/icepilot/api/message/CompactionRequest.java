package dev.icepilot.api.message;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.icepilot.api.layout.Layout;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Asks for a table to be rewritten in a layout.
 *
 * @param time when it was sent, which the fleet's limits can make later than its recommendation
 * @param scope which files: {@code all}, {@code new}, {@code partitions}, or those that need {@code
 *     maintenance}
 * @param bytes the size of those files at {@code snapshotId}
 * @param only null for all files that do not follow the layout
 * @param windows the table's maintenance windows, if it has any
 * @param repartition the layout to use instead, for the whole table, if its partition spec may
 *     change. Where only that gains and the user has consented, {@code layout} is the same.
 * @param specDependents as in the recommendation
 * @param keptApart as in the recommendation
 * @param approval null unless a person has approved it in the dashboard
 */
public record CompactionRequest(
    @JsonProperty("id") String id,
    @JsonProperty("time") Instant time,
    @JsonProperty("table") String table,
    @JsonProperty("table_uuid") String tableUuid,
    @JsonProperty("recommendation_id") String recommendationId,
    @JsonProperty("snapshot_id") long snapshotId,
    @JsonProperty("scope") String scope,
    @JsonProperty("bytes") long bytes,
    @JsonProperty("layout") Layout layout,
    @JsonProperty("only") @Nullable RewriteFileFilter only,
    @JsonProperty("payback_days") @Nullable Double paybackDays,
    @JsonProperty("windows") @Nullable String windows,
    @JsonProperty("repartition") @Nullable Layout repartition,
    @JsonProperty("spec_dependents") @Nullable List<String> specDependents,
    @JsonProperty("kept_apart") @Nullable FileMergeRestrictions keptApart,
    @JsonProperty("approval") @Nullable Approval approval)
    implements Message {
  /** The scope of a request for routine maintenance, and the start of its id. */
  public static final String MAINTENANCE = "maintenance";

  /** The scope of an undo that was approved, and the start of any undo's id. */
  public static final String UNDO = "undo";

  /**
   * Who has approved a request, and what they were promised.
   *
   * @param token the name of the dashboard's token that was used
   * @param currentSeconds the task time of the mean scan
   */
  public record Approval(
      @JsonProperty("token") String token,
      @JsonProperty("predicted_gain") @Nullable Double predictedGain,
      @JsonProperty("current_seconds") @Nullable Double currentSeconds,
      @JsonProperty("predicted_seconds") @Nullable Double predictedSeconds) {}

  public CompactionRequest(
      String id,
      Instant time,
      String table,
      String tableUuid,
      String recommendationId,
      long snapshotId,
      String scope,
      long bytes,
      Layout layout) {
    this(
        id,
        time,
        table,
        tableUuid,
        recommendationId,
        snapshotId,
        scope,
        bytes,
        layout,
        null,
        null,
        null,
        null,
        null,
        null,
        null);
  }

  public CompactionRequest sentAt(Instant other) {
    return new CompactionRequest(
        id,
        other,
        table,
        tableUuid,
        recommendationId,
        snapshotId,
        scope,
        bytes,
        layout,
        only,
        paybackDays,
        windows,
        repartition,
        specDependents,
        keptApart,
        approval);
  }

  /** Returns the request that applies {@code repartition} to a whole table of the given size. */
  public CompactionRequest repartitioned(long tableBytes) {
    return new CompactionRequest(
        id,
        time,
        table,
        tableUuid,
        recommendationId,
        snapshotId,
        "all",
        tableBytes,
        requireNonNull(repartition),
        null,
        paybackDays,
        windows,
        null,
        specDependents,
        keptApart,
        approval);
  }

  /** Makes the result of a request that ended before any compactor ran it. */
  public CompactionResult ended(Instant at, CompactionResult.Status status, String reason) {
    return CompactionResult.untouched(at, table, id, status, reason, layout.id(), null);
  }

  public static String newMaintenanceId() {
    return MAINTENANCE + "-" + UUID.randomUUID();
  }

  public static String newUndoId() {
    return UNDO + "-" + UUID.randomUUID();
  }

  public boolean isMaintenance() {
    return MAINTENANCE.equals(scope);
  }

  /** A request replaces an earlier one only if both have the same subject. */
  public String subject() {
    return isMaintenance() ? table + " " + MAINTENANCE : table;
  }

  /** Returns a new request for the same maintenance. */
  public CompactionRequest renewed(Instant at, @Nullable Double days) {
    return new CompactionRequest(
        newMaintenanceId(),
        at,
        table,
        tableUuid,
        recommendationId,
        snapshotId,
        scope,
        bytes,
        layout,
        only,
        days,
        windows,
        repartition,
        specDependents,
        keptApart,
        approval);
  }
}
