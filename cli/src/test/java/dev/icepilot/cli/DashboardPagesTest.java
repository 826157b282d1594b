package dev.icepilot.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icepilot.dashboard.DashboardServer;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.Keys;

/** The pages where the demo does not take them: empty, failing, locked, and with odd names. */
class DashboardPagesTest {
  private static final String TOKEN = "a-token-of-sixteen";
  private static final List<String> STAGES =
      List.of("data", "workload", "partitions", "order", "candidates", "verification", "export");

  @TempDir static Path folder;
  private static ShopSink sink;
  private Browser browser;

  @BeforeAll
  static void fill() throws IOException {
    sink = new ShopSink(folder.resolve("lake")).fill();
  }

  @AfterAll
  static void close() {
    sink.close();
  }

  @BeforeEach
  void start() throws IOException {
    browser = new Browser(folder);
  }

  @AfterEach
  void quit() {
    if (browser != null) {
      browser.close();
    }
  }

  @Test
  void anEmptyFleetFillsByItselfAndOutlivesItsServer() throws IOException {
    try (ShopSink later = new ShopSink(folder.resolve("later"))) {
      int port;
      try (DashboardServer dashboard = later.serve(0)) {
        port = URI.create(dashboard.address()).getPort();
        browser
            .open(dashboard.address())
            .shows("No table has been reviewed yet", "icepilot run")
            .isSound("empty");
        later.fill();
        browser.shows("shop.orders", "of 2 tables");
      }
      browser.shows("does not answer", "shop.orders");
      browser
          .click("shop.orders")
          .shows("This could not be loaded", "Try again")
          .keepPicture("error");
      try (DashboardServer again = later.serve(port)) {
        browser.shows("How the advice came about");
        assertThat(browser.text()).doesNotContain("does not answer");
        browser
            .open(again.address() + "/#/timeline?table=no.such")
            .shows("Nothing to show", "no.such", "See all tables");
        browser.open(again.address() + "/#/elsewhere").shows("There is no such page");
        browser
            .open(again.address() + "/#/?q=zzz")
            .shows("No table matches")
            .click("Show all tables")
            .shows("shop.orders");
        browser
            .open(
                again.address()
                    + "/#/skipping?table=shop.orders&layout_id=gone&columns=note&x=gone")
            .shows("The layout that you picked", "linear(note)");
      }
    }
  }

  @Test
  void aTokenIsAskedForOnceAndTheLinkIsKept() throws IOException {
    try (DashboardServer dashboard = sink.serve(0, "dashboard.token", TOKEN)) {
      String link = dashboard.address() + "/#/timeline?table=shop.orders";
      browser
          .open(link)
          .shows("Sign in")
          .tabTo("token")
          .press("wrong", Keys.ENTER)
          .shows("not the dashboard's token")
          .keepPicture("sign-in");
      browser.find("input").clear();
      browser.tabTo("token").press(TOKEN, Keys.ENTER).shows("Workload drift");
      browser.complaints();
      browser.open(link).shows("Workload drift").isSound("signed-in");
      assertThat(browser.script("return document.cookie")).isEqualTo("");
    }
  }

  @Test
  void namesAndValuesStayText() throws IOException {
    try (DashboardServer dashboard = sink.serve(0, "privacy.mask-values", "false")) {
      browser.open(dashboard.link()).shows(ShopSink.ODD_TABLE);
      assertThat(browser.address()).doesNotContain("token");
      browser.click(ShopSink.ODD_TABLE).click("Data").shows(ShopSink.ODD_COLUMN, ShopSink.SECRET);
      String table = "?table=" + Client.encoded(ShopSink.ODD_TABLE);
      for (String view :
          Stream.concat(
                  STAGES.stream().map(stage -> "table" + table + "&stage=" + stage),
                  Stream.of("timeline", "skipping", "what-if").map(name -> name + table))
              .toList()) {
        browser
            .open(dashboard.address() + "/#/" + view)
            .shows(ShopSink.ODD_TABLE)
            .hoverCharts()
            .isSound("odd");
        assertThat(browser.count("main :is(img, b, i, script), [role=alert]:not(:empty)"))
            .as(view)
            .isZero();
        assertThat(browser.text()).doesNotContain("Approve");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aReportIsOneFileThatFetchesNothing(boolean masked) throws IOException {
    Path report = folder.resolve("report.html");
    assertThat(
            Invocation.of(
                    "advise",
                    "--json",
                    "--config",
                    sink.config(),
                    "--workload",
                    sink.log(),
                    "--html",
                    report,
                    "-Dprivacy.mask-values=" + masked)
                .messages())
        .hasSize(2);

    browser
        .open(report.toUri().toString())
        .shows("Sort by", "Slower", "Writers")
        .unfold()
        .shows(
            ShopSink.ODD_TABLE,
            "1. Data",
            ShopSink.ODD_COLUMN,
            "2. Workload",
            "5. Candidates",
            "Queries that win",
            "7. Export",
            "shop.orders")
        .hoverCharts()
        .isSound("report");

    assertThat(browser.count(".chart canvas")).isPositive();
    assertThat(browser.count("main :is(img, b, i, script)")).isZero();
    assertThat(browser.script("return performance.getEntriesByType('resource').length"))
        .isEqualTo(0L);
    assertThat(Stream.of("secret", ShopSink.SECRET_NUMBER).map(Files.readString(report)::contains))
        .containsOnly(!masked);
  }
}
