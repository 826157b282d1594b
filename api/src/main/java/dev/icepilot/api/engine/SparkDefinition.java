package dev.icepilot.api.engine;

import dev.icepilot.api.layout.OrderKind;
import java.util.EnumSet;
import java.util.Set;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.TableScanUtil;

/** Apache Spark 3.5 with Iceberg's runtime. */
class SparkDefinition implements EngineDefinition {

  @Override
  public SqlDialect dialect() {
    return SqlDialect.SPARK;
  }

  @Override
  public Set<EngineCapability> capabilities() {
    return EnumSet.of(
        EngineCapability.SESSION_ZONE_TIMESTAMPS,
        EngineCapability.FROM_UNIXTIME_AS_STRING,
        EngineCapability.STRINGS_IN_LISTS_CAST_THE_COLUMN,
        EngineCapability.OR_ACROSS_COLUMNS,
        EngineCapability.OR_ACROSS_TABLES,
        EngineCapability.DATE_CAST_UNWRAPPING,
        EngineCapability.LIKE_WITH_SUFFIX,
        EngineCapability.DYNAMIC_PARTITION_PRUNING,
        EngineCapability.NEGATIONS,
        EngineCapability.UUID_COMPARISONS,
        EngineCapability.INFERRED_NOT_NULL,
        EngineCapability.WHOLE_ORS_ONLY,
        EngineCapability.ICEBERG_EXPRESSIONS,
        EngineCapability.DICTIONARY_PRUNING,
        EngineCapability.DICTIONARIES_OF_ALL_TYPES,
        EngineCapability.BLOOM_FILTER_PRUNING,
        EngineCapability.TIMESTAMP_BLOOM_FILTERS);
  }

  /** Its z-order interleaves raw bytes, not ranks, so it would not give what is simulated. */
  @Override
  public Set<OrderKind> rewriteOrders() {
    return EnumSet.of(OrderKind.NONE, OrderKind.LINEAR);
  }

  /**
   * Each task reads the footer. Iceberg packs row groups into tasks, weighing each at 4 MiB or
   * more, and makes the tasks of a small scan smaller.
   */
  @Override
  public double footerReads(
      double rowGroups, double rowGroupBytes, double scanBytes, int parallelism) {
    long taskBytes =
        TableScanUtil.adjustSplitSize(
            (long) scanBytes, parallelism, TableProperties.SPLIT_SIZE_DEFAULT);
    double weight = Math.max(rowGroupBytes, TableProperties.SPLIT_OPEN_FILE_COST_DEFAULT);
    return 1 + (rowGroups - 1) / Math.max(1, Math.floor(taskBytes / weight));
  }

  @Override
  public ReadPattern readPattern() {
    return ReadPattern.ICEBERG_STREAM;
  }
}
