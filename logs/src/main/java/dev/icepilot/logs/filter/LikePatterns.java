package dev.icepilot.logs.filter;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import dev.icepilot.api.engine.EngineCapability;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.filter.Condition;
import dev.icepilot.api.filter.Filter;
import dev.icepilot.api.schema.Column;
import dev.icepilot.api.schema.Value;
import java.util.List;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.types.Type;

/** Reads LIKE as a prefix or an equality, where it is one or the engine makes one of it. */
final class LikePatterns {
  private LikePatterns() {}

  /**
   * @param escape the escape character, or -1
   */
  static Filter like(
      Column column, String pattern, int escape, boolean negated, EngineProfile reader) {
    StringBuilder fixed = new StringBuilder();
    int at = 0;
    for (; at < pattern.length(); at++) {
      char c = pattern.charAt(at);
      if (c == escape && !reader.supports(EngineCapability.LIKE_WITH_ANY_PATTERN)) {
        return Filter.always();
      }
      if (c == escape && at + 1 < pattern.length()) {
        c = pattern.charAt(++at);
      } else if (c == '_' || c == '%') {
        break;
      }
      fixed.append(c);
    }
    String rest = pattern.substring(at);
    if (rest.isEmpty()) {
      return isUsable(column, pattern)
          ? LiteralComparisons.among(column, List.of(Value.ofText(fixed.toString())), negated)
          : Filter.always();
    }
    if ((negated && !reader.supports(EngineCapability.NEGATIONS))
        || (fixed.isEmpty() && !reader.supports(EngineCapability.INFERRED_NOT_NULL))) {
      return Filter.always();
    }
    boolean bounded =
        !negated
            && !fixed.isEmpty()
            && (reader.supports(EngineCapability.LIKE_WITH_ANY_PATTERN)
                || (reader.supports(EngineCapability.LIKE_WITH_SUFFIX) && rest.matches("%[^%_]+")));
    return bounded || (escape != '%' && CharMatcher.is('%').matchesAllOf(rest))
        ? prefix(column, fixed.toString(), negated)
        : Filter.always();
  }

  static Filter prefix(Column column, String prefix, boolean negated) {
    if (!isUsable(column, prefix)) {
      return Filter.always();
    }
    if (prefix.isEmpty()) {
      return negated ? Filter.never() : Condition.of(column.id(), Operation.NOT_NULL);
    }
    return Condition.of(
        column.id(),
        negated ? Operation.NOT_STARTS_WITH : Operation.STARTS_WITH,
        Value.ofText(prefix));
  }

  private static boolean isUsable(Column column, String text) {
    return column.type().typeId() == Type.TypeID.STRING
        && !LiteralComparisons.isAmbiguous(text)
        && text.getBytes(UTF_8).length <= Value.MAX_BYTES;
  }
}
