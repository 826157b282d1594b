package dev.icepilot.logs.constant;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import dev.icepilot.logs.constant.SqlConstant.DateTime;
import dev.icepilot.logs.constant.SqlConstant.Numeric;
import dev.icepilot.logs.constant.SqlConstant.Text;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Evaluates the functions of strings that all dialects agree on. */
public final class StringFunctions {
  private static final SqlConstant UNKNOWN = SqlConstant.Absent.UNKNOWN;

  /** No longer string is of use in a filter, and each replacement could double one. */
  private static final int MAX_LENGTH = 1000;

  private StringFunctions() {}

  /** Null for a function that is not one of these. */
  public static @Nullable SqlConstant apply(String name, List<SqlConstant> args) {
    if (name.equals("concat")) {
      List<String> parts = args.stream().flatMap(arg -> Stream.ofNullable(text(arg))).toList();
      return parts.size() < args.size() ? UNKNOWN : new Text(String.join("", parts));
    }
    if (!(args.get(0) instanceof Text first)) {
      return null;
    }
    String text = first.value();
    // Engines count and fold the letters outside ASCII differently.
    if (text.length() > MAX_LENGTH || !CharMatcher.ascii().matchesAllOf(text)) {
      return null;
    }
    int second = args.size() > 1 ? size(args.get(1)) : -1;
    String last = Objects.requireNonNullElse(text(args.get(args.size() - 1)), "");
    return switch (name + "/" + args.size()) {
      case "lower/1", "lcase/1" -> new Text(Ascii.toLowerCase(text));
      case "upper/1", "ucase/1" -> new Text(Ascii.toUpperCase(text));
      case "trim/1" ->
          text.strip().equals(CharMatcher.is(' ').trimFrom(text))
              ? new Text(text.strip())
              : UNKNOWN;
      case "length/1" -> SqlConstant.of(text.length());
      case "left/2" -> part(text, 1, second);
      case "right/2" -> part(text, Math.max(1, text.length() - second + 1), second);
      case "substr/2" -> part(text, second, MAX_LENGTH);
      case "substr/3" -> part(text, second, size(args.get(2)));
      case "lpad/3" ->
          last.length() == 1 && second >= text.length()
              ? new Text(Strings.padStart(text, second, last.charAt(0)))
              : UNKNOWN;
      case "replace/2", "replace/3" ->
          args.get(1) instanceof Text old
                  && !old.value().isEmpty()
                  && last.length() <= MAX_LENGTH
                  && args.get(args.size() - 1) instanceof Text
              ? new Text(text.replace(old.value(), args.size() == 2 ? "" : last))
              : UNKNOWN;
      default -> null;
    };
  }

  private static int size(SqlConstant number) {
    return number.asLong().filter(size -> size >= 0 && size <= MAX_LENGTH).orElse(-1L).intValue();
  }

  private static SqlConstant part(String text, int from, int length) {
    return from < 1 || length < 0
        ? UNKNOWN
        : new Text(
            text.substring(
                Math.min(from - 1, text.length()), Math.min(from - 1 + length, text.length())));
  }

  /** What a cast to a string gives; null where engines differ. */
  public static @Nullable String text(SqlConstant value) {
    if (value instanceof DateTime dateTime && dateTime.date()) {
      return dateTime.local().toLocalDate().toString();
    }
    if (value instanceof Numeric number && number.isInteger()) {
      return number.value().toPlainString();
    }
    return value instanceof Text text ? text.value() : null;
  }
}
