package dev.icepilot.job.rewrite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.collect.Maps;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.icepilot.api.InputException;
import dev.icepilot.api.layout.TargetSizes;
import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.message.CompactionResult.Status;
import dev.icepilot.lake.rewrite.TableRewrite;
import dev.icepilot.lake.rewrite.undo.TableUndo;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.SortDirection;
import org.apache.iceberg.SortField;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.hadoop.HadoopTables;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Undoes what release 0.1.0 did, which kept no record. The fixture's table was partitioned by
 * region, sorted by version descending and had a target file size of its own. That release then
 * gave it two unpartitioned layouts, with an append and a change of a property by the user after
 * each.
 */
class UndoReleasedTest extends WithRewrites {
  /**
   * Iceberg's metadata names every file, so the fixture is opened at the path where it was made.
   */
  private static final Path HOME = Path.of("target/undo-release");

  private Table table;
  private Map<Long, Map<Integer, Object>> rows;

  @BeforeEach
  void unpack() throws IOException {
    MoreFiles.deleteDirectoryContents(
        Files.createDirectories(HOME), RecursiveDeleteOption.ALLOW_INSECURE);
    try (FileSystem zip = FileSystems.newFileSystem(Path.of("src/test/resources/undo/0.1.0.zip"));
        Stream<Path> files = Files.walk(zip.getPath("/"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Path target = HOME.resolve(file.toString().substring(1));
        MoreFiles.createParentDirectories(target);
        Files.copy(file, target);
      }
    }
    table = new HadoopTables().load(HOME.toString());
    rows = PlainParquetReader.rows(table);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theMetadataLogShowsAllThatItChanged(boolean rewrittenAgain) throws IOException {
    expireSnapshots();
    if (rewrittenAgain) {
      assertThat(
              new TableRewrite(
                      table,
                      order(table, byCustomer(false).with(new TargetSizes(5 << 20, 1 << 20, 100))),
                      context())
                  .run(false)
                  .rewrittenFiles())
          .isPositive();
      forgetEarlierMetadata();
    }

    CompactionResult result = undo(OptionalInt.empty());

    assertRestoredSpec(result);
    assertThat(table.sortOrder().fields())
        .extracting(SortField::sourceId, SortField::direction)
        .containsExactly(tuple(4, SortDirection.DESC));
    assertThat(
            Maps.filterKeys(
                table.properties(),
                key -> !key.equals("icepilot.undone") && !key.contains("compression")))
        .isEqualTo(
            Map.of(
                TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
                "1000000",
                "owner",
                "sales",
                "comment",
                "orders"));
  }

  @Test
  void withoutTheLogItsSnapshotShowsTheSpec() throws IOException {
    forgetEarlierMetadata();

    CompactionResult result = undo(OptionalInt.empty());

    assertRestoredSpec(result);
    assertThat(table.properties())
        .doesNotContainKeys(
            TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
            TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES);
    assertThat(result.notes())
        .anyMatch(note -> note.contains("had values before"))
        .anyMatch(note -> note.contains("which sort order"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void withNeitherTheUserNamesTheSpec(boolean layoutIsDamaged) throws IOException {
    if (layoutIsDamaged) {
      table.updateProperties().set("icepilot.layout", "{").commit();
    }
    expireSnapshots();
    forgetEarlierMetadata();

    CompactionResult unsure = undo(OptionalInt.empty());

    assertThat(table.spec().isUnpartitioned()).isTrue();
    assertThat(unsure.status()).isEqualTo(Status.FAILED);
    assertThat(unsure.reason()).contains("--spec-id: 0 is partitioned by region");
    assertThat(undo(OptionalInt.empty()).reason()).isEqualTo(unsure.reason());
    assertThatThrownBy(() -> undo(OptionalInt.of(9)))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("no partition spec 9");
    assertRestoredSpec(undo(OptionalInt.of(0)));
    assertThatThrownBy(() -> undo(OptionalInt.of(1))).hasMessageContaining("leave it out");
  }

  @Test
  void aSpecWithWiderPartitionsIsNeverInferred() throws IOException {
    Ledger ledger = ledger(false, 1);
    table = ledger.table();
    table.updateSpec().addField("region").commit();
    rewrite(table, byCustomer(true));
    ledger.table().updateProperties().remove("icepilot.undo").commit();
    ledger.append(30);
    forgetEarlierMetadata();

    CompactionResult result = undo(OptionalInt.empty());

    assertThat(table.spec().isPartitioned()).isTrue();
    assertThat(result.reason()).contains("--spec-id");
    assertThat(undo(OptionalInt.of(table.spec().specId())).status()).isEqualTo(Status.DONE);
  }

  private CompactionResult undo(OptionalInt specId) {
    CompactionResult result =
        new TableUndo(table, "shop.ledger", CompactionRequest.newUndoId(), specId, context()).run();
    table.refresh();
    return result;
  }

  private void assertRestoredSpec(CompactionResult result) throws IOException {
    assertThat(result.status()).as(result.reason()).isEqualTo(Status.DONE);
    assertThat(table.spec().specId()).isZero();
    assertThat(files(table)).allMatch(task -> task.file().specId() == 0);
    assertThat(PlainParquetReader.rows(table)).isNotEmpty().isEqualTo(rows);
  }

  private void expireSnapshots() {
    table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).retainLast(1).commit();
  }

  private void forgetEarlierMetadata() throws IOException {
    table.refresh();
    for (TableMetadata.MetadataLogEntry entry :
        ((HasTableOperations) table).operations().current().previousFiles()) {
      Files.delete(Path.of(entry.file()));
    }
  }
}
