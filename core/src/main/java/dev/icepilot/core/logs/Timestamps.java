package dev.icepilot.core.logs;

import com.google.common.base.Strings;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the timestamps of events and of SQL: a date, then perhaps a time, then perhaps a zone. */
public final class Timestamps {
  private static final Pattern FORM =
      Pattern.compile(
          "(\\d{4})-(\\d\\d?)-(\\d\\d?)(?:[T ](\\d\\d?):(\\d\\d)(?::(\\d\\d)(?:\\.(\\d{1,9}))?)?)? ?([A-Za-z+-]\\S*)?");

  private Timestamps() {}

  /** A timestamp with no zone is in UTC. */
  public static Optional<ZonedDateTime> parse(String text) {
    Matcher match = FORM.matcher(text.strip());
    if (!match.matches()) {
      return Optional.empty();
    }
    IntUnaryOperator field =
        group -> match.group(group) == null ? 0 : Integer.parseInt(match.group(group));
    int nanos = Integer.parseInt(Strings.padEnd(Strings.nullToEmpty(match.group(7)), 9, '0'));
    try {
      ZoneId zone = match.group(8) == null ? ZoneOffset.UTC : ZoneId.of(match.group(8));
      return Optional.of(
          ZonedDateTime.of(
              field.applyAsInt(1),
              field.applyAsInt(2),
              field.applyAsInt(3),
              field.applyAsInt(4),
              field.applyAsInt(5),
              field.applyAsInt(6),
              nanos,
              zone));
    } catch (DateTimeException e) {
      return Optional.empty();
    }
  }
}
