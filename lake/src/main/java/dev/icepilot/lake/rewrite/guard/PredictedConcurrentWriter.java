package dev.icepilot.lake.rewrite.guard;

import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import dev.icepilot.api.HumanReadable;
import dev.icepilot.lake.metadata.ExpiredEvidence;
import dev.icepilot.lake.metadata.TableConsent;
import dev.icepilot.lake.snapshot.DataFileName;
import dev.icepilot.lake.snapshot.LiveFiles;
import dev.icepilot.lake.snapshot.SnapshotManifests;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * A MERGE, UPDATE or DELETE that is probably running. It fails if the files that it has read are
 * replaced before it commits. A table does not show running statements, so this class infers them
 * from the schedule of earlier commits.
 *
 * @param partitions those that its last commits changed; empty if they have expired, and it may
 *     read any
 * @param firstSequence of those commits; a partition that began later is taken to be its next
 * @param isContinuous whether it commits too often to leave time for a rewrite
 */
public record PredictedConcurrentWriter(
    Set<String> partitions, long firstSequence, boolean isContinuous, String schedule) {
  private static final int RECENT_COMMITS = 10;
  private static final long CONTINUOUS_GAP = Duration.ofMinutes(10).toMillis();
  private static final int MISSED_COMMITS = 3;
  private static final long DAY = Duration.ofDays(1).toMillis();
  private static final long LONGEST_STATEMENT = Duration.ofHours(3).toMillis();

  private static Stream<Snapshot> statements(Table table) {
    return Streams.stream(SnapshotUtil.currentAncestors(table))
        .filter(PredictedConcurrentWriter::conflictsWithRewrite);
  }

  /**
   * When such statements committed, the newest first, also in snapshots that icepilot has expired.
   */
  static List<Long> statementTimes(Table table) {
    List<Long> live = statements(table).map(Snapshot::timestampMillis).toList();
    long oldest = live.isEmpty() ? Long.MAX_VALUE : Iterables.getLast(live);
    return Stream.concat(
            live.stream(),
            ExpiredEvidence.of(table).statementTimes().stream().filter(time -> time < oldest))
        .toList();
  }

  public static Optional<PredictedConcurrentWriter> expectedAt(Table table, Instant time) {
    List<Long> newestFirst = statementTimes(table);
    if (newestFirst.size() < 2 || TableConsent.writersRetry(table)) {
      return Optional.empty();
    }
    List<Snapshot> recent = statements(table).limit(RECENT_COMMITS).toList();
    long[] gaps =
        IntStream.range(1, Math.min(RECENT_COMMITS, newestFirst.size()))
            .mapToLong(i -> newestFirst.get(i - 1) - newestFirst.get(i))
            .sorted()
            .toArray();
    long gap = gaps[gaps.length / 2];
    long now = time.toEpochMilli();
    if (gap <= CONTINUOUS_GAP && now - newestFirst.get(0) <= MISSED_COMMITS * gap) {
      String schedule = "every " + HumanReadable.count(Math.max(1, gap / 1000), "second");
      return Optional.of(of(table, recent, true, schedule));
    }
    if (gap > CONTINUOUS_GAP && isDue(newestFirst, gap, now)) {
      return Optional.of(
          of(table, recent, false, "every " + HumanReadable.days((double) gap / DAY)));
    }
    return isDue(newestFirst, DAY, now)
        ? Optional.of(of(table, recent, false, "daily at about this time"))
        : Optional.empty();
  }

  /**
   * Whether it committed soon after this time in each of the last two periods, and has yet to in
   * this one.
   */
  private static boolean isDue(List<Long> commits, long period, long now) {
    long running = Math.min(period / 2, LONGEST_STATEMENT);
    long late = running / 3;
    LongPredicate committedNear =
        then -> commits.stream().anyMatch(time -> time >= then - late && time <= then + running);
    return !committedNear.test(now)
        && committedNear.test(now - period)
        && committedNear.test(now - 2 * period);
  }

  /** Appends, dynamic overwrites, deletes of whole files and upserts all survive a rewrite. */
  private static boolean conflictsWithRewrite(Snapshot snapshot) {
    if (DataOperations.REPLACE.equals(snapshot.operation())
        || OverwriteSnapshotFinder.isDynamic(snapshot)
        || SnapshotManifests.count(snapshot, SnapshotSummary.ADDED_EQ_DELETES_PROP) > 0
        || SnapshotManifests.summary(snapshot).containsKey("flink.job-id")) {
      return false;
    }
    return SnapshotManifests.count(snapshot, SnapshotSummary.ADDED_DELETE_FILES_PROP) > 0
        || (DataOperations.OVERWRITE.equals(snapshot.operation())
            && SnapshotManifests.count(snapshot, SnapshotSummary.DELETED_FILES_PROP) > 0);
  }

  private static PredictedConcurrentWriter of(
      Table table, List<Snapshot> commits, boolean isContinuous, String schedule) {
    Set<String> partitions = new HashSet<>();
    for (Snapshot commit : commits) {
      Iterables.<ContentFile<?>>concat(
              commit.removedDataFiles(table.io()),
              commit.addedDataFiles(table.io()),
              commit.addedDeleteFiles(table.io()))
          .forEach(file -> partitions.add(LiveFiles.partition(table, file)));
    }
    return new PredictedConcurrentWriter(
        partitions,
        commits.isEmpty() ? 0 : commits.get(commits.size() - 1).sequenceNumber(),
        isContinuous,
        schedule);
  }

  /** Which of a table's live files it may be reading. */
  public Predicate<FileScanTask> mayRead(Table table, List<FileScanTask> live) {
    Set<String> older =
        live.stream()
            .filter(
                task ->
                    LiveFiles.sequence(task) <= firstSequence
                        || DataFileName.of(task.file()).isPresent())
            .map(task -> LiveFiles.partition(table, task.file()))
            .collect(Collectors.toSet());
    return task -> {
      String partition = LiveFiles.partition(table, task.file());
      return partitions.isEmpty() || partitions.contains(partition) || !older.contains(partition);
    };
  }

  public String reason() {
    return "a MERGE, UPDATE or DELETE changes those files "
        + schedule
        + ", and would fail if they were replaced while it runs; if it retries, set the table property "
        + TableConsent.WRITERS_RETRY
        + "=true";
  }
}
