package dev.icepilot.core.drift;

import static java.util.Objects.requireNonNull;

import dev.icepilot.core.codec.Codec;
import dev.icepilot.core.codec.Wire;
import dev.icepilot.core.message.MessageJson;
import dev.icepilot.core.workload.Scan;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Watches one table's scans for changes in their columns, kinds of condition, pairs and ranges. */
public final class WorkloadWatch {

  /** Of a beat with more scans than this, it takes a sample. */
  public static final int SCANS_PER_BEAT = 256;

  public static final Codec<WorkloadWatch> CODEC =
      new Codec<>() {
        @Override
        public int version() {
          return 1;
        }

        @Override
        public void write(WorkloadWatch watch, DataOutput out) throws IOException {
          watch.shapes.write(out);
          Wire.writeList(
              watch.ranges.entrySet(),
              out,
              entry -> {
                out.writeInt(entry.getKey());
                entry.getValue().write(out);
              });
          Wire.writeList(
              Stream.ofNullable(watch.suspect).toList(), out, suspect -> suspect.write(out));
          OUTLOOK.write(watch.outlook, out);
          out.writeLong(watch.first);
          out.writeLong(watch.rangesKnownAt);
        }

        @Override
        public WorkloadWatch read(int version, DataInput in) throws IOException {
          WorkloadWatch watch = new WorkloadWatch();
          watch.shapes = ShareWatch.read(in);
          Wire.readList(in, () -> Map.entry(in.readInt(), RangeWatch.read(in)))
              .forEach(entry -> watch.ranges.put(entry.getKey(), entry.getValue()));
          Wire.readList(in, () -> Suspect.read(in)).forEach(suspect -> watch.suspect = suspect);
          watch.outlook = OUTLOOK.read(1, in);
          watch.first = in.readLong();
          watch.rangesKnownAt = in.readLong();
          return watch;
        }
      };

  private static final Codec<Outlook> OUTLOOK = MessageJson.codec(Outlook.class);
  private static final int MAX_RANGES = 24;
  private static final int MAX_UNREPORTED = 8;

  private static final double RARE = 0.05;

  /**
   * A change has surely begun by the time that so many scans in a few have a trait that was rare.
   */
  private static final int SURE_AFTER = 4;

  private final SortedMap<Integer, RangeWatch> ranges = new TreeMap<>();
  private ShareWatch shapes = new ShareWatch();
  private @Nullable Suspect suspect;
  private Outlook outlook = Outlook.NONE;
  private long first = Long.MAX_VALUE;

  /**
   * Other queries ask for other ranges, of columns that may be rare. After an alarm, a window goes
   * by in learning them.
   */
  private long rangesKnownAt;

  /** Takes scans in order of time, and tells whether the outlook calls for a review. */
  public boolean observe(List<Scan> scans, DriftSettings settings) {
    if (first == Long.MAX_VALUE && !scans.isEmpty()) {
      first = scans.get(0).time();
      outlook = outlook.calmFrom(first);
    }
    Outlook before = outlook;
    for (int seen = 1; seen <= scans.size(); seen++) {
      takeLast(scans.subList(Math.max(0, seen - ShareWatch.BLOCK), seen), settings);
    }
    return !outlook.equals(before);
  }

  /** How many more scans it can take before it may conclude something. */
  public int patience() {
    return suspect != null && suspect.start() > outlook.since() ? 1 : shapes.untilNextTest();
  }

  public Outlook outlook() {
    return outlook;
  }

  public void reported(List<Shift> shifts) {
    outlook =
        outlook.with(outlook.shifts().stream().filter(shift -> !shifts.contains(shift)).toList());
  }

  private void takeLast(List<Scan> latest, DriftSettings settings) {
    Scan scan = latest.get(latest.size() - 1);
    long time = scan.time();
    follow(scan, settings);
    // A scan is tested for its shape, and for each column whose range it has.
    double rate = settings.falseAlarmRate() / (1 + ranges.size());
    shapes
        .observe(time, Trait.shapeOf(scan), rate, settings)
        .ifPresent(found -> raise(Shift.ofShape(time, found), found, latest, settings));
    RangeWatch.askedBy(scan)
        .forEach(
            (column, places) -> {
              RangeWatch watch =
                  ranges.computeIfAbsent(
                      column, unused -> ranges.size() < MAX_RANGES ? new RangeWatch() : null);
              if (watch != null) {
                watch
                    .observe(column, places, rate, settings)
                    .filter(
                        unused ->
                            time >= rangesKnownAt
                                && shapes.shareOfLate(new Trait(Trait.Aspect.COLUMN, column, 0))
                                    >= settings.minChange())
                    .ifPresent(
                        found -> raise(Shift.ofRange(time, found, watch), found, latest, settings));
              }
            });
  }

  private void raise(
      Shift shift, ShareWatch.Finding found, List<Scan> latest, DriftSettings settings) {
    List<Shift> shifts =
        Stream.concat(outlook.shifts().stream().limit(MAX_UNREPORTED - 1), Stream.of(shift))
            .toList();
    outlook = outlook.with(shifts).calmFrom(found.gradual() ? shift.time() : outlook.calmSince());
    rangesKnownAt = shift.time() + settings.window() + settings.period();
    ranges.values().forEach(watch -> watch.startAnew(shift, settings));
    shapes.startAnew(shift, settings);
    if (!found.gradual()) {

      Trait lead =
          found.traits().stream()
              .filter(trait -> found.after().share(trait) > found.before().share(trait))
              .findFirst()
              .orElse(found.traits().get(0));
      boolean rose = found.after().share(lead) > found.before().share(lead);
      long sure =
          latest.stream()
              .filter(
                  scan ->
                      rose && found.before().share(lead) < RARE && has(scan, lead).orElse(false))
              .mapToLong(Scan::time)
              .skip(SURE_AFTER - 1)
              .findFirst()
              .orElse(shift.time());
      suspect =
          new Suspect(
              lead,
              onset(shift, lead, found, latest),
              sure,
              requireNonNull(found.bounds().get(lead)),
              found.after().share(lead),
              0,
              0,
              0);
      latest.forEach(scan -> follow(scan, settings));
    }
  }

  /**
   * Where a shift began in the latest block, the scans that still belong to the old workload are
   * told apart, since they would be a large part of the evidence for a new layout.
   */
  private long onset(Shift shift, Trait lead, ShareWatch.Finding found, List<Scan> latest) {
    double before = found.before().share(lead);
    double after = found.after().share(lead);
    long onset = shift.start();
    if (lead.isRange() || onset < latest.get(0).time()) {
      return onset;
    }
    double excess = 0;
    double least = 0;
    for (Scan scan : latest) {
      if (excess < least) {
        least = excess;
        onset = scan.time();
      }
      excess +=
          Math.signum(after - before)
              * ((Trait.shapeOf(scan).contains(lead) ? 1 : 0) - (before + after) / 2);
    }
    return onset;
  }

  /** Empty if the trait is of the ranges of a column that the scan does not filter on. */
  private Optional<Boolean> has(Scan scan, Trait trait) {
    return !trait.isRange()
        ? Optional.of(Trait.shapeOf(scan).contains(trait))
        : Optional.ofNullable(RangeWatch.askedBy(scan).get(trait.column()))
            .map(
                places ->
                    requireNonNull(ranges.get(trait.column()))
                        .traits(trait.column(), places)
                        .contains(trait));
  }

  private void follow(Scan scan, DriftSettings settings) {
    Suspect before = suspect;
    if (before == null) {
      return;
    }
    Trait trait = before.trait();
    Suspect followed =
        has(scan, trait).map(hit -> before.after(scan.time(), hit, first, settings)).orElse(before);
    Suspect.Verdict verdict = followed.verdict(scan.time(), first, settings);
    long start = followed.start();
    suspect = verdict == Suspect.Verdict.OPEN || verdict == Suspect.Verdict.LASTS ? followed : null;
    if (verdict == Suspect.Verdict.LASTS || verdict == Suspect.Verdict.HAS_REPLACED) {
      outlook = outlook.replacedAt(start);
    }
    if (verdict == Suspect.Verdict.HAS_REPLACED) {
      // Whichever trait gave the alarm, the others may have changed in its silence.
      shapes.forgetBefore(start, settings);
      if (trait.isRange()) {
        // The old cuts cannot tell the new values apart.
        ranges.remove(trait.column());
      }
    }
  }
}
