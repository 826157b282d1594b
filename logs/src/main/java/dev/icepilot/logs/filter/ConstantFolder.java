package dev.icepilot.logs.filter;

import com.google.common.collect.Lists;
import dev.icepilot.api.engine.SqlDialect;
import dev.icepilot.logs.constant.CalendarFunctions;
import dev.icepilot.logs.constant.NumberFunctions;
import dev.icepilot.logs.constant.QueryLiteralBindings;
import dev.icepilot.logs.constant.SessionClock;
import dev.icepilot.logs.constant.SqlConstant;
import dev.icepilot.logs.constant.SqlConstant.NumberType;
import dev.icepilot.logs.constant.SqlConstant.Numeric;
import dev.icepilot.logs.constant.SqlConstant.Text;
import dev.icepilot.logs.constant.StringFunctions;
import dev.icepilot.logs.constant.TimeConversions;
import dev.icepilot.logs.plan.Expr;
import dev.icepilot.logs.plan.Expr.Call;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.List;

/**
 * Evaluates constant expressions, as the query's engine does. If none is named, only where all
 * agree.
 */
final class ConstantFolder {
  private static final SqlConstant UNKNOWN = SqlConstant.Absent.UNKNOWN;
  private static final SqlConstant NULL = SqlConstant.Absent.NULL;

  private final QueryLiteralBindings bindings;
  private final SessionClock clock;

  ConstantFolder(QueryLiteralBindings bindings) {
    this.bindings = bindings;
    clock = new SessionClock(bindings);
  }

  /** How often the query's own time has been asked for. */
  int clockReadings() {
    return clock.readings();
  }

  SqlConstant fold(Expr expr) {
    if (expr instanceof Expr.Placeholder slot) {
      return slot.number() < bindings.literals().size()
          ? bindings.literals().get(slot.number())
          : UNKNOWN;
    }
    if (!(expr instanceof Call call)) {
      return expr instanceof Expr.Constant known ? known.value() : UNKNOWN;
    }
    List<SqlConstant> args = new ArrayList<>(call.args().size());
    call.args().forEach(arg -> args.add(fold(arg)));
    if (call.is("coalesce") || call.is("nvl") || call.is("ifnull")) {
      return args.stream().filter(arg -> arg != NULL).findFirst().orElse(NULL);
    }
    if (args.contains(UNKNOWN) || args.contains(NULL)) {
      return call.name().startsWith(Call.CAST) && args.get(0) == NULL ? NULL : UNKNOWN;
    }
    try {
      return call.name().startsWith(Call.CAST)
          ? cast(call.name().substring(Call.CAST.length()), args)
          : apply(call.name(), args);
    } catch (ArithmeticException | DateTimeException e) {
      return UNKNOWN;
    }
  }

  private SqlConstant apply(String name, List<SqlConstant> args) {
    if (name.startsWith(Call.INTERVAL)) {
      return CalendarFunctions.interval(name.substring(Call.INTERVAL.length()), args.get(0));
    }
    SqlConstant result = args.isEmpty() ? null : StringFunctions.apply(name, args);
    if (result == null) {
      result = new TimeConversions(clock).apply(name, args);
    }
    if (result != null) {
      return result;
    }
    return !args.isEmpty() && args.stream().allMatch(Numeric.class::isInstance)
        ? new NumberFunctions(bindings.dialect())
            .apply(name, Lists.transform(args, Numeric.class::cast))
        : new CalendarFunctions(clock).apply(name, args);
  }

  /** The arguments are the value, then the type's length, or its precision and scale. */
  private SqlConstant cast(String type, List<SqlConstant> args) {
    SqlConstant value = args.get(0);
    SqlConstant number =
        value instanceof Text text && !type.startsWith("date") && !type.startsWith("time")
            ? SqlConstant.number(text.value())
            : value;
    return switch (type) {
      case "tinyint", "smallint", "int", "bigint" ->
          number instanceof Numeric exact
              ? new NumberFunctions(bindings.dialect())
                  .toInteger(exact, type.equals("bigint") ? NumberType.BIGINT : NumberType.INT)
              : UNKNOWN;
      case Call.DECIMAL_LITERAL -> NumberFunctions.convert(number, NumberType.DECIMAL);
      case "decimal", "numeric" -> {
        long usual = bindings.dialect() == SqlDialect.BIGQUERY && args.size() == 1 ? 9 : 0;
        int scale = (int) Math.min(38, args.size() > 2 ? args.get(2).asLong().orElse(0L) : usual);
        yield number instanceof Numeric exact
            ? new Numeric(exact.value().setScale(scale, RoundingMode.HALF_UP), NumberType.DECIMAL)
            : UNKNOWN;
      }
      case "double" -> NumberFunctions.convert(number, NumberType.DOUBLE);
      case "real", "float" ->
          NumberFunctions.convert(
              number,
              bindings.dialect() == SqlDialect.SNOWFLAKE ? NumberType.DOUBLE : NumberType.FLOAT);
      case "varchar", "uuid", "time" -> {
        String text = StringFunctions.text(value);
        long maxLength =
            type.equals("varchar") && args.size() > 1
                ? args.get(1).asLong().orElse(0L)
                : Long.MAX_VALUE;
        yield text != null && text.length() <= maxLength ? new Text(text) : UNKNOWN;
      }
      case "boolean" ->
          value instanceof Text text && text.value().matches("true|false")
              ? new SqlConstant.Bool(text.value().equals("true"))
              : value instanceof SqlConstant.Bool ? value : UNKNOWN;
      case Call.TIMESTAMP_LITERAL -> new TimeConversions(clock).timestamp(value);
      default -> new TimeConversions(clock).cast(type, args);
    };
  }
}
