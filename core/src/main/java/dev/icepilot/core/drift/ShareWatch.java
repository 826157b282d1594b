package dev.icepilot.core.drift;

import com.google.common.collect.Range;
import com.google.common.collect.Sets;
import com.google.common.primitives.Doubles;
import dev.icepilot.core.codec.Wire;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Watches the shares of traits in a stream of scans, by two tests. The quick one holds the latest
 * stretch of scans against the most extreme stretch that it remembers, so whatever recurs within a
 * window, as nights and weekends do, is normal. The slow one holds the latest whole window against
 * an earlier one, which it keeps, so a change cannot creep past it.
 */
final class ShareWatch {
  static final int BLOCK = 16;

  /** The lengths of stretch, in blocks. State is laid out by them. */
  static final List<Integer> LENGTHS = List.of(1, 2, 4, 7, 11);

  /**
   * A mix is normal once the table has had it for so many scans, and the extreme stretch then
   * stands for them all.
   */
  private static final int HABIT = 64;

  /** A stretch is remembered once no stretch that is tested can overlap it. */
  private static final int BLOCKS_HELD = 2 * 11;

  /**
   * Traits whose shares have changed.
   *
   * @param traits the surest first
   * @param onset about when they did
   * @param bounds the furthest that each one's share had gone that way before
   */
  record Finding(
      List<Trait> traits,
      Map<Trait, Double> bounds,
      Shares before,
      Shares after,
      long onset,
      boolean gradual) {}

  private record Departure(Trait trait, double bound, double evidence) {}

  private final List<Shares> blocks = new ArrayList<>();
  private final List<Period> periods = new ArrayList<>();
  private Shares open = new Shares();
  private Shares baseline = new Shares();
  private long born;
  private long calmSince;
  private int silentBlocks;

  /**
   * Takes the next scan.
   *
   * @param rate this watch's part of the false-alarm rate
   */
  Optional<Finding> observe(long time, List<Trait> traits, double rate, DriftSettings settings) {
    Optional<Finding> found = Optional.empty();
    long period = Math.floorDiv(time, settings.period());
    if (periods.isEmpty()) {
      calmSince = period;
      born = period;
    }
    if (periods.isEmpty() || period > current().number) {
      found = slowTest(period, rate * BLOCK, settings);
      periods.add(new Period(period, new Shares()));
      periods.subList(0, Math.max(0, periods.size() - DriftSettings.PERIODS - 2)).clear();
    }
    open.add(time, traits);
    if (open.scans() < BLOCK) {
      return found;
    }
    closeBlock();
    silentBlocks = Math.max(0, silentBlocks - 1);
    return found.isPresent() || silentBlocks > 0
        ? found
        : quickTest(longest(time, settings), rate * BLOCK, settings);
  }

  /** After an alarm, what the workload has become is learned before anything is held against it. */
  void startAnew(Shift shift, DriftSettings settings) {
    silentBlocks = BLOCKS_HELD;
    baseline = new Shares();
    // A burst can run into the next period, and must stay out of the new baseline.
    calmSince = Math.floorDiv(shift.time() + settings.burst(), settings.period());
  }

  /** Makes what was seen only before a time count as new, should it come back. */
  void forgetBefore(long time, DriftSettings settings) {
    // Stretches are remembered late, so the period after that time holds older ones too.
    long last = Math.floorDiv(time, settings.period()) + 1;
    periods.stream().filter(period -> period.number <= last).forEach(Period::forgetStretches);
  }

  double shareOfLate(Trait trait) {
    return Shares.sum(blocks).share(trait);
  }

  int untilNextTest() {
    return BLOCK - (int) open.scans();
  }

  private Period current() {
    return periods.get(periods.size() - 1);
  }

  private Shares stretch(int blocksBack, int length) {
    return Shares.sum(
        blocks.subList(blocks.size() - blocksBack, blocks.size() - blocksBack + length));
  }

  private void closeBlock() {
    open.trim();
    blocks.add(open);
    blocks.subList(0, Math.max(0, blocks.size() - BLOCKS_HELD)).clear();
    current().total.add(open, 1);
    open = new Shares();
    for (int length = 0;
        length < LENGTHS.size() && 2 * LENGTHS.get(length) <= blocks.size();
        length++) {
      current().note(length, stretch(2 * LENGTHS.get(length), LENGTHS.get(length)));
    }
    current().trim();
  }

  /** In blocks. A log that starts on a Sunday has its first whole weekend only after a week. */
  private int longest(long time, DriftSettings settings) {
    return Math.min(
        blocks.size() / 2,
        Range.closed(born + 2, born + DriftSettings.PERIODS + 2).contains(current().number)
                && settings.mayBeWeekend(time)
            ? HABIT / BLOCK
            : BLOCKS_HELD);
  }

  private Optional<Finding> quickTest(int longest, double level, DriftSettings settings) {
    Shares all =
        Shares.sum(
            periods.stream().filter(period -> period.has(0)).map(period -> period.total).toList());
    for (int length = 0; length < LENGTHS.size() && LENGTHS.get(length) <= longest; length++) {
      Shares latest = stretch(LENGTHS.get(length), LENGTHS.get(length));
      List<Departure> departures = new ArrayList<>();
      for (Trait trait : Sets.union(all.traits(), latest.traits())) {
        double bound = nearest(trait, length, latest.count(trait)) / (double) latest.scans();
        departure(trait, bound, Math.max(HABIT, latest.scans()), latest, settings)
            .ifPresent(departures::add);
      }
      List<Departure> sure =
          sure(departures, level / (Math.max(1, all.traits().size()) * (LENGTHS.size() + 1.0)));
      if (!sure.isEmpty()) {
        Shares after = sinceOnset(sure.get(0), LENGTHS.get(length));
        all.add(after, -1);
        // Among few scans, the stretches that are remembered can all be of a burst long past.
        Trait lead = sure.get(0).trait;
        return Optional.of(finding(sure, all, after, onset(lead, all, after), false))
            .filter(
                unused -> Math.abs(after.share(lead) - all.share(lead)) >= settings.minChange());
      }
    }
    return Optional.empty();
  }

  /** Of the counts within the range that stretches have had, the nearest to this one. */
  private int nearest(Trait trait, int length, int count) {
    int fewest = Integer.MAX_VALUE;
    int most = 0;
    for (Period period : periods) {
      if (period.has(length)) {
        fewest = Math.min(fewest, period.extreme(trait, length, false));
        most = Math.max(most, period.extreme(trait, length, true));
      }
    }
    return fewest > most ? count : Math.max(fewest, Math.min(most, count));
  }

  /** The latest blocks, as many as make the change likeliest. */
  private Shares sinceOnset(Departure lead, int atMost) {
    return IntStream.rangeClosed(1, atMost)
        .mapToObj(count -> stretch(count, count))
        .max(
            Comparator.comparingDouble(
                part ->
                    Math.sqrt((double) part.scans())
                        * Math.abs(part.share(lead.trait) - lead.bound)))
        .orElseThrow();
  }

  /** The first of several blocks is as far from the others as its part of older scans makes it. */
  private long onset(Trait lead, Shares before, Shares after) {
    int count = (int) (after.scans() / BLOCK);
    if (count == 1) {
      return after.start();
    }
    Shares rest = stretch(count - 1, count - 1);
    double older =
        (rest.share(lead) - stretch(count, 1).share(lead))
            / (rest.share(lead) - before.share(lead));
    return after.start()
        + Math.round(Doubles.constrainToRange(older, 0, 1) * (rest.start() - after.start()));
  }

  private Optional<Finding> slowTest(long period, double level, DriftSettings settings) {
    if (period - DriftSettings.PERIODS <= calmSince) {
      return Optional.empty();
    }
    Shares window =
        Shares.sum(
            periods.stream()
                .filter(past -> past.number >= period - DriftSettings.PERIODS)
                .map(past -> past.total)
                .toList());
    // After a pause, what is left of a window is not a whole cycle.
    if (window.scans() == 0 || period - current().number > DriftSettings.PERIODS / 2) {
      return Optional.empty();
    }
    if (baseline.scans() == 0) {
      baseline = window;
    }
    Set<Trait> traits = Sets.union(baseline.traits(), window.traits());
    List<Departure> sure =
        sure(
            traits.stream()
                .flatMap(
                    trait ->
                        departure(trait, baseline.share(trait), baseline.scans(), window, settings)
                            .stream())
                .toList(),
            level / (traits.size() * (LENGTHS.size() + 1.0)));
    return sure.isEmpty()
        ? Optional.empty()
        : Optional.of(finding(sure, baseline, window, window.start(), true));
  }

  private static Optional<Departure> departure(
      Trait trait, double bound, long scans, Shares latest, DriftSettings settings) {
    return Math.abs(latest.share(trait) - bound) < Math.max(Double.MIN_VALUE, settings.minChange())
        ? Optional.empty()
        : Optional.of(
            new Departure(
                trait,
                bound,
                Significance.evidence(
                    bound, (double) scans, latest.share(trait), (double) latest.scans())));
  }

  private static List<Departure> sure(List<Departure> departures, double level) {
    return departures.stream()
        .filter(departure -> 2 * Significance.chance(departure.evidence) < level)
        .sorted(
            Comparator.<Departure, Boolean>comparing(departure -> departure.trait.isAge())
                .thenComparingDouble(departure -> -departure.evidence)
                .thenComparing(Departure::trait))
        .toList();
  }

  private static Finding finding(
      List<Departure> sure, Shares before, Shares after, long onset, boolean gradual) {
    return new Finding(
        sure.stream().map(Departure::trait).toList(),
        sure.stream().collect(Collectors.toMap(Departure::trait, Departure::bound)),
        before,
        after,
        onset,
        gradual);
  }

  void write(DataOutput out) throws IOException {
    Wire.writeList(blocks, out, block -> block.write(out));
    Wire.writeList(periods, out, period -> period.write(out));
    open.write(out);
    baseline.write(out);
    out.writeLong(born);
    out.writeLong(calmSince);
    out.writeInt(silentBlocks);
  }

  static ShareWatch read(DataInput in) throws IOException {
    ShareWatch watch = new ShareWatch();
    watch.blocks.addAll(Wire.readList(in, () -> Shares.read(in)));
    watch.periods.addAll(Wire.readList(in, () -> Period.read(in)));
    watch.open = Shares.read(in);
    watch.baseline = Shares.read(in);
    watch.born = in.readLong();
    watch.calmSince = in.readLong();
    watch.silentBlocks = in.readInt();
    return watch;
  }
}
