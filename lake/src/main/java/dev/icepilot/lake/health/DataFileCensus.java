package dev.icepilot.lake.health;

import dev.icepilot.api.layout.Layout;
import dev.icepilot.lake.metadata.DeclaredLayout;
import dev.icepilot.lake.snapshot.LiveFiles;
import dev.icepilot.lake.snapshot.SnapshotManifests;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.PartitionMap;
import org.jspecify.annotations.Nullable;

/**
 * Sums up the data files of a table's current snapshot. It reads each manifest once and keeps no
 * file, so its memory grows only with the number of partitions.
 */
final class DataFileCensus {
  private static final List<String> FIELDS =
      List.of(
          "file_path",
          "file_format",
          "partition",
          "record_count",
          "file_size_in_bytes",
          "lower_bounds");

  /** The sums of one partition. */
  static final class Partition {
    final Map<Object, SmallFiles> mergeable = new HashMap<>(1);
    final SmallFiles unmergeable = new SmallFiles();
    final SortOverlap.Partition keys = new SortOverlap.Partition();
    long bytes;
  }

  final @Nullable SortOverlap overlap;
  long files;
  long bytes;
  long rows;
  long smallFiles;
  long filesWithoutBounds;
  long bytesWithoutBounds;

  private final Table table;
  private final HealthSettings settings;
  private final Layout layout;
  private final PartitionMap<Partition> partitions;
  private @Nullable ContentFile<?> fullest;

  DataFileCensus(Table table, HealthSettings settings) {
    this.table = table;
    this.settings = settings;
    table.specs().values().forEach(LiveFiles::checkTypeIsKnown);
    layout = DeclaredLayout.forMaintenance(table, 1);
    partitions = PartitionMap.create(table.specs());
    overlap = SortOverlap.of(table);
    List<String> fields =
        overlap == null
            ? FIELDS
            : Stream.concat(FIELDS.stream(), Stream.of("upper_bounds", "null_value_counts"))
                .toList();
    Snapshot snapshot = table.currentSnapshot();
    if (snapshot != null) {
      snapshot
          .dataManifests(table.io())
          .forEach(manifest -> SnapshotManifests.forEachFile(table, manifest, fields, this::add));
    }
  }

  private void add(ContentFile<?> file) {
    long size = file.fileSizeInBytes();
    files++;
    bytes += size;
    rows += file.recordCount();
    smallFiles += size < settings.smallFileBytes() ? 1 : 0;
    if (file.recordCount() > 0 && (file.lowerBounds() == null || file.lowerBounds().isEmpty())) {
      filesWithoutBounds++;
      bytesWithoutBounds += size;
    }
    if (fullest == null || file.recordCount() > fullest.recordCount()) {
      fullest = file;
    }
    Partition partition =
        partitions.computeIfAbsent(file.specId(), file.partition(), Partition::new);
    partition.bytes += size;
    if (SmallFiles.isMergeable(table, file, settings)) {
      partition
          .mergeable
          .computeIfAbsent(SmallFiles.mergeKey(file, layout), unused -> new SmallFiles())
          .add(file);
    } else if (size < settings.smallFileBytes() && file.recordCount() > 0) {
      partition.unmergeable.add(file);
    }
    if (overlap != null) {
      overlap.add(file, partition.keys);
    }
  }

  Collection<Partition> partitions() {
    return partitions.values();
  }

  /** Of the file with the most rows, in which the footer counts least. */
  double bytesPerRow() {
    return fullest == null
        ? 1
        : (1.0 + (double) fullest.fileSizeInBytes()) / (1.0 + (double) fullest.recordCount());
  }
}
