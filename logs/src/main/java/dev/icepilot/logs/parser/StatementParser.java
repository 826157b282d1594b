package dev.icepilot.logs.parser;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.InputException;
import dev.icepilot.api.engine.SqlDialect;
import dev.icepilot.logs.syntax.NormalizedSql;
import dev.icepilot.logs.syntax.SqlLexer;
import dev.icepilot.logs.syntax.SqlTokens;
import dev.icepilot.logs.tree.SqlExpression;
import dev.icepilot.logs.tree.SqlStatement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Parses a statement, within limits on its size. Its engine's grammar is tried first, and then the
 * others, since a log may name no engine, or a newer one than we have the grammar of.
 */
public final class StatementParser {
  /** Trino's own default limit. */
  public static final int MAX_LENGTH = 1_000_000;

  /** A parser's time grows faster than the depth. */
  private static final int MAX_NESTING = 200;

  private static final Set<String> OPENING = Set.of("(", "[", "case");
  private static final Set<String> CLOSING = Set.of(")", "]", "end");
  private static final Set<String> PREFIX_OPERATORS = Set.of("not", "!", "-", "+", "~");

  /** Trino's grammar would take these words for aliases, and the join for an inner one. */
  private static final Pattern SEMI_JOIN = Pattern.compile("(?i)\\b(?:semi|anti)\\s+join\\b");

  /** Spark's grammar would take this FROM for a column, and the table for its alias. */
  private static final Pattern FROM_AS_ITEM = Pattern.compile("(?i)(?:,|\\bselect\\s)\\s*+from\\b");

  /** A grammar that fails only so few tokens later has as likely misread the mistake. */
  private static final int CLEAR_LEAD = 3;

  private final String sql;
  private final @Nullable SqlDialect named;

  /**
   * Refuses a statement that is too long.
   *
   * @param dialect null if the log does not say
   */
  public StatementParser(String sql, @Nullable SqlDialect dialect) {
    checkLength(sql);
    this.sql = sql;
    named = dialect;
  }

  /** Whether the text is one statement, in any dialect. */
  public static boolean isOneStatement(String sql) {
    try {
      new StatementParser(sql, null).read((normalized, parse) -> parse.get());
      return true;
    } catch (InputException | StackOverflowError e) {
      return false;
    }
  }

  /** Does something with a statement. It need not parse one whose normalized text it knows. */
  public interface Reader<T> {
    /**
     * Gives the result for one way of quoting.
     *
     * @param parse gives nothing for a statement that reads no rows
     */
    T read(NormalizedSql normalized, Supplier<Optional<SqlStatement>> parse);
  }

  /**
   * Offers the statement under each way of quoting that it may have, until one parses.
   *
   * @throws InputException if none does
   */
  public <T> T read(Reader<T> reader) {
    InputException first = null;
    List<String> tried = new ArrayList<>();
    for (SqlDialect quoting : quotings()) {
      NormalizedSql normalized;
      try {
        normalized = NormalizedSql.of(sql, quoting, quoting == named);
      } catch (InputException e) {
        first = first == null ? e : first;
        continue;
      }
      if (!tried.contains(normalized.text())) {
        tried.add(normalized.text());
        try {
          return reader.read(normalized, () -> parse(normalized.text(), quoting));
        } catch (SyntaxException e) {
          first = first == null ? new InputException(describe(e.position(), quoting), e) : first;
        }
      }
    }
    throw requireNonNull(first);
  }

  /** Spark can be set to take double quotes for names. */
  private List<SqlDialect> quotings() {
    if (named != null) {
      return named == SqlDialect.SPARK ? List.of(named, SqlDialect.TRINO) : List.of(named);
    }
    return hasBackticks()
        ? List.of(SqlDialect.SPARK, SqlDialect.BIGQUERY, SqlDialect.TRINO)
        : List.of(SqlDialect.TRINO, SqlDialect.SPARK, SqlDialect.SNOWFLAKE, SqlDialect.BIGQUERY);
  }

  private boolean hasBackticks() {
    SqlLexer lexer = new SqlLexer(sql.indexOf('`') < 0 ? "" : sql);
    while (lexer.next() != SqlLexer.Kind.END) {
      if (sql.charAt(lexer.start()) == '`') {
        return true;
      }
    }
    return false;
  }

  private List<Grammar> grammars(SqlDialect quoting, String text) {
    SqlDialect likeliest =
        named != null ? named : SEMI_JOIN.matcher(text).find() ? SqlDialect.SPARK : quoting;
    List<Grammar> grammars =
        switch (likeliest) {
          case TRINO -> List.of(Grammar.TRINO, Grammar.SPARK, Grammar.GENERAL);
          case PRESTO -> List.of(Grammar.PRESTO, Grammar.TRINO);
          case SPARK -> List.of(Grammar.SPARK, Grammar.TRINO, Grammar.GENERAL);
          case SNOWFLAKE, BIGQUERY -> List.of(Grammar.GENERAL, Grammar.SPARK, Grammar.TRINO);
        };
    return named != SqlDialect.SPARK && FROM_AS_ITEM.matcher(text).find()
        ? grammars.stream().filter(grammar -> grammar != Grammar.SPARK).toList()
        : grammars;
  }

  /** The position of a fault is the number of its token. */
  private Optional<SqlStatement> parse(String text, SqlDialect quoting) {
    SqlTokens tokens = checked(text);
    if (tokens.has(0, "execute", "task") && !tokens.has(2, "using") && tokens.size() > 2) {
      return Optional.empty();
    }
    if (tokens.has(0, "execute")) {
      throw new InputException(
          "the prepared statement " + tokens.get(1) + " is not in the log before its EXECUTE");
    }
    int fault = -1;
    for (QueryLocator.Span span : QueryLocator.spans(tokens)) {
      int offset = tokens.start(span.from());
      for (Grammar grammar : grammars(quoting, text)) {
        try {
          SqlStatement statement = grammar.parse(text.substring(offset, tokens.start(span.to())));
          return Optional.of(
              new SqlStatement(statement.query(), span.written() || statement.writes()));
        } catch (SyntaxException e) {
          int at = span.from();
          while (at < span.to() && tokens.start(at + 1) <= offset + e.position()) {
            at++;
          }
          fault = fault < 0 || at >= fault + CLEAR_LEAD ? at : fault;
        }
      }
    }
    if (fault >= 0) {
      throw new SyntaxException(fault);
    }
    return Optional.empty();
  }

  /** Normalizing keeps the number of each token. */
  private String describe(int token, SqlDialect quoting) {
    SqlTokens tokens = SqlTokens.of(sql, quoting);
    String before = sql.substring(0, tokens.start(token));
    return "the SQL does not parse at line %s, column %s: %s"
        .formatted(
            1 + CharMatcher.is('\n').countIn(before),
            before.length() - before.lastIndexOf('\n'),
            token >= tokens.size()
                ? "it ends too soon"
                : tokens.isLiteral(token) || tokens.get(token).contains("'")
                    ? "a literal is not expected there"
                    : "'"
                        + Ascii.truncate(tokens.get(token), 40, "...")
                        + "' is not expected there");
  }

  /** Parses an expression in Trino's grammar, whose literals have been taken out. */
  public static SqlExpression expression(String normalized) {
    checkLength(normalized);
    checked(normalized);
    try {
      return Grammar.trinoExpression(normalized);
    } catch (SyntaxException e) {
      throw new InputException("a filter of the plan does not parse", e);
    }
  }

  private static void checkLength(String sql) {
    if (sql.length() > MAX_LENGTH) {
      throw new InputException(
          "the SQL is longer than " + HumanReadable.count(MAX_LENGTH, "character"));
    }
  }

  private static SqlTokens checked(String normalized) {
    SqlTokens tokens = SqlTokens.of(normalized);
    for (int at = 0, depth = 0, prefixes = 0; at < tokens.size(); at++) {
      String token = tokens.lower(at);
      depth = Math.max(0, depth + (OPENING.contains(token) ? 1 : CLOSING.contains(token) ? -1 : 0));
      prefixes = PREFIX_OPERATORS.contains(token) ? prefixes + 1 : 0;
      if (depth + prefixes > MAX_NESTING) {
        throw new InputException(
            "the SQL is too large: it is nested over " + MAX_NESTING + " deep");
      }
    }
    return tokens;
  }
}
