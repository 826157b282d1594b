package dev.icepilot.core.workload;

import dev.icepilot.core.value.Value;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.expressions.Expressions;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a scan may need, as AND and OR over conditions on single columns. There is no NOT,
 * so putting {@link #always} in place of any part can only widen a filter.
 */
public sealed interface Filter permits Filter.And, Filter.Or, Condition {

  /** All of the parts hold. */
  record And(List<Filter> parts) implements Filter {}

  /** At least one of the parts holds. */
  record Or(List<Filter> parts) implements Filter {}

  static Filter always() {
    return new And(List.of());
  }

  static Filter never() {
    return new Or(List.of());
  }

  static Filter and(List<Filter> parts) {
    Set<Filter> flat = new LinkedHashSet<>();
    parts.forEach(part -> flat.addAll(part instanceof And and ? and.parts() : List.of(part)));
    if (flat.contains(never())) {
      return never();
    }
    return flat.size() == 1 ? flat.iterator().next() : new And(List.copyOf(flat));
  }

  static Filter or(List<Filter> parts) {
    Set<Filter> flat = new LinkedHashSet<>();
    parts.forEach(part -> flat.addAll(part instanceof Or or ? or.parts() : List.of(part)));
    if (flat.contains(always())) {
      return always();
    }
    return flat.size() == 1 ? flat.iterator().next() : new Or(List.copyOf(flat));
  }

  /** Widens to true every condition that fails the test. */
  default Filter keeping(Predicate<Condition> test) {
    return map(condition -> test.test(condition) ? condition : always());
  }

  default Filter map(Function<Condition, Filter> replacement) {
    if (this instanceof And and) {
      return and(and.parts().stream().map(part -> part.map(replacement)).toList());
    }
    if (this instanceof Or or) {
      return or(or.parts().stream().map(part -> part.map(replacement)).toList());
    }
    return replacement.apply((Condition) this);
  }

  /** Whether a row passes, whose values are indexed as the conditions name their columns. */
  default boolean passes(@Nullable Value[] row) {
    boolean all = this instanceof And;
    List<Filter> parts = all ? ((And) this).parts() : ((Or) this).parts();
    for (int i = 0; i < parts.size(); i++) {
      if (parts.get(i).passes(row) != all) {
        return !all;
      }
    }
    return all;
  }

  /** For a filter on one column: whether a null passes. */
  default boolean passesNull() {
    return !map(condition -> condition.operation() == Operation.IS_NULL ? always() : never())
        .equals(never());
  }

  /** What the filter implies about one column alone. */
  default Filter on(int fieldId) {
    return keeping(condition -> condition.fieldId() == fieldId);
  }

  default List<Condition> conditions() {
    if (this instanceof Condition condition) {
      return List.of(condition);
    }
    List<Filter> parts = this instanceof And and ? and.parts() : ((Or) this).parts();
    return parts.stream().flatMap(part -> part.conditions().stream()).toList();
  }

  /** Iceberg's form, by the schema's names. */
  default Expression toExpression(Schema schema) {
    return this instanceof And and
        ? and.parts().stream()
            .map(part -> part.toExpression(schema))
            .reduce(Expressions.alwaysTrue(), Expressions::and)
        : ((Or) this)
            .parts().stream()
                .map(part -> part.toExpression(schema))
                .reduce(Expressions.alwaysFalse(), Expressions::or);
  }

  default long literalBytes() {
    return conditions().stream()
        .flatMap(condition -> condition.values().stream())
        .mapToLong(value -> value.bytes().length)
        .sum();
  }

  /** The filtered columns, in ascending order. */
  default List<Integer> fieldIds() {
    return conditions().stream().map(Condition::fieldId).distinct().sorted().toList();
  }
}
