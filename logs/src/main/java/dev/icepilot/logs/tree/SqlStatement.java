package dev.icepilot.logs.tree;

import dev.icepilot.api.scan.ScanPurpose;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A statement that reads rows, as the query that reads the same.
 *
 * @param writes whether it changes or creates a table, or writes files
 */
public record SqlStatement(SqlRelation query, boolean writes) {
  /**
   * A DELETE, UPDATE or MERGE, which needs every column of the rows that it changes.
   *
   * @param from its table, perhaps joined to others
   * @param assigned the expressions of its other clauses
   */
  public static SqlStatement changing(
      ScanPurpose purpose,
      SqlRelation from,
      @Nullable SqlExpression where,
      List<SqlExpression> assigned) {
    SelectItem item =
        purpose == ScanPurpose.DELETE
            ? new SelectItem.Value(SqlExpression.Constant.UNKNOWN, List.of())
            : SelectItem.Star.ALL;
    return new SqlStatement(
        new SqlRelation.Select(
            from, where, List.of(item), SqlRelation.Grouping.NONE, null, assigned),
        true);
  }

  /**
   * A MERGE. The conditions of its WHEN clauses filter no scan, like those of an outer join.
   *
   * @param joined its target and its source
   */
  public static SqlStatement merging(
      SqlRelation joined, List<SqlExpression> conditions, List<SqlExpression> assigned) {
    SqlRelation from =
        new SqlRelation.Join(
            SqlRelation.JoinType.LEFT,
            joined,
            SqlRelation.SetOperation.NO_TABLE,
            SqlRelation.Criteria.on(new SqlExpression.Operator("and", conditions)),
            false);
    return changing(ScanPurpose.MERGE, from, null, assigned);
  }

  /** A MERGE needs the rows of either side that find no match only if a clause is about them. */
  public static SqlRelation.JoinType mergeJoin(boolean unmatchedTarget, boolean unmatchedSource) {
    if (unmatchedTarget) {
      return unmatchedSource ? SqlRelation.JoinType.FULL : SqlRelation.JoinType.LEFT;
    }
    return unmatchedSource ? SqlRelation.JoinType.RIGHT : SqlRelation.JoinType.INNER;
  }

  public SqlStatement with(SqlRelation other) {
    return new SqlStatement(other, writes);
  }
}
