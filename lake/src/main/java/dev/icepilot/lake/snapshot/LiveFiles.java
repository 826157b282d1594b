package dev.icepilot.lake.snapshot;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.icepilot.api.InputException;
import dev.icepilot.api.scan.OwnScans;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.BaseFileScanTask;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.expressions.ResidualEvaluator;
import org.apache.iceberg.io.CloseableIterable;
import org.jspecify.annotations.Nullable;

/** Lists the data files of a snapshot. */
public final class LiveFiles {
  private LiveFiles() {}

  /** Lists the files by partition, and oldest first within each, as their rows arrived. */
  public static List<FileScanTask> of(TableScan scan) {
    record Listed(FileScanTask task, String partition) {}
    UuidEqualityDeletes missed = new UuidEqualityDeletes(scan.table(), scan.snapshot());
    return plan(scan).stream()
        .filter(task -> task.file().recordCount() > 0)
        .map(missed::addedTo)
        .map(task -> withTableSpec(task, scan.table()))
        .map(task -> new Listed(task, partition(task)))
        .sorted(
            Comparator.comparing(Listed::partition)
                .thenComparing(listed -> sequence(listed.task))
                .thenComparing(listed -> Objects.requireNonNullElse(listed.task.file().pos(), 0L))
                .thenComparing(listed -> path(listed.task)))
        .map(Listed::task)
        .toList();
  }

  /** Lists the current files that have deletes, without ever holding the others. */
  public static List<FileScanTask> withDeletes(Table table) {
    UuidEqualityDeletes missed = new UuidEqualityDeletes(table, table.currentSnapshot());
    return plan(
        table.newScan(),
        tasks ->
            Streams.stream(tasks)
                .map(missed::addedTo)
                .filter(task -> !deletes(task).isEmpty())
                .toList());
  }

  /** Whether one of a spec's fields is made from a column that was dropped. */
  public static boolean hasLostSource(PartitionSpec spec, Schema schema) {
    return spec.fields().stream()
        .anyMatch(
            field -> !field.transform().isVoid() && schema.findField(field.sourceId()) == null);
  }

  /** Iceberg's task parses its spec anew when asked, and fails if that has lost a source column. */
  private static FileScanTask withTableSpec(FileScanTask task, Table table) {
    PartitionSpec spec = requireNonNull(table.specs().get(task.file().specId()));
    return spec.fields().stream()
            .allMatch(field -> table.schema().findField(field.sourceId()) != null)
        ? task
        : new TaskWithSpec(task, spec);
  }

  private static final class TaskWithSpec extends BaseFileScanTask {
    private static final long serialVersionUID = 1L;
    private final PartitionSpec spec;

    TaskWithSpec(FileScanTask task, PartitionSpec spec) {
      super(
          task.file(),
          task.deletes().toArray(DeleteFile[]::new),
          SchemaParser.toJson(spec.schema()),
          PartitionSpecParser.toJson(spec),
          ResidualEvaluator.unpartitioned(task.residual()));
      this.spec = spec;
    }

    @Override
    public PartitionSpec spec() {
      return spec;
    }
  }

  /** Plans a scan, marked so that its metrics report does not count as a user's query. */
  public static List<FileScanTask> plan(TableScan scan) {
    return plan(scan, Lists::newArrayList);
  }

  private static List<FileScanTask> plan(
      TableScan scan, Function<Iterable<FileScanTask>, List<FileScanTask>> collect) {
    try (CloseableIterable<FileScanTask> tasks =
        scan.option(OwnScans.SCAN_OPTION, "true").planFiles()) {
      return collect.apply(tasks);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (RuntimeException e) {
      scan.table().specs().values().forEach(LiveFiles::checkTypeIsKnown);
      throw e;
    }
  }

  /**
   * Iceberg 1.6 takes the type of an identity or truncate field from a column that still exists.
   */
  public static void checkTypeIsKnown(PartitionSpec spec) {
    try {
      spec.partitionType();
    } catch (RuntimeException e) {
      throw new InputException(
          "partition spec %s is made from a column that was dropped, and this build's Iceberg cannot read it; use the build for Flink 1.20"
              .formatted(spec.specId()),
          e);
    }
  }

  public static String path(FileScanTask task) {
    return task.file().path().toString();
  }

  public static Set<String> paths(List<FileScanTask> files) {
    return files.stream().map(LiveFiles::path).collect(Collectors.toSet());
  }

  public static long rows(Collection<FileScanTask> files) {
    return files.stream().mapToLong(task -> task.file().recordCount()).sum();
  }

  public static long bytes(Collection<FileScanTask> files) {
    return files.stream().mapToLong(task -> task.file().fileSizeInBytes()).sum();
  }

  public static String partition(FileScanTask task) {
    return partition(task.spec(), task.file());
  }

  /** Returns a key that the data and delete files of one partition share. */
  public static String partition(Table table, ContentFile<?> file) {
    return partition(requireNonNull(table.specs().get(file.specId())), file);
  }

  private static String partition(PartitionSpec spec, ContentFile<?> file) {
    return file.specId() + "/" + spec.partitionToPath(file.partition());
  }

  public static long sequence(FileScanTask task) {
    return Objects.requireNonNullElse(task.file().dataSequenceNumber(), 0L);
  }

  public static Stream<DeleteFile> equalityDeletes(Table table, @Nullable Snapshot snapshot) {
    return deleteFiles(table, snapshot)
        .filter(delete -> delete.content() == FileContent.EQUALITY_DELETES);
  }

  /** The snapshot's delete files, read a manifest at a time. */
  public static Stream<DeleteFile> deleteFiles(Table table, @Nullable Snapshot snapshot) {
    List<ManifestFile> manifests =
        snapshot == null ? List.of() : snapshot.deleteManifests(table.io());
    return manifests.stream().flatMap(manifest -> readDeletes(table, manifest).stream());
  }

  private static List<DeleteFile> readDeletes(Table table, ManifestFile manifest) {
    try (ManifestReader<DeleteFile> deletes =
        ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
      return Lists.newArrayList(deletes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns a seed for sampling a file. It survives loading the same data under other names. */
  public static long seed(FileScanTask task) {
    DataFile file = task.file();
    long sequence = Objects.requireNonNullElse(file.fileSequenceNumber(), 0L);
    // Format version 1 does not number its commits.
    return sequence == 0
        ? contentId(task)
        : Hashing.murmur3_128()
            .newHasher()
            .putLong(sequence)
            .putLong(Objects.requireNonNullElse(file.pos(), 0L))
            .putLong(file.recordCount())
            .putLong(file.fileSizeInBytes())
            .hash()
            .asLong();
  }

  /** Identifies a file's live rows. It changes when a delete file starts or ceases to apply. */
  public static long contentId(FileScanTask task) {
    Hasher hash = Hashing.murmur3_128().newHasher().putUnencodedChars(task.file().path());
    task.deletes().stream()
        .map(delete -> delete.path().toString())
        .sorted()
        .forEach(hash::putUnencodedChars);
    return hash.hash().asLong();
  }

  /**
   * Returns the deletes that can hit a file. icepilot's files keep an old sequence number, for
   * which Iceberg also lists position deletes that were written before the file existed.
   */
  public static List<DeleteFile> deletes(FileScanTask task) {
    Long added = task.file().fileSequenceNumber();
    return added == null || DataFileName.of(task.file()).isEmpty()
        ? task.deletes()
        : task.deletes().stream()
            .filter(
                delete ->
                    delete.content() == FileContent.EQUALITY_DELETES
                        || delete.dataSequenceNumber() >= added)
            .toList();
  }
}
