package dev.icepilot.lake.rewrite;

import dev.icepilot.api.ErrorMessages;
import dev.icepilot.api.FailureKind;
import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.RewriteFailedException;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.message.CompactionResult.Status;
import dev.icepilot.api.message.RewriteFileFilter;
import dev.icepilot.api.options.RewriteSettings;
import dev.icepilot.lake.rewrite.copy.RewriteAttempt;
import dev.icepilot.lake.rewrite.declare.LayoutMetadataUpdate;
import dev.icepilot.lake.rewrite.guard.RewriteChecks;
import dev.icepilot.lake.rewrite.guard.RewriteDeclinedException;
import dev.icepilot.lake.rewrite.plan.RewriteCommand;
import dev.icepilot.lake.rewrite.plan.RewriteCommandResolver;
import dev.icepilot.lake.rewrite.plan.RewritePlan;
import dev.icepilot.lake.snapshot.DataFileName;
import dev.icepilot.lake.snapshot.LiveFiles;
import dev.icepilot.lake.snapshot.ObsoleteDeletes;
import dev.icepilot.lake.snapshot.SnapshotManifests;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one {@link RewriteCommand} on one table. It never expires or deletes a user's file. */
public final class TableRewrite {
  private static final Logger LOG = LoggerFactory.getLogger(TableRewrite.class);
  static final String NO_GAIN = "no file would gain from a rewrite";

  /** A command that has passed every check, with all live files and those in its scope. */
  private record CheckedCommand(
      LayoutRewriteGoal goal,
      List<FileScanTask> live,
      List<FileScanTask> files,
      RewriteSettings settings,
      RewritePlan plan) {}

  private final Table table;
  private final RewriteCommand command;
  private final RewriteContext context;
  private final RewriteResultBuilder resultBuilder;

  public TableRewrite(Table table, RewriteCommand command, RewriteContext context) {
    this.table = table;
    this.command = command;
    this.context = context;
    resultBuilder =
        new RewriteResultBuilder(
            table, command.table(), command.id(), command.layout().id(), context.clock());
  }

  public TableRewrite withNote(String note) {
    resultBuilder.note(note);
    return this;
  }

  /** Says what {@link #run} would do, in as many runs as the cap on bytes makes it take. */
  public CompactionResult dryRun(boolean mayRepartition) {
    try {
      CheckedCommand checked = check(mayRepartition);
      RewritePlan plan = checked.plan;
      plan.describeDeclined().forEach(resultBuilder::note);
      double unchanged =
          (double) plan.unchangedBytes() / Math.max(1, plan.bytes() + plan.unchangedBytes());
      resultBuilder.note(HumanReadable.percent(unchanged) + " of the data can stay as it is");
      if (plan.groups().isEmpty()) {
        return resultBuilder.build(Status.PLANNED, NO_GAIN);
      }
      if (checked.goal.declaration(table).changesSpec(table)) {
        resultBuilder.note("the partition spec would change");
      }
      noteFileByFile(plan);
      resultBuilder.estimate(
          new RewriteEstimator(table, checked.goal, context.writer()).estimate(plan));
      resultBuilder.noteWaits(plan.files(), checked.goal.planner());
      String target = checked.goal.declaration(table).layout().describe();
      return resultBuilder.build(Status.PLANNED, "would rewrite to " + target, plan.groups());
    } catch (RewriteDeclinedException e) {
      return resultBuilder.build(e.status(), e.getMessage());
    } catch (RewriteFailedException e) {
      return resultBuilder
          .build(Status.FAILED, "")
          .failedBy(e.failureKind(), ErrorMessages.describe(e));
    }
  }

  public CompactionResult run(boolean mayRepartition) {
    Status status = Status.DONE;
    String reason;
    FailureKind failure = null;
    CheckedCommand checked = null;
    boolean changesSpec = false;
    try {
      checked = check(mayRepartition);
      changesSpec = checked.goal.declaration(table).changesSpec(table);
      reason = rewrite(checked);
    } catch (RewriteDeclinedException e) {
      status = e.status();
      reason = e.getMessage();
    } catch (RuntimeException e) {
      LOG.debug("Could not rewrite {}", command.table(), e);
      if (checked != null && resultBuilder.hasReplacedAll(checked.plan.files())) {
        reason = "rewritten to " + checked.goal.layout().describe();
        resultBuilder.note(
            "every file was committed, but tidying up afterwards failed; the next rewrite does that");
      } else {
        status = Status.FAILED;
        failure = FailureKind.of(e);
        reason = ErrorMessages.describe(e);
      }
    }
    if (resultBuilder.hasCommitted() && changesSpec) {
      resultBuilder.note(
          "the partition spec has changed; restart writers that were running, so that they use it");
    }
    if (resultBuilder.hasCommitted() && status != Status.DONE) {
      resultBuilder.note(
          "the groups that were committed stay, and the other files are as they were");
    }
    CompactionResult result = resultBuilder.build(status, reason);
    return failure == null ? result : result.failedBy(failure, reason);
  }

  private CheckedCommand check(boolean mayRepartition) {
    RewriteChecks.checkCommand(table, command, mayRepartition);
    RewriteChecks.checkFormat(table);
    RewriteCommand resolved = RewriteCommandResolver.resolve(table, command, context.progress());
    LayoutRewriteGoal goal =
        new LayoutRewriteGoal(table, resolved, mayRepartition, context.progress());
    List<FileScanTask> live = goal.planner().liveFiles();
    List<FileScanTask> files = new ArrayList<>();
    List<FileScanTask> others = new ArrayList<>();
    live.forEach(task -> (isInScope(task, resolved.only()) ? files : others).add(task));
    resultBuilder.noteLeft(others, "alone: the advice is not for them");
    RewriteSettings settings =
        new RewriteEstimator(table, goal, context.writer()).fit(files, context.settings());
    RewritePlan plan = goal.planner().plan(files, settings);
    RewriteChecks.refuseIf(refusal(table, plan, goal.declaration(table).changesSpec(table)));
    return new CheckedCommand(goal, live, files, settings, plan);
  }

  static boolean isInScope(FileScanTask task, RewriteFileFilter scope) {
    return scope.admits(LiveFiles.sequence(task), LiveFiles.partition(task));
  }

  /**
   * Why a plan's first commit, or the files that it leaves out, make all of it pointless or unsafe.
   */
  static Optional<String> refusal(Table table, RewritePlan plan, boolean changesSpec) {
    Optional<String> lostSource =
        plan.groups().stream()
            .findFirst()
            .flatMap(first -> RewriteChecks.lostSourceObstacle(table, first.files()));
    if (lostSource.isPresent()) {
      return lostSource;
    }
    String declined = String.join("; ", plan.describeDeclined());
    if (declined.isEmpty()) {
      return Optional.empty();
    }
    if (plan.groups().isEmpty() && plan.unchangedBytes() == 0) {
      return Optional.of("no file can be rewritten: " + declined);
    }
    return changesSpec
        ? Optional.of(
            "the partition spec stays, since not every file could move to the new one: " + declined)
        : Optional.empty();
  }

  private String rewrite(CheckedCommand checked) {
    FileGroupRunner runner = new FileGroupRunner(table, checked.goal, context, resultBuilder);
    RewritePlan left = runner.run(checked.files, checked.settings);
    if (runner.sortBytes() < context.settings().sortBytes()) {
      resultBuilder.note(
          "at most %s of a partition were sorted together, for lack of time or temporary space or because of other writers; scans may skip less than predicted"
              .formatted(HumanReadable.bytes(runner.sortBytes())));
    }
    resultBuilder.noteLeft(left.files(), "for the next run, by rewrite.max-bytes");
    if (resultBuilder.hasCommitted()) {
      noteFileByFile(checked.plan);
    }
    int swept = RewriteAttempt.sweep(table, context.clock().instant());
    if (swept > 0) {
      resultBuilder.note(
          "deleted the uncommitted files of " + HumanReadable.count(swept, "earlier attempt"));
    }
    List<FileScanTask> live = LiveFiles.of(table.newScan());
    Set<String> known = LiveFiles.paths(checked.live);
    Predicate<FileScanTask> isNew =
        task -> !known.contains(LiveFiles.path(task)) && DataFileName.of(task.file()).isEmpty();
    resultBuilder.noteLeft(
        live.stream().filter(isNew).toList(),
        "for the next run: other writers wrote them meanwhile");
    long dangling = danglingDeletes(live);
    if (dangling > 0) {
      resultBuilder.note(
          HumanReadable.count(dangling, "delete file")
              + " applied to no data before this rewrite; \"icepilot maintain\" removes them");
    }
    if (!resultBuilder.hasCommitted()) {
      return NO_GAIN;
    }
    LayoutMetadataUpdate declaration = checked.goal.declaration(table);
    resultBuilder.noteSizes(declaration.layout().sizes());
    declaration
        .undeclaredSortOrder(table)
        .map("the order is not declared as the table's sort order: "::concat)
        .ifPresent(resultBuilder::note);
    return "rewritten to " + declaration.layout().describe();
  }

  private void noteFileByFile(RewritePlan plan) {
    if (plan.groups().stream().anyMatch(RewritePlan.Group::fileByFile)) {
      resultBuilder.note(
          "each file in an older partition spec is sorted by itself, so scans may skip less than predicted; consent to repartitioning moves and merges such files");
    }
  }

  private long danglingDeletes(List<FileScanTask> live) {
    Snapshot snapshot = table.currentSnapshot();
    String total = SnapshotSummary.TOTAL_DELETE_FILES_PROP;
    Set<Object> applied = new HashSet<>();
    live.forEach(
        task ->
            LiveFiles.deletes(task).forEach(file -> applied.add(ObsoleteDeletes.identity(file))));
    return (snapshot == null ? 0 : SnapshotManifests.count(snapshot, total)) - applied.size();
  }
}
