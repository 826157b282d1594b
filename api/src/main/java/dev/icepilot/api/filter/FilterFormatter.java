package dev.icepilot.api.filter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import dev.icepilot.api.schema.Column;
import dev.icepilot.api.schema.Value;
import java.math.BigDecimal;
import java.util.List;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.DateTimeUtil;

/** Writes a filter as a SQL condition. */
public final class FilterFormatter {
  private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

  private static final int BRIEF_LENGTH = 1000;

  private FilterFormatter() {}

  /** Writes the filter, and truncates it to fit in a message. */
  public static String brief(Filter filter, Schema schema) {
    return Ascii.truncate(of(filter, schema), BRIEF_LENGTH, "...");
  }

  public static String of(Filter filter, Schema schema) {
    return of(filter, schema, FilterFormatter::quoteName);
  }

  /** With a question mark for each literal, and one for a whole list. */
  public static String withoutLiterals(Filter filter, Schema schema) {
    return brief(
        filter.map(
            one ->
                new Condition(
                    one.fieldId(),
                    one.operation(),
                    one.values().isEmpty() ? List.of() : List.of(Value.masked(0, false)))),
        schema);
  }

  private static String quoteName(String name) {
    return PLAIN_NAME.matcher(name).matches() ? name : '"' + name.replace("\"", "\"\"") + '"';
  }

  /** Writes the filter, and quotes each part of a column's name with the given function. */
  public static String of(Filter filter, Schema schema, UnaryOperator<String> quote) {
    if (filter instanceof Condition condition) {
      return condition(condition, schema, quote);
    }
    boolean all = filter instanceof Filter.And;
    StringJoiner sql =
        new StringJoiner(all ? " AND " : " OR ").setEmptyValue(Boolean.toString(all));
    for (Filter part : filter.parts()) {
      String text = of(part, schema, quote);
      sql.add(part instanceof Condition ? text : "(" + text + ")");
    }
    return sql.toString();
  }

  private static String condition(Condition condition, Schema schema, UnaryOperator<String> quote) {
    Column column = Column.of(schema, condition.fieldId());
    String literals =
        condition.values().stream()
            .map(value -> literal(value, column.type()))
            .collect(joining(", "));
    return column.path().stream().map(quote).collect(joining("."))
        + switch (condition.operation()) {
          case IS_NULL -> " IS NULL";
          case NOT_NULL -> " IS NOT NULL";
          case LT -> " < " + literals;
          case LT_EQ -> " <= " + literals;
          case GT -> " > " + literals;
          case GT_EQ -> " >= " + literals;
          case EQ -> " = " + literals;
          case NOT_EQ -> " <> " + literals;
          case IN -> " IN (" + literals + ")";
          case NOT_IN -> " NOT IN (" + literals + ")";
          case STARTS_WITH -> " LIKE " + pattern(condition.value());
          case NOT_STARTS_WITH -> " NOT LIKE " + pattern(condition.value());
          default -> throw new IllegalStateException("not a condition: " + condition.operation());
        };
  }

  private static String pattern(Value prefix) {
    String text = prefix.isMasked() ? "?" : new String(prefix.bytes(), UTF_8);
    String escaped = text.replaceAll("[\\\\%_]", "\\\\$0");
    return quote(escaped + "%") + (escaped.equals(text) ? "" : " ESCAPE '\\'");
  }

  public static String literal(Value value, Type type) {
    if (value.isMasked()) {
      return "?";
    }
    Object decoded = value.decode(type);
    return switch (type.typeId()) {
      case STRING -> quote(decoded.toString());
      case DATE -> "DATE " + quote(DateTimeUtil.daysToIsoDate((Integer) decoded));
      case TIME -> "TIME " + quote(DateTimeUtil.microsToIsoTime((Long) decoded));
      case TIMESTAMP ->
          "TIMESTAMP "
              + quote(
                  DateTimeUtil.microsToIsoTimestamp((Long) decoded).replace('T', ' ')
                      + (((Types.TimestampType) type).shouldAdjustToUTC() ? " UTC" : ""));
      case UUID -> "UUID " + quote(decoded.toString());
      case FIXED, BINARY -> "X" + quote(value.toString());
      case DECIMAL -> ((BigDecimal) decoded).toPlainString();
      default -> decoded.toString();
    };
  }

  private static String quote(String text) {
    return "'" + text.replace("'", "''") + "'";
  }
}
