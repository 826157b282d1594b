package dev.icepilot.lake.rewrite;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Futures;
import dev.icepilot.api.ErrorMessages;
import dev.icepilot.api.FailureKind;
import dev.icepilot.api.RewriteFailedException;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.schema.Column;
import dev.icepilot.lake.commit.AtomicCommit;
import dev.icepilot.lake.commit.StagedTable;
import dev.icepilot.lake.compat.RowLineage;
import dev.icepilot.lake.rewrite.copy.FileGroupTask;
import dev.icepilot.lake.rewrite.copy.FileGroupWriter;
import dev.icepilot.lake.rewrite.copy.RewriteAttempt;
import dev.icepilot.lake.rewrite.declare.LayoutMetadataUpdate;
import dev.icepilot.lake.rewrite.guard.RewriteChecks;
import dev.icepilot.lake.rewrite.guard.RewriteDeclinedException;
import dev.icepilot.lake.rewrite.guard.WriteAuditPublishGuard;
import dev.icepilot.lake.rewrite.plan.RewritePlan;
import dev.icepilot.lake.snapshot.DataFileName;
import dev.icepilot.lake.snapshot.LiveFiles;
import dev.icepilot.lake.snapshot.ObsoleteDeletes;
import dev.icepilot.lake.snapshot.RewriteSpeed;
import dev.icepilot.lake.snapshot.SnapshotManifests;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;

/**
 * Rewrites and commits one file group, so that no row is lost, duplicated, changed or undeleted.
 * Only {@link #write} may run on another thread, since it alone does not touch the live table.
 */
final class FileGroupRewrite {
  /** Another writer got in the way. Nothing was committed, and planning again is safe. */
  static final class ConflictException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    ConflictException(Throwable cause) {
      super(ErrorMessages.describe(cause), cause);
    }
  }

  private final Table table;
  private final RewriteGoal goal;
  private final RewritePlan.Group group;
  private final Snapshot start;
  private final Schema schema;
  private final PartitionSpec spec;
  private final Clock clock;
  private final boolean copiesLineage;
  private final FileGroupWriter writer;
  private final int workers;
  private final RewriteProgress progress;
  private final RewriteAttempt attempt;
  private final List<FileGroupTask> rounds;
  private long workerMillis;
  private long snapshotId;

  /**
   * Begins the attempt, and samples the group's keys.
   *
   * @param table must not have been refreshed since the group was planned
   * @param fileKeys further keys of which each new file must hold one value
   */
  FileGroupRewrite(
      Table table,
      RewriteGoal goal,
      RewritePlan.Group group,
      List<Partitioning.Field> fileKeys,
      int workers,
      RewriteContext context,
      RewriteProgress progress) {
    this.table = table;
    this.goal = goal;
    this.group = group;
    this.workers = workers;
    this.progress = progress;
    clock = context.clock();
    writer = context.writer();
    start = table.currentSnapshot();
    schema = table.schema();
    copiesLineage = RowLineage.isKeptBy(table);
    spec =
        group.changesSpec()
            ? goal.targetSpec(table)
            : requireNonNull(table.specs().get(group.files().get(0).file().specId()));
    RewriteChecks.refuseIf(RewriteChecks.lostSourceObstacle(table, group.files()));
    Layout layout = goal.layout().under(schema).orElseThrow();
    attempt = RewriteAttempt.begin(table, group, DataFileName.newRun(layout), clock.instant());
    try {
      int needed = writer.temporarySpace().rounds(goal.planner().temporaryBytes(group));
      rounds =
          FileGroupTask.of(
              table, spec, withinSpec(layout, fileKeys), group, workers, needed, attempt, progress);
    } catch (RuntimeException e) {
      throw abandon(e, List.of());
    }
  }

  RewritePlan.Group group() {
    return group;
  }

  int workers() {
    return workers;
  }

  /** The snapshot of its last try to commit. */
  long snapshotId() {
    return snapshotId;
  }

  /** In how many rounds the group is written, each of which reads all of it. */
  int rounds() {
    return rounds.size();
  }

  FileGroupWriter.Output write() {
    List<FileGroupWriter.Output> outputs = new ArrayList<>();
    for (FileGroupTask round : rounds) {
      outputs.add(
          writer.write(
              round,
              share ->
                  progress.written(
                      attempt.id(), group.bytes() * (outputs.size() + share) / rounds.size())));
    }
    return outputs.stream().reduce(FileGroupWriter.Output::plus).orElseThrow();
  }

  /**
   * Checks and commits what {@link #write} gave, or else deletes it.
   *
   * @param beforeCommit returns once no other writer stands in the way
   */
  List<DataFile> finish(Future<FileGroupWriter.Output> written, Runnable beforeCommit) {
    List<DataFile> files = List.of();
    try {
      FileGroupWriter.Output output = outputOf(written);
      files = output.files();
      workerMillis = RewriteSpeed.canBeToldFrom(group.bytes(), workers) ? output.workerMillis() : 0;
      verify(output);
      attempt.keepOnly(table, files);
      beforeCommit.run();
      if (attempt.hasExpired(table, clock.instant())) {
        throw new ConflictException(
            new IllegalStateException(
                "the group was rewritten by another process, or took over a day"));
      }
      progress.report("committing");
    } catch (RuntimeException e) {
      throw abandon(e, files);
    } finally {
      progress.ended(attempt.id());
    }
    commit(files);
    return files;
  }

  private static FileGroupWriter.Output outputOf(Future<FileGroupWriter.Output> written) {
    try {
      return requireNonNull(Futures.getDone(written));
    } catch (ExecutionException e) {
      Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
      throw new IllegalStateException(e);
    }
  }

  /** Deletes the attempt's files, and returns the exception to throw. */
  private RuntimeException abandon(RuntimeException fault, List<DataFile> files) {
    attempt.discard(table, files);
    return fault instanceof ConflictException
            || fault instanceof RewriteDeclinedException
            || !inputIsGone()
        ? fault
        : new ConflictException(fault);
  }

  /**
   * Adapts the layout to the group's spec. Rows that stay in an older spec are sorted by the newer
   * one's fields, which lets scans skip as much.
   */
  private Layout withinSpec(Layout layout, List<Partitioning.Field> fileKeys) {
    Partitioning partitioning = Partitioning.of(spec, schema);
    Set<String> taken =
        partitioning.fields().stream()
            .map(Partitioning.Field::identity)
            .collect(Collectors.toCollection(HashSet::new));
    List<Partitioning.Field> keys =
        Stream.concat(layout.fileBoundaries().fields().stream(), fileKeys.stream())
            .filter(key -> !key.isBucket() && taken.add(key.identity()))
            .toList();
    return new Layout(
        partitioning, new Partitioning(keys), layout.order(), layout.sizes(), layout.skipping());
  }

  private void verify(FileGroupWriter.Output output) {
    long written = output.files().stream().mapToLong(DataFile::recordCount).sum();
    if (output.rowsRead() != group.rows() || written != output.liveRows()) {
      throw new RewriteFailedException(
          FailureKind.ROW_COUNTS_DIFFER,
          "the row counts disagree, so nothing was committed: %s in the manifests, %s read, %s live, %s written"
              .formatted(group.rows(), output.rowsRead(), output.liveRows(), written));
    }
    Optional<String> difference = output.before().differenceTo(output.after(), schema);
    if (difference.isPresent()) {
      throw new RewriteFailedException(
          FailureKind.VALUES_DIFFER,
          "the new files differ from the old, so nothing was committed: " + difference.get());
    }
  }

  private void commit(List<DataFile> files) {
    try {
      // On a large table this takes longer than other writers leave between two commits.
      ObsoleteDeletes deletes = ObsoleteDeletes.of(table, group.files());
      AtomicCommit.run(table, staged -> stage(staged, files, deletes));
    } catch (AtomicCommit.InDoubtException e) {
      throw e;
    } catch (RuntimeException e) {
      attempt.discard(table, files);
      throw e instanceof ValidationException || e instanceof CommitFailedException
          ? new ConflictException(e)
          : e;
    }
    attempt.release(table);
  }

  private void stage(StagedTable staged, List<DataFile> files, ObsoleteDeletes deletes) {
    Table next = staged.table();
    goal.check(next);
    RewriteChecks.refuseIf(RewriteChecks.lostSourceObstacle(next, group.files()));
    Optional<String> unpublished = WriteAuditPublishGuard.unpublished(next);
    ValidationException.check(unpublished.isEmpty(), "%s", unpublished.orElse(""));

    goal.declare(staged);
    ValidationException.check(
        !group.changesSpec() || next.spec().equals(spec),
        "the partition spec has changed meanwhile");
    // The first commit in format version 3 gives ids to all rows, and our copies would lack them.
    ValidationException.check(
        !RowLineage.isKeptBy(next)
            || (copiesLineage
                && (next.currentSnapshot().snapshotId() == start.snapshotId()
                    || group.files().stream().allMatch(RowLineage::hasRowIds))),
        "the table's rows have been given ids meanwhile");
    RewriteFiles rewrite = next.newRewrite().validateFromSnapshot(start.snapshotId());
    // At the old sequence number, equality deletes that arrived meanwhile still apply to the new
    // files. They would miss rows that change partition, so there they must conflict instead.
    if (!group.changesSpec()) {
      rewrite.dataSequenceNumber(start.sequenceNumber());
    }
    group.files().forEach(task -> rewrite.deleteFile(task.file()));
    (deletes.holdIn(next) ? deletes : ObsoleteDeletes.of(next, group.files()))
        .files()
        .forEach(rewrite::deleteFile);
    // Iceberg's order has -0.0 before 0.0, and ours does not.
    boolean sorted =
        !group.fileByFile()
            && LayoutMetadataUpdate.isSortOrderOf(next, goal.layout())
            && goal.layout().columns().noneMatch(Column::isFloatingPoint);
    for (DataFile file : files) {
      rewrite.addFile(
          sorted
              ? DataFiles.builder(spec).copy(file).withSortOrder(next.sortOrder()).build()
              : file);
    }
    rewrite
        .set(SnapshotManifests.ATTEMPT_KEY, attempt.id())
        .set(SnapshotManifests.REQUEST_KEY, goal.requestId());
    goal.summary().forEach(rewrite::set);
    if (workerMillis > 0) {
      rewrite.set(RewriteSpeed.SUMMARY_KEY, Long.toString(workerMillis));
    }
    WriteAuditPublishGuard.commit(staged, rewrite, goal.movesAllBranches());
    snapshotId = next.currentSnapshot().snapshotId();
  }

  /** A read fails if another writer replaced and expired its input, and that is only a conflict. */
  private boolean inputIsGone() {
    table.refresh();
    return !LiveFiles.paths(LiveFiles.of(table.newScan()))
        .containsAll(LiveFiles.paths(group.files()));
  }
}
