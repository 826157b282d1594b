package dev.icepilot.api.layout;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.primitives.Bytes;
import dev.icepilot.api.sample.RankEncodedSample;
import dev.icepilot.api.schema.Column;
import dev.icepilot.api.schema.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortDirection;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.transforms.UnknownTransform;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * A linear order as a table may declare it, with transforms, descending keys or NULLs last. The
 * search never proposes one. Maintenance and undo write files in it.
 */
public record DeclaredOrder(List<Key> keys) implements RowOrder {
  /** One field of an Iceberg sort order. */
  public static final class Key {
    private final Partitioning.Field field;
    private final boolean descending;
    private final boolean nullsLast;
    private final Function<Value, Object> transform;
    private final LinearOrder ascending;

    Key(Partitioning.Field field, boolean descending, boolean nullsLast) {
      this.field = field;
      this.descending = descending;
      this.nullsLast = nullsLast;
      transform = field.bind();
      Column source = field.column();
      Type result = Transforms.fromString(field.transform()).getResultType(source.type());
      ascending =
          new LinearOrder(
              List.of(new Column(source.id(), source.path(), result.asPrimitiveType())));
    }

    private boolean isPlain() {
      return field.isIdentity() && !descending && !nullsLast;
    }

    /** No value's key is the start of another's, so inverting the bits reverses their order. */
    private byte[] of(@Nullable Value value) {
      if (value == null) {
        return new byte[] {(byte) (nullsLast ? 2 : 0)};
      }
      Value result =
          field.isIdentity()
              ? value
              : Value.of(ascending.columns().get(0).type(), transform.apply(value));
      byte[] key = ascending.sortKey(new Value[] {result});
      for (int i = 1; descending && i < key.length; i++) {
        key[i] = (byte) ~key[i];
      }
      return key;
    }

    private String describe() {
      return new Partitioning(List.of(field)).fieldNames()
          + (descending ? " desc" : "")
          + (nullsLast ? " nulls last" : "");
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Key key
          && field.equals(key.field)
          && descending == key.descending
          && nullsLast == key.nullsLast;
    }

    @Override
    public int hashCode() {
      return Objects.hash(field, descending, nullsLast);
    }
  }

  /** Reads a linear order, which is a declared one if its keys say more than their columns. */
  record Factory() implements RowOrderFactory.FromColumns {
    @Override
    public RowOrder read(List<Column> columns, JsonNode json, Function<String, Value> parser) {
      List<Key> keys = new ArrayList<>();
      for (Column column : columns) {
        JsonNode key = json.path("keys").path(keys.size());
        Partitioning.Field field =
            new Partitioning.Field(column, key.path("transform").asText("identity"));
        keys.add(
            new Key(field, key.path("descending").asBoolean(), key.path("nulls_last").asBoolean()));
      }
      return simplest(keys);
    }

    @Override
    public RowOrder build(List<Column> columns, RankEncodedSample sample) {
      return new LinearOrder(columns);
    }
  }

  /** A table's sort order, up to any transform that this Iceberg does not know. */
  public static RowOrder of(SortOrder order, Schema schema) {
    List<Key> keys =
        order.fields().stream()
            .takeWhile(field -> !(field.transform() instanceof UnknownTransform))
            .filter(field -> !field.transform().isVoid())
            .map(
                field ->
                    new Key(
                        new Partitioning.Field(
                            Column.of(schema, field.sourceId()), field.transform().toString()),
                        field.direction() == SortDirection.DESC,
                        field.nullOrder() == NullOrder.NULLS_LAST))
            .toList();
    return keys.isEmpty() ? RowOrder.none() : simplest(keys);
  }

  private static RowOrder simplest(List<Key> keys) {
    DeclaredOrder order = new DeclaredOrder(keys);
    return keys.stream().allMatch(Key::isPlain) ? new LinearOrder(order.columns()) : order;
  }

  @Override
  public OrderKind kind() {
    return OrderKind.LINEAR;
  }

  @Override
  public List<Column> columns() {
    return keys.stream().map(key -> key.field.column()).toList();
  }

  @Override
  public byte[] sortKey(@Nullable Value[] values) {
    byte[][] parts = new byte[values.length][];
    Arrays.setAll(parts, i -> keys.get(i).of(values[i]));
    return Bytes.concat(parts);
  }

  @Override
  public RowOrder withColumns(UnaryOperator<Column> current) {
    return new DeclaredOrder(
        keys.stream()
            .map(
                key ->
                    new Key(
                        new Partitioning.Field(
                            current.apply(key.field.column()), key.field.transform()),
                        key.descending,
                        key.nullsLast))
            .toList());
  }

  @Override
  public void writeValues(ObjectNode json, Function<Value, String> formatter) {
    for (int i = 0; i < keys.size(); i++) {
      Key key = keys.get(i);
      ((ObjectNode) json.path("keys").path(i))
          .put("transform", key.field.transform())
          .put("descending", key.descending)
          .put("nulls_last", key.nullsLast);
    }
  }

  @Override
  public String fingerprint() {
    return keys.stream()
        .map(key -> key.field.transform() + key.descending + key.nullsLast)
        .collect(joining(";"));
  }

  @Override
  public String describe() {
    return keys.stream().map(Key::describe).collect(joining(", ", "linear(", ")"));
  }
}
