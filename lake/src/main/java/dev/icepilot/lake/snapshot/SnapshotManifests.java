package dev.icepilot.lake.snapshot;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.ManifestEvaluator;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.NaNUtil;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;

/** Reads the manifests and summaries of a table's snapshots, whether or not a ref has them. */
public final class SnapshotManifests {
  /**
   * The summary of each snapshot in which icepilot rewrites data has this key, with the attempt's
   * id.
   */
  public static final String ATTEMPT_KEY = "icepilot.attempt";

  /** Such a summary also has this key, with the id of the request or the advice. */
  public static final String REQUEST_KEY = "icepilot.request";

  /** The summary of each snapshot of routine maintenance has this key, with what it did. */
  public static final String MAINTENANCE_KEY = "icepilot.maintenance";

  private SnapshotManifests() {}

  /** Whether any snapshot has a data manifest, or a live data file, at such a path. */
  public static boolean anyManifestOrDataFile(Table table, Predicate<String> path) {
    Set<String> seen = new HashSet<>();
    for (Snapshot snapshot : table.snapshots()) {
      for (ManifestFile manifest : snapshot.dataManifests(table.io())) {
        if (!seen.add(manifest.path())) {
          continue;
        }
        try (CloseableIterable<String> files = ManifestFiles.readPaths(manifest, table.io())) {
          if (path.test(manifest.path()) || Iterables.any(files, path::test)) {
            return true;
          }
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
    }
    return false;
  }

  /**
   * Hands over a manifest's live data or delete files one by one, with only some of their fields.
   */
  public static void forEachFile(
      Table table, ManifestFile manifest, List<String> fields, Consumer<ContentFile<?>> each) {
    try (ManifestReader<? extends ContentFile<?>> files =
        manifest.content() == ManifestContent.DATA
            ? ManifestFiles.read(manifest, table.io(), table.specs())
            : ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
      files.select(fields).forEach(each);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Whether a partition, as a snapshot has it, holds a data file other than the given ones. */
  public static boolean hasOtherFile(
      Table table, Snapshot snapshot, DataFile inPartition, Set<String> given) {
    PartitionSpec spec = requireNonNull(table.specs().get(inPartition.specId()));
    Expression partition = Expressions.alwaysTrue();
    for (int i = 0; i < spec.fields().size(); i++) {
      String name = spec.fields().get(i).name();
      Object value = inPartition.partition().get(i, Object.class);
      boolean isNaN = NaNUtil.isNaN(value);
      Expression field =
          value == null
              ? Expressions.isNull(name)
              : isNaN ? Expressions.isNaN(name) : Expressions.equal(name, value);
      partition = Expressions.and(partition, field);
    }
    ManifestEvaluator mayHold = ManifestEvaluator.forPartitionFilter(partition, spec, true);
    for (ManifestFile manifest : snapshot.dataManifests(table.io())) {
      if (manifest.partitionSpecId() != spec.specId() || !mayHold.eval(manifest)) {
        continue;
      }
      try (ManifestReader<DataFile> files =
          ManifestFiles.read(manifest, table.io(), table.specs())) {
        if (Iterables.any(
            files.filterPartitions(partition), file -> !given.contains(file.path().toString()))) {
          return true;
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return false;
  }

  /** Returns the ids of the partition specs in which a snapshot has live data files. */
  public static Set<Integer> liveSpecIds(Table table, Snapshot snapshot) {
    return snapshot.dataManifests(table.io()).stream()
        .filter(manifest -> manifest.hasAddedFiles() || manifest.hasExistingFiles())
        .map(ManifestFile::partitionSpecId)
        .collect(Collectors.toSet());
  }

  public static @Nullable Long currentId(Table table) {
    Snapshot snapshot = table.currentSnapshot();
    return snapshot == null ? null : snapshot.snapshotId();
  }

  public static Map<String, String> summary(Snapshot snapshot) {
    return Objects.requireNonNullElse(snapshot.summary(), Map.of());
  }

  /** A count from the snapshot's summary, which leaves out those that are zero. */
  public static long count(Snapshot snapshot, String key) {
    return PropertyUtil.propertyAsLong(summary(snapshot), key, 0);
  }

  public static boolean isOurs(Snapshot snapshot) {
    return summary(snapshot).containsKey(ATTEMPT_KEY);
  }

  /** Names a snapshot for a message. */
  public static String describe(Snapshot snapshot) {
    Instant time = Instant.ofEpochMilli(snapshot.timestampMillis());
    return "snapshot " + snapshot.snapshotId() + " of " + time.truncatedTo(ChronoUnit.SECONDS);
  }
}
