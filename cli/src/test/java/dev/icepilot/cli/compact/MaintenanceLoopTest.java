package dev.icepilot.cli.compact;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Iterables;
import dev.icepilot.api.ProgressListener;
import dev.icepilot.api.message.Message;
import dev.icepilot.api.options.Settings;
import dev.icepilot.job.EmbeddedLiveJob;
import dev.icepilot.job.rewrite.FlinkFileGroupWriter;
import dev.icepilot.lake.LakeCatalog;
import dev.icepilot.lake.RewriteService;
import dev.icepilot.lake.catalog.CatalogSettings;
import dev.icepilot.sandbox.EmbeddedKafka;
import dev.icepilot.sandbox.LocalCatalog;
import dev.icepilot.testing.RandomOrdersTable;
import dev.icepilot.testing.TestingWebhook;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The job and {@code compact} look after tables that nobody queries. */
class MaintenanceLoopTest {
  @TempDir Path folder;

  private static Table fragmented(LocalCatalog catalog, String name) {
    Table table = RandomOrdersTable.create(catalog, name, 10);
    table.updateProperties().set(TableProperties.MAX_SNAPSHOT_AGE_MS, "0").commit();
    IntStream.range(1, 12)
        .forEach(
            file ->
                table
                    .newAppend()
                    .appendFile(RandomOrdersTable.write(table, 10 * file, 10 * file + 10))
                    .commit());
    return table;
  }

  private static String describe(Table table) {
    table.refresh();
    return Iterables.size(table.newScan().planFiles())
        + " files, "
        + Iterables.size(table.snapshots())
        + " snapshots";
  }

  private Settings settings(LocalCatalog catalog, EmbeddedKafka broker, TestingWebhook webhook) {
    Map<String, String> options = new HashMap<>(catalog.options());
    options.putAll(
        Map.of(
            "kafka.bootstrap.servers",
            broker.bootstrapServers(),
            "state.dir",
            folder.resolve("state").toString(),
            "state.checkpoint-interval",
            "1s",
            "maintenance.interval",
            "1s",
            "compact.tables",
            "shop.*",
            "compact.expire-snapshots",
            "shop.expired",
            "notify.webhook",
            webhook.url(),
            "rewrite.parallelism",
            "1"));
    return new Settings(options);
  }

  @Test
  void maintainsEachTableAsFarAsItHasOptedIn() throws Exception {
    try (EmbeddedKafka broker = EmbeddedKafka.start(folder.resolve("kafka"));
        LocalCatalog catalog = new LocalCatalog(folder);
        TestingWebhook webhook = new TestingWebhook()) {
      Table expired = fragmented(catalog, "shop.expired");
      Table compacted = fragmented(catalog, "shop.compacted");
      Table other = fragmented(catalog, "other.orders");
      Table closed = fragmented(catalog, "shop.closed");
      String later =
          LocalDate.now(ZoneOffset.UTC).plusDays(2).getDayOfWeek().name().substring(0, 3);
      closed.updateProperties().set("icepilot.maintenance.windows", later).commit();
      Table broken = fragmented(catalog, "shop.broken");
      Files.writeString(
          Path.of(
              broken
                  .currentSnapshot()
                  .addedDataFiles(broken.io())
                  .iterator()
                  .next()
                  .path()
                  .toString()),
          "damaged");
      Settings settings = settings(catalog, broker, webhook);

      try (EmbeddedLiveJob job = EmbeddedLiveJob.start(settings, ProgressListener.SILENT);
          LakeCatalog lake = LakeCatalog.connect(CatalogSettings.from(settings));
          CompactionWorker worker =
              new CompactionWorker(
                  settings,
                  new RewriteService(
                      settings, lake, FlinkFileGroupWriter::new, false, ProgressListener.SILENT),
                  command -> Optional.empty(),
                  false)) {
        List<Message> results = new ArrayList<>();
        Table health = catalog.catalog().loadTable(TableIdentifier.of("icepilot", "table_health"));
        await()
            .atMost(Duration.ofMinutes(3))
            .pollInSameThread()
            .failFast(job::checkRunning)
            .until(
                () -> {
                  worker.poll(results::add);
                  health.refresh();
                  return results.size() >= 3
                      && !webhook.bodies().isEmpty()
                      && Iterables.size(IcebergGenerics.read(health).build()) >= 7;
                });

        assertThat(describe(expired)).isEqualTo("1 files, 1 snapshots");
        assertThat(describe(compacted)).isEqualTo("1 files, 14 snapshots");
        assertThat(List.of(describe(other), describe(closed)))
            .containsOnly("12 files, 12 snapshots");
        assertThat(IcebergGenerics.read(expired).build())
            .containsExactlyElementsOf(RandomOrdersTable.records(0, 120));
        assertThat(IcebergGenerics.read(health).build())
            .map(row -> row.getField("table_name") + " " + row.getField("worst_finding"))
            .contains(
                "other.orders small-files",
                "shop.expired small-files",
                "shop.expired null",
                "shop.compacted old-snapshots");
        assertThat(webhook.bodies().get(0))
            .contains("Maintenance of shop.broken failed")
            .doesNotContain(folder.toString());
      }
    }
  }
}
