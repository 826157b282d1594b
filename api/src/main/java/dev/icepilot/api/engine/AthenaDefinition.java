package dev.icepilot.api.engine;

import java.util.EnumSet;
import java.util.Set;

/**
 * Amazon Athena, engine version 3, which derives from Trino.
 *
 * <p>AWS documents Trino's functions, the rounding of timestamps, and dynamic filtering. It does
 * not say that join keys skip more than partitions, that casts, {@code date_trunc} or general LIKE
 * patterns are pushed down, or that dictionaries and Bloom filters are read, so those earn no
 * credit. Nor does it say how files are fetched, so Trino's pattern applies.
 *
 * <p>It is no executor: {@code OPTIMIZE} only bin-packs, with no documented size for row groups.
 */
final class AthenaDefinition implements EngineDefinition {
  @Override
  public SqlDialect dialect() {
    return SqlDialect.TRINO;
  }

  @Override
  public Set<EngineCapability> capabilities() {
    return EnumSet.of(
        EngineCapability.ZONED_TIMESTAMPS,
        EngineCapability.TIMESTAMP_CAST_ROUNDING,
        EngineCapability.DYNAMIC_PARTITION_PRUNING);
  }
}
