package dev.icepilot.logs.filter;

import dev.icepilot.api.scan.Scan;
import dev.icepilot.api.scan.UnpushedReason;
import dev.icepilot.logs.plan.Conjuncts;
import dev.icepilot.logs.plan.Expr;
import dev.icepilot.logs.plan.Expr.Call;
import dev.icepilot.logs.plan.Expr.ColumnRef;
import dev.icepilot.logs.plan.PlanNode;
import dev.icepilot.logs.plan.UnionCoercion;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds the conditions on a table that skip nothing whatever their literals, since they involve
 * more than the table's own rows.
 */
final class UnpushedConditionFinder {
  private UnpushedConditionFinder() {}

  static List<Scan.Unpushed> on(PlanNode.Table table) {
    List<Scan.Unpushed> notes = new ArrayList<>();
    table.conjuncts.stream()
        .flatMap(conjunct -> leftOut(table, conjunct))
        .filter(UnpushedConditionFinder::isCondition)
        .forEach(part -> note(table, part, reason((Call) part)).ifPresent(notes::add));
    for (Expr conjunct : table.blocked) {
      if (isCondition(conjunct) && !table.conjuncts.contains(conjunct)) {
        note(table, conjunct, UnpushedReason.BLOCKED).ifPresent(notes::add);
      }
    }
    return notes;
  }

  /** The largest parts of a condition that say nothing of this table alone. */
  private static Stream<Expr> leftOut(PlanNode.Table table, Expr condition) {
    if (Conjuncts.restrictTo(table, condition).equals(Call.TRUE)) {
      return Stream.of(condition);
    }
    return condition instanceof Call call && call.isJunction()
        ? call.args().stream().flatMap(part -> leftOut(table, part))
        : Stream.empty();
  }

  /** An equality of two tables' columns is a join, and a test of an aggregate is about groups. */
  private static boolean isCondition(Expr conjunct) {
    if (!(conjunct instanceof Call call)) {
      return false;
    }
    boolean ofColumns =
        call.is("=")
            && call.args().stream()
                .allMatch(
                    arg ->
                        arg.isColumn()
                            || UnionCoercion.isRetyped(arg)
                            || arg.equals(Call.UNKNOWN_COLUMN));
    return !ofColumns
        || (call.args().get(0) instanceof ColumnRef one
            && call.args().get(1) instanceof ColumnRef other
            && one.table().equals(other.table()));
  }

  private static Optional<Scan.Unpushed> note(
      PlanNode.Table table, Expr condition, UnpushedReason reason) {
    return columnsOutsideAggregates(condition)
        .filter(column -> column.table().equals(table))
        .findFirst()
        .map(
            column ->
                new Scan.Unpushed(column.field().fieldId(), ExprFormatter.of(condition), reason));
  }

  private static Stream<ColumnRef> columnsOutsideAggregates(Expr expr) {
    if (expr instanceof Call call) {
      return call.is(Call.AGGREGATE)
          ? Stream.empty()
          : call.args().stream().flatMap(UnpushedConditionFinder::columnsOutsideAggregates);
    }
    return expr instanceof ColumnRef column ? Stream.of(column) : Stream.empty();
  }

  private static UnpushedReason reason(Call condition) {
    if (condition.is(Call.OR)) {
      return UnpushedReason.OR;
    }
    if (condition.has(Call.SUBQUERY) || condition.has(Call.AGGREGATE)) {
      return UnpushedReason.SUBQUERY;
    }
    long sides =
        condition.args().stream()
            .filter(arg -> !arg.columns().isEmpty() || arg.parts().contains(Call.UNKNOWN_COLUMN))
            .count();
    if (sides > 1) {
      return condition.is("=") ? UnpushedReason.JOIN_KEY : UnpushedReason.OTHER_COLUMN;
    }
    // A name that no table has is a variable, or an alias.
    return condition.parts().contains(Call.UNKNOWN)
        ? UnpushedReason.UNKNOWN_VALUE
        : UnpushedReason.FUNCTION;
  }
}
