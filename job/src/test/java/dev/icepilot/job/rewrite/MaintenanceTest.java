package dev.icepilot.job.rewrite;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.message.CompactionResult.Status;
import dev.icepilot.api.message.TableHealth.Code;
import dev.icepilot.lake.maintain.MaintenanceScope;
import dev.icepilot.lake.metadata.TableConsent;
import dev.icepilot.lake.rewrite.declare.UndoRecord;
import dev.icepilot.lake.snapshot.DataFileName;
import dev.icepilot.lake.snapshot.LiveFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.SortOrderComparators;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class MaintenanceTest extends WithMaintenance {
  private Ledger fragmented(boolean partitioned, int commits) {
    Ledger ledger = ledger(partitioned, 1);
    IntStream.range(0, commits).forEach(commit -> ledger.append(30));
    return ledger;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void mergesSmallFilesAndManifestsAndChangesNoSetting(boolean partitioned) throws IOException {
    Ledger ledger = fragmented(partitioned, 12);
    Table table = ledger.table();
    Map<String, String> properties = table.properties();
    String before = version(table);
    assertThat(findings(table)).containsExactly(Code.SMALL_FILES);

    CompactionResult plan = maintain(table, EVERYTHING, true);
    assertThat(plan.status()).isEqualTo(Status.PLANNED);
    assertThat(plan.plan().get(0).files()).isEqualTo(ledger.files().size());
    assertThat(version(table)).isEqualTo(before);

    assertThat(maintain(table, EVERYTHING).status()).isEqualTo(Status.DONE);
    ledger.assertIntact();
    assertThat(ledger.files()).hasSize(partitioned ? Ledger.REGIONS : 1);
    assertThat(ledger.recordsIn(ledger.files().get(0).file()))
        .extracting(row -> (Long) row.get(0))
        .as("the order of arrival")
        .isSorted();
    assertThat(table.currentSnapshot().allManifests(table.io())).hasSizeLessThan(3);
    assertThat(table.properties()).isEqualTo(properties);
    assertThat(table.sortOrder().isUnsorted()).isTrue();
    assertThat(findings(table)).isEmpty();

    String after = version(table);
    assertThat(maintain(table, EVERYTHING).reason()).isEqualTo("nothing to do");
    assertThat(version(table)).isEqualTo(after);
  }

  @Test
  void leavesLargeFilesAndQuietPartitionsAlone() throws IOException {
    Ledger ledger = ledger(true, 1);
    ledger.append(9000);
    Set<String> kept =
        LiveFiles.paths(
            ledger.files().stream()
                .filter(
                    task ->
                        task.file().recordCount() > 1000
                            || !task.file().partition().get(0, Integer.class).equals(1))
                .toList());
    IntStream.range(0, 4).forEach(commit -> ledger.appendRegion(1));
    options.put("maintenance.small-file-size", "20KB");

    assertThat(maintain(ledger.table(), COMPACT).rewrittenFiles()).isEqualTo(7);
    assertThat(LiveFiles.paths(ledger.files())).containsAll(kept).hasSize(kept.size() + 1);
    ledger.assertIntact();
  }

  @Test
  void writesInTheTablesOwnSortOrder() throws IOException {
    Ledger ledger = fragmented(false, 4);
    Table table = ledger.table();
    table
        .replaceSortOrder()
        .desc(Expressions.truncate("customer", 100), NullOrder.NULLS_LAST)
        .asc("region")
        .desc("id")
        .commit();

    assertThat(maintain(table, COMPACT).reason())
        .contains("linear(truncate[100](customer) desc nulls last, region, id desc nulls last)");
    DataFile file = Iterables.getOnlyElement(ledger.files()).file();
    assertThat(ledger.recordsIn(file))
        .isSortedAccordingTo(
            (Comparator<StructLike>)
                SortOrderComparators.forSchema(table.schema(), table.sortOrder()));
    assertThat(file.sortOrderId()).isEqualTo(table.sortOrder().orderId());
    ledger.assertIntact();
  }

  @Test
  void keepsIcepilotsLayoutAndWhatUndoNeeds() throws IOException {
    Ledger ledger = ledger(false, 1);
    Table table = ledger.table();
    Map<String, String> own = table.properties();
    rewrite(table, byCustomer(false));
    IntStream.range(0, 6).forEach(commit -> ledger.append(30));
    // Release 0.1.0 stored no record.
    ledger.table().updateProperties().remove(UndoRecord.PROPERTY).commit();
    retainNothing(table);

    assertThat(maintain(table, EVERYTHING).status()).isEqualTo(Status.DONE);
    assertThat(ledger.files())
        .allMatch(
            task ->
                DataFileName.of(task.file())
                    .orElseThrow()
                    .layoutId()
                    .equals(byCustomer(false).id()));
    assertThat(snapshotIds(table)).hasSize(1);
    table.updateProperties().set(TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "1").commit();

    assertThat(undo(table).run().status()).isEqualTo(Status.DONE);
    assertThat(ledger.table().sortOrder().isUnsorted()).isTrue();
    assertThat(table.properties())
        .containsAllEntriesOf(own)
        .doesNotContainKey(TableProperties.WRITE_DISTRIBUTION_MODE);
    ledger.assertIntact();
  }

  @Test
  void sortsAWholeTableOnRequest() throws IOException {
    Ledger ledger = fragmented(false, 4);
    ledger.table().replaceSortOrder().asc("customer").commit();
    options.put("maintenance.small-file-size", "1");
    assertThat(findings(ledger.table())).containsExactly(Code.UNSORTED_FILES);
    assertThat(maintain(ledger.table(), COMPACT).rewrittenFiles()).isZero();

    assertThat(
            maintain(ledger.table(), new MaintenanceScope(true, true, false, false))
                .rewrittenFiles())
        .isEqualTo(7);
    assertThat(findings(ledger.table())).isEmpty();
    ledger.assertIntact();
  }

  @Test
  void appliesHeavyDeletesAndRemovesOnlyDeadOnes() throws IOException {
    options.put("maintenance.small-file-size", "1");
    Ledger ledger = ledger(false, 1);
    Table table = ledger.table();
    List<FileScanTask> files = ledger.files();
    ledger.deleteByPosition(files.get(0).file(), 0.02);
    ledger.deleteByPosition(files.get(1).file(), 0.6);
    for (int commit = 0; commit < 5; commit++) {
      ledger.deleteByPosition(files.get(2).file(), 0.01);
    }
    ledger
        .beginMerge(
            ledger.files().stream()
                .filter(task -> task.deletes().size() == 5)
                .findFirst()
                .orElseThrow())
        .run();
    assertThat(findings(table))
        .containsExactlyInAnyOrder(Code.DELETE_FILES, Code.DEAD_DELETE_FILES);

    CompactionResult result = maintain(table, COMPACT);
    assertThat(result.rewrittenFiles()).isEqualTo(1);
    assertThat(result.maintenance().removedDeleteFiles()).isEqualTo(5);
    assertThat(LiveFiles.deleteFiles(table, table.currentSnapshot())).hasSize(1);
    ledger.assertIntact();
  }

  @Test
  void givesWayToAnAuditAndMovesALevelBranchAlong() {
    Ledger ledger = fragmented(false, 8);
    Table table = ledger.table();
    options.put("maintenance.small-file-size", "1");
    table.updateProperties().set(TableProperties.WRITE_AUDIT_PUBLISH_ENABLED, "true").commit();
    table.newAppend().appendFile(ledger.newFiles(10).get(0)).toBranch("audit").commit();

    CompactionResult waiting = maintain(table, COMPACT);
    assertThat(waiting.status()).isEqualTo(Status.SKIPPED);
    assertThat(waiting.reason()).contains("the branch audit is ahead of main");
    table.manageSnapshots().fastForwardBranch("main", "audit").commit();

    assertThat(maintain(table, COMPACT).maintenance().mergedManifests()).isEqualTo(12);
    assertThat(table.refs().get("audit").snapshotId())
        .isEqualTo(table.currentSnapshot().snapshotId());
  }

  @Test
  void givesWayToARunningMergeUnlessItRetriesAndStillExpires() throws IOException {
    Ledger ledger = fragmented(false, 4);
    ledger.deleteByPosition(0.1);
    ledger.deleteByPosition(0.1);
    Table table = ledger.table();
    clock =
        Clock.fixed(
            Instant.ofEpochMilli(table.currentSnapshot().timestampMillis()), ZoneOffset.UTC);
    table.updateProperties().set(TableProperties.MIN_SNAPSHOTS_TO_KEEP, "4").commit();
    retainNothing(table);

    CompactionResult result = maintain(table, EVERYTHING);
    assertThat(result.status()).isEqualTo(Status.SKIPPED);
    assertThat(result.reason()).contains("icepilot.writers-retry=true");
    assertThat(result.maintenance().expiredSnapshots()).isEqualTo(5);

    table.updateProperties().set(TableConsent.WRITERS_RETRY, "true").commit();
    assertThat(maintain(table, COMPACT).rewrittenFiles()).isEqualTo(7);
    ledger.assertIntact();
  }

  @Test
  void obeysAnOptOutAndAPause() {
    Table table = fragmented(false, 8).table();
    retainNothing(table);
    String before = version(table);
    paused = true;
    assertThat(maintain(table, EVERYTHING).status()).isEqualTo(Status.PAUSED);
    assertThat(version(table)).isEqualTo(before);

    paused = false;
    table.updateProperties().set(TableConsent.COMPACT, "false").commit();
    before = version(table);
    assertThat(maintain(table, EVERYTHING).status()).isEqualTo(Status.REFUSED);
    assertThat(version(table)).isEqualTo(before);
  }

  @Test
  void reportsOrphansAndLeavesThem() throws IOException {
    Ledger ledger = ledger(true, 1);
    ledger.upsert();
    Table table = ledger.table();
    Path orphan = Files.writeString(Path.of(table.location(), "data", "lost.parquet"), "12345");
    Path running = Files.writeString(Path.of(table.location(), "data", "running.parquet"), "1");
    clock = Clock.offset(clock, Duration.ofDays(4));
    Files.setLastModifiedTime(running, FileTime.from(clock.instant()));

    CompactionResult result = maintain(table, new MaintenanceScope(false, false, false, true));
    assertThat(result.maintenance().orphanFiles()).isEqualTo(1);
    assertThat(result.maintenance().orphanBytes()).isEqualTo(5);
    assertThat(result.notes()).anyMatch(note -> note.contains("1 file of the last 3 days"));
    assertThat(List.of(orphan, running)).allMatch(Files::exists);
  }

  /** Writers commit before, during and between all steps. */
  @ParameterizedTest
  @MethodSource("seeds")
  void keepsTheRowsOfRandomHistories(int seed) throws IOException {
    Random random = new Random(seed);
    Ledger ledger = ledger(seed % 2 == 0, seed);
    Table table = ledger.table();
    table
        .updateProperties()
        .set(TableConsent.WRITERS_RETRY, "true")
        .set(TableProperties.MIN_SNAPSHOTS_TO_KEEP, "3")
        .commit();
    retainNothing(table);
    List<Hook> writes =
        List.of(
            () -> ledger.append(20),
            ledger::upsert,
            ledger::upsert,
            () -> ledger.deleteByPosition(0.2),
            () -> ledger.deleteByPositionWithoutBounds(0.2),
            ledger::overwrite);
    Hook anyWrite = () -> writes.get(random.nextInt(writes.size())).run();
    for (int round = 0; round < 3; round++) {
      IntStream.range(0, 12).forEach(commit -> run(anyWrite));
      table
          .manageSnapshots()
          .createTag("round-" + round, ledger.table().currentSnapshot().snapshotId())
          .commit();
      Map<Long, Long> rows = rowsOfSnapshots(table);
      afterWrite = once(anyWrite);
      aroundCommit =
          commit -> {
            if (random.nextInt(3) == 0) {
              run(ledger::upsert);
            }
            commit.run();
          };

      assertThat(maintain(table, EVERYTHING).status()).isIn(Status.DONE, Status.SKIPPED);
      ledger.assertIntact();
      assertThat(Maps.difference(rows, rowsOfSnapshots(table)).entriesDiffering()).isEmpty();
      assertThat(table.refs()).hasSize(round + 2);
    }
  }

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 2));
  }
}
