package dev.icepilot.core.logs;

import com.google.common.base.CharMatcher;
import dev.icepilot.core.Amounts;
import dev.icepilot.core.InputException;
import io.trino.sql.parser.ParsingException;
import io.trino.sql.parser.SqlParser;
import io.trino.sql.tree.Statement;
import java.util.Locale;

/** Parses one statement with Trino's grammar. */
final class StatementParser {
  /** Trino's own default limit. */
  static final int MAX_LENGTH = 1_000_000;

  private static final SqlParser PARSER = new SqlParser();
  private static final CharMatcher TERMINATOR = CharMatcher.whitespace().or(CharMatcher.is(';'));

  private StatementParser() {}

  static Statement parse(String sql) {
    if (sql.length() > MAX_LENGTH) {
      throw new InputException("the SQL is longer than " + Amounts.count(MAX_LENGTH, "character"));
    }
    try {
      return PARSER.createStatement(TERMINATOR.trimTrailingFrom(sql));
    } catch (ParsingException e) {
      // The list of tokens that would have been right can fill a screen.
      String problem = e.getErrorMessage().replaceFirst("(?s)\\. Expecting: .*", "");
      throw new InputException(
          String.format(
              Locale.ROOT,
              "the SQL does not parse at line %d, column %d: %s",
              e.getLineNumber(),
              e.getColumnNumber(),
              problem),
          e);
    }
  }

  static boolean isOneStatement(String sql) {
    try {
      parse(sql);
      return true;
    } catch (InputException e) {
      return false;
    }
  }
}
