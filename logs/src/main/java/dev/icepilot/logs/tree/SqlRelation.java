package dev.icepilot.logs.tree;

import dev.icepilot.api.scan.ScanPurpose;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A query, or a part of one that gives rows. */
public sealed interface SqlRelation {

  /** A table, a view or a CTE. The name is empty if an expression computes it. */
  record Table(List<String> name, ScanPurpose purpose) implements SqlRelation {
    public Table(List<String> name) {
      this(name, ScanPurpose.QUERY);
    }
  }

  /** A relation under another name, and with new names for its columns if any are listed. */
  record Aliased(SqlRelation input, String alias, List<String> columns) implements SqlRelation {}

  /** A query with CTEs. */
  record With(List<Aliased> definitions, boolean recursive, SqlRelation body)
      implements SqlRelation {}

  /**
   * A SELECT.
   *
   * @param items none if the columns of FROM pass through, under their tables' names
   * @param alsoRead expressions of clauses that filter nothing, such as WINDOW
   */
  record Select(
      SqlRelation from,
      @Nullable SqlExpression where,
      List<SelectItem> items,
      Grouping grouping,
      @Nullable SqlExpression qualify,
      List<SqlExpression> alsoRead)
      implements SqlRelation {
    public static Select of(
        SqlRelation from, @Nullable SqlExpression where, List<SelectItem> items) {
      return new Select(from, where, items, Grouping.NONE, null, List.of());
    }
  }

  /**
   * The clauses of a SELECT that merge rows.
   *
   * @param subtotals whether there is a ROLLUP, a CUBE or GROUPING SETS
   */
  record Grouping(
      boolean distinct,
      List<SqlExpression> keys,
      boolean subtotals,
      @Nullable SqlExpression having) {
    public static final Grouping NONE = new Grouping(false, List.of(), false, null);
  }

  /**
   * ORDER BY and its relatives, and whatever keeps only some of the rows.
   *
   * @param limit how many are kept; null if all are
   */
  record Ordered(SqlRelation input, List<SortKey> keys, @Nullable SqlExpression limit)
      implements SqlRelation {
    /** Keeps rows that cannot be told, so that no filter on the result applies to the input. */
    public static SqlRelation someRowsOf(SqlRelation input) {
      return new Ordered(input, List.of(), SqlExpression.Constant.UNKNOWN);
    }
  }

  /** One key of an order. */
  record SortKey(SqlExpression value, boolean descending) {}

  /** How a join treats the rows that find no match. */
  enum JoinType {
    INNER,
    LEFT,
    RIGHT,
    FULL,
    SEMI,
    ANTI
  }

  /**
   * A join.
   *
   * @param lateral whether the right side sees the columns of the left
   */
  record Join(
      JoinType type, SqlRelation left, SqlRelation right, Criteria criteria, boolean lateral)
      implements SqlRelation {
    public static Join cross(SqlRelation left, SqlRelation right) {
      return new Join(JoinType.INNER, left, right, Criteria.NONE, false);
    }
  }

  /** What a join matches by: ON, USING, NATURAL or nothing. */
  record Criteria(@Nullable SqlExpression on, List<String> using, boolean natural) {
    public static final Criteria NONE = on(null);

    public static Criteria on(@Nullable SqlExpression condition) {
      return new Criteria(condition, List.of(), false);
    }
  }

  /**
   * A chain of UNION, INTERSECT and EXCEPT.
   *
   * @param comparesRows false only if all are UNION ALL
   * @param byName whether the branches' columns line up by name, and not by position
   */
  record SetOperation(List<SqlRelation> branches, boolean comparesRows, boolean byName)
      implements SqlRelation {
    public SetOperation(List<SqlRelation> branches, boolean comparesRows) {
      this(branches, comparesRows, false);
    }

    /** Stands for the one row of a SELECT without FROM. */
    public static final SqlRelation NO_TABLE = new SetOperation(List.of(), false);
  }

  /**
   * A step that needs all of its inputs, and whose columns are not known: a table function, PIVOT,
   * VALUES. Its expressions may name the columns of its inputs, and of the tables before it.
   */
  record Opaque(List<SqlRelation> inputs, List<SqlExpression> expressions) implements SqlRelation {}
}
