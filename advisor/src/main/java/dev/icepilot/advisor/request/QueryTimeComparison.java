package dev.icepilot.advisor.request;

import com.google.common.math.StatsAccumulator;
import dev.icepilot.advisor.workload.FilterCounts;
import dev.icepilot.api.cost.QueryTimeChange;
import dev.icepilot.api.scan.QueryUsage;
import dev.icepilot.api.scan.Scan;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;

/**
 * Compares the logged times of queries before and after a rewrite. Each query is compared with its
 * own earlier runs, so that a change in the mix of queries is not put down to the rewrite.
 */
public final class QueryTimeComparison {
  /** On each side of the rewrite. */
  private static final int MIN_SCANS = 20;

  private static final double STANDARD_ERRORS = 3;

  private record Runs(StatsAccumulator before, StatsAccumulator after) {}

  private QueryTimeComparison() {}

  /** Empty until enough like scans have times from before the rewrite's start and after its end. */
  public static Optional<QueryTimeChange> of(List<Scan> scans, long start, long end) {
    return compare("task_time", runs(scans, start, end, QueryUsage::taskMillis), end)
        .or(() -> compare("duration", runs(scans, start, end, QueryUsage::wallMillis), end));
  }

  private static List<Runs> runs(
      List<Scan> scans, long start, long end, ToLongFunction<QueryUsage> measure) {
    Map<List<Object>, Runs> byQuery = new LinkedHashMap<>();
    for (Scan scan : scans) {
      QueryUsage usage = scan.details().usage();
      long millis = measure.applyAsLong(usage);
      if (millis > 0 && (scan.time() < start || scan.time() > end)) {
        List<Object> query =
            List.of(
                scan.columns(),
                FilterCounts.usesOf(scan.filter()),
                scan.keys(),
                usage.shared(),
                scan.details().use(),
                String.valueOf(scan.details().engine()));
        Runs runs =
            byQuery.computeIfAbsent(
                query, unused -> new Runs(new StatsAccumulator(), new StatsAccumulator()));
        (scan.time() < start ? runs.before : runs.after).add((double) millis);
      }
    }
    return byQuery.values().stream()
        .filter(runs -> runs.before.count() > 1 && runs.after.count() > 1)
        .toList();
  }

  private static Optional<QueryTimeChange> compare(String measure, List<Runs> queries, long end) {
    long scansBefore = queries.stream().mapToLong(runs -> runs.before.count()).sum();
    long scansAfter = queries.stream().mapToLong(runs -> runs.after.count()).sum();
    if (Math.min(scansBefore, scansAfter) < MIN_SCANS) {
      return Optional.empty();
    }
    // Both sides are weighted by how often each query runs now.
    double before =
        queries.stream().mapToDouble(runs -> runs.after.count() * runs.before.mean()).sum();
    double ratio = queries.stream().mapToDouble(runs -> runs.after.sum()).sum() / before;
    double variance = 0;
    for (Runs runs : queries) {
      double count = (double) runs.after.count();
      variance +=
          count * runs.after.sampleVariance()
              + Math.pow(count * ratio, 2) * runs.before.sampleVariance() / runs.before.count();
    }
    return Optional.of(
        new QueryTimeChange(
            measure,
            scansBefore,
            scansAfter,
            1 - ratio,
            STANDARD_ERRORS * Math.sqrt(variance) / before,
            before / 1000 / (double) scansAfter,
            Instant.ofEpochMilli(end)));
  }
}
