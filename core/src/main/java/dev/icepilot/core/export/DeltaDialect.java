package dev.icepilot.core.export;

import static java.util.stream.Collectors.joining;

import dev.icepilot.core.layout.Layout;
import dev.icepilot.core.layout.OrderKind;
import dev.icepilot.core.layout.Partitioning;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;

/** Delta Lake on Spark, for a table of the same name. */
final class DeltaDialect implements Dialect {
  @Override
  public Optional<String> obstacle(Layout layout) {
    if (layout.order().kind().isLearned()) {
      return Optional.of("it has no order that is learned from queries");
    }
    if (!Dialect.hasOnlyPlainPartitions(layout)) {
      return Optional.of("it has no bucket or truncate partitions");
    }
    if (layout.order().kind() == OrderKind.LINEAR && layout.order().columns().size() > 1) {
      return Optional.of("it clusters several columns only along a curve");
    }
    if (layout.order().kind() == OrderKind.HILBERT
        && (!layout.partitioning().fields().isEmpty() || layout.order().columns().size() > 4)) {
      return Optional.of(
          "its Hilbert curve, liquid clustering, takes no partitions and at most four columns");
    }
    return Optional.empty();
  }

  @Override
  public List<String> notes(Layout layout, Layout today) {
    List<String> notes = new ArrayList<>();
    for (Partitioning.Field field : layout.partitioning().fields()) {
      String column = SparkDialect.name(field.column());
      notes.add(
          "a Delta table is partitioned when it is created: "
              + (field.isIdentity()
                  ? "use PARTITIONED BY (" + column + ")"
                  : "partition by a column GENERATED ALWAYS AS (date_trunc('"
                      + field.transform().toUpperCase(Locale.ROOT)
                      + "', "
                      + column
                      + "))"));
    }
    notes.addAll(Dialect.withoutSkipping(layout));
    return notes;
  }

  @Override
  public List<String> statements(String catalog, List<String> table, Layout layout, Layout today) {
    String name = Dialect.quoted('`', catalog, table);
    String columns =
        layout.order().columns().stream().map(SparkDialect::name).collect(joining(", "));
    List<String> statements =
        new ArrayList<>(
            List.of(
                "SET spark.databricks.delta.optimize.maxFileSize = " + layout.sizes().fileBytes(),
                "SET parquet.block.size = " + layout.sizes().rowGroupBytes()));
    statements.addAll(
        switch (layout.order().kind()) {
          case NONE, PREDICATE_BITS, TREE -> List.of("OPTIMIZE " + name);
          case LINEAR, ZORDER -> List.of("OPTIMIZE " + name + " ZORDER BY (" + columns + ")");
          case HILBERT ->
              List.of(
                  "ALTER TABLE " + name + " CLUSTER BY (" + columns + ")",
                  "OPTIMIZE " + name + " FULL");
        });
    return statements;
  }

  @Override
  public List<String> creation(String catalog, List<String> table, Schema schema, Layout layout) {
    String plain =
        layout.partitioning().fields().stream()
            .filter(Partitioning.Field::isIdentity)
            .map(field -> SparkDialect.name(field.column()))
            .collect(joining(", "));
    return Stream.concat(
            Stream.of(
                "CREATE TABLE "
                    + Dialect.quoted('`', catalog, table)
                    + SqlTypes.sparkColumns(schema)
                    + " USING delta"
                    + (plain.isEmpty() ? "" : " PARTITIONED BY (" + plain + ")")),
            statements(catalog, table, layout, layout).stream())
        .toList();
  }
}
