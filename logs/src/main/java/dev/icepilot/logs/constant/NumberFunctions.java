package dev.icepilot.logs.constant;

import com.google.common.collect.Lists;
import dev.icepilot.api.engine.SqlDialect;
import dev.icepilot.logs.constant.SqlConstant.NumberType;
import dev.icepilot.logs.constant.SqlConstant.Numeric;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Evaluates arithmetic by a dialect's rules. Where none is named, only what all agree on. */
public final class NumberFunctions {
  private static final SqlConstant UNKNOWN = SqlConstant.Absent.UNKNOWN;
  private static final int MAX_DIGITS = 38;

  private final @Nullable SqlDialect dialect;

  public NumberFunctions(@Nullable SqlDialect dialect) {
    this.dialect = dialect;
  }

  /** Gives a number another type. One that becomes an integer must be whole. */
  public static SqlConstant convert(SqlConstant constant, NumberType type) {
    if (!(constant instanceof Numeric number)) {
      return UNKNOWN;
    }
    BigDecimal value = number.value();
    return switch (type) {
      case DOUBLE -> SqlConstant.floating(value.doubleValue());
      case FLOAT ->
          SqlConstant.floating(value.floatValue()) instanceof Numeric single
              ? new Numeric(single.value(), type)
              : UNKNOWN;
      case DECIMAL -> value.precision() > MAX_DIGITS ? UNKNOWN : new Numeric(value, type);
      // Spark 3 lets integers wrap around, and other engines fail.
      case INT, BIGINT ->
          number
              .asLong()
              .filter(whole -> type == NumberType.BIGINT || whole == whole.intValue())
              .<SqlConstant>map(whole -> new Numeric(BigDecimal.valueOf(whole), type))
              .orElse(UNKNOWN);
    };
  }

  /** Spark cuts a fraction off, and the others round it. */
  public SqlConstant toInteger(Numeric number, NumberType type) {
    RoundingMode mode =
        dialect == null
            ? RoundingMode.UNNECESSARY
            : dialect == SqlDialect.SPARK ? RoundingMode.DOWN : RoundingMode.HALF_UP;
    return convert(new Numeric(number.value().setScale(0, mode), type), type);
  }

  /** Throws an {@link ArithmeticException} where the result is not defined, or not exact. */
  public SqlConstant apply(String name, List<Numeric> args) {
    Numeric first = args.get(0);
    BigDecimal x = first.value();
    BigDecimal y = args.get(args.size() - 1).value();
    NumberType type = Collections.max(Lists.transform(args, Numeric::type));
    // Snowflake and BigQuery have no narrow integers.
    if (type == NumberType.INT
        && (dialect == SqlDialect.SNOWFLAKE || dialect == SqlDialect.BIGQUERY)) {
      type = NumberType.BIGINT;
    }
    if (name.equals("greatest") || name.equals("least")) {
      List<BigDecimal> values = Lists.transform(args, Numeric::value);
      return convert(
          new Numeric(
              name.equals("least") ? Collections.min(values) : Collections.max(values), type),
          type);
    }
    if (args.size() == 2 && name.matches("[-+*/]") && type.compareTo(NumberType.FLOAT) >= 0) {
      return convert(floating(name, x.doubleValue(), y.doubleValue()), type);
    }
    if (args.size() == 2 && name.matches("pow(er)?")) {
      return SqlConstant.floating(Math.pow(x.doubleValue(), y.doubleValue()));
    }
    if (args.size() == 2 && name.equals("/")) {
      return quotient(x, y, type);
    }
    BigDecimal exact =
        switch (name + "/" + args.size()) {
          case "negate/1" -> x.negate();
          case "abs/1" -> x.abs();
          case "floor/1" -> x.setScale(0, RoundingMode.FLOOR);
          case "ceil/1", "ceiling/1" -> x.setScale(0, RoundingMode.CEILING);
          case "round/1" -> x.setScale(0, RoundingMode.HALF_UP);
          case "round/2" ->
              first.floating() || Math.abs(y.intValueExact()) > MAX_DIGITS
                  ? null
                  : x.setScale(y.intValueExact(), RoundingMode.HALF_UP);
          case "+/2" -> x.add(y);
          case "-/2" -> x.subtract(y);
          case "*/2" -> x.multiply(y);
          case "%/2", "mod/2" -> x.remainder(y);
          case "pmod/2" -> y.signum() > 0 ? x.remainder(y).add(y).remainder(y) : null;
          case "div/2" -> x.divideToIntegralValue(y).setScale(0);
          default -> null;
        };
    if (name.equals("div")
        || (name.matches("floor|ceil.*")
            && dialect == SqlDialect.SPARK
            && type != NumberType.DECIMAL)) {
      type = NumberType.BIGINT;
    }
    return exact == null
        ? UNKNOWN
        : convert(new Numeric(exact, type), name.equals("round") ? first.type() : type);
  }

  private static SqlConstant floating(String operator, double x, double y) {
    return SqlConstant.floating(
        switch (operator) {
          case "+" -> x + y;
          case "-" -> x - y;
          case "*" -> x * y;
          default -> x / y;
        });
  }

  /** Trino keeps the scale of the operands. Spark and BigQuery divide integers as doubles. */
  private SqlConstant quotient(BigDecimal x, BigDecimal y, NumberType type) {
    int scale = Math.max(x.scale(), y.scale());
    if (dialect == SqlDialect.TRINO || dialect == SqlDialect.PRESTO) {
      RoundingMode mode = type == NumberType.DECIMAL ? RoundingMode.UNNECESSARY : RoundingMode.DOWN;
      return convert(new Numeric(x.divide(y, scale, mode), type), type);
    }
    if (type != NumberType.DECIMAL
        && (dialect == SqlDialect.SPARK || dialect == SqlDialect.BIGQUERY)) {
      return floating("/", x.doubleValue(), y.doubleValue());
    }
    // Spark and Snowflake keep six more digits at least.
    return dialect == null
        ? new Numeric(x.divide(y, scale, RoundingMode.UNNECESSARY), type)
        : new Numeric(
            x.divide(y, Math.max(6, scale), RoundingMode.UNNECESSARY), NumberType.DECIMAL);
  }
}
