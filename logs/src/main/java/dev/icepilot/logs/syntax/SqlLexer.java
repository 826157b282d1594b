package dev.icepilot.logs.syntax;

import com.google.common.base.Ascii;
import dev.icepilot.api.engine.SqlDialect;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A cursor over the tokens of SQL. It never fails. */
public final class SqlLexer {
  /** The kinds of token. */
  public enum Kind {
    WORD,
    NAME,
    STRING,
    NUMBER,
    SYMBOL,
    COMMENT,
    END
  }

  /** BigQuery lets a table's project have dashes in its name, with no quotes. */
  private static final Pattern DASHED_PROJECT = Pattern.compile("(?:-\\w++)++(?=\\.[a-zA-Z_`])");

  private static final Pattern DOLLAR_QUOTE = Pattern.compile("\\$(?:[a-zA-Z_]\\w*+)?\\$");
  private static final List<String> BEFORE_A_TABLE =
      List.of("from", "join", "into", "table", "update", "using");

  private final String sql;
  private final SqlDialect dialect;
  private Kind kind = Kind.END;
  private int start;
  private int end;
  private boolean closed = true;
  private boolean beforeTable;

  /** Where the opening quote of the last string or name stands, and how long it is. */
  private int quoteAt;

  private int quoteLength;

  /** With standard quoting: double quotes make a name, and a backslash is a plain character. */
  public SqlLexer(String sql) {
    this(sql, SqlDialect.TRINO);
  }

  public SqlLexer(String sql, SqlDialect dialect) {
    this.sql = sql;
    this.dialect = dialect;
  }

  public Kind next() {
    if (dialect == SqlDialect.BIGQUERY && kind != Kind.COMMENT) {
      beforeTable = BEFORE_A_TABLE.stream().anyMatch(this::is);
    }
    start = end;
    while (start < sql.length() && isSpace(sql.charAt(start))) {
      start++;
    }
    end = Math.min(start + 1, sql.length());
    kind = start == sql.length() ? Kind.END : scan(sql.charAt(start));
    return kind;
  }

  /** The next token that is not a comment. */
  public Kind nextCode() {
    do {
      next();
    } while (kind == Kind.COMMENT);
    return kind;
  }

  /** Goes on from a place inside the last token. */
  public void resumeAt(int place) {
    end = place;
  }

  public int start() {
    return start;
  }

  public int end() {
    return end;
  }

  public String text() {
    return sql.substring(start, end);
  }

  /** Whether the token is this keyword or symbol, in any case. */
  public boolean is(String text) {
    return end - start == text.length() && sql.regionMatches(true, start, text, 0, text.length());
  }

  /** False once a quote or a comment has run to the end of the text. */
  public boolean isClosed() {
    return closed;
  }

  /** A word as it is, and a string or a name without its quotes. Backslashes stay. */
  public String unquoted() {
    if ((kind != Kind.STRING && kind != Kind.NAME) || !closed) {
      return text();
    }
    char quote = sql.charAt(quoteAt);
    String inner = sql.substring(quoteAt + quoteLength, end - quoteLength);
    return quoteLength != 1 || inner.indexOf(quote) < 0
        ? inner
        : inner.replace("" + quote + quote, "" + quote);
  }

  /**
   * What stands before a string's quote, in lower case: x or b for bytes, r for raw text, or u&.
   */
  String prefix() {
    return quoteAt == start ? "" : Ascii.toLowerCase(sql.substring(start, quoteAt));
  }

  /** The first character of a string's quotes. */
  char quote() {
    return sql.charAt(quoteAt);
  }

  /** Whether a backslash in the last string starts an escape. */
  boolean hasEscapes() {
    return !isStandard() && quote() != '$' && !prefix().contains("r");
  }

  private boolean isStandard() {
    return dialect == SqlDialect.TRINO || dialect == SqlDialect.PRESTO;
  }

  private Kind scan(char first) {
    if (isDigit(first)
        || (first == '.'
            && isDigit(at(end))
            && (start == 0 || !isWordPart(sql.charAt(start - 1))))) {
      return number();
    }
    if (first == '$' && !isStandard() && dollarQuoted()) {
      return Kind.STRING;
    }
    if (isWordPart(first)) {
      return word();
    }
    if (first == '\'' || first == '"' || first == '`') {
      return quoted(start);
    }
    if ((first == '-' && at(end) == '-')
        || (first == '/' && at(end) == '/' && dialect == SqlDialect.SNOWFLAKE)
        || (first == '#' && dialect == SqlDialect.BIGQUERY)) {
      while (end < sql.length() && sql.charAt(end) != '\n' && sql.charAt(end) != '\r') {
        end++;
      }
      return Kind.COMMENT;
    }
    if (first == '/' && at(end) == '*') {
      return bracketedComment();
    }
    while (first >= '!'
        && "<>=!|:-".indexOf(first) >= 0
        && continues(first, at(end))
        && end - start < 3) {
      end++;
    }
    return Kind.SYMBOL;
  }

  private Kind word() {
    skipWord();
    if (at(end) == '&' && at(end + 1) == '\'' && is("u")) {
      return quoted(end + 1);
    }
    if (isStringQuote(at(end))
        && (is("x")
            || is("r")
            || (dialect == SqlDialect.BIGQUERY && (is("b") || is("rb") || is("br"))))) {
      return quoted(end);
    }
    Matcher dashes = beforeTable ? DASHED_PROJECT.matcher(sql).region(end, sql.length()) : null;
    if (dashes != null && dashes.lookingAt()) {
      end = dashes.end();
      quoteAt = start;
      quoteLength = 0;
      return Kind.NAME;
    }
    return Kind.WORD;
  }

  private boolean isStringQuote(char c) {
    return c == '\''
        || (c == '"' && (dialect == SqlDialect.SPARK || dialect == SqlDialect.BIGQUERY));
  }

  private Kind quoted(int opening) {
    char quote = sql.charAt(opening);
    boolean string = isStringQuote(quote);
    boolean triple = string && dialect == SqlDialect.BIGQUERY && isTriple(quote, opening);
    quoteAt = opening;
    quoteLength = triple ? 3 : 1;
    boolean escapes = string && hasEscapes();
    end = opening + quoteLength;
    while (end < sql.length()
        && (triple ? !isTriple(quote, end) : sql.charAt(end) != quote || at(end + 1) == quote)) {
      end += (!triple && sql.charAt(end) == quote) || (escapes && sql.charAt(end) == '\\') ? 2 : 1;
    }
    closed &= end < sql.length();
    end = Math.min(end + quoteLength, sql.length());
    return string ? Kind.STRING : Kind.NAME;
  }

  private boolean isTriple(char quote, int place) {
    return at(place) == quote && at(place + 1) == quote && at(place + 2) == quote;
  }

  private boolean dollarQuoted() {
    Matcher opening = DOLLAR_QUOTE.matcher(sql).region(start, sql.length());
    if (!opening.lookingAt()) {
      return false;
    }
    quoteAt = start;
    quoteLength = opening.end() - start;
    int closing = sql.indexOf(opening.group(), opening.end());
    closed &= closing >= 0;
    end = closing < 0 ? sql.length() : closing + quoteLength;
    return true;
  }

  /** In Spark, comments nest. */
  private Kind bracketedComment() {
    int depth = 1;
    for (end++; depth > 0 && end < sql.length(); end++) {
      boolean closes = sql.startsWith("*/", end);
      if (closes
          || (dialect == SqlDialect.SPARK && sql.startsWith("/*", end) && at(end + 2) != '+')) {
        depth += closes ? -1 : 1;
        end++;
      }
    }
    closed &= depth == 0;
    return Kind.COMMENT;
  }

  private static boolean continues(char first, char next) {
    return switch (first) {
      case '<', '>', '=', '!' -> next == '=' || next == '>';
      case '-' -> next == '>';
      default -> next == first;
    };
  }

  private Kind number() {
    while (isDigit(at(end)) || at(end) == '.') {
      end++;
    }
    int sign = at(end + 1) == '-' || at(end + 1) == '+' ? 1 : 0;
    if ((at(end) == 'e' || at(end) == 'E') && isDigit(at(end + 1 + sign))) {
      end += 2 + sign;
    }
    skipWord();
    return Kind.NUMBER;
  }

  private void skipWord() {
    while (isWordPart(at(end))) {
      end++;
    }
  }

  private char at(int index) {
    return index < sql.length() ? sql.charAt(index) : ' ';
  }

  private static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }

  /** Pasted SQL has no-break spaces, and concatenated files have byte-order marks inside. */
  public static boolean isSpace(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r') || c == '\u00a0' || c == '\ufeff';
  }

  private static boolean isWordPart(char c) {
    return (c >= 'a' && c <= 'z')
        || c == '_'
        || (c >= 'A' && c <= 'Z')
        || isDigit(c)
        || c == '$'
        || (c > 127 && Character.isLetter(c));
  }
}
