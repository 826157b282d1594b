package dev.icepilot.job.rewrite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icepilot.advisor.workload.Workload;
import dev.icepilot.api.ProgressListener;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.layout.RowOrder;
import dev.icepilot.api.layout.TargetSizes;
import dev.icepilot.api.options.Settings;
import dev.icepilot.api.scan.Scan;
import dev.icepilot.lake.LakeCatalog;
import dev.icepilot.lake.catalog.CatalogSettings;
import dev.icepilot.lake.rewrite.plan.RewriteCommand;
import dev.icepilot.lake.verify.ShadowTableBenchmark;
import dev.icepilot.logs.ScanExtractor;
import dev.icepilot.logs.entry.LogEntry;
import dev.icepilot.logs.plan.TableNameRules;
import dev.icepilot.testing.RandomOrdersTable;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@code compact --verify} lets through. */
class VerificationGateTest extends WithRewrites {
  @ParameterizedTest
  @CsvSource({"20, cost, true", "20, rows, false", "1, cost, false"})
  void fewerFilesPassForTheTimeThatTheySave(int files, String objective, boolean passes) {
    Table table =
        catalog.create("shop.orders", RandomOrdersTable.SCHEMA, PartitionSpec.unpartitioned());
    AppendFiles append = table.newAppend();
    IntStream.range(0, files)
        .forEach(
            file ->
                append.appendFile(RandomOrdersTable.write(table, 100L * file, 100L * file + 100)));
    append.commit();
    options.putAll(catalog.options());
    options.putAll(Map.of("cost.storage", "s3", "layout.objective", objective));
    Settings settings = new Settings(options);
    Layout packed =
        new Layout(Partitioning.NONE, RowOrder.none(), new TargetSizes(5 << 20, 1 << 20, 10_000));

    try (LakeCatalog lake = LakeCatalog.connect(CatalogSettings.from(settings))) {
      List<Scan> scans =
          new ScanExtractor(TableNameRules.from(settings), lake)
              .extract(new LogEntry.Query("q", 0, "q", "SELECT max(note) FROM orders", "shop"))
              .scans();
      ShadowTableBenchmark gate =
          new ShadowTableBenchmark(
              settings,
              lake,
              FlinkFileGroupWriter::new,
              Map.of(scans.get(0).table(), Workload.EMPTY.plus(scans, 10)),
              ProgressListener.SILENT);

      assertThat(
              gate.objection(
                      new RewriteCommand(
                          "request", Instant.now(), "shop.orders", null, null, packed))
                  .isEmpty())
          .isEqualTo(passes);
    }
  }
}
