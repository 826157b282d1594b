package dev.icepilot.lake.rewrite;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.icepilot.api.ErrorMessages;
import dev.icepilot.api.FailureKind;
import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.RewriteFailedException;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.message.CompactionResult.Status;
import dev.icepilot.api.options.RewriteSettings;
import dev.icepilot.lake.rewrite.guard.FilterOverwriteDetector;
import dev.icepilot.lake.rewrite.guard.PredictedConcurrentWriter;
import dev.icepilot.lake.rewrite.guard.RewriteChecks;
import dev.icepilot.lake.rewrite.guard.RewriteDeclinedException;
import dev.icepilot.lake.rewrite.guard.WriteAuditPublishGuard;
import dev.icepilot.lake.rewrite.plan.RewritePlan;
import dev.icepilot.lake.snapshot.LiveFiles;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;

/**
 * Rewrites groups of files side by side, commits each as it finishes, and gives way to the table's
 * other writers. All planning and committing is on the caller's thread.
 */
public final class FileGroupRunner {
  private static final int MAX_CONFLICTS = 3;

  private final Table table;
  private final RewriteGoal goal;
  private final RewriteContext context;
  private final RewriteResultBuilder resultBuilder;
  private final RewriteProgress progress;
  private final WorkerAllocator allocator;
  private final Set<String> pending = new HashSet<>();
  private final Set<String> abandoned = new HashSet<>();

  /** How often a group has met a conflict, by its first file. */
  private final Multiset<String> conflicts = HashMultiset.create();

  private List<Partitioning.Field> fileKeys = List.of();
  private String lastConflict = "";

  private RewriteSettings limits;

  /** The size to which conflicts have lowered all groups, until this pass over the files ends. */
  private long groupCap;

  public FileGroupRunner(
      Table table, RewriteGoal goal, RewriteContext context, RewriteResultBuilder resultBuilder) {
    this.table = table;
    limits = context.settings();
    allocator = new WorkerAllocator(context.writer(), goal.planner());
    this.goal = goal;
    this.context = context;
    this.resultBuilder = resultBuilder;
    progress = new RewriteProgress(resultBuilder.table(), context.progress(), context.clock());
  }

  /**
   * Files that arrive meanwhile wait for the next rewrite, or a busy table would never be done.
   *
   * @return the plan for what is left of the files
   * @throws RewriteStoppedException if it stops before they are all rewritten
   */
  public RewritePlan run(List<FileScanTask> files, RewriteSettings given) {
    pending.addAll(LiveFiles.paths(files));
    fileKeys = FilterOverwriteDetector.fileKeys(table);
    limits = given;
    RewritePlan left = rewriteGroups();
    if (left.groups().isEmpty()) {
      // Conflicts can split a partition over groups. A second pass merges their sorted runs.
      resultBuilder.written().forEach(file -> pending.add(file.path().toString()));
      limits = limits.withAll(false);
      left = rewriteGroups();
    }
    if (!fileKeys.isEmpty() && !resultBuilder.written().isEmpty()) {
      resultBuilder.note(
          "each file holds one value of %s, since a job may overwrite whole files by that; if none does, set the table property %s=false"
              .formatted(
                  new Partitioning(fileKeys).fieldNames(), FilterOverwriteDetector.PROPERTY));
    }
    left.describeDeclined().forEach(resultBuilder::note);
    if (!abandoned.isEmpty()) {
      throw new RewriteFailedException(
          FailureKind.CONFLICTS,
          "other writers keep changing %s (%s); position deletes that each cover one data file conflict less often"
              .formatted(HumanReadable.count(abandoned.size(), "file"), lastConflict));
    }
    return left;
  }

  /** The most of a partition that could be sorted together. */
  long sortBytes() {
    return limits.sortBytes();
  }

  /** Rewrites groups until none of the files is worth it. */
  private RewritePlan rewriteGroups() {
    groupCap = Long.MAX_VALUE;
    try (RunningGroups running = new RunningGroups()) {
      try {
        while (true) {
          RewritePlan plan =
              running.workers() < context.writer().workers()
                  ? nextPlan(running)
                  : RewritePlan.EMPTY;
          if (!startFirstGroup(plan, running)) {
            if (running.isEmpty()) {
              return plan;
            }
            finish(running.next());
            running.checkNotInterrupted();
          }
        }
      } catch (RuntimeException e) {
        throw finishAll(running, e);
      }
    }
  }

  /** Returns false if there is none, or if it has to wait for workers. */
  private boolean startFirstGroup(RewritePlan plan, RunningGroups running) {
    long allowed = allowedBytes(running);
    if (plan.groups().isEmpty() || allowed <= 0) {
      return false;
    }
    RewritePlan.Group group = plan.groups().get(0);
    long unfinished = running.bytes() + Math.min(plan.bytes(), Math.max(group.bytes(), allowed));
    int workers = allocator.workersFor(group, unfinished);
    if (running.workers() + workers > context.writer().workers()) {
      return false;
    }
    progress.planned(resultBuilder.replacedBytes(), unfinished);
    pending.removeAll(LiveFiles.paths(group.files()));
    try {
      running.start(new FileGroupRewrite(table, goal, group, fileKeys, workers, context, progress));
    } catch (FileGroupRewrite.ConflictException e) {
      afterConflict(group, e);
    }
    return true;
  }

  private long allowedBytes(RunningGroups running) {
    return limits.maxBytes() - resultBuilder.replacedBytes() - running.bytes();
  }

  private void finish(RunningGroups.Written written) {
    FileGroupRewrite rewrite = written.rewrite();
    RewritePlan.Group group = rewrite.group();
    try {
      List<DataFile> files =
          rewrite.finish(written.output(), () -> awaitOtherWriters(group.files()));
      resultBuilder.add(group, files, rewrite.snapshotId());
    } catch (FileGroupRewrite.ConflictException e) {
      afterConflict(group, e);
      return;
    }
    goal.committed();
    progress.committed(group.bytes());
    if (rewrite.rounds() > 1) {
      resultBuilder.note(
          "some files were read several times, for lack of temporary space; see rewrite.temp-space");
    }
  }

  /**
   * What stops a rewrite starts no further group, and each running one has its own checks.
   *
   * @return what to report: a failure goes before a pause or giving way
   */
  private RuntimeException finishAll(RunningGroups running, RuntimeException stop) {
    RuntimeException reported = stop;
    while (!running.isEmpty()) {
      try {
        finish(running.next());
      } catch (RuntimeException e) {
        if (reported instanceof RewriteDeclinedException) {
          reported = e;
        } else if (!(e instanceof RewriteDeclinedException)) {
          resultBuilder.note("another group failed too: " + ErrorMessages.describe(e));
        }
      }
    }
    return reported;
  }

  /** Has the group's files planned again, in smaller groups if need be, or gives them up. */
  private void afterConflict(RewritePlan.Group group, FileGroupRewrite.ConflictException conflict) {
    String first = LiveFiles.path(group.files().get(0));
    lastConflict = ErrorMessages.describe(conflict);
    Uninterruptibles.sleepUninterruptibly(
        context.backOff().multipliedBy(1L << conflicts.count(first)));
    if (group.files().size() > 1 && group.bytes() > limits.groupBytes()) {
      // So large a sort costs too much to be tried again as it is.
      limits = limits.withSortBytes(Math.min(limits.sortBytes(), group.bytes() / 2));
    } else if (conflicts.count(first) + 1 < MAX_CONFLICTS) {
      conflicts.add(first);
    } else if (group.files().size() > 1) {
      // A smaller group is exposed for less time, and leaves the busy files behind.
      conflicts.setCount(first, 0);
      groupCap = Math.min(groupCap, group.bytes() / 2);
    } else {
      abandoned.add(first);
      return;
    }
    pending.addAll(LiveFiles.paths(group.files()));
  }

  /**
   * Files that a running statement may be reading come last, and only once it has ended. While
   * groups are running, it plans nothing rather than wait, so that they can commit.
   */
  private RewritePlan nextPlan(RunningGroups running) {
    RewriteSettings settings =
        groupCap < limits.groupBytes() ? limits.withGroupBytes(groupCap) : limits;
    for (Instant deadline = deadline(); ; ) {
      table.refresh();
      goal.check(table);
      RewriteChecks.checkFormat(table);
      List<FileScanTask> live = goal.planner().liveFiles();
      List<FileScanTask> files =
          live.stream().filter(task -> pending.contains(LiveFiles.path(task))).toList();
      RewritePlan all = goal.planner().plan(files, settings);
      if (all.groups().isEmpty() || allowedBytes(running) <= 0) {
        return all;
      }
      if (context.paused().getAsBoolean()) {
        throw RewriteDeclinedException.paused();
      }
      Optional<String> reason = WriteAuditPublishGuard.unpublished(table);
      Optional<PredictedConcurrentWriter> writer =
          PredictedConcurrentWriter.expectedAt(table, context.clock().instant());
      if (reason.isEmpty() && writer.isEmpty()) {
        return all;
      }
      if (reason.isEmpty()) {
        Predicate<FileScanTask> isBusy = writer.get().mayRead(table, live);
        RewritePlan idle =
            goal.planner().plan(files.stream().filter(isBusy.negate()).toList(), settings);
        if (!idle.groups().isEmpty()) {
          return idle;
        }
        String count = HumanReadable.count(all.files().size(), "file");
        reason = Optional.of(count + " left: " + writer.get().reason());
      }
      if (!running.isEmpty()) {
        return RewritePlan.EMPTY;
      }
      waitOrGiveWay(reason.get(), deadline);
    }
  }

  /** Returns once no other writer stands in the way of replacing these files, or else gives way. */
  public void awaitOtherWriters(List<FileScanTask> files) {
    for (Instant deadline = deadline(); ; ) {
      table.refresh();
      Optional<String> reason = WriteAuditPublishGuard.unpublished(table);
      Optional<PredictedConcurrentWriter> writer =
          PredictedConcurrentWriter.expectedAt(table, context.clock().instant());
      if (reason.isEmpty()
          && writer.isPresent()
          && files.stream().anyMatch(writer.get().mayRead(table, goal.planner().liveFiles()))) {
        reason = Optional.of(writer.get().reason());
      }
      if (reason.isEmpty()) {
        return;
      }
      waitOrGiveWay(reason.get(), deadline);
    }
  }

  private Instant deadline() {
    return context.clock().instant().plus(context.maxWait());
  }

  private void waitOrGiveWay(String reason, Instant deadline) {
    if (!context.clock().instant().isBefore(deadline)) {
      throw new RewriteDeclinedException(
          Status.SKIPPED,
          "gave way to another writer after waiting for rewrite.max-wait: " + reason);
    }
    context.progress().report(resultBuilder.table() + ": waiting, since " + reason);
    Uninterruptibles.sleepUninterruptibly(context.backOff());
  }
}
