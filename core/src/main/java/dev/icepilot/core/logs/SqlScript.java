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
    if (statements.size() != 1) {
      return statements;
    }
    List<String> lines = script.lines().toList();
    long queries = lines.stream().filter(QUERY_LINE.asMatchPredicate()).count();
    long code =
        lines.stream().filter(line -> !line.isBlank() && !line.strip().startsWith("--")).count();
    if (queries < 2
        || 2 * queries <= code
        || StatementParser.isOneStatement(statements.get(0).sql())) {
      return statements;
    }
    return IntStream.range(0, lines.size())
        .boxed()
        .flatMap(line -> splitAtSemicolons(lines.get(line), line).stream())
        .toList();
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
