package dev.icepilot.advisor.cost;

import com.google.common.math.PairedStatsAccumulator;
import dev.icepilot.advisor.prune.PreparedScans;
import dev.icepilot.advisor.simulate.TableMeasurement;
import dev.icepilot.api.cost.CalibrationFactors;
import dev.icepilot.api.cost.Storage;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.scan.QueryUsage;
import dev.icepilot.api.scan.Scan;
import dev.icepilot.api.scan.ScanPurpose;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** Fits the cost model to the task times and bytes that a table's queries logged. */
public final class CostCalibrator {
  private static final int MIN_SCANS = 20;

  /** The latest scans read the table most nearly as it is now. */
  private static final int MAX_SCANS = 200;

  /** In smaller scans, footers and metadata outweigh the columns. */
  private static final double MIN_METERED_BYTES = 1 << 20;

  /**
   * What it costs the fit to change the time of requests or data. Time that they do not clearly
   * explain is then taken as fixed, and no rewrite is promised to save it.
   */
  private static final double STIFFNESS = 2;

  /** The directions in which the fit moves the logs of the factors for requests and data. */
  private static final int[][] MOVES = {{1, 0}, {0, 1}, {1, 1}, {1, -1}};

  private static final double FINEST_STEP = 1.0 / 32;

  /** A scan that skips every file still takes some time. */
  private static final double MIN_FIXED = 0.02;

  /** A scan's modelled work, and its task time as a cost, over the learned model's factor. */
  private record Timed(ScanWork work, double measured) {}

  private CostCalibrator() {}

  /**
   * Calibrates on the scans of today's files.
   *
   * @param since when the files got their layout
   * @param earlier serve for as long as an engine logs figures, but too few of this layout
   */
  public static CostCalibration fit(
      PreparedScans scans,
      TableMeasurement today,
      LayoutEvaluator.Charges charges,
      long since,
      Map<EngineProfile, CalibrationFactors> earlier) {
    ScanTimeModel model = charges.calibration().model();
    Storage storage = charges.storageOf(today.stats());
    Map<EngineProfile, List<Scan>> measured =
        scans.scans().stream()
            .filter(scan -> storage.isRemote() && isMeasured(scan))
            .sorted(Comparator.comparingLong(Scan::time).reversed())
            .collect(Collectors.groupingBy(scan -> scan.reader(scans.reader())));
    Map<EngineProfile, CalibrationFactors> factors = new EnumMap<>(EngineProfile.class);
    measured.forEach(
        (engine, latestFirst) -> {
          List<Scan> usable =
              latestFirst.stream().filter(scan -> scan.time() > since).limit(MAX_SCANS).toList();
          List<ScanWork> work =
              new LayoutEvaluator(scans.only(usable), today.stats(), charges).workOf(today.files());
          factors.put(
              engine,
              fit(work, model, storage, earlier.getOrDefault(engine, CalibrationFactors.NONE)));
        });
    factors.values().removeIf(CalibrationFactors.NONE::equals);
    return new CostCalibration(model, factors);
  }

  /** The time of a write is mostly that of writing, and where a LIMIT stops is a guess. */
  private static boolean isMeasured(Scan scan) {
    QueryUsage usage = scan.details().usage();
    Scan.Use use = scan.details().use();
    return !usage.shared()
        && use.purpose() == ScanPurpose.QUERY
        && use.stopsAfter().isEmpty()
        && (usage.taskMillis() > 0 || usage.scannedBytes() > 0);
  }

  private static CalibrationFactors fit(
      List<ScanWork> scans, ScanTimeModel model, Storage storage, CalibrationFactors earlier) {
    List<Timed> timed = new ArrayList<>();
    PairedStatsAccumulator bytes = new PairedStatsAccumulator();
    for (ScanWork work : scans) {
      QueryUsage usage = work.scan().details().usage();
      if (usage.taskMillis() > 0) {
        timed.add(
            new Timed(
                work, usage.taskMillis() / 1000.0 / storage.secondsPerByte() / model.factor(work)));
      }
      if (usage.scannedBytes() > 0 && work.columnBytes() >= MIN_METERED_BYTES) {
        bytes.add(work.columnBytes(), (double) usage.scannedBytes());
      }
    }
    CalibrationFactors times = timed.size() < MIN_SCANS ? earlier : fitTimes(timed);
    boolean metered = bytes.count() >= MIN_SCANS;
    // By their sums, so that today's bill is the one that was logged.
    return new CalibrationFactors(
        times.timedScans(),
        times.fixed(),
        times.requests(),
        times.data(),
        metered ? (int) bytes.count() : earlier.meteredScans(),
        metered ? bytes.yStats().sum() / bytes.xStats().sum() : earlier.scannedBytes());
  }

  private static CalibrationFactors fitTimes(List<Timed> timed) {
    CalibrationFactors best = withFixedTime(timed, 1, 1);
    double least = loss(timed, best);
    for (double step = 1; step >= FINEST_STEP; ) {
      CalibrationFactors from = best;
      for (int[] move : MOVES) {
        for (double length : new double[] {step, -step}) {
          CalibrationFactors tried =
              withFixedTime(
                  timed,
                  from.requests() * Math.exp(length * move[0]),
                  from.data() * Math.exp(length * move[1]));
          double loss = loss(timed, tried);
          if (loss < least) {
            best = tried;
            least = loss;
          }
        }
      }
      step = best.equals(from) ? step / 2 : step;
    }
    return best;
  }

  /** The fixed time is the median of what the rest leaves, in which short scans count for more. */
  private static CalibrationFactors withFixedTime(List<Timed> timed, double requests, double data) {
    ToDoubleFunction<Timed> left =
        scan ->
            (scan.measured - requests * scan.work.requestCost() - data * scan.work.dataCost())
                / scan.work.planningCost();
    double half = timed.stream().mapToDouble(scan -> 1 / scan.measured).sum() / 2;
    double fixed = 0;
    for (Timed scan : timed.stream().sorted(Comparator.comparingDouble(left)).toList()) {
      fixed = half > 0 ? left.applyAsDouble(scan) : fixed;
      half -= 1 / scan.measured;
    }
    return new CalibrationFactors(timed.size(), Math.max(MIN_FIXED, fixed), requests, data, 0, 1);
  }

  /** Absolute errors of logs, so that a few scans on a busy cluster move little. */
  private static double loss(List<Timed> timed, CalibrationFactors factors) {
    double loss =
        STIFFNESS
            * (Math.pow(Math.log(factors.requests()), 2) + Math.pow(Math.log(factors.data()), 2));
    for (Timed scan : timed) {
      loss +=
          Math.abs(
              Math.log(
                  factors.apply(
                          scan.work.planningCost(), scan.work.requestCost(), scan.work.dataCost())
                      / scan.measured));
    }
    return loss;
  }
}
