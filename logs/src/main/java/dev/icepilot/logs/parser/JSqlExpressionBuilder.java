package dev.icepilot.logs.parser;

import com.google.common.collect.Lists;
import dev.icepilot.logs.constant.SqlConstant;
import dev.icepilot.logs.tree.SqlExpression;
import dev.icepilot.logs.tree.SqlExpression.Aggregate;
import dev.icepilot.logs.tree.SqlExpression.Constant;
import dev.icepilot.logs.tree.SqlExpression.FunctionCall;
import dev.icepilot.logs.tree.SqlExpression.Literal;
import dev.icepilot.logs.tree.SqlExpression.Name;
import dev.icepilot.logs.tree.SqlExpression.Operator;
import dev.icepilot.logs.tree.SqlExpression.Subquery;
import dev.icepilot.logs.tree.SqlExpression.Window;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import net.sf.jsqlparser.expression.AnalyticExpression;
import net.sf.jsqlparser.expression.AnalyticType;
import net.sf.jsqlparser.expression.AnyComparisonExpression;
import net.sf.jsqlparser.expression.ArrayExpression;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.BooleanValue;
import net.sf.jsqlparser.expression.CaseExpression;
import net.sf.jsqlparser.expression.CastExpression;
import net.sf.jsqlparser.expression.DateTimeLiteralExpression;
import net.sf.jsqlparser.expression.DateUnitExpression;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.ExpressionVisitorAdapter;
import net.sf.jsqlparser.expression.ExtractExpression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.IntervalExpression;
import net.sf.jsqlparser.expression.JsonExpression;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.expression.NotExpression;
import net.sf.jsqlparser.expression.NullValue;
import net.sf.jsqlparser.expression.RowGetExpression;
import net.sf.jsqlparser.expression.SignedExpression;
import net.sf.jsqlparser.expression.StringValue;
import net.sf.jsqlparser.expression.TimeKeyExpression;
import net.sf.jsqlparser.expression.TimezoneExpression;
import net.sf.jsqlparser.expression.operators.conditional.AndExpression;
import net.sf.jsqlparser.expression.operators.conditional.OrExpression;
import net.sf.jsqlparser.expression.operators.relational.Between;
import net.sf.jsqlparser.expression.operators.relational.ExistsExpression;
import net.sf.jsqlparser.expression.operators.relational.ExpressionList;
import net.sf.jsqlparser.expression.operators.relational.InExpression;
import net.sf.jsqlparser.expression.operators.relational.IsBooleanExpression;
import net.sf.jsqlparser.expression.operators.relational.IsDistinctExpression;
import net.sf.jsqlparser.expression.operators.relational.IsNullExpression;
import net.sf.jsqlparser.expression.operators.relational.LikeExpression;
import net.sf.jsqlparser.expression.operators.relational.SupportsOldOracleJoinSyntax;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.statement.select.ParenthesedSelect;
import net.sf.jsqlparser.statement.select.Select;
import org.jspecify.annotations.Nullable;

/**
 * Builds expressions from JSqlParser's tree. A form that is not listed becomes an operator over the
 * columns and subqueries inside it.
 */
final class JSqlExpressionBuilder {
  private static final Map<String, String> OPERATORS = Map.of("!=", "<>", "^=", "<>", "&&", "and");

  private JSqlExpressionBuilder() {}

  static @Nullable SqlExpression ofClause(@Nullable Expression expression) {
    return expression == null ? null : of(expression);
  }

  /** Leaves out those that are missing. */
  static List<SqlExpression> all(@Nullable Collection<? extends @Nullable Expression> expressions) {
    List<SqlExpression> built = new ArrayList<>();
    for (Expression expression : JSqlQueryBuilder.listed(expressions)) {
      if (expression != null) {
        built.add(of(expression));
      }
    }
    return built;
  }

  static SqlExpression of(Expression expression) {
    if (expression instanceof Column column) {
      SqlExpression name = new Name(DottedNames.parts(column.getFullyQualifiedName()));
      // With Oracle's (+), which Snowflake has too, a comparison keeps the rows that fail it.
      return column.getOldOracleJoinSyntax() != 0
          ? new Aggregate(List.of(name))
          : column.getArrayConstructor() == null
              ? name
              : SqlExpression.operator("subscript", name, of(column.getArrayConstructor()));
    }
    if (expression instanceof Select query) {
      return new Subquery(JSqlQueryBuilder.of(query));
    }
    if (expression instanceof ExpressionList<?> list) {
      return list.size() == 1 ? of(list.get(0)) : new Operator("row", all(list));
    }
    if (expression instanceof AndExpression || expression instanceof OrExpression) {
      return junction((BinaryExpression) expression);
    }
    if (expression instanceof SignedExpression signed) {
      SqlExpression value = of(signed.getExpression());
      return signed.getSign() == '+'
          ? value
          : SqlExpression.operator(signed.getSign() == '-' ? "negate" : "~", value);
    }
    if (expression instanceof CastExpression cast
        && cast.getColDataType() != null
        && cast.getFormat() == null) {
      return TypeNames.cast(
          of(cast.getLeftExpression()), cast.getColDataType().toString(), cast.isImplicitCast());
    }
    if (expression instanceof Function call) {
      return call(call);
    }
    if (expression instanceof JsonExpression json && json.getOperators().contains(":")) {
      json.getIdents().forEach(JSqlExpressionBuilder::requirePath);
      return operator("field", json.getExpression());
    }
    if (expression instanceof AnalyticExpression call) {
      return call.getType() == AnalyticType.OVER || call.getType() == AnalyticType.WITHIN_GROUP_OVER
          ? new Window(within(call), all(call.getPartitionExpressionList()))
          : new Aggregate(within(call));
    }
    if (expression instanceof ExtractExpression extract) {
      return new FunctionCall(
          "extract", List.of(SqlExpression.text(extract.getName()), of(extract.getExpression())));
    }
    if (expression instanceof TimezoneExpression zoned) {
      return zoned.getTimezoneExpressions().stream()
          .map(JSqlExpressionBuilder::of)
          .reduce(
              of(zoned.getLeftExpression()),
              (time, zone) -> new FunctionCall("at_timezone", List.of(time, zone)));
    }
    return literal(expression).orElseGet(() -> predicate(expression));
  }

  /** After the colon of {@code payload:a.b}, JSqlParser takes in whatever operators follow. */
  private static void requirePath(Expression path) {
    if (path instanceof CastExpression cast) {
      requirePath(cast.getLeftExpression());
    } else if (path instanceof JsonExpression further) {
      further.getIdents().forEach(JSqlExpressionBuilder::requirePath);
    } else if (!(path instanceof Column
        || path instanceof RowGetExpression
        || path instanceof ArrayExpression)) {
      throw new SyntaxException(0);
    }
  }

  private static Optional<SqlExpression> literal(Expression expression) {
    SqlExpression value = null;
    if (expression instanceof LongValue || expression instanceof StringValue) {
      value = Literal.of(expression.toString());
    } else if (expression instanceof NullValue) {
      value = new Constant(SqlConstant.Absent.NULL);
    } else if (expression instanceof BooleanValue truth) {
      value = SqlExpression.truth(truth.getValue());
    } else if (expression instanceof DateUnitExpression unit) {
      value = new Name(List.of(unit.toString()));
    } else if (expression instanceof TimeKeyExpression now) {
      value = new FunctionCall(lower(now.getStringValue()).replace("()", ""), List.of());
    } else if (expression instanceof DateTimeLiteralExpression typed) {
      value = TypeNames.cast(Literal.of(typed.getValue()), typed.getType().name(), true);
    } else if (expression instanceof IntervalExpression interval) {
      value = JSqlIntervals.of(interval);
    }
    return Optional.ofNullable(value);
  }

  private static SqlExpression predicate(Expression expression) {
    if (expression instanceof NotExpression not) {
      return of(not.getExpression()).negatedIf(true);
    }
    if (expression instanceof Between between && !between.isUsingSymmetric()) {
      return operator(
              "between",
              between.getLeftExpression(),
              between.getBetweenExpressionStart(),
              between.getBetweenExpressionEnd())
          .negatedIf(between.isNot());
    }
    if (expression instanceof InExpression in) {
      // JSqlParser needs no brackets around a list, and every engine does.
      if (in.getRightExpression() instanceof StringValue
          || in.getRightExpression() instanceof LongValue) {
        throw new SyntaxException(0);
      }

      List<SqlExpression> operands = Lists.newArrayList(of(in.getLeftExpression()));
      operands.addAll(
          in.getRightExpression() instanceof ExpressionList<?> list
              ? all(list)
              : List.of(of(in.getRightExpression())));
      return new Operator("in", operands).negatedIf(in.isNot());
    }
    if (expression instanceof IsNullExpression test) {
      return operator("is null", test.getLeftExpression())
          .negatedIf(test.isNot() || test.isUseNotNull());
    }
    if (expression instanceof IsBooleanExpression test) {
      return SqlExpression.operator(
              "<=>", of(test.getLeftExpression()), SqlExpression.truth(test.isTrue()))
          .negatedIf(test.isNot());
    }
    if (expression instanceof ExistsExpression exists) {
      return operator("exists", exists.getRightExpression()).negatedIf(exists.isNot());
    }
    if (expression instanceof IsDistinctExpression test) {
      return operator("<=>", test.getLeftExpression(), test.getRightExpression())
          .negatedIf(!test.isNot());
    }
    if (expression instanceof LikeExpression like) {
      return operator(
              lower(like.getLikeKeyWord().name()),
              like.getLeftExpression(),
              like.getRightExpression(),
              like.getEscape())
          .negatedIf(like.isNot());
    }
    if (expression instanceof BinaryExpression binary) {
      if (hasOuterJoinMark(binary)) {
        return new Aggregate(within(binary));
      }
      String name = lower(binary.getStringExpression());
      return operator(
          OPERATORS.getOrDefault(name, name),
          binary.getLeftExpression(),
          binary.getRightExpression());
    }
    return new Operator(
        expression instanceof CaseExpression ? "case" : "expression", within(expression));
  }

  private static boolean hasOuterJoinMark(BinaryExpression binary) {
    return binary instanceof SupportsOldOracleJoinSyntax marked
        && marked.getOldOracleJoinSyntax() != 0;
  }

  /** The parser nests a chain to the left, as deep as it is long. */
  private static SqlExpression junction(BinaryExpression chain) {
    Deque<SqlExpression> terms = new ArrayDeque<>();
    Expression left = chain;
    for (;
        left.getClass() == chain.getClass();
        left = ((BinaryExpression) left).getLeftExpression()) {
      terms.addFirst(of(((BinaryExpression) left).getRightExpression()));
    }
    terms.addFirst(of(left));
    return new Operator(chain instanceof AndExpression ? "and" : "or", List.copyOf(terms));
  }

  private static SqlExpression call(Function call) {
    if (call.isDistinct() || call.isAllColumns() || call.getOrderByElements() != null) {
      return new Aggregate(within(call));
    }
    return call.getAttribute() == null && call.getChainedParameters() == null
        ? new FunctionCall(
            lower(call.getName()),
            all(call.getParameters() == null ? call.getNamedParameters() : call.getParameters()))
        : new Operator("field", within(call));
  }

  private static List<SqlExpression> within(Expression outer) {
    List<SqlExpression> found = new ArrayList<>();
    outer.accept(
        new ExpressionVisitorAdapter<@Nullable Void>() {
          @Override
          public <S> @Nullable Void visit(Column column, S context) {
            found.add(of(column));
            return null;
          }

          @Override
          public <S> @Nullable Void visit(Select query, S context) {
            found.add(of(query));
            return null;
          }

          @Override
          public <S> @Nullable Void visit(ParenthesedSelect query, S context) {
            return visit((Select) query, context);
          }

          @Override
          public <S> @Nullable Void visit(AnyComparisonExpression any, S context) {
            return visit(any.getSelect(), context);
          }

          @Override
          public <S> @Nullable Void visit(AnalyticExpression call, S context) {
            if (call == outer) {
              found.addAll(all(call.getPartitionExpressionList()));
              return super.visit(call, context);
            }
            found.add(of(call));
            return null;
          }

          @Override
          public <S> @Nullable Void visit(Function call, S context) {
            if (call == outer) {
              return super.visit(call, context);
            }
            found.add(of(call));
            return null;
          }
        },
        null);
    return found;
  }

  private static SqlExpression operator(String name, @Nullable Expression... operands) {
    return new Operator(name, all(Arrays.asList(operands)));
  }

  private static String lower(String text) {
    return text.toLowerCase(Locale.ROOT);
  }
}
