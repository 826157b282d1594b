package dev.icepilot.core.logs;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Cuts a script into statements: at semicolons, or at line ends if it is a plain list of queries.
 */
final class SqlScript {
  /** A comment, a quoted string or name, or any other single character. */
  private static final Pattern TOKEN =
      Pattern.compile("(--[^\\n]*+|/\\*.*?\\*/)|'[^']*+'|\"[^\"]*+\"|.", Pattern.DOTALL);

  private static final Pattern QUERY_LINE =
      Pattern.compile("(?i)\\s*(SELECT|WITH)\\b.*\\bFROM\\b.*");

  record Statement(int linesBefore, String sql) {}

  private SqlScript() {}

  static List<Statement> split(String script) {
    List<Statement> statements = splitAtSemicolons(script, 0);
    List<String> lines = script.lines().toList();
    List<String> code =
        lines.stream()
            .map(String::strip)
            .filter(line -> !line.isEmpty() && !line.startsWith("--"))
            .toList();
    long queries = code.stream().filter(QUERY_LINE.asMatchPredicate()).count();
    // Fewer statements than lines of query means no semicolons, an unclosed quote, or a UNION.
    boolean isList =
        2 * queries > code.size()
            && statements.size() < queries
            && statements.stream()
                .anyMatch(
                    statement ->
                        spansQueries(statement)
                            && !StatementParser.isOneStatement(statement.sql()));
    return isList
        ? IntStream.range(0, lines.size())
            .boxed()
            .flatMap(line -> splitAtSemicolons(lines.get(line), line).stream())
            .toList()
        : statements;
  }

  private static boolean spansQueries(Statement statement) {
    return statement.sql().lines().filter(QUERY_LINE.asMatchPredicate()).count() > 1;
  }

  private static List<Statement> splitAtSemicolons(String script, int linesBefore) {
    List<Statement> statements = new ArrayList<>();
    int start = -1;
    int startLine = 0;
    int line = linesBefore;
    Matcher token = TOKEN.matcher(script);
    while (token.find()) {
      char first = script.charAt(token.start());
      if (first == ';' && start >= 0) {
        statements.add(new Statement(startLine, script.substring(start, token.start()).strip()));
        start = -1;
      } else if (start < 0
          && first != ';'
          && token.start(1) < 0
          && !Character.isWhitespace(first)) {
        start = token.start();
        startLine = line;
      }
      for (int i = token.start(); i < token.end(); i++) {
        line += script.charAt(i) == '\n' ? 1 : 0;
      }
    }
    if (start >= 0) {
      statements.add(new Statement(startLine, script.substring(start).strip()));
    }
    return statements;
  }
}
