package dev.icepilot.logs.parser;

import dev.icepilot.logs.syntax.SqlLexer;
import java.util.ArrayList;
import java.util.List;

/** Reads names such as {@code lake."my schema".orders}. */
final class DottedNames {
  private DottedNames() {}

  /**
   * The parts, without their quotes. The strings in IDENTIFIER(...) spell parts too, and if
   * anything else stands there, the name is not known and has none.
   */
  static List<String> parts(String text) {
    List<String> parts = new ArrayList<>(3);
    SqlLexer lexer = new SqlLexer(text);
    for (SqlLexer.Kind kind = lexer.nextCode();
        kind != SqlLexer.Kind.END;
        kind = lexer.nextCode()) {
      if (lexer.is("(") && !parts.isEmpty()) {
        parts.remove(parts.size() - 1);
        StringBuilder spelled = new StringBuilder();
        while (lexer.nextCode() == SqlLexer.Kind.STRING || lexer.is("||")) {
          spelled.append(lexer.is("||") ? "" : lexer.unquoted());
        }
        if (!lexer.is(")")) {
          return List.of();
        }
        parts.addAll(parts(spelled.toString()));
      } else if (kind != SqlLexer.Kind.SYMBOL) {
        parts.add(lexer.unquoted());
      }
    }
    return parts;
  }
}
