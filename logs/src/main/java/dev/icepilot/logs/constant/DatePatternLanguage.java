package dev.icepilot.logs.constant;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import dev.icepilot.api.engine.SqlDialect;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.time.temporal.WeekFields;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A language in which engines spell the form of a date. Each is put into that of {@code java.time}.
 * A pattern with a part that is not listed is not understood.
 */
public enum DatePatternLanguage {
  /** Spark's. */
  JAVA(
      "'[^']*'|([a-zA-Z])\\1*",
      "y=u yyyy=uuuu yy=uu M MM MMM MMMM d dd D DD DDD H HH h hh K KK k kk m mm s ss a E=EEE EE=EEE EEE EEEE Q QQ q qq X XX XXX x xx xxx Z ZZ ZZZ VV"),

  /** That of Trino's {@code format_datetime} and {@code parse_datetime}. */
  JODA(
      "'[^']*'|([a-zA-Z])\\1*",
      "y=u yyyy=uuuu yy=uu Y=u YYYY=uuuu YY=uu M MM MMM MMMM d dd D DD DDD H HH h hh K KK k kk m mm s ss a E=EEE EE=EEE EEE EEEE xxxx=YYYY w ww e Z=xx ZZ=xxx ZZZ=VV"),

  /** That of Trino's {@code date_format} and {@code date_parse}. */
  MYSQL(
      "%.",
      "%Y=uuuu %y=uu %m=MM %c=M %b=MMM %M=MMMM %d=dd %e=d %j=DDD %H=HH %k=H %h=hh %I=hh %l=h %i=mm %s=ss %S=ss %f=SSSSSS %p=a %T=HH:mm:ss %a=EEE %W=EEEE %x=YYYY %v=ww %%=%"),

  /** BigQuery's. */
  STRFTIME(
      "%(?:E[\\d*]?)?.",
      "%Y=uuuu %E4Y=uuuu %y=uu %m=MM %b=MMM %h=MMM %B=MMMM %d=dd %j=DDD %H=HH %I=hh %M=mm %S=ss %E3S=ss.SSS %E6S=ss.SSSSSS %p=a %F=uuuu-MM-dd %D=MM/dd/uu %T=HH:mm:ss %R=HH:mm %a=EEE %A=EEEE %G=YYYY %V=ww %u=e %Q=Q %z=xx %Ez=xxx %%=%"),

  /** Snowflake's, and that of Trino's {@code to_char} and {@code to_date}. Case does not matter. */
  ORACLE(
      "(?i)\"[^\"]*\"|YYYY|YY|MMMM|MON|MM|MI|DD|DY|HH24|HH12|SS|FF[1-9]|[AP]M|TZH:TZM|TZHTZM|[A-SU-Z]",
      "YYYY=uuuu YY=uu MMMM MON=MMM MM MI=mm DD=dd DY=EEE HH24=HH HH12=hh SS=ss FF3=SSS FF6=SSSSSS FF9=SSSSSSSSS AM=a PM=a TZH:TZM=xxx TZHTZM=xx");

  /** English names, and weeks as ISO counts them. */
  private static final Locale LOCALE = Locale.forLanguageTag("en-US-u-fw-mon-rg-dezzzz");

  private static final int MAX_LENGTH = 200;

  @SuppressWarnings("ImmutableEnumChecker") // A pattern never changes.
  private final Pattern parts;

  private final ImmutableMap<String, String> inJavaTime;

  /**
   * @param known each part, and after an equals sign its spelling in java.time if that differs
   */
  DatePatternLanguage(String parts, String known) {
    this.parts = Pattern.compile(parts);
    inJavaTime =
        Splitter.on(' ')
            .splitToStream(known)
            .collect(
                ImmutableMap.toImmutableMap(
                    part -> part.replaceAll("=.*", ""), part -> part.replaceAll(".*=", "")));
  }

  /** The same pattern for {@link DateTimeFormatter}. */
  public Optional<String> translate(String pattern) {
    StringBuilder translated = new StringBuilder();
    StringBuilder text = new StringBuilder();
    int end = 0;
    for (Matcher match = parts.matcher(pattern); match.find(); end = match.end()) {
      String part = match.group();
      text.append(pattern, end, match.start());
      if (part.length() > 2 && (part.charAt(0) == '\'' || part.charAt(0) == '"')) {
        text.append(part, 1, part.length() - 1);
        continue;
      }
      String spelling =
          part.matches("S{1,9}") && this != ORACLE
              ? part
              : inJavaTime.get(this == ORACLE ? Ascii.toUpperCase(part) : part);
      // Side by side, two parts of one letter would be read as a third.
      if (spelling == null
          || pattern.length() > MAX_LENGTH
          || (text.isEmpty() && translated.toString().endsWith(spelling.substring(0, 1)))) {
        return Optional.empty();
      }
      translated.append(quoted(text)).append(spelling);
      text.setLength(0);
    }
    return this == JAVA && pattern.contains("[")
        ? Optional.empty()
        : Optional.of(translated + quoted(text.append(pattern, end, pattern.length())));
  }

  private static String quoted(CharSequence text) {
    return text.toString().matches("[-/:., _]*")
        ? text.toString()
        : "'" + text.toString().replace("'", "''") + "'";
  }

  SqlConstant format(ZonedDateTime time, String pattern) {
    return translate(pattern)
        .<SqlConstant>map(
            java ->
                new SqlConstant.Text(formatter(new DateTimeFormatterBuilder(), java).format(time)))
        .orElse(SqlConstant.Absent.UNKNOWN);
  }

  /** Throws a {@link DateTimeException} for text that is not of the pattern. */
  SqlConstant parse(String text, String pattern) {
    // Engines put years of two digits in different centuries.
    String java =
        translate(pattern).filter(known -> !known.matches("(.*[^u])?uu([^u].*)?")).orElse(null);
    if (java == null) {
      return SqlConstant.Absent.UNKNOWN;
    }
    TemporalAccessor parsed =
        formatter(new DateTimeFormatterBuilder().parseCaseInsensitive(), java).parse(text);
    LocalDate day = parsed.query(TemporalQueries.localDate());
    LocalTime time = parsed.query(TemporalQueries.localTime());
    boolean partial =
        (day == null
                && Stream.of(ChronoField.DAY_OF_MONTH, WeekFields.of(LOCALE).weekOfWeekBasedYear())
                    .anyMatch(parsed::isSupported))
            || (time == null
                && Stream.of(ChronoField.MINUTE_OF_HOUR, ChronoField.HOUR_OF_AMPM)
                    .anyMatch(parsed::isSupported));
    if (partial) {
      return SqlConstant.Absent.UNKNOWN;
    }
    int month =
        parsed.isSupported(ChronoField.MONTH_OF_YEAR) ? parsed.get(ChronoField.MONTH_OF_YEAR) : 1;
    return new SqlConstant.DateTime(
        (day == null ? LocalDate.of(parsed.get(ChronoField.YEAR), month, 1) : day)
            .atTime(time == null ? LocalTime.MIDNIGHT : time),
        parsed.query(TemporalQueries.zone()),
        false);
  }

  private static DateTimeFormatter formatter(DateTimeFormatterBuilder builder, String java) {
    return builder.appendPattern(java).toFormatter(LOCALE).withResolverStyle(ResolverStyle.STRICT);
  }

  /**
   * The language of a pattern for a function; null if the dialects that have the function would
   * read it differently.
   */
  public static @Nullable DatePatternLanguage of(
      String function, String pattern, @Nullable SqlDialect dialect) {
    boolean percents = pattern.contains("%");
    return switch (function) {
      case "date_parse" -> MYSQL;
      case "date_format" ->
          dialect == SqlDialect.SPARK || (dialect == null && !percents) ? JAVA : MYSQL;
      case "format_datetime", "parse_datetime" -> percents ? STRFTIME : JODA;
      case "format_date", "format_timestamp", "parse_date", "parse_timestamp" -> STRFTIME;
      default -> {
        if (dialect != null) {
          yield dialect == SqlDialect.SPARK ? JAVA : ORACLE;
        }
        // Spark refuses YYYY, and takes mm for minutes.
        yield pattern.contains("YYYY")
            ? ORACLE
            : pattern.contains("MM") || !pattern.contains("mm") ? JAVA : null;
      }
    };
  }
}
