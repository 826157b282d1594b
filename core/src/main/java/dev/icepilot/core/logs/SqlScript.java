package dev.icepilot.core.logs;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.icepilot.core.reads.Lexer;
import dev.icepilot.core.reads.StatementParser;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Cuts a script into statements: at semicolons, or at line ends if it is a plain list of queries.
 */
final class SqlScript {
  private static final Pattern USE =
      Pattern.compile("(?i)USE\\s+(?:(?:SCHEMA|NAMESPACE|DATABASE)\\s+)?([^\\s]{1,500})");

  private static final Pattern QUERY_LINE =
      Pattern.compile("(?i)\\s*(SELECT|WITH)\\b.*\\bFROM\\b.*");

  /** The end of a statement and the start of the next, inside what should be a string. */
  private static final Pattern RUNAWAY =
      Pattern.compile("(?i);[ \\t]*+\\n\\s*+(?:SELECT|WITH|INSERT|CREATE|MERGE|UPDATE|DELETE|--)");

  record Statement(int linesBefore, String sql) {}

  private SqlScript() {}

  /** The parts of the name in a USE statement. */
  static Optional<List<String>> used(String sql) {
    Matcher use = USE.matcher(sql);
    return use.matches()
        ? Optional.of(
            Splitter.on('.').trimResults(CharMatcher.anyOf("\"`")).splitToList(use.group(1)))
        : Optional.empty();
  }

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
    Optional<List<Statement>> standard = splitAtSemicolons(script, linesBefore, false, true);
    // A quote that is not closed may be one that Spark escapes with a backslash.
    return standard
        .or(() -> splitAtSemicolons(script, linesBefore, true, true))
        .or(() -> splitAtSemicolons(script, linesBefore, false, false))
        .orElseThrow();
  }

  /** Empty if it is to be strict, and a quote runs on past a semicolon that ends a line. */
  private static Optional<List<Statement>> splitAtSemicolons(
      String script, int linesBefore, boolean spark, boolean strict) {
    List<Statement> statements = new ArrayList<>();
    int line = linesBefore;
    int counted = 0;
    int start = -1;
    for (Lexer lexer = new Lexer(script, spark); ; ) {
      Lexer.Kind kind = lexer.nextCode();
      int end = kind == Lexer.Kind.END || lexer.is(";") ? lexer.start() : -1;
      Matcher runaway =
          RUNAWAY.matcher(kind == Lexer.Kind.STRING || kind == Lexer.Kind.NAME ? lexer.text() : "");
      if (runaway.find()) {
        if (strict) {
          return Optional.empty();
        }
        end = lexer.start() + runaway.start();
        start = start < 0 ? lexer.start() : start;
        lexer.resumeAt(end + 1);
      }
      if (end >= 0 && start >= 0) {
        line += CharMatcher.is('\n').countIn(script.subSequence(counted, start));
        counted = start;
        statements.add(new Statement(line, script.substring(start, end).strip()));
      }
      start = end >= 0 ? -1 : start < 0 ? lexer.start() : start;
      if (kind == Lexer.Kind.END) {
        return strict && !lexer.isClosed() ? Optional.empty() : Optional.of(statements);
      }
    }
  }
}
