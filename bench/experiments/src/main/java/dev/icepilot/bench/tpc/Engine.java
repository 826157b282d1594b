package dev.icepilot.bench.tpc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.hash.Hashing;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A stock query engine, in a process of its own. */
interface Engine extends AutoCloseable {
  /**
   * A query's run, as the engine counts it.
   *
   * @param rows that its scans read, by table
   * @param answer a digest of its result
   */
  record Reading(
      Map<String, Long> rows, long bytes, long cpuMillis, long wallMillis, String answer) {}

  /** Runs a query, and keeps what the engine logs of it if there is a file for that. */
  Reading run(String namespace, String sql, Optional<Path> log)
      throws IOException, InterruptedException;

  @Override
  void close() throws IOException;

  /**
   * Ignores the order of rows, and the last digits of doubles, which depend on the order of sums.
   */
  static String digest(Stream<JsonNode> rows) {
    List<String> lines =
        rows.map(
                row ->
                    row.valueStream()
                        .map(
                            value ->
                                value.isDouble()
                                    ? String.format(Locale.ROOT, "%.7g", value.asDouble())
                                    : value.toString())
                        .collect(joining(",")))
            .sorted()
            .toList();
    return lines.size()
        + " rows "
        + Hashing.farmHashFingerprint64().hashString(String.join("\n", lines), UTF_8);
  }
}
