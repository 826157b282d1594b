package dev.icepilot.logs.constant;

import com.google.common.collect.ImmutableList;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.time.temporal.Temporal;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A unit that date functions take, under all its names. */
public enum CalendarUnit {
  MICROSECOND(ChronoUnit.MICROS, 1, "us", "usec"),
  MILLISECOND(ChronoUnit.MILLIS, 1, "ms", "msec"),
  SECOND(ChronoUnit.SECONDS, 1, "s", "sec", "secs"),
  MINUTE(ChronoUnit.MINUTES, 1, "mi", "min", "mins"),
  HOUR(ChronoUnit.HOURS, 1, "h", "hh", "hr", "hrs"),
  DAY(ChronoUnit.DAYS, 1, "d", "dd"),

  /** It starts on Monday. */
  WEEK(ChronoUnit.DAYS, 7, "w", "wk", "isoweek"),
  MONTH(ChronoUnit.MONTHS, 1, "mm", "mon", "mons"),
  QUARTER(ChronoUnit.MONTHS, 3, "q", "qtr"),
  YEAR(ChronoUnit.MONTHS, 12, "y", "yy", "yyyy", "yr", "yrs");

  private static final Map<String, CalendarUnit> BY_NAME = new HashMap<>();

  static {
    for (CalendarUnit unit : values()) {
      String name = unit.name().toLowerCase(Locale.ROOT);
      Stream.concat(Stream.of(name, name + "s"), unit.abbreviations.stream())
          .forEach(one -> BY_NAME.put(one, unit));
    }
  }

  private final ChronoUnit step;
  private final int steps;
  private final ImmutableList<String> abbreviations;

  CalendarUnit(ChronoUnit step, int steps, String... abbreviations) {
    this.step = step;
    this.steps = steps;
    this.abbreviations = ImmutableList.copyOf(abbreviations);
  }

  public static Optional<CalendarUnit> named(String name) {
    return Optional.ofNullable(BY_NAME.get(name.toLowerCase(Locale.ROOT)));
  }

  SqlConstant.Interval times(long count) {
    return new SqlConstant.Interval(Math.multiplyExact(count, steps), step);
  }

  public LocalDateTime truncate(LocalDateTime time) {
    LocalDate day = time.toLocalDate();
    return switch (this) {
      case YEAR -> day.withDayOfYear(1).atStartOfDay();
      case QUARTER -> day.with(IsoFields.DAY_OF_QUARTER, 1).atStartOfDay();
      case MONTH -> day.withDayOfMonth(1).atStartOfDay();
      case WEEK -> day.with(DayOfWeek.MONDAY).atStartOfDay();
      default -> time.truncatedTo(step);
    };
  }

  public LocalDateTime next(LocalDateTime time) {
    return time.plus(steps, step);
  }

  long wholeBetween(Temporal from, Temporal to) {
    return step.between(from, to) / steps;
  }
}
