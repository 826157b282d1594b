package dev.icepilot.core.logs;

import dev.icepilot.core.value.Column;
import dev.icepilot.core.workload.Filter;
import io.trino.sql.tree.AliasedRelation;
import io.trino.sql.tree.ComparisonExpression;
import io.trino.sql.tree.CreateMaterializedView;
import io.trino.sql.tree.CreateView;
import io.trino.sql.tree.Delete;
import io.trino.sql.tree.Explain;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.Join;
import io.trino.sql.tree.JoinOn;
import io.trino.sql.tree.LogicalExpression;
import io.trino.sql.tree.Merge;
import io.trino.sql.tree.Node;
import io.trino.sql.tree.Prepare;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.QuerySpecification;
import io.trino.sql.tree.Relation;
import io.trino.sql.tree.SampledRelation;
import io.trino.sql.tree.Statement;
import io.trino.sql.tree.Table;
import io.trino.sql.tree.With;
import io.trino.sql.tree.WithQuery;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.expressions.Expression.Operation;
import org.jspecify.annotations.Nullable;

/**
 * Finds the tables that a statement reads. Each is filtered by the WHERE and ON clauses of the
 * SELECT that names it; nothing is pushed into a subquery or a CTE from outside.
 */
final class QueryWalker {
  private final Function<List<String>, Optional<TableResolver.Found>> tables;
  private final List<TableRead> reads = new ArrayList<>();

  QueryWalker(Function<List<String>, Optional<TableResolver.Found>> tables) {
    this.tables = tables;
  }

  List<TableRead> readsOf(Statement statement) {
    boolean readsNothing =
        statement instanceof Explain
            || statement instanceof CreateView
            || statement instanceof CreateMaterializedView
            || statement instanceof Prepare;
    if (!readsNothing) {
      walk(statement, Set.of());
    }
    return reads;
  }

  private void walk(Node node, Set<String> ctes) {
    if (node instanceof Query query) {
      Set<String> visible = new HashSet<>(ctes);
      query.getWith().ifPresent(with -> walkCtes(with, visible));
      query.getChildren().stream()
          .filter(child -> !(child instanceof With))
          .forEach(child -> walk(child, visible));
    } else if (node instanceof QuerySpecification select) {
      List<Restricted> sources =
          select.getFrom().map(from -> sources(from, ctes)).orElse(List.of());
      select.getWhere().ifPresent(where -> sources.forEach(source -> source.restrict(where)));
      sources.forEach(source -> add(source, sources, ReadColumns.of(source.source, select)));
      select.getChildren().stream()
          .filter(child -> !(child instanceof Relation))
          .forEach(child -> walk(child, ctes));
    } else if (node instanceof Table table) {
      sources(table, ctes)
          .forEach(source -> add(source, List.of(), ReadColumns.all(source.source)));
    } else if (node instanceof Delete delete) {
      delete.getWhere().ifPresent(where -> walk(where, ctes));
    } else if (node instanceof Merge merge) {
      walk(merge.getSource(), ctes);
    } else {
      node.getChildren().forEach(child -> walk(child, ctes));
    }
  }

  private void walkCtes(With with, Set<String> visible) {
    for (WithQuery cte : with.getQueries()) {
      String name = cte.getName().getValue().toLowerCase(Locale.ROOT);
      if (with.isRecursive()) {
        visible.add(name);
      }
      walk(cte.getQuery(), visible);
      visible.add(name);
    }
  }

  private List<Restricted> sources(Relation relation, Set<String> ctes) {
    if (relation instanceof Table table) {
      return source(table, null, ctes);
    }
    if (relation instanceof SampledRelation sampled) {
      return sources(sampled.getRelation(), ctes);
    }
    if (relation instanceof Join join) {
      return joined(join, ctes);
    }
    // An alias that renames the columns hides which is which.
    if (relation instanceof AliasedRelation aliased
        && aliased.getRelation() instanceof Table table
        && aliased.getColumnNames() == null) {
      return source(table, aliased.getAlias().getValue(), ctes);
    }
    relation.getChildren().forEach(child -> walk(child, ctes));
    return List.of();
  }

  private List<Restricted> source(Table table, @Nullable String alias, Set<String> ctes) {
    List<String> lowerCase = table.getName().getParts();
    if (lowerCase.size() == 1 && ctes.contains(lowerCase.get(0))) {
      return List.of();
    }
    List<String> name =
        table.getName().getOriginalParts().stream().map(Identifier::getValue).toList();
    return tables.apply(name).map(found -> new Restricted(new Source(found, alias))).stream()
        .toList();
  }

  private List<Restricted> joined(Join join, Set<String> ctes) {
    List<Restricted> left = sources(join.getLeft(), ctes);
    List<Restricted> right = sources(join.getRight(), ctes);
    boolean keepsLeft = join.getType() == Join.Type.LEFT || join.getType() == Join.Type.FULL;
    boolean keepsRight = join.getType() == Join.Type.RIGHT || join.getType() == Join.Type.FULL;
    // ON does not filter a side whose every row the join keeps.
    if (join.getCriteria().orElse(null) instanceof JoinOn on) {
      walk(on.getExpression(), ctes);
      left.stream()
          .filter(source -> !keepsLeft)
          .forEach(source -> source.restrict(on.getExpression()));
      right.stream()
          .filter(source -> !keepsRight)
          .forEach(source -> source.restrict(on.getExpression()));
    }
    left.forEach(source -> source.padded |= keepsRight);
    right.forEach(source -> source.padded |= keepsLeft);
    return Stream.concat(left.stream(), right.stream()).toList();
  }

  private void add(Restricted table, List<Restricted> neighbours, List<Integer> columns) {
    List<Source> filtered =
        neighbours.stream()
            .filter(other -> !other.equals(table) && other.isFiltered())
            .map(other -> other.source)
            .toList();
    List<Integer> joinColumns =
        table.conjuncts.stream()
            .flatMap(conjunct -> joinColumn(conjunct, table.source, filtered).stream())
            .distinct()
            .sorted()
            .toList();
    reads.add(new TableRead(table.source.table(), Filter.and(table.filters), columns, joinColumns));
  }

  private static Optional<Integer> joinColumn(
      Expression conjunct, Source source, List<Source> others) {
    if (!(conjunct instanceof ComparisonExpression equality)
        || equality.getOperator() != ComparisonExpression.Operator.EQUAL) {
      return Optional.empty();
    }
    Predicate<Expression> isOthers =
        side -> others.stream().anyMatch(other -> other.column(side).isPresent());
    return source
        .column(equality.getLeft())
        .filter(column -> isOthers.test(equality.getRight()))
        .or(
            () ->
                source
                    .column(equality.getRight())
                    .filter(column -> isOthers.test(equality.getLeft())))
        .map(Column::id);
  }

  /** A source, and what the clauses around it have asked of it so far. */
  private static final class Restricted {
    private final Source source;
    private final List<Filter> filters = new ArrayList<>();
    private final List<Expression> conjuncts = new ArrayList<>();

    /** Whether an outer join puts nulls in place of its missing rows. */
    private boolean padded;

    Restricted(Source source) {
      this.source = source;
    }

    void restrict(Expression clause) {
      Filter filter = new FilterTranslator(source).translate(clause);
      // Above such a join, IS NULL finds the missing rows, and to know those takes reading all.
      filters.add(
          padded
              ? filter.keeping(condition -> condition.operation() != Operation.IS_NULL)
              : filter);
      collectConjuncts(clause);
    }

    boolean isFiltered() {
      return !Filter.and(filters).equals(Filter.always());
    }

    private void collectConjuncts(Expression clause) {
      if (clause instanceof LogicalExpression logical
          && logical.getOperator() == LogicalExpression.Operator.AND) {
        logical.getTerms().forEach(this::collectConjuncts);
      } else {
        conjuncts.add(clause);
      }
    }
  }
}
