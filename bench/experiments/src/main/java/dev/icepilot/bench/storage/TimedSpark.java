package dev.icepilot.bench.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.message.MessageJson;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Stock Spark, in a process of its own. */
public final class TimedSpark implements TimedEngine {
  /** As few as its cores. */
  static final int PARALLELISM = 2;

  private final EngineProfile release;
  private final Process judge;
  private final BufferedWriter requests;
  private final BufferedReader replies;

  /**
   * @param catalog Iceberg's properties for the catalog
   */
  public TimedSpark(
      Path checkout, EngineProfile release, ZoneId zone, Map<String, String> catalog, Path log)
      throws IOException {
    this.release = release;
    List<String> command =
        Lists.newArrayList(
            checkout.resolve("bench/judge/judge").toString(),
            "serve",
            "--catalog",
            S3Lake.CATALOG,
            "--warehouse",
            requireNonNull(catalog.get("warehouse")),
            "--conf",
            "spark.sql.shuffle.partitions=" + PARALLELISM,
            "--conf",
            "spark.sql.debug.maxToStringFields=100",
            "--conf",
            "spark.sql.session.timeZone=" + zone);
    catalog.forEach(
        (key, value) ->
            command.addAll(
                List.of(
                    "--conf", "spark.sql.catalog.%s.%s=%s".formatted(S3Lake.CATALOG, key, value))));
    command.addAll(
        List.of("--conf", "spark.sql.catalog.%s.cache-enabled=false".formatted(S3Lake.CATALOG)));
    ProcessBuilder process = new ProcessBuilder(command).redirectError(log.toFile());
    process.environment().put("JUDGE_HEAP", "6g");
    process.environment().put("JUDGE_SPARK", release == EngineProfile.SPARK ? "" : release.label());
    judge = process.start();
    requests = judge.outputWriter(UTF_8);
    replies = judge.inputReader(UTF_8);
  }

  @CanIgnoreReturnValue
  JsonNode run(String namespace, String sql) throws IOException {
    requests.write(
        JsonNodeFactory.instance
                .objectNode()
                .put("namespace", namespace)
                .put("sql", sql)
                .put("log", true)
            + "\n");
    requests.flush();
    JsonNode reply =
        MessageJson.tree(
            Objects.requireNonNullElse(replies.readLine(), "{\"error\": \"it has ended\"}"));
    if (reply.has("error")) {
      throw new IOException("Spark: " + reply.get("error").asText());
    }
    return reply;
  }

  @Override
  public Timing time(String namespace, String sql) throws IOException {
    JsonNode reply = run(namespace, sql);
    return new Timing(
        reply.get("task_ms").asDouble() / 1000,
        reply.get("cpu_ms").asDouble() / 1000,
        reply.get("wall_ms").asDouble() / 1000,
        reply.get("rows_scanned").valueStream().mapToLong(JsonNode::asLong).sum(),
        reply.get("result").valueStream().toList(),
        reply.get("log").asText());
  }

  @Override
  public EngineProfile profile() {
    return release;
  }

  @Override
  public void close() throws IOException {
    requests.close();
    judge.onExit().join();
  }
}
