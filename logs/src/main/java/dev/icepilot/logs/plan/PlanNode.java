package dev.icepilot.logs.plan;

import com.google.common.collect.Iterables;
import com.google.common.collect.Multimaps;
import dev.icepilot.api.scan.ScanPurpose;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * A node of a query plan, reduced to what decides where a condition may be pushed. Projections and
 * groupings need no node: expressions name the columns of tables, and no condition on an aggregate
 * is understood.
 */
public sealed interface PlanNode {

  List<PlanNode> inputs();

  /** Whether a column comes from this relation. */
  default boolean provides(Expr column) {
    return (column instanceof Expr.ColumnRef ref && ref.table().equals(this))
        || (this instanceof Union union && union.outputs.contains(column))
        || inputs().stream().anyMatch(input -> input.provides(column));
  }

  /** The table whose rows are this relation's, if only filters lie between. */
  private Optional<Table> soleTable() {
    return this instanceof Where where
        ? where.input.soleTable()
        : this instanceof Table table ? Optional.of(table) : Optional.empty();
  }

  /** Notes that no later LIMIT ends the scan of this relation early. */
  default void needAllRows() {
    soleTable().ifPresent(table -> table.readWhole = true);
  }

  /**
   * Notes that only so many of this relation's rows are needed.
   *
   * @param order the first key of ORDER BY, if there is one
   */
  default void limit(Expr rows, @Nullable Expr order, boolean descending) {
    soleTable()
        .filter(table -> !table.readWhole && (order == null || order instanceof Expr.ColumnRef))
        .ifPresent(table -> table.limit = new Limit(rows, (Expr.ColumnRef) order, descending));
  }

  /** A LIMIT, perhaps of the rows that come first by a column. */
  record Limit(Expr rows, Expr.@Nullable ColumnRef order, boolean descending) {}

  /** Notes a grouping in each table that has a column among its keys, and no earlier grouping. */
  static void group(List<Expr> keys) {
    Multimaps.index(Iterables.filter(keys, Expr.ColumnRef.class), Expr.ColumnRef::table)
        .asMap()
        .forEach(
            (table, columns) -> {
              if (table.grouped.isEmpty()) {
                columns.forEach(column -> table.grouped.add(column.field().fieldId()));
              }
            });
  }

  /** One appearance of a table, with what has been found out about it so far. */
  final class Table implements PlanNode {
    public final QueryTableResolver.CatalogTable source;
    public final SortedSet<Integer> used = new TreeSet<>();
    public final SortedSet<Integer> grouped = new TreeSet<>();

    /** All that has been pushed down to it. */
    public final List<Expr> conjuncts = new ArrayList<>();

    /** What an engine's plan says that the scan was given. */
    public final List<Expr> planned = new ArrayList<>();

    /** Conditions on its columns that stopped on their way down to it. */
    public final List<Expr> blocked = new ArrayList<>();

    public ScanPurpose purpose = ScanPurpose.QUERY;
    public @Nullable Limit limit;
    private boolean readWhole;

    public Table(QueryTableResolver.CatalogTable source) {
      this.source = source;
    }

    public Schema schema() {
      return source.found().schema();
    }

    /** A list or a map is one column, and a struct is its fields. */
    public void use(Types.NestedField field) {
      if (field.type().isStructType()) {
        field.type().asStructType().fields().forEach(this::use);
      } else {
        used.add(field.fieldId());
      }
    }

    @Override
    public List<PlanNode> inputs() {
      return List.of();
    }
  }

  /** The rows that pass a condition. */
  record Where(PlanNode input, Expr condition) implements PlanNode {
    @Override
    public List<PlanNode> inputs() {
      return List.of(input);
    }
  }

  /** A join, which may keep the rows of either side that find no match. */
  record Join(PlanNode left, PlanNode right, Expr on, boolean keepsLeft, boolean keepsRight)
      implements PlanNode {
    public static Join inner(PlanNode left, PlanNode right, Expr on) {
      return new Join(left, right, on, false, false);
    }

    @Override
    public List<PlanNode> inputs() {
      return List.of(left, right);
    }
  }

  /**
   * A step whose result for one row depends on others, as with LIMIT or a window.
   *
   * @param open the columns on which a condition may still pass, those that partition a window
   */
  record Barrier(PlanNode input, Set<Expr> open) implements PlanNode {
    public static Barrier closed(PlanNode input) {
      return new Barrier(input, Set.of());
    }

    @Override
    public List<PlanNode> inputs() {
      return List.of(input);
    }
  }

  /** A union, an intersection or a difference. A condition passes into every branch of each. */
  record Union(List<PlanNode> inputs, List<Expr.UnionColumn> outputs) implements PlanNode {
    /** Rows that come from no table that we know. */
    public static final PlanNode NOTHING = new Union(List.of(), List.of());
  }
}
