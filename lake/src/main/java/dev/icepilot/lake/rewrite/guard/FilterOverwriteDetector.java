package dev.icepilot.lake.rewrite.guard;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.schema.Column;
import dev.icepilot.api.schema.Value;
import dev.icepilot.lake.metadata.ExpiredEvidence;
import dev.icepilot.lake.snapshot.LiveFiles;
import dev.icepilot.lake.snapshot.SnapshotCache;
import dev.icepilot.lake.snapshot.SnapshotManifests;
import dev.icepilot.lake.snapshot.TableAtSnapshot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;

/**
 * Finds the keys by which a job may be overwriting whole files within a partition. Iceberg fails an
 * overwrite by filter if a file has rows on both sides of the filter, so new files must hold one
 * value of each such key.
 */
public final class FilterOverwriteDetector {
  /** Set to false, it says that no job does so; snapshots do not tell such a job from a MERGE. */
  public static final String PROPERTY = "icepilot.overwritten-by-filter";

  /** Each overwrite costs a scan of its manifests, so only the latest are examined. */
  private static final int RECENT_OVERWRITES = 10;

  /** A copy-on-write DELETE of a few rows writes nearly all of each file again. */
  private static final double NEARLY_ALL = 0.9;

  /** A key with more values than this identifies single records, and not batches. */
  private static final long MAX_VALUES = 20_000;

  private static final SnapshotCache<Map<String, Long>> CACHE = new SnapshotCache<>();

  private FilterOverwriteDetector() {}

  public static List<Partitioning.Field> fileKeys(Table table) {
    if (table.properties().getOrDefault(PROPERTY, "").strip().equalsIgnoreCase("false")) {
      return List.of();
    }
    Map<String, Long> rowsPerValue = rowsPerValue(table);
    List<Partitioning.Field> seen =
        candidates(table.schema()).stream()
            .filter(key -> rowsPerValue.containsKey(key.identity()))
            .toList();
    if (seen.isEmpty()) {
      return List.of();
    }
    List<DataFile> live = filesWithBounds(table, seen);
    long rows = live.stream().mapToLong(DataFile::recordCount).sum();
    List<Partitioning.Field> keys = new ArrayList<>();
    Set<Integer> columns = new HashSet<>(table.spec().identitySourceIds());
    for (Partitioning.Field key : seen) {
      long rowsOfOne = requireNonNull(rowsPerValue.get(key.identity()));
      boolean isAligned = live.stream().allMatch(file -> onlyValue(file, key).isPresent());
      // A column's finest key comes first, and implies the others.
      if (rowsOfOne > 1
          && (isAligned || rows / rowsOfOne <= MAX_VALUES)
          && columns.add(key.column().id())) {
        keys.add(key);
      }
    }
    return keys;
  }

  /** The keys by which whole files have been overwritten, with the most rows of one value. */
  static Map<String, Long> rowsPerValue(Table table) {
    Map<String, Long> rowsPerValue = new HashMap<>(ExpiredEvidence.of(table).fileKeys());
    OverwriteSnapshotFinder.withinPartitions(table)
        .filter(snapshot -> !deletesFewRows(snapshot))
        .limit(RECENT_OVERWRITES)
        .map(snapshot -> CACHE.get(snapshot, () -> replacedKeys(table, snapshot)))
        .forEach(keys -> keys.forEach((key, rows) -> rowsPerValue.merge(key, rows, Math::max)));
    return rowsPerValue;
  }

  private static boolean deletesFewRows(Snapshot snapshot) {
    long added = SnapshotManifests.count(snapshot, SnapshotSummary.ADDED_RECORDS_PROP);
    long removed = SnapshotManifests.count(snapshot, SnapshotSummary.DELETED_RECORDS_PROP);
    return added < removed && added >= NEARLY_ALL * removed;
  }

  /**
   * The keys of which each new file holds one value that no older file of its partition can hold,
   * by their identities, with the mean number of rows that were written for a value.
   */
  private static Map<String, Long> replacedKeys(Table table, Snapshot snapshot) {
    List<DataFile> added = Lists.newArrayList(snapshot.addedDataFiles(table.io()));
    List<Partitioning.Field> keys =
        candidates(table.schema()).stream()
            .filter(key -> added.stream().allMatch(file -> onlyValue(file, key).isPresent()))
            .toList();
    if (keys.isEmpty() || added.isEmpty()) {
      return Map.of();
    }
    Set<String> paths =
        added.stream().map(file -> file.path().toString()).collect(Collectors.toSet());
    ListMultimap<String, DataFile> older = ArrayListMultimap.create();
    for (DataFile file :
        filesWithBounds(TableAtSnapshot.at(table, snapshot.snapshotId()).orElseThrow(), keys)) {
      if (!paths.contains(file.path().toString())) {
        older.put(LiveFiles.partition(table, file), file);
      }
    }
    Map<String, Long> replaced = new HashMap<>();
    for (Partitioning.Field key : keys) {
      Set<Map.Entry<String, Value>> written = new HashSet<>();
      for (DataFile file : added) {
        written.add(
            Map.entry(LiveFiles.partition(table, file), onlyValue(file, key).orElseThrow()));
      }
      if (written.stream()
          .noneMatch(
              value ->
                  Iterables.any(
                      older.get(value.getKey()), file -> mayHold(file, key, value.getValue())))) {
        replaced.put(
            key.identity(), added.stream().mapToLong(DataFile::recordCount).sum() / written.size());
      }
    }
    return replaced;
  }

  private static List<DataFile> filesWithBounds(Table table, List<Partitioning.Field> keys) {
    List<String> columns = keys.stream().map(key -> key.column().name()).toList();
    return Lists.transform(
        LiveFiles.of(table.newScan().includeColumnStats(columns)), FileScanTask::file);
  }

  /** Lists the possible keys. Jobs overwrite an hour or more, never a single timestamp. */
  private static List<Partitioning.Field> candidates(Schema schema) {
    List<Partitioning.Field> keys = new ArrayList<>();
    for (Column column : Column.allOf(schema)) {
      List<String> transforms =
          switch (column.type().typeId()) {
            case INTEGER, LONG, STRING, BOOLEAN -> List.of("identity");
            case DATE -> List.of("identity", "month");
            case TIMESTAMP -> List.of("hour", "day", "month");
            default -> List.of();
          };
      transforms.forEach(transform -> keys.add(new Partitioning.Field(column, transform)));
    }
    return keys;
  }

  private static Optional<Value> onlyValue(DataFile file, Partitioning.Field key) {
    Optional<Value> lower = key.ofBound(file.lowerBounds());
    return nulls(file, key) == 0 && lower.equals(key.ofBound(file.upperBounds()))
        ? lower
        : Optional.empty();
  }

  private static boolean mayHold(DataFile file, Partitioning.Field key, Value value) {
    return nulls(file, key) != file.recordCount()
        && key.ofBound(file.lowerBounds()).map(lower -> lower.compareTo(value) <= 0).orElse(true)
        && key.ofBound(file.upperBounds()).map(upper -> upper.compareTo(value) >= 0).orElse(true);
  }

  /** Negative where the manifest does not say. */
  private static long nulls(DataFile file, Partitioning.Field key) {
    return file.nullValueCounts() == null
        ? -1
        : file.nullValueCounts().getOrDefault(key.column().id(), -1L);
  }
}
