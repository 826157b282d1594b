package dev.icepilot.logs.tree;

import com.google.common.base.CharMatcher;
import com.google.common.primitives.Ints;
import dev.icepilot.logs.constant.SqlConstant;
import java.util.List;

/** An expression as it was written. Its names are not yet resolved. */
public sealed interface SqlExpression {

  /** A column, perhaps with its table before it and fields after it. */
  record Name(List<String> path) implements SqlExpression {}

  /** A string or a number, by its place among the statement's literals. */
  record Literal(int number) implements SqlExpression {
    /** Reads the number that stands in a literal's place, with or without quotes. */
    public static SqlExpression of(String token) {
      Integer number = Ints.tryParse(CharMatcher.inRange('0', '9').retainFrom(token));
      return number == null ? Constant.UNKNOWN : new Literal(number);
    }
  }

  /** A value that the grammar gives: a boolean, a null, or the name of a unit of time. */
  record Constant(SqlConstant value) implements SqlExpression {
    public static final SqlExpression UNKNOWN = new Constant(SqlConstant.Absent.UNKNOWN);
  }

  /** A part of the grammar with operands, such as {@code <=}, {@code in} or {@code case}. */
  record Operator(String name, List<SqlExpression> operands) implements SqlExpression {}

  /** A call, by the function's name in lower case. */
  record FunctionCall(String name, List<SqlExpression> arguments) implements SqlExpression {}

  /** A call that its syntax shows to be an aggregate, as DISTINCT or FILTER does. */
  record Aggregate(List<SqlExpression> operands) implements SqlExpression {}

  /**
   * A window function. If the window is defined elsewhere, its partition is taken to be all rows.
   */
  record Window(List<SqlExpression> operands, List<SqlExpression> partitionBy)
      implements SqlExpression {}

  /**
   * A cast, or a literal with a type before it.
   *
   * @param type its first word in lower case, with "tz" appended for WITH TIME ZONE
   * @param sizes its length, or its precision and scale
   */
  record Cast(SqlExpression value, String type, List<SqlExpression> sizes, boolean literal)
      implements SqlExpression {}

  /**
   * An interval.
   *
   * @param unit empty if the amount is a string that names it; "day to hour" for a range of units
   */
  record Interval(SqlExpression amount, String unit) implements SqlExpression {}

  /** A query that stands for a value, or for the list of IN. */
  record Subquery(SqlRelation query) implements SqlExpression {}

  static SqlExpression operator(String name, SqlExpression... operands) {
    return new Operator(name, List.of(operands));
  }

  static SqlExpression text(String value) {
    return new Constant(new SqlConstant.Text(value));
  }

  static SqlExpression truth(boolean value) {
    return new Constant(new SqlConstant.Bool(value));
  }

  default SqlExpression negatedIf(boolean negated) {
    return negated ? operator("not", this) : this;
  }
}
