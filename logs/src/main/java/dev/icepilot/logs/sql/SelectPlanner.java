package dev.icepilot.logs.sql;

import com.google.common.collect.Iterables;
import dev.icepilot.logs.plan.Expr;
import dev.icepilot.logs.plan.Expr.Call;
import dev.icepilot.logs.plan.NamedRelation;
import dev.icepilot.logs.plan.NamedRelation.Output;
import dev.icepilot.logs.plan.PlanNode;
import dev.icepilot.logs.tree.SelectItem;
import dev.icepilot.logs.tree.SqlExpression;
import dev.icepilot.logs.tree.SqlExpression.FunctionCall;
import dev.icepilot.logs.tree.SqlExpression.Name;
import dev.icepilot.logs.tree.SqlExpression.Operator;
import dev.icepilot.logs.tree.SqlExpression.Subquery;
import dev.icepilot.logs.tree.SqlRelation;
import dev.icepilot.logs.tree.SqlRelation.Grouping;
import dev.icepilot.logs.tree.SqlRelation.Select;
import dev.icepilot.logs.tree.SqlRelation.SortKey;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds the plan of one SELECT, clause by clause in the order in which they take effect. */
final class SelectPlanner {
  /**
   * Each gives as many columns as its argument has parts, so the places of later ones are not
   * known.
   */
  private static final Set<String> OF_SEVERAL_COLUMNS =
      Set.of(
          "explode",
          "explode_outer",
          "inline",
          "inline_outer",
          "json_tuple",
          "posexplode",
          "posexplode_outer",
          "stack");

  private final SqlQueryPlanner planner;
  private final Select select;
  private final NamedRelation from;
  private final NameScope scope;
  private final List<Set<Expr>> windows = new ArrayList<>();
  private final ExprTranslator translator;
  private PlanNode plan;
  private boolean open;

  SelectPlanner(SqlQueryPlanner planner, Select select, NameScope outer) {
    this.planner = planner;
    this.select = select;
    from = planner.relation(select.from(), outer);
    scope = outer.inside(from);
    translator = translator(scope);
    plan = from.node();
  }

  private ExprTranslator translator(NameScope names) {
    return planner.translator(names, keys -> windows.add(new HashSet<>(keys)));
  }

  NamedRelation read(List<SortKey> order, @Nullable SqlExpression limit) {
    if (select.where() != null) {
      addWhere(select.where(), planner.translator(scope.orElse(aliases()), unused -> {}));
    }
    List<Output> outputs = outputs();
    Grouping grouping = select.grouping();
    group(grouping, outputs);

    // Spark's HAVING may name an alias, so a name that is also a column is treated as unknown.
    List<Output> aliased = new ArrayList<>();
    for (Output output : select.items().isEmpty() ? List.<Output>of() : outputs) {
      Optional<Expr> column = from.resolve(List.of(output.name()));
      if (!column.equals(Optional.of(output.expr()))) {
        aliased.add(
            column.isEmpty() && !from.open()
                ? output
                : Output.of(output.name(), output.expr().opaque()));
      }
    }
    NameScope withAliases = scope.inside(new NamedRelation(PlanNode.Union.NOTHING, aliased, false));
    if (grouping.having() != null) {
      plan = new PlanNode.Where(plan, translator(withAliases).of(grouping.having()).markRead());
    }
    planner.markRead(select.alsoRead(), scope);
    List<Expr> keys =
        order.stream().map(key -> translator(withAliases).of(key.value()).markRead()).toList();
    Expr qualify =
        select.qualify() == null ? null : translator(withAliases).of(select.qualify()).markRead();
    windows.forEach(partition -> plan = new PlanNode.Barrier(plan, partition));
    if (qualify != null) {
      plan = new PlanNode.Where(plan, qualify);
    }
    if (limit != null) {
      Expr rows = translator.of(limit);
      plan.limit(
          rows, keys.isEmpty() ? null : keys.get(0), !order.isEmpty() && order.get(0).descending());
      plan = PlanNode.Barrier.closed(plan);
    } else if (!keys.isEmpty()) {
      plan.needAllRows();
    }
    return new NamedRelation(plan, outputs, open);
  }

  /** Snowflake's WHERE may name these. Their subqueries and windows are met with the outputs. */
  private NamedRelation aliases() {
    ExprTranslator quiet =
        new ExprTranslator(scope::resolve, scope.literal(), unused -> {}, unused -> {});
    List<Output> aliases = new ArrayList<>();
    for (SelectItem item : select.items()) {
      if (item instanceof SelectItem.Value value && value.aliases().size() == 1) {
        aliases.add(Output.of(value.aliases().get(0), quiet.of(value.expression())));
      }
    }
    return new NamedRelation(PlanNode.Union.NOTHING, aliases, false);
  }

  private List<Output> outputs() {
    if (select.items().isEmpty()) {
      open = from.open();
      return from.outputs();
    }
    List<Output> outputs = new ArrayList<>();
    for (SelectItem item : select.items()) {
      outputs.addAll(
          item instanceof SelectItem.Star star ? star(star) : value((SelectItem.Value) item));
    }
    return outputs;
  }

  private List<Output> value(SelectItem.Value item) {
    Expr expr = translator.of(item.expression());
    if (item.aliases().size() > 1) {
      return item.aliases().stream().map(alias -> Output.of(alias, expr.opaque())).toList();
    }
    if (item.aliases().isEmpty()
        && item.expression() instanceof FunctionCall call
        && OF_SEVERAL_COLUMNS.contains(call.name())) {
      open = true;
      // Without an argument it stands for a star that is not understood.
      return call.arguments().isEmpty()
          ? from.outputs().stream().map(output -> Output.of("", output.expr())).toList()
          : List.of(Output.of("", expr));
    }
    List<String> names =
        item.aliases().isEmpty() && item.expression() instanceof Name name
            ? name.path()
            : item.aliases();
    return List.of(Output.of(names.isEmpty() ? "" : names.get(names.size() - 1), expr));
  }

  private List<Output> star(SelectItem.Star star) {
    List<Output> columns = new ArrayList<>(from.star(star.of()));
    open |= from.open() || columns.isEmpty();
    columns.removeIf(column -> star.except().stream().anyMatch(column.name()::equalsIgnoreCase));
    for (SelectItem.Value replacement : star.replaced()) {
      for (Output replaced : value(replacement)) {
        columns.replaceAll(
            column -> column.name().equalsIgnoreCase(replaced.name()) ? replaced : column);
      }
    }
    return star.aliases().isEmpty()
        ? columns
        : new NamedRelation(PlanNode.Union.NOTHING, columns, from.open())
            .withAlias("", star.aliases())
            .star(List.of());
  }

  private void group(Grouping grouping, List<Output> outputs) {
    List<Expr> keys = grouping.keys().stream().map(key -> translator.of(key).markRead()).toList();
    // A key without columns is a number or ALL, and stands for outputs.
    if (grouping.distinct() || keys.stream().anyMatch(key -> key.columns().isEmpty())) {
      outputs.forEach(output -> output.expr().markRead());
    }
    boolean grouped = grouping.distinct() || !keys.isEmpty();
    if (grouped) {
      // A bare column among the outputs must be a key, so keys that go by number are found too.
      PlanNode.group(Stream.concat(keys.stream(), outputs.stream().map(Output::expr)).toList());
    }
    if (grouped || outputs.stream().anyMatch(output -> output.expr().has(Call.AGGREGATE))) {
      plan.needAllRows();
    }
    // A subtotal has nulls where its rows had values.
    if (grouping.subtotals()) {
      plan = PlanNode.Barrier.closed(plan);
    }
  }

  /** Adds a WHERE condition. A subquery that every row must match becomes a join. */
  private void addWhere(SqlExpression condition, ExprTranslator withAliases) {
    String operator = condition instanceof Operator known ? known.name() : "";
    List<SqlExpression> operands =
        condition instanceof Operator known ? known.operands() : List.of();
    SqlRelation subquery =
        Iterables.getLast(operands, null) instanceof Subquery last ? last.query() : null;
    if (operator.equals(Call.AND) && hasSubquery(condition)) {
      operands.forEach(operand -> addWhere(operand, withAliases));
    } else if (subquery != null && operator.equals("in") && operands.size() == 2) {
      semiJoin(planner.relation(subquery, scope), withAliases.of(operands.get(0)));
    } else if (subquery != null && operator.equals("=")) {
      semiJoin(planner.relation(subquery, scope).behindBarrier(), withAliases.of(operands.get(0)));
    } else if (subquery != null && operator.equals("exists")) {
      NamedRelation found = planner.relation(subquery, scope);
      plan = PlanNode.Join.inner(plan, found.node(), correlation(subquery, found));
    } else {
      Expr test = withAliases.of(condition).markRead();
      plan = new PlanNode.Where(plan, test);
      // A random sample may need every row to reach a limit.
      if (test.has("rand") || test.has("random")) {
        plan.needAllRows();
      }
    }
  }

  private void semiJoin(NamedRelation build, Expr probe) {
    build.outputs().forEach(output -> output.expr().markRead());
    Expr only =
        build.outputs().size() == 1 && !build.open() ? build.outputs().get(0).expr() : Call.UNKNOWN;
    Expr key = only.isColumn() || only.equals(Call.UNKNOWN_COLUMN) ? only : Call.SUBQUERY_RESULT;
    plan = PlanNode.Join.inner(plan, build.node(), Expr.call("=", probe.markRead(), key));
  }

  /** What must hold for a subquery to have a row. With an aggregate, it may have one regardless. */
  private static Expr correlation(SqlRelation query, NamedRelation found) {
    boolean plain =
        query instanceof Select inner
            && inner.grouping().having() == null
            && inner.grouping().keys().isEmpty()
            && inner.qualify() == null
            && !inner.items().isEmpty()
            && found.outputs().stream().noneMatch(output -> output.expr() instanceof Call);
    List<Expr> conditions = new ArrayList<>();
    for (PlanNode step = found.node();
        plain && step instanceof PlanNode.Where where;
        step = where.input()) {
      conditions.add(where.condition());
    }
    return new Call(Call.AND, conditions);
  }

  private static boolean hasSubquery(SqlExpression expression) {
    return expression instanceof Subquery
        || (expression instanceof Operator operator
            && operator.operands().stream().anyMatch(SelectPlanner::hasSubquery));
  }
}
