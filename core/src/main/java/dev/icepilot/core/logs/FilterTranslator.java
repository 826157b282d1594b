package dev.icepilot.core.logs;

import com.google.common.base.CharMatcher;
import dev.icepilot.core.value.Column;
import dev.icepilot.core.value.Value;
import dev.icepilot.core.workload.Condition;
import dev.icepilot.core.workload.Filter;
import io.trino.sql.tree.BetweenPredicate;
import io.trino.sql.tree.BooleanLiteral;
import io.trino.sql.tree.ComparisonExpression;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.InListExpression;
import io.trino.sql.tree.InPredicate;
import io.trino.sql.tree.IsNotNullPredicate;
import io.trino.sql.tree.IsNullPredicate;
import io.trino.sql.tree.LikePredicate;
import io.trino.sql.tree.LogicalExpression;
import io.trino.sql.tree.NotExpression;
import io.trino.sql.tree.NullLiteral;
import io.trino.sql.tree.StringLiteral;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.types.Type;

/**
 * Reads a SQL condition as a filter on one table. NOT is carried down to the leaves first; only
 * then does a leaf that is not understood widen to true. The other way round, NOT would turn that
 * true into false and lose rows.
 */
final class FilterTranslator {
  private static final int MAX_DEPTH = 100;

  private final Source source;

  FilterTranslator(Source source) {
    this.source = source;
  }

  Filter translate(Expression clause) {
    return translate(clause, false, 0);
  }

  private Filter translate(Expression expression, boolean negated, int depth) {
    if (depth > MAX_DEPTH) {
      return Filter.always();
    }
    if (expression instanceof NotExpression not) {
      return translate(not.getValue(), !negated, depth + 1);
    }
    if (expression instanceof LogicalExpression logical) {
      List<Filter> parts =
          logical.getTerms().stream().map(term -> translate(term, negated, depth + 1)).toList();
      return (logical.getOperator() == LogicalExpression.Operator.AND) != negated
          ? Filter.and(parts)
          : Filter.or(parts);
    }
    return leaf(expression, negated);
  }

  private Filter leaf(Expression expression, boolean negated) {
    if (expression instanceof ComparisonExpression comparison) {
      return comparison(comparison, negated);
    }
    if (expression instanceof BetweenPredicate between) {
      List<Filter> ends =
          List.of(
              compare(
                  between.getValue(), negated ? Operation.LT : Operation.GT_EQ, between.getMin()),
              compare(
                  between.getValue(), negated ? Operation.GT : Operation.LT_EQ, between.getMax()));
      return negated ? Filter.or(ends) : Filter.and(ends);
    }
    if (expression instanceof InPredicate in
        && in.getValueList() instanceof InListExpression list) {
      return onColumn(in.getValue(), column -> in(column, list.getValues(), negated));
    }
    if (expression instanceof IsNullPredicate test) {
      return nullTest(test.getValue(), !negated);
    }
    if (expression instanceof IsNotNullPredicate test) {
      return nullTest(test.getValue(), negated);
    }
    if (expression instanceof LikePredicate like) {
      return onColumn(like.getValue(), column -> like(column, like, negated));
    }
    if (expression instanceof BooleanLiteral constant) {
      return constant.getValue() != negated ? Filter.always() : Filter.never();
    }
    if (expression instanceof NullLiteral) {
      return Filter.never();
    }
    return compare(
        expression,
        Operation.EQ,
        negated ? BooleanLiteral.FALSE_LITERAL : BooleanLiteral.TRUE_LITERAL);
  }

  private Filter comparison(ComparisonExpression comparison, boolean negated) {
    Operation operation =
        switch (comparison.getOperator()) {
          case EQUAL -> Operation.EQ;
          case NOT_EQUAL -> Operation.NOT_EQ;
          case LESS_THAN -> Operation.LT;
          case LESS_THAN_OR_EQUAL -> Operation.LT_EQ;
          case GREATER_THAN -> Operation.GT;
          case GREATER_THAN_OR_EQUAL -> Operation.GT_EQ;
          case IS_DISTINCT_FROM -> null;
        };
    if (operation == null) {
      return Filter.always();
    }
    Operation effective = negated ? operation.negate() : operation;
    return source.column(comparison.getLeft()).isPresent()
        ? compare(comparison.getLeft(), effective, comparison.getRight())
        : compare(comparison.getRight(), effective.flipLR(), comparison.getLeft());
  }

  private Filter compare(Expression name, Operation operation, Expression literal) {
    return onColumn(name, column -> Comparisons.of(column, operation, literal));
  }

  private Filter nullTest(Expression name, boolean isNull) {
    return onColumn(
        name, column -> Condition.of(column.id(), isNull ? Operation.IS_NULL : Operation.NOT_NULL));
  }

  private Filter onColumn(Expression name, Function<Column, Filter> filter) {
    return source.column(name).map(filter).orElse(Filter.always());
  }

  /** IN is an OR of equalities and NOT IN an AND of inequalities, with the literals gathered. */
  private static Filter in(Column column, List<Expression> literals, boolean negated) {
    SortedSet<Value> values = new TreeSet<>();
    List<Filter> parts = new ArrayList<>();
    for (Expression literal : literals) {
      Filter part = Comparisons.of(column, negated ? Operation.NOT_EQ : Operation.EQ, literal);
      if (part instanceof Condition condition && !condition.values().isEmpty()) {
        values.addAll(condition.values());
      } else {
        parts.add(part);
      }
    }
    if (!values.isEmpty()) {
      parts.add(Comparisons.among(column, List.copyOf(values), negated));
    }
    return negated ? Filter.and(parts) : Filter.or(parts);
  }

  private static Filter like(Column column, LikePredicate like, boolean negated) {
    Expression escape = like.getEscape().orElse(null);
    if (column.type().typeId() != Type.TypeID.STRING
        || !(like.getPattern() instanceof StringLiteral literal)
        || !(escape == null
            || (escape instanceof StringLiteral text && text.getValue().length() == 1))) {
      return Filter.always();
    }
    String pattern = literal.getValue();
    int escapeChar = escape instanceof StringLiteral text ? text.getValue().charAt(0) : -1;
    StringBuilder fixed = new StringBuilder();
    int at = 0;
    for (; at < pattern.length() && (pattern.charAt(at) != '%' || escapeChar == '%'); at++) {
      char c = pattern.charAt(at);
      if (c == escapeChar && at + 1 < pattern.length()) {
        c = pattern.charAt(++at);
      } else if (c == '_') {
        return Filter.always();
      }
      fixed.append(c);
    }
    Value prefix = Value.ofText(fixed.toString());
    if (!CharMatcher.is('%').matchesAllOf(pattern.substring(at))
        || Comparisons.isInDoubt(fixed.toString())
        || prefix.bytes().length > Value.MAX_BYTES) {
      return Filter.always();
    }
    if (at == pattern.length()) {
      return Comparisons.among(column, List.of(prefix), negated);
    }
    if (fixed.isEmpty()) {
      return negated ? Filter.never() : Condition.of(column.id(), Operation.NOT_NULL);
    }
    return Condition.of(
        column.id(), negated ? Operation.NOT_STARTS_WITH : Operation.STARTS_WITH, prefix);
  }
}
