package dev.icepilot.core.layout;

import com.google.common.base.Preconditions;
import com.google.common.primitives.Ints;
import dev.icepilot.core.value.Column;
import dev.icepilot.core.value.Value;
import dev.icepilot.core.workload.Condition;
import dev.icepilot.core.workload.Filter;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Sorts by a bit for each predicate, the first the highest, so that the rows which pass one lie
 * together. The bits are not stored: readers gain only what the columns' own statistics then show.
 *
 * @param predicates name a column by its place in {@code columns}, not by its field id
 */
public record PredicateBits(List<Column> columns, List<Filter> predicates) implements Order {
  public static final int MAX_BITS = 31;

  public PredicateBits {
    Preconditions.checkArgument(
        predicates.size() <= MAX_BITS, "a key has at most %s predicates", MAX_BITS);
    Preconditions.checkArgument(
        predicates.stream()
            .flatMap(predicate -> predicate.fieldIds().stream())
            .allMatch(key -> key >= 0 && key < columns.size()),
        "a predicate names a key that the order lacks");
  }

  /** From filters that name their columns by field id. */
  public static PredicateBits of(List<Filter> filters, Schema schema) {
    List<Integer> ids =
        filters.stream().flatMap(filter -> filter.fieldIds().stream()).distinct().toList();
    return new PredicateBits(
        ids.stream().map(id -> Column.of(schema, id)).toList(),
        filters.stream()
            .map(
                filter ->
                    filter.map(
                        condition ->
                            new Condition(
                                ids.indexOf(condition.fieldId()),
                                condition.operation(),
                                condition.values())))
            .toList());
  }

  @Override
  public OrderKind kind() {
    return OrderKind.PREDICATE_BITS;
  }

  @Override
  public byte[] sortKey(@Nullable Value[] values) {
    int bits = 0;
    for (int i = 0; i < predicates.size(); i++) {
      bits |= predicates.get(i).passes(values) ? 1 << (MAX_BITS - 1 - i) : 0;
    }
    return Ints.toByteArray(bits);
  }

  @Override
  public Order withColumns(UnaryOperator<Column> current) {
    return new PredicateBits(columns.stream().map(current).toList(), predicates);
  }
}
