package dev.icepilot.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import dev.icepilot.scoring.PmmlModel;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands that need no Kafka, as a user runs them. */
class CommandsTest {
  @TempDir static Path folder;
  private static Path config;
  private static Path lookups;

  @BeforeAll
  static void createLake() throws IOException {
    config = ShopLake.create(folder);
    lookups = ShopLake.lookups(folder);
  }

  @Test
  void adviceReadsWell() {
    Invocation advise = Invocation.of("advise", "--config", config, "--workload", lookups);

    assertThat(advise.status()).isZero();
    assertThat(advise.out())
        .containsSubsequence(
            "shop.orders",
            "REWRITE",
            "Sort by customer. Every query filters on customer",
            "average query",
            "slower",
            "writers",
            "today",
            "unsorted",
            "proposed",
            "linear(customer)",
            "gain",
            "customer 100%",
            "mean of those like lookups.sql:",
            "customer = ?");
    assertThat(advise.out().lines()).allMatch(line -> line.length() <= 100);
    assertThat(advise.err()).contains("40 queries gave 40 scans");
  }

  @Test
  void adviceNamesTheModelThatRankedIt() {
    Invocation advise =
        Invocation.of("advise", "--json", "--config", config, "--workload", lookups);

    assertThat(advise.messages().get(0).at("/evidence/model").asText())
        .isEqualTo(PmmlModel.load(PmmlModel.shippedPmml()).id());
  }

  @Test
  void advisesEachTableOnceAndGoesOnPastBadQueries() throws IOException {
    Path more =
        Files.writeString(
            folder.resolve("more.sql"),
            "SELECT * FROM returns WHERE id < 100; SELEKT; SELECT * FROM empty WHERE id = 1");

    Invocation advise =
        Invocation.of(
            "advise", "--json", "--config", config, "--workload", lookups, "--workload", more);

    assertThat(advise.messages())
        .extracting(advice -> advice.get("table").asText() + " " + advice.get("action").asText())
        .containsExactly("shop.empty keep", "shop.orders rewrite", "shop.returns rewrite");
    assertThat(advise.messages().get(2).at("/current/rows_share").asDouble()).isEqualTo(0.04);
    assertThat(advise.err()).contains("more.sql:1", "SELEKT", "1 could not be used");
  }

  @Test
  void aNamedTableBringsItsNamespace() {
    assertThat(
            Invocation.of(
                    "advise",
                    "--json",
                    "--config",
                    config,
                    "-D",
                    "workload.default-namespace=",
                    "--table",
                    "SHOP.orders",
                    "--workload",
                    lookups)
                .messages())
        .hasSize(1);
  }

  @Test
  void scansListsScansAndDeadLetters() throws IOException {
    Path log =
        Files.writeString(
            folder.resolve("log.jsonl"),
            """
        {"query_id": "a", "sql": "SELECT note FROM orders WHERE NOT (customer < 5 OR note LIKE '%x')"}
        {"query_id": "b", "sql": "SELECT 1 FROM missing"}
        """);

    List<JsonNode> messages =
        Invocation.of("scans", "--json", "--config", config, "--workload", log).messages();

    assertThat(messages).hasSize(2);
    assertThat(messages.get(0).get("filter").asText()).isEqualTo("customer >= 5");
    assertThat(messages.get(0).get("filter_columns"))
        .extracting(JsonNode::asText)
        .containsExactly("customer");
    assertThat(messages.get(1).get("source").asText()).isEqualTo("log.jsonl:2");
  }

  @Test
  void scansSaysHowMuchOfALogWasUnderstoodAndWhyTheRestWasNot() throws IOException {
    Path log = Files.writeString(folder.resolve("some.sql"), "TABLE orders; TABLE gone; SELEKT");
    String err = Invocation.of("scans", "--config", config, "--workload", log).err();
    assertThat(err).contains("1 understood", "1 on tables that were not found", "1 with SQL or a");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void readsFilesAsWindowsSavesThem(String encoding) throws IOException {
    Path log =
        Files.writeString(
            folder.resolve(encoding + ".sql"),
            "\uFEFFSELECT 1\r\nFROM orders WHERE note = 'é';\r\n",
            Charset.forName(encoding));

    assertThat(
            Invocation.of("scans", "--json", "--config", config, "--workload", log)
                .messages()
                .get(0)
                .get("filter")
                .asText())
        .isEqualTo("note = 'é'");
  }

  @Test
  void usersTextCannotDriveTheTerminal() throws IOException {
    Path log =
        Files.writeString(
            folder.resolve("escape.sql"), "SELECT 1 FROM orders WHERE note = '\033[2J'");

    assertThat(Invocation.of("scans", "--config", config, "--workload", log).out())
        .contains("[2J")
        .doesNotContain("\033");
  }

  @Test
  void replayIsDeterministicWhateverTheOrderOfTheLog() throws IOException {
    List<String> events =
        new ArrayList<>(
            IntStream.range(0, 120)
                .mapToObj(
                    i ->
                        "{\"query_id\": \"q%d\", \"time\": \"%s\", \"sql\": \"SELECT id FROM orders WHERE %s = %d\"}"
                            .formatted(
                                i,
                                Instant.parse("2025-03-01T00:00:00Z").plusSeconds(180L * i),
                                i < 40 ? "customer" : "product",
                                80 * i))
                .toList());
    Path inOrder = Files.write(folder.resolve("in-order.jsonl"), events);
    Collections.shuffle(events, new Random(1));
    Path shuffled = Files.write(folder.resolve("shuffled.jsonl"), events);

    List<JsonNode> first =
        Invocation.of("replay", "--json", "--config", config, "-Dworkload.window=1h", inOrder)
            .messages();
    List<JsonNode> second =
        Invocation.of(
                "replay",
                "--json",
                "--config",
                config,
                "-Dworkload.window=1h",
                "-Dflink.parallelism.default=2",
                shuffled)
            .messages();

    assertThat(second).isEqualTo(first);
    assertThat(first)
        .filteredOn(message -> message.get("type").asText().equals("recommendation"))
        .extracting(advice -> advice.get("time").asText())
        // Each hour, when the shift is seen, and when it is known to last.
        .map(time -> time.substring("2025-03-01T".length(), "2025-03-01T01:00".length()))
        .containsExactly("01:00", "02:00", "02:22", "02:34", "03:00", "04:00", "05:00", "06:00");
    assertThat(first)
        .filteredOn(message -> message.get("type").asText().equals("compaction_request"))
        .extracting(request -> request.at("/layout/description").asText())
        .hasSizeBetween(2, 3)
        .last()
        .asString()
        .contains("linear(product)");
  }

  @Test
  void weighsQueriesByTheirDurationOnRequest() throws IOException {
    Path log =
        Files.write(
            folder.resolve("timed.jsonl"),
            IntStream.range(0, 40)
                .mapToObj(
                    i ->
                        "{\"duration_ms\": %d, \"sql\": \"SELECT id FROM orders WHERE %s < %d\"}"
                            .formatted(
                                i < 30 ? 10 : 60_000, i < 30 ? "customer" : "product", 20 * i))
                .toList());
    Function<String, String> order =
        weight ->
            Invocation.of(
                    "advise",
                    "--json",
                    "--config",
                    config,
                    "--workload",
                    log,
                    "-Dlayout.pin-orders=linear",
                    "-Dworkload.weight=" + weight)
                .messages()
                .get(0)
                .at("/layout/order/keys/0/column")
                .asText();

    assertThat(Stream.of("count", "latency").map(order)).containsExactly("customer", "product");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      textBlock =
          """
      advice                                                        => the commands are demo, inspect
      advise CONFIG                                                 => --workload
      advise CONFIG LOG --tabel x                                   => icepilot advise --help
      advise CONFIG LOG -D layout.objectiv=rows                     => did you mean layout.objective?
      advise CONFIG LOG -D layout.objective                         => KEY=VALUE
      advise CONFIG LOG --table shop.order                          => the namespace holds empty, orders, returns
      advise CONFIG LOG --table shop.returns                        => none of the 40 queries reads shop.returns
      advise CONFIG LOG --table shop..orders                        => NAMESPACE.TABLE
      advise CONFIG LOG -D workload.default-namespace=              => set workload.default-namespace
      advise CONFIG LOG -D catalog.name=other                       => catalog.name
      advise CONFIG LOG -D model.path=none.pmml                     => correct model.path
      advise CONFIG LOG -D catalog.password=${ICEPILOT_UNSET}       => export it
      advise LOG                                                    => set catalog.type
      advise LOG --config none.yaml                                 => correct --config
      scans CONFIG --workload none.sql                              => correct --workload
      replay CONFIG none.sql                                        => none.sql does not exist
      run CONFIG                                                    => set kafka.bootstrap.servers
      run CONFIG -D kafka.bootstrap.servers=127.0.0.1:1 -D kafka.acks=1  => correct the kafka.* options
      train --output none/model.pmml                                => set --output
      demo CONFIG                                                   => leave out the kafka.* and catalog.* options
      demo --dir FOLDER                                             => choose another --dir
      """)
  void aMistakeGetsOneLineAndStatusTwo(String command, String fix) {
    Invocation mistake =
        Invocation.of(
            Splitter.on(' ')
                .splitToStream(command)
                .flatMap(
                    word ->
                        switch (word) {
                          case "CONFIG" -> Stream.of("--config", config);
                          case "LOG" -> Stream.of("--workload", lookups);
                          case "FOLDER" -> Stream.of(folder);
                          default -> Stream.of(word);
                        })
                .toArray());

    assertThat(mistake.status()).isEqualTo(2);
    assertThat(mistake.out()).isEmpty();
    assertThat(mistake.err().lines().filter(line -> !line.startsWith("reading ")))
        .singleElement()
        .asString()
        .startsWith("icepilot: ")
        .contains(fix);
  }
}
