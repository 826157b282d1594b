package dev.icepilot.advisor.snapshot;

import dev.icepilot.advisor.cost.LayoutEvaluator;
import dev.icepilot.advisor.prune.PreparedScans;
import dev.icepilot.advisor.simulate.TableStatistics;
import dev.icepilot.api.cost.LayoutCost;
import dev.icepilot.api.cost.Objective;
import dev.icepilot.api.filter.Filter;
import dev.icepilot.api.sample.Sample;
import dev.icepilot.api.scan.Scan;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Holds enough of one review to simulate any layout, and to draw the current one, without the
 * table. Messages and the docs call it a table's <em>study</em>.
 *
 * @param scans as they were forecast
 * @param maskedShare the part of them whose literals are guesses
 * @param today what they read of the real files
 * @param boxes today's row groups
 * @param masking null if the sample and the literals are the real ones
 */
public record WhatIfSnapshot(
    PreparedScans scans,
    double maskedShare,
    Sample sample,
    TableStatistics stats,
    Objective objective,
    LayoutEvaluator.Charges charges,
    LayoutCost today,
    RowGroupPlotBoxes boxes,
    @Nullable WhatIfSnapshotMasking masking) {
  /**
   * Copies a scan with another filter and draw, and with no detail but its engine, its grouping and
   * its use.
   */
  static Scan stripped(Scan scan, Filter filter, long draw) {
    return new Scan(
        scan.table(),
        scan.queryId(),
        scan.time(),
        filter,
        scan.columns(),
        scan.joinColumns(),
        scan.weight(),
        draw,
        new Scan.Details(
                List.of(),
                scan.details().engine(),
                List.of(),
                List.of(),
                scan.details().groupColumns())
            .with(scan.details().use()));
  }
}
