package dev.icepilot.job.rewrite;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.layout.SkippingIndexes;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.message.TableHealth.Code;
import dev.icepilot.api.options.Settings;
import dev.icepilot.api.schema.Column;
import dev.icepilot.api.schema.TableRef;
import dev.icepilot.lake.ConfiguredTable;
import dev.icepilot.lake.InspectedTable;
import dev.icepilot.lake.health.SnapshotRetention;
import dev.icepilot.lake.metadata.ExpiredEvidence;
import dev.icepilot.lake.rewrite.guard.PredictedConcurrentWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What maintenance must leave in place for a table's other jobs, and must not claim to mend. */
class MaintenanceAndOtherJobsTest extends WithMaintenance {
  private static long flinkCommit(Ledger ledger, String job, int checkpoint) {
    ledger
        .table()
        .newAppend()
        .appendFile(ledger.newFiles(5).get(0))
        .set("flink.job-id", job)
        .set("flink.operator-id", "shared")
        .set("flink.max-committed-checkpoint-id", "" + checkpoint)
        .commit();
    return ledger.table().currentSnapshot().snapshotId();
  }

  @ParameterizedTest
  @CsvSource({"false, 8, false", "false, 1, true", "true, 8, true"})
  void keepsAFlinkJobsLastCommitUnlessAnotherHasTakenOver(
      boolean ranBeside, int nextCheckpoint, boolean kept) throws IOException {
    Ledger ledger = ledger(false, 1);
    if (ranBeside) {
      flinkCommit(ledger, "other", 6);
    }
    long last = flinkCommit(ledger, "stopped", 7);
    flinkCommit(ledger, "other", nextCheckpoint);
    flinkCommit(ledger, "other", nextCheckpoint + 1);
    age(ledger.table(), Duration.ofDays(6));

    maintain(ledger.table(), EXPIRE);
    maintain(ledger.table(), EXPIRE);
    assertThat(snapshotIds(ledger.table()).contains(last)).isEqualTo(kept);
  }

  @Test
  void saysWhatItKeepsForAStreamingWriterAndLetsTheOwnerReleaseIt() throws IOException {
    Ledger ledger = ledger(false, 1);
    Table table = ledger.table();
    flinkCommit(ledger, "backfill", 1);
    IntStream.range(0, 4).forEach(commit -> ledger.append(5));
    age(table, Duration.ofDays(20));

    assertThat(maintain(table, EXPIRE).notes())
        .singleElement()
        .asString()
        .contains("kept 4 snapshots", "30 days", SnapshotRetention.LONGEST_STOP);
    table.updateProperties().set(SnapshotRetention.LONGEST_STOP, "7").commit();
    assertThat(maintain(table, EXPIRE).maintenance().expiredSnapshots()).isEqualTo(4);
  }

  @Test
  void stillExpectsAWeeklyMergeWhoseSnapshotsHaveExpired() throws IOException {
    Ledger ledger = ledger(false, 1);
    Table table = ledger.table();
    for (int week = 0; week < 3; week++) {
      ledger.overwrite();
      ledger.append(5);
    }
    retainNothing(table);
    List<Long> commits =
        Streams.stream(table.snapshots())
            .filter(snapshot -> snapshot.operation().equals("overwrite"))
            .map(Snapshot::timestampMillis)
            .toList();
    maintain(table, EXPIRE);
    assertThat(ExpiredEvidence.of(table).statementTimes()).isEqualTo(Lists.reverse(commits));

    Instant due = Instant.now().plus(Duration.ofDays(100));
    List<Long> weekly =
        IntStream.rangeClosed(1, 3)
            .mapToObj(week -> due.minus(Duration.ofDays(7L * week)).toEpochMilli())
            .toList();
    table
        .updateProperties()
        .set(
            ExpiredEvidence.PROPERTY,
            new ExpiredEvidence(Map.of(), null, Map.of(), weekly, null).toJson())
        .commit();
    PredictedConcurrentWriter merge =
        PredictedConcurrentWriter.expectedAt(table, due.minusSeconds(1200)).orElseThrow();
    assertThat(merge.schedule()).isEqualTo("every 7 days");
    assertThat(ledger.files()).allMatch(merge.mayRead(table, ledger.files()));
  }

  @Test
  void staysStoppedByAnotherCompactorUntilTheOwnerSaysSo() throws IOException {
    Ledger ledger = ledger(false, 1);
    Table table = ledger.table();
    rewrite(table, byCustomer(false));
    RewriteFiles other =
        ledger.table().newRewrite().validateFromSnapshot(table.currentSnapshot().snapshotId());
    for (FileScanTask task : ledger.files()) {
      Path copy =
          Files.copy(
              Path.of(task.file().path().toString()),
              Path.of(table.location(), UUID.randomUUID() + ".parquet"));
      other
          .deleteFile(task.file())
          .addFile(
              DataFiles.builder(table.spec()).copy(task.file()).withPath(copy.toString()).build());
    }
    other.commit();
    long compaction = ledger.table().currentSnapshot().snapshotId();
    ledger.append(5);
    retainNothing(table);

    maintain(table, EXPIRE);
    assertThat(snapshotIds(table)).doesNotContain(compaction);
    assertThat(findings(table)).contains(Code.OTHER_COMPACTOR);
    table.updateProperties().set("icepilot.resume-after", "" + compaction).commit();
    assertThat(findings(table)).isEmpty();
  }

  @Test
  void leavesAnOldAuditBranchFitToPublish() throws IOException {
    Ledger ledger = ledger(false, 1);
    Table table = ledger.table();
    table.manageSnapshots().createBranch("audit").commit();
    IntStream.range(0, 3)
        .forEach(
            commit ->
                table.newAppend().appendFile(ledger.newFiles(5).get(0)).toBranch("audit").commit());
    age(table, Duration.ofDays(6));

    assertThat(maintain(table, EXPIRE).maintenance().expiredSnapshots()).isPositive();
    table.manageSnapshots().fastForwardBranch("main", "audit").commit();
    assertThat(table.currentSnapshot()).isEqualTo(table.snapshot("audit"));
  }

  @Test
  void callsNoFileOfARenamedTableAnOrphan() {
    ledger(false, 1);
    catalog
        .catalog()
        .renameTable(TableIdentifier.parse("shop.ledger"), TableIdentifier.parse("shop.old"));
    Table successor = ledger(false, 2).table();
    clock = Clock.offset(clock, Duration.ofDays(4));

    CompactionResult result = maintain(successor, EVERYTHING);
    assertThat(result.maintenance().orphanFiles()).isZero();
    assertThat(result.notes()).anyMatch(note -> note.contains("do not run remove_orphan_files"));
  }

  @Test
  void reportsSmallFilesThatItCannotMergeAndRequestsNothing() {
    Ledger ledger = ledger(false, 1);
    IntStream.range(0, 20).forEach(commit -> ledger.append(5));
    Table table = ledger.table();
    table.updateSpec().addField("region").commit();
    TableRef name = new TableRef(List.of("shop", "ledger"), table.uuid().toString());

    InspectedTable found =
        InspectedTable.of(
            new ConfiguredTable(table, name, new Settings(Map.of("compact.tables", "*"))),
            Instant.now());
    assertThat(found.health().findings())
        .singleElement()
        .matches(
            finding ->
                finding.code() == Code.SMALL_FILES && finding.fix().contains("rewrite_data_files"));
    assertThat(found.request()).isNull();
    assertThat(maintain(table, COMPACT).notes())
        .anyMatch(note -> note.contains("rewrite_data_files"));
  }

  @Test
  void filesCutAtALeadingKeyAreNotSmallFiles() {
    Ledger ledger = ledger(false, 1);
    Layout byDay =
        new Layout(
            Partitioning.NONE,
            Partitioning.by(Column.of(Ledger.SCHEMA, 1), "truncate[1200]"),
            byCustomer(false).order(),
            SIZES,
            SkippingIndexes.NONE);
    for (int day = 0; day < 12; day++) {
      rewrite(ledger.table(), byDay);
      ledger.append(1200);
    }
    assertThat(findings(ledger.table())).doesNotContain(Code.SMALL_FILES);
  }
}
