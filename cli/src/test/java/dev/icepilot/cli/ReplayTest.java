package dev.icepilot.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import dev.icepilot.api.options.ConfigFile;
import dev.icepilot.sandbox.LocalCatalog;
import dev.icepilot.testing.RandomOrdersTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Twelve days of lookups on three tables, which turn to another column on the tenth. */
class ReplayTest {
  private static final Instant START = Instant.parse("2025-03-03T00:00:00Z");
  private static final Duration GAP = Duration.ofMinutes(12);
  private static final int EVENTS = 1440;
  private static final int SHIFT = 1100;

  @TempDir static Path folder;

  private static Path config;
  private static List<String> events;

  @BeforeAll
  static void createLake() throws IOException {
    try (LocalCatalog catalog = new LocalCatalog(folder)) {
      RandomOrdersTable.create(catalog, "shop.a", 2000);
      RandomOrdersTable.create(catalog, "shop.b", 2000);
      RandomOrdersTable.create(catalog, "shop.shy", 2000)
          .updateProperties()
          .set("icepilot.advisor.enabled", "false")
          .commit();
      config =
          Files.writeString(
              folder.resolve("icepilot.yaml"),
              ConfigFile.write(catalog.options())
                  + "layout: {objective: rows, row-group-rows: 50, forbid: 'bloom,tree'}\nadvisor.interval: 2d\nprice.scan: 5\n");
    }
    Random random = new Random(1);
    events =
        IntStream.range(0, EVENTS)
            .boxed()
            .flatMap(
                i ->
                    Stream.of("a", "b", "shy")
                        .map(
                            table ->
                                event(
                                    table + i,
                                    START.plus(GAP.multipliedBy(i)),
                                    "SELECT * FROM shop."
                                        + table
                                        + " WHERE "
                                        + (i < SHIFT ? "customer" : "product")
                                        + " = "
                                        + random.nextInt(RandomOrdersTable.KEYS))))
            .toList();
  }

  @Test
  void tellsWhatWouldHaveBeenDoneAndSavedWhateverTheLogsDisorder() throws IOException {
    List<JsonNode> clean = replay(events);
    List<String> messy = new ArrayList<>(events);
    messy.addAll(events.subList(0, 500));
    messy.add(event("stray", START.plus(Duration.ofDays(100)), "SELECT * FROM shop.a"));
    messy.add(event("future", Instant.parse("2099-01-01T00:00:00Z"), "SELECT * FROM shop.a"));
    Collections.shuffle(messy, new Random(2));
    List<JsonNode> other = replay(messy, "-Dflink.parallelism.default=3");

    assertThat(only("dead_letter", other))
        .map(letter -> letter.get("reason").asText())
        .satisfiesExactlyInAnyOrder(
            reason -> assertThat(reason).contains("ahead of the rest of the log"),
            reason -> assertThat(reason).contains("over a day after its arrival"));
    assertThat(other).filteredOn(message -> message.has("table")).isEqualTo(clean);
    assertThat(clean).noneMatch(message -> message.get("table").asText().equals("shop.shy"));
    List<JsonNode> ofA =
        clean.stream().filter(message -> message.get("table").asText().equals("shop.a")).toList();
    JsonNode drift = Iterables.getOnlyElement(only("drift", ofA));
    assertThat(time(drift))
        .isBetween(START.plus(GAP.multipliedBy(SHIFT)), START.plus(GAP.multipliedBy(SHIFT + 40)));
    assertThat(drift.get("summary").asText())
        .startsWith("filters on product rose from 0%")
        .endsWith("times what it could");
    assertThat(only("recommendation", ofA))
        .filteredOn(advice -> advice.get("id").equals(drift.get("recommendation_id")))
        .singleElement()
        .satisfies(
            advice -> assertThat(time(advice)).isBetween(time(drift), time(drift).plusSeconds(60)));
    assertThat(only("compaction_request", ofA))
        .extracting(request -> request.at("/layout/description").asText())
        .satisfiesExactly(
            first -> assertThat(first).contains("customer"),
            second -> assertThat(second).contains("product"));
    JsonNode total = Iterables.getOnlyElement(only("backtest", ofA));
    assertThat(total.get("scans").asInt()).isEqualTo(EVENTS);
    assertThat(total.get("rewrites").asInt()).isEqualTo(2);
    assertThat(total.get("saved_bytes").asLong())
        .isEqualTo(
            total.get("cost_bytes").asLong()
                - total.get("scan_cost_bytes").asLong()
                - total.get("rewrite_cost_bytes").asLong());
    assertThat(total.get("saved_money").asDouble()).isPositive();
  }

  @Test
  void requestsWaitForTheirWindowAndTheBudget() throws IOException {
    List<JsonNode> requests =
        only(
            "compaction_request",
            replay(
                events.subList(0, 3 * 600),
                "-Dmaintenance.windows=22:00-23:00",
                "-Dfleet.daily-bytes=60KB"));

    assertThat(requests)
        .extracting(ReplayTest::time)
        .containsExactly(
            Instant.parse("2025-03-05T22:00:00Z"), Instant.parse("2025-03-06T22:00:00Z"));
  }

  @Test
  void readsWell() throws IOException {
    assertThat(
            Invocation.of(
                    "replay",
                    "--config",
                    config,
                    "-Dtables.include=shop.a",
                    Files.write(folder.resolve("text.jsonl"), events))
                .out())
        .containsSubsequence(
            "REWRITE",
            "pays back in",
            "a rewrite",
            "$",
            "requested a rewrite",
            "done: it gained",
            "WORKLOAD DRIFT",
            "had each request been carried out",
            "saved: ");
  }

  private static List<JsonNode> replay(List<String> log, String... options) throws IOException {
    return Invocation.of(
            Stream.concat(
                    Stream.of(
                        "replay",
                        "--json",
                        "--config",
                        config,
                        Files.write(folder.resolve("log.jsonl"), log)),
                    Stream.of(options))
                .toArray())
        .messages();
  }

  private static String event(String id, Instant time, String sql) {
    return "{\"query_id\": \"%s\", \"time\": \"%s\", \"sql\": \"%s\"}".formatted(id, time, sql);
  }

  private static List<JsonNode> only(String type, List<JsonNode> messages) {
    return messages.stream().filter(message -> message.get("type").asText().equals(type)).toList();
  }

  private static Instant time(JsonNode message) {
    return Instant.parse(message.get("time").asText());
  }
}
