package dev.icepilot.logs.engineplan;

import com.google.common.cache.CacheBuilder;
import dev.icepilot.api.engine.SqlDialect;
import dev.icepilot.logs.parser.StatementParser;
import dev.icepilot.logs.plan.Expr;
import dev.icepilot.logs.sql.ExprTranslator;
import dev.icepilot.logs.syntax.NormalizedSql;
import dev.icepilot.logs.tree.SqlExpression;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Reads the conditions that engines print in their plans. Parsing is slow, so shapes are
 * remembered.
 */
public final class PlanExpressionParser {
  private static final long MAX_CHARACTERS = 1 << 20;

  /**
   * A plan gives a literal its full type, as SQL cannot: {@code timestamp(6) with time zone '...'}.
   */
  private static final Pattern SIZED_LITERAL =
      Pattern.compile(
          "(?i)\\b(decimal|varchar|char|timestamp|time)(?:\\([\\d, ]+\\))?(?: with time zone)?\\s+(?=(?:U&)?')");

  private final Map<String, SqlExpression> parsed =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumWeight(MAX_CHARACTERS)
          .<String, SqlExpression>weigher((text, expression) -> text.length())
          .build()
          .asMap();

  /** Throws an {@link InputException} for text that is not an expression. */
  Expr read(String text, Function<List<String>, Expr> names) {
    NormalizedSql normalized = NormalizedSql.of(text, SqlDialect.TRINO, true);
    SqlExpression expression =
        parsed.computeIfAbsent(
            normalized.text(),
            shape -> StatementParser.expression(SIZED_LITERAL.matcher(shape).replaceAll("$1 ")));
    return new ExprTranslator(
            names, number -> new Expr.Constant(normalized.literal(number)), query -> {}, keys -> {})
        .of(expression);
  }
}
