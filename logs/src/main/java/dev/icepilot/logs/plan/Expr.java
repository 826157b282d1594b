package dev.icepilot.logs.plan;

import dev.icepilot.logs.constant.SqlConstant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * An expression whose names are resolved, down to the columns of tables. Whatever is not understood
 * is a call like any other, and can only widen a filter.
 */
public sealed interface Expr {
  int MAX_PARTS = 64;

  /** A field of one appearance of a table. */
  record ColumnRef(PlanNode.Table table, Types.NestedField field) implements Expr {
    // A field's own hash covers its name and its whole type.
    @Override
    public int hashCode() {
      return 31 * table.hashCode() + field.fieldId();
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof ColumnRef ref
          && table.equals(ref.table)
          && field.fieldId() == ref.field.fieldId();
    }
  }

  /** A column of a union, which is a different expression in each branch. */
  final class UnionColumn implements Expr {
    final List<Expr> branches;
    final Set<UnionCoercion.Family> families;

    public UnionColumn(List<Expr> branches) {
      this.branches = branches;
      families = UnionCoercion.of(branches);
    }
  }

  /** A literal of a template, by its place among the query's literals. */
  record Placeholder(int number) implements Expr {}

  /** A literal whose value is at hand. */
  record Constant(SqlConstant value) implements Expr {}

  /** An operator or a function, by its name in lower case. */
  record Call(String name, List<Expr> args) implements Expr {
    public static final String AND = "and";
    public static final String OR = "or";
    public static final String NOT = "not";

    /**
     * Wraps what follows for one table from an OR over several. Spark works that out, and Trino
     * does not.
     */
    public static final String IMPLIED = "$implied";

    /**
     * Wraps a condition that may not be pushed further, on its way to the tables that it is about.
     */
    public static final String BLOCKED = "?blocked";

    /** Starts the name of a cast, which ends with the type. The type's sizes follow the value. */
    public static final String CAST = "cast ";

    /** The types of literals, which keep the digits and the zone that a cast may drop. */
    public static final String TIMESTAMP_LITERAL = "timestamp literal";

    public static final String DECIMAL_LITERAL = "decimal literal";

    /** Starts the name of an interval, which ends with its unit. */
    public static final String INTERVAL = "$interval ";

    /** Reads its arguments, and has a value that is not known. */
    public static final String OPAQUE = "?";

    /**
     * The same, for an aggregate or a window function. A test of one is no condition on a table.
     */
    public static final String AGGREGATE = "?aggregate";

    /** The same, for a subquery. */
    public static final String SUBQUERY = "?subquery";

    public static final Expr SUBQUERY_RESULT = new Call(SUBQUERY, List.of());

    public static final Expr UNKNOWN = new Call(OPAQUE, List.of());

    /** A column of a table that is not known, or must not be opened. */
    public static final Expr UNKNOWN_COLUMN = new Call(OPAQUE, List.of(UNKNOWN));

    /**
     * Follows the operands of a comparison of floating numbers that was under NOT, and so passes
     * NaN.
     */
    public static final Expr WAS_NEGATED = new Call("$negated", List.of());

    public static final Expr TRUE = new Call(AND, List.of());

    public boolean is(String other) {
      return name.equals(other);
    }

    public boolean isOpaque() {
      return name.startsWith(OPAQUE);
    }

    public boolean isJunction() {
      return is(AND) || is(OR);
    }
  }

  /** Holds if the probe equals the build side's value in some row that the query needs. */
  record SemiJoin(Expr probe, Expr build) implements Expr {}

  static Call call(String name, Expr... args) {
    return new Call(name, List.of(args));
  }

  default boolean isColumn() {
    return this instanceof ColumnRef || this instanceof UnionColumn;
  }

  /** Lists this expression and all inside it, except a build side, which belongs to another row. */
  default List<Expr> parts() {
    List<Expr> parts = new ArrayList<>(List.of(this));
    for (int i = 0; i < parts.size(); i++) {
      if (parts.get(i) instanceof Call call) {
        parts.addAll(call.args);
      } else if (parts.get(i) instanceof SemiJoin semiJoin) {
        parts.add(semiJoin.probe);
      }
    }
    return parts;
  }

  /** Whether it has a call of this name anywhere. */
  default boolean has(String name) {
    return parts().stream().anyMatch(part -> part instanceof Call call && call.is(name));
  }

  default List<Expr> columns() {
    return parts().stream().filter(Expr::isColumn).distinct().toList();
  }

  default Expr withColumns(UnaryOperator<Expr> replacement) {
    if (this instanceof Call call) {
      return new Call(
          call.name, call.args.stream().map(arg -> arg.withColumns(replacement)).toList());
    }
    if (this instanceof SemiJoin semiJoin) {
      return new SemiJoin(semiJoin.probe.withColumns(replacement), semiJoin.build);
    }
    return isColumn() ? replacement.apply(this) : this;
  }

  /** Makes a large expression opaque, since nested ones would double in size at each level. */
  default Expr bounded() {
    return parts().size() > MAX_PARTS ? opaque() : this;
  }

  /** Returns an expression that reads the same columns, and whose value is unknown. */
  default Expr opaque() {
    return new Call(has(Call.AGGREGATE) ? Call.AGGREGATE : Call.OPAQUE, columns());
  }

  /** Records that the query reads this expression's columns. */
  default Expr markRead() {
    for (Expr column : columns()) {
      if (column instanceof ColumnRef ref) {
        ref.table.use(ref.field);
      } else {
        ((UnionColumn) column).branches.forEach(Expr::markRead);
      }
    }
    return this;
  }
}
