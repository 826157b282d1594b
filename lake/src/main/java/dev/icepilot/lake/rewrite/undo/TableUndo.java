package dev.icepilot.lake.rewrite.undo;

import com.google.common.collect.Sets;
import dev.icepilot.api.ErrorMessages;
import dev.icepilot.api.FailureKind;
import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.InputException;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.message.CompactionResult.Status;
import dev.icepilot.api.options.RewriteSettings;
import dev.icepilot.lake.commit.AtomicCommit;
import dev.icepilot.lake.commit.StagedTable;
import dev.icepilot.lake.metadata.DeclaredLayout;
import dev.icepilot.lake.metadata.StoredLayout;
import dev.icepilot.lake.metadata.UndoneLayouts;
import dev.icepilot.lake.rewrite.FileGroupRunner;
import dev.icepilot.lake.rewrite.RewriteContext;
import dev.icepilot.lake.rewrite.RewriteGoal;
import dev.icepilot.lake.rewrite.RewriteResultBuilder;
import dev.icepilot.lake.rewrite.copy.RewriteAttempt;
import dev.icepilot.lake.rewrite.guard.RewriteChecks;
import dev.icepilot.lake.rewrite.guard.RewriteDeclinedException;
import dev.icepilot.lake.rewrite.guard.WriteAuditPublishGuard;
import dev.icepilot.lake.rewrite.plan.FooterCheckingPlanner;
import dev.icepilot.lake.rewrite.plan.RewritePlan;
import dev.icepilot.lake.snapshot.LiveFiles;
import dev.icepilot.lake.snapshot.SnapshotManifests;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Undoes icepilot's changes to a table's metadata, and moves the rows in icepilot's partition specs
 * into the user's. It only adds commits, so those of other writers all stay.
 */
public final class TableUndo {
  private static final Logger LOG = LoggerFactory.getLogger(TableUndo.class);
  private static final String NOTHING_TO_UNDO = "icepilot has changed nothing that is left to undo";

  private final Table table;
  private final OptionalInt specId;
  private final RewriteContext context;
  private final String id;
  private final RewriteResultBuilder resultBuilder;

  /**
   * @param specId the spec to go back to, where the table's metadata no longer tells
   */
  public TableUndo(
      Table table, String name, String id, OptionalInt specId, RewriteContext context) {
    this.id = id;
    this.table = table;
    this.specId = specId;
    this.context = context;
    String layoutId = StoredLayout.of(table).map(stored -> stored.layout().id()).orElse("");
    resultBuilder = new RewriteResultBuilder(table, name, id, layoutId, context.clock());
  }

  public static boolean foundNothing(CompactionResult result) {
    return result.reason().equals(NOTHING_TO_UNDO);
  }

  public CompactionResult dryRun() {
    try {
      StagedTable staged = new StagedTable(table);
      MetadataRestore restore = MetadataRestore.stage(staged, specId, context.clock().instant());
      UndoGoal goal = new UndoGoal(staged.table());
      RewritePlan plan = goal.plan();
      restore.notes().forEach(resultBuilder::note);
      restore.specWarning().ifPresent(resultBuilder::note);
      plan.describeDeclined().forEach(resultBuilder::note);
      resultBuilder.noteWaits(plan.files(), goal.planner);
      String reason = describe("after an undo, ", restore.changes(), plan.files().size());
      return resultBuilder.build(Status.PLANNED, reason, plan.groups());
    } catch (RewriteDeclinedException e) {
      return resultBuilder.build(e.status(), e.getMessage());
    }
  }

  /**
   * Waits until no writer is in the way of the files, and then restores the metadata first, so that
   * writers return to the user's spec as soon as possible.
   */
  public CompactionResult run() {
    try {
      StagedTable trial = new StagedTable(table);
      MetadataRestore restore = MetadataRestore.stage(trial, specId, context.clock().instant());
      UndoGoal goal = new UndoGoal(trial.table());
      List<FileScanTask> files = goal.plan().files();
      if (!files.isEmpty()) {
        new FileGroupRunner(table, goal, context, resultBuilder).awaitOtherWriters(files);
      }
      AtomicCommit.run(
          table, staged -> MetadataRestore.stage(staged, specId, context.clock().instant()));
      restore.notes().forEach(resultBuilder::note);
      table.refresh();
      return moveFiles(restore);
    } catch (RewriteDeclinedException e) {
      return resultBuilder.build(e.status(), e.getMessage());
    } catch (InputException e) {
      throw e;
    } catch (RuntimeException e) {
      LOG.debug("Could not undo the layout of {}", resultBuilder.table(), e);
      return resultBuilder
          .build(Status.FAILED, "")
          .failedBy(FailureKind.of(e), ErrorMessages.describe(e));
    }
  }

  private CompactionResult moveFiles(MetadataRestore restore) {
    List<String> changes = restore.changes();
    UndoGoal goal = new UndoGoal(table);
    List<FileScanTask> files = goal.files();
    Status status = Status.FAILED;
    String cause = "they cannot be rewritten";
    try {
      if (!files.isEmpty()) {
        RewriteSettings limits = context.settings();
        // A half-moved table is not safe to overwrite, so rewrite.max-bytes does not apply, and
        // each group commits as soon as it can.
        RewriteSettings uncapped =
            new RewriteSettings(
                    limits.groupBytes(),
                    Long.MAX_VALUE,
                    limits.deleteRatio(),
                    limits.maxEqualityDeletes(),
                    false)
                .withSortBytes(limits.groupBytes());
        new FileGroupRunner(table, goal, context, resultBuilder).run(files, uncapped);
        RewriteAttempt.sweep(table, context.clock().instant());
      }
      cause = goal.plan().groups().isEmpty() ? cause : "a writer that is still running wrote them";
    } catch (RewriteDeclinedException e) {
      status = e.status();
      cause = e.getMessage();
    } catch (RuntimeException e) {
      LOG.debug("Could not move the files of {}", resultBuilder.table(), e);
      cause = ErrorMessages.describe(e);
    }
    int left = goal.files().size();
    List<String> branches = goal.branchesLeft();
    if (left == 0 && branches.isEmpty() && restore.specWarning().isEmpty()) {
      return resultBuilder.build(Status.DONE, describe("undone: ", changes, files.size()));
    }
    changes.forEach(resultBuilder::note);
    if (left == 0) {
      String onBranches =
          "main is restored, but overwrites by partition will miss files still in icepilot's partition spec on %s; create such a branch again from main, or compact it with your engine"
              .formatted(String.join(", ", branches));
      return resultBuilder.build(Status.FAILED, restore.specWarning().orElse(onBranches));
    }
    return resultBuilder.build(
        status,
        "overwrites by partition will miss %s still in icepilot's partition spec, until undo has been run again: %s"
            .formatted(HumanReadable.count(left, "file"), cause));
  }

  private static String describe(String prefix, List<String> changes, int files) {
    List<String> all = new ArrayList<>(changes);
    if (files > 0) {
      String count = HumanReadable.count(files, "file");
      all.add("the rows of " + count + " are back in the table's own partitions");
    }
    return all.isEmpty() ? NOTHING_TO_UNDO : prefix + String.join("; ", all);
  }

  /** The goal of having no file in a spec of icepilot's, in a table whose metadata is restored. */
  private final class UndoGoal implements RewriteGoal {
    private final Table restored;
    private final PartitionSpec spec;
    private final Set<Integer> ourSpecs;
    private final Layout layout;
    private final FooterCheckingPlanner planner;

    UndoGoal(Table restored) {
      this.restored = restored;
      spec = restored.spec();
      ourSpecs = Sets.difference(UndoneLayouts.of(restored).specIds(), Set.of(spec.specId()));
      List<FileScanTask> live = LiveFiles.of(restored.newScan());
      layout =
          DeclaredLayout.bySettings(
              restored, (1.0 + LiveFiles.bytes(live)) / (1 + LiveFiles.rows(live)));
      planner = new FooterCheckingPlanner(restored, layout, ourSpecs::contains, context.progress());
    }

    List<FileScanTask> files() {
      return ourSpecs.isEmpty()
          ? List.of()
          : planner.liveFiles().stream()
              .filter(task -> ourSpecs.contains(task.file().specId()))
              .toList();
    }

    RewritePlan plan() {
      List<FileScanTask> files = files();
      if (!files.isEmpty()) {
        RewriteChecks.checkFormat(restored);
      }
      return planner.plan(files, context.settings());
    }

    @Override
    public String requestId() {
      return id;
    }

    @Override
    public Layout layout() {
      return layout;
    }

    @Override
    public FooterCheckingPlanner planner() {
      return planner;
    }

    @Override
    public PartitionSpec targetSpec(Table current) {
      return spec;
    }

    @Override
    public void check(Table current) {
      RewriteChecks.checkConsent(current);
      if (current.spec().specId() != spec.specId()) {
        throw new RewriteDeclinedException(
            Status.STALE, "the partition spec was changed meanwhile");
      }
    }

    /** The metadata was restored in a commit of its own. */
    @Override
    public void declare(StagedTable staged) {}

    /** The spec is the whole table's, so overwrites on a branch too would miss the files. */
    @Override
    public boolean movesAllBranches() {
      return true;
    }

    /** The branches other than main that have files in one of those specs. */
    List<String> branchesLeft() {
      List<String> branches = new ArrayList<>();
      for (var branch : WriteAuditPublishGuard.otherBranches(restored).entrySet()) {
        Snapshot head = restored.snapshot(branch.getValue().snapshotId());
        if (!Collections.disjoint(SnapshotManifests.liveSpecIds(restored, head), ourSpecs)) {
          branches.add(branch.getKey());
        }
      }
      return branches;
    }
  }
}
