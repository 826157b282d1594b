package dev.icepilot.api.message;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.icepilot.api.cost.PricePreset;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What a table's metadata shows of its state. It holds no value of any row or partition.
 *
 * @param findings the costliest first; empty for a healthy table
 * @param statistics null for a table that cannot be read
 * @param writers those that have a snapshot in the table, the one with most commits first
 */
public record TableHealth(
    @JsonProperty("time") Instant time,
    @JsonProperty("table") String table,
    @JsonProperty("table_uuid") @Nullable String tableUuid,
    @JsonProperty("snapshot_id") @Nullable Long snapshotId,
    @JsonProperty("findings") List<Finding> findings,
    @JsonProperty("statistics") @Nullable Statistics statistics,
    @JsonProperty("writers") List<Writer> writers)
    implements Message {

  /** The kinds of finding. Their labels never change. */
  public enum Code {
    @JsonProperty("small-files")
    SMALL_FILES,
    @JsonProperty("delete-files")
    DELETE_FILES,
    @JsonProperty("dead-delete-files")
    DEAD_DELETE_FILES,
    @JsonProperty("old-snapshots")
    OLD_SNAPSHOTS,
    @JsonProperty("many-manifests")
    MANY_MANIFESTS,
    @JsonProperty("skewed-partitions")
    SKEWED_PARTITIONS,
    @JsonProperty("tiny-partitions")
    TINY_PARTITIONS,
    @JsonProperty("missing-bounds")
    MISSING_BOUNDS,
    @JsonProperty("unsorted-files")
    UNSORTED_FILES,
    @JsonProperty("other-compactor")
    OTHER_COMPACTOR,
    @JsonProperty("unreadable")
    UNREADABLE;

    public String label() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Whether routine maintenance mends it, without expiring any snapshot. */
    public boolean isMendedByCompaction() {
      return this == SMALL_FILES
          || this == DELETE_FILES
          || this == DEAD_DELETE_FILES
          || this == MANY_MANIFESTS;
    }
  }

  /**
   * One problem of a table.
   *
   * @param cost in words
   * @param scanSeconds the task time that it adds to a scan
   * @param storageBytes what it stores to no purpose
   * @param fix the command that mends it, or else what to do
   */
  public record Finding(
      @JsonProperty("code") Code code,
      @JsonProperty("summary") String summary,
      @JsonProperty("cost") String cost,
      @JsonProperty("scan_seconds") double scanSeconds,
      @JsonProperty("storage_bytes") long storageBytes,
      @JsonProperty("fix") String fix) {

    /** What it costs in a month at list prices, in US dollars. */
    public double monthlyDollars(double scansPerDay) {
      return PricePreset.DAYS_IN_MONTH * scansPerDay * PricePreset.CLUSTER.dollars(scanSeconds, 0)
          + PricePreset.PER_STORED_BYTE_AND_MONTH * (double) storageBytes;
    }
  }

  /**
   * The counts of the current snapshot, and of the table's history.
   *
   * @param deletedRowsShare of the rows in data files, as the delete files count them
   * @param historyBytes of the data and delete files that only other snapshots hold
   * @param overlapShare how often two files of a partition overlap in the first column of the sort
   *     order; null if there is no order, or no such pair
   */
  public record Statistics(
      @JsonProperty("data_files") long dataFiles,
      @JsonProperty("data_bytes") long dataBytes,
      @JsonProperty("rows") long rows,
      @JsonProperty("small_files") long smallFiles,
      @JsonProperty("delete_files") long deleteFiles,
      @JsonProperty("deleted_rows_share") double deletedRowsShare,
      @JsonProperty("partitions") long partitions,
      @JsonProperty("manifests") long manifests,
      @JsonProperty("snapshots") long snapshots,
      @JsonProperty("history_bytes") long historyBytes,
      @JsonProperty("overlap_share") @Nullable Double overlapShare) {}

  /**
   * An engine that commits to the table.
   *
   * @param compactions how many of its commits replaced data files with the same rows
   */
  public record Writer(
      @JsonProperty("engine") String engine,
      @JsonProperty("commits") long commits,
      @JsonProperty("compactions") long compactions,
      @JsonProperty("last_commit") Instant lastCommit) {}

  /** Without a query log, findings are ranked as if each table were scanned once an hour. */
  public static final double ASSUMED_SCANS_PER_DAY = 24;

  /** Tables that cannot be read come first, and healthy ones last. */
  public static final Comparator<TableHealth> WORST_FIRST =
      Comparator.comparing((TableHealth health) -> !health.has(Code.UNREADABLE))
          .thenComparingDouble(health -> -health.monthlyDollars(ASSUMED_SCANS_PER_DAY))
          .thenComparingInt(health -> -health.findings.size())
          .thenComparing(TableHealth::table);

  public static TableHealth unreadable(Instant time, String table, String cause) {
    Finding finding =
        new Finding(
            Code.UNREADABLE,
            cause,
            "icepilot can neither advise nor maintain it, and queries may fail",
            0,
            0,
            "check the table's metadata files and the access to them, or add it to tables.exclude");
    return new TableHealth(time, table, null, null, List.of(finding), null, List.of());
  }

  public boolean has(Code code) {
    return findings.stream().anyMatch(finding -> finding.code == code);
  }

  public double monthlyDollars(double scansPerDay) {
    return findings.stream().mapToDouble(finding -> finding.monthlyDollars(scansPerDay)).sum();
  }

  public TableHealth at(Instant other) {
    return new TableHealth(other, table, tableUuid, snapshotId, findings, statistics, writers);
  }
}
