package dev.icepilot.core.cost;

import dev.icepilot.core.workload.Filter;

/** The engine that reads a table, which decides how much of a filter can prune. */
public enum QueryEngine {
  SPARK,
  TRINO,
  PRESTO;

  /** Trino and Presto push down one domain a column, and so lose an OR across columns. */
  public Filter pushDown(Filter filter) {
    if (this == SPARK || filter.equals(Filter.never())) {
      return filter;
    }
    return Filter.and(filter.fieldIds().stream().map(filter::on).toList());
  }

  /**
   * How often a file's footer is read. Each of Spark's tasks reads it anew, and as Iceberg weighs a
   * row group at 4 MiB or more, a task of 128 MiB takes at most 32.
   */
  public double footerReads(double rowGroups) {
    return this == SPARK ? Math.ceil(rowGroups / 32) : 1;
  }
}
