package dev.icepilot.core.cost;

import java.util.List;

/**
 * What a workload costs under one layout, as weighted means over its scans.
 *
 * @param scans in the order of the {@link ScanSet}
 */
public record LayoutCost(
    double rowsShare, double bytes, long files, long rowGroups, List<OfScan> scans) {
  /** One scan's share of the table's rows, and its cost in bytes. */
  public record OfScan(double rowsShare, double bytes) {}
}
