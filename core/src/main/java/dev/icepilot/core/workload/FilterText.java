package dev.icepilot.core.workload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import dev.icepilot.core.value.Column;
import dev.icepilot.core.value.Value;
import java.math.BigDecimal;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.DateTimeUtil;

/** Writes a filter as a SQL condition. */
public final class FilterText {
  private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

  private FilterText() {}

  public static String of(Filter filter, Schema schema) {
    if (filter instanceof Filter.And and) {
      return and.parts().isEmpty() ? "true" : join(and.parts(), " AND ", schema);
    }
    if (filter instanceof Filter.Or or) {
      return or.parts().isEmpty() ? "false" : join(or.parts(), " OR ", schema);
    }
    return condition((Condition) filter, schema);
  }

  private static String join(List<Filter> parts, String word, Schema schema) {
    return parts.stream()
        .map(part -> part instanceof Condition ? of(part, schema) : "(" + of(part, schema) + ")")
        .collect(joining(word));
  }

  private static String condition(Condition condition, Schema schema) {
    Column column = Column.of(schema, condition.fieldId());
    String literals =
        condition.values().stream()
            .map(value -> literal(value, column.type()))
            .collect(joining(", "));
    return name(column, schema)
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

  private static String name(Column column, Schema schema) {
    boolean topLevel = schema.asStruct().field(column.id()) != null;
    List<String> parts =
        topLevel ? List.of(column.name()) : Splitter.on('.').splitToList(column.name());
    return parts.stream()
        .map(
            part ->
                PLAIN_NAME.matcher(part).matches() ? part : '"' + part.replace("\"", "\"\"") + '"')
        .collect(joining("."));
  }

  private static String pattern(Value prefix) {
    String text = new String(prefix.bytes(), UTF_8);
    String escaped = text.replaceAll("[\\\\%_]", "\\\\$0");
    return quote(escaped + "%") + (escaped.equals(text) ? "" : " ESCAPE '\\'");
  }

  private static String literal(Value value, Type type) {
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
