package dev.icepilot.api.engine;

import dev.icepilot.api.layout.OrderKind;
import java.util.EnumSet;
import java.util.Set;

/** Trino with its Iceberg connector. */
final class TrinoDefinition implements EngineDefinition {
  @Override
  public SqlDialect dialect() {
    return SqlDialect.TRINO;
  }

  @Override
  public Set<EngineCapability> capabilities() {
    return EnumSet.of(
        EngineCapability.ZONED_TIMESTAMPS,
        EngineCapability.TIMESTAMP_CAST_ROUNDING,
        EngineCapability.DATE_CAST_UNWRAPPING,
        EngineCapability.DATE_TRUNC_UNWRAPPING,
        EngineCapability.DATE_AS_TIMESTAMP_UNWRAPPING,
        EngineCapability.TIMESTAMP_AS_ZONED_UNWRAPPING,
        EngineCapability.LOSSY_FLOAT_UNWRAPPING,
        EngineCapability.INT_AS_FLOAT_UNWRAPPING,
        EngineCapability.NEGATED_BOOLEANS,
        EngineCapability.TEXT_AS_DATE_UNWRAPPING,
        EngineCapability.UTC_DAY_BOUNDARIES,
        EngineCapability.LIKE_WITH_ANY_PATTERN,
        EngineCapability.DYNAMIC_PARTITION_PRUNING,
        EngineCapability.DYNAMIC_FILE_PRUNING,
        EngineCapability.DICTIONARY_PRUNING,
        EngineCapability.BLOOM_FILTER_PRUNING,
        EngineCapability.LONG_IN_LISTS);
  }

  /** It sorts each file on its own, so it can only bin-pack a partition. */
  @Override
  public Set<OrderKind> rewriteOrders() {
    return EnumSet.of(OrderKind.NONE);
  }
}
