package dev.icepilot.lake.metadata;

import dev.icepilot.api.layout.DeclaredOrder;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.layout.TargetSizes;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.PropertyUtil;

/** Tells in which layout a table's files are to be kept, when nobody asks for another. */
public final class DeclaredLayout {
  /** Merging small files into larger row groups than this would have scans skip less. */
  private static final long MERGED_ROW_GROUP_BYTES = 32 << 20;

  private DeclaredLayout() {}

  /** What the table's own settings ask of a writer. */
  public static Layout bySettings(Table table, double bytesPerRow) {
    return bySettings(table, bytesPerRow, TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES_DEFAULT);
  }

  /** icepilot's layout, if the table has one, or else its own settings. The spec is today's. */
  public static Layout forMaintenance(Table table, double bytesPerRow) {
    Layout stored = StoredLayout.of(table).map(StoredLayout::layout).orElse(null);
    if (stored == null) {
      return bySettings(table, bytesPerRow, MERGED_ROW_GROUP_BYTES);
    }
    Partitioning spec = Partitioning.of(table.spec(), table.schema());
    return spec.isSameAs(stored.partitioning())
        ? stored
        : new Layout(spec, stored.leadingKeys(), stored.order(), stored.sizes(), stored.skipping());
  }

  private static Layout bySettings(Table table, double bytesPerRow, long usualRowGroupBytes) {
    long fileBytes =
        PropertyUtil.propertyAsLong(
            table.properties(),
            TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
            TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT);
    long rowGroupBytes =
        Math.min(
            fileBytes,
            PropertyUtil.propertyAsLong(
                table.properties(),
                TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES,
                usualRowGroupBytes));
    return new Layout(
        Partitioning.of(table.spec(), table.schema()),
        DeclaredOrder.of(table.sortOrder(), table.schema()),
        new TargetSizes(
            fileBytes, rowGroupBytes, Math.max(1, (long) ((double) rowGroupBytes / bytesPerRow))));
  }
}
