package dev.icepilot.logs.syntax;

import com.google.common.base.Strings;
import dev.icepilot.api.InputException;
import dev.icepilot.api.engine.SqlDialect;
import dev.icepilot.logs.constant.NumberFunctions;
import dev.icepilot.logs.constant.SqlConstant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * SQL with its literals taken out. The n-th is written as n, or as 'n' if it was a string, so that
 * the text still parses and queries that differ only in literals and comments have the same.
 */
public record NormalizedSql(String text, List<SqlConstant> literals) {
  private static final Pattern SUFFIXED =
      Pattern.compile("(?i)([\\d._]++(?:e[+-]?\\d++)?)(l|s|y|bd|d|f)?");

  /** Unknown for a number that no literal has. */
  public SqlConstant literal(int number) {
    return number < literals.size() ? literals.get(number) : SqlConstant.Absent.UNKNOWN;
  }

  /**
   * Throws an {@link InputException} for a quote or a comment that is not closed.
   *
   * @param certain whether the dialect is known to be the statement's
   */
  public static NormalizedSql of(String sql, SqlDialect dialect, boolean certain) {
    StringBuilder text = new StringBuilder(sql.length());
    List<SqlConstant> literals = new ArrayList<>();
    SqlLexer lexer = new SqlLexer(sql, dialect);
    int copied = 0;
    // The strings in IDENTIFIER(...) and TABLE('...') are names, so they stay in the text.
    boolean naming = false;
    for (SqlLexer.Kind kind = lexer.next(); kind != SqlLexer.Kind.END; kind = lexer.next()) {
      naming =
          kind == SqlLexer.Kind.WORD
              ? (lexer.is("identifier") && sql.startsWith("(", lexer.end()))
                  || (lexer.is("table") && sql.startsWith("('", lexer.end()))
              : naming && !lexer.is(")");
      if (lexer.is("uescape") && !literals.isEmpty()) {
        literals.set(literals.size() - 1, SqlConstant.Absent.UNKNOWN);
      }
      if (kind == SqlLexer.Kind.WORD
          || kind == SqlLexer.Kind.SYMBOL
          || (kind == SqlLexer.Kind.NAME && !Character.isLetter(sql.charAt(lexer.start())))) {
        continue;
      }
      text.append(sql, copied, lexer.start());
      copied = lexer.end();
      if (kind == SqlLexer.Kind.COMMENT) {
        text.append(' ');
      } else if (kind == SqlLexer.Kind.STRING && naming) {
        text.append(" '").append(lexer.unquoted().replaceAll("['\\\\]", "")).append('\'');
      } else if (kind == SqlLexer.Kind.STRING) {
        text.append(lexer.prefix().equals("u&") ? " U&'" : " '")
            .append(literals.size())
            .append('\'');
        literals.add(StringLiterals.of(lexer, dialect, certain));
      } else {
        Optional<SqlConstant> number = number(lexer.text());
        // In Spark a name may start with a digit, and in BigQuery it may have dashes.
        text.append(
            number.isPresent() ? Integer.toString(literals.size()) : "`" + lexer.text() + "`");
        number.ifPresent(literals::add);
      }
    }
    if (!lexer.isClosed()) {
      throw new InputException("the SQL has a quote or a comment that is not closed");
    }
    return new NormalizedSql(text.append(sql, copied, sql.length()).toString(), literals);
  }

  private static Optional<SqlConstant> number(String text) {
    int digits = 0;
    while (digits < text.length() && text.charAt(digits) >= '.' && text.charAt(digits) <= '9') {
      digits++;
    }
    if (digits == text.length()) {
      return Optional.of(SqlConstant.number(text));
    }
    Matcher match = SUFFIXED.matcher(text);
    if (!match.matches()) {
      return text.matches("(?i)0[xob]\\p{XDigit}+")
          ? Optional.of(SqlConstant.Absent.UNKNOWN)
          : Optional.empty();
    }
    SqlConstant value = SqlConstant.number(match.group(1).replace("_", ""));
    String suffix = Strings.nullToEmpty(match.group(2));
    return Optional.of(
        switch (suffix.toLowerCase(Locale.ROOT)) {
          case "l" -> NumberFunctions.convert(value, SqlConstant.NumberType.BIGINT);
          case "bd" -> NumberFunctions.convert(value, SqlConstant.NumberType.DECIMAL);
          case "f" -> NumberFunctions.convert(value, SqlConstant.NumberType.FLOAT);
          case "d" -> NumberFunctions.convert(value, SqlConstant.NumberType.DOUBLE);
          default -> value;
        });
  }
}
