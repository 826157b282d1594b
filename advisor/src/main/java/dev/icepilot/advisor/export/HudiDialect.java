package dev.icepilot.advisor.export;

import static java.util.stream.Collectors.joining;

import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.OrderKind;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.layout.RowOrder;
import dev.icepilot.api.schema.Column;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;

/** Hudi's write configuration, as lines of a properties file. */
final class HudiDialect implements ExportDialect {
  private static final Map<OrderKind, String> STRATEGIES =
      Map.of(OrderKind.LINEAR, "linear", OrderKind.ZORDER, "z-order", OrderKind.HILBERT, "hilbert");
  private static final Map<String, String> DATE_FORMATS =
      Map.of("year", "yyyy", "month", "yyyy-MM", "day", "yyyy-MM-dd", "hour", "yyyy-MM-dd-HH");
  private static final long PEBIBYTE = 1L << 50;

  @Override
  public boolean isSql() {
    return false;
  }

  @Override
  public Optional<String> obstacle(Layout layout) {
    OrderKind kind = layout.order().kind();
    if (kind != OrderKind.NONE && !STRATEGIES.containsKey(kind)) {
      return ExportDialect.lacks(kind);
    }
    if (ExportDialect.plainOrder(layout).isEmpty()) {
      return Optional.of("it sorts by plain columns, either in turn or along one curve");
    }
    if (!ExportDialect.hasNoBucketOrTruncate(layout)) {
      return Optional.of("it has no bucket or truncate partitions");
    }
    return layout.columns().anyMatch(column -> column.name().contains(","))
        ? Optional.of("its lists of columns cannot hold a name with a comma")
        : Optional.empty();
  }

  @Override
  public List<String> notes(Layout layout, Layout today) {
    List<String> notes = ExportDialect.super.notes(layout, today);
    notes.add(
        "these settings rewrite the whole table; they are for one clustering job, not for the table's writers");
    return notes;
  }

  @Override
  public List<String> creationNotes(Layout layout) {
    List<String> notes = new ArrayList<>(ExportDialect.skippingIndexNotes(layout));
    if (!layout.partitioning().fields().isEmpty()) {
      notes.add(0, "a Hudi table is partitioned when it is created");
    }
    for (Partitioning.Field field : layout.partitioning().fields()) {
      if (!field.isIdentity()) {
        notes.add(
            "every writer must add the column date_format(%s, '%s') AS %s"
                .formatted(
                    SparkDialect.name(field.column()),
                    DATE_FORMATS.get(field.transform()),
                    ExportDialect.quoted('`', Stream.of(partitionColumn(field)))));
      }
    }
    return notes;
  }

  @Override
  public List<String> statements(String catalog, List<String> table, Layout layout, Layout today) {
    Map<String, Object> config =
        ExportDialect.repartitions(layout, today) ? partitioning(layout) : new LinkedHashMap<>();
    // By default a run takes only files under 300 MB in partitions that have changed, and sorts at
    // most 30 groups of 2 GB, each on its own.
    config.put("hoodie.clustering.plan.strategy.small.file.limit", PEBIBYTE);
    config.put("hoodie.clustering.plan.strategy.max.bytes.per.group", PEBIBYTE);
    config.put("hoodie.clustering.plan.strategy.max.num.groups", Integer.MAX_VALUE);
    config.put("hoodie.table.services.incremental.enabled", false);
    return lines(config, layout);
  }

  private static Map<String, Object> partitioning(Layout layout) {
    Map<String, Object> config = new LinkedHashMap<>();
    List<Partitioning.Field> fields = layout.partitioning().fields();
    if (!fields.isEmpty()) {
      config.put(
          "hoodie.datasource.write.partitionpath.field",
          fields.stream().map(HudiDialect::partitionColumn).collect(joining(",")));
    }
    return config;
  }

  /**
   * A unit of time gets a column of its own. Hudi's key generator for times fails on a timestamp,
   * and a date that it has partitioned by is not read back as it was written.
   */
  private static String partitionColumn(Partitioning.Field field) {
    String name = field.column().name();
    return field.isIdentity() ? name : name.replace('.', '_') + "_" + field.transform();
  }

  /** Some settings, and then those of clustering. */
  private static List<String> lines(Map<String, Object> first, Layout layout) {
    Map<String, Object> config = new LinkedHashMap<>(first);
    config.put("hoodie.parquet.block.size", layout.sizes().rowGroupBytes());

    config.put("hoodie.clustering.plan.strategy.target.file.max.bytes", layout.sizes().fileBytes());
    RowOrder order = ExportDialect.plainOrder(layout).orElseThrow();
    OrderKind kind = order.kind();
    if (kind != OrderKind.NONE) {
      config.put(
          "hoodie.clustering.plan.strategy.sort.columns",
          order.columns().stream().map(Column::name).collect(joining(",")));
      config.put("hoodie.layout.optimize.strategy", STRATEGIES.get(kind));
    }
    if (kind.isCurve()) {
      config.put("hoodie.layout.optimize.curve.build.method", "sample");
    }
    return config.entrySet().stream()
        .map(entry -> entry.getKey() + "=" + escape(entry.getValue().toString()))
        .toList();
  }

  /** Hudi creates a table at its first write, from the same configuration. */
  @Override
  public List<String> creation(String catalog, List<String> table, Schema schema, Layout layout) {
    Map<String, Object> config = partitioning(layout);
    config.put("hoodie.parquet.max.file.size", layout.sizes().fileBytes());
    config.put("hoodie.clustering.inline", true);
    return lines(config, layout);
  }

  private static String escape(String value) {
    return value.replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r");
  }
}
