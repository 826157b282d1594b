package dev.icepilot.lake.metadata;

import java.util.Locale;
import java.util.Optional;
import org.apache.iceberg.Table;

/** What a table's own properties allow. They win over every option and every command. */
public final class TableConsent {
  public static final String COMPACT = "icepilot.compact";
  public static final String REPARTITION = "icepilot.repartition";
  public static final String EXPIRE = "icepilot.expire-snapshots";
  public static final String WRITERS_RETRY = "icepilot.writers-retry";
  private static final String FORCE = "force";

  private TableConsent() {}

  /** Empty where the table leaves it to the options. Any value but true opts out. */
  public static Optional<Boolean> toCompact(Table table) {
    return value(table, COMPACT).map("true"::equals);
  }

  public static Optional<Boolean> toRepartition(Table table) {
    return value(table, REPARTITION).map(value -> value.equals("true") || value.equals(FORCE));
  }

  /** A table that has opted out of all rewrites keeps its snapshots too. */
  public static Optional<Boolean> toExpire(Table table) {
    return toCompact(table).orElse(true)
        ? value(table, EXPIRE).map("true"::equals)
        : Optional.of(false);
  }

  /** Whether its MERGE, UPDATE and DELETE statements are run again when they meet a conflict. */
  public static boolean writersRetry(Table table) {
    return value(table, WRITERS_RETRY).filter("true"::equals).isPresent();
  }

  /** Whether its spec may change even though other jobs seem to rely on it. */
  public static boolean isForced(Table table) {
    return value(table, REPARTITION).filter(FORCE::equals).isPresent();
  }

  /** Says that the table has opted out by one of the two properties. */
  public static String optedOut(Table table, String property) {
    return "the table has opted out with %s=%s; unset that property to allow %s"
        .formatted(
            property,
            table.properties().get(property),
            property.equals(COMPACT) ? "rewrites" : "a change of partition spec");
  }

  private static Optional<String> value(Table table, String property) {
    return Optional.ofNullable(table.properties().get(property))
        .map(value -> value.strip().toLowerCase(Locale.ROOT));
  }
}
