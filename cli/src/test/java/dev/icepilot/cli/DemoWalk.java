package dev.icepilot.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.openqa.selenium.Keys;

/** What a user does in the demo's dashboard. */
record DemoWalk(Browser browser, String address) {
  /** Starts from the link that the demo prints, which signs the browser in. */
  static DemoWalk from(Browser browser, String link) {
    browser.open(link).shows("Could save");
    return new DemoWalk(browser, link.substring(0, link.indexOf("/#")));
  }

  /** Each view, opened by its link. */
  void everyView() throws IOException {
    visit(
        "fleet",
        "",
        "Could save",
        "Log understood",
        "100%",
        "tpch.orders",
        "Pending",
        "Recent rewrites",
        "Done");
    String table = "table?table=tpch.orders&stage=";
    visit(
        "data",
        table + "data",
        "Pending",
        "Why not rewritten",
        "over a million queries",
        "Slower",
        "Writers",
        "150,000 rows",
        "o_orderdate",
        "1992-01-01",
        "Correlation");
    visit(
        "workload",
        table + "workload",
        "Filter frequency",
        "Predicate kinds",
        "Co-occurrence",
        "Complexity",
        "Top queries",
        "o_totalprice");
    visit(
        "partitions", table + "partitions", "Partition columns", "Hint", "Risk", "o_orderpriority");
    visit("order", table + "order", "Order columns", "o_orderdate", "Group 1", "Promising orders");
    visit(
        "candidates", table + "candidates", "Today", "Candidate 1", "Advised", "Queries that win");
    visit("verification", table + "verification", "Verify the candidates");
    visit("export", table + "export", "Spark", "Trino", "Delta", "Hudi");
    visit("keep", "table?table=tpch.customer&stage=export", "Keep", "There is nothing to export");
    visit(
        "timeline",
        "timeline?table=tpch.lineitem",
        "l_shipdate",
        "Rows read",
        "Rewrite done",
        "Workload drift",
        "Advice: rewrite");
    visit(
        "skipping",
        "skipping?table=tpch.orders",
        "Today",
        "100% of rows read",
        "Proposed",
        "of rows read");
    visit(
        "what-if",
        "what-if?table=tpch.orders&partitions=year:o_orderdate&columns=o_totalprice&blooms=o_custkey",
        "Prediction",
        "year(o_orderdate)",
        "linear(o_totalprice)",
        "Queries that win");
  }

  private void visit(String name, String link, String... words) throws IOException {
    browser.open(address + "/#/" + link).shows(words).isSound(name);
    assertThat(browser.hoverCharts().complaints()).isEmpty();
  }

  void byKeyboard() throws IOException {
    browser.open(address).shows("of 4 tables").tabTo("q").press("PARTS").shows("1–1 of 1 table");
    assertThat(browser.focused()).isEqualTo("q");
    assertThat(browser.address()).endsWith("#/?q=PARTS");
    browser.tabTo("tpch.partsupp").press(Keys.ENTER).shows("Sort by ps_suppkey");
    browser.tabTo("The layouts in full").press(Keys.ENTER).shows("Proposed", "linear(ps_suppkey)");
    browser.tabTo("Export").press(Keys.ENTER).shows("rewrite_data_files");
    assertThat(browser.focused()).isEqualTo("Export");
    browser.tabTo("Copy").press(Keys.ENTER).shows("Copied");
    assertThat(browser.clipboard()).contains("sort_order", "ps_suppkey");
    browser.back();
    browser
        .shows("Sort by ps_suppkey")
        .tabTo("Approve rewrite…")
        .press(Keys.ENTER)
        .shows("Approve the rewrite?")
        .tabTo("Cancel")
        .press(Keys.ENTER);
    assertThat(browser.focused()).isEqualTo("Approve rewrite…");
    browser.tabTo("Dark theme").press(Keys.ENTER).shows("Light theme");
    assertThat(browser.find("body").getCssValue("background-color")).startsWith("rgba(14,");
    browser.open(address).shows("Light theme").isSound("chosen-dark");
  }

  void tryVerifyAndApprove() throws IOException {
    browser
        .open(address + "/#/what-if?table=tpch.partsupp")
        .shows("Prediction", "linear(ps_suppkey)");
    browser.choose("order", "Z-order").shows("This is not a layout yet", "takes 2 to");
    assertThat(browser.complaints()).allMatch(line -> line.contains("status of 400"));
    browser.choose("columns", "ps_partkey").shows("Prediction", "zorder(ps_suppkey, ps_partkey)");
    browser.click("Move ps_partkey up").shows("zorder(ps_partkey, ps_suppkey)");
    browser
        .click("Send to verification")
        .shows("Verification done", "Predicted against measured", "zorder(ps_partkey, ps_suppkey)")
        .isSound("verified");
    browser
        .click("See why it skips")
        .shows("The layout that you picked", "zorder(ps_partkey, ps_suppkey)");
    browser.choose("y", "ps_availqty");
    Browser.eventually(
        () ->
            assertThat(browser.find(".chart").getAttribute("aria-label"))
                .contains("over ps_suppkey and ps_availqty"));

    browser
        .click("Advice")
        .click("Approve rewrite…")
        .shows("Approve the rewrite?", "tpch.partsupp", "in the whole table")
        .isSound("approve");
    browser.press(Keys.ESCAPE);
    Browser.eventually(() -> assertThat(browser.count("dialog")).isZero());
    assertThat(browser.text()).doesNotContain("Rewrite running", "Rewrite waiting");
    browser.click("Approve rewrite…").click("Rewrite now").shows("Rewrite done", "Rewrote 2 files");
    browser
        .click("← All tables")
        .shows("2 finished", "Recent rewrites", "tpch.partsupp", "Done")
        .isSound("approved");
  }
}
