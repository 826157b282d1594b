package dev.icepilot.core.decide;

import dev.icepilot.core.cost.QueryEngine;
import dev.icepilot.core.search.SearchSettings;
import java.io.Serializable;

/**
 * When a rewrite is advised.
 *
 * @param minGain the share of today's cost that a rewrite must save
 * @param switchMargin by what share a new layout must beat the one advised before
 * @param minScans the fewest scans from which to advise a rewrite
 * @param unfilteredColumns how many columns that no scan filters on are sampled too
 */
public record AdvisorSettings(
    QueryEngine reader,
    SearchSettings search,
    double minGain,
    double switchMargin,
    long minScans,
    int unfilteredColumns,
    Policy policy)
    implements Serializable {
  public AdvisorSettings(
      QueryEngine reader,
      SearchSettings search,
      double minGain,
      double switchMargin,
      long minScans,
      int unfilteredColumns) {
    this(reader, search, minGain, switchMargin, minScans, unfilteredColumns, Policy.STANDARD);
  }

  public AdvisorSettings withMinScans(long scans) {
    return new AdvisorSettings(
        reader, search, minGain, switchMargin, scans, unfilteredColumns, policy);
  }

  /** The same, asking so many times as much of a new layout. */
  AdvisorSettings stricter(double factor) {
    return new AdvisorSettings(
        reader,
        search,
        1 - Math.pow(1 - minGain, factor),
        1 - Math.pow(1 - switchMargin, factor),
        minScans,
        unfilteredColumns,
        policy);
  }
}
