package dev.icepilot.lake.health;

import dev.icepilot.lake.snapshot.DeletedRowEstimator;
import dev.icepilot.lake.snapshot.LiveFiles;
import java.util.List;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;

/**
 * What the delete files of a table's current snapshot apply to, as Iceberg plans a scan.
 *
 * @param files how many there are
 * @param deletedRows about how many rows they delete
 * @param heavy the data files that are worth rewriting for their deletes
 * @param readsForHeavy how many times a scan opens a delete file for those
 * @param deletedBytesInHeavy the part of their size that deleted rows take
 * @param dead those that apply to no data file
 */
public record DeleteFileCensus(
    long files,
    long deletedRows,
    List<FileScanTask> heavy,
    long readsForHeavy,
    long deletedBytesInHeavy,
    List<DeleteFile> dead) {

  public static DeleteFileCensus of(Table table, HealthSettings settings) {
    List<DeleteFile> all =
        LiveFiles.deleteFiles(table, table.currentSnapshot())
            .map(DeleteFile::copyWithoutStats)
            .toList();
    List<FileScanTask> affected = all.isEmpty() ? List.of() : LiveFiles.withDeletes(table);
    DeletedRowEstimator deleted = new DeletedRowEstimator(affected);
    List<FileScanTask> heavy =
        affected.stream()
            .filter(
                task ->
                    task.file().recordCount() > 0
                        && deleted.isDeleteHeavy(task, settings.deleteRatio()))
            .toList();
    return new DeleteFileCensus(
        all.size(),
        (long)
            affected.stream()
                .mapToDouble(task -> deleted.shareOf(task) * (double) task.file().recordCount())
                .sum(),
        heavy,
        heavy.stream().mapToLong(task -> LiveFiles.deletes(task).size()).sum(),
        (long)
            heavy.stream()
                .mapToDouble(task -> deleted.shareOf(task) * (double) task.file().fileSizeInBytes())
                .sum(),
        all.stream().filter(delete -> !deleted.applies(delete)).toList());
  }
}
