package dev.icepilot.core.rewrite;

import com.google.common.base.Preconditions;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Longs;
import dev.icepilot.core.layout.LinearOrder;
import dev.icepilot.core.layout.Order;
import dev.icepilot.core.layout.Partitioning;
import dev.icepilot.core.value.Column;
import dev.icepilot.core.value.Value;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;
import org.jspecify.annotations.Nullable;

/** Places a row in a rewrite: by its partition, then by the layout's order, then by its arrival. */
public final class RowKeys {
  private final PartitionSpec spec;
  private final Order order;
  private final List<Column> columns;
  private final List<Function<Value, Object>> transforms;
  private final LinearOrder partitionOrder;

  /**
   * A row's key, of which the first {@code partitionLength} bytes name its partition, and the first
   * {@code cellLength} its cell.
   */
  public record Key(byte[] bytes, int partitionLength, int cellLength) {}

  public RowKeys(PartitionSpec spec, Schema schema, Order order) {
    this.spec = spec;
    this.order = order;
    List<Partitioning.Field> fields = Partitioning.of(spec, schema).fields();
    columns =
        Stream.concat(fields.stream().map(Partitioning.Field::column), order.columns().stream())
            .toList();
    transforms = fields.stream().map(RowKeys::checked).toList();
    partitionOrder =
        new LinearOrder(
            livePositions()
                .mapToObj(i -> spec.partitionType().fields().get(i))
                .map(
                    field ->
                        new Column(
                            field.fieldId(), List.of(field.name()), field.type().asPrimitiveType()))
                .toList());
  }

  /** The columns whose values a row is given by. One may be listed twice. */
  public List<Column> columns() {
    return columns;
  }

  public Key key(@Nullable Value[] values, long arrival) {
    @Nullable Value[] partition = new Value[transforms.size()];
    for (int i = 0; i < partition.length; i++) {
      Value source = values[i];
      partition[i] =
          source == null
              ? null
              : Value.of(partitionOrder.columns().get(i).type(), transforms.get(i).apply(source));
    }
    byte[] prefix = partitionOrder.sortKey(partition);
    byte[] place = order.sortKey(Arrays.copyOfRange(values, partition.length, values.length));
    return new Key(
        Bytes.concat(prefix, place, Longs.toByteArray(arrival)),
        prefix.length,
        prefix.length + order.cellBytes());
  }

  /** The row's partition tuple. A field that format version 1 keeps after its removal is null. */
  public StructLike partition(@Nullable Value[] values) {
    GenericRecord tuple = GenericRecord.create(spec.partitionType());
    int[] positions = livePositions().toArray();
    for (int i = 0; i < positions.length; i++) {
      Value source = values[i];
      tuple.set(positions[i], source == null ? null : transforms.get(i).apply(source));
    }
    return tuple;
  }

  /**
   * Truncating a number just above its type's least wraps around, to a partition where no filter
   * looks.
   */
  private static Function<Value, Object> checked(Partitioning.Field field) {
    Function<Value, Object> transform = field.bind();
    return !field.kind().equals("truncate")
        ? transform
        : value -> {
          Object partition = transform.apply(value);
          Preconditions.checkState(
              Value.of(field.column().type(), partition).compareTo(value) <= 0,
              "%s has a value too low for %s; advise with layout.forbid=truncate",
              field.column().name(),
              field.transform());
          return partition;
        };
  }

  private IntStream livePositions() {
    return IntStream.range(0, spec.fields().size())
        .filter(i -> !spec.fields().get(i).transform().isVoid());
  }
}
