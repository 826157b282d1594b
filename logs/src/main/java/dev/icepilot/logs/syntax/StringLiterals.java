package dev.icepilot.logs.syntax;

import dev.icepilot.api.engine.SqlDialect;
import dev.icepilot.logs.constant.SqlConstant;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Works out the values of quoted literals. */
final class StringLiterals {
  private static final SqlConstant UNKNOWN = SqlConstant.Absent.UNKNOWN;
  private static final Pattern BACKSLASH_ESCAPE =
      Pattern.compile("(?s)\\\\(?:u(\\p{XDigit}{4})|(.))");
  private static final Pattern UNICODE_ESCAPE =
      Pattern.compile("\\\\(?:(\\p{XDigit}{4})|\\+(0\\p{XDigit}{5})|\\\\)");

  private StringLiterals() {}

  /**
   * The value of the string at which a lexer stands.
   *
   * @param certain whether the lexer's dialect is known to be the statement's
   */
  static SqlConstant of(SqlLexer lexer, SqlDialect dialect, boolean certain) {
    String text = lexer.unquoted();
    String prefix = lexer.prefix();
    if (prefix.equals("x")) {
      return hex(text.replace(" ", ""));
    }
    if (prefix.equals("u&")) {
      return unicode(text);
    }
    // A doubled quote is one quote in Spark 4.1, and none before it.
    if (prefix.contains("b")
        || (dialect == SqlDialect.SPARK
            && lexer.quote() != '$'
            && text.indexOf(lexer.quote()) >= 0
            && lexer.text().contains("" + lexer.quote() + lexer.quote()))) {
      return UNKNOWN;
    }
    if (text.indexOf('\\') < 0) {
      return new SqlConstant.Text(text);
    }
    return !certain
        ? UNKNOWN
        : lexer.hasEscapes() ? unescaped(text, dialect) : new SqlConstant.Text(text);
  }

  private static SqlConstant hex(String digits) {
    return digits.length() % 2 == 0 && digits.chars().allMatch(HexFormat::isHexDigit)
        ? new SqlConstant.Bytes(HexFormat.of().parseHex(digits))
        : UNKNOWN;
  }

  private static SqlConstant unicode(String text) {
    return new SqlConstant.Text(
        UNICODE_ESCAPE
            .matcher(text)
            .replaceAll(
                escape -> {
                  String digits = escape.group(1) == null ? escape.group(2) : escape.group(1);
                  return Matcher.quoteReplacement(digits == null ? "\\" : character(digits));
                }));
  }

  /** Only the escapes that all dialects read alike, and the two that Spark keeps for LIKE. */
  private static SqlConstant unescaped(String text, SqlDialect dialect) {
    StringBuilder value = new StringBuilder();
    Matcher escape = BACKSLASH_ESCAPE.matcher(text);
    while (escape.find()) {
      String replacement =
          escape.group(1) != null
              ? character(escape.group(1))
              : switch (escape.group(2)) {
                case "\\", "'", "\"" -> escape.group(2);
                case "n" -> "\n";
                case "r" -> "\r";
                case "t" -> "\t";
                case "%", "_" -> dialect == SqlDialect.SPARK ? escape.group() : null;
                default -> null;
              };
      if (replacement == null) {
        return UNKNOWN;
      }
      escape.appendReplacement(value, Matcher.quoteReplacement(replacement));
    }
    return new SqlConstant.Text(escape.appendTail(value).toString());
  }

  private static String character(String hexDigits) {
    return Character.toString(HexFormat.fromHexDigits(hexDigits));
  }
}
