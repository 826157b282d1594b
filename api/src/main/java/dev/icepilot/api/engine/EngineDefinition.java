package dev.icepilot.api.engine;

import dev.icepilot.api.layout.OrderKind;
import java.util.Set;

/** Describes one engine. A line in {@link EngineProfile} registers it. */
interface EngineDefinition {
  SqlDialect dialect();

  Set<EngineCapability> capabilities();

  /** See {@link EngineProfile#rewriteOrders}. */
  default Set<OrderKind> rewriteOrders() {
    return Set.of();
  }

  /** Where an engine does not say, it is taken to fetch as Trino does. */
  default ReadPattern readPattern() {
    return ReadPattern.MERGED_RANGES;
  }

  /**
   * See {@link EngineProfile#footerReads}. In Trino every row group is a split, and every split
   * reads the footer.
   */
  default double footerReads(
      double rowGroups, double rowGroupBytes, double scanBytes, int parallelism) {
    return rowGroups;
  }
}
