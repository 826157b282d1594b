package dev.icepilot.api.options;

import static java.util.Objects.requireNonNull;

import dev.icepilot.api.InputException;
import dev.icepilot.api.schema.TablePatterns;
import java.io.Serializable;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Gives a table the job's options, then those under {@code table.PATTERN.}, the longest pattern
 * last, and then its own properties under {@code icepilot.}.
 *
 * @param values the job's options, without those that are passed on and may be secret
 */
public record TableOptionOverrides(Map<String, String> values) implements Serializable {
  public static final String PREFIX = "table.";

  private static final String PROPERTY = "icepilot.";
  private static final List<String> GROUPS =
      List.of("advisor.", "layout.", "search.", "cost.", "price.", "maintenance.");

  /** These take effect before a scan reaches its table. */
  private static final Set<Option<?>> JOB_WIDE =
      Set.of(Options.INTERVAL, Options.READER, MaintenanceOptions.INTERVAL);

  private static boolean isPerTable(Option<?> option) {
    return GROUPS.stream().anyMatch(option.key()::startsWith) && !JOB_WIDE.contains(option);
  }

  /**
   * Throws an {@link InputException} unless the key sets an option of some tables to a good value.
   */
  public static void check(String key, String value) {
    optionOf(key).named(key).parse(value);
  }

  private static Option<?> optionOf(String key) {
    for (Option<?> option : Options.all()) {
      boolean hasPattern = key.length() > PREFIX.length() + option.key().length() + 1;
      if (hasPattern && key.endsWith("." + option.key()) && isPerTable(option)) {
        return option;
      }
    }
    throw new InputException(
        "unknown option "
            + key
            + "; write table.NAMESPACE.TABLE.OPTION, with one of the options that docs/decisions.md lists for tables");
  }

  private static Option<?> optionOfProperty(String key) {
    for (Option<?> option : Options.all()) {
      if (key.equals(PROPERTY + option.key()) && isPerTable(option)) {
        return option;
      }
    }
    throw new InputException(
        "the table property "
            + key
            + " is not an option that a table can set; correct or remove it");
  }

  /** Throws an {@link InputException} for a property whose value is bad. */
  public Settings of(String table, Map<String, String> properties) {
    Map<String, String> own = new HashMap<>(values);
    List<String> keys =
        values.keySet().stream()
            .filter(key -> key.startsWith(PREFIX))
            .sorted(
                Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder()))
            .toList();
    for (String key : keys) {
      String option = optionOf(key).key();
      String pattern = key.substring(PREFIX.length(), key.length() - option.length() - 1);
      if (TablePatterns.matches(pattern, table)) {
        own.put(option, requireNonNull(values.get(key)));
      }
    }
    for (Map.Entry<String, String> property : properties.entrySet()) {
      String key = property.getKey();
      if (GROUPS.stream().anyMatch(group -> key.startsWith(PROPERTY + group))) {
        Option<?> option = optionOfProperty(key);
        option.named(key + ", a table property,").parse(property.getValue());
        own.put(option.key(), property.getValue());
      }
    }
    return new Settings(own);
  }
}
