package dev.icepilot.advisor.drift;

import dev.icepilot.advisor.settings.DriftSettings;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.time.Duration;
import java.util.stream.LongStream;

/**
 * An abrupt change, followed until it is known whether it lasts.
 *
 * @param start about when it began
 * @param begunBy a time by which it had surely begun
 * @param bound the furthest that the feature's share had gone before
 * @param level its share at the alarm
 * @param scans those that came after a burst would have ended
 * @param hits those of them with the feature
 * @param latest a bit for each of the last of them
 */
record UnconfirmedWorkloadShift(
    ScanFeature feature,
    long start,
    long begunBy,
    double bound,
    double level,
    long scans,
    long hits,
    int latest) {
  /** A change that lasts this share of a window, a little more than a weekend, is permanent. */
  private static final double LASTING_SHARE = 0.375;

  private static final int MIN_SCANS = 8;
  private static final long HOUR = Duration.ofHours(1).toMillis();
  private static final int DAY_HOURS = 24;

  enum Verdict {
    OPEN,
    TRANSIENT,
    LASTS,
    HAS_REPLACED
  }

  /** In a table's first window, what it does on a weekend proves nothing. */
  UnconfirmedWorkloadShift after(long time, boolean hit, long first, DriftSettings settings) {
    int bit = hit ? 1 : 0;
    return time <= begunBy + settings.burst() || mayBeFirstWeekend(time, first, settings)
        ? this
        : new UnconfirmedWorkloadShift(
            feature, start, begunBy, bound, level, scans + 1, hits + bit, latest << 1 | bit);
  }

  /** Whether it is past a burst's length at a time that may be the table's first weekend. */
  boolean mayBeFirstWeekend(long time, long first, DriftSettings settings) {
    return time > begunBy + settings.burst()
        && start - first < settings.window()
        && settings.mayBeWeekend(time);
  }

  /**
   * Until a whole window has been seen, a change may be the table's first night or weekend.
   *
   * @param first when the table was first seen
   */
  Verdict verdict(long time, long first, DriftSettings settings) {
    if (scans < MIN_SCANS) {
      return Verdict.OPEN;
    }
    double overall = progress((double) hits / scans);
    double lately = progress(Integer.bitCount(latest) / (double) Math.min(scans, Integer.SIZE));
    boolean young = start - first < settings.window();
    boolean weekly = settings.isWeekly();
    // The share at the alarm is often a lucky high, and a long run has unlucky lows.
    if (scans >= Integer.SIZE && (overall <= 0.5 || lately <= Math.min(1, overall) / 3)) {
      return Verdict.TRANSIENT;
    }
    if (young && weekly && (settings.mayBeWeekend(time) || !hasSeenAWeekday(first, settings))) {
      return time - start < settings.window() ? Verdict.OPEN : Verdict.TRANSIENT;
    }
    if (time >= start + LASTING_SHARE * settings.window()) {
      return overall > 0.6 && lately > Math.min(1, overall) / 2
          ? Verdict.HAS_REPLACED
          : Verdict.TRANSIENT;
    }
    return overall > 0.5 && (weekly || !young) ? Verdict.LASTS : Verdict.OPEN;
  }

  private boolean hasSeenAWeekday(long first, DriftSettings settings) {
    LongStream hours = LongStream.iterate(first, time -> time < start, time -> time + HOUR);
    return hours.filter(time -> !settings.mayBeWeekend(time)).limit(DAY_HOURS).count() == DAY_HOURS;
  }

  private double progress(double share) {
    return (share - bound) / (level - bound);
  }

  void write(DataOutput out) throws IOException {
    feature.write(out);
    out.writeLong(start);
    out.writeLong(begunBy);
    out.writeDouble(bound);
    out.writeDouble(level);
    out.writeLong(scans);
    out.writeLong(hits);
    out.writeInt(latest);
  }

  static UnconfirmedWorkloadShift read(DataInput in) throws IOException {
    return new UnconfirmedWorkloadShift(
        ScanFeature.read(in),
        in.readLong(),
        in.readLong(),
        in.readDouble(),
        in.readDouble(),
        in.readLong(),
        in.readLong(),
        in.readInt());
  }
}
