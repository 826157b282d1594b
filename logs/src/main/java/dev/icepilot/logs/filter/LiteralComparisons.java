package dev.icepilot.logs.filter;

import dev.icepilot.api.engine.EngineCapability;
import dev.icepilot.api.filter.Condition;
import dev.icepilot.api.filter.ConditionKind;
import dev.icepilot.api.filter.Filter;
import dev.icepilot.api.schema.Column;
import dev.icepilot.api.schema.TimestampParser;
import dev.icepilot.api.schema.Value;
import dev.icepilot.logs.constant.QueryLiteralBindings;
import dev.icepilot.logs.constant.SqlConstant;
import dev.icepilot.logs.constant.SqlConstant.Text;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Compares a column with a literal that may not be of its type: {@code quantity < 2.5}, or a date
 * with a timestamp. The result never excludes a row that passes in SQL.
 */
public final class LiteralComparisons {
  private static final BigDecimal SECONDS_PER_DAY = BigDecimal.valueOf(86_400);
  private static final int MICRO_DIGITS = 6;
  private static final List<BigInteger> DECIMAL_LIMITS =
      IntStream.rangeClosed(0, 38)
          .mapToObj(digits -> BigInteger.TEN.pow(digits).subtract(BigInteger.ONE))
          .toList();

  private LiteralComparisons() {}

  public static Filter of(
      Column column, Operation operation, SqlConstant constant, QueryLiteralBindings bindings) {
    return constant == SqlConstant.Absent.NULL
        ? Filter.never()
        : compare(column, operation, constant, bindings);
  }

  /** Makes an IN or NOT IN test of distinct ascending values. */
  static Condition among(Column column, List<Value> values, boolean negated) {
    Operation operation = values.size() == 1 ? Operation.EQ : Operation.IN;
    return new Condition(column.id(), negated ? operation.negate() : operation, values);
  }

  /** U+FFFD marks a byte that was lost. */
  static boolean isAmbiguous(String text) {
    return text.contains("\uFFFD");
  }

  /** Whether a string in a list makes the reader cast the column to a string. */
  static boolean isComparedAsText(Column column, SqlConstant item, QueryLiteralBindings bindings) {
    return item instanceof Text
        && !bindings.epochLiterals()
        && column.type().typeId() != Type.TypeID.STRING
        && column.type().typeId() != Type.TypeID.UUID
        && bindings.reader().supports(EngineCapability.STRINGS_IN_LISTS_CAST_THE_COLUMN);
  }

  private static Filter compare(
      Column column, Operation operation, SqlConstant constant, QueryLiteralBindings bindings) {
    Type type = column.type();
    BigDecimal number = asNumber(type, constant, bindings);
    if (number == null) {
      Value value = exact(type, constant);
      return value == null || value.bytes().length > Value.MAX_BYTES
          ? Filter.always()
          : Condition.of(column.id(), operation, value);
    }
    return switch (type.typeId()) {
      case INTEGER, DATE -> discrete(column, operation, number, Integer.MAX_VALUE);
      case DECIMAL -> decimal(column, operation, number);
      case FLOAT, DOUBLE -> floating(column, operation, number);
      default -> discrete(column, operation, number, Long.MAX_VALUE);
    };
  }

  /** Converts a literal to the unit in which Iceberg stores the type; null if it cannot. */
  private static @Nullable BigDecimal asNumber(
      Type type, SqlConstant constant, QueryLiteralBindings bindings) {
    BigDecimal sinceEpoch =
        bindings.epochLiterals() && constant instanceof SqlConstant.Numeric number
            ? number.value()
            : null;
    return switch (type.typeId()) {
      case INTEGER, LONG, DECIMAL, FLOAT, DOUBLE -> number(constant);
      case DATE -> sinceEpoch != null ? sinceEpoch : days(constant, bindings.zone());
      case TIME -> timeOfDay(constant);
      case TIMESTAMP ->
          sinceEpoch != null
              ? sinceEpoch
              : epochMicros(constant, (Types.TimestampType) type, bindings.zone());
      default -> null;
    };
  }

  private static @Nullable Value exact(Type type, SqlConstant constant) {
    if (constant instanceof Text text && type.typeId() == Type.TypeID.STRING) {
      return isAmbiguous(text.value()) ? null : Value.ofText(text.value());
    }
    if (constant instanceof Text text
        && type.typeId() == Type.TypeID.UUID
        && text.value().matches("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}")) {
      return Value.of(type, UUID.fromString(text.value()));
    }
    if (constant instanceof Text text
        && type.typeId() == Type.TypeID.BOOLEAN
        && text.value().matches("true|false")) {
      return Value.of(type, Boolean.valueOf(text.value()));
    }
    if (constant instanceof SqlConstant.Bool truth && type.typeId() == Type.TypeID.BOOLEAN) {
      return Value.of(type, truth.value());
    }
    if (constant instanceof SqlConstant.Bytes bytes
        && (type.typeId() == Type.TypeID.BINARY
            || (type instanceof Types.FixedType fixed && fixed.length() == bytes.value().length))) {
      return Value.of(type, bytes.value());
    }
    return null;
  }

  private static Filter decimal(Column column, Operation operation, BigDecimal number) {
    Types.DecimalType type = (Types.DecimalType) column.type();
    BigInteger max = DECIMAL_LIMITS.get(type.precision());
    BigDecimal unscaled = number.movePointRight(type.scale());
    return discrete(column, operation, unscaled, max.negate(), max, Value::ofUnscaled);
  }

  private static Filter discrete(Column column, Operation operation, BigDecimal steps, long max) {
    if (steps.scale() == 0 && steps.precision() < 10) {
      return Condition.of(column.id(), operation, Value.ofLong(steps.longValue()));
    }
    BigInteger high = BigInteger.valueOf(max);
    Function<BigInteger, Value> encode = whole -> Value.ofLong(whole.longValueExact());
    return discrete(column, operation, steps, BigInteger.valueOf(-max - 1), high, encode);
  }

  /** Compares a column of integers in a range with a literal that may have a fraction. */
  private static Filter discrete(
      Column column,
      Operation operation,
      BigDecimal steps,
      BigInteger min,
      BigInteger max,
      Function<BigInteger, Value> encode) {
    BigDecimal floor = steps.setScale(0, RoundingMode.FLOOR);
    boolean below = floor.toBigInteger().compareTo(min) < 0;
    boolean outside = below || floor.toBigInteger().compareTo(max) > 0;
    if (!outside && floor.compareTo(steps) == 0) {
      return Condition.of(column.id(), operation, encode.apply(floor.toBigInteger()));
    }
    Filter anyValue = Condition.of(column.id(), Operation.NOT_NULL);
    if (operation == Operation.EQ || operation == Operation.NOT_EQ) {
      return operation == Operation.EQ ? Filter.never() : anyValue;
    }
    boolean less = operation == Operation.LT || operation == Operation.LT_EQ;
    if (outside) {
      return less == below ? Filter.never() : anyValue;
    }
    return Condition.of(
        column.id(), less ? Operation.LT_EQ : Operation.GT, encode.apply(floor.toBigInteger()));
  }

  private static Filter floating(Column column, Operation operation, BigDecimal number) {
    double wide = number.doubleValue();
    double value = column.type().typeId() == Type.TypeID.FLOAT ? number.floatValue() : wide;
    if (Double.isInfinite(value)) {
      return Filter.always();
    }
    // SQL has one zero where Iceberg's order has two.
    Value low = Value.ofDouble(value == 0 ? -0.0 : value);
    Value high = Value.ofDouble(value == 0 ? 0.0 : value);
    List<Value> equal = value == 0 ? List.of(low, high) : List.of(low);
    // Trino rounds the literal to a float and Spark widens the column, so allow what either would.
    boolean exact = value == wide;
    return switch (operation) {
      case EQ -> among(column, equal, false);
      case NOT_EQ ->
          exact ? among(column, equal, true) : Condition.of(column.id(), Operation.NOT_NULL);
      case LT, LT_EQ ->
          exact && operation == Operation.LT
              ? Condition.of(column.id(), operation, low)
              : Condition.of(column.id(), Operation.LT_EQ, high);
      default ->
          exact && operation == Operation.GT
              ? Condition.of(column.id(), operation, high)
              : Condition.of(column.id(), Operation.GT_EQ, low);
    };
  }

  private static @Nullable BigDecimal number(SqlConstant constant) {
    // Spark casts a string to an integer column's type by cutting it, so only whole ones are sure.
    SqlConstant coerced =
        constant instanceof Text text && text.value().matches("-?\\d+")
            ? SqlConstant.number(text.value())
            : constant;
    return coerced instanceof SqlConstant.Numeric number ? number.value() : null;
  }

  private static @Nullable BigDecimal days(SqlConstant constant, ZoneId zone) {
    SqlConstant.DateTime dateTime = constant.asDateTime().orElse(null);
    if (dateTime == null
        || (constant instanceof SqlConstant.TimestampOrText
            && !dateTime.isWhole(ChronoUnit.DAYS))) {
      return null;
    }
    // Spark casts a string to the date, dropping any time of day.
    if (dateTime.date() || constant instanceof Text) {
      return BigDecimal.valueOf(dateTime.local().toLocalDate().toEpochDay());
    }
    return seconds(dateTime.in(zone).atZone(ZoneOffset.UTC))
        .divide(SECONDS_PER_DAY, 20, RoundingMode.FLOOR);
  }

  private static @Nullable BigDecimal timeOfDay(SqlConstant constant) {
    return constant instanceof Text text && text.value().matches("[\\d:.]+")
        ? TimestampParser.parse("1970-01-01 " + text.value())
            .map(LiteralComparisons::micros)
            .orElse(null)
        : null;
  }

  private static BigDecimal micros(ZonedDateTime time) {
    return seconds(time).movePointRight(MICRO_DIGITS);
  }

  private static BigDecimal seconds(ZonedDateTime time) {
    return BigDecimal.valueOf(time.toEpochSecond()).add(BigDecimal.valueOf(time.getNano(), 9));
  }

  /** IN is an OR of equalities and NOT IN an AND of inequalities, with the literals gathered. */
  static Filter inList(List<Filter> tests, boolean negated, Column column) {
    SortedSet<Value> values = new TreeSet<>();
    List<Filter> parts = new ArrayList<>();
    for (Filter test : tests) {
      if (test instanceof Condition condition
          && (condition.isLookup() || condition.kind() == ConditionKind.EXCLUSION)) {
        values.addAll(condition.values());
      } else {
        parts.add(test);
      }
    }
    if (!values.isEmpty()) {
      parts.add(among(column, List.copyOf(values), negated));
    }
    return negated ? Filter.and(parts) : Filter.or(parts);
  }

  private static @Nullable BigDecimal epochMicros(
      SqlConstant constant, Types.TimestampType type, ZoneId session) {
    SqlConstant.DateTime dateTime = constant.asDateTime().orElse(null);
    if (dateTime == null) {
      return null;
    }
    if (type.shouldAdjustToUTC()) {
      ZoneId zone = Objects.requireNonNullElse(dateTime.zone(), session);
      return micros(dateTime.local().atZone(zone));
    }
    LocalDateTime local = dateTime.in(session);
    // Spark ignores the zone in a string for a column that has none, where others convert.
    return constant instanceof Text && !local.equals(dateTime.local())
        ? null
        : micros(local.atZone(ZoneOffset.UTC));
  }
}
