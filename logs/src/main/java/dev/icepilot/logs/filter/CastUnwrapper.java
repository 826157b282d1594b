package dev.icepilot.logs.filter;

import com.google.common.collect.Lists;
import dev.icepilot.api.engine.EngineCapability;
import dev.icepilot.api.engine.SqlDialect;
import dev.icepilot.api.filter.Condition;
import dev.icepilot.api.filter.Filter;
import dev.icepilot.api.schema.Column;
import dev.icepilot.logs.constant.CalendarUnit;
import dev.icepilot.logs.constant.QueryLiteralBindings;
import dev.icepilot.logs.constant.SqlConstant;
import dev.icepilot.logs.constant.SqlConstant.DateTime;
import dev.icepilot.logs.constant.SqlConstant.NumberType;
import dev.icepilot.logs.constant.SqlConstant.Numeric;
import dev.icepilot.logs.plan.Expr;
import dev.icepilot.logs.plan.Expr.Call;
import dev.icepilot.logs.plan.UnionCoercion;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * Turns a comparison into one on the bare column, where the reader would. The column may be cast or
 * truncated, or be cast by the engine to the constant's type.
 */
final class CastUnwrapper implements ColumnTest.Comparer {
  private static final BigDecimal EXACT_IN_A_DOUBLE = BigDecimal.valueOf(1L << 53);
  private static final BigDecimal EXACT_IN_A_FLOAT = BigDecimal.valueOf(1L << 23);
  private static final int DIGITS_IN_A_DOUBLE = 15;
  private static final Set<CalendarUnit> UNWRAPPED_UNITS =
      EnumSet.of(CalendarUnit.HOUR, CalendarUnit.DAY, CalendarUnit.MONTH, CalendarUnit.YEAR);

  private final Column column;
  private final ConstantFolder folder;
  private final QueryLiteralBindings bindings;
  private final Predicate<EngineCapability> can;

  CastUnwrapper(
      Column column,
      ConstantFolder folder,
      QueryLiteralBindings bindings,
      Predicate<EngineCapability> can) {
    this.column = column;
    this.folder = folder;
    this.bindings = bindings;
    this.can = can;
  }

  @Override
  public Filter compare(Expr written, Operation operation, SqlConstant constant) {
    if (constant == SqlConstant.Absent.NULL) {
      return Filter.never();
    }
    Expr subject = CastChain.withoutIdleCasts(written, bindings, folder);
    Type.TypeID type = column.type().typeId();
    if (UnionCoercion.isRetyped(subject)) {
      boolean alike =
          type == Type.TypeID.DATE ? constant instanceof DateTime : constant instanceof Numeric;
      return alike ? compare(((Call) subject).args().get(0), operation, constant) : Filter.always();
    }
    if (type == Type.TypeID.DATE || type == Type.TypeID.TIMESTAMP) {
      return compareTime(subject, operation, constant);
    }
    NumberType numeric = CastChain.numberType(subject, folder);
    if (numeric != null) {
      Filter filter =
          isExact(subject, numeric, constant) ? bare(operation, constant) : Filter.always();
      // What is left of the test is then IS NOT NULL on the cast.
      if (!subject.isColumn() && filter.equals(Condition.of(column.id(), Operation.NOT_NULL))) {
        return Filter.always();
      }
      // Spark leaves the cast in place if the constant overflows a decimal's type.
      if (overflows(constant)
          && !filter.equals(Filter.always())
          && bindings.reader().supports(EngineCapability.INFERRED_NOT_NULL)) {
        return can.test(EngineCapability.INFERRED_NOT_NULL)
            ? Condition.of(column.id(), Operation.NOT_NULL)
            : Filter.always();
      }
      return filter;
    }
    // The engine sees that no whole number equals a fraction, and reads nothing.
    if (operation == Operation.EQ
        && constant instanceof Numeric number
        && number.value().stripTrailingZeros().scale() > 0
        && can.test(EngineCapability.LOSSY_FLOAT_UNWRAPPING)
        && (!number.floating() || !subject.has("cast decimal"))
        && CastChain.isWhole(subject, folder)) {
      return Filter.never();
    }
    if (subject instanceof Call cast && cast.is("cast date") && cast.args().get(0).isColumn()) {
      return operation == Operation.EQ && can.test(EngineCapability.TEXT_AS_DATE_UNWRAPPING)
          ? spellingsOf(constant)
          : Filter.always();
    }
    return subject.isColumn() ? bare(operation, constant) : Filter.always();
  }

  private Filter bare(Operation operation, SqlConstant constant) {
    return LiteralComparisons.of(column, operation, constant, bindings);
  }

  private boolean overflows(SqlConstant constant) {
    return column.type() instanceof Types.DecimalType decimal
        && constant instanceof Numeric number
        && number.value().precision() - number.value().scale()
            > decimal.precision() - decimal.scale();
  }

  /**
   * Whether the type in which two numbers are compared holds the column's values, as far as the
   * reader asks.
   */
  private boolean isExact(Expr subject, NumberType cast, SqlConstant constant) {
    // Spark compares a decimal with a string as doubles.
    if (constant instanceof SqlConstant.Text
        && column.type().typeId() == Type.TypeID.DECIMAL
        && !bindings.epochLiterals()) {
      return bindings.reader().dialect() != SqlDialect.SPARK;
    }
    NumberType common =
        constant instanceof Numeric number && number.floating() && number.type().compareTo(cast) > 0
            ? number.type()
            : cast;
    if (common.compareTo(NumberType.FLOAT) < 0
        || column.isFloatingPoint()
        || bindings.epochLiterals()) {
      return true;
    }
    boolean single = common == NumberType.FLOAT || cast == NumberType.FLOAT;
    boolean near =
        constant instanceof Numeric number
            && number.value().abs().compareTo(single ? EXACT_IN_A_FLOAT : EXACT_IN_A_DOUBLE) < 0;
    if (column.type() instanceof Types.DecimalType decimal) {
      return !single
          && decimal.precision() <= DIGITS_IN_A_DOUBLE
          && can.test(EngineCapability.LOSSY_FLOAT_UNWRAPPING);
    }
    if (cast == NumberType.DECIMAL) {
      return false;
    }
    // Trino undoes one cast at a time, and Spark none between two floats.
    boolean lossy =
        bindings.reader().supports(EngineCapability.LOSSY_FLOAT_UNWRAPPING)
            ? subject.has("cast bigint")
            : cast == NumberType.FLOAT
                && constant instanceof Numeric number
                && number.type() == NumberType.FLOAT;
    boolean ofInts =
        column.type().typeId() == Type.TypeID.INTEGER
            && !(lossy && (single || cast == NumberType.DOUBLE));
    return ofInts
        ? !single || (near && can.test(EngineCapability.INT_AS_FLOAT_UNWRAPPING))
        : near && can.test(EngineCapability.LOSSY_FLOAT_UNWRAPPING);
  }

  /**
   * The strings that Trino may cast to a date: with or without leading zeros, or with a sign or a
   * space first.
   */
  private Filter spellingsOf(SqlConstant constant) {
    if (column.type().typeId() != Type.TypeID.STRING
        || !(constant instanceof DateTime time && time.date())) {
      return Filter.always();
    }
    List<Filter> parts =
        Lists.newArrayList(
            bare(Operation.LT, new SqlConstant.Text("1")),
            bare(Operation.GT_EQ, new SqlConstant.Text("9")));
    for (String pattern : List.of("uuuu-MM-dd", "uuuu-M-dd", "uuuu-MM-d", "uuuu-M-d")) {
      parts.add(
          LikePatterns.prefix(
              column,
              time.local().format(DateTimeFormatter.ofPattern(pattern, Locale.ROOT)),
              false));
    }
    return Filter.or(parts);
  }

  private Filter compareTime(Expr subject, Operation operation, SqlConstant constant) {
    DateTime time = constant.asDateTime().orElse(null);
    boolean ofDates = column.type().typeId() == Type.TypeID.DATE;
    if (!(subject instanceof Call call)) {
      return comparesAs(ofDates, constant) ? bare(operation, constant) : Filter.always();
    }
    Expr inner =
        call.name().startsWith(Call.CAST)
            ? call.args().get(0)
            : call.args().get(call.args().size() - 1);
    // In Trino, year() is a bigint already.
    if (call.is("cast bigint") && inner instanceof Call year && year.is("year")) {
      return compareTime(inner, operation, constant);
    }
    if (call.is("year") && call.args().size() == 1 && (inner.isColumn() || isDayOfColumn(inner))) {
      long year = constant.asLong().orElse(0L);
      return can.test(EngineCapability.DATE_TRUNC_UNWRAPPING) && year > 0 && year < 9999
          ? compareTruncated(CalendarUnit.YEAR, operation, LocalDateTime.of((int) year, 1, 1, 0, 0))
          : Filter.always();
    }
    if (time == null || !inner.isColumn()) {
      return Filter.always();
    }
    if (isDayOfColumn(call)) {
      return isUnwrappedDay(constant, time) && (operation != Operation.NOT_EQ || time.date())
          ? compareTruncated(CalendarUnit.DAY, operation, time.in(bindings.zone()))
          : Filter.always();
    }
    if (call.name().startsWith("cast timestamp")) {
      boolean zoning =
          bindings.dialect() == SqlDialect.SPARK
              || (call.is("cast timestamptz")
                  && call.args().size() == 2
                  && folder.fold(call.args().get(1)).asLong().orElse(0L) >= CastChain.MICRO_DIGITS);
      // A string takes the type of the cast, not that of the column.
      return (ofDates
              ? can.test(EngineCapability.DATE_AS_TIMESTAMP_UNWRAPPING)
              : zoning && can.test(EngineCapability.TIMESTAMP_AS_ZONED_UNWRAPPING))
          ? bare(operation, time)
          : Filter.always();
    }
    if (call.is("date_trunc")
        && can.test(EngineCapability.DATE_TRUNC_UNWRAPPING)
        && folder.fold(call.args().get(0)) instanceof SqlConstant.Text name) {
      return CalendarUnit.named(name.value())
          .filter(UNWRAPPED_UNITS::contains)
          .filter(
              unit ->
                  operation != Operation.NOT_EQ
                      || unit.truncate(truncationTime(time)).equals(truncationTime(time)))
          .map(unit -> compareTruncated(unit, operation, truncationTime(time)))
          .orElse(Filter.always());
    }
    return Filter.always();
  }

  private static boolean isDayOfColumn(Expr expr) {
    return expr instanceof Call call
        && call.name().matches("(cast |to_)?date")
        && call.args().size() == 1
        && call.args().get(0).isColumn();
  }

  private boolean isUnwrappedDay(SqlConstant constant, DateTime time) {
    return can.test(EngineCapability.DATE_CAST_UNWRAPPING)
        && (time.date() || constant instanceof DateTime)
        && comparesAs(true, constant);
  }

  /**
   * Whether a date or the column's timestamp can be compared with a constant without being cast, or
   * with a cast that the reader undoes. Where no engine is named, a timestamp is taken to be
   * written as its column needs it.
   */
  private boolean comparesAs(boolean date, SqlConstant constant) {
    if (!(constant instanceof DateTime time) || time.date()) {
      return true;
    }
    boolean zones = time.zone() == null || can.test(EngineCapability.TIMESTAMP_AS_ZONED_UNWRAPPING);
    return date
        ? zones && can.test(EngineCapability.DATE_AS_TIMESTAMP_UNWRAPPING)
        : zones || isZoned() || bindings.engine() == null;
  }

  private LocalDateTime truncationTime(DateTime dateTime) {
    ZoneId zone = Objects.requireNonNullElse(dateTime.zone(), bindings.zone());
    return isZoned()
        ? new DateTime(dateTime.local(), zone, false).in(ZoneOffset.UTC)
        : dateTime.in(bindings.zone());
  }

  /** Compares the column, truncated to a unit, with a time. */
  Filter compareTruncated(CalendarUnit unit, Operation operation, LocalDateTime time) {
    LocalDateTime floor = unit.truncate(time);
    LocalDateTime next = unit.next(floor);
    LocalDateTime ceiling = floor.equals(time) ? floor : next;
    return switch (operation) {
      case GT_EQ -> bound(Operation.GT_EQ, ceiling);
      case GT -> bound(Operation.GT_EQ, next);
      case LT -> bound(Operation.LT, ceiling);
      case LT_EQ -> bound(Operation.LT, next);
      case EQ -> Filter.and(List.of(bound(Operation.GT_EQ, ceiling), bound(Operation.LT, next)));
      default -> Filter.or(List.of(bound(Operation.LT, ceiling), bound(Operation.GT_EQ, next)));
    };
  }

  private Filter bound(Operation operation, LocalDateTime time) {
    boolean utc = isZoned() && can.test(EngineCapability.UTC_DAY_BOUNDARIES);
    SqlConstant bound = new DateTime(time, utc ? ZoneOffset.UTC : null, false);
    return LiteralComparisons.of(column, operation, bound, bindings);
  }

  private boolean isZoned() {
    return column.type() instanceof Types.TimestampType timestamp && timestamp.shouldAdjustToUTC();
  }
}
