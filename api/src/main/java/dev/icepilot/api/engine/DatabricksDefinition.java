package dev.icepilot.api.engine;

import java.util.EnumSet;
import java.util.Set;

/**
 * Databricks. It has Spark's SQL and optimizer but a reader of its own, which has not been run, and
 * so gets no credit for dictionaries or Bloom filters.
 */
final class DatabricksDefinition implements EngineDefinition {
  @Override
  public SqlDialect dialect() {
    return SqlDialect.SPARK;
  }

  @Override
  public Set<EngineCapability> capabilities() {
    return EnumSet.of(
        EngineCapability.SESSION_ZONE_TIMESTAMPS,
        EngineCapability.FROM_UNIXTIME_AS_STRING,
        EngineCapability.OR_ACROSS_COLUMNS,
        EngineCapability.OR_ACROSS_TABLES,
        EngineCapability.DATE_CAST_UNWRAPPING,
        EngineCapability.LIKE_WITH_SUFFIX,
        EngineCapability.DYNAMIC_PARTITION_PRUNING);
  }
}
