package dev.icepilot.api.engine;

import dev.icepilot.api.layout.OrderKind;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;

/** Apache Spark 4, in its default ANSI mode. It reads files as Spark 3.5 does. */
final class Spark4Definition extends SparkDefinition {
  @Override
  public Set<EngineCapability> capabilities() {
    Set<EngineCapability> all = EnumSet.copyOf(super.capabilities());
    all.remove(EngineCapability.STRINGS_IN_LISTS_CAST_THE_COLUMN);
    Collections.addAll(
        all,
        EngineCapability.DATE_AS_TIMESTAMP_UNWRAPPING,
        EngineCapability.TIMESTAMP_AS_ZONED_UNWRAPPING,
        EngineCapability.INT_AS_FLOAT_UNWRAPPING,
        EngineCapability.NEGATED_BOOLEANS);
    return all;
  }

  /** The executor "spark" stands for both. */
  @Override
  public Set<OrderKind> rewriteOrders() {
    return Set.of();
  }
}
