package dev.icepilot.lake.rewrite.declare;

import dev.icepilot.api.layout.DeclaredOrder;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.LinearOrder;
import dev.icepilot.api.layout.OrderKind;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.layout.RowOrder;
import dev.icepilot.api.schema.Column;
import dev.icepilot.lake.commit.StagedTable;
import dev.icepilot.lake.metadata.StoredLayout;
import dev.icepilot.lake.metadata.UndoneLayouts;
import dev.icepilot.lake.rewrite.copy.DataFileMetrics;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.DistributionMode;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.ReplaceSortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdatePartitionSpec;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.transforms.Transforms;

/**
 * Puts a layout into a table's metadata, in the commit of the first files that follow it. Sizes,
 * Bloom filters and metrics apply to icepilot's files alone, and are not declared.
 */
public record LayoutMetadataUpdate(Layout layout, Instant time) {
  private static final List<String> ROW_LEVEL_DISTRIBUTIONS =
      List.of(
          TableProperties.DELETE_DISTRIBUTION_MODE,
          TableProperties.UPDATE_DISTRIBUTION_MODE,
          TableProperties.MERGE_DISTRIBUTION_MODE);

  public boolean changesSpec(Table table) {
    return !Partitioning.of(table.spec(), table.schema()).isSameAs(layout.partitioning());
  }

  public void stage(StagedTable staged) {
    Table table = staged.table();
    if (!changesSpec(table) && StoredLayout.of(table).filter(this::isCoveredBy).isPresent()) {
      return;
    }
    UndoRecord record = UndoRecord.of(table);
    TableMetadata before = staged.metadata();
    repartition(table);
    if (table.spec().specId() != before.defaultSpecId()
        && record.ownsProperty(table, TableProperties.WRITE_DISTRIBUTION_MODE)) {
      // The mode that was set beside our sort order follows Spark's default for the new spec.
      setDistribution(
          table, table.spec().isPartitioned() ? DistributionMode.HASH : DistributionMode.NONE);
    }
    if (!layout.sortColumns().isEmpty() && sortOrderObstacle(table, record).isEmpty()) {
      ReplaceSortOrder sortOrder = table.replaceSortOrder();
      layout.sortColumns().forEach(column -> sortOrder.asc(column.name()));
      sortOrder.commit();
      if (!table.properties().containsKey(TableProperties.WRITE_DISTRIBUTION_MODE)) {
        setDistribution(table, DistributionMode.NONE);
      }
    }
    UpdateProperties properties =
        table
            .updateProperties()
            .set(StoredLayout.PROPERTY, new StoredLayout(layout, time).store(table))
            .set(UndoRecord.PROPERTY, record.plus(before, staged.metadata()).toJson());
    if (UndoneLayouts.of(table).obstacle(layout).isPresent()) {
      properties.set(UndoneLayouts.PROPERTY, UndoneLayouts.of(table).without(layout).toJson());
    }
    properties.commit();
  }

  private boolean isCoveredBy(StoredLayout stored) {
    return stored.layout().id().equals(layout.id()) && !stored.time().isBefore(time);
  }

  /** Whether a layout with sort columns would have writers sort that do not today. */
  public static boolean mayAddSortOrder(Table table) {
    return table.sortOrder().isUnsorted() && takesSortOrder(table);
  }

  /** Whether a layout's sort columns would be declared as the table's sort order. */
  public static boolean takesSortOrder(Table table) {
    return obstacleToAnySortOrder(table, UndoRecord.of(table)).isEmpty();
  }

  /** Why a layout that Iceberg has a sort order for is not the table's sort order. */
  public Optional<String> undeclaredSortOrder(Table table) {
    return layout.sortColumns().isEmpty() || isSortOrderOf(table, layout)
        ? Optional.empty()
        : sortOrderObstacle(table, UndoRecord.of(table));
  }

  /** Whether the table's sort order is the one that the layout's files are in. */
  public static boolean isSortOrderOf(Table table, Layout layout) {
    RowOrder declared = DeclaredOrder.of(table.sortOrder(), table.schema());
    RowOrder written =
        layout.order() instanceof DeclaredOrder
            ? layout.order()
            : new LinearOrder(layout.sortColumns());
    return declared.columns().size() == table.sortOrder().fields().size()
        && declared.kind() == OrderKind.LINEAR
        && declared.fingerprint().equals(written.fingerprint())
        && ids(declared.columns()).equals(ids(written.columns()));
  }

  private static List<Integer> ids(List<Column> columns) {
    return columns.stream().map(Column::id).toList();
  }

  private static Optional<String> obstacleToAnySortOrder(Table table, UndoRecord record) {
    Map<String, String> properties = table.properties();
    if (table.sortOrder().isSorted() && !record.ownsSortOrder(table)) {
      return Optional.of("the table has a sort order of its own, which its writers go on using");
    }
    String mode = properties.get(TableProperties.WRITE_DISTRIBUTION_MODE);
    // With a sort order, Spark's default mode becomes range. Without one it is hash, and Flink's is
    // none. So on a partitioned table, no value of the property would keep both as they are.
    if (mode == null && (table.spec().isPartitioned() || table.sortOrder().isSorted())) {
      return Optional.of(
          "it would change how Spark distributes writes, since the table sets no "
              + TableProperties.WRITE_DISTRIBUTION_MODE);
    }
    if (Stream.concat(Stream.of(mode), ROW_LEVEL_DISTRIBUTIONS.stream().map(properties::get))
        .anyMatch(DistributionMode.RANGE.modeName()::equalsIgnoreCase)) {
      return Optional.of("it would change the ranges by which the table's writes are distributed");
    }
    return Optional.empty();
  }

  private Optional<String> sortOrderObstacle(Table table, UndoRecord record) {
    Optional<String> general = obstacleToAnySortOrder(table, record);
    if (general.isPresent()) {
      return general;
    }
    for (Column column : layout.sortColumns()) {
      String columnMode = TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX + column.name();
      if (DataFileMetrics.isTurnedOff(table, column)
          && !table.properties().containsKey(columnMode)) {
        return Optional.of(
            "Iceberg would then keep bounds of "
                + column.name()
                + ", whose metrics are turned off");
      }
    }
    return Optional.empty();
  }

  private static void setDistribution(Table table, DistributionMode mode) {
    table.updateProperties().set(TableProperties.WRITE_DISTRIBUTION_MODE, mode.modeName()).commit();
  }

  /** Gives the table the layout's partition spec, unless it has that. */
  public void repartition(Table table) {
    if (!changesSpec(table)) {
      return;
    }
    UpdatePartitionSpec spec = table.updateSpec();
    Set<String> present = new HashSet<>();
    Set<String> wanted =
        layout.partitioning().fields().stream()
            .map(Partitioning.Field::identity)
            .collect(Collectors.toSet());
    for (PartitionField field : table.spec().fields()) {
      String identity = field.transform() + ":" + field.sourceId();
      if (wanted.contains(identity)) {
        present.add(identity);
      } else if (!field.transform().isVoid()) {
        spec.removeField(field.name());
      }
    }
    for (Partitioning.Field field : layout.partitioning().fields()) {
      if (!present.contains(field.identity())) {
        spec.addField(
            field.isIdentity() ? null : field.nameIn(table.schema()),
            Expressions.transform(field.column().name(), Transforms.fromString(field.transform())));
      }
    }
    spec.commit();
  }
}
