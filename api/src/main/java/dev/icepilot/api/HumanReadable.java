package dev.icepilot.api;

import com.google.common.base.Ascii;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Writes sizes, counts and shares for people to read. */
public final class HumanReadable {
  private static final List<String> UNITS = List.of("B", "KiB", "MiB", "GiB", "TiB", "PiB");

  private static final DateTimeFormatter MINUTE =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm 'UTC'", Locale.ROOT);

  private HumanReadable() {}

  public static String bytes(long bytes) {
    int unit = 0;
    double amount = (double) bytes;
    while (amount >= 1024 && unit < UNITS.size() - 1) {
      amount /= 1024;
      unit++;
    }
    String digits = String.format(Locale.ROOT, amount < 10 ? "%.1f" : "%.0f", amount);
    return digits.replace(".0", "") + " " + UNITS.get(unit);
  }

  /** To four decimals, for figures that come from a sample. */
  public static double rounded(double figure) {
    return Math.round(figure * 1e4) / 1e4;
  }

  public static String percent(double share) {
    return String.format(Locale.ROOT, "%.1f%%", 100 * share);
  }

  /** A time given in seconds, in the unit that suits it. */
  public static String seconds(double seconds) {
    return seconds < 120 ? count(Math.round(seconds), "second") : days(seconds / (24 * 60 * 60));
  }

  /** A time given in seconds, as in "40 ms", "3.1 s", "12 minutes". */
  public static String taskTime(double seconds) {
    if (seconds < 0) {
      return seconds > -0.001 ? "0 ms" : "-" + taskTime(-seconds);
    }
    if (seconds < 0.9995) {
      return seconds > 0 && seconds < 0.001 ? "under 1 ms" : Math.round(1000 * seconds) + " ms";
    }
    if (seconds < 120) {
      return String.format(Locale.ROOT, seconds < 9.95 ? "%.1f s" : "%.0f s", seconds);
    }
    return seconds < 7200
        ? count(Math.round(seconds / 60), "minute")
        : count(Math.round(seconds / 3600), "hour");
  }

  /** An amount of money: "$1,200", "3.40 EUR", "under $0.01". */
  public static String money(double amount, String currency) {
    double size = amount < 0 && amount > -0.005 ? 0 : Math.abs(amount);
    String digits =
        String.format(
            Locale.ROOT, size < 100 ? "%.2f" : "%,.0f", size > 0 ? Math.max(size, 0.01) : 0);
    String text = currency.equals("USD") ? "$" + digits : digits + " " + currency;
    return size > 0 && size < 0.005 ? "under " + text : (amount < 0 && size > 0 ? "-" : "") + text;
  }

  /** A time given in days, in the unit that suits it. */
  public static String days(double days) {
    double minutes = days * 24 * 60;
    if (minutes < 1) {
      return "under a minute";
    }
    return minutes < 120
        ? count(Math.round(minutes), "minute")
        : days < 2
            ? count(Math.round(days * 24), "hour")
            : String.format(Locale.ROOT, "%,.0f days", days);
  }

  /** A number and its noun: "1 scan", "1,200 queries". */
  public static String count(long number, String noun) {
    String plural =
        noun.matches(".*[^aeiou]y") ? noun.substring(0, noun.length() - 1) + "ies" : noun + "s";
    return String.format(Locale.ROOT, "%,d %s", number, number == 1 ? noun : plural);
  }

  /** A clause as a sentence. */
  public static String sentence(String clause) {
    return clause.isEmpty()
        ? ""
        : Ascii.toUpperCase(clause.substring(0, 1))
            + clause.substring(1)
            + (clause.endsWith(".") ? "" : ".");
  }

  /** A time to the minute, with its zone. */
  public static String time(Instant time) {
    return MINUTE.format(time.atOffset(ZoneOffset.UTC));
  }

  /** A share in whole percent, for a sentence. One that is neither none nor all never reads so. */
  public static String roughPercent(double share) {
    long percent = Math.round(100 * share);
    return percent == 0 && share > 0
        ? "under 1%"
        : percent == 100 && share < 0.9995 ? "over 99%" : percent + "%";
  }

  /** A list, as in "a, b and c". */
  public static String allOf(Stream<String> items) {
    return list(items.toList(), " and ");
  }

  /** Alternatives, as in "a, b or c". */
  public static String anyOf(Stream<String> choices) {
    return list(choices.toList(), " or ");
  }

  private static String list(List<String> all, String lastSeparator) {
    int last = all.size() - 1;
    return String.join(", ", all.subList(0, last))
        + (last > 0 ? lastSeparator : "")
        + all.get(last);
  }
}
