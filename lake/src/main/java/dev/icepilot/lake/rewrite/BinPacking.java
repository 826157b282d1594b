package dev.icepilot.lake.rewrite;

import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.options.RewriteSettings;
import dev.icepilot.lake.commit.StagedTable;
import dev.icepilot.lake.health.HealthSettings;
import dev.icepilot.lake.health.SmallFiles;
import dev.icepilot.lake.rewrite.copy.RewriteAttempt;
import dev.icepilot.lake.rewrite.declare.UndoRecord;
import dev.icepilot.lake.rewrite.guard.RewriteChecks;
import dev.icepilot.lake.rewrite.guard.RewriteDeclinedException;
import dev.icepilot.lake.rewrite.plan.FooterCheckingPlanner;
import dev.icepilot.lake.rewrite.plan.RewriteCommand;
import dev.icepilot.lake.rewrite.plan.RewritePlan;
import dev.icepilot.lake.snapshot.DeletedRowEstimator;
import dev.icepilot.lake.snapshot.LiveFiles;
import dev.icepilot.lake.snapshot.SnapshotManifests;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;

/**
 * Merges a table's small files, and rewrites those with many deletes, in the order that the table
 * has. It leaves every other file, and the table's settings, as they are.
 */
public final class BinPacking implements RewriteGoal {
  private final Table table;
  private final RewriteCommand command;
  private final RewriteContext context;
  private final FooterCheckingPlanner planner;
  private final List<FileScanTask> files;
  private final RewriteSettings settings;

  /**
   * @param all whether to rewrite every file, so that each partition is sorted as a whole
   */
  public BinPacking(
      Table table,
      RewriteCommand command,
      HealthSettings health,
      boolean all,
      RewriteContext context) {
    this.table = table;
    this.command = command;
    this.context = context;
    planner = new FooterCheckingPlanner(table, command.layout(), spec -> false, context.progress());
    files = all ? planner.liveFiles() : smallOrDeleteHeavy(planner.liveFiles(), health);
    settings = context.settings().withAll(all);
  }

  private List<FileScanTask> smallOrDeleteHeavy(List<FileScanTask> live, HealthSettings health) {
    Map<Object, SmallFiles> partitions = new HashMap<>();
    Function<FileScanTask, Object> mergeKey =
        task ->
            List.of(LiveFiles.partition(task), SmallFiles.mergeKey(task.file(), command.layout()));
    Predicate<FileScanTask> isSmall = task -> SmallFiles.isMergeable(table, task.file(), health);
    live.stream()
        .filter(isSmall)
        .forEach(
            task ->
                partitions
                    .computeIfAbsent(mergeKey.apply(task), unused -> new SmallFiles())
                    .add(task.file()));
    partitions.values().removeIf(small -> small.surplus(health) == 0);
    DeletedRowEstimator deleted = new DeletedRowEstimator(live);
    return live.stream()
        .filter(
            task ->
                deleted.isDeleteHeavy(task, health.deleteRatio())
                    || (isSmall.test(task) && partitions.containsKey(mergeKey.apply(task))))
        .toList();
  }

  /** Returns the groups that {@link #run} would rewrite. */
  public List<RewritePlan.Group> dryRun(RewriteResultBuilder result) {
    if (files.isEmpty()) {
      return List.of();
    }
    RewritePlan plan = planner.plan(files, checkedSettings());
    plan.describeDeclined().forEach(result::note);
    result.noteWaits(plan.files(), planner);
    if (!plan.groups().isEmpty()) {
      result.estimate(new RewriteEstimator(table, this, context.writer()).estimate(plan));
    }
    return plan.groups();
  }

  public void run(RewriteResultBuilder result) {
    if (!files.isEmpty()) {
      RewritePlan left =
          new FileGroupRunner(table, this, context, result).run(files, checkedSettings());
      result.noteLeft(left.files(), "for the next run, by rewrite.max-bytes");
    }
    RewriteAttempt.sweep(table, context.clock().instant());
  }

  private RewriteSettings checkedSettings() {
    check(table);
    RewriteChecks.checkFormat(table);
    return new RewriteEstimator(table, this, context.writer()).fit(files, settings);
  }

  @Override
  public String requestId() {
    return command.id();
  }

  @Override
  public Layout layout() {
    return command.layout();
  }

  @Override
  public FooterCheckingPlanner planner() {
    return planner;
  }

  @Override
  public PartitionSpec targetSpec(Table current) {
    return current.spec();
  }

  @Override
  public void check(Table current) {
    if (!Partitioning.of(current.spec(), current.schema()).isSameAs(layout().partitioning())) {
      throw new RewriteDeclinedException(
          CompactionResult.Status.STALE, "the partition spec was changed meanwhile");
    }
    RewriteChecks.checkCommand(current, command, false);
  }

  @Override
  public void declare(StagedTable staged) {
    UndoRecord.storeIfInferred(staged.table());
  }

  /**
   * It names no layout, since queries are compared before and after the last snapshot that does.
   */
  @Override
  public Map<String, String> summary() {
    return Map.of(SnapshotManifests.MAINTENANCE_KEY, "bin-pack");
  }
}
