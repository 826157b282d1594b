package dev.icepilot.lake.snapshot;

import static java.util.Objects.requireNonNull;

import dev.icepilot.advisor.prune.FileZoneMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;

/** Estimates deleted rows from metadata, as if each delete file hit its data files evenly. */
public final class DeletedRowEstimator {
  private static final int MANY_DELETE_FILES = 10;

  private final Map<Object, Long> rowsUnderDelete = new HashMap<>();

  public DeletedRowEstimator(List<FileScanTask> live) {
    for (FileScanTask task : live) {
      for (DeleteFile delete : LiveFiles.deletes(task)) {
        rowsUnderDelete.merge(
            ObsoleteDeletes.identity(delete), task.file().recordCount(), Long::sum);
      }
    }
  }

  /** Whether a file is worth rewriting for its deletes alone. */
  public boolean isDeleteHeavy(FileScanTask task, double deleteRatio) {
    int deleteFiles = LiveFiles.deletes(task).size();
    return deleteFiles >= MANY_DELETE_FILES || (deleteFiles > 0 && shareOf(task) >= deleteRatio);
  }

  /** Whether a delete file applies to any of the data files. */
  public boolean applies(DeleteFile delete) {
    return rowsUnderDelete.containsKey(ObsoleteDeletes.identity(delete));
  }

  public double shareOf(FileScanTask task) {
    return Math.min(1, LiveFiles.deletes(task).stream().mapToDouble(this::shareOf).sum());
  }

  /** A file's part of its delete files, by its share of the rows under each, times a weight. */
  public FileZoneMap.Deletes partOf(FileScanTask task, double weight) {
    double files = 0;
    double bytes = 0;
    for (DeleteFile delete : task.deletes()) {
      long rows = task.file().recordCount();
      double part =
          weight
              * (double) rows
              / (double)
                  rowsUnderDelete.getOrDefault(ObsoleteDeletes.identity(delete), Long.MAX_VALUE);
      files += part;
      // A deletion vector shares its file with others, and takes at most two bytes for a row.
      bytes +=
          part
              * (double)
                  (delete.format().name().equals("PUFFIN")
                      ? Math.min(delete.fileSizeInBytes(), 2 * delete.recordCount())
                      : delete.fileSizeInBytes());
    }
    return new FileZoneMap.Deletes(files, bytes);
  }

  private double shareOf(DeleteFile delete) {
    return (double) delete.recordCount()
        / requireNonNull(rowsUnderDelete.get(ObsoleteDeletes.identity(delete)));
  }
}
