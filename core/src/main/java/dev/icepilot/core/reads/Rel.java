package dev.icepilot.core.reads;

import com.google.common.collect.Iterables;
import com.google.common.collect.Multimaps;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;

/**
 * As much of a query's shape as decides where a condition may be pushed. Projections and groupings
 * need no node: terms name the columns of tables, and no condition on an aggregate is understood.
 */
sealed interface Rel {

  List<Rel> inputs();

  /** Whether a column comes from this relation. */
  default boolean provides(Term column) {
    return (column instanceof Term.Ref ref && ref.table().equals(this))
        || (this instanceof Union union && union.outputs.contains(column))
        || inputs().stream().anyMatch(input -> input.provides(column));
  }

  /** Notes a grouping in each table that has a column among its keys, and no earlier grouping. */
  static void group(List<Term> keys) {
    Multimaps.index(Iterables.filter(keys, Term.Ref.class), Term.Ref::table)
        .asMap()
        .forEach(
            (table, columns) -> {
              if (table.grouped.isEmpty()) {
                columns.forEach(column -> table.grouped.add(column.field().fieldId()));
              }
            });
  }

  /** One appearance of a table, with what has been found out about it so far. */
  final class Table implements Rel {
    final Tables.Named source;
    final SortedSet<Integer> used = new TreeSet<>();
    final SortedSet<Integer> grouped = new TreeSet<>();

    /** All that has been pushed down to it. */
    final List<Term> conjuncts = new ArrayList<>();

    /** What an engine's plan says that the scan was given. */
    final List<Term> planned = new ArrayList<>();

    Table(Tables.Named source) {
      this.source = source;
    }

    Schema schema() {
      return source.found().schema();
    }

    /** A list or a map is one column, and a struct is its fields. */
    void use(Types.NestedField field) {
      if (field.type().isStructType()) {
        field.type().asStructType().fields().forEach(this::use);
      } else {
        used.add(field.fieldId());
      }
    }

    @Override
    public List<Rel> inputs() {
      return List.of();
    }
  }

  /** The rows that pass a condition. */
  record Where(Rel input, Term condition) implements Rel {
    @Override
    public List<Rel> inputs() {
      return List.of(input);
    }
  }

  /** A join, which may keep the rows of either side that find no match. */
  record Join(Rel left, Rel right, Term on, boolean keepsLeft, boolean keepsRight) implements Rel {
    static Join inner(Rel left, Rel right, Term on) {
      return new Join(left, right, on, false, false);
    }

    @Override
    public List<Rel> inputs() {
      return List.of(left, right);
    }
  }

  /**
   * A step whose result for one row depends on others, as with LIMIT or a window.
   *
   * @param open the columns on which a condition may still pass, those that partition a window
   */
  record Fence(Rel input, Set<Term> open) implements Rel {
    static Fence closed(Rel input) {
      return new Fence(input, Set.of());
    }

    @Override
    public List<Rel> inputs() {
      return List.of(input);
    }
  }

  /** A union, an intersection or a difference. A condition passes into every branch of each. */
  record Union(List<Rel> inputs, List<Term.Merged> outputs) implements Rel {
    /** Rows that come from no table that we know. */
    static final Rel NOTHING = new Union(List.of(), List.of());
  }
}
