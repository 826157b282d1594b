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
    int unfilteredColumns)
    implements Serializable {
  public AdvisorSettings withMinScans(long scans) {
    return new AdvisorSettings(reader, search, minGain, switchMargin, scans, unfilteredColumns);
  }
}
