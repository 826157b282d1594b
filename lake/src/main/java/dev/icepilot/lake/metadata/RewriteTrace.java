package dev.icepilot.lake.metadata;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import com.google.common.hash.Hashing;
import com.google.common.primitives.ImmutableLongArray;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.lake.snapshot.SnapshotManifests;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/**
 * What a table's own metadata shows of icepilot's rewrites. It stands where the record of one was
 * lost.
 *
 * @param rewrites the oldest first, as far as main's snapshots go back
 * @param snapshots the ids of those snapshots, the oldest first
 * @param layout the one that the table declares; null if none
 * @param undone when a layout was last undone; null if never
 * @param undoUnfinished whether an undo has yet to move files out of icepilot's partition spec
 * @param bytes of the table's files
 */
public record RewriteTrace(
    String tableUuid,
    List<Commits> rewrites,
    ImmutableLongArray snapshots,
    @Nullable Layout layout,
    Partitioning spec,
    @Nullable Instant undone,
    boolean undoUnfinished,
    long bytes) {

  /**
   * The snapshots of one rewrite.
   *
   * @param time of the last
   * @param previousSnapshotId the one before the first
   */
  public record Commits(
      String requestId,
      String layoutId,
      Instant started,
      Instant time,
      long bytes,
      @Nullable Long previousSnapshotId,
      long snapshotId) {}

  public static RewriteTrace of(Table table) {
    List<Snapshot> snapshots =
        Lists.reverse(Lists.newArrayList(SnapshotUtil.currentAncestors(table)));
    List<Commits> rewrites = new ArrayList<>();
    for (Snapshot snapshot : snapshots) {
      String request = SnapshotManifests.summary(snapshot).get(SnapshotManifests.REQUEST_KEY);
      String layoutId = SnapshotManifests.summary(snapshot).get(StoredLayout.PROPERTY);
      if (request == null
          || layoutId == null
          || request.startsWith(CompactionRequest.MAINTENANCE)) {
        continue;
      }
      Commits earlier =
          !rewrites.isEmpty() && rewrites.get(rewrites.size() - 1).requestId.equals(request)
              ? rewrites.remove(rewrites.size() - 1)
              : null;
      long bytes =
          SnapshotManifests.count(snapshot, SnapshotSummary.REMOVED_FILE_SIZE_PROP)
              + (earlier == null ? 0 : earlier.bytes);
      Instant time = Instant.ofEpochMilli(snapshot.timestampMillis());
      rewrites.add(
          new Commits(
              request,
              layoutId,
              earlier == null ? time : earlier.started,
              time,
              bytes,
              earlier == null ? snapshot.parentId() : earlier.previousSnapshotId,
              snapshot.snapshotId()));
    }
    UndoneLayouts undo = UndoneLayouts.of(table);
    Instant undone = undo.time();
    Set<Integer> left = Sets.difference(undo.specIds(), Set.of(table.spec().specId()));
    boolean unfinished =
        !left.isEmpty()
            && !snapshots.isEmpty()
            && !table.properties().containsKey(StoredLayout.PROPERTY)
            && !Collections.disjoint(
                left, SnapshotManifests.liveSpecIds(table, table.currentSnapshot()));
    return new RewriteTrace(
        String.valueOf(table.uuid()),
        rewrites,
        ImmutableLongArray.copyOf(Lists.transform(snapshots, Snapshot::snapshotId)),
        StoredLayout.of(table).map(StoredLayout::layout).orElse(null),
        Partitioning.of(table.spec(), table.schema()),
        undone.equals(Instant.EPOCH) ? null : undone,
        unfinished,
        snapshots.isEmpty()
            ? 0
            : SnapshotManifests.count(
                table.currentSnapshot(), SnapshotSummary.TOTAL_FILE_SIZE_PROP));
  }

  /**
   * Changes with every rewrite, undo and change of partition spec, and not with other writers'
   * commits.
   */
  public String revision() {
    Commits last = rewrites.isEmpty() ? null : rewrites.get(rewrites.size() - 1);
    List<Object> parts =
        List.of(
            tableUuid,
            last == null ? 0 : last.snapshotId,
            layout == null ? "" : layout.id(),
            spec.describe(),
            String.valueOf(undone));
    return Hashing.sha256().hashString(parts.toString(), UTF_8).toString().substring(0, 12);
  }
}
