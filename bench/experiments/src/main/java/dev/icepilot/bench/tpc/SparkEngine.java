package dev.icepilot.bench.tpc;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.icepilot.sandbox.LocalCatalog;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/** Spark, as the judge runs it. */
final class SparkEngine implements Engine {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Process judge;
  private final BufferedWriter requests;
  private final BufferedReader replies;

  SparkEngine(Path checkout, Map<String, String> catalog, Path folder) throws IOException {
    ProcessBuilder command =
        new ProcessBuilder(
                checkout.resolve("bench/judge/judge").toString(),
                "serve",
                "--catalog",
                LocalCatalog.NAME,
                "--uri",
                catalog.get("uri"),
                "--warehouse",
                catalog.get("warehouse"),
                "--conf",
                "spark.sql.shuffle.partitions=2",
                "--conf",
                "spark.sql.debug.maxToStringFields=100")
            .redirectError(folder.resolve("spark.log").toFile());
    command.environment().put("JUDGE_HEAP", "8g");
    judge = command.start();
    requests = judge.outputWriter(UTF_8);
    replies = judge.inputReader(UTF_8);
  }

  @Override
  public Reading run(String namespace, String sql, Optional<Path> log) throws IOException {
    requests.write(
        JSON.writeValueAsString(Map.of("namespace", namespace, "sql", sql, "log", log.isPresent()))
            + "\n");
    requests.flush();
    JsonNode reply =
        JSON.readTree(
            Objects.requireNonNullElse(replies.readLine(), "{\"error\": \"it has ended\"}"));
    if (reply.has("error")) {
      throw new IOException("Spark: " + reply.get("error").asText());
    }
    if (log.isPresent()) {
      Files.writeString(log.get(), reply.get("log").asText() + "\n");
    }
    return new Reading(
        reply
            .get("rows_scanned")
            .propertyStream()
            .collect(Collectors.toMap(Map.Entry::getKey, table -> table.getValue().asLong())),
        reply.get("bytes_read").asLong(),
        reply.get("cpu_ms").asLong(),
        reply.get("wall_ms").asLong(),
        Engine.digest(reply.get("result").valueStream()));
  }

  @Override
  public void close() throws IOException {
    requests.close();
    judge.onExit().join();
  }
}
