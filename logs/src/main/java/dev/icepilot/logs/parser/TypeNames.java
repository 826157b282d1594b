package dev.icepilot.logs.parser;

import dev.icepilot.logs.syntax.SqlTokens;
import dev.icepilot.logs.tree.SqlExpression;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Reads the names of SQL types, in any dialect. */
final class TypeNames {
  private static final Map<String, String> SYNONYMS =
      Map.ofEntries(
          Map.entry("integer", "int"),
          Map.entry("long", "bigint"),
          Map.entry("int64", "bigint"),
          Map.entry("short", "smallint"),
          Map.entry("byte", "tinyint"),
          Map.entry("dec", "decimal"),
          Map.entry("number", "decimal"),
          Map.entry("float64", "double"),
          Map.entry("string", "varchar"),
          Map.entry("text", "varchar"),
          Map.entry("bool", "boolean"),
          Map.entry("datetime", "timestamp_ntz"),
          Map.entry("timestamp_tz", "timestamptz"));

  private TypeNames() {}

  /** A cast to the type that a text names. Its numbers stand for literals. */
  static SqlExpression cast(SqlExpression value, String type, boolean literal) {
    SqlTokens tokens = SqlTokens.of(type);
    String name = SYNONYMS.getOrDefault(tokens.lower(0), tokens.lower(0));
    List<SqlExpression> sizes = new ArrayList<>();
    int at = 1;
    if (tokens.has(1, "(")) {
      for (at = 2; tokens.isLiteral(at); at += 2) {
        sizes.add(SqlExpression.Literal.of(tokens.get(at)));
      }
    }
    String rest = tokens.join(at, tokens.size()).toLowerCase(Locale.ROOT);
    return new SqlExpression.Cast(
        value,
        switch (rest) {
          case "", "precision" -> name.matches("\\w+") ? name : "other";
          case "with time zone" -> name + "tz";
          case "with local time zone" -> name + "_ltz";
          case "without time zone" -> name.equals("timestamp") ? "timestamp_ntz" : name;
          default -> "other";
        },
        sizes,
        literal);
  }
}
