package dev.icepilot.advisor.export;

import static java.util.stream.Collectors.joining;

import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.layout.SkippingIndexes;
import dev.icepilot.api.options.RewriteEngineChoice;
import dev.icepilot.api.schema.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Trino's Iceberg connector. */
final class TrinoDialect implements ExportDialect {
  @Override
  public Optional<String> obstacle(Layout layout) {
    RewriteEngineChoice trino = new RewriteEngineChoice(EngineProfile.TRINO);
    return trino.builds(layout)
        ? Optional.empty()
        : Optional.of(
            trino.builds(layout.with(SkippingIndexes.NONE))
                ? "it does not follow Iceberg's properties for Bloom filters and metrics"
                : "it sorts each file on its own, and only by columns in turn");
  }

  @Override
  public boolean rewritesIceberg() {
    return true;
  }

  @Override
  public List<String> notes(Layout layout, Layout today) {
    return List.of();
  }

  /** Trino 482 replaced the session's properties by the table's, so no statement suits both. */
  @Override
  public List<String> fileNotes(String catalog, List<String> table, Layout layout) {
    String session =
        "SET SESSION "
            + ExportDialect.quoted('"', Stream.of(catalog.isEmpty() ? "iceberg" : catalog));
    String files = "target_max_file_size = '" + layout.sizes().fileBytes() + "B'";
    String rowGroups = " = '" + layout.sizes().rowGroupBytes() + "B'";
    return List.of(
        "the prediction counts on files of %s and row groups of %s; Trino writes its own sizes unless you set these first"
            .formatted(
                HumanReadable.bytes(layout.sizes().fileBytes()),
                HumanReadable.bytes(layout.sizes().rowGroupBytes())),
        "up to Trino 481, for the session: %s.%s; %s.parquet_writer_block_size%s;"
            .formatted(session, files, session, rowGroups),
        "from Trino 482, for all of the table's writers: ALTER TABLE %s SET PROPERTIES %s, parquet_writer_row_group_size%s;"
            .formatted(ExportDialect.quoted('"', catalog, table), files, rowGroups));
  }

  @Override
  public List<String> statements(String catalog, List<String> table, Layout layout, Layout today) {
    String alter = "ALTER TABLE " + ExportDialect.quoted('"', catalog, table);
    List<String> statements = new ArrayList<>();
    if (ExportDialect.repartitions(layout, today)) {
      statements.add(alter + " SET PROPERTIES " + partitioning(layout, Column::name));
    }
    statements.add(alter + " EXECUTE optimize(file_size_threshold => '1PB')");
    return statements;
  }

  @Override
  public List<String> creation(String catalog, List<String> table, Schema schema, Layout layout) {
    String name = ExportDialect.quoted('"', catalog, table) + " " + fields(schema.asStruct());
    return List.of(
        "CREATE TABLE %s WITH (format = 'PARQUET', %s)"
            .formatted(name, partitioning(layout, TrinoDialect::createdName)));
  }

  private static String partitioning(Layout layout, Function<Column, String> name) {
    return layout.partitioning().fields().stream()
        .map(field -> "'" + transform(field, name.apply(field.column())).replace("'", "''") + "'")
        .collect(joining(", ", "partitioning = ARRAY[", "]"));
  }

  /** Trino creates a column in lower case, even a quoted one, and a struct's fields as written. */
  private static String createdName(Column column) {
    List<String> path = new ArrayList<>(column.path());
    path.set(0, path.get(0).toLowerCase(Locale.ROOT));
    return String.join(".", path);
  }

  private static String transform(Partitioning.Field field, String name) {
    String column = ExportDialect.quoted('"', Stream.of(name));
    String width = field.width().isPresent() ? ", " + field.width().getAsInt() : "";
    return field.isIdentity() ? column : field.kind() + "(" + column + width + ")";
  }

  private static String fields(Types.StructType struct) {
    return struct.fields().stream()
        .map(field -> ExportDialect.quoted('"', Stream.of(field.name())) + " " + sql(field.type()))
        .collect(joining(", ", "(", ")"));
  }

  private static String sql(Type type) {
    return switch (type.typeId()) {
      case LONG -> "bigint";
      case FLOAT -> "real";
      case STRING -> "varchar";
      case FIXED, BINARY -> "varbinary";
      case TIME -> "time(6)";
      case TIMESTAMP ->
          ((Types.TimestampType) type).shouldAdjustToUTC()
              ? "timestamp(6) with time zone"
              : "timestamp(6)";
      case LIST -> "array(" + sql(type.asListType().elementType()) + ")";
      case MAP ->
          "map(" + sql(type.asMapType().keyType()) + ", " + sql(type.asMapType().valueType()) + ")";
      case STRUCT -> "row" + fields(type.asStructType());
      default -> type.toString();
    };
  }
}
