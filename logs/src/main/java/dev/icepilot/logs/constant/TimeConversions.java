package dev.icepilot.logs.constant;

import dev.icepilot.api.engine.EngineCapability;
import dev.icepilot.api.engine.SqlDialect;
import dev.icepilot.logs.constant.SqlConstant.DateTime;
import dev.icepilot.logs.constant.SqlConstant.Numeric;
import dev.icepilot.logs.constant.SqlConstant.Text;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates the casts and functions that make dates and times, or turn them into text, epoch
 * numbers and other zones. A result that cannot be known is {@code UNKNOWN}.
 */
public final class TimeConversions {
  private static final SqlConstant UNKNOWN = SqlConstant.Absent.UNKNOWN;
  private static final SqlConstant UTC = new Text("UTC");

  private final SessionClock clock;
  private final QueryLiteralBindings bindings;

  public TimeConversions(SessionClock clock) {
    this.clock = clock;
    bindings = clock.bindings();
  }

  /** The arguments are the value, then any precision. */
  public SqlConstant cast(String type, List<SqlConstant> args) {
    SqlConstant value = args.get(0);
    return switch (type) {
      case "date" -> clock.day(value);
      case "timestamp_ltz" -> movedToSessionZone(timestamp(value));
      case "timestamptz" -> inSessionZone(rounded(args));
      case "timestamp" ->
          bindings.dialectHas(EngineCapability.SESSION_ZONE_TIMESTAMPS)
              ? timestamp(rounded(args))
              : clock.onLocalTime(rounded(args), TimeConversions::unzoned);
      case "timestamp_ntz" -> clock.onWrittenTime(value, TimeConversions::unzoned);
      default -> UNKNOWN;
    };
  }

  /** A literal keeps its fraction and its zone. In some dialects it always has a zone. */
  public SqlConstant timestamp(SqlConstant value) {
    SqlConstant time = value.asDateTime().<SqlConstant>map(DateTime::asTimestamp).orElse(UNKNOWN);
    return bindings.dialectHas(EngineCapability.SESSION_ZONE_TIMESTAMPS)
        ? inSessionZone(time)
        : time;
  }

  private SqlConstant inSessionZone(SqlConstant time) {
    return time instanceof DateTime local && local.zone() == null
        ? new DateTime(local.local(), clock.zone(), false)
        : time;
  }

  private SqlConstant movedToSessionZone(SqlConstant time) {
    return time instanceof DateTime known ? known.movedTo(clock.zone()) : time;
  }

  /** Snowflake's has no zone, and drops one that is written. */
  private SqlConstant toTimestamp(SqlConstant value) {
    return bindings.dialect() == SqlDialect.SNOWFLAKE
        ? clock.onWrittenTime(value, TimeConversions::unzoned)
        : timestamp(value);
  }

  /** Null for a function that is not one of these. */
  public @Nullable SqlConstant apply(String function, List<SqlConstant> args) {
    String name = function.startsWith("try_") ? function.substring(4) : function;
    SqlConstant first = args.size() > 0 ? args.get(0) : UNKNOWN;
    SqlConstant second = args.size() > 1 ? args.get(1) : UNKNOWN;
    return switch (name + "/" + args.size()) {
      case "now/0", "current_timestamp/0", "getdate/0", "systimestamp/0" -> clock.now();
      case "localtimestamp/0", "current_datetime/0" -> unzoned(clock.now());
      case "sysdate/0" -> localIn(clock.now(), UTC);
      case "current_date/0", "curdate/0" -> clock.day(clock.now());
      case "current_date/1" -> clock.day(localIn(clock.now(), first));
      case "current_datetime/1" -> localIn(clock.now(), first);
      case "current_timezone/0" -> new Text(clock.zone().getId());
      case "date/1", "to_date/1", "from_iso8601_date/1" -> clock.day(first);
      case "date/2" -> clock.day(localIn(first, second));
      case "date/3", "make_date/3", "date_from_parts/3", "datefromparts/3" ->
          clock.day(fromParts(args));
      case "make_timestamp/6", "timestamp_from_parts/6", "datetime/6" -> timestamp(fromParts(args));
      case "timestamp/1", "to_timestamp/1" ->
          first instanceof Numeric ? fromEpochSeconds(first) : toTimestamp(first);
      case "to_timestamp_ltz/1" -> cast("timestamp_ltz", args);
      case "to_timestamp_tz/1", "from_iso8601_timestamp/1" -> inSessionZone(timestamp(first));
      case "to_timestamp_ntz/1", "datetime/1" -> cast("timestamp_ntz", args);
      case "date_parse/2", "to_timestamp_ntz/2" ->
          clock.onWrittenTime(parse(name, first, second), TimeConversions::unzoned);
      case "to_timestamp/2" -> toTimestamp(parse(name, first, second));
      case "to_timestamp_ltz/2" -> movedToSessionZone(parse(name, first, second));
      case "to_timestamp_tz/2" -> inSessionZone(parse(name, first, second));
      case "to_date/2" -> clock.day(parse(name, first, second));
      case "parse_datetime/2" ->
          isPattern(first) ? parse(name, second, first) : inSessionZone(parse(name, first, second));
      case "parse_timestamp/2" -> timestamp(parse(name, second, first));
      case "parse_date/2" -> clock.day(parse(name, second, first));
      case "date_format/2", "to_char/2", "to_varchar/2" -> format(name, first, second);
      case "format_datetime/2", "format_date/2", "format_timestamp/2" ->
          isPattern(first) ? format(name, second, first) : format(name, first, second);
      case "to_iso8601/1" ->
          first instanceof DateTime day && day.date()
              ? new Text(day.local().toLocalDate().toString())
              : UNKNOWN;
      case "at_timezone/2" ->
          bindings.dialect() == SqlDialect.BIGQUERY
              ? localIn(first, second)
              : atZone(first, second);
      case "with_timezone/2", "timestamp/2" -> withZone(first, second);
      case "datetime/2" -> localIn(first, second);
      case "convert_timezone/2" ->
          bindings.dialect() == SqlDialect.SPARK ? localIn(second, first) : atZone(second, first);
      case "convert_timezone/3" -> localIn(withZone(args.get(2), first), second);
      // Spark shifts the instant by the zone's offset, whatever the session's zone.
      case "from_utc_timestamp/2" -> withZone(localIn(first, second), UTC);
      case "to_utc_timestamp/2" -> withZone(localIn(first, UTC), second);
      default -> epoch(name, args, first, second);
    };
  }

  private @Nullable SqlConstant epoch(
      String name, List<SqlConstant> args, SqlConstant first, SqlConstant second) {
    return switch (name + "/" + args.size()) {
      case "timestamp_seconds/1" -> fromEpoch(first, 9);
      case "timestamp_millis/1" -> fromEpoch(first, 6);
      case "timestamp_micros/1" -> fromEpoch(first, 3);
      case "date_from_unix_date/1" ->
          first
              .asLong()
              .<SqlConstant>map(days -> DateTime.of(LocalDate.ofEpochDay(days)))
              .orElse(UNKNOWN);
      case "from_unixtime/1" -> fromUnixTime(first);
      case "from_unixtime/2" ->
          zone(second).isPresent() && bindings.dialect() != SqlDialect.SPARK
              ? atZone(fromEpoch(first, 9), second)
              : format(name, fromEpoch(first, 9), second);
      case "to_unixtime/1" ->
          toEpoch(first, ChronoUnit.MICROS) instanceof Numeric micros
              ? SqlConstant.floating(micros.value().movePointLeft(6).doubleValue())
              : UNKNOWN;
      case "unix_timestamp/0" -> toEpoch(clock.now(), ChronoUnit.SECONDS);
      // Spark wants a time of day in a string, and gives null without one.
      case "unix_timestamp/1", "to_unix_timestamp/1" ->
          toEpoch(
              first instanceof Text ? parse(name, first, new Text("yyyy-MM-dd HH:mm:ss")) : first,
              ChronoUnit.SECONDS);
      case "unix_timestamp/2", "to_unix_timestamp/2" ->
          toEpoch(first instanceof Text ? parse(name, first, second) : first, ChronoUnit.SECONDS);
      case "unix_seconds/1" -> toEpoch(first, ChronoUnit.SECONDS);
      case "unix_millis/1" -> toEpoch(first, ChronoUnit.MILLIS);
      case "unix_micros/1" -> toEpoch(first, ChronoUnit.MICROS);
      case "unix_date/1" ->
          clock.day(first) instanceof DateTime day
              ? SqlConstant.of(day.local().toLocalDate().toEpochDay())
              : UNKNOWN;
      default -> null;
    };
  }

  private static boolean isPattern(SqlConstant value) {
    return value instanceof Text text && text.value().contains("%");
  }

  private SqlConstant parse(String function, SqlConstant value, SqlConstant pattern) {
    if (!(value instanceof Text text && pattern instanceof Text form)) {
      return UNKNOWN;
    }
    DatePatternLanguage language =
        DatePatternLanguage.of(function, form.value(), bindings.dialect());
    return language == null ? UNKNOWN : language.parse(text.value(), form.value());
  }

  private SqlConstant format(String function, SqlConstant value, SqlConstant pattern) {
    if (!(pattern instanceof Text form)) {
      return UNKNOWN;
    }
    DatePatternLanguage language =
        DatePatternLanguage.of(function, form.value(), bindings.dialect());
    return language == null
        ? UNKNOWN
        : clock.onLocalTime(value, time -> language.format(time.zoned(clock.zone()), form.value()));
  }

  private static SqlConstant fromParts(List<SqlConstant> args) {
    int[] parts = new int[6];
    for (int i = 0; i < args.size(); i++) {
      parts[i] = Math.toIntExact(args.get(i).asLong().orElse(-1L));
    }
    return new DateTime(
        LocalDateTime.of(parts[0], parts[1], parts[2], parts[3], parts[4], parts[5]), null, false);
  }

  /**
   * @param digits by how many the unit is longer than a nanosecond
   */
  private SqlConstant fromEpoch(SqlConstant count, int digits) {
    return count instanceof Numeric number
        ? clock.at(Instant.EPOCH.plusNanos(number.value().movePointRight(digits).longValueExact()))
        : UNKNOWN;
  }

  /** Snowflake gives the time in UTC, and guesses the unit of a large number. */
  private SqlConstant fromEpochSeconds(SqlConstant seconds) {
    SqlConstant time = fromEpoch(seconds, 9);
    return bindings.dialect() == SqlDialect.SNOWFLAKE ? localIn(time, UTC) : time;
  }

  SqlConstant toEpoch(SqlConstant time, ChronoUnit unit) {
    return time.asDateTime()
        .map(
            known ->
                SqlConstant.of(
                    unit.between(
                        Instant.EPOCH, known.zoned(clock.zone()).toInstant().truncatedTo(unit))))
        .orElse(UNKNOWN);
  }

  /** The result is a string in some dialects, and a timestamp in others. */
  private SqlConstant fromUnixTime(SqlConstant seconds) {
    if (!(fromEpoch(seconds, 9) instanceof DateTime time)) {
      return UNKNOWN;
    }
    return bindings.dialectHas(EngineCapability.FROM_UNIXTIME_AS_STRING)
        ? format("date_format", time, new Text("yyyy-MM-dd HH:mm:ss"))
        : bindings.engine() == null ? new SqlConstant.TimestampOrText(time) : time;
  }

  private static Optional<ZoneId> zone(SqlConstant name) {
    return name instanceof Text text ? TimeZoneParser.named(text.value()) : Optional.empty();
  }

  /** What a clock in a zone shows at a time, which is in the session's zone if it has none. */
  private SqlConstant localIn(SqlConstant time, SqlConstant zone) {
    return time.asDateTime()
        .flatMap(known -> zone(zone).map(to -> known.zoned(clock.zone()).withZoneSameInstant(to)))
        .<SqlConstant>map(moved -> new DateTime(moved.toLocalDateTime(), null, false))
        .orElse(UNKNOWN);
  }

  private static SqlConstant withZone(SqlConstant local, SqlConstant zone) {
    return local
        .asDateTime()
        .filter(time -> time.zone() == null)
        .flatMap(time -> zone(zone).<SqlConstant>map(in -> new DateTime(time.local(), in, false)))
        .orElse(UNKNOWN);
  }

  /** Moves a time to a zone. Dialects differ on what this does to a time that has no zone. */
  private SqlConstant atZone(SqlConstant time, SqlConstant zone) {
    return time instanceof DateTime known
            && (known.zone() != null || bindings.dialectHas(EngineCapability.ZONED_TIMESTAMPS))
        ? withZone(localIn(time, zone), zone)
        : UNKNOWN;
  }

  /** Rounds to the precision of a cast. The result is unknown if the dialect may truncate. */
  private SqlConstant rounded(List<SqlConstant> args) {
    DateTime dateTime = args.get(0).asDateTime().orElse(null);
    if (dateTime == null) {
      return UNKNOWN;
    }
    long digits =
        args.size() > 1
            ? args.get(1).asLong().orElse(0L)
            : bindings.dialectHas(EngineCapability.SESSION_ZONE_TIMESTAMPS)
                    || bindings.dialect() == SqlDialect.SNOWFLAKE
                ? 9
                : 3;
    long step = (long) Math.pow(10, (double) Math.max(0, 9 - digits));
    long excess = dateTime.local().toLocalTime().toNanoOfDay() % step;
    if (excess == 0) {
      return dateTime.asTimestamp();
    }
    LocalDateTime nearest = dateTime.local().plusNanos(2 * excess < step ? -excess : step - excess);
    return bindings.dialectHas(EngineCapability.TIMESTAMP_CAST_ROUNDING)
        ? new DateTime(nearest, dateTime.zone(), false)
        : UNKNOWN;
  }

  private static SqlConstant unzoned(DateTime dateTime) {
    return new DateTime(dateTime.local(), null, false);
  }
}
