package dev.icepilot.logs.filter;

import static java.util.Objects.requireNonNull;

import dev.icepilot.api.engine.EngineCapability;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.engine.SqlDialect;
import dev.icepilot.api.filter.Condition;
import dev.icepilot.api.filter.Filter;
import dev.icepilot.api.schema.Column;
import dev.icepilot.api.schema.Value;
import dev.icepilot.logs.constant.QueryLiteralBindings;
import dev.icepilot.logs.constant.SqlConstant;
import dev.icepilot.logs.constant.SqlConstant.DateTime;
import dev.icepilot.logs.constant.SqlConstant.Numeric;
import dev.icepilot.logs.constant.SqlConstant.Text;
import dev.icepilot.logs.plan.Expr;
import dev.icepilot.logs.plan.Expr.Call;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * One test that is no AND or OR, with its column on the left.
 *
 * @param column null unless it tests one column of a primitive type against constants
 * @param wasNegated whether it is the opposite of a comparison of floating numbers under NOT
 */
record ColumnTest(Call test, @Nullable Column column, boolean wasNegated) {
  /** The operations that give null for a null, as far as Spark knows. */
  private static final Pattern KEEP_NULLS =
      Pattern.compile(
          "cast .*|[-+*/%]|negate|abs|floor|ceil|year|quarter|month|day|hour|date|to_date|date_(format|add|sub)|substr|lower|upper|length|[ir]like");

  private static final Map<String, Operation> COMPARISONS =
      Map.of(
          "=",
          Operation.EQ,
          "<>",
          Operation.NOT_EQ,
          "<",
          Operation.LT,
          "<=",
          Operation.LT_EQ,
          ">",
          Operation.GT,
          ">=",
          Operation.GT_EQ);
  private static final Map<String, String> MIRRORED =
      Map.of("<", ">", "<=", ">=", ">", "<", ">=", "<=");

  static ColumnTest of(Call written) {
    boolean wasNegated = written.args().contains(Call.WAS_NEGATED);

    Call call = wasNegated ? new Call(written.name(), written.args().subList(0, 2)) : written;
    boolean compares =
        COMPARISONS.containsKey(call.name()) || call.is("<=>") || call.is("is distinct from");
    Call test =
        compares && call.args().get(0).columns().isEmpty()
            ? Expr.call(
                MIRRORED.getOrDefault(call.name(), call.name()),
                call.args().get(1),
                call.args().get(0))
            : call;
    Column column =
        test.columns().size() == 1
                && test.args().stream().skip(1).allMatch(arg -> arg.columns().isEmpty())
                && test.columns().get(0) instanceof Expr.ColumnRef ref
                && ref.field().type().isPrimitiveType()
            ? Column.of(ref.table().schema(), ref.field().fieldId())
            : null;
    return new ColumnTest(test, column, wasNegated);
  }

  Expr subject() {
    return test.args().get(0);
  }

  List<Expr> operands() {
    return test.args().subList(1, test.args().size());
  }

  /** Whether a reader skips by no such test of this type of column. */
  boolean isBeyond(EngineProfile reader) {
    Column tested = requireNonNull(column);
    boolean negation =
        wasNegated
            || test.is("not starts_with")
            || (tested.isFloatingPoint()
                && (test.is("<>") || test.is("not in") || test.is("is distinct from")));
    return (negation && !reader.supports(EngineCapability.NEGATIONS))
        || (tested.type().typeId() == Type.TypeID.UUID
            && test.args().size() > 1
            && !reader.supports(EngineCapability.UUID_COMPARISONS));
  }

  /**
   * What a reader can do for this test. It undoes fewer casts for a list than for a comparison.
   *
   * @param underAnd whether it is one of several tests on its side of an OR
   */
  Predicate<EngineCapability> usable(EngineProfile reader, boolean underOr, boolean underAnd) {
    // Trino leaves functions of a zoned column to its connector, which sees only conjuncts.
    boolean unseen =
        underOr
            && reader.supports(EngineCapability.UTC_DAY_BOUNDARIES)
            && Types.TimestampType.withZone().equals(requireNonNull(column).type());
    // Trino takes BETWEEN apart only where it is a conjunct.
    boolean between =
        underOr
            && underAnd
            && (test.is(">=") || test.is("<="))
            && !reader.supports(EngineCapability.OR_ACROSS_COLUMNS);
    boolean list = (test.is("in") || test.is("not in")) && test.args().size() > 2;
    return capability ->
        reader.supports(capability)
            && switch (capability) {
              case DATE_AS_TIMESTAMP_UNWRAPPING,
                  TIMESTAMP_AS_ZONED_UNWRAPPING,
                  LOSSY_FLOAT_UNWRAPPING ->
                  !list && !between;
              case INT_AS_FLOAT_UNWRAPPING -> !list;
              case DATE_TRUNC_UNWRAPPING -> !unseen && !between && (!list || subject().has("year"));
              case DATE_CAST_UNWRAPPING -> !unseen && !list;
              case TEXT_AS_DATE_UNWRAPPING -> !test.is("<=>");
              case INFERRED_NOT_NULL -> !underOr;

              default -> true;
            };
  }

  /** Whether it is a LIKE that a range of strings can only come near. */
  boolean isMoreThanAPrefix(ConstantFolder folder) {
    return test.is("like")
        && folder.fold(test.args().get(1)) instanceof Text pattern
        && !pattern.value().matches("[^%_]+%*|");
  }

  /** Whether no row in which the column is null passes. */
  boolean rejectsNulls() {
    return (COMPARISONS.containsKey(test.name())
            || test.name().matches("like|(not )?starts_with|is not null"))
        && subject().parts().stream()
            .allMatch(
                part ->
                    !(part instanceof Call call)
                        || call.columns().isEmpty()
                        || KEEP_NULLS.matcher(call.name()).matches());
  }

  /**
   * The filter that a reader makes of it, given how that reader compares the subject with a
   * constant.
   */
  Filter filter(Comparer comparer, ConstantFolder folder, QueryLiteralBindings bindings) {
    Column tested = requireNonNull(column);
    Operation operation = COMPARISONS.get(test.name());
    if (operation != null) {
      return comparer.compare(subject(), operation, folder.fold(test.args().get(1)));
    }
    boolean negated = test.name().startsWith("not ");
    if (test.is("in") || test.is("not in")) {
      List<Filter> tests = new ArrayList<>(test.args().size());
      for (Expr item : operands()) {
        SqlConstant value = folder.fold(item);
        tests.add(
            LiteralComparisons.isComparedAsText(tested, value, bindings)
                ? Filter.always()
                : comparer.compare(subject(), negated ? Operation.NOT_EQ : Operation.EQ, value));
      }
      return LiteralComparisons.inList(tests, negated, tested);
    }
    boolean bare =
        CastChain.withoutIdleCasts(subject(), bindings, folder) instanceof Expr.ColumnRef;
    if (test.is("<=>") || test.is("is distinct from")) {
      SqlConstant value = folder.fold(test.args().get(1));
      boolean unwraps =
          value instanceof Numeric
              || (value instanceof DateTime
                  && bindings.reader().supports(EngineCapability.DATE_TRUNC_UNWRAPPING));
      return bare || (test.is("<=>") && unwraps)
          ? nullSafe(comparer, value, tested)
          : Filter.always();
    }
    if (!bare) {
      return Filter.always();
    }
    if (test.name().startsWith("is ")) {
      return Condition.of(tested.id(), test.is("is null") ? Operation.IS_NULL : Operation.NOT_NULL);
    }
    if (test.args().size() < 2 || !(folder.fold(test.args().get(1)) instanceof Text pattern)) {
      return Filter.always();
    }
    if (test.name().endsWith("starts_with")) {
      return LikePatterns.prefix(tested, pattern.value(), negated);
    }
    int escape =
        bindings.dialect() == SqlDialect.SPARK || bindings.dialect() == SqlDialect.BIGQUERY
            ? '\\'
            : -1;
    if (test.args().size() > 2) {
      if (!(folder.fold(test.args().get(2)) instanceof Text given) || given.value().length() != 1) {
        return Filter.always();
      }
      escape = given.value().charAt(0);
    }
    return LikePatterns.like(tested, pattern.value(), escape, negated, bindings.reader());
  }

  private Filter nullSafe(Comparer comparer, SqlConstant value, Column tested) {
    Filter isNull = Condition.of(tested.id(), Operation.IS_NULL);
    if (value == SqlConstant.Absent.NULL) {
      return test.is("<=>") ? isNull : Condition.of(tested.id(), Operation.NOT_NULL);
    }
    return test.is("<=>")
        ? comparer.compare(subject(), Operation.EQ, value)
        : Filter.or(List.of(comparer.compare(subject(), Operation.NOT_EQ, value), isNull));
  }

  /** Makes a filter on a column of a comparison of the column, or of an expression over it. */
  interface Comparer {
    Filter compare(Expr subject, Operation operation, SqlConstant constant);
  }

  /** Whether a test of literals is sure to fail, as that which picks a branch of a union does. */
  boolean isFalse(ConstantFolder folder) {
    if (test.is("is null") || test.is("is not null")) {
      SqlConstant value = folder.fold(subject());
      return value != SqlConstant.Absent.UNKNOWN
          && test.is("is null") != (value == SqlConstant.Absent.NULL);
    }
    Operation operation = test.is("in") ? Operation.EQ : COMPARISONS.get(test.name());
    if (operation == null) {
      return false;
    }
    SqlConstant left = folder.fold(test.args().get(0));
    return test.args().stream().skip(1).allMatch(arg -> fails(left, operation, folder.fold(arg)));
  }

  /** Whether a test of literals is sure to pass. */
  boolean isTrue(ConstantFolder folder) {
    if (test.is("is null") || test.is("is not null")) {
      return folder.fold(subject()) != SqlConstant.Absent.UNKNOWN && !isFalse(folder);
    }
    Operation operation = test.is("in") ? Operation.EQ : COMPARISONS.get(test.name());
    return operation != null
        && !isFalse(folder)
        && operands().stream()
            .anyMatch(arg -> fails(folder.fold(subject()), operation.negate(), folder.fold(arg)));
  }

  private static boolean fails(SqlConstant left, Operation operation, SqlConstant right) {
    if (left == SqlConstant.Absent.NULL || right == SqlConstant.Absent.NULL) {
      return true;
    }
    int order;
    if (left instanceof SqlConstant.Numeric x
        && right instanceof SqlConstant.Numeric y
        && x.floating() == y.floating()) {
      order = x.value().compareTo(y.value());
    } else if (left instanceof Text x
        && right instanceof Text y
        && !LiteralComparisons.isAmbiguous(x.value() + y.value())) {
      order = Value.ofText(x.value()).compareTo(Value.ofText(y.value()));
    } else if (left instanceof SqlConstant.Bool x && right instanceof SqlConstant.Bool y) {
      order = Boolean.compare(x.value(), y.value());
    } else {
      return false;
    }
    return switch (operation) {
      case EQ -> order != 0;
      case NOT_EQ -> order == 0;
      case LT -> order >= 0;
      case LT_EQ -> order > 0;
      case GT -> order <= 0;
      default -> order < 0;
    };
  }
}
