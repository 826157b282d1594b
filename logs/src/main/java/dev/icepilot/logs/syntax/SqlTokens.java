package dev.icepilot.logs.syntax;

import com.google.common.primitives.ImmutableIntArray;
import dev.icepilot.api.engine.SqlDialect;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * The tokens of a statement, without its comments and its closing semicolons, to be searched and
 * cut.
 */
public final class SqlTokens {
  private final List<String> texts;
  private final ImmutableIntArray starts;

  private SqlTokens(List<String> texts, ImmutableIntArray starts) {
    this.texts = texts;
    this.starts = starts;
  }

  public static SqlTokens of(String sql) {
    return of(sql, SqlDialect.TRINO);
  }

  public static SqlTokens of(String sql, SqlDialect dialect) {
    List<String> texts = new ArrayList<>();
    ImmutableIntArray.Builder starts = ImmutableIntArray.builder();
    SqlLexer lexer = new SqlLexer(sql, dialect);
    while (lexer.nextCode() != SqlLexer.Kind.END) {
      texts.add(lexer.text());
      starts.add(lexer.start());
    }
    while (!texts.isEmpty() && texts.get(texts.size() - 1).equals(";")) {
      texts.remove(texts.size() - 1);
    }
    return new SqlTokens(texts, starts.add(sql.length()).build());
  }

  public int size() {
    return texts.size();
  }

  /** Empty outside the statement. */
  public String get(int at) {
    return at >= 0 && at < texts.size() ? texts.get(at) : "";
  }

  /** Where a token starts in the text. The size stands for the statement's end. */
  public int start(int at) {
    return starts.get(Math.min(at, size()));
  }

  public String lower(int at) {
    return get(at).toLowerCase(Locale.ROOT);
  }

  /** Whether these words, in lower case, start here. */
  public boolean has(int at, String... words) {
    return IntStream.range(0, words.length).allMatch(i -> get(at + i).equalsIgnoreCase(words[i]));
  }

  public boolean isLiteral(int at) {
    return !get(at).isEmpty()
        && (get(at).charAt(0) == '\'' || Character.isDigit(get(at).charAt(0)));
  }

  /** Finds the first matching token, skipping brackets. Returns the size if there is none. */
  public int find(int from, IntPredicate test) {
    int at = from;
    while (at < size() && !test.test(at)) {
      at = after(at);
    }
    return Math.min(at, size());
  }

  /** Finds the first of these words, as {@link #find(int, IntPredicate)} does. */
  public int findAny(int from, String... words) {
    return find(from, at -> Arrays.stream(words).anyMatch(get(at)::equalsIgnoreCase));
  }

  /** The place after a token, or after the bracket that closes it. */
  public int after(int from) {
    int at = from;
    int depth = 0;
    do {
      depth +=
          get(at).equals("(") || get(at).equals("[")
              ? 1
              : get(at).equals(")") || get(at).equals("]") ? -1 : 0;
      at++;
    } while (depth > 0 && at < size());
    return at;
  }

  public String join(int from, int to) {
    return from >= Math.min(to, size())
        ? ""
        : String.join(" ", texts.subList(from, Math.min(to, size())));
  }
}
