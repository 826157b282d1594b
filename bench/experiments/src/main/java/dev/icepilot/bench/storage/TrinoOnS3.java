package dev.icepilot.bench.storage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.bench.trino.TrinoServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Stock Trino with its native S3 file system. */
final class TrinoOnS3 implements TimedEngine {
  /** With more threads than cores, a task's time would include its wait for a core. */
  private static final String THREADS =
      "task.max-worker-threads=" + Runtime.getRuntime().availableProcessors();

  private final TrinoServer trino;

  /**
   * @param catalog Iceberg's properties for the catalog
   */
  TrinoOnS3(Path home, Map<String, String> catalog, Path folder)
      throws IOException, InterruptedException {
    List<String> connector =
        List.of(
            "iceberg.catalog.type=rest",
            "iceberg.rest-catalog.uri=" + catalog.get("uri"),
            "iceberg.rest-catalog.security=OAUTH2",
            "iceberg.rest-catalog.oauth2.token=" + catalog.get("token"),
            "fs.native-s3.enabled=true",
            "s3.endpoint=" + catalog.get("s3.endpoint"),
            "s3.region=" + catalog.get("client.region"),
            "s3.path-style-access=true",
            "s3.aws-access-key=" + catalog.get("s3.access-key-id"),
            "s3.aws-secret-key=" + catalog.get("s3.secret-access-key"));
    trino = new TrinoServer(home, connector, List.of(THREADS), folder);
  }

  @Override
  public Timing time(String namespace, String sql) throws IOException, InterruptedException {
    TrinoServer.Reply reply = trino.run(namespace, sql.replaceFirst(";\\s*$", ""));
    JsonNode statistics = reply.event().get("statistics");
    return new Timing(
        reply.stats().get("wallTimeMillis").asDouble() / 1000
            + statistics.get("analysisTime").asDouble()
            + statistics.get("planningTime").asDouble(),
        reply.stats().get("cpuTimeMillis").asDouble() / 1000,
        reply.wallMillis() / 1000.0,
        reply.rowsScanned(),
        reply.rows(),
        reply.event().toString());
  }

  @Override
  public EngineProfile profile() {
    return EngineProfile.TRINO;
  }

  @Override
  public void close() {
    trino.close();
  }
}
