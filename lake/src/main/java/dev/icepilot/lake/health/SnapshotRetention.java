package dev.icepilot.lake.health;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import dev.icepilot.lake.commit.StagedTable;
import dev.icepilot.lake.snapshot.SnapshotManifests;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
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
  /** A streaming job that has been stopped for longer is not expected to resume. */
  private static final Duration LONGEST_STOP = Duration.ofDays(30);

  private SnapshotRetention() {}

  /** Where {@code gc.enabled} is false, other tables may share the files. */
  public static boolean allowsExpiry(Table table) {
    return PropertyUtil.propertyAsBoolean(
        table.properties(), TableProperties.GC_ENABLED, TableProperties.GC_ENABLED_DEFAULT);
  }

  public static List<Snapshot> expired(Table table) {
    if (!allowsExpiry(table)) {
      return List.of();
    }
    // A staged table is not refreshed, so the answer is for the version that the caller has.
    List<Snapshot> byIceberg = new StagedTable(table).table().expireSnapshots().apply();
    Set<Long> needed = byIceberg.isEmpty() ? Set.of() : needed(table, System.currentTimeMillis());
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
  private static Set<Long> needed(Table table, long now) {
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
              newestFirst
                  .subList(0, neededOnBranch(newestFirst, now - maxAge(table, name), now))
                  .forEach(snapshot -> needed.add(snapshot.snapshotId()));
            });
    return needed;
  }

  /**
   * After a restart, a streaming writer follows the branch back to its last commit. If that or a
   * snapshot on the way is gone, it writes its last rows again.
   */
  private static int neededOnBranch(List<Snapshot> newestFirst, long since, long now) {
    Set<String> writers = new HashSet<>();
    int needed = 0;
    for (int i = 0; i < newestFirst.size(); i++) {
      Snapshot snapshot = newestFirst.get(i);
      String writer = SnapshotWriters.streamingWriter(snapshot);
      if ((i > 0 && newestFirst.get(i - 1).timestampMillis() >= since)
          || (writer != null
              && writers.add(writer)
              && now - snapshot.timestampMillis() < LONGEST_STOP.toMillis())) {
        needed = i + 1;
      }
    }
    return needed;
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
