package dev.icepilot.bench;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.icepilot.core.Progress;
import dev.icepilot.core.decide.Advisor;
import dev.icepilot.core.decide.Review;
import dev.icepilot.core.message.Envelope;
import dev.icepilot.core.message.MessageJson;
import dev.icepilot.core.message.MessageType;
import dev.icepilot.core.workload.Workload;
import dev.icepilot.job.SinkStore;
import dev.icepilot.job.SinkTable;
import dev.icepilot.job.config.ConfigFile;
import dev.icepilot.job.config.DashboardOptions;
import dev.icepilot.job.config.Settings;
import dev.icepilot.sandbox.TpchTables;
import dev.icepilot.scoring.PmmlModel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Reviews TPC-H lineitem, and fills sink tables with a day's hourly copies for a whole fleet. */
final class FleetSink {
  private static final int TABLES = 5000;
  private static final int HOURS = 24;
  private static final String TABLE = "tpch.lineitem";

  private FleetSink() {}

  /** Leaves the options for a dashboard in the folder, as icepilot.yaml. */
  static void run(Path folder, Path queries) throws IOException {
    try (Workshop shop = new Workshop(folder)) {
      TpchTables.load(shop.catalog(), "lineitem", 1, 11, 7700);
      Settings settings = shop.settings(Map.of());
      Workload workload = Workshop.workload(shop.lake(), settings, queries);
      Instant now = Instant.now();
      Review review =
          new Advisor(
                  settings.advisor(),
                  PmmlModel.load(settings.model()),
                  settings.get(DashboardOptions.STUDY_VALUES))
              .review(
                  shop.view(TABLE, settings),
                  new Advisor.Input(
                      now.toEpochMilli(), workload, Optional.empty(), Optional.empty()),
                  Progress.SILENT);
      SinkStore store = new SinkStore(shop.catalog().catalog(), settings);
      for (SinkTable sink :
          List.of(SinkTable.RECOMMENDATIONS, SinkTable.PROFILES, SinkTable.FILTERS)) {
        Envelope real =
            Envelope.of(
                TABLE,
                sink.type() == MessageType.PROFILE ? review.profile() : review.recommendation());
        store.append(sink, List.of(real));
        ObjectNode copy = ((ObjectNode) MessageJson.tree(real.json())).without("study");
        for (int hour = HOURS; hour > 0; hour--) {
          copy.put("time", now.minus(Duration.ofHours(hour)).toString());
          store.append(
              sink,
              IntStream.range(0, TABLES)
                  .mapToObj(i -> "zone" + i % 50 + ".table" + i)
                  .map(name -> new Envelope(sink.type(), name, copy.put("table", name).toString()))
                  .toList());
        }
      }
      Files.writeString(
          folder.resolve("icepilot.yaml"), ConfigFile.write(shop.catalog().options()));
    }
  }
}
