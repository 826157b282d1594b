package dev.icepilot.logs.constant;

import dev.icepilot.api.engine.EngineCapability;
import dev.icepilot.logs.constant.SqlConstant.DateTime;
import dev.icepilot.logs.constant.SqlConstant.Text;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.function.Function;

/** Knows when a query ran and in which zone, and how its dialect reads a time that has another. */
public final class SessionClock {
  private static final SqlConstant UNKNOWN = SqlConstant.Absent.UNKNOWN;

  private final QueryLiteralBindings bindings;
  private int readings;

  public SessionClock(QueryLiteralBindings bindings) {
    this.bindings = bindings;
  }

  /** How often the query's own time has been asked for. */
  public int readings() {
    return readings;
  }

  QueryLiteralBindings bindings() {
    return bindings;
  }

  ZoneId zone() {
    return bindings.zone();
  }

  DateTime now() {
    readings++;
    return at(Instant.ofEpochMilli(bindings.time()));
  }

  DateTime at(Instant instant) {
    return new DateTime(LocalDateTime.ofInstant(instant, zone()), zone(), false);
  }

  /** Applies a function to local time. If the dialect names no zone for that, both must agree. */
  SqlConstant onLocalTime(SqlConstant time, Function<DateTime, SqlConstant> function) {
    DateTime dateTime = time.asDateTime().orElse(null);
    if (dateTime == null) {
      return UNKNOWN;
    }
    ZoneId session = bindings.zone();
    if (dateTime.zone() == null
        || session.equals(dateTime.zone())
        || bindings.dialectHas(EngineCapability.ZONED_TIMESTAMPS)) {
      return function.apply(dateTime);
    }
    SqlConstant inSessionZone = function.apply(dateTime.movedTo(session));
    SqlConstant inOwnZone = function.apply(dateTime);
    if (bindings.dialectHas(EngineCapability.SESSION_ZONE_TIMESTAMPS)) {
      return inSessionZone;
    }
    boolean agreed =
        (inOwnZone instanceof DateTime one && inSessionZone instanceof DateTime other)
            ? one.in(session).equals(other.in(session))
            : inOwnZone.equals(inSessionZone);
    return agreed ? inOwnZone : UNKNOWN;
  }

  /** Works like {@link #onLocalTime}, but ignores the zone in a string. */
  SqlConstant onWrittenTime(SqlConstant time, Function<DateTime, SqlConstant> function) {
    return time instanceof Text
        ? time.asDateTime().map(function).orElse(UNKNOWN)
        : onLocalTime(time, function);
  }

  SqlConstant day(SqlConstant time) {
    return onWrittenTime(time, dateTime -> DateTime.of(dateTime.local().toLocalDate()));
  }
}
