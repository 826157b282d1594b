package dev.icepilot.core.reads;

import io.trino.sql.tree.AllColumns;
import io.trino.sql.tree.ComparisonExpression;
import io.trino.sql.tree.ExistsPredicate;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.GroupBy;
import io.trino.sql.tree.GroupingElement;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.InPredicate;
import io.trino.sql.tree.LogicalExpression;
import io.trino.sql.tree.LongLiteral;
import io.trino.sql.tree.Node;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.QuerySpecification;
import io.trino.sql.tree.SelectItem;
import io.trino.sql.tree.SimpleGroupBy;
import io.trino.sql.tree.SingleColumn;
import io.trino.sql.tree.SubqueryExpression;
import io.trino.sql.tree.WindowDefinition;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Lowers one SELECT, clause by clause in the order in which they take effect. */
final class SelectReader {
  private final QueryReader reader;
  private final QuerySpecification select;
  private final Relation from;
  private final Scope scope;
  private final List<Set<Term>> windows = new ArrayList<>();
  private final Terms terms;
  private Rel rel;

  SelectReader(QueryReader reader, QuerySpecification select, Scope outer) {
    this.reader = reader;
    this.select = select;
    from =
        select
            .getFrom()
            .map(node -> reader.relation(node, outer))
            .orElse(new Relation(Rel.Union.NOTHING, List.of(), false));
    scope = outer.inside(from);
    terms = reader.terms(scope, keys -> windows.add(new HashSet<>(keys)));
    rel = from.rel();
  }

  Relation read() {
    select.getWhere().ifPresent(this::restrict);
    List<Relation.Output> outputs = new ArrayList<>();
    boolean open = false;
    for (SelectItem item : select.getSelect().getSelectItems()) {
      if (item instanceof SingleColumn column) {
        String name =
            column
                .getAlias()
                .map(Identifier::getValue)
                .orElse(
                    Terms.path(column.getExpression()).stream().reduce("", (first, last) -> last));
        outputs.add(Relation.Output.of(name, terms.of(column.getExpression())));
      } else {
        List<Relation.Output> star =
            from.star(((AllColumns) item).getTarget().map(Terms::path).orElse(List.of()));
        outputs.addAll(renamed(star, ((AllColumns) item).getAliases()));
        open |= from.open() || star.isEmpty();
      }
    }
    List<GroupingElement> groups =
        select.getGroupBy().map(GroupBy::getGroupingElements).orElse(List.of());
    groups.forEach(group -> reader.readWithin(group, scope));
    if (select.getSelect().isDistinct()
        || groups.stream()
            .flatMap(group -> group.getExpressions().stream())
            .anyMatch(LongLiteral.class::isInstance)) {
      outputs.forEach(output -> output.term().used());
    }
    if (select.getSelect().isDistinct() || !groups.isEmpty()) {
      noteGrouping(groups, outputs);
    }
    // A subtotal has nulls where its rows had values.
    if (!groups.stream().allMatch(SimpleGroupBy.class::isInstance)) {
      rel = Rel.Fence.closed(rel);
    }
    // Spark's HAVING may name an alias, so a name that is both says nothing.
    Relation aliases =
        new Relation(
            Rel.Union.NOTHING,
            outputs.stream()
                .filter(
                    output ->
                        !from.resolve(List.of(output.name())).equals(Optional.of(output.term())))
                .map(output -> Relation.Output.of(output.name(), output.term().opaque()))
                .toList(),
            false);
    select
        .getHaving()
        .ifPresent(
            having ->
                rel =
                    new Rel.Where(
                        rel, reader.terms(scope.inside(aliases), unused -> {}).of(having).used()));
    select.getWindows().forEach(window -> readWindow(window, aliases));
    select.getOrderBy().ifPresent(order -> reader.readWithin(order, scope.inside(aliases)));
    windows.forEach(keys -> rel = new Rel.Fence(rel, keys));
    if (select.getLimit().isPresent() || select.getOffset().isPresent()) {
      rel = Rel.Fence.closed(rel);
    }
    return new Relation(rel, outputs, open);
  }

  /** A bare column among the outputs must be a key, so keys that go by number are found too. */
  private void noteGrouping(List<GroupingElement> groups, List<Relation.Output> outputs) {
    Stream<Term> named =
        groups.stream()
            .flatMap(group -> group.getExpressions().stream())
            .map(Terms::path)
            .filter(path -> !path.isEmpty())
            .flatMap(path -> from.resolve(path).stream());
    Rel.group(Stream.concat(named, outputs.stream().map(Relation.Output::term)).toList());
  }

  private List<Relation.Output> renamed(List<Relation.Output> star, List<Identifier> names) {
    return names.isEmpty()
        ? star
        : new Relation(Rel.Union.NOTHING, star, from.open())
            .called("", names.stream().map(Identifier::getValue).toList())
            .star(List.of());
  }

  /** QUALIFY comes as a window. It filters no table, and its own windows stop other conditions. */
  private void readWindow(WindowDefinition window, Relation aliases) {
    if (!window.getName().getValue().equals(Loosening.QUALIFY)) {
      reader.readWithin(window.getWindow(), scope);
      return;
    }
    Terms inner = reader.terms(scope.inside(aliases), keys -> windows.add(new HashSet<>(keys)));
    window
        .getWindow()
        .getOrderBy()
        .orElseThrow()
        .getSortItems()
        .forEach(item -> inner.of(item.getSortKey()).used());
  }

  /** A subquery that every row must find a match in is as good as a join. */
  private void restrict(Expression condition) {
    if (condition instanceof LogicalExpression and
        && and.getOperator() == LogicalExpression.Operator.AND
        && hasSubquery(and)) {
      and.getTerms().forEach(this::restrict);
    } else if (condition instanceof InPredicate in
        && in.getValueList() instanceof SubqueryExpression subquery) {
      match(in.getValue(), reader.query(subquery.getQuery(), scope));
    } else if (condition instanceof ComparisonExpression equality
        && equality.getOperator() == ComparisonExpression.Operator.EQUAL
        && equality.getRight() instanceof SubqueryExpression subquery) {
      Relation single = reader.query(subquery.getQuery(), scope);
      match(equality.getLeft(), single.over(Rel.Fence.closed(single.rel())));
    } else if (condition instanceof ExistsPredicate exists
        && exists.getSubquery() instanceof SubqueryExpression subquery) {
      Relation found = reader.query(subquery.getQuery(), scope);
      rel = Rel.Join.inner(rel, found.rel(), correlation(subquery.getQuery(), found));
    } else {
      rel = new Rel.Where(rel, terms.of(condition).used());
    }
  }

  private void match(Expression needle, Relation haystack) {
    haystack.outputs().forEach(output -> output.term().used());
    rel =
        Rel.Join.inner(
            rel,
            haystack.rel(),
            Term.call(
                "=",
                terms.of(needle).used(),
                haystack.outputs().size() == 1 && !haystack.open()
                    ? haystack.outputs().get(0).term()
                    : Term.Call.UNKNOWN));
  }

  /** What must hold for a subquery to have a row. With an aggregate, it may have one regardless. */
  private static Term correlation(Query query, Relation found) {
    boolean plain =
        query.getQueryBody() instanceof QuerySpecification inner
            && inner.getHaving().isEmpty()
            && inner.getOrderBy().isEmpty()
            && inner.getGroupBy().isEmpty()
            && found.outputs().stream().noneMatch(output -> output.term() instanceof Term.Call);
    List<Term> conditions = new ArrayList<>();
    for (Rel step = found.rel(); plain && step instanceof Rel.Where where; step = where.input()) {
      conditions.add(where.condition());
    }
    return new Term.Call(Term.Call.AND, conditions);
  }

  private static boolean hasSubquery(Node node) {
    return node instanceof SubqueryExpression
        || node.getChildren().stream().anyMatch(SelectReader::hasSubquery);
  }
}
