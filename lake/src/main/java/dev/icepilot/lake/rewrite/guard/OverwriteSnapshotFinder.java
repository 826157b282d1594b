package dev.icepilot.lake.rewrite.guard;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import dev.icepilot.lake.metadata.ExpiredEvidence;
import dev.icepilot.lake.snapshot.LiveFiles;
import dev.icepilot.lake.snapshot.SnapshotCache;
import dev.icepilot.lake.snapshot.SnapshotManifests;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;

/** Finds the overwrites among a table's snapshots, on any ref. */
public final class OverwriteSnapshotFinder {
  private static final SnapshotCache<Overwrite> CACHE = new SnapshotCache<>();

  /**
   * @param wholePartitions whether nothing else was left in the partitions that it wrote
   */
  private record Overwrite(int specId, boolean wholePartitions) {}

  private OverwriteSnapshotFinder() {}

  /** Describes the newest snapshot that replaced whole partitions of one of these specs. */
  public static Optional<String> byPartition(Table table, IntPredicate specs) {
    for (Snapshot snapshot : overwrites(table)) {
      Overwrite overwrite = classify(table, snapshot);
      // A static overwrite of a whole unpartitioned table means the same under any spec.
      PartitionSpec spec = table.specs().get(overwrite.specId);
      if (specs.test(overwrite.specId)
          && (isDynamic(snapshot)
              || (overwrite.wholePartitions && spec != null && spec.isPartitioned()))) {
        return Optional.of(SnapshotManifests.describe(snapshot));
      }
    }
    return Maps.filterKeys(ExpiredEvidence.of(table).partitionOverwrites(), specs::test)
        .values()
        .stream()
        .findFirst();
  }

  static boolean isDynamic(Snapshot snapshot) {
    return Boolean.parseBoolean(
        SnapshotManifests.summary(snapshot).get(SnapshotSummary.REPLACE_PARTITIONS_PROP));
  }

  /** Returns the overwrites that left other files in their partitions, the newest first. */
  static Stream<Snapshot> withinPartitions(Table table) {
    return overwrites(table).stream()
        .filter(snapshot -> !classify(table, snapshot).wholePartitions);
  }

  private static List<Snapshot> overwrites(Table table) {
    return Streams.stream(table.snapshots())
        .filter(
            snapshot ->
                DataOperations.OVERWRITE.equals(snapshot.operation())
                    && SnapshotManifests.count(snapshot, SnapshotSummary.ADDED_FILES_PROP) > 0
                    && SnapshotManifests.count(snapshot, SnapshotSummary.ADDED_DELETE_FILES_PROP)
                        == 0)
        .sorted(Comparator.comparingLong(Snapshot::timestampMillis).reversed())
        .toList();
  }

  private static Overwrite classify(Table table, Snapshot snapshot) {
    return CACHE.get(snapshot, () -> read(table, snapshot));
  }

  private static Overwrite read(Table table, Snapshot snapshot) {
    List<DataFile> added = Lists.newArrayList(snapshot.addedDataFiles(table.io()));
    Set<String> paths =
        added.stream().map(file -> file.path().toString()).collect(Collectors.toSet());
    Map<String, DataFile> partitions = new HashMap<>();
    added.forEach(file -> partitions.put(LiveFiles.partition(table, file), file));
    boolean whole =
        isDynamic(snapshot)
            || partitions.values().stream()
                .noneMatch(file -> SnapshotManifests.hasOtherFile(table, snapshot, file, paths));
    return new Overwrite(added.isEmpty() ? table.spec().specId() : added.get(0).specId(), whole);
  }
}
