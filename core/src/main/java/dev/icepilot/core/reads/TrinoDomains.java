package dev.icepilot.core.reads;

import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;

/**
 * Reads a filter that Trino has handed wholly to the connector, and which its plan shows only as
 * ranges: {@code [NULL, [1], (3, <max>)]}.
 */
final class TrinoDomains {
  private static final Pattern RANGE =
      Pattern.compile("\\G(?:NULL|([\\[(])([^\\[\\]()]*+)([\\])]))(?:, |$)");

  private TrinoDomains() {}

  static Term read(Term column, String text) {
    if (!(column instanceof Term.Ref ref) || !text.startsWith("[") || !text.endsWith("]")) {
      return Term.Call.UNKNOWN;
    }
    String inner = text.substring(1, text.length() - 1);
    List<Term> parts = new ArrayList<>();
    Matcher range = RANGE.matcher(inner);
    int end = 0;
    while (range.find()) {
      end = range.end();
      parts.add(
          range.group(1) == null
              ? Term.call("is null", column)
              : range(ref, range.group(1), range.group(2), range.group(3)));
    }
    if (end < inner.length() || parts.isEmpty()) {
      return Term.Call.UNKNOWN;
    }
    boolean points =
        parts.stream().allMatch(part -> part instanceof Term.Call call && call.is("="));
    return points
        ? new Term.Call(
            "in",
            Stream.concat(
                    Stream.of(column), parts.stream().map(part -> ((Term.Call) part).args().get(1)))
                .toList())
        : new Term.Call(Term.Call.OR, parts);
  }

  private static Term range(Term.Ref column, String opening, String inside, String closing) {
    List<String> ends = Splitter.on(", ").splitToList(inside);
    Term whole = Term.call("=", column, value(column, inside));
    if (ends.size() != 2) {
      return ends.size() == 1 ? whole : Term.Call.UNKNOWN;
    }
    Term between =
        Term.call(
            Term.Call.AND,
            ends.get(0).equals("<min>")
                ? Term.Call.TRUE
                : Term.call(opening.equals("[") ? ">=" : ">", column, value(column, ends.get(0))),
            ends.get(1).equals("<max>")
                ? Term.Call.TRUE
                : Term.call(closing.equals("]") ? "<=" : "<", column, value(column, ends.get(1))));
    if (inside.equals("<min>, <max>")) {
      return Term.call("is not null", column);
    }
    // Strings are printed without quotes, so this may as well be one with a comma in it.
    boolean ambiguous =
        column.field().type().typeId() == Type.TypeID.STRING
            && opening.equals("[")
            && closing.equals("]");
    return ambiguous ? Term.call(Term.Call.OR, between, whole) : between;
  }

  private static Term value(Term.Ref column, String text) {
    return new Term.Known(
        switch (column.field().type().typeId()) {
          case INTEGER, LONG, DECIMAL, FLOAT, DOUBLE -> Constant.number(text);
          case BOOLEAN -> new Constant.Truth(Boolean.parseBoolean(text));
          default -> new Constant.Text(text);
        });
  }
}
