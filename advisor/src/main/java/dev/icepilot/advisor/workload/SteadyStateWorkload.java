package dev.icepilot.advisor.workload;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import dev.icepilot.api.scan.Scan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * The scans that are expected to go on, and their rate.
 *
 * @param count how many scans these stand for
 * @param span the time over which those were seen, in milliseconds; 0 for a workload without times
 */
public record SteadyStateWorkload(List<Scan> scans, double count, long span) {
  /** Fewer sampled scans than this are never taken for a burst. */
  private static final int MIN_BURST = 10;

  private static final double WEEKEND_MILLIS = (double) Duration.ofDays(2).toMillis();

  public static SteadyStateWorkload of(Workload workload, boolean timed) {
    return new SteadyStateWorkload(
        workload.weightedScans(),
        (double) workload.counts().scans(),
        timed && !workload.kept().isEmpty() ? workload.to() - workload.from() : 0);
  }

  /** Those from a time on. */
  public SteadyStateWorkload since(long time) {
    List<Scan> later = scans.stream().filter(scan -> scan.time() >= time).toList();
    LongSummaryStatistics times = later.stream().mapToLong(Scan::time).summaryStatistics();
    return later.size() == scans.size()
        ? this
        : only(later, later.isEmpty() || span == 0 ? 0 : times.getMax() - times.getMin());
  }

  /**
   * Removes bursts, since they are not expected to recur. For each filtered column, and then for
   * all scans, a stretch with over twice the scans of any other is thinned to the level of the
   * next.
   */
  public SteadyStateWorkload withoutBursts(long length) {
    if (length == 0 || span < 2 * length) {
      return this;
    }
    List<Scan> byTime = scans.stream().sorted(Comparator.comparingLong(Scan::time)).toList();
    Map<Integer, List<Scan>> byColumn = new TreeMap<>();
    for (Scan scan : byTime) {
      for (int id : FilterCounts.columnsOf(FilterCounts.usesOf(scan))) {
        byColumn.computeIfAbsent(id, unused -> new ArrayList<>()).add(scan);
      }
    }
    Set<Scan> dropped = Sets.newIdentityHashSet();
    for (List<Scan> some : Iterables.concat(byColumn.values(), List.of(byTime))) {
      dropped.addAll(
          excess(some.stream().filter(scan -> !dropped.contains(scan)).toList(), length));
    }
    SteadyStateWorkload calm =
        only(scans.stream().filter(scan -> !dropped.contains(scan)).toList(), span);
    // A log of nothing but bursts is all that there is to go by.
    return calm.scans.isEmpty() ? this : calm;
  }

  /**
   * Lets the scans from a start until now stand for two days. Whether they are a weekend's or a new
   * workload, no fewer will come in a week.
   */
  public SteadyStateWorkload withWholeWeekend(long start, long now) {
    if (now <= start || since(start).scans.size() < MIN_BURST) {
      return this;
    }
    double factor = Math.max(1, WEEKEND_MILLIS / (double) (now - start));
    return new SteadyStateWorkload(
        scans.stream()
            .map(scan -> scan.time() < start ? scan : scan.withWeight(factor * scan.weight()))
            .toList(),
        count,
        span);
  }

  private static List<Scan> excess(List<Scan> byTime, long length) {
    int[] busiest = busiest(byTime, length);
    List<Scan> burst = byTime.subList(busiest[0], busiest[1]);
    List<Scan> others = new ArrayList<>(byTime);
    others.subList(busiest[0], busiest[1]).clear();
    int[] next = busiest(others, length);
    int usual = next[1] - next[0];
    return burst.size() < 2 * usual + MIN_BURST
        ? List.of()
        : burst.stream()
            .sorted(Comparator.comparingLong(scan -> Long.reverse(scan.draw())))
            .skip(usual)
            .toList();
  }

  /** Where the stretch with the most scans starts and ends. */
  private static int[] busiest(List<Scan> byTime, long length) {
    int[] best = {0, 0};
    for (int from = 0, to = 0; from < byTime.size(); from++) {
      while (to < byTime.size() && byTime.get(to).time() < byTime.get(from).time() + length) {
        to++;
      }
      best = to - from > best[1] - best[0] ? new int[] {from, to} : best;
    }
    return best;
  }

  private SteadyStateWorkload only(List<Scan> some, long over) {
    return new SteadyStateWorkload(
        some, some.isEmpty() ? 0 : count * weight(some) / weight(scans), over);
  }

  private static double weight(List<Scan> some) {
    return some.stream().mapToDouble(Scan::weight).sum();
  }
}
