package dev.icepilot.cli;

import dev.icepilot.core.Amounts;
import dev.icepilot.core.cost.CostModel;
import dev.icepilot.core.cost.Measurement;
import dev.icepilot.core.cost.ScanSet;
import dev.icepilot.core.decide.TableView;
import dev.icepilot.core.logs.LogEntry;
import dev.icepilot.core.logs.ScanExtractor;
import dev.icepilot.core.message.CompactionResult;
import dev.icepilot.core.workload.Scan;
import dev.icepilot.job.Compactor;
import dev.icepilot.job.Rewrites;
import dev.icepilot.job.config.Options;
import dev.icepilot.job.config.Settings;
import dev.icepilot.lake.CachingResolver;
import dev.icepilot.lake.Lake;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The demo's rewrite: the last request is carried out, and the table is measured before and after.
 */
final class DemoRewrite {
  private static final int MEASURED_QUERIES = 200;

  private DemoRewrite() {}

  /** Returns the ids of the requests that now have a result. */
  static Set<String> run(Settings settings, StopSignal stop, Terminal terminal) throws Exception {
    Set<String> handled = new HashSet<>();
    terminal.say("");
    terminal.say("6. Carrying out the last request, as \"icepilot compact\" does");
    try (Lake lake = Lake.connect(settings.catalog());
        Compactor compactor =
            new Compactor(
                settings,
                new Rewrites(settings, lake, false, terminal),
                order -> Optional.empty(),
                false)) {
      double before = rowsShare(settings, lake, terminal);
      do {
        compactor.poll(
            message -> {
              if (message instanceof CompactionResult result && result.requestId() != null) {
                handled.add(result.requestId());
              }
              if (terminal.isJson()
                  || !(message instanceof CompactionResult result
                      && result.status() == CompactionResult.Status.STALE)) {
                terminal.show(message);
              }
            });
      } while (!stop.isRequested() && !compactor.isCaughtUp());
      terminal.say(
          "   Measured on the real files, "
              + MEASURED_QUERIES
              + " new lookups read "
              + Amounts.percent(before)
              + " of rows before, and "
              + Amounts.percent(rowsShare(settings, lake, terminal))
              + " after.");
      terminal.say("");
    }
    return handled;
  }

  private static double rowsShare(Settings settings, Lake lake, Terminal terminal) {
    Random random = new Random(2);
    ScanExtractor extractor = new ScanExtractor(settings.tableNames(), new CachingResolver(lake));
    List<Scan> lookups =
        IntStream.range(0, MEASURED_QUERIES)
            .boxed()
            .flatMap(
                i ->
                    extractor
                        .extract(
                            new LogEntry.Query(
                                "demo", 0, "q" + i, DemoWorkload.LOOKUPS.query(random), ""))
                        .scans()
                        .stream())
            .toList();
    TableView table = lake.view(lookups.get(0).table(), settings.budget()).orElseThrow();
    ScanSet scans = new ScanSet(lookups, table.schema(), settings.get(Options.READER));
    Measurement files = table.measure(scans, terminal);
    return new CostModel(scans, files.facts(), settings.advisor().search().charges())
        .costOf(files.files())
        .rowsShare();
  }
}
