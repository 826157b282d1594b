package dev.icepilot.logs.sql;

import com.google.common.base.Splitter;
import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.InputException;
import dev.icepilot.api.catalog.TableResolver;
import dev.icepilot.api.engine.SqlDialect;
import dev.icepilot.api.scan.ScanPurpose;
import dev.icepilot.logs.filter.QueryTemplate;
import dev.icepilot.logs.parser.StatementParser;
import dev.icepilot.logs.plan.Expr;
import dev.icepilot.logs.plan.Expr.Call;
import dev.icepilot.logs.plan.NamedRelation;
import dev.icepilot.logs.plan.NamedRelation.Output;
import dev.icepilot.logs.plan.PlanNode;
import dev.icepilot.logs.plan.QueryTableResolver;
import dev.icepilot.logs.plan.TemporaryView;
import dev.icepilot.logs.tree.SqlExpression;
import dev.icepilot.logs.tree.SqlRelation;
import dev.icepilot.logs.tree.SqlRelation.Aliased;
import dev.icepilot.logs.tree.SqlRelation.Join;
import dev.icepilot.logs.tree.SqlRelation.JoinType;
import dev.icepilot.logs.tree.SqlRelation.Opaque;
import dev.icepilot.logs.tree.SqlRelation.Ordered;
import dev.icepilot.logs.tree.SqlRelation.Select;
import dev.icepilot.logs.tree.SqlRelation.SetOperation;
import dev.icepilot.logs.tree.SqlRelation.Table;
import dev.icepilot.logs.tree.SqlRelation.With;
import dev.icepilot.logs.tree.SqlStatement;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Builds a query template from a syntax tree. {@link SelectPlanner} handles each SELECT in it. */
public final class SqlQueryPlanner {
  /** CTEs and views that name one another can multiply without end. */
  private static final int MAX_RELATIONS = 5000;

  private static final int MAX_VIEW_DEPTH = 20;

  private final QueryTableResolver catalog;
  private final boolean writes;
  private final List<PlanNode.Table> tables = new ArrayList<>();
  private final List<PlanNode> roots = new ArrayList<>();
  private int relations;
  private int viewDepth;
  private TemporaryView enclosingView = QueryTableResolver.SEES_ALL;

  private SqlQueryPlanner(QueryTableResolver catalog, boolean writes) {
    this.catalog = catalog;
    this.writes = writes;
  }

  public static QueryTemplate read(
      SqlStatement statement, QueryTableResolver catalog, String namespace) {
    SqlQueryPlanner planner = new SqlQueryPlanner(catalog, statement.writes());
    planner.addRoot(
        planner.relation(
            statement.query(),
            new NameScope(List.of(), Map.of(), Expr.Placeholder::new, namespace)));
    return new QueryTemplate(planner.tables, planner.roots, false);
  }

  /** Adds a relation of which the query needs every row. */
  void addRoot(NamedRelation relation) {
    relation.outputs().forEach(output -> output.expr().markRead());
    roots.add(relation.node());
  }

  NamedRelation relation(SqlRelation node, NameScope scope) {
    if (++relations > MAX_RELATIONS) {
      throw new InputException(
          "the SQL is too large: with its CTEs and views written out, it has over "
              + HumanReadable.count(MAX_RELATIONS, "relation"));
    }
    if (node instanceof Select select) {
      return new SelectPlanner(this, select, scope).read(List.of(), null);
    }
    if (node instanceof Ordered ordered) {
      Select select =
          ordered.input() instanceof Select own ? own : Select.of(ordered.input(), null, List.of());
      return new SelectPlanner(this, select, scope).read(ordered.keys(), ordered.limit());
    }
    if (node instanceof Table table) {
      return table(table, scope);
    }
    if (node instanceof Aliased aliased) {
      return relation(aliased.input(), scope).withAlias(aliased.alias(), aliased.columns());
    }
    if (node instanceof With with) {
      return relation(with.body(), scope.with(with));
    }
    if (node instanceof Join join) {
      return join(join, scope);
    }
    return node instanceof SetOperation operation
        ? new SetOperationPlanner(this, operation, scope).read()
        : opaque((Opaque) node, scope);
  }

  /** Returns a translator for a scope, which adds each subquery that it meets as a root. */
  ExprTranslator translator(NameScope scope, Consumer<List<Expr>> windows) {
    return new ExprTranslator(
        scope::resolve, scope.literal(), subquery -> addRoot(relation(subquery, scope)), windows);
  }

  /** Records the columns and tables that expressions read, where nothing more is understood. */
  void markRead(List<SqlExpression> expressions, NameScope scope) {
    expressions.forEach(expression -> translator(scope, unused -> {}).of(expression).markRead());
  }

  private NamedRelation opaque(Opaque step, NameScope outer) {
    NameScope scope = outer;
    for (SqlRelation input : step.inputs()) {
      NamedRelation rows = relation(input, outer);
      addRoot(rows);
      scope = scope.inside(rows);
    }
    markRead(step.expressions(), scope);
    return NamedRelation.UNKNOWN;
  }

  private NamedRelation table(Table table, NameScope scope) {
    // BigQuery puts a whole name in one pair of quotes.
    List<String> name =
        table.name().size() > 2
            ? table.name()
            : Splitter.on('.').splitToList(String.join(".", table.name()));
    if (name.contains("")) {
      catalog.noteUnnamed();
      return NamedRelation.UNKNOWN;
    }
    String last = name.get(name.size() - 1);
    NameScope.Cte cte = name.size() == 1 ? scope.ctes().get(last.toLowerCase(Locale.ROOT)) : null;
    if (cte != null) {
      Aliased definition = cte.definition();
      if (definition == null) {
        return NamedRelation.UNKNOWN;
      }
      NamedRelation body = relation(definition, cte.scope());
      return cte.recursive() ? body.behindBarrier() : body;
    }
    QueryTableResolver.Source source =
        catalog.find(name, scope.namespace(), enclosingView).orElse(null);
    if (source instanceof QueryTableResolver.CatalogTable named) {
      PlanNode.Table node = new PlanNode.Table(named);
      node.purpose =
          writes && !table.purpose().changesRows() ? ScanPurpose.WRITE_SOURCE : table.purpose();
      tables.add(node);
      return NamedRelation.of(node);
    }
    return source instanceof QueryTableResolver.VisibleView defined
        ? view(defined, last)
        : NamedRelation.UNKNOWN;
  }

  private NamedRelation view(QueryTableResolver.VisibleView defined, String name) {
    TableResolver.View view = defined.view();
    if (++viewDepth > MAX_VIEW_DEPTH) {
      throw new InputException(
          "the view " + name + " is nested over " + MAX_VIEW_DEPTH + " deep, or names itself");
    }
    TemporaryView outer = enclosingView;
    enclosingView = defined.sees();
    NamedRelation body =
        new StatementParser(view.sql(), view.spark() ? SqlDialect.SPARK : null)
            .read(
                (normalized, parse) -> {
                  NameScope scope =
                      new NameScope(
                          List.of(),
                          Map.of(),
                          number -> new Expr.Constant(normalized.literal(number)),
                          view.namespace());
                  return parse
                      .get()
                      .map(statement -> relation(statement.query(), scope))
                      .orElse(NamedRelation.UNKNOWN);
                });
    enclosingView = outer;
    viewDepth--;
    return body.withAlias(name, view.columns());
  }

  private NamedRelation join(Join join, NameScope scope) {
    // The right side's rows are needed in a semi join as in an inner one, and in an anti join as in
    // a left one.
    boolean semi = join.type() == JoinType.SEMI || join.type() == JoinType.ANTI;
    boolean keepsLeft =
        EnumSet.of(JoinType.LEFT, JoinType.FULL, JoinType.ANTI).contains(join.type());
    boolean keepsRight = join.type() == JoinType.RIGHT || join.type() == JoinType.FULL;
    NamedRelation left = relation(join.left(), scope);
    SqlRelation joined = join.right() instanceof Aliased aliased ? aliased.input() : join.right();
    NamedRelation right;
    // BigQuery unnests a list that is named like a table.
    if (joined instanceof Table table
        && table.name().size() > 1
        && left.resolve(table.name()).orElse(null) instanceof Expr.ColumnRef list
        && list.field().type().isListType()) {
      list.markRead();
      right = NamedRelation.UNKNOWN;
    } else {
      right =
          relation(
              join.right(),
              join.lateral() || joined instanceof Opaque ? scope.inside(left) : scope);
    }

    List<String> using = new ArrayList<>(join.criteria().using());
    if (join.criteria().natural()) {
      left.star(List.of()).forEach(output -> using.add(output.name()));
      using.removeIf(name -> right.resolve(List.of(name)).isEmpty());
    }
    List<Expr> conditions = new ArrayList<>();
    List<Output> outputs = new ArrayList<>();
    for (String name : using) {
      Expr one = left.resolve(List.of(name)).orElse(Call.UNKNOWN_COLUMN);
      Expr other = right.resolve(List.of(name)).orElse(Call.UNKNOWN_COLUMN);
      conditions.add(Expr.call("=", one, other));
      Expr value =
          keepsLeft && keepsRight ? Expr.call(Call.OPAQUE, one, other) : keepsRight ? other : one;
      outputs.add(Output.of(name, value));
    }
    SqlExpression on = join.criteria().on();
    if (on != null) {
      NamedRelation both =
          new NamedRelation(
              PlanNode.Union.NOTHING,
              Stream.concat(left.outputs().stream(), right.outputs().stream()).toList(),
              left.open() || right.open());
      conditions.add(translator(scope.inside(both), unused -> {}).of(on));
    }
    List<Output> sides = new ArrayList<>((keepsRight ? left.padded() : left).outputs());
    if (!semi) {
      sides.addAll((keepsLeft ? right.padded() : right).outputs());
    }
    for (Output output : sides) {
      boolean starred =
          output.starred() && using.stream().noneMatch(output.name()::equalsIgnoreCase);
      outputs.add(new Output(output.qualifier(), output.name(), output.expr(), starred));
    }
    Expr condition = new Call(Call.AND, conditions).markRead();
    PlanNode node = new PlanNode.Join(left.node(), right.node(), condition, keepsLeft, keepsRight);
    return new NamedRelation(node, outputs, left.open() || (right.open() && !semi));
  }
}
