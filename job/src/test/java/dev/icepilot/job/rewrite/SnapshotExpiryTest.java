package dev.icepilot.job.rewrite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.message.CompactionResult.Status;
import dev.icepilot.api.message.TableHealth.Code;
import dev.icepilot.api.options.Settings;
import dev.icepilot.lake.maintain.MaintenanceScope;
import dev.icepilot.lake.metadata.TableConsent;
import dev.icepilot.lake.rewrite.guard.RepartitionGuard;
import dev.icepilot.lake.snapshot.LiveFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SnapshotExpiryTest extends WithMaintenance {
  private static Set<String> filesOnDisk(Table table) throws IOException {
    try (Stream<Path> files = Files.walk(Path.of(table.location()))) {
      return files
          .map(Path::toString)
          .filter(file -> file.matches(".*\\.(parquet|avro)"))
          .collect(Collectors.toSet());
    }
  }

  @Test
  void deletesExactlyWhatOnlyExpiredSnapshotsNeed() throws IOException {
    Ledger ledger = ledger(true, 1);
    Table table = ledger.table();
    ledger.upsert();
    table
        .manageSnapshots()
        .createTag("audited", ledger.table().currentSnapshot().snapshotId())
        .commit();
    ledger.deleteByPosition(0.5);
    ledger.overwrite();
    ledger.append(30);
    ledger.append(30);
    maintain(table, COMPACT);
    retainNothing(table);
    Map<Long, Long> rows = rowsOfSnapshots(table);
    Set<String> before = filesOnDisk(table);
    assertThat(findings(table)).containsExactly(Code.OLD_SNAPSHOTS);

    assertThat(maintain(table, COMPACT).notes())
        .anyMatch(note -> note.contains("needs --expire-snapshots"));
    CompactionResult plan = maintain(table, EXPIRE, true);
    assertThat(filesOnDisk(table)).isEqualTo(before);

    CompactionResult result = maintain(table, EXPIRE);
    assertThat(result.maintenance()).isEqualTo(plan.maintenance());
    assertThat(result.maintenance().freedBytes()).isPositive();
    assertThat(rows).containsAllEntriesOf(rowsOfSnapshots(table));
    assertThat(snapshotIds(table))
        .containsExactlyInAnyOrder(
            table.snapshot("audited").snapshotId(), table.currentSnapshot().snapshotId());
    clock = Clock.offset(clock, Duration.ofDays(4));
    assertThat(maintain(table, EVERYTHING).maintenance().orphanFiles()).isZero();
    assertThat(findings(table)).isEmpty();
    ledger.assertIntact();
  }

  @Test
  void keepsTheSnapshotThatQueriesWereJustReading() throws IOException {
    Ledger ledger = ledger(false, 1);
    IntStream.range(0, 4).forEach(commit -> ledger.append(30));
    Table table = ledger.table();
    age(table, Duration.ofDays(10));
    long read = table.currentSnapshot().snapshotId();
    CloseableIterable<Record> query = IcebergGenerics.read(table).build();

    assertThat(maintain(table, EVERYTHING).maintenance().expiredSnapshots()).isEqualTo(6);
    assertThat(maintain(table, EVERYTHING).maintenance().expiredSnapshots()).isZero();
    assertThat(query).hasSize(1320);

    age(table, Duration.ofDays(6));
    maintain(table, EXPIRE);
    assertThat(snapshotIds(table)).hasSize(1).doesNotContain(read);
  }

  @Test
  void followsTheRetentionOfEachBranch() throws IOException {
    Ledger ledger = ledger(false, 1);
    Table table = ledger.table();
    List<Long> ids = snapshotIds(table);
    table
        .manageSnapshots()
        .createBranch("slow", ids.get(1))
        .setMaxSnapshotAgeMs("slow", Duration.ofDays(30).toMillis())
        .commit();
    ledger.append(10);
    age(table, Duration.ofDays(10));

    maintain(table, EXPIRE);
    assertThat(rowsOfSnapshots(table))
        .containsOnlyKeys(ids.get(0), ids.get(1), table.currentSnapshot().snapshotId());
  }

  @Test
  void expiresNothingWithoutGarbageCollectionOrAgainstTheTablesWill() {
    Table table = ledger(false, 1).table();
    retainNothing(table);
    table.updateProperties().set(TableProperties.GC_ENABLED, "false").commit();
    assertThat(maintain(table, EXPIRE).notes())
        .containsExactly("no snapshot is expired, since the table has gc.enabled=false");

    table
        .updateProperties()
        .remove(TableProperties.GC_ENABLED)
        .set(TableConsent.EXPIRE, "false")
        .commit();
    maintain(
        table,
        MaintenanceScope.ofCommand(
            table, "shop.t", new Settings(Map.of("compact.expire-snapshots", "*")), false, true));
    assertThat(snapshotIds(table)).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "flink.job-id",
        "spark.sql.streaming.queryId",
        "kafka.connect.offsets.control.group"
      })
  void keepsTheWayBackToAStreamingWritersLastCommit(String key) throws IOException {
    Ledger ledger = ledger(false, 1);
    Table table = ledger.table();
    for (int commit = 0; commit < 2; commit++) {
      table.newAppend().appendFile(ledger.newFiles(5).get(0)).set(key, "writer").commit();
    }
    ledger.append(5);
    ledger.append(5);
    List<Long> ids = snapshotIds(table);
    age(table, Duration.ofDays(10));

    maintain(table, EXPIRE);
    assertThat(snapshotIds(table)).isEqualTo(ids.subList(4, 7));

    age(table, Duration.ofDays(30));
    maintain(table, EXPIRE);
    assertThat(snapshotIds(table)).hasSize(1);
  }

  @Test
  void sparesAFileThatWasAddedAgainAndOneOfAnotherTable() throws IOException {
    Ledger ledger = ledger(false, 1);
    Table table = ledger.table();
    DataFile own = ledger.files().get(0).file();
    Path shared =
        Files.copy(
            Path.of(own.path().toString()),
            Files.createDirectories(Path.of(table.location() + "_other"))
                .resolve("shared.parquet"));
    DataFile imported =
        DataFiles.builder(table.spec()).copy(own).withPath(shared.toString()).build();
    table.newAppend().appendFile(imported).commit();
    table.newDelete().deleteFile(own).deleteFile(imported).commit();
    table.newAppend().appendFile(own).commit();
    retainNothing(table);

    assertThat(maintain(table, EXPIRE).notes())
        .singleElement()
        .asString()
        .startsWith("left 1 file of expired snapshots alone");
    assertThat(shared).exists();
    ledger.assertIntact();
  }

  @Test
  void deletesNothingIfASnapshotThatStaysCannotBeRead() throws IOException {
    Ledger ledger = ledger(false, 1);
    Table table = ledger.table();
    Snapshot tagged = table.currentSnapshot();
    table.manageSnapshots().createTag("kept", tagged.snapshotId()).commit();
    ledger.append(10);
    ledger.append(10);
    retainNothing(table);
    Files.delete(Path.of(tagged.manifestListLocation()));
    Set<String> before = filesOnDisk(table);

    assertThat(maintain(table, EXPIRE).status()).isEqualTo(Status.FAILED);
    assertThat(filesOnDisk(table)).isEqualTo(before);
  }

  @Test
  void remembersWhatTheExpiredSnapshotsShowedOfTheWriters() throws IOException {
    Ledger partitioned = ledger(true, 1);
    Table table = partitioned.table();
    partitioned.overwriteRegion(1);
    partitioned.upsert();
    IntStream.range(0, 5).forEach(commit -> partitioned.append(30));
    String evidence = RepartitionGuard.obstacle(partitioned.table(), List.of()).orElseThrow();
    retainNothing(table);

    maintain(table, EVERYTHING);
    assertThat(snapshotIds(table)).hasSize(1);
    assertThat(LiveFiles.deleteFiles(table, table.currentSnapshot())).isEmpty();
    assertThat(RepartitionGuard.obstacle(table, List.of())).contains(evidence);
  }

  @Test
  void goesOnKeepingApartTheFilesThatAJobOverwrites() throws IOException {
    Ledger ledger =
        new Ledger(
            catalog.create("shop.ledger", Ledger.SCHEMA, PartitionSpec.unpartitioned()),
            new Random(1));
    IntStream.range(0, Ledger.REGIONS).forEach(ledger::appendRegion);
    ledger.overwriteRegionByFilter(1);
    IntStream.range(0, Ledger.REGIONS).forEach(ledger::appendRegion);
    Table table = ledger.table();
    retainNothing(table);
    maintain(table, EXPIRE);

    assertThat(maintain(table, COMPACT).writtenFiles()).isEqualTo(Ledger.REGIONS);
    ledger.overwriteRegionByFilter(1);
    ledger.assertIntact();
  }
}
