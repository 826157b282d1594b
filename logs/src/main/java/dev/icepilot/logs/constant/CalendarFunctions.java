package dev.icepilot.logs.constant;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.icepilot.api.engine.SqlDialect;
import dev.icepilot.logs.constant.SqlConstant.DateTime;
import dev.icepilot.logs.constant.SqlConstant.Interval;
import dev.icepilot.logs.constant.SqlConstant.Numeric;
import dev.icepilot.logs.constant.SqlConstant.Text;
import java.time.DayOfWeek;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalAdjusters;
import java.time.temporal.TemporalField;
import java.time.temporal.WeekFields;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates the functions that add to dates and times, truncate them and take them apart. A result
 * that cannot be known is {@code UNKNOWN}.
 */
public final class CalendarFunctions {
  private static final SqlConstant UNKNOWN = SqlConstant.Absent.UNKNOWN;
  private static final Pattern SPELLED_SPAN =
      Pattern.compile("\\G[\\s,]*+([-+]?\\d{1,9})\\s*+([a-zA-Z]++)\\s*+");

  private final SessionClock clock;
  private final @Nullable SqlDialect dialect;

  public CalendarFunctions(SessionClock clock) {
    this.clock = clock;
    dialect = clock.bindings().dialect();
  }

  public SqlConstant apply(String name, List<SqlConstant> args) {
    SqlConstant first = args.size() > 0 ? args.get(0) : UNKNOWN;
    SqlConstant second = args.size() > 1 ? args.get(1) : UNKNOWN;
    return switch (name + "/" + args.size()) {
      case "negate/1" -> times(first, SqlConstant.of(-1));
      case "*/2" -> first instanceof Interval ? times(first, second) : times(second, first);
      case "+/2" -> {
        SqlConstant sum = shifted(first, second, 1);
        yield sum.equals(UNKNOWN) ? shifted(second, first, 1) : sum;
      }
      case "-/2" -> shifted(first, second, -1);
      case "date_add/2", "dateadd/2" ->
          plus(second instanceof Interval ? first : clock.day(first), second, 1);
      case "date_sub/2" -> plus(second instanceof Interval ? first : clock.day(first), second, -1);
      case "timestamp_add/2", "datetime_add/2" -> plus(first, elapsed(first, second), 1);
      case "timestamp_sub/2", "datetime_sub/2" -> plus(first, elapsed(first, second), -1);
      case "add_months/2" -> addMonths(first, second);
      case "date_add/3", "dateadd/3", "timeadd/3" ->
          plus(args.get(2), interval(text(first), second), 1);
      case "timestampadd/3" ->
          asTimestampInSpark(plus(args.get(2), interval(text(first), second), 1));
      case "date_trunc/2" -> asTimestampInSpark(truncate(second, text(first)));
      case "trunc/2" ->
          truncate(
              CalendarUnit.named(text(second))
                      .filter(unit -> unit.compareTo(CalendarUnit.DAY) < 0)
                      .isPresent()
                  ? first
                  : clock.day(first),
              text(second));
      case "last_day/1", "last_day_of_month/1" -> lastDay(first, "month");
      case "last_day/2" -> lastDay(first, text(second));
      case "next_day/2" -> nextDay(first, text(second));
      case "datediff/2" -> difference("day", clock.day(second), clock.day(first), false);
      case "date_diff/3", "datediff/3", "timestampdiff/3" ->
          CalendarUnit.named(text(first)).isPresent()
              ? difference(text(first), second, args.get(2), dialect == SqlDialect.SNOWFLAKE)
              : difference(text(args.get(2)), second, first, true);
      case "extract/2" -> field(text(first).toLowerCase(Locale.ROOT), second, true);
      default -> args.size() == 1 ? field(name, first, false) : UNKNOWN;
    };
  }

  /** The type decides whether a date column that is compared with it still prunes. */
  private SqlConstant asTimestampInSpark(SqlConstant result) {
    return result instanceof DateTime time
            && time.date()
            && clock.bindings().reader().dialect() == SqlDialect.SPARK
        ? new DateTime(time.local(), clock.zone(), false)
        : result;
  }

  private SqlConstant field(String name, SqlConstant time, boolean extracted) {
    if (name.startsWith("epoch")) {
      return CalendarUnit.named(name.equals("epoch") ? "second" : name.replace("epoch_", ""))
          .filter(
              unit ->
                  time instanceof DateTime known
                      && known.zone() != null
                      && unit.compareTo(CalendarUnit.SECOND) <= 0)
          .map(unit -> new TimeConversions(clock).toEpoch(time, unit.times(1).unit()))
          .orElse(UNKNOWN);
    }
    TemporalField field =
        switch (name) {
          case "year" -> ChronoField.YEAR;
          case "quarter" -> IsoFields.QUARTER_OF_YEAR;
          case "month" -> ChronoField.MONTH_OF_YEAR;
          case "day", "day_of_month", "dayofmonth" -> ChronoField.DAY_OF_MONTH;
          case "day_of_year", "dayofyear", "doy" -> ChronoField.DAY_OF_YEAR;
          case "hour" -> ChronoField.HOUR_OF_DAY;
          case "minute" -> ChronoField.MINUTE_OF_HOUR;
          case "second" -> extracted ? null : ChronoField.SECOND_OF_MINUTE;
          case "week" -> dialect == SqlDialect.BIGQUERY ? null : IsoFields.WEEK_OF_WEEK_BASED_YEAR;
          case "week_of_year", "weekofyear", "weekiso", "isoweek" ->
              IsoFields.WEEK_OF_WEEK_BASED_YEAR;
          case "year_of_week", "yow", "yearofweek", "isoyear" -> IsoFields.WEEK_BASED_YEAR;
          case "day_of_week", "dayofweekiso", "dayofweek_iso", "dow_iso", "weekday" ->
              ChronoField.DAY_OF_WEEK;
          case "dayofweek", "dow" -> dayOfWeek(name, extracted);
          default -> null;
        };
    // These two count from 0.
    int less =
        (name.equals("weekday") && !extracted)
                || (field == WeekFields.SUNDAY_START.dayOfWeek() && dialect == SqlDialect.SNOWFLAKE)
            ? 1
            : 0;
    return field == null || (name.equals("weekday") && extracted)
        ? UNKNOWN
        : clock.onLocalTime(
            time, known -> SqlConstant.number(Integer.toString(known.local().get(field) - less)));
  }

  /** Trino's week starts on Monday, and the others' on Sunday. */
  private @Nullable TemporalField dayOfWeek(String name, boolean extracted) {
    if (dialect == null) {
      return name.equals("dow") && !extracted ? ChronoField.DAY_OF_WEEK : null;
    }
    return dialect == SqlDialect.TRINO || dialect == SqlDialect.PRESTO
        ? ChronoField.DAY_OF_WEEK
        : WeekFields.SUNDAY_START.dayOfWeek();
  }

  /** Snowflake goes from one month's end to another's. */
  private SqlConstant addMonths(SqlConstant time, SqlConstant months) {
    if (dialect != SqlDialect.SNOWFLAKE) {
      return plus(clock.day(time), interval("month", months), 1);
    }
    SqlConstant sum = plus(time, interval("month", months), 1);
    return clock.day(time).equals(lastDay(time, "month")) && sum instanceof DateTime end
        ? new DateTime(end.local().with(TemporalAdjusters.lastDayOfMonth()), end.zone(), end.date())
        : sum;
  }

  private SqlConstant lastDay(SqlConstant time, String unit) {
    return plus(
        plus(truncate(clock.day(time), unit), interval(unit, SqlConstant.of(1)), 1),
        SqlConstant.of(1),
        -1);
  }

  private SqlConstant nextDay(SqlConstant time, String name) {
    DayOfWeek wanted =
        Arrays.stream(DayOfWeek.values())
            .filter(
                day -> name.length() > 1 && day.name().startsWith(name.toUpperCase(Locale.ROOT)))
            .findFirst()
            .orElse(null);
    return wanted != null && clock.day(time) instanceof DateTime day
        ? DateTime.of(day.local().toLocalDate().with(TemporalAdjusters.next(wanted)))
        : UNKNOWN;
  }

  /**
   * @param boundaries whether to count the starts of a unit that are passed, and not whole units
   */
  private SqlConstant difference(
      String name, SqlConstant from, SqlConstant to, boolean boundaries) {
    CalendarUnit unit = CalendarUnit.named(name).orElse(null);
    DateTime start = (boundaries ? truncate(from, name) : from).asDateTime().orElse(null);
    DateTime end = (boundaries ? truncate(to, name) : to).asDateTime().orElse(null);
    if (unit == null || start == null || end == null) {
      return UNKNOWN;
    }
    // Engines differ on whether a month has passed from the 31st to the 30th.
    if (unit.compareTo(CalendarUnit.MONTH) >= 0
        && Math.max(start.local().getDayOfMonth(), end.local().getDayOfMonth()) > 28) {
      return UNKNOWN;
    }
    SqlConstant count =
        SqlConstant.of(unit.wholeBetween(start.zoned(clock.zone()), end.zoned(clock.zone())));
    boolean sure =
        dialect != null
            || unit.wholeBetween(unit.truncate(start.local()), unit.truncate(end.local()))
                == count.asLong().orElseThrow();
    return sure ? count : UNKNOWN;
  }

  /** In Spark, a string plus an interval is a string. */
  private SqlConstant shifted(SqlConstant time, SqlConstant step, int sign) {
    boolean text = time instanceof Text || time instanceof SqlConstant.TimestampOrText;
    SqlConstant sum = plus(time, elapsed(time, step), sign);
    return text && sum instanceof DateTime dateTime && !dateTime.date()
        ? new SqlConstant.TimestampOrText(dateTime)
        : sum;
  }

  /** Except in Spark and Snowflake, an interval's day has 24 hours even when the clocks change. */
  private SqlConstant elapsed(SqlConstant time, SqlConstant step) {
    boolean calendar =
        dialect == null || dialect == SqlDialect.SPARK || dialect == SqlDialect.SNOWFLAKE;
    return !calendar
            && time instanceof DateTime from
            && from.zone() != null
            && step instanceof Interval days
            && days.unit() == ChronoUnit.DAYS
        ? new Interval(days.in(ChronoUnit.HOURS), ChronoUnit.HOURS)
        : step;
  }

  /**
   * Reads an interval.
   *
   * @param unit empty if the amount is a string that names its units
   */
  public static SqlConstant interval(String unit, SqlConstant amount) {
    if (unit.isEmpty()) {
      return spelled(text(amount));
    }
    if (unit.contains(" to ")) {
      return ranged(unit, text(amount));
    }
    return CalendarUnit.named(unit)
        .flatMap(known -> amount.asLong().<SqlConstant>map(known::times))
        .orElse(UNKNOWN);
  }

  /** As in '1 day 2 hours'. */
  private static SqlConstant spelled(String text) {
    SqlConstant total = null;
    int end = 0;
    for (Matcher span = SPELLED_SPAN.matcher(text); span.find(); end = span.end()) {
      SqlConstant next = interval(span.group(2), new Text(span.group(1)));
      total = total == null ? next : sum(total, next, 1);
    }
    return total == null || end < text.length() ? UNKNOWN : total;
  }

  /** As in '1 02:30' DAY TO MINUTE, or '1-6' YEAR TO MONTH. */
  private static SqlConstant ranged(String range, String text) {
    List<String> all = List.of("year", "month", "day", "hour", "minute", "second");
    List<String> ends = Splitter.on(" to ").splitToList(range);
    List<String> amounts =
        Splitter.on(CharMatcher.anyOf(" :-")).omitEmptyStrings().splitToList(text);
    int first = all.indexOf(ends.get(0));
    if (first < 0 || all.indexOf(ends.get(1)) != first + amounts.size() - 1) {
      return UNKNOWN;
    }
    SqlConstant total = interval(ends.get(0), SqlConstant.of(0));
    for (int i = 0; i < amounts.size(); i++) {
      total =
          sum(
              total,
              interval(all.get(first + i), new Text(amounts.get(i))),
              text.startsWith("-") ? -1 : 1);
    }
    return total;
  }

  private static SqlConstant times(SqlConstant interval, SqlConstant factor) {
    return interval instanceof Interval span
        ? factor
            .asLong()
            .<SqlConstant>map(
                times -> new Interval(Math.multiplyExact(span.amount(), times), span.unit()))
            .orElse(UNKNOWN)
        : UNKNOWN;
  }

  /** Adds or subtracts an interval. A bare number counts days, and applies only to a date. */
  private SqlConstant plus(SqlConstant time, SqlConstant step, int sign) {
    if (time instanceof Interval) {
      return sum(time, step, sign);
    }
    DateTime dateTime = time.asDateTime().orElse(null);
    SqlConstant interval =
        dateTime != null && dateTime.date() && step instanceof Numeric
            ? interval("day", step)
            : step;
    if (dateTime == null || !(interval instanceof Interval by)) {
      return UNKNOWN;
    }
    long amount = Math.multiplyExact(by.amount(), sign);
    if (dialect == SqlDialect.SPARK && by.unit().isTimeBased()) {
      // Spark adds each 24 hours as a day of the calendar.
      long perDay = new Interval(1, ChronoUnit.DAYS).in(by.unit());
      return clock.onLocalTime(
          dateTime,
          from -> from.plus(amount / perDay, ChronoUnit.DAYS).plus(amount % perDay, by.unit()));
    }
    return clock.onLocalTime(dateTime, from -> from.plus(amount, by.unit()));
  }

  private static SqlConstant sum(SqlConstant one, SqlConstant other, int sign) {
    // A month has no fixed number of days.
    if (!(one instanceof Interval first && other instanceof Interval second)
        || (first.unit() == ChronoUnit.MONTHS) != (second.unit() == ChronoUnit.MONTHS)) {
      return UNKNOWN;
    }
    ChronoUnit finer = Collections.min(List.of(first.unit(), second.unit()));
    return new Interval(Math.addExact(first.in(finer), sign * second.in(finer)), finer);
  }

  /** BigQuery's WEEK starts on Sunday. */
  private SqlConstant truncate(SqlConstant time, String name) {
    CalendarUnit unit = CalendarUnit.named(name).orElse(null);
    int shift = dialect == SqlDialect.BIGQUERY && name.equalsIgnoreCase("week") ? 1 : 0;
    return unit == null
        ? UNKNOWN
        : clock.onLocalTime(
            time,
            known ->
                new DateTime(
                    unit.truncate(known.local().plusDays(shift)).minusDays(shift),
                    known.zone(),
                    known.date()));
  }

  private static String text(SqlConstant constant) {
    return constant instanceof Text text ? text.value() : "";
  }
}
