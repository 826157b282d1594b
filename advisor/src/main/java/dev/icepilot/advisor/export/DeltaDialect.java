package dev.icepilot.advisor.export;

import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.OrderKind;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.layout.RowOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/** Delta Lake on Spark, for a table of the same name. */
final class DeltaDialect implements ExportDialect {
  private static final int DEFAULT_INDEXED_COLUMNS = 32;
  private static final CharMatcher NEEDS_COLUMN_MAPPING = CharMatcher.anyOf(" ,;{}()\n\t=");

  @Override
  public Optional<String> obstacle(Layout layout) {
    OrderKind kind = layout.order().kind();
    if (!kind.isLexicographic() && kind != OrderKind.ZORDER && kind != OrderKind.HILBERT) {
      return ExportDialect.lacks(kind);
    }
    if (!ExportDialect.hasNoBucketOrTruncate(layout)) {
      return Optional.of("it has no bucket or truncate partitions");
    }
    RowOrder order = ExportDialect.plainOrder(layout).orElse(null);
    if (order == null || (order.kind() == OrderKind.LINEAR && order.columns().size() > 1)) {
      return Optional.of("it clusters several columns only along a curve");
    }
    if (kind == OrderKind.HILBERT
        && (!layout.partitioning().fields().isEmpty() || layout.order().columns().size() > 4)) {
      return Optional.of(
          "its Hilbert curve, liquid clustering, takes no partitions and at most four columns");
    }
    return Optional.empty();
  }

  @Override
  public List<String> notes(Layout layout, Layout today) {
    List<String> notes = ExportDialect.super.notes(layout, today);
    if (layout.order().kind() == OrderKind.HILBERT) {
      notes.add(
          "a z-order stands in for the Hilbert curve, since CLUSTER BY would also change how other writers write");
    }
    return notes;
  }

  @Override
  public List<String> creationNotes(Layout layout) {
    List<String> notes = new ArrayList<>();
    for (Partitioning.Field field : layout.partitioning().fields()) {
      String column = SparkDialect.name(field.column());
      notes.add(
          "a Delta table is partitioned when it is created: "
              + (field.isIdentity()
                  ? "use PARTITIONED BY (" + column + ")"
                  : "partition by a column GENERATED ALWAYS AS (date_trunc('%s', %s)), which these statements leave out"
                      .formatted(field.transform().toUpperCase(Locale.ROOT), column)));
    }
    notes.addAll(ExportDialect.skippingIndexNotes(layout));
    return notes;
  }

  @Override
  public List<String> fileNotes(String catalog, List<String> table, Layout layout) {
    return columns(layout).isEmpty()
        ? List.of()
        : List.of(
            "OPTIMIZE clusters the rows that the table has then into files, and does not sort within a file, so scans may read more than predicted");
  }

  @Override
  public List<String> statements(String catalog, List<String> table, Layout layout, Layout today) {
    String columns = columns(layout);
    return List.of(
        "SET spark.databricks.delta.optimize.maxFileSize = " + layout.sizes().fileBytes(),
        "SET parquet.block.size = " + layout.sizes().rowGroupBytes(),
        "OPTIMIZE "
            + ExportDialect.quoted('`', catalog, table)
            + (columns.isEmpty() ? "" : " ZORDER BY (" + columns + ")"));
  }

  private static String columns(Layout layout) {
    return ExportDialect.plainOrder(layout).orElseThrow().columns().stream()
        .map(SparkDialect::name)
        .collect(joining(", "));
  }

  @Override
  public List<String> creation(String catalog, List<String> table, Schema schema, Layout layout) {
    String plain =
        layout.partitioning().fields().stream()
            .filter(Partitioning.Field::isIdentity)
            .map(field -> SparkDialect.name(field.column()))
            .collect(joining(", "));
    String name = ExportDialect.quoted('`', catalog, table);
    List<String> statements = new ArrayList<>(statements(catalog, table, layout, layout));
    String create = "CREATE TABLE " + name + SparkDialect.columns(schema) + " USING delta";
    if (layout.order().kind() == OrderKind.HILBERT) {
      statements.set(statements.size() - 1, "OPTIMIZE " + name + " FULL");
      statements.add(
          0, create + " CLUSTER BY (" + columns(layout) + ")" + properties(schema, layout));
    } else {
      statements.add(
          0,
          create
              + (plain.isEmpty() ? "" : " PARTITIONED BY (" + plain + ")")
              + properties(schema, layout));
    }
    return statements;
  }

  /** What Delta needs to take the columns' names, and to cluster by a column far to the right. */
  private static String properties(Schema schema, Layout layout) {
    List<String> properties = new ArrayList<>();
    if (TypeUtil.indexById(schema.asStruct()).values().stream()
        .anyMatch(field -> NEEDS_COLUMN_MAPPING.matchesAnyOf(field.name()))) {
      properties.add("'delta.columnMapping.mode' = 'name'");
    }
    List<Integer> leaves = leafIds(schema.asStruct()).toList();
    int indexed =
        ExportDialect.plainOrder(layout).orElseThrow().columns().stream()
            .mapToInt(column -> leaves.indexOf(column.id()) + 1)
            .max()
            .orElse(0);
    if (indexed > DEFAULT_INDEXED_COLUMNS) {
      properties.add("'delta.dataSkippingNumIndexedCols' = '" + indexed + "'");
    }
    return properties.isEmpty() ? "" : " TBLPROPERTIES (" + String.join(", ", properties) + ")";
  }

  /** In the order in which Delta counts columns, where a list or a map is one. */
  private static Stream<Integer> leafIds(Types.StructType struct) {
    return struct.fields().stream()
        .flatMap(
            field ->
                field.type().isStructType()
                    ? leafIds(field.type().asStructType())
                    : Stream.of(field.fieldId()));
  }
}
