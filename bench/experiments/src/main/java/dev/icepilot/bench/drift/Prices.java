package dev.icepilot.bench.drift;

import com.google.common.collect.Streams;
import dev.icepilot.advisor.Advisor;
import dev.icepilot.advisor.collect.ReviewInput;
import dev.icepilot.advisor.cost.LayoutEvaluator;
import dev.icepilot.advisor.prune.PreparedScans;
import dev.icepilot.advisor.settings.AdvisorSettings;
import dev.icepilot.advisor.simulate.RewritableFileInfo;
import dev.icepilot.advisor.workload.Workload;
import dev.icepilot.api.ProgressListener;
import dev.icepilot.api.cost.LayoutCost;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.scan.Scan;
import dev.icepilot.scoring.PmmlModel;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What each hour's scans of one table cost, in bytes, however its files lie. Its days' files are
 * alike, so a sorted run is priced by its layout and its number of files.
 */
final class Prices {
  static final int HOURS = 24 * Scenario.DAYS;

  /** Of a longer log, every way of keeping the table is priced on the same part. */
  private static final int MAX_SCANS = 5000;

  /** So many days' files, sorted together in a layout that is given by its number. */
  record Run(int layout, int files) {}

  private static final Run AS_LOADED = new Run(-1, 1);

  /** Its price is that of planning, which every other price includes too. */
  private static final Run NO_FILES = new Run(-1, 0);

  private final Scenario.Log log;
  private final AdvisorSettings settings;
  private final int stride;
  private final List<Scan> scans;
  private final LayoutEvaluator evaluator;
  private final PreparedScans all;
  private final GrowingTable table;
  private final List<RewritableFileInfo> files;
  private final List<Layout> layouts;
  private final Map<Run, double[]> hourly = new HashMap<>();

  /**
   * The layouts are the best found for the whole log, the best for each phase, and those that were
   * requested.
   */
  Prices(
      Scenario.Log log,
      List<Scan> logged,
      AdvisorSettings settings,
      List<CompactionRequest> requests) {
    this.log = log;
    this.settings = settings;
    stride = 1 + logged.size() / MAX_SCANS;
    scans =
        IntStream.range(0, logged.size())
            .filter(scan -> scan % stride == 0)
            .mapToObj(logged::get)
            .toList();
    all = new PreparedScans(scans, GrowingTable.SCHEMA, settings.reader());
    table = new GrowingTable(scans.get(0).table(), log, log.appendsBefore(Long.MAX_VALUE));
    evaluator = new LayoutEvaluator(all, table.stats(), settings.search().charges());
    files = table.measure(all, ProgressListener.SILENT).units();
    List<Long> bounds =
        Streams.concat(Stream.of(log.start()), log.changes().stream(), Stream.of(Long.MAX_VALUE))
            .toList();
    layouts =
        Streams.concat(
                bestFor(logged, log.start(), Long.MAX_VALUE),
                IntStream.range(1, bounds.size())
                    .boxed()
                    .flatMap(phase -> bestFor(logged, bounds.get(phase - 1), bounds.get(phase))),
                requests.stream().map(CompactionRequest::layout))
            .distinct()
            .toList();
  }

  private Stream<Layout> bestFor(List<Scan> logged, long from, long to) {
    Workload phase =
        Workload.EMPTY.plus(
            logged.stream().filter(scan -> scan.time() >= from && scan.time() < to).toList(),
            MAX_SCANS);
    return new Advisor(settings, PmmlModel.load(PmmlModel.shippedPmml()))
            .review(
                new GrowingTable(table.table(), log, log.appendsBefore(to)),
                new ReviewInput(0, phase, Optional.empty(), Optional.empty()),
                ProgressListener.SILENT)
            .recommendation()
            .shortlist()
            .stream()
            .limit(1)
            .map(Recommendation.Alternative::layout);
  }

  List<Layout> layouts() {
    return layouts;
  }

  List<RewritableFileInfo> filesAt(int hour) {
    return files.subList(
        0, hour < 0 ? 0 : GrowingTable.FIRST_DAYS + log.appendsBefore(timeOf(hour) + 1));
  }

  long timeOf(int hour) {
    return log.start() + hour * Scenario.HOUR;
  }

  /** With some of the files in runs, and the rest as they were loaded. */
  double scanning(List<Run> runs, int hour) {
    double planning = price(NO_FILES, hour);
    double sum = planning;
    int loaded = filesAt(hour).size();
    for (Run run : runs) {
      sum += price(run, hour) - planning;
      loaded -= run.files;
    }
    return sum + loaded * (price(AS_LOADED, hour) - planning);
  }

  private double price(Run run, int hour) {
    return hourly.computeIfAbsent(run, this::price)[hour];
  }

  double rewriting(int fileCount) {
    return settings.policy().costFactor() * fileCount * files.get(0).bytes();
  }

  private double[] price(Run run) {
    List<LayoutCost.OfScan> each =
        evaluator
            .costOf(
                run.layout < 0
                    ? RewritableFileInfo.zoneMapsOf(files.subList(0, run.files))
                    : table.rewritten(files.subList(0, run.files), layouts.get(run.layout), all))
            .scans();
    double[] sums = new double[HOURS];
    IntStream.range(0, scans.size())
        .forEach(
            scan ->
                sums[(int) ((scans.get(scan).time() - log.start()) / Scenario.HOUR)] +=
                    stride * each.get(scan).bytes());
    return sums;
  }
}
