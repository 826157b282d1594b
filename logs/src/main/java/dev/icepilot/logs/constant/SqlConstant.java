package dev.icepilot.logs.constant;

import dev.icepilot.api.schema.TimestampParser;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The value of a literal or of a constant expression, before it is cast to a column's type. */
public sealed interface SqlConstant {
  /** SQL's null, and a value that cannot be known or on which engines differ. */
  enum Absent implements SqlConstant {
    NULL,
    UNKNOWN
  }

  /** The types of numbers. Arithmetic gives the later of its operands'. */
  enum NumberType {
    INT,
    BIGINT,
    DECIMAL,
    FLOAT,
    DOUBLE
  }

  /** A number. */
  record Numeric(BigDecimal value, NumberType type) implements SqlConstant {
    public boolean floating() {
      return type.compareTo(NumberType.DECIMAL) > 0;
    }

    public boolean isInteger() {
      return type.compareTo(NumberType.DECIMAL) < 0;
    }
  }

  /** A string, which engines coerce to the column's type. */
  record Text(String value) implements SqlConstant {}

  /** A date or a timestamp. One without a zone is in the session's. */
  record DateTime(LocalDateTime local, @Nullable ZoneId zone, boolean date) implements SqlConstant {
    static DateTime of(LocalDate day) {
      return new DateTime(day.atStartOfDay(), null, true);
    }

    public boolean isWhole(ChronoUnit unit) {
      return local.truncatedTo(unit).equals(local);
    }

    public DateTime asTimestamp() {
      return new DateTime(local, zone, false);
    }

    DateTime plus(long amount, ChronoUnit unit) {
      LocalDateTime sum =
          zone == null
              ? local.plus(amount, unit)
              : local.atZone(zone).plus(amount, unit).toLocalDateTime();
      return new DateTime(sum, zone, date && unit.isDateBased());
    }

    /** One without a zone is in the given one. */
    ZonedDateTime zoned(ZoneId session) {
      return local.atZone(zone == null ? session : zone);
    }

    /** The same instant in another zone. */
    DateTime movedTo(ZoneId other) {
      return new DateTime(in(other), other, false);
    }

    /** What a clock in the given zone shows. */
    public LocalDateTime in(ZoneId session) {
      return zone == null
          ? local
          : local.atZone(zone).withZoneSameInstant(session).toLocalDateTime();
    }
  }

  /** A timestamp that Spark would hold as a string, and so cut short to compare with a date. */
  record TimestampOrText(DateTime value) implements SqlConstant {}

  /** An interval. */
  record Interval(long amount, ChronoUnit unit) implements SqlConstant {
    long in(ChronoUnit finer) {
      return Math.multiplyExact(amount, unit.getDuration().dividedBy(finer.getDuration()));
    }
  }

  /** A boolean. */
  record Bool(boolean value) implements SqlConstant {}

  /** A binary string. */
  record Bytes(byte[] value) implements SqlConstant {}

  static SqlConstant number(String text) {
    try {
      // Reading a million digits, or rescaling 1e999999999, would take all day.
      BigDecimal value = text.length() > 400 ? null : new BigDecimal(text.strip());
      return value == null || Math.abs(value.scale()) > 400
          ? Absent.UNKNOWN
          : new Numeric(value, typeOf(text, value));
    } catch (NumberFormatException e) {
      return Absent.UNKNOWN;
    }
  }

  private static NumberType typeOf(String literal, BigDecimal value) {
    if (literal.indexOf('e') >= 0 || literal.indexOf('E') >= 0) {
      return NumberType.DOUBLE;
    }
    int bits = value.precision() < 10 ? 0 : value.toBigInteger().bitLength();
    return literal.indexOf('.') >= 0 || bits >= Long.SIZE
        ? NumberType.DECIMAL
        : bits >= Integer.SIZE ? NumberType.BIGINT : NumberType.INT;
  }

  static SqlConstant floating(double value) {
    return Double.isFinite(value)
        ? new Numeric(BigDecimal.valueOf(value), NumberType.DOUBLE)
        : Absent.UNKNOWN;
  }

  /** This as a date or a timestamp, if it is one or spells one. */
  default Optional<DateTime> asDateTime() {
    if (this instanceof Text text) {
      return TimestampParser.read(text.value)
          .map(time -> new DateTime(time.local(), time.zone(), time.isDate()));
    }
    if (this instanceof TimestampOrText maybe) {
      return Optional.of(maybe.value);
    }
    return this instanceof DateTime dateTime ? Optional.of(dateTime) : Optional.empty();
  }

  /** This as a whole number, if it is one or spells one. */
  default Optional<Long> asLong() {
    SqlConstant number = this instanceof Text text ? number(text.value) : this;
    return number instanceof Numeric numeric
            && numeric.value.stripTrailingZeros().scale() <= 0
            && numeric.value.toBigInteger().bitLength() < Long.SIZE
        ? Optional.of(numeric.value.longValue())
        : Optional.empty();
  }

  static SqlConstant of(long whole) {
    return new Numeric(BigDecimal.valueOf(whole), NumberType.BIGINT);
  }
}
