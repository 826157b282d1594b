package dev.icepilot.core.reads;

import com.google.common.cache.CacheBuilder;
import io.trino.sql.tree.Expression;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Reads the conditions that engines print in their plans. Parsing is slow, so shapes are
 * remembered.
 */
final class PlanExpressions {
  private static final long MAX_CHARACTERS = 1 << 20;

  private final Map<String, Expression> parsed =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumWeight(MAX_CHARACTERS)
          .<String, Expression>weigher((text, expression) -> text.length())
          .build()
          .asMap();

  /** Throws an {@link InputException} for text that is not an expression. */
  Term read(String text, Function<List<String>, Term> names) {
    Shape shape = StatementParser.shape(text, false);
    return new Terms(
            new Terms.Context() {
              @Override
              public Term name(List<String> path) {
                return names.apply(path);
              }

              @Override
              public Term literal(int number) {
                return new Term.Known(shape.literals().get(number));
              }
            })
        .of(parsed.computeIfAbsent(shape.text(), unused -> StatementParser.expression(shape)));
  }
}
