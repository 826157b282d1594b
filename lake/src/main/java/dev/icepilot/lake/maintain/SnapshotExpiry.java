package dev.icepilot.lake.maintain;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Streams;
import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.ProgressListener;
import dev.icepilot.lake.commit.AtomicCommit;
import dev.icepilot.lake.commit.StagedTable;
import dev.icepilot.lake.health.SnapshotRetention;
import dev.icepilot.lake.metadata.ExpiredEvidence;
import dev.icepilot.lake.metadata.TableConsent;
import dev.icepilot.lake.rewrite.declare.UndoRecord;
import dev.icepilot.lake.rewrite.guard.RepartitionGuard;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.SupportsBulkOperations;
import org.apache.iceberg.util.LocationUtil;
import org.slf4j.LoggerFactory;

/**
 * Expires the snapshots that {@link SnapshotRetention} lets go, and deletes the files that only
 * they need.
 *
 * <p>Iceberg 1.6 would delete a live file whose path was once removed and added again, and any file
 * that was imported from another table. So the files are found here, from the snapshots that are
 * left after the commit, and only those in the table's own folders are deleted.
 */
final class SnapshotExpiry {
  private static final List<String> FOLDER_PROPERTIES =
      List.of(
          TableProperties.WRITE_DATA_LOCATION,
          TableProperties.WRITE_METADATA_LOCATION,
          "write.object-storage.path",
          "write.folder-storage.path");

  private final Table table;
  private final ProgressListener progress;
  private final Set<String> unneeded = new LinkedHashSet<>();
  private final Set<String> elsewhere = new HashSet<>();
  private List<Snapshot> expired = List.of();
  private long bytes;

  SnapshotExpiry(Table table, ProgressListener progress) {
    this.table = table;
    this.progress = progress;
  }

  int snapshots() {
    return expired.size();
  }

  /** The size of the data and delete files that go with them. */
  long bytes() {
    return bytes;
  }

  /** How many such files stay, since they lie outside the table's folders. */
  int filesElsewhere() {
    return elsewhere.size();
  }

  void dryRun() {
    expired = SnapshotRetention.expired(table);
    findUnneeded();
  }

  void run() {
    table.refresh();
    if (SnapshotRetention.expired(table).isEmpty()) {
      return;
    }
    ExpiredEvidence evidence = RepartitionGuard.evidence(table);
    Set<String> statistics = new HashSet<>(ReachableFiles.statisticsFiles(table));
    Set<Snapshot> sent = new HashSet<>();
    AtomicCommit.run(table, staged -> sent.addAll(stage(staged, evidence)));
    table.refresh();
    expired =
        sent.stream().filter(snapshot -> table.snapshot(snapshot.snapshotId()) == null).toList();
    findUnneeded();
    ReachableFiles.statisticsFiles(table).forEach(statistics::remove);
    statistics.forEach(file -> add(file, 0));
    progress.report("deleting " + HumanReadable.count(unneeded.size(), "file"));
    if (table.io() instanceof SupportsBulkOperations io) {
      io.deleteFiles(unneeded);
    } else {
      unneeded.forEach(table.io()::deleteFile);
    }
  }

  /**
   * What the snapshots show of icepilot's changes and of other writers is stored before they go.
   */
  private static List<Snapshot> stage(StagedTable staged, ExpiredEvidence evidence) {
    Table next = staged.table();
    List<Snapshot> snapshots =
        TableConsent.toExpire(next).orElse(true) ? SnapshotRetention.expired(next) : List.of();
    if (!snapshots.isEmpty()) {
      UndoRecord.storeIfInferred(next);
      ExpiredEvidence stored = ExpiredEvidence.of(next);
      if (!stored.plus(evidence).equals(stored)) {
        next.updateProperties()
            .set(ExpiredEvidence.PROPERTY, stored.plus(evidence).toJson())
            .commit();
      }
      staged.update(metadata -> metadata.removeSnapshots(snapshots));
    }
    return snapshots;
  }

  private void findUnneeded() {
    if (expired.isEmpty()) {
      return;
    }
    Set<Snapshot> gone = Set.copyOf(expired);
    ReachableFiles needed =
        new ReachableFiles(
            table,
            Streams.stream(table.snapshots()).filter(snapshot -> !gone.contains(snapshot)).toList(),
            progress);
    for (Snapshot snapshot : expired) {
      try {
        for (ManifestFile manifest : ReachableFiles.manifests(table, snapshot)) {
          if (needed.add(manifest.path())) {
            ReachableFiles.forEachFile(
                table,
                manifest,
                file -> {
                  if (!needed.contains(file.path())) {
                    add(file.path().toString(), file.fileSizeInBytes());
                  }
                });
            add(manifest.path(), 0);
          }
        }
        if (snapshot.manifestListLocation() != null
            && !needed.contains(snapshot.manifestListLocation())) {
          add(snapshot.manifestListLocation(), 0);
        }
      } catch (NotFoundException e) {
        LoggerFactory.getLogger(SnapshotExpiry.class)
            .debug(
                "Another process has deleted the files of snapshot {}", snapshot.snapshotId(), e);
      }
    }
  }

  private void add(String file, long size) {
    if (!isInOwnFolder(file)) {
      elsewhere.add(file);
    } else if (unneeded.add(file)) {
      bytes += size;
    }
  }

  private boolean isInOwnFolder(String file) {
    return Stream.concat(
            Stream.of(table.location()),
            FOLDER_PROPERTIES.stream().map(table.properties()::get).filter(Objects::nonNull))
        .anyMatch(
            folder ->
                withoutScheme(file)
                    .startsWith(withoutScheme(LocationUtil.stripTrailingSlash(folder)) + "/"));
  }

  /** Writers differ in how they spell a scheme, as s3 or s3a, and file: or none. */
  private static String withoutScheme(String location) {
    return CharMatcher.is('/').trimLeadingFrom(location.substring(location.indexOf(":/") + 1));
  }
}
