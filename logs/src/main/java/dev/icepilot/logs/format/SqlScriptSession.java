package dev.icepilot.logs.format;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.icepilot.logs.syntax.SqlLexer;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What the statements of a script have set for those after them.
 *
 * @param used the parts of the name in the last USE
 * @param zone as it was written; empty for the configured one
 */
public record SqlScriptSession(List<String> used, String zone) {
  public static final SqlScriptSession NEW = new SqlScriptSession(List.of(), "");

  private static final Pattern SETTING = Pattern.compile("(?i)(USE|SET|RESET|ALTER\\s+SESSION)\\b");
  private static final Pattern USE =
      Pattern.compile("(?i)USE\\s+(?:(?:SCHEMA|NAMESPACE|DATABASE)\\s+)?([^\\s]{1,500})");
  private static final Pattern SET_ZONE =
      Pattern.compile(
          "(?is)(?:ALTER\\s+SESSION\\s+)?SET\\s+(?:SESSION\\s+)?(?:TIME\\s+ZONE\\b|`?(?:spark\\.sql\\.session\\.)?time_?zone`?\\s*(?:=|TO\\b))\\s*(.{1,500})");
  private static final Pattern RESET_ZONE =
      Pattern.compile(
          "(?i)RESET(?:\\s+`?(?:spark\\.sql\\.session\\.)?timezone`?)?|ALTER\\s+SESSION\\s+UNSET\\s+timezone");
  private static final Pattern HOURS =
      Pattern.compile(
          "(?i)INTERVAL\\s+'?([+-]?)'?(\\d\\d?(?::\\d\\d)?)'?\\s+HOURS?(?:\\s+TO\\s+MINUTE)?");

  /** Whether a statement is of a kind that can change a session. */
  public static boolean isSetting(String statement) {
    return SETTING.matcher(statement).lookingAt();
  }

  public SqlScriptSession after(String statement) {
    if (!isSetting(statement)) {
      return this;
    }
    String sql = withoutComments(statement);
    Matcher use = USE.matcher(sql);
    if (use.matches()) {
      return new SqlScriptSession(
          Splitter.on('.').trimResults(CharMatcher.anyOf("\"`")).splitToList(use.group(1)), zone);
    }
    Matcher set = SET_ZONE.matcher(sql);
    if (set.matches()) {
      return new SqlScriptSession(used, zoneOf(set.group(1)));
    }
    return RESET_ZONE.matcher(sql).matches() ? new SqlScriptSession(used, "") : this;
  }

  /** Adds what has been set to a plain event. */
  public ObjectNode describe(ObjectNode event) {
    if (!used.isEmpty()) {
      event.put("namespace", used.get(used.size() - 1));
    }
    if (used.size() > 1) {
      event.put("catalog", used.get(0));
    }
    return zone.isEmpty() ? event : event.put("time_zone", zone);
  }

  private static String zoneOf(String value) {
    Matcher hours = HOURS.matcher(value);
    if (hours.matches()) {
      return (hours.group(1).isEmpty() ? "+" : hours.group(1)) + hours.group(2);
    }
    return value.matches("(?i)local|default") ? "" : CharMatcher.anyOf("'\"").trimFrom(value);
  }

  private static String withoutComments(String sql) {
    StringBuilder code = new StringBuilder();
    SqlLexer lexer = new SqlLexer(sql);
    for (int end = 0; lexer.nextCode() != SqlLexer.Kind.END; end = lexer.end()) {
      code.append(lexer.start() > end ? " " : "").append(lexer.text());
    }
    return code.toString();
  }
}
