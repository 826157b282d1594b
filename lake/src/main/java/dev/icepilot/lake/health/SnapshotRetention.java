package dev.icepilot.lake.health;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import com.google.common.primitives.Ints;
import dev.icepilot.api.InputException;
import dev.icepilot.lake.commit.StagedTable;
import dev.icepilot.lake.snapshot.SnapshotManifests;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * Tells which snapshots a table's retention properties and refs let go, as Iceberg does, and keeps
 * those of them that a running query or a streaming writer may need.
 */
public final class SnapshotRetention {
  /**
   * A streaming job that has been stopped for more days than this property says is not expected to
   * resume.
   */
  public static final String LONGEST_STOP = "icepilot.streaming-stop-days";

  private static final int USUAL_LONGEST_STOP = 30;

  private SnapshotRetention() {}

  /** Where {@code gc.enabled} is false, other tables may share the files. */
  public static boolean allowsExpiry(Table table) {
    return PropertyUtil.propertyAsBoolean(
        table.properties(), TableProperties.GC_ENABLED, TableProperties.GC_ENABLED_DEFAULT);
  }

  public static int longestStopDays(Table table) {
    Integer days =
        Ints.tryParse(
            table
                .properties()
                .getOrDefault(LONGEST_STOP, String.valueOf(USUAL_LONGEST_STOP))
                .strip());
    if (days == null || days < 0) {
      throw new InputException(
          "the property %s of %s must be a whole number of days"
              .formatted(LONGEST_STOP, table.name()));
    }
    return days;
  }

  /** How many snapshots are kept only because a streaming writer may restart. */
  public static int keptForStreamingWriters(Table table) {
    return expired(table, 0).size() - expired(table).size();
  }

  public static List<Snapshot> expired(Table table) {
    return expired(table, Duration.ofDays(longestStopDays(table)).toMillis());
  }

  private static List<Snapshot> expired(Table table, long longestStop) {
    if (!allowsExpiry(table)) {
      return List.of();
    }
    // A staged table is not refreshed, so the answer is for the version that the caller has.
    List<Snapshot> byIceberg = new StagedTable(table).table().expireSnapshots().apply();
    Set<Long> needed =
        byIceberg.isEmpty() ? Set.of() : needed(table, System.currentTimeMillis(), longestStop);
    return byIceberg.stream().filter(snapshot -> !needed.contains(snapshot.snapshotId())).toList();
  }

  /** The age up to which a branch keeps its snapshots, in milliseconds. */
  public static long maxAge(Table table, String branch) {
    SnapshotRef ref = table.refs().get(branch);
    return ref != null && ref.maxSnapshotAgeMs() != null
        ? ref.maxSnapshotAgeMs()
        : PropertyUtil.propertyAsLong(
            table.properties(),
            TableProperties.MAX_SNAPSHOT_AGE_MS,
            TableProperties.MAX_SNAPSHOT_AGE_MS_DEFAULT);
  }

  /**
   * Iceberg counts a snapshot's age from its commit. It would delete the files of a quiet table
   * just after a compaction, under the queries that are reading them. Here the age counts from when
   * the snapshot stopped being current.
   */
  private static Set<Long> needed(Table table, long now, long longestStop) {
    Set<Long> needed = new HashSet<>();
    List<HistoryEntry> log = table.history();
    long mainSince = now - maxAge(table, SnapshotRef.MAIN_BRANCH);
    for (int i = 1; i < log.size(); i++) {
      if (log.get(i).timestampMillis() >= mainSince) {
        needed.add(log.get(i - 1).snapshotId());
      }
    }
    Maps.filterValues(table.refs(), SnapshotRef::isBranch)
        .forEach(
            (name, branch) -> {
              List<Snapshot> newestFirst =
                  Lists.newArrayList(
                      SnapshotUtil.ancestorsOf(branch.snapshotId(), table::snapshot));
              // A branch that is ahead of main can be published only while its way back to main is
              // whole.
              int toMain = newestFirst.indexOf(table.currentSnapshot()) + 1;
              int recent =
                  Math.max(
                      stillRead(newestFirst, now - maxAge(table, name)),
                      toStreamingWriters(newestFirst, now - longestStop));
              newestFirst
                  .subList(0, Math.max(toMain, recent))
                  .forEach(snapshot -> needed.add(snapshot.snapshotId()));
            });
    return needed;
  }

  private static int stillRead(List<Snapshot> newestFirst, long since) {
    return IntStream.range(1, newestFirst.size())
        .filter(i -> newestFirst.get(i - 1).timestampMillis() >= since)
        .map(i -> i + 1)
        .max()
        .orElse(0);
  }

  /**
   * After a restart, a streaming writer follows the branch back to its last commit. If that or a
   * snapshot on the way is gone, it writes its last rows again.
   */
  private static int toStreamingWriters(List<Snapshot> newestFirst, long since) {
    Set<String> writers = new HashSet<>();
    int needed = 0;
    for (int i = 0; i < newestFirst.size(); i++) {
      String writer = SnapshotWriters.streamingWriter(newestFirst.get(i));
      if (writer != null && writers.add(writer) && newestFirst.get(i).timestampMillis() > since) {
        needed = Math.max(needed, toLastCommit(newestFirst, i));
      }
    }
    return needed;
  }

  /**
   * A Flink job that starts from a savepoint gets another id, counts its checkpoints on, and takes
   * over from the earlier one. A job that had committed before is no such successor, and the commit
   * that shows this is kept too.
   */
  private static int toLastCommit(List<Snapshot> newestFirst, int last) {
    Snapshot own = newestFirst.get(last);
    String operator = SnapshotWriters.flinkOperator(own);
    Snapshot next =
        Streams.findLast(
                newestFirst.subList(0, last).stream()
                    .filter(
                        other ->
                            operator != null
                                && operator.equals(SnapshotWriters.flinkOperator(other))))
            .orElse(null);
    if (next == null
        || SnapshotWriters.flinkCheckpoint(next) <= SnapshotWriters.flinkCheckpoint(own)) {
      return last + 1;
    }
    return IntStream.range(last, newestFirst.size())
            .filter(
                i ->
                    Objects.equals(
                        SnapshotWriters.streamingWriter(newestFirst.get(i)),
                        SnapshotWriters.streamingWriter(next)))
            .findFirst()
            .orElse(-1)
        + 1;
  }

  /**
   * The size of the data and delete files that some snapshots hold and the current one does not, as
   * their summaries give it. A tag on another snapshot may hold some of those files too.
   */
  static long bytesHeldBy(Table table, Iterable<Snapshot> snapshots) {
    Map<Long, Long> removedAfter = new HashMap<>();
    long removed = 0;
    for (Snapshot ancestor : SnapshotUtil.currentAncestors(table)) {
      removedAfter.put(ancestor.snapshotId(), removed);
      removed = SnapshotManifests.count(ancestor, SnapshotSummary.REMOVED_FILE_SIZE_PROP);
    }
    return Streams.stream(snapshots)
        .mapToLong(
            snapshot ->
                removedAfter.getOrDefault(
                    snapshot.snapshotId(),
                    SnapshotManifests.count(snapshot, SnapshotSummary.ADDED_FILE_SIZE_PROP)))
        .sum();
  }
}
