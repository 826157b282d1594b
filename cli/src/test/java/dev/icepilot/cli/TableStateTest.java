package dev.icepilot.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.message.SerializedMessage;
import dev.icepilot.dashboard.DashboardServer;
import dev.icepilot.lake.metadata.StoredLayout;
import dev.icepilot.lake.snapshot.LiveFiles;
import dev.icepilot.lake.snapshot.SnapshotManifests;
import dev.icepilot.testing.RandomOrdersTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A table's state where something other than the dashboard has changed it, or was cut short. */
class TableStateTest extends WithReviewedOrders {
  private DashboardServer dashboard;
  private Client client;

  @BeforeEach
  void serve() {
    dashboard = sink.serve(0, "dashboard.actions", "true");
    client = new Client(dashboard.link());
  }

  @AfterEach
  void stop() {
    dashboard.close();
  }

  private JsonNode state() throws Exception {
    dashboard.refresh();
    return client.json("/api/state?table=" + TABLE).get("state");
  }

  private void apply() throws IOException {
    assertThat(
            Invocation.of(
                    "apply",
                    Files.writeString(folder.resolve("advice.json"), review.toString()),
                    "--config",
                    sink.config())
                .status())
        .isZero();
  }

  @Test
  void whatWasShownBeforeAChangeOfSpecIsNotApproved() throws Exception {
    String layout = review.at("/layout/id").asText();
    String revision = state().get("revision").asText();
    orders().updateSpec().addField(Expressions.bucket("id", 2)).commit();

    assertThat(state().get("summary").asText()).contains("partition spec has been changed");
    for (Map.Entry<String, String> seen :
        Map.of("revision", revision, "advised_bytes", review.at("/payback/rewrite_bytes").asText())
            .entrySet()) {
      assertThat(
              client
                  .post(
                      "/api/rewrites",
                      Map.of(
                          "table",
                          TABLE,
                          "layout_id",
                          layout,
                          "repartition",
                          true,
                          seen.getKey(),
                          seen.getValue()))
                  .statusCode())
          .isEqualTo(409);
    }
  }

  @Test
  void aRollbackMakesTheAdviceHoldAgain() throws Exception {
    long before = orders().currentSnapshot().snapshotId();
    apply();
    assertThat(state().get("status").asText()).isEqualTo("rewritten");

    orders().manageSnapshots().rollbackTo(before).commit();
    assertThat(state().get("outdated").asBoolean()).isFalse();
  }

  @Test
  void anUndoThatFailsHalfWayCanBeRunAgain() throws Exception {
    String layout =
        client
            .json("/api/what-if?table=" + TABLE + "&partitions=bucket%5B2%5D:id")
            .get("layout_id")
            .asText();
    client.finish(
        "/api/rewrites",
        Map.of(
            "table",
            TABLE,
            "layout_id",
            layout,
            "partitions",
            "bucket[2]:id",
            "repartition",
            true));
    // Its footer stays whole, so the undo is planned and fails only as it copies.
    Path file = Path.of(LiveFiles.of(orders().newScan()).get(0).file().path().toString());
    Files.deleteIfExists(file.resolveSibling("." + file.getFileName() + ".crc"));
    byte[] whole = Files.readAllBytes(file);
    byte[] damaged = whole.clone();
    Arrays.fill(damaged, 4, 2000, (byte) -1);
    Files.write(file, damaged);

    assertThat(client.finish("/api/undo", Map.of("table", TABLE)).get("state").asText())
        .isEqualTo("failed");
    assertThat(state().get("summary").asText()).contains("overwrites by partition will miss");
    Files.write(file, whole);
    assertThat(client.finish("/api/undo", Map.of("table", TABLE)).get("state").asText())
        .isEqualTo("done");
    assertThat(state().get("status").asText()).isEqualTo("undone");
  }

  @Test
  void aRewriteThatWasPausedAndResumedCountsOnce() throws Exception {
    Recommendation advice = (Recommendation) MessageJson.readChecked(review.toString());
    CompactionRequest request =
        new CompactionRequest(
            advice.lastRequest().requestId(),
            advice.time(),
            TABLE,
            advice.tableUuid(),
            advice.id(),
            advice.snapshotId(),
            "all",
            1L << 30,
            advice.layout());
    sink.add(List.of(SerializedMessage.of(TABLE, request)));

    commitAs(request, CompactionResult.Status.PAUSED);
    assertThat(state().get("status").asText()).isEqualTo("pending");
    commitAs(request, CompactionResult.Status.DONE);
    assertThat(client.json("/api/state?table=" + TABLE).get("rewrites")).hasSize(1);
    assertThat(state().get("rewrites").asInt()).isOne();
  }

  /** Replaces a file in a request's name, and reports that. */
  private void commitAs(CompactionRequest request, CompactionResult.Status status)
      throws IOException {
    Table table = orders();
    long before = table.currentSnapshot().snapshotId();
    table
        .newRewrite()
        .validateFromSnapshot(before)
        .deleteFile(LiveFiles.of(table.newScan()).get(0).file())
        .addFile(RandomOrdersTable.write(table, 0, 5000))
        .set(SnapshotManifests.REQUEST_KEY, request.id())
        .set(StoredLayout.PROPERTY, request.layout().id())
        .commit();
    long bytes =
        SnapshotManifests.count(table.currentSnapshot(), SnapshotSummary.REMOVED_FILE_SIZE_PROP);
    sink.add(
        List.of(
            SerializedMessage.of(
                TABLE,
                new CompactionResult(
                    Instant.now(),
                    TABLE,
                    request.id(),
                    status,
                    "",
                    request.layout().id(),
                    before,
                    table.currentSnapshot().snapshotId(),
                    bytes,
                    1,
                    bytes,
                    1,
                    List.of(),
                    List.of(),
                    null,
                    null,
                    null))));
    dashboard.refresh();
  }
}
