package dev.icepilot.bench.storage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.icepilot.api.engine.EngineProfile;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/** An engine that says what each query took. */
public interface TimedEngine extends Closeable {
  /**
   * One query's run.
   *
   * @param taskSeconds the time of all tasks, waiting included, and that of planning
   * @param rows that its scans read
   * @param log what the engine logs of it, as JSON lines
   */
  record Timing(
      double taskSeconds,
      double cpuSeconds,
      double wallSeconds,
      long rows,
      List<JsonNode> result,
      String log) {}

  Timing time(String namespace, String sql) throws IOException, InterruptedException;

  EngineProfile profile();
}
