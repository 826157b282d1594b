package dev.icepilot.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.icepilot.api.ProgressListener;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.api.options.ConfigFile;
import dev.icepilot.api.options.Settings;
import dev.icepilot.cli.compact.CompactionWorker;
import dev.icepilot.dashboard.DashboardServer;
import dev.icepilot.job.EmbeddedLiveJob;
import dev.icepilot.job.rewrite.FlinkFileGroupWriter;
import dev.icepilot.lake.LakeCatalog;
import dev.icepilot.lake.RewriteService;
import dev.icepilot.lake.catalog.CatalogSettings;
import dev.icepilot.lake.metadata.StoredLayout;
import dev.icepilot.lake.sink.SinkTable;
import dev.icepilot.lake.sink.SinkTableClient;
import dev.icepilot.lake.snapshot.LiveFiles;
import dev.icepilot.lake.snapshot.SnapshotManifests;
import dev.icepilot.sandbox.EmbeddedKafka;
import dev.icepilot.sandbox.LocalCatalog;
import dev.icepilot.testing.RandomOrdersTable;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Plays a random history on one table, with the job and {@code compact} running. After each step,
 * all views must agree with each other and with the table's snapshots. {@code -Dhistories=N} plays
 * more.
 */
class RandomHistoryTest {
  private static final String TABLE = "shop.orders";

  private enum Step {
    REVIEW,
    COMPACT,
    APPROVE_ADVICE,
    APPROVE_OTHER,
    FAIL,
    LOSE_RECORD,
    RESTART,
    UNDO,
    APPEND
  }

  @TempDir Path folder;
  private final Map<String, String> options = new HashMap<>();
  private Path config;
  private Table table;
  private SinkTableClient store;
  private CompactionWorker worker;
  private DashboardServer dashboard;
  private Client client;
  private Random random;
  private int queries;

  static IntStream seeds() {
    return IntStream.rangeClosed(1, Integer.getInteger("histories", 1));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void allViewsAgreeWithTheSnapshots(int seed) throws Exception {
    random = new Random(seed);
    try (EmbeddedKafka broker = EmbeddedKafka.start(folder.resolve("kafka"));
        LocalCatalog catalog = new LocalCatalog(folder)) {
      table = RandomOrdersTable.create(catalog, TABLE, 3000);
      Settings settings = configure(catalog, broker);
      store = new SinkTableClient(catalog.catalog(), settings);
      try (EmbeddedLiveJob job = EmbeddedLiveJob.start(settings, ProgressListener.SILENT);
          LakeCatalog lake = LakeCatalog.connect(CatalogSettings.from(settings));
          CompactionWorker compact =
              new CompactionWorker(
                  settings,
                  new RewriteService(
                      settings, lake, FlinkFileGroupWriter::new, false, ProgressListener.SILENT),
                  command -> Optional.empty(),
                  false)) {
        worker = compact;
        restart();
        List<Step> steps = new ArrayList<>(List.of(Step.values()));
        steps.addAll(
            List.of(
                Step.REVIEW, Step.REVIEW, Step.COMPACT, Step.APPROVE_ADVICE, Step.APPROVE_OTHER));
        Collections.shuffle(steps, random);
        steps.add(0, Step.REVIEW);
        for (int i = 0; i < steps.size(); i++) {
          take(steps.get(i));
          String history = steps.subList(0, i + 1).toString();
          // The job goes on between two requests, so views may differ for a moment.
          await(history)
              .atMost(Duration.ofSeconds(45))
              .pollDelay(Duration.ZERO)
              .pollInSameThread()
              .failFast(job::checkRunning)
              .untilAsserted(this::assertViewsAgree);
        }
        assertThat(rewritesInSnapshots()).hasSizeGreaterThan(1);
      } finally {
        dashboard.close();
      }
    }
  }

  private Settings configure(LocalCatalog catalog, EmbeddedKafka broker) throws IOException {
    options.putAll(catalog.options());
    options.putAll(
        Splitter.on(' ')
            .withKeyValueSeparator('=')
            .split(
                "workload.default-namespace=shop layout.objective=rows layout.row-group-rows=100 layout.repartition=false compact.tables=* advisor.interval=1s"
                    + " advisor.min-scans=20 advisor.cool-down=0 workload.lateness=0 workload.idle-timeout=500ms state.checkpoint-interval=1s rewrite.parallelism=1 dashboard.actions=true dashboard.refresh=300ms maintenance.small-file-size=1"));
    options.put("kafka.bootstrap.servers", broker.bootstrapServers());
    options.put("state.dir", folder.resolve("state").toString());
    config = Files.writeString(folder.resolve("icepilot.yaml"), ConfigFile.write(options));
    return new Settings(options);
  }

  private void take(Step step) throws Exception {
    switch (step) {
      case REVIEW -> review();
      case COMPACT ->
          await()
              .atMost(Duration.ofMinutes(2))
              .pollInSameThread()
              .until(
                  () -> {
                    worker.poll(result -> {});
                    return worker.isCaughtUp();
                  });
      case APPROVE_ADVICE -> approve("");
      case APPROVE_OTHER -> approve(otherLayout());
      case FAIL -> {
        Path file = Path.of(LiveFiles.of(table.newScan()).get(0).file().path().toString());
        Path hidden = Files.move(file, folder.resolve("hidden"));
        approve(otherLayout());
        Files.move(hidden, file);
      }
      case LOSE_RECORD -> {
        approve(otherLayout());
        dashboard.close();
        store
            .find(SinkTable.RESULTS)
            .ifPresent(
                results ->
                    Streams.findLast(SinkTableClient.slices(results).stream())
                        .ifPresent(
                            last -> results.newDelete().deleteFile(last.task().file()).commit()));
        dashboard = null;
        restart();
      }
      case RESTART -> restart();
      case UNDO -> {
        if (client.json("/api/state?table=" + TABLE).at("/state/can_undo").asBoolean()) {
          assertThat(client.finish("/api/undo", Map.of("table", TABLE)).get("state").asText())
              .isEqualTo("done");
        }
      }
      case APPEND ->
          table.newAppend().appendFile(RandomOrdersTable.write(table, 3000, 3100)).commit();
    }
  }

  private void restart() {
    if (dashboard != null) {
      dashboard.close();
    }
    dashboard =
        DashboardServer.start(
            new Settings(options), FlinkFileGroupWriter::new, 0, ProgressListener.SILENT);
    client = new Client(dashboard.link());
  }

  private void review() throws Exception {
    String column = random.nextBoolean() ? "customer" : "product";
    Instant sent = Instant.now();
    Path log =
        Files.write(
            folder.resolve("queries.sql"),
            IntStream.range(0, 60)
                .mapToObj(
                    i -> "SELECT id FROM orders WHERE " + column + " = " + 37 * queries++ + ";")
                .toList());
    assertThat(Invocation.of("send", log, "--config", config).status()).isZero();
    Browser.eventually(
        () ->
            assertThat(
                    Instant.parse(
                        client
                            .json("/api/fleet")
                            .at("/tables/0/reviewed")
                            .asText("1970-01-01T00:00:00Z")))
                .isAfter(sent));
  }

  private String otherLayout() {
    return "&columns="
        + List.of("id", "note", "customer", "product").get(random.nextInt(4))
        + (random.nextInt(3) == 0 ? "&partitions=" + Client.encoded("bucket[2]:id") : "");
  }

  /** As the page does it. Where that would have no button, nothing happens. */
  private void approve(String layout) throws Exception {
    HttpResponse<String> tried = client.get("/api/what-if?table=" + TABLE + layout);
    JsonNode outcome = MessageJson.tree(tried.body());
    if (tried.statusCode() == 200 && !outcome.get("in_place").asBoolean()) {
      Map<String, Object> fields =
          new HashMap<>(
              Map.of(
                  "table",
                  TABLE,
                  "layout_id",
                  outcome.get("layout_id"),
                  "repartition",
                  outcome.get("repartitions")));
      outcome
          .get("choice")
          .properties()
          .forEach(field -> fields.put(field.getKey(), field.getValue()));
      // A newer review may have replaced the layout meanwhile.
      if (client.post("/api/rewrites", fields).statusCode() == 202) {
        Browser.eventually(
            () ->
                assertThat(client.json("/api/tasks?table=" + TABLE).at("/tasks/0/state").asText())
                    .isIn("done", "failed"));
      }
    }
  }

  /** The layout of each, the oldest first. */
  private List<String> rewritesInSnapshots() {
    table.refresh();
    Map<String, String> layouts = new LinkedHashMap<>();
    for (Snapshot snapshot : table.snapshots()) {
      String request = snapshot.summary().get(SnapshotManifests.REQUEST_KEY);
      if (request != null
          && !request.startsWith(CompactionRequest.UNDO)
          && !request.startsWith(CompactionRequest.MAINTENANCE)) {
        layouts.put(request, snapshot.summary().get(StoredLayout.PROPERTY));
      }
    }
    return List.copyOf(layouts.values());
  }

  private void assertViewsAgree() throws Exception {
    String of = "?table=" + TABLE;
    JsonNode overview = client.json("/api/state" + of);
    JsonNode state = overview.get("state");
    JsonNode page = client.json("/api/table" + of);
    JsonNode timeline = client.json("/api/timeline" + of);
    JsonNode fleet = client.json("/api/fleet");
    assertThat(List.of(page.get("state"), timeline.get("state"))).containsOnly(state);
    assertThat(fleet.at("/tables/0/status")).isEqualTo(state.get("status"));
    assertThat(state.get("status").asText()).as(overview.toString()).isNotEqualTo("running");
    JsonNode printed = Invocation.of("status", "--json", "--config", config).messages().get(0);
    assertThat(List.of(printed.get("status"), printed.get("summary")))
        .containsExactly(state.get("status"), state.get("summary"));

    List<String> real = rewritesInSnapshots();
    assertThat(
            Lists.reverse(
                overview
                    .get("rewrites")
                    .valueStream()
                    .filter(
                        one ->
                            one.get("kind").asText().equals("rewrite")
                                && one.get("state").asText().equals("done"))
                    .map(one -> one.path("layout_id").asText())
                    .toList()))
        .as(overview.toString())
        .isEqualTo(real);
    long events =
        timeline
            .get("events")
            .valueStream()
            .filter(
                one ->
                    one.get("type").asText().equals("rewrite")
                        && one.get("kind").asText().equals("done"))
            .count();
    assertThat(
            List.of(
                events,
                state.get("rewrites").asLong(),
                fleet.at("/tables/0/rewrites").asLong(),
                fleet.at("/totals/finished_rewrites").asLong()))
        .containsOnly((long) real.size());

    Optional<Layout> declared = StoredLayout.of(table).map(StoredLayout::layout);
    assertThat(state.get("can_undo").asBoolean()).isEqualTo(declared.isPresent());
    declared
        .filter(unused -> state.get("outdated").asBoolean())
        .ifPresent(
            layout ->
                assertThat(List.of(page.get("today").asText(), state.path("layout").asText()))
                    .containsOnly(layout.describe()));
    assertThat(page.get("exports").isEmpty()).isEqualTo(state.get("outdated").asBoolean());
    if (page.has("study")) {
      JsonNode unpartitioned = client.json("/api/what-if" + of + "&columns=id");
      assertThat(unpartitioned.get("repartitions").asBoolean())
          .isEqualTo(table.spec().isPartitioned());
      assertThat(
              List.of(unpartitioned.get("today"), client.json("/api/row-groups" + of).get("today")))
          .containsOnly(page.get("today"));
    }
  }
}
