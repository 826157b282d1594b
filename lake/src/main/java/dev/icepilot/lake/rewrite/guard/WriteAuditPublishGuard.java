package dev.icepilot.lake.rewrite.guard;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import dev.icepilot.lake.commit.StagedTable;
import dev.icepilot.lake.snapshot.SnapshotManifests;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.SnapshotUtil;

/** Keeps write-audit-publish working: a commit to main stops a branch from being fast-forwarded. */
public final class WriteAuditPublishGuard {
  /** This key in a snapshot's summary lists the branches that icepilot moved along with main. */
  private static final String SUMMARY_KEY = "icepilot.branches";

  private WriteAuditPublishGuard() {}

  /** Describes a branch or staged snapshot that could be published now, but not after a rewrite. */
  public static Optional<String> unpublished(Table table) {
    return unpublishedSince(table, Instant.MAX);
  }

  /** Does the same, for the snapshots that were made before a time. */
  public static Optional<String> unpublishedSince(Table table, Instant time) {
    Predicate<Snapshot> isOld =
        snapshot -> Instant.ofEpochMilli(snapshot.timestampMillis()).isBefore(time);
    Snapshot main = table.currentSnapshot();
    if (main == null) {
      return Optional.empty();
    }
    for (Map.Entry<String, SnapshotRef> ref : otherBranches(table).entrySet()) {
      long head = ref.getValue().snapshotId();
      if (head != main.snapshotId()
          && isOld.test(table.snapshot(head))
          && SnapshotUtil.isAncestorOf(table, head, main.snapshotId())) {
        return Optional.of(
            "the branch "
                + ref.getKey()
                + " is ahead of main, and could not be fast-forwarded after a rewrite; publish or drop it");
      }
    }
    for (Snapshot staged : table.snapshots()) {
      if (SnapshotManifests.summary(staged).containsKey(SnapshotSummary.STAGED_WAP_ID_PROP)
          && !DataOperations.APPEND.equals(staged.operation())
          && isOld.test(staged)
          && canBePublished(table, staged, main)) {
        return Optional.of(
            "the staged "
                + SnapshotManifests.describe(staged)
                + " could not be cherry-picked after a rewrite; publish or expire it");
      }
    }
    return Optional.empty();
  }

  /** A dynamic overwrite can be cherry-picked onto a later main, any other only onto its parent. */
  private static boolean canBePublished(Table table, Snapshot staged, Snapshot main) {
    if (Objects.equals(staged.parentId(), main.snapshotId())) {
      return true;
    }
    String id = Long.toString(staged.snapshotId());
    for (Snapshot ancestor : SnapshotUtil.currentAncestors(table)) {
      if (ancestor.snapshotId() == staged.snapshotId()
          || id.equals(
              SnapshotManifests.summary(ancestor).get(SnapshotSummary.SOURCE_SNAPSHOT_ID_PROP))) {
        return false;
      }
      if (Objects.equals(staged.parentId(), ancestor.snapshotId())) {
        return OverwriteSnapshotFinder.isDynamic(staged);
      }
    }
    return false;
  }

  /** Stages an update of main that changes no row, and moves the audit branches along. */
  public static void commit(StagedTable staged, SnapshotUpdate<?> update, boolean allBranches) {
    List<String> branches = levelWithMain(staged.table(), allBranches);
    if (!branches.isEmpty()) {
      update.set(SUMMARY_KEY, String.join("\n", branches));
    }
    update.commit();
    long snapshotId = staged.table().currentSnapshot().snapshotId();
    branches.forEach(
        branch -> staged.update(metadata -> metadata.setBranchSnapshot(snapshotId, branch)));
  }

  /**
   * The audit branches that are level with main. They move along with it, to the same rows in new
   * files, since the next write to a branch that has fallen behind could not be published.
   *
   * @param all whether every branch counts as one
   */
  private static List<String> levelWithMain(Table table, boolean all) {
    Snapshot main = table.currentSnapshot();
    List<String> moved =
        Splitter.on('\n')
            .splitToList(SnapshotManifests.summary(main).getOrDefault(SUMMARY_KEY, ""));
    // A snapshot that became main's later than it was made was published from elsewhere.
    boolean wasPublished =
        !table.history().isEmpty()
            && table.history().get(table.history().size() - 1).timestampMillis()
                != main.timestampMillis();
    boolean audits =
        all
            || wasPublished
            || Boolean.parseBoolean(
                table.properties().get(TableProperties.WRITE_AUDIT_PUBLISH_ENABLED));
    return otherBranches(table).entrySet().stream()
        .filter(branch -> branch.getValue().snapshotId() == main.snapshotId())
        .map(Map.Entry::getKey)
        .filter(branch -> audits || moved.contains(branch))
        .toList();
  }

  /** Returns the branches other than main, sorted by name. */
  public static Map<String, SnapshotRef> otherBranches(Table table) {
    Map<String, SnapshotRef> branches =
        new TreeMap<>(Maps.filterValues(table.refs(), SnapshotRef::isBranch));
    branches.remove(SnapshotRef.MAIN_BRANCH);
    return branches;
  }
}
