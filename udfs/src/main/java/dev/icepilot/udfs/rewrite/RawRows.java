package dev.icepilot.udfs.rewrite;

import dev.icepilot.core.value.Column;
import dev.icepilot.core.value.Value;
import dev.icepilot.lake.StorageTypes;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.Accessor;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.flink.RowDataWrapper;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/**
 * Rows as Flink's RowData, with times and UUIDs as Parquet stores them, so that every value comes
 * out of a rewrite bit for bit as it went in.
 */
final class RawRows {
  private final Schema schema;
  private final RowType type;
  private final RowDataWrapper wrapper;
  private final List<Column> keyColumns;
  private final List<Accessor<StructLike>> accessors;

  RawRows(Schema declared, List<Column> keyColumns) {
    schema = StorageTypes.raw(declared);
    type = FlinkSchemaUtil.convert(schema);
    wrapper = new RowDataWrapper(type, schema.asStruct());
    this.keyColumns = keyColumns;
    accessors = keyColumns.stream().map(column -> schema.accessorForField(column.id())).toList();
  }

  Schema schema() {
    return schema;
  }

  RowType type() {
    return type;
  }

  /** The row in Iceberg's internal representation; valid until the next call. */
  StructLike asStruct(RowData row) {
    return wrapper.wrap(row);
  }

  @Nullable Value[] keyValues(RowData row) {
    @Nullable Value[] values = new Value[accessors.size()];
    StructLike struct = asStruct(row);
    for (int i = 0; i < values.length; i++) {
      Object value = accessors.get(i).get(struct);
      values[i] = value == null ? null : Value.of(keyColumns.get(i).type(), value);
    }
    return values;
  }

  /** A file's schema without the annotations that would make Flink convert those types. */
  static MessageType unannotated(MessageType file) {
    return StorageTypes.unannotated(file, RawRows::isConverted);
  }

  private static boolean isConverted(PrimitiveType column) {
    LogicalTypeAnnotation.TimeUnit unit = StorageTypes.timeUnit(column).orElse(null);
    if (unit != null && unit != LogicalTypeAnnotation.TimeUnit.MICROS) {
      throw new IllegalStateException(
          "an imported file keeps "
              + column.getName()
              + " in another unit than microseconds; rewrite it once with Spark");
    }
    return unit != null || StorageTypes.isUuid(column);
  }
}
