package dev.icepilot.api.engine;

import java.util.EnumSet;
import java.util.Set;

/**
 * BigQuery, on Iceberg tables. It has not been run, and gets credit only for comparing bare columns
 * with bounds.
 */
final class BigQueryDefinition implements EngineDefinition {
  @Override
  public SqlDialect dialect() {
    return SqlDialect.BIGQUERY;
  }

  @Override
  public Set<EngineCapability> capabilities() {
    return EnumSet.of(EngineCapability.SESSION_ZONE_TIMESTAMPS, EngineCapability.OR_ACROSS_COLUMNS);
  }
}
