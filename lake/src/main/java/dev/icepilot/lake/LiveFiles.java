package dev.icepilot.lake;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.io.CloseableIterable;

/** Lists the data files of a snapshot. */
final class LiveFiles {
  private LiveFiles() {}

  /** Partition by partition, and oldest first within each: the order in which rows arrived. */
  static List<FileScanTask> of(TableScan scan) {
    Map<Integer, PartitionSpec> specs = scan.table().specs();
    record Listed(FileScanTask task, String partition) {}
    try (CloseableIterable<FileScanTask> tasks = scan.planFiles()) {
      return Streams.stream(tasks)
          .filter(task -> task.file().recordCount() > 0)
          .map(
              task ->
                  new Listed(
                      task,
                      task.file().specId()
                          + "/"
                          + requireNonNull(specs.get(task.file().specId()))
                              .partitionToPath(task.file().partition())))
          .sorted(
              Comparator.comparing(Listed::partition)
                  .thenComparing(
                      listed ->
                          Objects.requireNonNullElse(listed.task.file().dataSequenceNumber(), 0L))
                  .thenComparing(listed -> Objects.requireNonNullElse(listed.task.file().pos(), 0L))
                  .thenComparing(listed -> listed.task.file().path().toString()))
          .map(Listed::task)
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Names a file's live rows: it changes when a delete file starts or ceases to apply. */
  static long source(FileScanTask task) {
    Hasher hash = Hashing.murmur3_128().newHasher().putUnencodedChars(task.file().path());
    task.deletes().stream()
        .map(delete -> delete.path().toString())
        .sorted()
        .forEach(hash::putUnencodedChars);
    return hash.hash().asLong();
  }
}
