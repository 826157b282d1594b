package dev.icepilot.api.engine;

/** One way in which engines differ. An engine gets no credit for a capability that it omits. */
public enum EngineCapability {

  /** SQL: a TIMESTAMP is an instant, read in the session's zone. A cast keeps its fraction. */
  SESSION_ZONE_TIMESTAMPS,
  /** SQL: functions read a timestamp in its own zone, and in the session's only if it has none. */
  ZONED_TIMESTAMPS,
  /** SQL: a cast rounds a timestamp to its precision, which is 3 unless it is given. */
  TIMESTAMP_CAST_ROUNDING,
  /** SQL: {@code from_unixtime} returns a string, not a timestamp. */
  FROM_UNIXTIME_AS_STRING,

  /**
   * SQL: a string in the list of IN makes the column a string, where a comparison casts the string.
   */
  STRINGS_IN_LISTS_CAST_THE_COLUMN,

  /** Pushdown: the scan gets an OR across columns. Otherwise it gets one domain for each column. */
  OR_ACROSS_COLUMNS,
  /** Pushdown: each table of a join gets its own part of an OR that spans the tables. */
  OR_ACROSS_TABLES,
  /** Pushdown: a comparison with {@code CAST(ts AS date)} becomes a range on {@code ts}. */
  DATE_CAST_UNWRAPPING,
  /** Pushdown: the same for {@code date_trunc} and {@code year}. */
  DATE_TRUNC_UNWRAPPING,
  /** Pushdown: a date column that is cast to a timestamp, or compared with one, still skips. */
  DATE_AS_TIMESTAMP_UNWRAPPING,
  /** Pushdown: so does a timestamp without a zone that is compared with one that has a zone. */
  TIMESTAMP_AS_ZONED_UNWRAPPING,

  /**
   * Pushdown: so does a number that is cast to a floating type too narrow for it, if that is exact
   * near the literal.
   */
  LOSSY_FLOAT_UNWRAPPING,

  /** Pushdown: so does an int that is cast to a float, or compared with one. */
  INT_AS_FLOAT_UNWRAPPING,

  /** Pushdown: {@code NOT b} skips as {@code b = false} does. */
  NEGATED_BOOLEANS,

  /** Pushdown: an equality with {@code CAST(text AS date)} becomes ranges of the text. */
  TEXT_AS_DATE_UNWRAPPING,

  /** Pushdown: NOT LIKE, and the negated comparisons of floating columns, which NaN passes. */
  NEGATIONS,

  /** Pushdown: comparisons of UUIDs. */
  UUID_COMPARISONS,

  /** Pushdown: a condition that no null passes also gives IS NOT NULL, whatever its form. */
  INFERRED_NOT_NULL,

  /** Pushdown: an OR is given to the scan whole or not at all, and never widened. */
  WHOLE_ORS_ONLY,

  /** Pushdown: Iceberg evaluates the filter itself, and its {@code <>} keeps nulls. */
  ICEBERG_EXPRESSIONS,
  /** Pushdown: the days of a {@code timestamptz} column start in UTC, not in the session's zone. */
  UTC_DAY_BOUNDARIES,
  /** Pushdown: {@code LIKE 'a%z'} is bounded by its prefix, as {@code LIKE 'a%'} always is. */
  LIKE_WITH_SUFFIX,
  /** Pushdown: every LIKE pattern is bounded by its prefix. */
  LIKE_WITH_ANY_PATTERN,

  /** Pruning: the keys from the other side of a join skip partitions. */
  DYNAMIC_PARTITION_PRUNING,
  /** Pruning: those keys also skip files and row groups. */
  DYNAMIC_FILE_PRUNING,
  /** Pruning: Parquet dictionaries skip row groups. */
  DICTIONARY_PRUNING,
  /** Pruning: so do those of nested fields, bytes, times and zoned timestamps. */
  DICTIONARIES_OF_ALL_TYPES,

  /** Pruning: Parquet Bloom filters skip row groups. */
  BLOOM_FILTER_PRUNING,
  /** Pruning: so do those of timestamp columns. */
  TIMESTAMP_BLOOM_FILTERS,
  /** Pruning: bounds are compared with lists of up to 1,000 values, where Iceberg stops at 200. */
  LONG_IN_LISTS
}
