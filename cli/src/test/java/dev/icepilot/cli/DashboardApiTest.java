package dev.icepilot.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.api.message.MessageType;
import dev.icepilot.api.message.SerializedMessage;
import dev.icepilot.dashboard.DashboardServer;
import dev.icepilot.lake.sink.SinkTable;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DashboardApiTest {
  @TempDir static Path folder;
  private static ShopSink sink;
  private static DashboardServer dashboard;
  private static Client client;

  @BeforeAll
  static void serve() throws IOException {
    sink = new ShopSink(folder.resolve("lake")).fill();
    dashboard = sink.serve(0, "privacy.mask-values", "false");
    client = new Client(dashboard.link());
  }

  @AfterAll
  static void close() {
    dashboard.close();
    sink.close();
  }

  @Test
  void theTimelineFollowsTheShift() throws Exception {
    JsonNode timeline = client.json("/api/timeline?table=shop.orders");

    Map<String, JsonNode> shares =
        timeline
            .get("filters")
            .valueStream()
            .collect(Collectors.toMap(one -> one.get("column").asText(), one -> one.get("shares")));
    assertThat(shares.get("customer").get(0).asDouble()).isOne();
    assertThat(Iterables.getLast(shares.get("customer")).asDouble()).isZero();
    assertThat(Iterables.getLast(shares.get("product")).asDouble()).isOne();
    assertThat(Lists.reverse(timeline.get("events").findValuesAsText("type")))
        .containsSubsequence("decision", "request", "drift");
  }

  @ParameterizedTest
  @CsvSource({
    "columns=product, 0.01, 0.06",
    "order=zorder&columns=product&columns=customer, 0.06, 0.5",
    "order=tree&columns=product&columns=customer, 0.01, 0.08",
    "order=predicate-bits&columns=product, 0.5, 1",
    "partitions=bucket%5B4%5D:product&order=none&row_group_bytes=1048576, 0.2, 0.3",
    "columns=customer&row_group_bytes=16384, 0.9, 1"
  })
  void aPredictionIsWhatTheLayoutCanSkip(String choice, double least, double most)
      throws Exception {
    assertThat(
            client
                .json("/api/what-if?table=shop.orders&" + choice)
                .at("/prediction/predicted/rows_share")
                .asDouble())
        .isBetween(least, most);
  }

  @Test
  void aRowGroupIsReadWhereItMeetsTheQuerysRange() throws Exception {
    JsonNode picture =
        client
            .json("/api/row-groups?table=shop.orders&columns=product&x=product&y=customer")
            .get("picture");

    JsonNode range = picture.at("/x/ranges/0");
    List<JsonNode> boxes = picture.at("/proposed/rectangles").valueStream().toList();
    assertThat(boxes).hasSizeBetween(40, 60);
    assertThat(boxes.stream().filter(box -> box.get("read").asBoolean()))
        .hasSizeBetween(1, 2)
        .allSatisfy(
            box -> {
              assertThat(box.at("/x/0").asDouble()).isLessThanOrEqualTo(range.get(1).asDouble());
              assertThat(box.at("/x/1").asDouble()).isGreaterThanOrEqualTo(range.get(0).asDouble());
            });
  }

  @Test
  void aVerificationMeasuresWhatWasPredictedAndLeavesTheTableAlone() throws Exception {
    Table orders = sink.catalog().catalog().loadTable(TableIdentifier.parse("shop.orders"));
    long snapshot = orders.currentSnapshot().snapshotId();

    assertThat(
            client
                .post(
                    "/api/verifications",
                    Map.of("table", "shop.orders", "columns", List.of("product")))
                .statusCode())
        .isEqualTo(202);

    Browser.eventually(
        () ->
            assertThat(client.json("/api/tasks?table=shop.orders").at("/tasks/0/state").asText())
                .isIn("done", "failed"));
    JsonNode trial = client.json("/api/table?table=shop.orders").at("/verifications/0");
    assertThat(trial.path("layout").asText())
        .as(client.get("/api/tasks?table=shop.orders").body())
        .contains("linear(product)");
    assertThat(trial.get("measured_rows_share").asDouble())
        .isCloseTo(trial.get("predicted_rows_share").asDouble(), within(0.01));
    orders.refresh();
    assertThat(orders.currentSnapshot().snapshotId()).isEqualTo(snapshot);
  }

  @ParameterizedTest
  @CsvSource({
    "table, 400, the parameter table is missing",
    "table?table=no.such, 404, no.such",
    "fleet?sort=colour, 400, sort must be one of",
    "fleet?limit=-1, 400, limit must be a whole number",
    "what-if?table=shop.orders&columns=nope, 400, nope",
    "what-if?table=shop.orders&order=spiral&columns=id, 400, spiral",
    "what-if?table=shop.orders&partitions=month:note, 400, note",
    "what-if?table=shop.orders&partitions=identity:id, 400, too many",
    "what-if?table=shop.orders&file_bytes=2048&row_group_bytes=4096, 400, larger than its file",
    "what-if?table=shop.orders&layout_id=gone, 409, look again",
    "row-groups?table=shop.orders&query=999, 400, query must be",
    "nothing, 404, nothing"
  })
  void aMistakeIsNamed(String route, int status, String words) throws Exception {
    HttpResponse<String> response = client.get("/api/" + route);

    assertThat(response.statusCode()).isEqualTo(status);
    assertThat(MessageJson.tree(response.body()).get("error").asText()).contains(words);
  }

  @Test
  void aNameIsNoFormulaInADownload() throws Exception {
    assertThat(client.get("/api/fleet.csv?sort=table").body().lines())
        .satisfiesExactly(
            line -> assertThat(line).startsWith("table,status,avoidable_bytes_per_day,"),
            line -> assertThat(line).startsWith("\"'" + ShopSink.ODD_TABLE + "\","),
            line -> assertThat(line).startsWith("\"shop.orders\","));
  }

  @ParameterizedTest
  @ValueSource(strings = {"table", "row-groups", "what-if"})
  void maskingLeavesNoLiteralAndNoSampledValue(String route) throws Exception {
    String path = "/api/" + route + "?table=" + Client.encoded(ShopSink.ODD_TABLE);
    try (DashboardServer masked = sink.serve(0)) {
      assertThat(client.json(path).toString()).contains("secret", ShopSink.SECRET_NUMBER);
      assertThat(new Client(masked.address()).json(path).toString())
          .contains("amount IN (?, ?)")
          .doesNotContain("secret", ShopSink.SECRET_NUMBER);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"advise", "scans"})
  void commandsMaskToo(String command) throws IOException {
    Path log =
        Files.write(folder.resolve("short.jsonl"), Files.readAllLines(sink.log()).subList(0, 100));

    Invocation run =
        Invocation.of(
            command, "--config", sink.config(), "--workload", log, "-Dprivacy.mask-values=true");

    assertThat(run.out() + run.err())
        .contains("amount IN (?")
        .doesNotContain("secret", ShopSink.SECRET_NUMBER);
  }

  @Test
  void soDoesTheErrorForALogOfWhichNothingParses() throws IOException {
    Path log =
        Files.writeString(
            folder.resolve("bad.sql"), "SELECT 1 FROM orders WHERE note IN 'secret';");
    Invocation run =
        Invocation.of(
            "advise", "--config", sink.config(), "--workload", log, "-Dprivacy.mask-values=true");

    assertThat(run.err()).contains("does not parse").doesNotContain("secret");
  }

  @Test
  void fiveThousandTablesAreSearchedSortedAndPaged() throws Exception {
    ObjectNode review =
        (ObjectNode) client.json("/api/table?table=shop.orders").get("recommendation");
    List<SerializedMessage> reviews = new ArrayList<>();
    for (int i = 0; i < 5000; i++) {
      review
          .put("table", "zone" + i % 10 + ".t" + i)
          .withObjectProperty("payback")
          .put("saving_bytes_per_day", i);
      reviews.add(envelope(review));
    }
    try (ShopSink many = new ShopSink(folder.resolve("many")).add(reviews);
        DashboardServer fleet = many.serve(0)) {
      Client wide = new Client(fleet.address());

      JsonNode first = wide.json("/api/fleet");
      JsonNode found = wide.json("/api/fleet?q=ZONE3+t49&order=asc&offset=1&limit=2");

      assertThat(first.at("/totals/avoidable_bytes_per_day").asLong()).isEqualTo(4999L * 5000 / 2);
      assertThat(first.get("tables").findValuesAsText("table"))
          .hasSize(50)
          .startsWith("zone9.t4999", "zone8.t4998");
      assertThat(found.get("matching").asInt()).isEqualTo(11);
      assertThat(found.get("tables").findValuesAsText("table"))
          .containsExactly("zone3.t4903", "zone3.t4913");
    }
  }

  @Test
  void aSinkOfAnEarlierReleaseIsShownAndThenGainsTheNewColumns() throws Exception {
    JsonNode review = client.json("/api/table?table=shop.orders").get("recommendation");
    try (ShopSink old = new ShopSink(folder.resolve("old"))) {
      List<SinkTable.Field> fields = SinkTable.RECOMMENDATIONS.fields();
      int released = fields.stream().map(SinkTable.Field::name).toList().indexOf("message") + 1;
      old.store()
          .append(
              new SinkTable(
                  "recommendations", MessageType.RECOMMENDATION, "", fields.subList(0, released)),
              List.of(envelope(review.deepCopy())));
      try (DashboardServer shown = old.serve(0, "privacy.mask-values", "false")) {
        Client reader = new Client(shown.link());
        assertThat(reader.json("/api/table?table=shop.orders").get("recommendation"))
            .isEqualTo(review);
        assertThat(reader.get("/api/what-if?table=shop.orders").body()).contains("no study yet");

        old.store().createTables();
        shown.refresh();

        assertThat(old.store().find(SinkTable.RECOMMENDATIONS).orElseThrow().schema().columns())
            .hasSameSizeAs(fields);
        assertThat(reader.json("/api/table?table=shop.orders").get("recommendation"))
            .isEqualTo(review);
      }
    }
  }

  private static SerializedMessage envelope(ObjectNode review) {
    return SerializedMessage.parse(review.put("type", "recommendation").toString()).orElseThrow();
  }
}
