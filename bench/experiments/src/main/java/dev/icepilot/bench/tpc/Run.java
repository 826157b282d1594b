package dev.icepilot.bench.tpc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.hash.Hashing;
import dev.icepilot.bench.storage.Reading;
import java.util.List;
import java.util.Locale;

/**
 * One query on one contender's tables.
 *
 * @param version of the contender's layouts
 * @param round from 1; or {@link #UNLIMITED}
 * @param answer a digest of its result
 */
record Run(
    Contender contender, String version, String query, int round, Reading reading, String answer) {
  /** A run without the query's last LIMIT, made only to compare answers. */
  static final int UNLIMITED = -1;

  /**
   * Ignores the order of rows, and the last digits of doubles, which depend on the order of sums.
   */
  static String digest(List<JsonNode> rows) {
    List<String> lines =
        rows.stream()
            .map(row -> row.valueStream().map(Run::rounded).collect(joining(",")))
            .sorted()
            .toList();
    return lines.size()
        + " rows "
        + Hashing.farmHashFingerprint64().hashString(String.join("\n", lines), UTF_8);
  }

  private static String rounded(JsonNode value) {
    return value.isDouble()
        ? String.format(Locale.ROOT, "%.7g", value.asDouble())
        : value.toString();
  }
}
