package dev.icepilot.lake.maintain;

import static dev.icepilot.api.HumanReadable.count;

import dev.icepilot.api.ErrorMessages;
import dev.icepilot.api.FailureKind;
import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.message.CompactionResult.Status;
import dev.icepilot.api.message.TableHealth;
import dev.icepilot.api.schema.TableRef;
import dev.icepilot.lake.commit.AtomicCommit;
import dev.icepilot.lake.health.DeleteFileCensus;
import dev.icepilot.lake.health.HealthSettings;
import dev.icepilot.lake.health.SmallManifests;
import dev.icepilot.lake.health.SnapshotRetention;
import dev.icepilot.lake.health.SnapshotWriters;
import dev.icepilot.lake.health.TableInspection;
import dev.icepilot.lake.metadata.TableConsent;
import dev.icepilot.lake.rewrite.BinPacking;
import dev.icepilot.lake.rewrite.RewriteContext;
import dev.icepilot.lake.rewrite.RewriteResultBuilder;
import dev.icepilot.lake.rewrite.declare.UndoRecord;
import dev.icepilot.lake.rewrite.guard.RewriteChecks;
import dev.icepilot.lake.rewrite.guard.RewriteDeclinedException;
import dev.icepilot.lake.rewrite.guard.WriteAuditPublishGuard;
import dev.icepilot.lake.rewrite.plan.RewriteCommand;
import dev.icepilot.lake.rewrite.plan.RewritePlan;
import dev.icepilot.lake.snapshot.ObsoleteDeletes;
import dev.icepilot.lake.snapshot.SnapshotManifests;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the steps of one table's routine maintenance. A step that gives way or fails does not stop
 * the others, since a table that cannot be compacted must still have its snapshots expired.
 */
public final class TableMaintenance {
  private static final Logger LOG = LoggerFactory.getLogger(TableMaintenance.class);

  private final Table table;
  private final HealthSettings settings;
  private final MaintenanceScope scope;
  private final RewriteContext context;
  private final boolean dryRun;
  private final RewriteCommand command;
  private final RewriteResultBuilder result;
  private final SnapshotExpiry expiry;
  private final boolean hasFilesToRewrite;

  private List<RewritePlan.Group> planned = List.of();
  private int removedDeleteFiles;
  private int mergedManifests;
  private @Nullable OrphanFiles orphans;

  /** Why the first step that did not finish stopped. A failure goes before giving way. */
  private @Nullable RuntimeException stop;

  public TableMaintenance(
      Table table,
      TableRef reference,
      String id,
      HealthSettings settings,
      MaintenanceScope scope,
      RewriteContext context,
      boolean dryRun) {
    this.table = table;
    this.settings = settings;
    this.scope = scope;
    this.context = context;
    this.dryRun = dryRun;
    TableInspection inspection = new TableInspection(table, reference, settings);
    hasFilesToRewrite = scope.rewritesAll() || inspection.bytesToRewrite() > 0;
    command =
        new RewriteCommand(
            id,
            context.clock().instant(),
            reference.name(),
            reference.uuid(),
            null,
            inspection.layout());
    result =
        new RewriteResultBuilder(
            table, reference.name(), id, command.layout().id(), context.clock());
    expiry = new SnapshotExpiry(table, context.progress());
    inspection
        .leftToOtherEngines()
        .forEach(finding -> result.note(finding.summary() + "; " + finding.fix()));
  }

  public CompactionResult run() {
    if (!TableConsent.toCompact(table).orElse(true)) {
      return command.untouched(
          Status.REFUSED,
          TableConsent.optedOut(table, TableConsent.COMPACT),
          SnapshotManifests.currentId(table));
    }
    if (scope.compacts()) {
      step(this::binPack);
      step(this::removeDeadDeletes);
      step(this::mergeManifests);
    }
    step(this::expireSnapshots);
    if (scope.listsOrphans()) {
      step(this::findOrphans);
    }
    result.maintenance(
        new CompactionResult.Maintenance(
            removedDeleteFiles,
            mergedManifests,
            expiry.snapshots(),
            expiry.bytes(),
            orphans == null ? null : orphans.files(),
            orphans == null ? null : orphans.bytes()));
    if (stop == null) {
      return result.build(dryRun ? Status.PLANNED : Status.DONE, describe(), planned);
    }
    result.note("apart from that: " + describe());
    return stop instanceof RewriteDeclinedException declined
        ? result.build(declined.status(), declined.getMessage(), planned)
        : result
            .build(Status.FAILED, "", planned)
            .failedBy(FailureKind.of(stop), ErrorMessages.describe(stop));
  }

  private void step(Runnable work) {
    try {
      if (!dryRun && context.paused().getAsBoolean()) {
        throw RewriteDeclinedException.paused();
      }
      work.run();
    } catch (CommitFailedException e) {
      stopped(
          new RewriteDeclinedException(
              Status.SKIPPED, "gave way to other writers, which committed first at every try"));
    } catch (RuntimeException e) {
      LOG.debug("Could not maintain {}", command.table(), e);
      stopped(e);
    }
  }

  private void stopped(RuntimeException cause) {
    if (stop == null
        || (stop instanceof RewriteDeclinedException
            && !(cause instanceof RewriteDeclinedException))) {
      stop = cause;
    }
  }

  private void binPack() {
    if (!hasFilesToRewrite) {
      return;
    }
    BinPacking binPacking = new BinPacking(table, command, settings, scope.rewritesAll(), context);
    for (TableHealth.Writer writer : SnapshotWriters.of(table)) {
      if (writer.compactions() > 0 && !writer.engine().equals(SnapshotWriters.ICEPILOT)) {
        result.note(
            "another engine (%s) compacts this table too, and its runs can conflict with these; keep only one"
                .formatted(writer.engine()));
      }
    }
    if (dryRun) {
      planned = binPacking.dryRun(result);
    } else {
      binPacking.run(result);
    }
  }

  private void removeDeadDeletes() {
    table.refresh();
    List<DeleteFile> dead = DeleteFileCensus.of(table, settings).dead();
    if (!dead.isEmpty() && !dryRun) {
      ObsoleteDeletes found = new ObsoleteDeletes(table.currentSnapshot().snapshotId(), dead);
      commit(
          "dead-deletes",
          next -> {
            if (!found.holdIn(next)) {
              throw new RewriteDeclinedException(
                  Status.SKIPPED,
                  "gave way to another writer, which removed delete files or rolled the table back");
            }
            RewriteFiles removal = next.newRewrite();
            dead.forEach(removal::deleteFile);
            return removal;
          });
    }
    removedDeleteFiles = dead.size();
  }

  /** Merged manifests may be small too, so it goes on until no group is left. */
  private void mergeManifests() {
    table.refresh();
    List<List<ManifestFile>> groups = SmallManifests.groups(table);
    for (List<ManifestFile> group : groups) {
      if (!dryRun) {
        Set<ManifestFile> merged = Set.copyOf(group);
        commit(
            "manifests",
            next -> next.rewriteManifests().rewriteIf(merged::contains).clusterBy(file -> "all"));
      }
      mergedManifests += group.size();
    }
    table.refresh();
    if (!dryRun && groups.size() > 1 && SmallManifests.groups(table).size() < groups.size()) {
      mergeManifests();
    }
  }

  /** Commits a change that touches no data file. */
  private void commit(String kind, Function<Table, SnapshotUpdate<?>> change) {
    AtomicCommit.run(
        table,
        staged -> {
          Table next = staged.table();
          RewriteChecks.checkConsent(next);
          RewriteChecks.refuseIf(RewriteChecks.lostSourceObstacle(next, List.of()));
          Optional<String> unpublished = WriteAuditPublishGuard.unpublished(next);
          if (unpublished.isPresent()) {
            throw new RewriteDeclinedException(
                Status.SKIPPED, "gave way to another writer: " + unpublished.get());
          }
          UndoRecord.storeIfInferred(next);
          SnapshotUpdate<?> update = change.apply(next);
          update.set(SnapshotManifests.MAINTENANCE_KEY, kind);
          WriteAuditPublishGuard.commit(staged, update, false);
        });
  }

  private void expireSnapshots() {
    if (!scope.expires()) {
      int due = SnapshotRetention.expired(table).size();
      if (due > 0) {
        result.note(
            "kept %s past the table's retention; expiry cannot be undone, and needs %s"
                .formatted(
                    count(due, "snapshot"),
                    TableConsent.toExpire(table).isPresent()
                        ? "the table property " + TableConsent.EXPIRE + "=true"
                        : "--expire-snapshots or compact.expire-snapshots"));
      }
    } else if (!SnapshotRetention.allowsExpiry(table)) {
      result.note("no snapshot is expired, since the table has gc.enabled=false");
    } else if (dryRun) {
      expiry.dryRun();
    } else {
      expiry.run();
    }
    int held = scope.expires() ? SnapshotRetention.keptForStreamingWriters(table) : 0;
    if (held > 0) {
      result.note(
          "kept %s past the table's retention, until %s after a streaming writer's last commit; if that writer is gone for good, lower the table property %s"
              .formatted(
                  count(held, "snapshot"),
                  count(SnapshotRetention.longestStopDays(table), "day"),
                  SnapshotRetention.LONGEST_STOP));
    }
    if (expiry.filesElsewhere() > 0) {
      result.note(
          "left %s of expired snapshots alone: they lie outside the table's folders, and may be another table's"
              .formatted(count(expiry.filesElsewhere(), "file")));
    }
  }

  private void findOrphans() {
    try {
      orphans = OrphanFiles.of(table, context.clock().instant(), context.progress()).orElse(null);
    } catch (RuntimeException e) {
      LOG.warn("Could not list the storage of {}: {}", command.table(), ErrorMessages.describe(e));
      result.note("orphan files were not looked for, since listing the storage failed");
      return;
    }
    (orphans == null
            ? List.of("orphan files were not looked for, since this storage cannot be listed")
            : orphans.describe())
        .forEach(result::note);
  }

  private String describe() {
    List<String> parts = new ArrayList<>();
    if (result.hasCommitted() || !planned.isEmpty()) {
      String files = scope.rewritesAll() ? "all files" : "small files and those with many deletes";
      parts.add(
          (dryRun ? "would rewrite " : "rewrote ")
              + files
              + ", "
              + command.layout().order().describe());
    }
    if (removedDeleteFiles > 0) {
      parts.add(
          (dryRun ? "would remove " : "removed ") + count(removedDeleteFiles, "dead delete file"));
    }
    if (mergedManifests > 0) {
      parts.add((dryRun ? "would merge " : "merged ") + count(mergedManifests, "manifest"));
    }
    if (expiry.snapshots() > 0) {
      parts.add(
          (dryRun ? "would expire %s and free %s" : "expired %s and freed %s")
              .formatted(
                  count(expiry.snapshots(), "snapshot"), HumanReadable.bytes(expiry.bytes())));
    }
    return parts.isEmpty() ? "nothing to do" : String.join("; ", parts);
  }
}
