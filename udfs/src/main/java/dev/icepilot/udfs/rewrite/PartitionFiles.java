package dev.icepilot.udfs.rewrite;

import com.google.common.base.Preconditions;
import com.google.common.math.LongMath;
import dev.icepilot.core.layout.Layout;
import dev.icepilot.core.layout.OrderKind;
import dev.icepilot.core.rewrite.FileName;
import dev.icepilot.core.rewrite.RowKeys;
import dev.icepilot.lake.GroupWork;
import java.io.IOException;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.util.MutableObjectIterator;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.SortDirection;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.flink.data.FlinkParquetWriters;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.parquet.Parquet;

/** Writes the sorted rows of one partition as Parquet files of the layout's sizes. */
final class PartitionFiles {
  private final GroupWork work;
  private final Layout layout;
  private final RowKeys keys;
  private final RawRows rows;
  private final BinaryRowData row;
  private final BooleanSupplier cancelled;

  PartitionFiles(GroupWork work, BooleanSupplier cancelled) {
    this.work = work;
    this.cancelled = cancelled;
    layout = work.layout();
    keys = work.keys();
    rows = new RawRows(work.table().schema(), keys.columns());
    row = new BinaryRowData(rows.type().getFieldCount());
  }

  /** Takes exactly {@code count} packets: the given one, and the others from {@code rest}. */
  List<DataFile> write(byte[] first, MutableObjectIterator<byte[]> rest, long count)
      throws IOException {
    StructLike partition = keys.partition(rows.keyValues(rowOf(first)));
    ByteBuffer partitionKey = Packet.partition(first);
    long groups = layout.sizes().rowGroups((double) count);
    long fileCount = layout.sizes().files(groups);
    List<DataFile> files = new ArrayList<>();
    long done = 0;
    for (long file = 0; file < fileCount; file++) {
      long lastGroup = (file + 1) * groups / fileCount;
      long end = lastGroup * count / groups;
      DataWriter<RowData> writer =
          open(
              partition,
              LongMath.divide(
                  end - done, lastGroup - file * groups / fileCount, RoundingMode.CEILING));
      try (writer) {
        for (; done < end; done++) {
          byte[] packet = done == 0 ? first : rest.next();
          Preconditions.checkState(
              Packet.partition(packet).equals(partitionKey), "the sort has mixed two partitions");
          Preconditions.checkState(!cancelled.getAsBoolean(), "the job was cancelled");
          writer.write(rowOf(packet));
        }
      }
      files.add(writer.toDataFile());
    }
    return files;
  }

  private RowData rowOf(byte[] packet) {
    row.pointTo(
        MemorySegmentFactory.wrap(packet),
        Packet.keyEnd(packet),
        packet.length - Packet.keyEnd(packet));
    return row;
  }

  private DataWriter<RowData> open(StructLike partition, long rowGroupRows) throws IOException {
    Table table = work.table();
    String location = work.folder() + new FileName(layout.id(), work.run()).next();
    FileAppender<RowData> appender =
        Parquet.write(table.io().newOutputFile(location))
            .forTable(table)
            // Every row group is over a one-byte limit, so one is cut whenever the writer checks.
            .set(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, "1")
            .set(
                TableProperties.PARQUET_ROW_GROUP_CHECK_MIN_RECORD_COUNT,
                Long.toString(rowGroupRows))
            .set(
                TableProperties.PARQUET_ROW_GROUP_CHECK_MAX_RECORD_COUNT,
                Long.toString(rowGroupRows))
            .createWriterFunc(
                file -> FlinkParquetWriters.buildWriter(rows.type(), RawRows.unannotated(file)))
            .build();
    // The table's sort order is claimed only while it is still the layout's.
    boolean sorted =
        layout.order().kind() == OrderKind.LINEAR
            && table.sortOrder().fields().stream()
                .map(
                    field ->
                        List.<Object>of(
                            field.sourceId(),
                            field.direction(),
                            field.nullOrder(),
                            field.transform().isIdentity()))
                .toList()
                .equals(
                    layout.order().columns().stream()
                        .map(
                            column ->
                                List.<Object>of(
                                    column.id(), SortDirection.ASC, NullOrder.NULLS_FIRST, true))
                        .toList());
    return new DataWriter<>(
        appender,
        FileFormat.PARQUET,
        location,
        table.spec(),
        partition,
        null,
        sorted ? table.sortOrder() : null);
  }
}
