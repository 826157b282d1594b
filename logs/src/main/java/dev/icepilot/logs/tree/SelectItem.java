package dev.icepilot.logs.tree;

import java.util.List;

/** One item of a SELECT's list. */
public sealed interface SelectItem {

  /**
   * An expression.
   *
   * @param aliases none or one; or several, for a function that gives several columns
   */
  record Value(SqlExpression expression, List<String> aliases) implements SelectItem {}

  /**
   * All columns, of one table or struct if it is named.
   *
   * @param except the columns that are left out
   * @param replaced those that keep their name and place, and get another value
   * @param aliases new names for all of them, or none
   */
  record Star(List<String> of, List<String> except, List<Value> replaced, List<String> aliases)
      implements SelectItem {
    public static final SelectItem ALL = new Star(List.of(), List.of(), List.of(), List.of());
  }
}
