package dev.icepilot.core.layout;

import dev.icepilot.core.value.Column;
import dev.icepilot.core.value.Value;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Leaves rows in the order they were written. */
record NoOrder() implements Order {
  @Override
  public OrderKind kind() {
    return OrderKind.NONE;
  }

  @Override
  public List<Column> columns() {
    return List.of();
  }

  @Override
  public byte[] sortKey(@Nullable Value[] values) {
    return new byte[0];
  }

  @Override
  public Order withColumns(UnaryOperator<Column> current) {
    return this;
  }
}
