package dev.icepilot.job.config;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Preconditions;
import com.google.common.base.Splitter;
import dev.icepilot.core.Amounts;
import dev.icepilot.core.fleet.MaintenanceWindows;
import dev.icepilot.core.search.Constraints;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.util.TimeUtils;

/**
 * A kind of option value.
 *
 * @param parser throws {@link IllegalArgumentException} for text that is not of the kind
 */
public record Format<T>(String expectation, Function<String, T> parser) {
  private static final Duration LONGEST = Duration.ofDays(36_500);

  static final Format<String> TEXT = new Format<>("text", text -> text);
  static final Format<String> NAME =
      new Format<>(
          "a name of letters, digits, dots, dashes and underscores",
          text -> checked(text, text.matches("[\\w.-]{1,200}")));
  static final Format<String> WORD =
      new Format<>(
          "a name of letters, digits and underscores", text -> checked(text, text.matches("\\w+")));
  static final Format<String> COLUMN_PATTERN =
      new Format<>(
          "namespace.table.column, or a pattern such as *.email",
          text -> checked(text, text.matches(".*\\*.*|.+\\..+\\..+")));
  static final Format<ZoneId> ZONE =
      new Format<>("a time zone such as UTC, Europe/Berlin or +05:30", ZoneId::of);
  static final Format<Boolean> FLAG =
      new Format<>(
          "true or false", text -> Boolean.valueOf(checked(text, text.matches("(?i)true|false"))));
  static final Format<Double> SHARE =
      new Format<>("a number from 0 to 1", text -> within(Double.parseDouble(text), 0.0, 1.0));

  static final Format<Double> FACTOR =
      new Format<>(
          "0, or a number from 1 up",
          text -> {
            double factor = Double.parseDouble(text);
            return factor == 0 ? 0.0 : within(factor, 1.0, Double.MAX_VALUE);
          });

  static final Format<String> PARTITION_FIELD =
      new Format<>(
          "a field such as region, day(created) or bucket[16](id)",
          text -> checked(text, Constraints.PARTITION_FIELD.matcher(text).matches()));

  static final Format<Double> AMOUNT =
      new Format<>("a number, at least 0", text -> within(Double.parseDouble(text), 0.0, 1e12));

  static final Format<String> WINDOWS =
      new Format<>(
          "a comma-separated list of days, times or both, such as Sat-Sun, 22:00-06:00 Europe/Berlin",
          text -> checked(text, new MaintenanceWindows(text).nextOpen(0) >= 0));

  /** A value of this kind, or none for {@code auto}. */
  Format<Optional<T>> orAuto() {
    return new Format<>(
        "auto, or " + expectation,
        text -> text.equalsIgnoreCase("auto") ? Optional.empty() : Optional.of(parser.apply(text)));
  }

  static Format<Integer> count(int min) {
    return new Format<>(
        "a whole number, at least " + min,
        text -> within(Integer.parseInt(text), min, Integer.MAX_VALUE));
  }

  static Format<Long> size(long min) {
    return new Format<>(
        "a size such as 128MB" + (min > 0 ? ", at least " + Amounts.bytes(min) : ""),
        text ->
            within(MemorySize.parseBytes(text.replaceFirst("(?i)ib$", "b")), min, Long.MAX_VALUE));
  }

  /** A bare number is refused: nobody could be sure of its unit. */
  static Format<Duration> duration(Duration min) {
    return new Format<>(
        "a duration such as 30s, 15m, 2h or 7d"
            + (min.isZero() ? "" : ", at least " + min.toMillis() + "ms"),
        text ->
            within(
                text.matches("(?i)P.*")
                    ? Duration.parse(text)
                    : TimeUtils.parseDuration(
                        checked(text, text.equals("0") || !text.matches("\\d+"))),
                min,
                LONGEST));
  }

  static <E extends Enum<E>> Format<E> oneOf(Class<E> type) {
    String names =
        Arrays.stream(type.getEnumConstants())
            .map(value -> value.name().toLowerCase(Locale.ROOT).replace('_', '-'))
            .collect(joining(", "));
    return new Format<>(
        "one of " + names,
        text -> Enum.valueOf(type, text.toUpperCase(Locale.ROOT).replace('-', '_')));
  }

  /** Values of this kind, separated by commas. */
  Format<List<T>> list(int minSize) {
    return new Format<>(
        "a comma-separated list, each " + expectation,
        text -> {
          List<T> values =
              Splitter.on(',')
                  .trimResults()
                  .omitEmptyStrings()
                  .splitToStream(text)
                  .map(parser)
                  .toList();
          return checked(values, values.size() >= minSize);
        });
  }

  private static <T extends Comparable<T>> T within(T value, T min, T max) {
    return checked(value, value.compareTo(min) >= 0 && value.compareTo(max) <= 0);
  }

  private static <T> T checked(T value, boolean valid) {
    Preconditions.checkArgument(valid);
    return value;
  }
}
