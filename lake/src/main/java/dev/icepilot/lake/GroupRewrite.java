package dev.icepilot.lake;

import com.google.common.base.Preconditions;
import dev.icepilot.core.Causes;
import dev.icepilot.core.Progress;
import dev.icepilot.core.layout.Layout;
import dev.icepilot.core.rewrite.FileName;
import dev.icepilot.core.rewrite.RewriteOrder;
import dev.icepilot.core.rewrite.RewritePlan;
import java.time.Clock;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;

/** Rewrites one group and commits it, so that no row is lost, doubled or brought back. */
final class GroupRewrite {
  /** Another writer got in the way. Nothing was committed, and planning again is safe. */
  static final class ConflictException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    ConflictException(Throwable cause) {
      super(Causes.describe(cause), cause);
    }
  }

  private final Table table;
  private final RewriteOrder order;
  private final RewritePlan.Group group;
  private final Snapshot start;
  private final Clock clock;

  /**
   * @param table must not have been refreshed since the group was planned
   */
  GroupRewrite(Table table, RewriteOrder order, RewritePlan.Group group, Clock clock) {
    this.table = table;
    this.order = order;
    this.group = group;
    this.start = table.currentSnapshot();
    this.clock = clock;
  }

  List<DataFile> run(Layout layout, FileName name, GroupWriter writer, Progress progress) {
    int specId = table.spec().specId();
    Attempt attempt = Attempt.begin(table, group, clock.instant());
    List<DataFile> files = List.of();
    try {
      GroupWriter.Output output =
          writer.write(
              GroupWork.of(
                  table, layout, group, writer.workers(), attempt.folder(), name, progress),
              progress);
      files = output.files();
      long written = files.stream().mapToLong(DataFile::recordCount).sum();
      Preconditions.checkState(
          output.rowsRead() == group.rows() && written == output.liveRows(),
          "the row counts disagree, so nothing was committed: %s in the manifests, %s read, %s live, %s written",
          group.rows(),
          output.rowsRead(),
          output.liveRows(),
          written);
      if (attempt.hasLapsed(table, clock.instant())) {
        throw new ConflictException(
            new IllegalStateException(
                "the group was rewritten by another process, or took over a day"));
      }
    } catch (RuntimeException e) {
      attempt.discard(table, files);
      throw e instanceof ConflictException || !inputIsGone() ? e : new ConflictException(e);
    }
    progress.report("committing");
    commit(attempt, files, group.files().stream().anyMatch(task -> task.file().specId() != specId));
    return files;
  }

  private void commit(Attempt attempt, List<DataFile> files, boolean changesSpec) {
    RewriteFiles rewrite = table.newRewrite().validateFromSnapshot(start.snapshotId());
    // At the old sequence number, equality deletes that arrived meanwhile still apply to the new
    // files. They would miss rows that change partition, so there they must conflict instead.
    if (!changesSpec) {
      rewrite.dataSequenceNumber(start.sequenceNumber());
    }
    group.files().forEach(task -> rewrite.deleteFile(task.file()));
    files.forEach(rewrite::addFile);
    rewrite
        .set(Attempt.SUMMARY_KEY, attempt.id())
        .set("icepilot.request", order.id())
        .set("icepilot.layout", order.layout().id());
    try {
      rewrite.commit();
    } catch (RuntimeException failure) {
      // Whatever the failure claims, the table decides: a client that retries a commit whose reply
      // was lost reports a conflict with itself.
      table.refresh();
      if (!attempt.isCommitted(table)) {
        if (!(failure instanceof ValidationException || failure instanceof CommitFailedException)) {
          throw new IllegalStateException(
              "the commit may yet land, so its files are kept until a later run can tell ("
                  + Causes.describe(failure)
                  + ")");
        }
        attempt.discard(table, files);
        throw new ConflictException(failure);
      }
    }
    attempt.release(table);
  }

  /** An input that was replaced and then expired fails the read, and is only a conflict. */
  private boolean inputIsGone() {
    table.refresh();
    Set<String> live =
        LiveFiles.of(table.newScan()).stream()
            .map(task -> task.file().path().toString())
            .collect(Collectors.toSet());
    return group.files().stream().anyMatch(task -> !live.contains(task.file().path().toString()));
  }
}
