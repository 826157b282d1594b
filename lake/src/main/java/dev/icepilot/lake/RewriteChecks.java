package dev.icepilot.lake;

import dev.icepilot.core.layout.Layout;
import dev.icepilot.core.layout.Partitioning;
import dev.icepilot.core.message.CompactionResult.Status;
import dev.icepilot.core.rewrite.RewriteOrder;
import dev.icepilot.core.value.Column;
import java.io.IOException;
import java.util.Optional;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/** The reasons not to carry out an order on a table. */
final class RewriteChecks {
  private static final int MAX_FORMAT_VERSION = 2;

  record Objection(Status status, String reason) {}

  private RewriteChecks() {}

  static Optional<Objection> objection(Table table, RewriteOrder order, boolean mayRepartition) {
    return stale(table, order)
        .map(reason -> new Objection(Status.STALE, reason))
        .or(
            () ->
                unsafe(table, order.layout(), mayRepartition)
                    .map(reason -> new Objection(Status.REFUSED, reason)));
  }

  /** Whether writers replace rows by key. Their deletes reach only rows in the same partition. */
  static boolean isUpserted(Table table) {
    return !table.schema().identifierFieldIds().isEmpty()
        || Boolean.parseBoolean(table.properties().get(TableProperties.UPSERT_ENABLED))
        || LiveFiles.equalityDeletes(table, table.currentSnapshot()).findAny().isPresent();
  }

  /** Why a file's rows could not be copied faithfully, which only its footer may show. */
  static Optional<String> unreadable(Table table, FileScanTask task) {

    try (ParquetFileReader file =
        ParquetFileReader.open(new ParquetInput(table.io().newInputFile(task.file())))) {
      return file.getFileMetaData().getSchema().getColumns().stream()
          .flatMap(column -> StorageTypes.timeUnit(column.getPrimitiveType()).stream())
          .filter(unit -> unit != LogicalTypeAnnotation.TimeUnit.MICROS)
          .findAny()
          .map(unit -> "their times are not in microseconds; rewrite them once with Spark");
    } catch (IOException | NotFoundException e) {
      // The rewrite meets the same fault, and can tell a conflict from a failure.
      return Optional.empty();
    }
  }

  private static Optional<String> stale(Table table, RewriteOrder order) {
    String uuid = ((HasTableOperations) table).operations().current().uuid();
    if (order.tableUuid() != null && uuid != null && !order.tableUuid().equals(uuid)) {
      return Optional.of("the table was dropped and created again since the advice");
    }
    for (Column column : order.layout().columns().toList()) {
      Types.NestedField field = table.schema().findField(column.id());
      if (field == null
          || !TypeUtil.isPromotionAllowed(
              column.type(),
              field.type().isPrimitiveType()
                  ? field.type().asPrimitiveType()
                  : Types.BinaryType.get())
          || (order.tableUuid() == null
              && !column.name().equals(table.schema().findColumnName(column.id())))) {
        return Optional.of(
            "the table no longer has the column " + column.name() + " that the layout uses");
      }
    }
    Long judged = order.snapshotId();
    if (judged != null
        && table.snapshot(judged) != null
        && (table.currentSnapshot() == null || PastTables.hasRolledBack(table, judged))) {
      return Optional.of("the snapshot that was judged has been rolled back");
    }
    return StoredLayout.of(table)
        .filter(
            stored ->
                stored.time().isAfter(order.time())
                    && !stored.layout().id().equals(order.layout().id()))
        .map(stored -> "a later decision, of " + stored.time() + ", has replaced it");
  }

  private static Optional<String> unsafe(Table table, Layout layout, boolean mayRepartition) {
    int version = ((HasTableOperations) table).operations().current().formatVersion();
    if (version > MAX_FORMAT_VERSION) {
      return Optional.of(
          "the table has format version "
              + version
              + ", whose row lineage this build cannot preserve");
    }
    if (LiveFiles.equalityDeletes(table, table.currentSnapshot())
        .flatMap(delete -> delete.equalityFieldIds().stream())
        .anyMatch(id -> table.schema().findField(id) == null)) {
      return Optional.of(
          "its equality deletes name a column that was dropped, so the rows that they delete cannot be told");
    }
    if (Partitioning.of(table.spec(), table.schema()).isSameAs(layout.partitioning())) {
      return Optional.empty();
    }
    if (isUpserted(table)) {
      return Optional.of(
          "the layout changes the partitioning of an upsert table, whose deletes would then miss the rows that they replace; advise it with layout.repartition=false");
    }
    return mayRepartition
        ? Optional.empty()
        : Optional.of(
            "the layout changes the partitioning, which can break running writers; allow that in compact.repartition, or use apply");
  }
}
