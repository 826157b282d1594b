package dev.icepilot.advisor.drift;

import static java.util.Objects.requireNonNull;

import dev.icepilot.advisor.settings.DriftSettings;
import dev.icepilot.api.codec.Codec;
import dev.icepilot.api.codec.LengthPrefixedFields;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.api.scan.Scan;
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

/** Detects changes in one table's scans: in their columns, kinds of condition, pairs and ranges. */
public final class WorkloadDriftDetector {

  /** The detector samples the scans of one drift check if there are more than this. */
  public static final int SCANS_PER_CHECK = 256;

  public static final Codec<WorkloadDriftDetector> CODEC =
      new Codec<>() {
        @Override
        public int version() {
          return 1;
        }

        @Override
        public void write(WorkloadDriftDetector detector, DataOutput out) throws IOException {
          detector.shapes.write(out);
          LengthPrefixedFields.writeList(
              detector.ranges.entrySet(),
              out,
              entry -> {
                out.writeInt(entry.getKey());
                entry.getValue().write(out);
              });
          LengthPrefixedFields.writeList(
              Stream.ofNullable(detector.pending).toList(), out, pending -> pending.write(out));
          SUMMARY_CODEC.write(detector.driftSummary, out);
          out.writeLong(detector.first);
          out.writeLong(detector.rangesKnownAt);
        }

        @Override
        public WorkloadDriftDetector read(int version, DataInput in) throws IOException {
          WorkloadDriftDetector detector = new WorkloadDriftDetector();
          detector.shapes = FeatureShareDetector.read(in);
          LengthPrefixedFields.readList(
                  in, () -> Map.entry(in.readInt(), RangeDriftDetector.read(in)))
              .forEach(entry -> detector.ranges.put(entry.getKey(), entry.getValue()));
          LengthPrefixedFields.readList(in, () -> UnconfirmedWorkloadShift.read(in))
              .forEach(pending -> detector.pending = pending);
          detector.driftSummary = SUMMARY_CODEC.read(1, in);
          detector.first = in.readLong();
          detector.rangesKnownAt = in.readLong();
          return detector;
        }
      };

  private static final Codec<WorkloadDriftSummary> SUMMARY_CODEC =
      MessageJson.codec(WorkloadDriftSummary.class);
  private static final int MAX_RANGES = 24;
  private static final int MAX_UNREPORTED = 8;

  private static final double RARE = 0.05;

  /**
   * A change has surely begun by the time that so many scans in a few have a feature that was rare.
   */
  private static final int SURE_AFTER = 4;

  private final SortedMap<Integer, RangeDriftDetector> ranges = new TreeMap<>();
  private FeatureShareDetector shapes = new FeatureShareDetector();
  private @Nullable UnconfirmedWorkloadShift pending;
  private WorkloadDriftSummary driftSummary = WorkloadDriftSummary.NONE;
  private long first = Long.MAX_VALUE;

  /**
   * Other queries ask for other ranges, of columns that may be rare. After an alarm, a window goes
   * by in learning them.
   */
  private long rangesKnownAt;

  /**
   * Takes scans in order of time, and tells whether the drift summary has changed, which calls for
   * a review.
   */
  public boolean observe(List<Scan> scans, DriftSettings settings) {
    if (first == Long.MAX_VALUE && !scans.isEmpty()) {
      first = scans.get(0).time();
      driftSummary = driftSummary.calmFrom(first);
    }
    WorkloadDriftSummary before = driftSummary;
    for (int seen = 1; seen <= scans.size(); seen++) {
      observeLast(scans.subList(Math.max(0, seen - FeatureShareDetector.BLOCK), seen), settings);
    }
    return !driftSummary.equals(before);
  }

  /** How many more scans it can take before it may conclude something. */
  public int scansUntilTest() {
    return pending != null && pending.start() > driftSummary.since() ? 1 : shapes.untilNextTest();
  }

  public WorkloadDriftSummary driftSummary() {
    return driftSummary;
  }

  public void reported(List<WorkloadShift> shifts) {
    driftSummary =
        driftSummary.with(
            driftSummary.shifts().stream().filter(shift -> !shifts.contains(shift)).toList());
  }

  private void observeLast(List<Scan> latest, DriftSettings settings) {
    Scan scan = latest.get(latest.size() - 1);
    long time = scan.time();
    updatePending(scan, settings);
    // A scan is tested for its shape, and for each column whose range it has.
    double rate = settings.falseAlarmRate() / (1 + ranges.size());
    shapes
        .observe(time, ScanFeature.shapeOf(scan), rate, settings)
        .ifPresent(
            found -> raiseAlarm(WorkloadShift.ofShape(time, found), found, latest, settings));
    Map<Integer, RangeDriftDetector.Position> positions = RangeDriftDetector.positionsOf(scan);
    for (int column : positions.keySet()) {
      if (ranges.size() < MAX_RANGES) {
        ranges.computeIfAbsent(column, unused -> new RangeDriftDetector());
      }
      RangeDriftDetector detector = ranges.get(column);
      if (detector == null) {
        continue;
      }
      Optional<FeatureShareDetector.Finding> found =
          detector.observe(column, requireNonNull(positions.get(column)), rate, settings);
      ScanFeature filtered = new ScanFeature(ScanFeature.Aspect.COLUMN, column, 0);
      if (found.isPresent()
          && time >= rangesKnownAt
          && shapes.recentShare(filtered) >= settings.minChange()) {
        raiseAlarm(
            WorkloadShift.ofRange(time, found.get(), detector), found.get(), latest, settings);
      }
    }
  }

  private void raiseAlarm(
      WorkloadShift shift,
      FeatureShareDetector.Finding found,
      List<Scan> latest,
      DriftSettings settings) {
    Stream<WorkloadShift> earlier = driftSummary.shifts().stream().limit(MAX_UNREPORTED - 1);
    driftSummary = driftSummary.with(Stream.concat(earlier, Stream.of(shift)).toList());
    if (found.gradual()) {
      driftSummary = driftSummary.calmFrom(shift.time());
    }
    rangesKnownAt = shift.time() + settings.window() + settings.period();
    ranges.values().forEach(detector -> detector.restart(shift, settings));
    shapes.restart(shift, settings);
    if (found.gradual()) {
      return;
    }
    List<ScanFeature> features = found.features();
    ScanFeature lead =
        features.stream().filter(one -> found.rise(one) > 0).findFirst().orElse(features.get(0));
    long begunBy = shift.time();
    if (found.rise(lead) > 0 && found.before().share(lead) < RARE) {
      List<Scan> hits = latest.stream().filter(scan -> has(scan, lead).orElse(false)).toList();
      begunBy = hits.size() < SURE_AFTER ? begunBy : hits.get(SURE_AFTER - 1).time();
    }
    long start = onset(shift.start(), lead, found, latest);
    double bound = requireNonNull(found.bounds().get(lead));
    pending =
        new UnconfirmedWorkloadShift(
            lead, start, begunBy, bound, found.after().share(lead), 0, 0, 0);
    latest.forEach(scan -> updatePending(scan, settings));
  }

  /**
   * Where a shift began in the latest block, the scans that still belong to the old workload are
   * told apart, since they would be a large part of the evidence for a new layout.
   */
  private long onset(
      long start, ScanFeature lead, FeatureShareDetector.Finding found, List<Scan> latest) {
    double before = found.before().share(lead);
    double after = found.after().share(lead);
    long onset = start;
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
              * ((ScanFeature.shapeOf(scan).contains(lead) ? 1 : 0) - (before + after) / 2);
    }
    return onset;
  }

  /** Empty if the feature is of the ranges of a column that the scan does not filter on. */
  private Optional<Boolean> has(Scan scan, ScanFeature feature) {
    if (!feature.isRange()) {
      return Optional.of(ScanFeature.shapeOf(scan).contains(feature));
    }
    int column = feature.column();
    return Optional.ofNullable(RangeDriftDetector.positionsOf(scan).get(column))
        .map(at -> requireNonNull(ranges.get(column)).features(column, at).contains(feature));
  }

  private void updatePending(Scan scan, DriftSettings settings) {
    UnconfirmedWorkloadShift before = pending;
    if (before == null) {
      return;
    }
    ScanFeature feature = before.feature();
    Optional<Boolean> hit = has(scan, feature);
    UnconfirmedWorkloadShift followed =
        hit.isPresent() ? before.after(scan.time(), hit.get(), first, settings) : before;
    UnconfirmedWorkloadShift.Verdict verdict = followed.verdict(scan.time(), first, settings);
    long start = followed.start();
    boolean open =
        verdict == UnconfirmedWorkloadShift.Verdict.OPEN
            || verdict == UnconfirmedWorkloadShift.Verdict.LASTS;
    pending = open ? followed : null;
    if (!open) {
      driftSummary = driftSummary.weekendFrom(null);
    } else if (start > driftSummary.since()
        && hit.orElse(false)
        && followed.mayBeFirstWeekend(scan.time(), first, settings)) {
      driftSummary = driftSummary.weekendFrom(start);
    }
    if (verdict == UnconfirmedWorkloadShift.Verdict.LASTS
        || verdict == UnconfirmedWorkloadShift.Verdict.HAS_REPLACED) {
      driftSummary = driftSummary.replacedAt(start);
    }
    if (verdict == UnconfirmedWorkloadShift.Verdict.HAS_REPLACED) {
      // Whichever feature gave the alarm, the others may have changed while the detector was
      // silent.
      shapes.forgetBefore(start, settings);
      if (feature.isRange()) {
        // The old cuts cannot tell the new values apart.
        ranges.remove(feature.column());
      }
    }
  }
}
