package dev.icepilot.bench.storage;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Preconditions;
import com.google.common.io.Closer;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.options.ConfigFile;
import dev.icepilot.api.options.Settings;
import dev.icepilot.cli.Main;
import dev.icepilot.sandbox.LoopbackAddresses;
import dev.icepilot.testing.ServerProcess;
import dev.icepilot.testing.TestServers;
import java.io.Closeable;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import picocli.CommandLine;

/**
 * An S3 server behind a proxy that can make it as slow as S3, a REST catalog, and a Spark. The
 * tables stay in the folder from one run to the next.
 */
public final class S3Lake implements Closeable {
  static final String CATALOG = "lake";

  /** What a query took, what it gave, and what its engine logged. */
  public record Answer(Reading reading, List<JsonNode> rows, String log) {}

  private final Closer closer = Closer.create();
  private final Path folder;
  private final LatencyProxy proxy;
  private final Map<String, String> catalog;
  private final Map<String, String> options =
      new HashMap<>(Map.of("catalog.name", CATALOG, "sink.namespace", "sink"));
  private final TimedSpark spark;

  public S3Lake(Path checkout, Path folder) throws IOException, InterruptedException {
    this.folder = Files.createDirectories(folder);
    try {
      ServerProcess s3 = TestServers.s3(folder, "user", "secret");
      closer.register(s3::close);
      proxy = closer.register(new LatencyProxy(s3.port()));
      catalog = new HashMap<>(TestServers.s3Warehouse(proxy.port(), "user", "secret"));
      ServerProcess rest = TestServers.rest(checkout, folder, "token", catalog);
      closer.register(rest::close);
      catalog.putAll(
          Map.of(
              "type",
              "rest",
              "uri",
              "http://" + LoopbackAddresses.HOST + ":" + rest.port(),
              "token",
              "token"));
      catalog.forEach((key, value) -> options.put("catalog." + key, value));
      Files.writeString(config(), ConfigFile.write(options));
      spark =
          closer.register(
              new TimedSpark(
                  checkout,
                  EngineProfile.SPARK,
                  ZoneOffset.UTC,
                  catalog,
                  folder.resolve("spark.log")));
    } catch (IOException | RuntimeException e) {
      closer.close();
      throw e;
    }
  }

  public Path folder() {
    return folder;
  }

  /** Runs a query while the server is as slow as S3. */
  public Answer time(TimedEngine engine, String namespace, String sql)
      throws IOException, InterruptedException {
    long requests = proxy.requests();
    long bytes = proxy.bytes();
    proxy.setSlow(true);
    TimedEngine.Timing timing = engine.time(namespace, sql);
    proxy.setSlow(false);
    return new Answer(
        new Reading(
            timing.taskSeconds(),
            timing.cpuSeconds(),
            timing.wallSeconds(),
            proxy.requests() - requests,
            proxy.bytes() - bytes,
            timing.rows()),
        timing.result(),
        timing.log());
  }

  TimedSpark spark() {
    return spark;
  }

  /** icepilot's options for this catalog. */
  public Map<String, String> options() {
    return options;
  }

  /** Runs one of icepilot's commands on this catalog, in this JVM. */
  public void icepilot(List<String> args, Path output) throws IOException {
    List<String> line = new ArrayList<>(args);
    line.addAll(List.of("--config", config().toString()));
    try (PrintWriter out = new PrintWriter(Files.newBufferedWriter(output))) {
      int status = new CommandLine(Main.class).setOut(out).execute(line.toArray(String[]::new));
      Preconditions.checkState(status == 0, "icepilot %s failed; see %s", args.get(0), output);
    }
  }

  private Path config() {
    return folder.resolve("icepilot.yaml");
  }

  /** Options that tell icepilot all about an engine, and the namespace of its queries. */
  Settings settings(String namespace, EngineProfile reader) {
    Map<String, String> all = new HashMap<>(options);
    all.put("workload.default-namespace", namespace);
    all.put("layout.reader", reader.name().toLowerCase(Locale.ROOT));
    all.put("cost.parallelism", Integer.toString(TimedSpark.PARALLELISM));
    return new Settings(all);
  }

  /** Takes {@code spark}, or Trino's home. */
  public TimedEngine engine(String which) throws IOException, InterruptedException {
    return which.equals("spark")
        ? spark
        : closer.register(new TrinoOnS3(Path.of(which).toAbsolutePath(), catalog, folder));
  }

  @Override
  public void close() throws IOException {
    closer.close();
  }
}
