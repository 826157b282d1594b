package dev.icepilot.udfs.rewrite;

import com.google.common.base.Preconditions;
import dev.icepilot.core.layout.Layout;
import dev.icepilot.core.layout.OrderKind;
import dev.icepilot.core.rewrite.FileName;
import dev.icepilot.core.rewrite.RowKeys;
import dev.icepilot.lake.GroupWork;
import java.io.IOException;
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
import org.apache.iceberg.common.DynMethods;
import org.apache.iceberg.flink.data.FlinkParquetWriters;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.parquet.Parquet;

/** Writes the sorted rows of one partition as Parquet files of the layout's sizes. */
final class PartitionFiles {
  /** Iceberg's writer has no public way to end a row group, and ends them only by size. */
  private static final DynMethods.UnboundMethod END_ROW_GROUP =
      DynMethods.builder("flushRowGroup")
          .hiddenImpl("org.apache.iceberg.parquet.ParquetWriter", boolean.class)
          .build();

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

  /**
   * Takes exactly the packets that were counted: the given one, and the others from {@code rest}.
   */
  List<DataFile> write(byte[] first, MutableObjectIterator<byte[]> rest, double[] cellRows)
      throws IOException {
    StructLike partition = keys.partition(rows.keyValues(rowOf(first)));
    ByteBuffer partitionKey = Packet.partition(first);
    List<DataFile> files = new ArrayList<>();
    long done = 0;
    for (long[] rowGroups :
        layout.order().cut(cellRows, layout.sizes()).stream()
            .flatMap(stretch -> stretch.rowsByFile().stream())
            .toList()) {
      String location = work.folder() + new FileName(layout.id(), work.run()).next();
      FileAppender<RowData> appender = appender(location);
      DataWriter<RowData> writer = writer(appender, location, partition);
      try (writer) {
        for (long groupRows : rowGroups) {
          for (long end = done + groupRows; done < end; done++) {
            byte[] packet = done == 0 ? first : rest.next();
            Preconditions.checkState(
                Packet.partition(packet).equals(partitionKey), "the sort has mixed two partitions");
            Preconditions.checkState(!cancelled.getAsBoolean(), "the job was cancelled");
            writer.write(rowOf(packet));
          }
          END_ROW_GROUP.invoke(appender, false);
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

  private FileAppender<RowData> appender(String location) throws IOException {
    return Parquet.write(work.table().io().newOutputFile(location))
        .forTable(work.table())
        .set(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, Integer.toString(Integer.MAX_VALUE))
        .createWriterFunc(
            file -> FlinkParquetWriters.buildWriter(rows.type(), RawRows.unannotated(file)))
        .build();
  }

  private DataWriter<RowData> writer(
      FileAppender<RowData> appender, String location, StructLike partition) {
    Table table = work.table();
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
