package dev.icepilot.api.engine;

import java.util.EnumSet;
import java.util.Set;

/**
 * Snowflake, on Iceberg tables. It has not been run, and gets credit only for comparing bare
 * columns with bounds.
 */
final class SnowflakeDefinition implements EngineDefinition {
  @Override
  public SqlDialect dialect() {
    return SqlDialect.SNOWFLAKE;
  }

  @Override
  public Set<EngineCapability> capabilities() {
    return EnumSet.of(EngineCapability.ZONED_TIMESTAMPS, EngineCapability.OR_ACROSS_COLUMNS);
  }
}
