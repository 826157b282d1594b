package dev.icepilot.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.LayoutJson;
import dev.icepilot.api.layout.TargetSizes;
import dev.icepilot.api.message.SerializedMessage;
import dev.icepilot.api.message.TableHealth;
import dev.icepilot.dashboard.DashboardServer;
import dev.icepilot.lake.sink.SinkTable;
import dev.icepilot.lake.snapshot.LiveFiles;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.data.IcebergGenerics;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** What the pages say after rewrites, failures and outages, read in a browser. */
class DashboardTruthTest extends WithReviewedOrders {
  private static Browser browser;
  private DashboardServer dashboard;

  @BeforeAll
  static void startBrowser(@TempDir Path profile) throws IOException {
    browser = new Browser(profile);
  }

  @AfterAll
  static void quit() {
    if (browser != null) {
      browser.close();
    }
  }

  @AfterEach
  void stop() {
    browser.open("about:blank").complaints();
    dashboard.close();
  }

  private Client serve(int port, String... options) {
    dashboard =
        sink.serve(
            port,
            Stream.concat(
                    Stream.of(
                        "dashboard.actions", "true", "dashboard.token", "atokenofsixteenletters"),
                    Stream.of(options))
                .toArray(String[]::new));
    String link = dashboard.address() + "/#token=atokenofsixteenletters";
    browser.emulate(Browser.LAPTOP, "light");
    browser.open(link).shows("Fleet");
    return new Client(link);
  }

  private Browser view(String name, String parameters) {
    return browser.open(dashboard.address() + "/#/" + name + "?table=" + TABLE + parameters);
  }

  private Map<String, String> advice() {
    return Map.of("table", TABLE, "layout_id", review.at("/layout/id").asText());
  }

  @Test
  void everyViewKnowsOfARewrite() throws Exception {
    Client client = serve(0);
    view("table", "")
        .click("Approve rewrite…")
        .click("Rewrite now")
        .shows("Rewritten", "Rewrite done");

    view("skipping", "")
        .shows(
            "Rewritten",
            "Today",
            "by their own bounds",
            "linear(product)",
            "No other layout is proposed");
    assertThat(browser.text()).doesNotContain("100% of rows read");
    view("what-if", "").shows("Rewritten", "The table has this layout already");
    assertThat(browser.text()).doesNotContain("Approve");
    view("table", "&stage=export").shows("Rewritten", "no longer fit").isSound("rewritten");
    assertThat(browser.text()).doesNotContain("Approve");

    view("what-if", "&partitions=bucket[2]:id&columns=customer")
        .click("Repartition…")
        .find("dialog input")
        .click();
    browser.click("Rewrite now").shows("Rewrite done");
    view("what-if", "").shows("Rewritten", "The partition spec changes", "Repartition…");
    assertThat(client.post("/api/rewrites", advice()).body()).contains("repartition=true");
  }

  @Test
  void threeRewritesAreThreeInOrder() throws Exception {
    Client client = serve(0);
    String other =
        client.json("/api/what-if?table=" + TABLE + "&columns=customer").get("layout_id").asText();
    for (Map<String, String> layout :
        List.of(
            advice(),
            Map.of("table", TABLE, "layout_id", other, "columns", "customer"),
            advice())) {
      assertThat(client.finish("/api/rewrites", layout).get("state").asText()).isEqualTo("done");
    }

    view("timeline", "")
        .shows(
            "Events",
            "Rewrite done",
            "linear(product)",
            "Rewrite done",
            "linear(customer)",
            "Rewrite done",
            "linear(product)");
    browser
        .click("← All tables")
        .shows(
            "0 pending",
            "3 finished",
            "Recent rewrites",
            "linear(product)",
            "linear(customer)",
            "linear(product)");
  }

  @Test
  void aFailureHasItsCauseAndARecordThatTheCatalogRefusesIsRetried() throws Exception {
    serve(0);
    Path file = Path.of(LiveFiles.of(orders().newScan()).get(0).file().path().toString());
    Path hidden = Files.move(file, folder.resolve("hidden"));
    view("table", "")
        .click("Approve rewrite…")
        .click("Rewrite now")
        .shows("Failed", "does not exist");
    browser.click("← All tables").shows("1 failed", TABLE, "Failed", "does not exist");
    Files.move(hidden, file);
    dashboard.refresh();

    try (Connection catalog =
            DriverManager.getConnection(sink.catalog().properties().get("uri"), "", "");
        Statement sql = catalog.createStatement()) {
      sql.execute("PRAGMA busy_timeout = 30000");
      sql.execute(
          "CREATE TRIGGER locked BEFORE UPDATE ON iceberg_tables WHEN old.table_name = 'compaction_results' BEGIN SELECT RAISE(ABORT, 'database is locked'); END");
      view("table", "")
          .click("Approve rewrite…")
          .click("Rewrite now")
          .shows("cannot be stored yet", "Rewritten", "Rewrite done");
      browser.click("← All tables").shows("0 pending", "1 finished", TABLE, "Rewritten");
      sql.execute("DROP TRIGGER locked");
    }
    Browser.eventually(
        () ->
            assertThat(
                    IcebergGenerics.read(sink.store().find(SinkTable.RESULTS).orElseThrow())
                        .build())
                .map(row -> row.getField("status"))
                .containsExactlyInAnyOrder("failed", "done"));
    Browser.eventually(() -> assertThat(browser.text()).doesNotContain("cannot be stored"));
  }

  @Test
  void adviceSaysWhatHoldsItAndAKeepItsLatestReason() throws Exception {
    String closed = LocalDate.now(ZoneOffset.UTC).plusDays(2).getDayOfWeek().name().substring(0, 3);
    serve(0, "maintenance.windows", closed);
    view("table", "").shows("Pending", "Why not rewritten", "has not opted in", "compact.tables");
    orders().updateProperties().set("icepilot.compact", "true").commit();
    view("table", "").shows("Pending", "maintenance windows", "opens at", "00:00 UTC");

    add(
        keep(1, "too_few_scans", "only 13 scans so far"),
        keep(2, "too_few_scans", "only 205 scans so far"));
    view("timeline", "").shows("Keep", "Events", "Only 205 scans so far");
    assertThat(browser.text()).doesNotContain("Only 13");
    view("skipping", "").shows("Keep", "Today", "No other layout is proposed");
    assertThat(browser.text()).doesNotContain("Proposed");

    add(later(100).put("table", "shop.busy"));
    view("table", "").shows("Idle", "may no longer hold");
  }

  private ObjectNode keep(int hours, String code, String reason) {
    ObjectNode keep =
        later(hours).put("action", "keep").put("reason_code", code).put("reason", reason);
    keep.withObjectProperty("last_request")
        .put("state", "withdrawn")
        .put("time", REVIEWED.plusSeconds(60).toString());
    return keep.set("layout", review.get("current_layout"));
  }

  @Test
  void winnersAndLosersAreGroupsAndCandidatesDiffer() throws Exception {
    ObjectNode twins = later(1);
    ObjectNode twin = twins.withArrayProperty("runners_up").insertObject(0);
    Layout advised = LayoutJson.read(review.get("layout"));
    twin.set("predicted", review.get("current"));
    twin.set(
        "layout",
        LayoutJson.write(
            advised.with(
                new TargetSizes(
                    advised.sizes().fileBytes() + 1,
                    advised.sizes().rowGroupBytes(),
                    advised.sizes().rowGroupRows()))));
    add(twins);
    Client client = serve(0, "privacy.mask-values", "false");

    view("table", "&stage=candidates")
        .shows("Candidate 1", "Queries that win", "Mean time", "product = ?");
    assertThat(browser.text()).doesNotContain("100% → 100%");
    assertThat(
            (List<?>)
                browser.script(
                    "return [...document.querySelectorAll('[aria-label=Candidates] code')].map(code => code.textContent)"))
        .doesNotHaveDuplicates();

    client.finish("/api/rewrites", advice());
    view("what-if", "&columns=note")
        .shows(
            "of queries would get slower",
            "filter by product = ?",
            "Queries that lose",
            "product = ?");
    assertThat(browser.count("[aria-label='Queries that lose'] tbody tr")).isOne();
  }

  @Test
  void aTaskNamesItsLayoutAndAnExportOfAnotherSaysSo() throws Exception {
    ObjectNode cut = later(1);
    List<JsonNode> learned =
        Invocation.of(
                "advise",
                "--json",
                "--config",
                sink.config(),
                "--workload",
                sink.log(),
                "--table",
                TABLE,
                "-Dlayout.pin-orders=tree")
            .messages();
    cut.set("layout", learned.get(0).get("layout"));
    cut.putArray("runners_up")
        .addObject()
        .<ObjectNode>set("layout", review.get("layout"))
        .set("predicted", review.get("predicted").<ObjectNode>deepCopy().put("rows_share", 0.6));
    add(cut);
    serve(0);

    view("what-if", "&columns=customer")
        .click("Send to verification")
        .shows("Verification done", "linear(customer)", "Prediction");
    browser.choose("columns", "note").shows("linear(customer, note)");
    assertThat(browser.text()).doesNotContain("Verification done");
    view("table", "&stage=export")
        .shows("Spark", "Not the advised layout", "60% of the rows", "Show that script")
        .isSound("substitute");
  }

  @Test
  void aShortLogGivesNoDailyFigureAndAnUnreadableSinkIsNotEmpty() throws Exception {
    Client client = serve(0);
    browser.shows("Could save", "a month", "200 scans in 4 hours of log, taken as", "a day");
    view("timeline", "")
        .shows("Filter mix", "A drift event compares only the scans just before and after");

    ObjectNode brief = later(1);
    brief
        .withObject("/evidence/workload")
        .put("from", REVIEWED.toString())
        .put("to", REVIEWED.plusSeconds(12).toString());
    brief.withObject("/payback/savings").put("money_per_scan", 0.002);
    add(brief);
    browser
        .click("← All tables")
        .shows("needs an hour of log", "12 seconds of log", "$2,000", "for a million scans");
    assertThat(browser.text()).doesNotContain("a day", "a month");
    assertThat(client.json("/api/fleet").findValues("avoidable_bytes_per_day")).isEmpty();
    view("table", "").shows("over a million queries", "too short a time to tell a pace");

    dashboard.close();
    Files.delete(
        Path.of(
            sink.store()
                .find(SinkTable.RECOMMENDATIONS)
                .orElseThrow()
                .currentSnapshot()
                .manifestListLocation()));
    serve(0);
    browser.shows("This could not be loaded", "annot read the sink table recommendations");
    assertThat(browser.text()).doesNotContain("No table has been reviewed");
  }

  @Test
  void whatTheReaderHasSetUpStaysAndEverythingCanBeRead() throws Exception {
    String prefix =
        "warehouse_of_the_analytics_team.customer_interaction_events_by_region_and_channel_v";
    add(
        IntStream.range(0, 60)
            .mapToObj(i -> later(0).put("table", prefix + i))
            .toArray(JsonNode[]::new));
    sink.add(
        List.of(
            SerializedMessage.of(
                "shop.quiet",
                new TableHealth(
                    REVIEWED,
                    ShopSink.ODD_TABLE,
                    null,
                    null,
                    List.of(
                        new TableHealth.Finding(
                            TableHealth.Code.SMALL_FILES,
                            "300 files are small",
                            "scans are slow",
                            1,
                            0,
                            "icepilot maintain")),
                    null,
                    List.of()))));
    serve(0);
    int port = URI.create(dashboard.address()).getPort();

    view("what-if", "&partitions=bucket[4]:id&columns=note")
        .shows("UTC", "bucket[4](id)", "linear(note)");
    browser.find("input[type=number]").sendKeys(Keys.BACK_SPACE, Keys.TAB);
    assertThat(browser.find("input[type=number]").getAttribute("value")).isEqualTo("4");
    browser
        .click("Timeline")
        .shows("Events", " UTC")
        .click("Why it skips")
        .shows("The layout that you picked", "linear(note)")
        .click("What if")
        .shows("Prediction", "linear(note)");

    browser
        .open(dashboard.address() + "/#/?status=findings")
        .shows("No queries yet", "small-files")
        .click(ShopSink.ODD_TABLE)
        .shows("No queries yet", "300 files are small", "icepilot maintain")
        .isSound("unqueried");
    browser
        .open(dashboard.address())
        .shows(prefix)
        .tabTo("q")
        .press("channel")
        .shows("1–50 of 60")
        .click(prefix + "40")
        .shows("Pending");
    browser.back();
    browser.shows("1–50 of 60");
    assertThat(((Number) browser.script("return scrollY")).intValue()).isPositive();
    browser.click(prefix + "40").click("← All tables").shows("1–50 of 60");

    dashboard.close();
    browser.shows("does not answer");
    dashboard = sink.serve(port, "dashboard.token", "atokenofsixteenletters");
    Browser.eventually(() -> assertThat(browser.text()).doesNotContain("does not answer"));

    browser.complaints();
    browser.emulate(Browser.PHONE, "dark");
    browser.shows(prefix + "40", "Pending").isSound("long-names");
    assertThat(
            browser.script(
                "return [...document.querySelectorAll('td a, td .badge')].filter(one => one.getBoundingClientRect().right > innerWidth).length"))
        .isEqualTo(0L);
  }
}
