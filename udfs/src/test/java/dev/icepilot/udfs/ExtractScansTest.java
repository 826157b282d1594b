package dev.icepilot.udfs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.icepilot.core.logs.LogEntry;
import dev.icepilot.core.logs.ScanExtractor;
import dev.icepilot.core.logs.TableNames;
import dev.icepilot.core.reads.QueryReads;
import dev.icepilot.core.workload.Weighting;
import dev.icepilot.lake.CatalogSettings;
import dev.icepilot.sandbox.LocalCatalog;
import dev.icepilot.sandbox.RandomOrders;
import dev.icepilot.udfs.state.StoredType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.apache.flink.streaming.api.operators.ProcessOperator;
import org.apache.flink.streaming.util.OneInputStreamOperatorTestHarness;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExtractScansTest {
  @TempDir Path folder;

  @Test
  void waitsForACatalogThatIsAway() throws Exception {
    try (LocalCatalog catalog = new LocalCatalog(folder.resolve("lake"))) {
      RandomOrders.create(catalog, "shop.orders", 1);
      ExtractScans function = ofShop(catalog);
      Files.move(folder.resolve("lake"), folder.resolve("away"));
      try (var operator =
          new OneInputStreamOperatorTestHarness<>(new ProcessOperator<>(function))) {
        operator.setup(StoredType.SCAN.serializer());
        operator.open();
        FutureTask<Boolean> task =
            new FutureTask<>(
                () -> {
                  operator.processElement(
                      new LogEntry.Query("here", 0, "q", "SELECT * FROM orders", ""), 0);
                  return true;
                });
        Thread thread = new Thread(task);
        thread.start();
        await()
            .atMost(Duration.ofMinutes(1))
            .until(() -> thread.getState() == Thread.State.TIMED_WAITING);

        Files.move(folder.resolve("away"), folder.resolve("lake"));

        assertThat(task).succeedsWithin(Duration.ofMinutes(1));
        assertThat(operator.extractOutputValues()).hasSize(1);
        assertThat(operator.getSideOutput(ExtractScans.DEAD_LETTERS)).isNull();
      }
    }
  }

  static ExtractScans ofShop(LocalCatalog catalog) {
    return new ExtractScans(
        new CatalogSettings(LocalCatalog.NAME, catalog.properties()),
        new ScanExtractor.Settings(
            new TableNames("shop", List.of(), List.of("*"), List.of()),
            Weighting.COUNT,
            QueryReads.Defaults.STANDARD),
        Pace.LIVE);
  }
}
