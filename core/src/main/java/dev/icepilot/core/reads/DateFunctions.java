package dev.icepilot.core.reads;

import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Date arithmetic on literals and on the time at which a query ran, in both dialects. */
final class DateFunctions {
  static final String INTERVAL = "$interval ";

  private static final Pattern SPELLED_SPAN = Pattern.compile("\\s*(-?\\d{1,9})\\s+(\\w+)\\s*");
  private static final Map<String, DateTimeFormatter> FORMATS =
      Map.of(
          "%Y-%m-%d",
          DateTimeFormatter.ISO_LOCAL_DATE,
          "yyyy-MM-dd",
          DateTimeFormatter.ISO_LOCAL_DATE,
          "%Y%m%d",
          DateTimeFormatter.BASIC_ISO_DATE,
          "yyyyMMdd",
          DateTimeFormatter.BASIC_ISO_DATE);

  private final Bindings bindings;
  private int clockReadings;

  DateFunctions(Bindings bindings) {
    this.bindings = bindings;
  }

  int clockReadings() {
    return clockReadings;
  }

  static Optional<ChronoUnit> unit(String name) {
    return Optional.ofNullable(
        switch (name.toLowerCase(Locale.ROOT)) {
          case "second", "seconds" -> ChronoUnit.SECONDS;
          case "minute", "minutes" -> ChronoUnit.MINUTES;
          case "hour", "hours" -> ChronoUnit.HOURS;
          case "day", "days", "dd" -> ChronoUnit.DAYS;
          case "week", "weeks" -> ChronoUnit.WEEKS;
          case "month", "months", "mm", "mon" -> ChronoUnit.MONTHS;
          case "year", "years", "yyyy" -> ChronoUnit.YEARS;
          default -> null;
        });
  }

  static LocalDateTime truncated(LocalDateTime time, ChronoUnit unit) {
    return switch (unit) {
      case YEARS -> time.toLocalDate().withDayOfYear(1).atStartOfDay();
      case MONTHS -> time.toLocalDate().withDayOfMonth(1).atStartOfDay();
      case WEEKS -> time.toLocalDate().with(DayOfWeek.MONDAY).atStartOfDay();
      default -> time.truncatedTo(unit);
    };
  }

  Optional<Constant> cast(String type, List<Constant> args) {
    // A precision would round a finer fraction.
    return args.get(0)
        .moment()
        .filter(moment -> args.size() == 1 || moment.isWhole(ChronoUnit.MILLIS))
        .map(
            moment ->
                switch (type) {
                  case "date" -> Constant.Moment.of(moment.in(bindings.zone()).toLocalDate());
                  case "timestamp", "timestamptz", "timestamp_ltz", "timestamp_ntz" ->
                      new Constant.Moment(moment.local(), moment.zone(), false);
                  default -> null;
                });
  }

  Optional<Constant> apply(String name, List<Constant> args) {
    if (name.startsWith(INTERVAL) && args.size() == 1) {
      return interval(name.substring(INTERVAL.length()), args.get(0));
    }
    return switch (name + "/" + args.size()) {
      case "now/0", "current_timestamp/0", "localtimestamp/0", "getdate/0" -> Optional.of(now());
      case "current_date/0", "curdate/0" ->
          Optional.of(Constant.Moment.of(now().local().toLocalDate()));
      case "date/1", "to_date/1", "from_iso8601_date/1" -> cast("date", args);
      case "timestamp/1", "to_timestamp/1", "from_iso8601_timestamp/1" -> cast("timestamp", args);
      case "from_unixtime/1", "timestamp_seconds/1" ->
          args.get(0).whole().map(seconds -> at(Instant.ofEpochSecond(seconds)));
      case "to_unixtime/1", "unix_timestamp/1" ->
          args.get(0)
              .moment()
              .filter(moment -> moment.isWhole(ChronoUnit.SECONDS))
              .map(
                  moment ->
                      new Constant.Numeric(
                          BigDecimal.valueOf(
                              moment.in(bindings.zone()).atZone(bindings.zone()).toEpochSecond()),
                          false));
      case "negate/1" ->
          args.get(0) instanceof Constant.Span span
              ? Optional.of(new Constant.Span(-span.amount(), span.unit()))
              : Optional.empty();
      case "+/2" -> plus(args.get(0), args.get(1), 1).or(() -> plus(args.get(1), args.get(0), 1));
      case "date_add/2", "dateadd/2" ->
          cast("date", args.subList(0, 1)).flatMap(day -> plus(day, args.get(1), 1));
      case "-/2" -> plus(args.get(0), args.get(1), -1);
      case "date_sub/2" ->
          cast("date", args.subList(0, 1)).flatMap(day -> plus(day, args.get(1), -1));
      case "add_months/2" ->
          cast("date", args.subList(0, 1))
              .flatMap(day -> interval("month", args.get(1)).flatMap(span -> plus(day, span, 1)));
      case "date_add/3", "dateadd/3", "timestampadd/3" ->
          text(args.get(0))
              .flatMap(unit -> interval(unit, args.get(1)))
              .flatMap(span -> plus(args.get(2), span, 1));
      case "date_trunc/2" -> truncate(args.get(1), args.get(0));
      case "trunc/2" -> truncate(args.get(0), args.get(1));
      case "year/1" ->
          args.get(0)
              .moment()
              .map(
                  moment ->
                      new Constant.Numeric(
                          BigDecimal.valueOf(moment.in(bindings.zone()).getYear()), false));
      case "date_format/2", "format_datetime/2" ->
          text(args.get(1))
              .map(FORMATS::get)
              .flatMap(
                  format ->
                      args.get(0)
                          .moment()
                          .map(
                              moment ->
                                  new Constant.Text(
                                      format.format(moment.in(bindings.zone()).toLocalDate()))));
      default -> Optional.empty();
    };
  }

  private Constant.Moment now() {
    clockReadings++;
    return at(Instant.ofEpochMilli(bindings.time()));
  }

  private Constant.Moment at(Instant instant) {
    return new Constant.Moment(
        LocalDateTime.ofInstant(instant, bindings.zone()), bindings.zone(), false);
  }

  /** Spark may have the unit inside the string. */
  private static Optional<Constant> interval(String unit, Constant amount) {
    Matcher spelled = SPELLED_SPAN.matcher(unit.isEmpty() ? text(amount).orElse("") : "");
    return spelled.matches()
        ? interval(spelled.group(2), new Constant.Text(spelled.group(1)))
        : unit(unit).flatMap(known -> amount.whole().map(whole -> new Constant.Span(whole, known)));
  }

  /** A bare number is days, and only beside a date. */
  private static Optional<Constant> plus(Constant time, Constant step, int sign) {
    if (time instanceof Constant.Span first && step instanceof Constant.Span second) {
      ChronoUnit finer = Collections.min(List.of(first.unit(), second.unit()));
      ToLongFunction<Constant.Span> amount =
          span ->
              Math.multiplyExact(
                  span.amount(), span.unit().getDuration().dividedBy(finer.getDuration()));
      // A month has no fixed number of days.
      return (first.unit().compareTo(ChronoUnit.MONTHS) < 0)
              == (second.unit().compareTo(ChronoUnit.MONTHS) < 0)
          ? Optional.of(
              new Constant.Span(
                  Math.addExact(amount.applyAsLong(first), sign * amount.applyAsLong(second)),
                  finer))
          : Optional.empty();
    }
    Constant.Moment moment = time.moment().orElse(null);
    Constant span =
        moment != null && moment.date() && step instanceof Constant.Numeric
            ? interval("day", step).orElse(step)
            : step;
    if (moment == null || !(span instanceof Constant.Span by)) {
      return Optional.empty();
    }
    long amount = Math.multiplyExact(by.amount(), sign);
    ZoneId zone = moment.zone();
    return Optional.of(
        new Constant.Moment(
            zone == null
                ? moment.local().plus(amount, by.unit())
                : moment.local().atZone(zone).plus(amount, by.unit()).toLocalDateTime(),
            zone,
            moment.date() && by.unit().isDateBased()));
  }

  private static Optional<Constant> truncate(Constant time, Constant unit) {
    return text(unit)
        .flatMap(DateFunctions::unit)
        .flatMap(
            known ->
                time.moment()
                    .map(
                        moment ->
                            new Constant.Moment(
                                truncated(moment.local(), known), moment.zone(), moment.date())));
  }

  private static Optional<String> text(Constant constant) {
    return constant instanceof Constant.Text text ? Optional.of(text.value()) : Optional.empty();
  }
}
