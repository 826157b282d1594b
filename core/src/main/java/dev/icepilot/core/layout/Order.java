package dev.icepilot.core.layout;

import static java.util.stream.Collectors.joining;

import dev.icepilot.core.value.Column;
import dev.icepilot.core.value.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An order of rows within a partition. Whatever simulates or writes a layout sorts by its key. */
public sealed interface Order permits NoOrder, LinearOrder, CurveOrder {
  static Order none() {
    return new NoOrder();
  }

  OrderKind kind();

  List<Column> columns();

  /**
   * The key of a row, to be compared as unsigned bytes. Rows with equal keys keep their order.
   *
   * @param values the row's values in {@link #columns}
   */
  byte[] sortKey(@Nullable Value[] values);

  default String describe() {
    String names = columns().stream().map(Column::name).collect(joining(", "));
    return columns().isEmpty() ? "unsorted" : kind().label() + "(" + names + ")";
  }
}
