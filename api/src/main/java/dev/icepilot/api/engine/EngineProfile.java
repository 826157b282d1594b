package dev.icepilot.api.engine;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import dev.icepilot.api.filter.Condition;
import dev.icepilot.api.filter.Filter;
import dev.icepilot.api.layout.OrderKind;
import dev.icepilot.api.schema.Column;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * A query engine: its SQL dialect, what it pushes down, how it prunes and which layouts it can
 * build. Callers ask what it supports, never which engine it is. State stores the constants' names.
 */
@SuppressWarnings("ImmutableEnumChecker") // Definitions hold no state.
public enum EngineProfile {
  @JsonProperty("spark")
  SPARK(new SparkDefinition()),
  @JsonProperty("trino")
  TRINO(new TrinoDefinition()),
  @JsonProperty("presto")
  PRESTO(new PrestoDefinition()),
  @JsonProperty("athena")
  ATHENA(new AthenaDefinition()),
  @JsonProperty("spark4")
  SPARK4(new Spark4Definition()),
  @JsonProperty("databricks")
  DATABRICKS(new DatabricksDefinition()),
  @JsonProperty("snowflake")
  SNOWFLAKE(new SnowflakeDefinition()),
  @JsonProperty("bigquery")
  BIGQUERY(new BigQueryDefinition()),
  ;

  private static final int LONGEST_LIST = 1000;

  private final EngineDefinition definition;
  private final ImmutableSet<EngineCapability> capabilities;

  EngineProfile(EngineDefinition definition) {
    this.definition = definition;
    capabilities = Sets.immutableEnumSet(definition.capabilities());
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  public SqlDialect dialect() {
    return definition.dialect();
  }

  public boolean supports(EngineCapability capability) {
    return capabilities.contains(capability);
  }

  /** The part of a filter that reaches the table scan. */
  public Filter pushDown(Filter filter) {
    if (supports(EngineCapability.OR_ACROSS_COLUMNS) || filter.equals(Filter.never())) {
      return filter;
    }
    return Filter.and(filter.fieldIds().stream().map(filter::on).toList());
  }

  public boolean readsDictionaryOf(Column column) {
    Type type = column.type();
    boolean rare =
        column.path().size() > 1
            || type.equals(Types.TimestampType.withZone())
            || EnumSet.of(Type.TypeID.BINARY, Type.TypeID.FIXED, Type.TypeID.TIME)
                .contains(type.typeId());
    return supports(
        rare ? EngineCapability.DICTIONARIES_OF_ALL_TYPES : EngineCapability.DICTIONARY_PRUNING);
  }

  public boolean readsBloomFilterOf(Column column) {
    return supports(EngineCapability.BLOOM_FILTER_PRUNING)
        && (column.path().size() == 1 || supports(EngineCapability.DICTIONARIES_OF_ALL_TYPES))
        && (column.type().typeId() != Type.TypeID.TIMESTAMP
            || supports(EngineCapability.TIMESTAMP_BLOOM_FILTERS));
  }

  /** Whether a condition is a list with so many values that bounds are not compared with it. */
  public boolean isTooLongForBounds(Condition condition) {
    return condition.isTooLongForBounds()
        && (!supports(EngineCapability.LONG_IN_LISTS) || condition.values().size() > LONGEST_LIST);
  }

  public ReadPattern readPattern() {
    return definition.readPattern();
  }

  /** The orders that its own rewrite can build; empty if it cannot be the executor. */
  public Set<OrderKind> rewriteOrders() {
    return definition.rewriteOrders();
  }

  /**
   * How often a scan reads the footer of each file that it opens.
   *
   * @param rowGroups in one file
   * @param scanBytes the size of all the files that the scan opens
   * @param parallelism into how many tasks the engine may cut a small scan
   */
  public double footerReads(
      double rowGroups, double rowGroupBytes, double scanBytes, int parallelism) {
    return definition.footerReads(rowGroups, rowGroupBytes, scanBytes, parallelism);
  }
}
