package dev.icepilot.api.options;

import dev.icepilot.api.schema.TablePatterns;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/**
 * The tables that icepilot looks after.
 *
 * @param include patterns over {@code namespace.table}, in which {@code *} is any text
 * @param exclude likewise; the sink tables are among them
 */
public record TableSelection(List<String> include, List<String> exclude) implements Serializable {
  public static TableSelection from(Settings settings) {
    return new TableSelection(
        settings.get(Options.INCLUDE),
        Stream.concat(
                settings.get(Options.EXCLUDE).stream(),
                Stream.of(settings.get(Options.SINK_NAMESPACE) + ".*"))
            .toList());
  }

  public boolean includes(String table) {
    return TablePatterns.matchesAny(include, table) && !TablePatterns.matchesAny(exclude, table);
  }

  /** False only if no table in a namespace, or in one inside it, is included. */
  public boolean mayInclude(String namespace) {
    String prefix = namespace + ".";
    return include.stream().anyMatch(pattern -> mayMatchFrom(pattern, prefix))
        && exclude.stream()
            .noneMatch(pattern -> pattern.endsWith("*") && TablePatterns.matches(pattern, prefix));
  }

  private static boolean mayMatchFrom(String pattern, String prefix) {
    int literal = pattern.contains("*") ? pattern.indexOf('*') : prefix.length();
    return pattern.regionMatches(true, 0, prefix, 0, Math.min(literal, prefix.length()));
  }
}
