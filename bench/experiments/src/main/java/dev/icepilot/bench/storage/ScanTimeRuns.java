package dev.icepilot.bench.storage;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import dev.icepilot.advisor.cost.ScanWork;
import dev.icepilot.scoring.PmmlScanTimeModel;
import dev.icepilot.training.ScanTimeTrainer;
import dev.icepilot.training.TimedScan;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Times an engine on generated tables under several layouts, to train the scan-time model on. */
public final class ScanTimeRuns {
  /** No benchmark's table has a seed from here on. */
  private static final int FIRST_SEED = 1000;

  private static final int QUERIES = 10;

  private ScanTimeRuns() {}

  /**
   * Times what is not yet timed, writes each run beside the formula's view of it, and trains the
   * engine's model.
   *
   * @param args the checkout, a folder, {@code spark} or Trino's home, the number of tables, and
   *     the folder of the models
   */
  public static void run(List<String> args, PrintStream out)
      throws IOException, InterruptedException {
    List<TimedScan> scans = new ArrayList<>();
    String name;
    try (S3Lake lake = new S3Lake(Path.of(args.get(0)), Path.of(args.get(1)))) {
      QueryTimer timer = new QueryTimer(lake.engine(args.get(2)), lake);
      name = PmmlScanTimeModel.fileName(timer.engine());
      for (int i = 0; i < Integer.parseInt(args.get(3)); i++) {
        RandomDataset table = new RandomDataset(FIRST_SEED + i);
        Dataset data = table.dataset().timedOn(QUERIES);
        // From one large row group to many small ones, by two writers.
        List<String> layouts =
            List.of(
                Contenders.LOADED,
                "sort:" + table.firstColumn() + ":16",
                "icepilot:advisor.min-gain=0",
                "icepilot:cost.storage=local:layout.row-group-sizes=4MB");
        for (String layout : layouts) {
          new Contenders(lake, data).build(layout);
        }
        Map<String, List<Reading>> runs = timer.timeOnce(layouts, data);
        for (String layout : layouts) {
          List<ScanWork> work = new ModelledTable(lake, layout, timer.engine(), data.test()).work();
          Streams.forEachPair(
              work.stream(),
              requireNonNull(runs.get(layout)).stream(),
              (modelled, run) ->
                  scans.add(TimedScan.of(data.table(), modelled, run.taskSeconds())));
        }
      }
    }
    Path runs = Path.of(args.get(4), name + ".csv");
    TimedScan.write(scans, runs);
    // From the file, whose figures are rounded, so that it alone gives the model.
    List<TimedScan> stored = TimedScan.read(runs);
    Files.write(runs.resolveSibling(name + ".pmml"), ScanTimeTrainer.train(stored));
    ScanTimeTrainer.Errors errors = ScanTimeTrainer.crossValidate(stored);
    out.printf(
        Locale.ROOT,
        "%d runs; mean absolute log error on unseen tables: %.3f by the formula, %.3f with the model%n",
        stored.size(),
        errors.formula(),
        errors.withModel());
  }
}
