package dev.icepilot.bench.twins;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Sends statements to one stock Spark, which the judge runs in a process of its own. */
final class SparkClient implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final List<String> SETTINGS =
      List.of(
          // Flink and icepilot commit behind Spark's back.
          "spark.sql.catalog.judge.cache-enabled=false",
          // What a storage-partitioned join needs.
          "spark.sql.sources.v2.bucketing.enabled=true",
          "spark.sql.iceberg.planning.preserve-data-grouping=true",
          // The rest only saves time on tiny tables.
          "spark.sql.shuffle.partitions=2",
          "spark.sql.adaptive.enabled=false",
          "spark.sql.codegen.wholeStage=false",
          "spark.sql.ui.explainMode=simple",
          "spark.sql.ui.retainedExecutions=10",
          "spark.ui.retainedJobs=10",
          "spark.ui.retainedStages=10",
          "spark.buffer.pageSize=1m");

  private final Path log;
  private final Process judge;
  private final BufferedWriter requests;
  private final BufferedReader replies;

  SparkClient(Path checkout, Path warehouse, Path log) throws IOException {
    this.log = log;
    List<String> command = new ArrayList<>();
    command.add(checkout.resolve("bench/judge/judge").toString());
    command.addAll(List.of("serve", "--warehouse", warehouse.toString()));
    SETTINGS.forEach(setting -> command.addAll(List.of("--conf", setting)));
    judge = new ProcessBuilder(command).redirectError(log.toFile()).start();
    requests = judge.outputWriter(UTF_8);
    replies = judge.inputReader(UTF_8);
  }

  /** Runs a statement that must succeed. */
  void execute(String sql) {
    Outcome outcome = runTogether(List.of(sql)).get(0);
    if (outcome.failed()) {
      throw new CheckFailure(sql + " " + outcome.describe());
    }
  }

  /** Runs the statements at the same time, and returns their outcomes in the same order. */
  List<Outcome> runTogether(List<String> statements) {
    List<Outcome> outcomes = new ArrayList<>();
    for (JsonNode outcome : send(Map.of("together", statements)).required("outcomes")) {
      outcomes.add(
          outcome.has("error")
              ? Outcome.failure(outcome.get("error").asText())
              : Outcome.of(outcome.get("result").valueStream().map(JsonNode::toString).toList()));
    }
    return outcomes;
  }

  boolean isAlive() {
    return judge.isAlive();
  }

  private JsonNode send(Map<String, List<String>> request) {
    try {
      requests.write(JSON.writeValueAsString(request) + "\n");
      requests.flush();
      String reply = replies.readLine();
      if (reply == null) {
        throw new IOException("it sent no reply");
      }
      return JSON.readTree(reply);
    } catch (IOException e) {
      throw new UncheckedIOException("Spark has stopped answering; its log is " + log, e);
    }
  }

  @Override
  public void close() throws IOException {
    requests.close();
    judge.onExit().join();
  }
}
