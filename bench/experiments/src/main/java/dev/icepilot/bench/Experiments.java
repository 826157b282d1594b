package dev.icepilot.bench;

import dev.icepilot.bench.cluster.Rig;
import dev.icepilot.bench.drift.DriftBench;
import dev.icepilot.bench.maintenance.MaintenanceBench;
import dev.icepilot.bench.pruning.PruningBench;
import dev.icepilot.bench.storage.PredictedGains;
import dev.icepilot.bench.storage.ScanTimeRuns;
import dev.icepilot.bench.storage.StorageBench;
import dev.icepilot.bench.tpc.TpcBench;
import dev.icepilot.bench.twins.TwinBench;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** Runs one experiment. The scripts in {@code bench} give the arguments. */
public final class Experiments {
  private Experiments() {}

  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "routes" ->
          Routes.run(
              Path.of(args[1]), Arrays.stream(args).skip(2).map(Path::of).toList(), System.out);
      case "ingestion" ->
          Ingestion.run(
              Path.of(args[1]),
              Path.of(args[2]),
              Arrays.stream(args).skip(3).map(Path::of).toList(),
              System.out);
      case "drift" ->
          DriftBench.run(
              Path.of(args[1]),
              Integer.parseInt(args[2]),
              Integer.parseInt(args[3]),
              Arrays.stream(args).skip(4).toList(),
              System.out);
      case "cluster" ->
          Rig.run(
              Path.of(args[1]),
              Path.of(args[2]),
              Path.of(args[3]),
              Arrays.stream(args).skip(4).toList(),
              System.out);
      case "maintenance" ->
          MaintenanceBench.run(
              Path.of(args[1]),
              Path.of(args[2]),
              Path.of(args[3]),
              Arrays.stream(args).skip(4).toList(),
              System.out);
      case "tpc" -> TpcBench.run(Arrays.stream(args).skip(1).toList(), System.out, System.err);
      case "storage" -> StorageBench.run(Arrays.stream(args).skip(1).toList(), System.out);
      case "scan-times" -> ScanTimeRuns.run(Arrays.stream(args).skip(1).toList(), System.out);
      case "gains" -> PredictedGains.run(Arrays.stream(args).skip(1).toList(), System.out);
      case "twins" -> {
        List<String> parts = Arrays.stream(args).skip(3).toList();
        if (!TwinBench.run(Path.of(args[1]), Path.of(args[2]), parts, System.out)) {
          System.exit(1);
        }
      }
      case "fleet-sink" -> FleetSink.run(Path.of(args[1]), Path.of(args[2]));
      case "pruning" -> PruningBench.run(Path.of(args[1]), Path.of(args[2]), args[3], System.out);
      case "stage" -> Stage.run(Path.of(args[1]));
      case "searches" -> Searches.run(Integer.parseInt(args[1]), System.out);
      case "predictions" ->
          Predictions.run(Path.of(args[1]), Integer.parseInt(args[2]), System.out);
      case "rescoring" ->
          Rescoring.run(Path.of(args[1]), Path.of(args[2]), Path.of(args[3]), System.out);
      case "figure1" -> FigureOne.run(Path.of(args[1]), System.out);
      default -> throw new IllegalArgumentException("no such experiment: " + args[0]);
    }
    System.exit(0);
  }
}
