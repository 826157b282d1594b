package dev.icepilot.advisor.workload;

import com.google.common.collect.Range;
import dev.icepilot.api.codec.Codec;
import dev.icepilot.api.scan.Scan;
import dev.icepilot.api.scan.SpecDependentQuery;
import dev.icepilot.api.schema.TableRef;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;

/**
 * A table's scans over some stretch of time, in bounded space: exact counts, and a priority sample
 * of the scans with their literals. Adding workloads gives the same result in any order, so one
 * type serves as a window's panes and as their sum.
 *
 * @param kept the sampled scans, by ascending priority
 * @param cutoff the lowest priority of a scan that was left out; infinite while none was
 * @param from the time of the earliest scan
 * @param to the time of the latest scan
 * @param specUses the first query of each kind that relies on the partition spec; none is lost to
 *     sampling
 */
public record Workload(
    FilterCounts counts,
    List<Scan> kept,
    double cutoff,
    long from,
    long to,
    List<SpecDependentQuery> specUses) {
  public static final Codec<Workload> CODEC = new WorkloadCodec();

  /** A workload of long IN lists keeps fewer scans, so that it takes no more room than this. */
  private static final int LITERAL_BYTES_PER_SCAN = 512;

  public static final Workload EMPTY =
      new Workload(
          FilterCounts.NONE,
          List.of(),
          Double.POSITIVE_INFINITY,
          Long.MAX_VALUE,
          Long.MIN_VALUE,
          List.of());

  /** The same scans, with these in place of its own. */
  public Workload withSpecUses(List<SpecDependentQuery> uses) {
    return new Workload(counts, kept, cutoff, from, to, uses);
  }

  public Workload plusSpecUses(List<SpecDependentQuery> more) {
    return withSpecUses(SpecDependentQuery.merged(specUses, more));
  }

  /**
   * The same scans, counted over the quiet time of a log around them too, so that one busy hour in
   * a week is not taken for the table's usual pace.
   *
   * @param longest to which it is stretched at most, since a log may have a stray time
   */
  public Workload within(Range<Long> log, Duration longest) {
    long start = Math.min(from, Math.max(log.lowerEndpoint(), to - longest.toMillis()));
    long end = Math.max(to, Math.min(log.upperEndpoint(), start + longest.toMillis()));
    return new Workload(counts, kept, cutoff, start, end, specUses);
  }

  /** This and the given scans together, keeping at most {@code maxScans} of them. */
  public Workload plus(List<Scan> scans, int maxScans) {
    LongSummaryStatistics times = scans.stream().mapToLong(Scan::time).summaryStatistics();
    double none = Double.POSITIVE_INFINITY;
    Workload more =
        new Workload(
            FilterCounts.of(scans), scans, none, times.getMin(), times.getMax(), List.of());
    return plus(more, maxScans);
  }

  public Workload plus(Workload other, int maxScans) {
    List<Scan> all = new ArrayList<>(kept);
    other.kept.stream().filter(scan -> scan.priority() <= cutoff).forEach(all::add);
    all.sort(Comparator.comparingDouble(Scan::priority));
    double lowestLeftOut = Math.min(cutoff, other.cutoff);
    int count = 0;
    for (long bytes = 0;
        count < Math.min(maxScans, all.size()) && bytes < (long) maxScans * LITERAL_BYTES_PER_SCAN;
        count++) {
      bytes += all.get(count).literalBytes();
    }
    if (count < all.size()) {
      lowestLeftOut = Math.min(lowestLeftOut, all.get(count).priority());
    }
    // Matters when one side was sampled under a smaller limit: the sum can be no denser than it.
    double limit = lowestLeftOut;
    List<Scan> sample = all.stream().limit(count).filter(scan -> scan.priority() <= limit).toList();
    return new Workload(
        counts.plus(other.counts),
        sample,
        limit,
        Math.min(from, other.from),
        Math.max(to, other.to),
        SpecDependentQuery.merged(specUses, other.specUses));
  }

  /**
   * The sampled scans, each weighted to stand for those that were left out as well. Their order is
   * random, and has nothing to do with their priority.
   */
  public List<Scan> weightedScans() {
    return kept.stream()
        .sorted(Comparator.comparingLong(scan -> Long.reverse(scan.draw())))
        .map(scan -> scan.withWeight(Math.max(scan.weight(), 1 / cutoff)))
        .toList();
  }

  /** The table of a workload that is not empty. */
  public TableRef table() {
    return kept.isEmpty() ? specUses.get(0).table() : kept.get(0).table();
  }
}
