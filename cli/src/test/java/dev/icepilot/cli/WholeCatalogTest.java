package dev.icepilot.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Streams;
import dev.icepilot.api.HumanReadable;
import dev.icepilot.sandbox.LocalCatalog;
import dev.icepilot.testing.RandomOrdersTable;
import dev.icepilot.testing.TestingWebhook;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands by which the owner of a catalog gets a summary, and runs icepilot every night. */
class WholeCatalogTest {
  private static final Instant START = Instant.parse("2026-03-02T00:00:00Z");

  @TempDir Path folder;
  private Path config;

  @BeforeEach
  void createLake() throws IOException {
    config = ShopLake.create(folder);
  }

  /** Orders are looked up all week, and returns in one hour of it. */
  private Path weekOfQueries() throws IOException {
    String event = "{\"time\": \"%s\", \"sql\": \"SELECT id FROM %s WHERE customer = %s\"}";
    return Files.write(
        folder.resolve("week.jsonl"),
        Streams.concat(
                IntStream.rangeClosed(0, 7 * 24)
                    .mapToObj(
                        hour ->
                            event.formatted(START.plusSeconds(3600L * hour), "orders", 50 * hour)),
                IntStream.range(0, 42)
                    .mapToObj(
                        minute ->
                            event.formatted(
                                START.plusSeconds(60L * minute), "returns", 200 * minute)),
                Stream.of(event.formatted(START, "empty", 1)))
            .toList());
  }

  private Invocation advise(Path workload, Object... more) {
    return Invocation.of(
        Stream.concat(
                Stream.of("advise", "--config", config, "--workload", workload),
                Arrays.stream(more))
            .toArray());
  }

  @Test
  void adviceEndsWithTheTablesRankedByMoney() throws IOException {
    String price = "-Dprice.scan=1e7";
    Path page = folder.resolve("report.html");
    Invocation json = advise(weekOfQueries(), price, "--json", "--html", page);
    List<JsonNode> advice = json.messages();
    assertThat(advice).map(one -> one.path("type").asText()).containsOnly("recommendation");
    assertThat(advice.get(2).at("/payback/scans_per_day").asDouble())
        .as("42 scans in a week")
        .isCloseTo(6, within(0.01));
    double orders = 30 * advice.get(1).at("/payback/money/saving_per_day").asDouble();
    double returns = 30 * advice.get(2).at("/payback/money/saving_per_day").asDouble();

    String text = advise(weekOfQueries(), price).out();
    String headline =
        "Rewriting 2 of 3 tables would save " + HumanReadable.money(orders + returns, "USD");
    assertThat(text.substring(text.indexOf(headline)).replaceAll(" +", " "))
        .containsSubsequence(
            "of query time a month",
            "shop.orders " + HumanReadable.money(orders, "USD"),
            "shop.returns " + HumanReadable.money(returns, "USD"),
            "Total",
            "This rests on 212 queries over 7 days, from 2026-03-02T00:00:00Z to 2026-03-09T00:00:00Z.");
    assertThat(json.err()).contains(headline);
    assertThat(page).content().contains(headline, "This rests on 212 queries");
  }

  @Test
  void givesNoMonthlyFigureWithoutTimes() throws IOException {
    Invocation advise = advise(ShopLake.lookups(folder), "--fail-on", "advice");

    assertThat(advise.out().replace('\n', ' '))
        .contains("for each run of the log's queries", "40 queries without times")
        .doesNotContain("Saves a month");
    assertThat(advise.status()).isEqualTo(3);
    assertThat(
            advise(ShopLake.lookups(folder), "--fail-on", "advice", "-Dadvisor.min-gain=1")
                .status())
        .isZero();
  }

  @Test
  void dropsNoValueOfARepeatedOption() throws IOException {
    Invocation advise =
        advise(weekOfQueries(), "--json", "--table", "shop.returns", "--table", "empty");
    assertThat(advise.messages())
        .map(advice -> advice.path("table").asText())
        .containsExactly("shop.empty", "shop.returns");

    assertThat(
            advise(ShopLake.lookups(folder), "--table", "shop.orders", "--table", "shop.returns")
                .err())
        .contains("no query reads shop.returns");
    Invocation undo =
        Invocation.of(
            "undo", "--config", config, "--table", "shop.orders", "--table", "shop.returns");
    assertThat(undo.status()).isEqualTo(2);
    assertThat(undo.err()).contains("--table takes one value");
  }

  @Test
  void maintainGoesOnPastABadTableAndExpiresOnlyWithConsent() throws IOException {
    try (LocalCatalog catalog = new LocalCatalog(folder)) {
      Table orders = catalog.catalog().loadTable(TableIdentifier.of("shop", "orders"));
      orders.updateProperties().set(TableProperties.MAX_SNAPSHOT_AGE_MS, "0").commit();
      orders.newAppend().appendFile(RandomOrdersTable.write(orders, 5000, 5010)).commit();
      Table broken = RandomOrdersTable.create(catalog, "shop.broken", 10);
      Files.delete(Path.of(broken.currentSnapshot().manifestListLocation()));
      catalog
          .catalog()
          .loadTable(TableIdentifier.of("shop", "returns"))
          .updateProperties()
          .set("icepilot.compact", "false")
          .commit();

      Invocation all = Invocation.on(catalog, "maintain");
      assertThat(all.status()).isEqualTo(1);
      assertThat(all.out())
          .contains(
              "shop.broken: FAILED",
              "shop.empty: DONE, nothing to do",
              "kept 1 snapshot past the table's retention");
      assertThat(all.err()).contains("shop.returns has opted out");
      assertThat(
              Invocation.on(
                      catalog, "maintain", "--json", "--table", "shop.orders", "--expire-snapshots")
                  .messages())
          .singleElement()
          .extracting(result -> result.at("/maintenance/expired_snapshots").asInt())
          .isEqualTo(1);
      assertThat(Invocation.on(catalog, "maintain", "--rewrite-all").err())
          .contains("name the tables with --table");
    }
  }

  @Test
  void theNightlyRecipeRewritesMaintainsAndNotifies() throws Exception {
    Path root = Path.of(System.getProperty("root.dir"));
    Path launcher =
        Files.writeString(
            Files.createDirectory(folder.resolve("bin")).resolve("icepilot"),
            "#!/bin/sh\nexec '%s/bin/java' '@%s/config/jvm.options' '@%2$s/testing/jvm.options' -Xmx1g %s \"$@\""
                .formatted(System.getProperty("java.home"), root, Main.class.getName()));
    assertThat(launcher.toFile().setExecutable(true)).isTrue();
    Path log = folder.resolve("nightly.log");
    try (TestingWebhook webhook = new TestingWebhook();
        LocalCatalog catalog = new LocalCatalog(folder)) {
      Table returns = catalog.catalog().loadTable(TableIdentifier.of("shop", "returns"));
      IntStream.range(500, 512)
          .forEach(
              file ->
                  returns
                      .newAppend()
                      .appendFile(RandomOrdersTable.write(returns, 10 * file, 10 * file + 10))
                      .commit());
      Files.writeString(
          config, "notify: {webhook: '${HOOK}', format: slack}\n", StandardOpenOption.APPEND);
      ProcessBuilder nightly =
          new ProcessBuilder(
                  root.resolve("docs/examples/nightly.sh").toString(),
                  config.toString(),
                  ShopLake.lookups(folder).toString(),
                  "night",
                  "--notify")
              .directory(folder.toFile())
              .redirectErrorStream(true)
              .redirectOutput(log.toFile());
      nightly
          .environment()
          .putAll(
              Map.of(
                  "PATH",
                  launcher.getParent() + ":" + System.getenv("PATH"),
                  "CLASSPATH",
                  System.getProperty("java.class.path"),
                  "HOOK",
                  webhook.url()));

      assertThat(nightly.start().waitFor()).as(Files.readString(log)).isZero();
      assertThat(log)
          .content()
          .contains(
              "shop.orders: DONE, rewritten to",
              "shop.returns: DONE, rewrote small files",
              "found nothing wrong");
      assertThat(folder.resolve("night/report.html")).isNotEmptyFile();
      assertThat(webhook.bodies())
          .singleElement()
          .asString()
          .contains("shop.orders should be rewritten");
    }
  }
}
