package dev.icepilot.api.engine;

import java.util.EnumSet;
import java.util.Set;

/**
 * PrestoDB. Its dynamic filters are off by default, so joins prune nothing, and it reads no Bloom
 * filters.
 */
final class PrestoDefinition implements EngineDefinition {
  @Override
  public SqlDialect dialect() {
    return SqlDialect.PRESTO;
  }

  @Override
  public Set<EngineCapability> capabilities() {
    return EnumSet.of(EngineCapability.DICTIONARY_PRUNING);
  }

  @Override
  public double footerReads(
      double rowGroups, double rowGroupBytes, double scanBytes, int parallelism) {
    return 1;
  }

  @Override
  public ReadPattern readPattern() {
    return ReadPattern.EXACT_RANGES;
  }
}
