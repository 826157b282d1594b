package dev.icepilot.lake.rewrite.guard;

import com.google.common.collect.Streams;
import dev.icepilot.api.HumanReadable;
import dev.icepilot.lake.metadata.ExpiredEvidence;
import dev.icepilot.lake.metadata.StoredLayout;
import dev.icepilot.lake.snapshot.DataFileName;
import dev.icepilot.lake.snapshot.SnapshotCache;
import dev.icepilot.lake.snapshot.SnapshotManifests;
import java.util.Optional;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;

/** Detects that another compactor, such as Trino's optimize, rewrites icepilot's files. */
public final class OtherCompactorDetector {
  /** With this property, the user promises that compactions up to a snapshot will not recur. */
  static final String RESUME_AFTER = "icepilot.resume-after";

  private static final SnapshotCache<Long> REPLACED = new SnapshotCache<>();

  private OtherCompactorDetector() {}

  /** A compaction of icepilot's files, and what the user should do about it. */
  public record Compaction(String description, String fix) {}

  static Optional<String> evidence(Table table) {
    return find(table)
        .map(
            other ->
                other.description + ", and the two would undo each other's work; " + other.fix);
  }

  /** Finds such a compaction, if there has been one since icepilot last committed. */
  public static Optional<Compaction> find(Table table) {
    return unacknowledged(table)
        .map(
            other ->
                new Compaction(
                    other.description(),
                    "switch it off for this table, and then set the table property %s=%s"
                        .formatted(RESUME_AFTER, other.snapshotId())));
  }

  static Optional<ExpiredEvidence.OtherCompaction> unacknowledged(Table table) {
    if (!table.properties().containsKey(StoredLayout.PROPERTY)) {
      return Optional.empty();
    }
    String resumeAfter = table.properties().getOrDefault(RESUME_AFTER, "").strip();
    for (Snapshot snapshot : SnapshotUtil.currentAncestors(table)) {
      if (SnapshotManifests.isOurs(snapshot)
          || resumeAfter.equals(Long.toString(snapshot.snapshotId()))) {
        return Optional.empty();
      }
      long files = ourFilesReplacedBy(table, snapshot);
      if (files > 0) {
        return Optional.of(
            new ExpiredEvidence.OtherCompaction(
                snapshot.snapshotId(),
                "another compactor rewrote %s of icepilot's in %s"
                    .formatted(
                        HumanReadable.count(files, "file"), SnapshotManifests.describe(snapshot))));
      }
    }
    return Optional.ofNullable(ExpiredEvidence.of(table).otherCompaction())
        .filter(expired -> !resumeAfter.equals(Long.toString(expired.snapshotId())));
  }

  private static long ourFilesReplacedBy(Table table, Snapshot snapshot) {
    if (!DataOperations.REPLACE.equals(snapshot.operation())) {
      return 0;
    }
    return REPLACED.get(
        snapshot,
        () ->
            Streams.stream(snapshot.removedDataFiles(table.io()))
                .filter(file -> DataFileName.of(file).isPresent())
                .count());
  }
}
