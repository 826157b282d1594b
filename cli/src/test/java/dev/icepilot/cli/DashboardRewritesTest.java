package dev.icepilot.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.icepilot.api.cost.QueryTimeChange;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.LayoutJson;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.layout.RowOrder;
import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.message.SerializedMessage;
import dev.icepilot.api.message.TableProfile;
import dev.icepilot.api.schema.Column;
import dev.icepilot.dashboard.DashboardServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** Approvals, and what the pages say of rewrites, with the job stopped. */
class DashboardRewritesTest extends WithReviewedOrders {
  @Test
  void anApprovalIsOfWhatWasSeenAndEndsTheJobsOwnRequest() throws Exception {
    try (DashboardServer dashboard = sink.serve(0, "dashboard.actions", "true")) {
      Client client = new Client(dashboard.link());
      String layout = review.at("/layout/id").asText();
      long bytes = review.at("/payback/rewrite_bytes").asLong();
      Map<String, Object> seen =
          Map.of("table", TABLE, "layout_id", layout, "advised_bytes", bytes);
      assertThat(client.json("/api/fleet").at("/totals/pending_rewrites").asInt()).isOne();

      for (Map<String, Object> other :
          List.<Map<String, Object>>of(
              Map.of("table", TABLE, "layout_id", layout, "advised_bytes", bytes / 2),
              Map.of("table", TABLE, "layout_id", layout, "table_uuid", "an-earlier-one"),
              Map.of(
                  "table",
                  TABLE,
                  "layout_id",
                  review.at("/runners_up/0/layout/id").asText(),
                  "advised_bytes",
                  bytes))) {
        assertThat(client.post("/api/rewrites", other).statusCode()).isEqualTo(409);
      }

      Invocation.of("compact", "--pause", "--config", sink.config());
      assertThat(client.finish("/api/rewrites", seen).toString()).contains("failed", "paused");
      assertThat(client.json("/api/fleet").at("/tables/0/status").asText()).isEqualTo("pending");
      Invocation.of("compact", "--resume", "--config", sink.config());
      assertThat(client.finish("/api/rewrites", seen).toString()).contains("done", "rewrote");

      JsonNode fleet = client.json("/api/fleet");
      assertThat(fleet.get("rewrites").findValuesAsText("state")).containsExactly("done", "paused");
      assertThat(fleet.at("/rewrites/0/id")).isEqualTo(review.at("/last_request/request_id"));
      assertThat(fleet.at("/tables/0/status").asText()).isEqualTo("rewritten");
      assertThat(client.post("/api/rewrites", seen).statusCode()).isEqualTo(409);
      assertThat(client.json("/api/table?table=" + TABLE).has("rewritten")).isTrue();
    }
  }

  @Test
  void theOfferOfAnotherSpecIsAChoiceOfItsOwn() throws Exception {
    Table table = sink.catalog().catalog().loadTable(TableIdentifier.parse(TABLE));
    Layout advised = LayoutJson.read(review.get("layout"));
    Layout offered =
        new Layout(
            Partitioning.by(Column.of(table.schema(), 1), "bucket[2]"),
            RowOrder.none(),
            advised.sizes());
    ObjectNode offering = later(1);
    offering
        .putObject("repartition")
        .put("gain", 0.99)
        .put("risk", "its writers may break")
        .<ObjectNode>set("predicted", review.get("predicted"))
        .set("layout", LayoutJson.write(offered));
    sink.add(List.of(SerializedMessage.parse(offering.toString()).orElseThrow()));

    try (DashboardServer dashboard = sink.serve(0, "dashboard.actions", "true");
        Browser browser = new Browser(folder)) {
      assertThat(
              new Client(dashboard.link())
                  .post("/api/rewrites", Map.of("table", TABLE, "layout_id", offered.id()))
                  .body())
          .contains("repartition=true");

      browser
          .open(dashboard.link())
          .shows(TABLE)
          .click(TABLE)
          .shows(
              "Approve rewrite", "Another partition spec", "99% of today", "Its writers may break")
          .click("Repartition…");
      assertThat(browser.count("dialog button:disabled")).isOne();
      browser.isSound("repartition");
      browser.find("dialog input").click();
      browser.click("Rewrite now").shows("Rewrite done");
    }
    table.refresh();
    assertThat(table.spec().isPartitioned()).isTrue();
  }

  @Test
  void historyIsToldRightlyInAnyOrder() throws Exception {
    ObjectNode done = later(2).put("action", "keep");
    done.withObjectProperty("current").put("cost_bytes", 5000);
    done.withObjectProperty("payback").put("scans_per_day", 10);
    done.withObjectProperty("last_request")
        .put("state", "done")
        .put("realised_gain", 0.9999)
        .set("time", done.get("time"));
    ObjectNode elsewhere =
        later(0).put("table", "shop.dropped").put("time", "2026-01-01T00:00:00Z");
    sink.add(
        Stream.of(
                done,
                later(4).put("action", "keep").<ObjectNode>without("last_request"),
                later(3).<ObjectNode>without("last_request"),
                elsewhere)
            .map(json -> SerializedMessage.parse(json.toString()).orElseThrow())
            .toList());

    try (DashboardServer dashboard = sink.serve(0)) {
      Client client = new Client(dashboard.address());
      JsonNode fleet = client.json("/api/fleet?sort=table");

      assertThat(
              client
                  .json("/api/timeline?table=" + TABLE)
                  .get("events")
                  .valueStream()
                  .filter(event -> event.get("type").asText().equals("decision"))
                  .map(event -> event.get("kind").asText()))
          .containsExactly("keep", "rewrite", "keep", "rewrite");
      assertThat(fleet.at("/tables/1/saved_bytes_per_day").asLong())
          .isEqualTo(10 * (review.at("/current/cost_bytes").asLong() - 5000));
      assertThat(fleet.at("/tables/0/status").asText()).isEqualTo("idle");
      assertThat(fleet.at("/tables/0/avoidable_bytes_per_day").asLong()).isZero();
      assertThat(fleet.at("/totals/pending_rewrites").asInt()).isZero();
    }
  }

  @Test
  void adviceOutlivesAStudyThatCannotBeRead() throws Exception {
    sink.add(
        List.of(
            SerializedMessage.of(
                TABLE,
                new TableProfile(
                    REVIEWED.plusSeconds(1),
                    TABLE,
                    null,
                    1,
                    1,
                    1,
                    1,
                    ((Recommendation) MessageJson.readChecked(review.toString()))
                        .evidence()
                        .workload(),
                    new TableProfile.Packed(99, 1, 1, "")))));

    try (DashboardServer dashboard = sink.serve(0)) {
      assertThat(
              new Client(dashboard.address())
                  .json("/api/table?table=" + TABLE)
                  .get("study_problem")
                  .asText())
          .contains("later release");
    }
  }

  @Test
  void aTrialPaysBackAsTheAdviceDoesAtTheTablesOwnCostOfRewriting() throws Exception {
    ObjectNode dearer = later(1);
    dearer
        .withObjectProperty("payback")
        .put("cost_bytes", 10 * review.at("/payback/cost_bytes").asLong());
    sink.add(List.of(SerializedMessage.parse(dearer.toString()).orElseThrow()));

    try (DashboardServer dashboard = sink.serve(0)) {
      assertThat(
              new Client(dashboard.address())
                  .json("/api/what-if?table=" + TABLE)
                  .path("payback_days")
                  .asDouble())
          .isCloseTo(10 * review.at("/payback/payback_days").asDouble(), withinPercentage(1));
    }
  }

  @Test
  void aViewerCannotApproveAndTheHistorySaysWhoDid() throws Exception {
    try (DashboardServer dashboard =
            sink.serve(
                0,
                "dashboard.actions",
                "true",
                "dashboard.viewer-token",
                "the-viewers-token",
                "dashboard.approvers",
                "platform=the-platforms-token, bi=the-token-of-bi-team");
        Browser browser = new Browser(folder)) {
      Map<String, String> advice =
          Map.of("table", TABLE, "layout_id", review.at("/layout/id").asText());
      Client viewer = new Client(dashboard.address() + "/#token=the-viewers-token");
      for (String route : List.of("/api/rewrites", "/api/undo", "/api/verifications")) {
        assertThat(viewer.post(route, advice).statusCode()).isEqualTo(403);
      }
      browser
          .open(dashboard.address() + "/#/table?table=" + TABLE)
          .shows("Sign in")
          .tabTo("token")
          .press("the-viewers-token", Keys.ENTER)
          .shows("Viewer", "Sort by");
      assertThat(browser.text()).doesNotContain("Approve");

      browser
          .click("Sign out")
          .shows("Sign in")
          .tabTo("token")
          .press("the-token-of-bi-team", Keys.ENTER)
          .click("Approve rewrite…")
          .shows("Prediction", "average query", "Slower", "Writers");
      browser
          .click("Rewrite now")
          .shows("Rewritten", "approved with the token “bi”")
          .click("Undo…")
          .shows("Restores", "sort order")
          .keepPicture("undo");
      browser.click("Undo now").shows("Undone");
      assertThat(orders().sortOrder().isUnsorted()).isTrue();
      assertThat(
              viewer
                  .json("/api/state?table=" + TABLE)
                  .get("rewrites")
                  .findValuesAsText("approved_by"))
          .containsExactly("bi", "bi");
    }
  }

  @Test
  void anApprovalThatAStopCutShortIsFailedAtTheNextStart() throws Exception {
    Recommendation advice = (Recommendation) MessageJson.readChecked(review.toString());
    sink.add(
        List.of(
            SerializedMessage.of(
                TABLE,
                new CompactionRequest(
                    "cut-short",
                    Instant.now(),
                    TABLE,
                    advice.tableUuid(),
                    advice.id(),
                    1,
                    "all",
                    1000,
                    advice.layout(),
                    null,
                    null,
                    null,
                    null,
                    null,
                    null,
                    new CompactionRequest.Approval("bi", null, null, null)))));

    try (DashboardServer dashboard = sink.serve(0, "dashboard.actions", "true")) {
      assertThat(
              new Client(dashboard.link())
                  .json("/api/state?table=" + TABLE)
                  .at("/state/summary")
                  .asText())
          .contains("“bi”", "failed", "the dashboard was stopped");
    }
    assertThat(Invocation.of("status", "--config", sink.config()).out())
        .contains(TABLE + ": FAILED");
  }

  @Test
  void realQueriesAreChartedBesideThePrediction() throws Exception {
    Path advice = Files.writeString(folder.resolve("advice.json"), review.toString());
    assertThat(Invocation.of("apply", advice, "--config", sink.config()).status()).isZero();
    ObjectNode after =
        later(1).put("snapshot_id", orders().currentSnapshot().snapshotId()).put("action", "keep");
    after
        .withObjectProperty("evidence")
        .set(
            "since_rewrite",
            MessageJson.treeOf(
                new QueryTimeChange("task_time", 40, 30, 0.75, 0.05, 3.2, Instant.now())));
    add(after);

    try (DashboardServer dashboard = sink.serve(0);
        Browser browser = new Browser(folder)) {
      browser
          .open(dashboard.address() + "/#/table?table=" + TABLE)
          .shows(
              "Keep", "What the last rewrite brought", "75% less", "40 scans before", "Predicted")
          .isSound("outcome");
      assertThat(browser.find(".chart").getAttribute("aria-label"))
          .startsWith("Real queries: 3.2 s before, 800 ms after; Predicted: 3.2 s before, ");
    }
  }
}
