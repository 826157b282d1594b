package dev.icepilot.lake.health;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Streams;
import dev.icepilot.api.message.TableHealth;
import dev.icepilot.lake.snapshot.SnapshotManifests;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.EnvironmentContext;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** Tells from the summaries of a table's snapshots which engines have committed them. */
public final class SnapshotWriters {
  public static final String ICEPILOT = "icepilot";
  private static final int LONGEST_NAME = 40;

  /** By a key that only this engine puts in a summary. The first match counts. */
  private static final Map<String, String> ENGINES =
      ImmutableMap.<String, String>builder()
          .put(SnapshotManifests.ATTEMPT_KEY, ICEPILOT)
          .put(SnapshotManifests.MAINTENANCE_KEY, ICEPILOT)
          .put("flink.job-id", "flink")
          .put("spark.app.id", "spark")
          .put("trino_query_id", "trino")
          .put("presto_query_id", "presto")
          .put("kafka.connect.commit-id", "kafka-connect")
          .put("snapshot.producer", "amoro")
          .buildOrThrow();

  private SnapshotWriters() {}

  public static List<TableHealth.Writer> of(Table table) {
    List<TableHealth.Writer> writers = new ArrayList<>();
    Streams.stream(table.snapshots())
        .collect(Collectors.groupingBy(SnapshotWriters::engine))
        .forEach(
            (engine, commits) ->
                writers.add(
                    new TableHealth.Writer(
                        engine,
                        commits.size(),
                        commits.stream().filter(SnapshotWriters::isCompaction).count(),
                        Instant.ofEpochMilli(
                            commits.stream()
                                .mapToLong(Snapshot::timestampMillis)
                                .max()
                                .orElseThrow()))));
    writers.sort(
        Comparator.comparingLong(TableHealth.Writer::commits)
            .reversed()
            .thenComparing(TableHealth.Writer::engine));
    return writers;
  }

  private static String engine(Snapshot snapshot) {
    Map<String, String> summary = SnapshotManifests.summary(snapshot);
    for (Map.Entry<String, String> engine : ENGINES.entrySet()) {
      if (summary.containsKey(engine.getKey())) {
        return engine.getValue();
      }
    }
    return Ascii.truncate(
        summary.getOrDefault(EnvironmentContext.ENGINE_NAME, "unknown"), LONGEST_NAME, "...");
  }

  private static boolean isCompaction(Snapshot snapshot) {
    return DataOperations.REPLACE.equals(snapshot.operation())
        && SnapshotManifests.count(snapshot, SnapshotSummary.DELETED_FILES_PROP) > 0;
  }

  /**
   * Identifies the streaming writer that keeps its position in a snapshot; null if none does. Flink
   * looks for its job's id and its operator's.
   */
  static @Nullable String streamingWriter(Snapshot snapshot) {
    Map<String, String> summary = SnapshotManifests.summary(snapshot);
    if (summary.containsKey("flink.job-id")) {
      return summary.get("flink.job-id") + "/" + flinkOperator(snapshot);
    }
    return summary.keySet().stream()
        .filter(key -> key.startsWith("kafka.connect.offsets."))
        .findFirst()
        .orElse(summary.get("spark.sql.streaming.queryId"));
  }

  /** Null unless Flink has committed it. Two jobs of one program have the same operator ids. */
  static @Nullable String flinkOperator(Snapshot snapshot) {
    Map<String, String> summary = SnapshotManifests.summary(snapshot);
    return summary.containsKey("flink.job-id")
        ? summary.getOrDefault("flink.operator-id", "")
        : null;
  }

  static long flinkCheckpoint(Snapshot snapshot) {
    return SnapshotManifests.count(snapshot, "flink.max-committed-checkpoint-id");
  }
}
