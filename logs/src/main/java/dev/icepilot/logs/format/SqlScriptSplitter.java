package dev.icepilot.logs.format;

import com.google.common.base.CharMatcher;
import dev.icepilot.api.engine.SqlDialect;
import dev.icepilot.logs.parser.StatementParser;
import dev.icepilot.logs.syntax.SqlLexer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Cuts a script into statements: at semicolons, or at line ends if it is a plain list of queries.
 */
public final class SqlScriptSplitter {
  private static final Pattern QUERY_LINE =
      Pattern.compile(
          "(?i)\\s*((SELECT|WITH|INSERT|CREATE|DELETE|EXPLAIN|PREPARE|CACHE|UNLOAD)\\b.*\\bFROM|UPDATE\\b.*\\bSET|MERGE\\b.*\\bUSING|EXECUTE)\\b.*");

  /** A statement that holds no other, and so ends where a line starts one. */
  private static final Pattern COMMAND =
      Pattern.compile(
          "(?i)(USE|SET|RESET|SHOW|DROP|REFRESH|TRUNCATE|CALL|COMMIT|ROLLBACK|ALTER\\s+SESSION|DESC(RIBE)? ++(?!QUERY|SELECT|WITH)\\w+)\\b");

  private static final Pattern QUERY_START =
      Pattern.compile(
          "(?i)(SELECT|WITH|INSERT|CREATE|DELETE|UPDATE|MERGE|EXPLAIN|PREPARE|EXECUTE|CACHE|UNLOAD|ALTER)\\b");

  /** The end of a statement and the start of the next, inside what should be a string. */
  private static final Pattern STATEMENT_BREAK =
      Pattern.compile(
          "(?i);[ \\t]*+(?:--[^\\n]*+)?\\n\\s*+(?:SELECT|WITH|INSERT|CREATE|MERGE|UPDATE|DELETE|--)");

  /** One statement, and the number of lines above it. */
  public record Statement(int linesBefore, String sql) {}

  private SqlScriptSplitter() {}

  public static List<Statement> split(String script) {
    List<Statement> statements =
        splitAtSemicolons(script, 0).stream()
            .flatMap(statement -> splitAfterCommands(statement).stream())
            .toList();
    List<String> lines = script.lines().toList();
    List<String> code =
        lines.stream()
            .map(String::strip)
            .filter(line -> !line.isEmpty() && !line.startsWith("--") && !isCommand(line))
            .toList();
    long queries = code.stream().filter(QUERY_LINE.asMatchPredicate()).count();
    // Fewer statements than lines of query means no semicolons, an unclosed quote, or a UNION.
    boolean isList =
        2 * queries > code.size()
            && statements.stream().filter(statement -> !isCommand(statement.sql())).count()
                < queries
            && statements.stream().anyMatch(SqlScriptSplitter::holdsSeveralQueries);
    return isList
        ? IntStream.range(0, lines.size())
            .boxed()
            .flatMap(line -> splitAtSemicolons(lines.get(line), line).stream())
            .toList()
        : statements;
  }

  /** Whether text was meant as SQL, though it may have a mistake. */
  public static boolean looksLikeSql(String text) {
    SqlLexer lexer = new SqlLexer(text);
    return lexer.nextCode() != SqlLexer.Kind.END
        && (QUERY_START.matcher(lexer.text()).matches()
            || isCommand(text.substring(lexer.start()))
            || StatementParser.isOneStatement(text));
  }

  private static boolean isCommand(String sql) {
    return COMMAND.matcher(sql).lookingAt();
  }

  /** People leave the semicolon off a command that has a line to itself. */
  private static List<Statement> splitAfterCommands(Statement statement) {
    String sql = statement.sql();
    if (!isCommand(sql)) {
      return List.of(statement);
    }
    List<Statement> parts = new ArrayList<>();
    SqlLexer lexer = new SqlLexer(sql);
    int line = statement.linesBefore();
    int start = 0;
    int depth = 0;
    boolean command = true;
    for (int end = 0; command && lexer.nextCode() != SqlLexer.Kind.END; end = lexer.end()) {
      depth += lexer.is("(") ? 1 : lexer.is(")") ? -1 : 0;
      if (depth == 0
          && sql.substring(end, lexer.start()).contains("\n")
          && (isCommand(lexer.text()) || QUERY_START.matcher(lexer.text()).matches())) {
        parts.add(new Statement(line, sql.substring(start, end)));
        line += CharMatcher.is('\n').countIn(sql.subSequence(start, lexer.start()));
        start = lexer.start();
        command = COMMAND.matcher(sql).region(start, sql.length()).lookingAt();
      }
    }
    parts.add(new Statement(line, sql.substring(start)));
    return parts;
  }

  /** A comment that is never closed, or only by the end of a later one, past other statements. */
  private static boolean isUnclosed(String comment) {
    if (!comment.startsWith("/*")) {
      return false;
    }
    Matcher statementBreak = STATEMENT_BREAK.matcher(comment);
    return comment.length() < 4
        || !comment.endsWith("*/")
        || (statementBreak.find() && comment.indexOf("/*", statementBreak.start()) >= 0);
  }

  private static boolean holdsSeveralQueries(Statement statement) {
    return statement.sql().lines().filter(QUERY_LINE.asMatchPredicate()).count() > 1
        && !StatementParser.isOneStatement(statement.sql());
  }

  private static List<Statement> splitAtSemicolons(String script, int linesBefore) {
    Optional<List<Statement>> standard =
        splitAtSemicolons(script, linesBefore, SqlDialect.TRINO, true);
    // A quote that is not closed may be one that Spark escapes with a backslash.
    return standard
        .or(() -> splitAtSemicolons(script, linesBefore, SqlDialect.SPARK, true))
        .or(() -> splitAtSemicolons(script, linesBefore, SqlDialect.TRINO, false))
        .orElseThrow();
  }

  /**
   * Empty if it is to be strict, and a quote or a comment runs on past a semicolon that ends a
   * line.
   */
  private static Optional<List<Statement>> splitAtSemicolons(
      String script, int linesBefore, SqlDialect quoting, boolean strict) {
    List<Statement> statements = new ArrayList<>();
    int line = linesBefore;
    int counted = 0;
    int start = -1;
    for (SqlLexer lexer = new SqlLexer(script, quoting); ; ) {
      SqlLexer.Kind kind = lexer.next();
      if (kind == SqlLexer.Kind.COMMENT && !isUnclosed(lexer.text())) {
        continue;
      }
      int end = kind == SqlLexer.Kind.END || lexer.is(";") ? lexer.start() : -1;
      boolean quoted =
          kind == SqlLexer.Kind.STRING
              || kind == SqlLexer.Kind.NAME
              || kind == SqlLexer.Kind.COMMENT;
      Matcher statementBreak = STATEMENT_BREAK.matcher(quoted ? lexer.text() : "");
      if (statementBreak.find()) {
        if (strict) {
          return Optional.empty();
        }
        end = lexer.start() + statementBreak.start();
        start = start < 0 ? lexer.start() : start;
        lexer.resumeAt(end + 1);
      }
      if (end >= 0 && start >= 0) {
        line += CharMatcher.is('\n').countIn(script.subSequence(counted, start));
        counted = start;
        statements.add(new Statement(line, script.substring(start, end).strip()));
      }
      start = end >= 0 ? -1 : start < 0 ? lexer.start() : start;
      if (kind == SqlLexer.Kind.END) {
        return strict && !lexer.isClosed() ? Optional.empty() : Optional.of(statements);
      }
    }
  }
}
