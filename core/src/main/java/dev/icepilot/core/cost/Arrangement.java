package dev.icepilot.core.cost;

import dev.icepilot.core.layout.Order;
import dev.icepilot.core.layout.Partitioning;
import dev.icepilot.core.sample.RankedColumn;
import dev.icepilot.core.sample.RankedSample;
import dev.icepilot.core.value.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.jspecify.annotations.Nullable;

/**
 * The sample's rows as a partitioning and an order arrange them.
 *
 * @param rows sample row numbers, partition after partition, each in order
 * @param starts where each partition starts in {@code rows}, and where the last ends
 */
public record Arrangement(int[] rows, int[] starts, List<FileZone.Partition> partitions) {

  public static Arrangement of(
      int[] sortedRows, Partitioning partitioning, RankedSample sample, Schema schema) {
    PartitionSpec spec = partitioning.toSpec(schema);
    List<FileZone.Partition> partitions = new ArrayList<>();
    int[] partitionOfRow = new int[sortedRows.length];
    Map<List<Object>, Integer> numbers = new HashMap<>();
    List<IntFunction<@Nullable Object>> fields =
        partitioning.fields().stream().map(field -> partitionValues(field, sample)).toList();
    for (int row = 0; row < sortedRows.length; row++) {
      Object[] tuple = new Object[fields.size()];
      for (int i = 0; i < tuple.length; i++) {
        tuple[i] = fields.get(i).apply(row);
      }
      partitionOfRow[row] =
          numbers.computeIfAbsent(
              Arrays.asList(tuple),
              unused -> {
                GenericRecord values = GenericRecord.create(spec.partitionType());
                IntStream.range(0, tuple.length).forEach(i -> values.set(i, tuple[i]));
                partitions.add(new FileZone.Partition(spec, values));
                return partitions.size() - 1;
              });
    }
    int[] starts = new int[partitions.size() + 1];
    for (int partition : partitionOfRow) {
      starts[partition + 1]++;
    }
    for (int i = 1; i < starts.length; i++) {
      starts[i] += starts[i - 1];
    }
    int[] next = starts.clone();
    int[] rows = new int[sortedRows.length];
    for (int row : sortedRows) {
      rows[next[partitionOfRow[row]]++] = row;
    }
    return new Arrangement(rows, starts, partitions);
  }

  private static IntFunction<@Nullable Object> partitionValues(
      Partitioning.Field field, RankedSample sample) {
    RankedColumn column = sample.column(field.column().id());
    Object[] byRank =
        IntStream.range(0, column.distinctCount())
            .mapToObj(column::value)
            .map(field.bind())
            .toArray();
    return row -> column.rank(row) == RankedColumn.NULL ? null : byRank[column.rank(row)];
  }

  /** The sample's row numbers, stably sorted by the order's key. */
  static int[] sort(Order order, RankedSample sample) {
    record Keyed(byte[] key, int row) {}
    List<RankedColumn> columns =
        order.columns().stream().map(column -> sample.column(column.id())).toList();
    @Nullable Value[] values = new Value[columns.size()];
    Keyed[] keyed = new Keyed[sample.size()];
    for (int row = 0; row < keyed.length; row++) {
      for (int i = 0; i < values.length; i++) {
        values[i] = columns.get(i).valueOfRow(row);
      }
      keyed[row] = new Keyed(order.sortKey(values), row);
    }
    Arrays.sort(keyed, (left, right) -> Arrays.compareUnsigned(left.key, right.key));
    return Arrays.stream(keyed).mapToInt(Keyed::row).toArray();
  }
}
