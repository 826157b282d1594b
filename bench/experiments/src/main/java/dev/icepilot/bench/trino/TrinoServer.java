package dev.icepilot.bench.trino;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Splitter;
import com.sun.net.httpserver.HttpServer;
import dev.icepilot.sandbox.LocalCatalog;
import dev.icepilot.sandbox.LoopbackAddresses;
import dev.icepilot.testing.ServerProcess;
import java.io.File;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A Trino of one node. Its counts come from the events that its HTTP listener sends here. */
public final class TrinoServer implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  /** A query's rows, its last statistics as a client sees them, and its completed event. */
  public record Reply(List<JsonNode> rows, JsonNode stats, JsonNode event, long wallMillis) {
    public long rowsScanned() {
      return event
          .at("/ioMetadata/inputs")
          .valueStream()
          .mapToLong(scan -> scan.path("physicalInputRows").asLong())
          .sum();
    }
  }

  private final HttpClient client =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();
  private final BlockingQueue<byte[]> events = new LinkedBlockingQueue<>();
  private final Instant started = Instant.now();
  private String zone = "UTC";
  private final HttpServer listener;
  private final ServerProcess trino;

  /**
   * Starts the server.
   *
   * @param catalog the Iceberg connector's properties
   * @param config further lines for the server's configuration
   */
  public TrinoServer(Path home, List<String> catalog, List<String> config, Path folder)
      throws IOException, InterruptedException {
    listener = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    listener.createContext(
        "/",
        exchange -> {
          try (exchange) {
            events.add(exchange.getRequestBody().readAllBytes());
            exchange.sendResponseHeaders(HttpURLConnection.HTTP_NO_CONTENT, -1);
          }
        });
    listener.start();
    Path base = Files.createTempDirectory(folder, "trino");
    int port = LoopbackAddresses.freePorts(1).get(0);
    linkPlugins(home.resolve("plugin"), base.resolve("plugin"));
    configure(base, port, listener.getAddress().getPort(), catalog, config);
    trino =
        new ServerProcess(
            new ProcessBuilder(
                    ServerProcess.java(
                        "-Xmx10G",
                        "-XX:ReservedCodeCacheSize=512M",
                        // On two cores, the optimising compiler stays thousands of methods behind,
                        // and a query's time would depend on how far it had got.
                        "-XX:TieredStopAtLevel=1",
                        "-Djdk.attach.allowAttachSelf=true",
                        "-Duser.timezone=UTC",
                        "-Dconfig=etc/config.properties",
                        "-cp",
                        home + "/lib/*",
                        "io.trino.server.TrinoServer"))
                .directory(base.toFile()),
            port,
            base.resolve("trino.log"));
    while (!Files.readString(trino.log()).contains("SERVER STARTED")) {
      Thread.sleep(500);
      if (Instant.now().isAfter(started.plus(PATIENCE))) {
        trino.close();
        throw new IOException("Trino did not start; see " + trino.log());
      }
    }
  }

  private static void linkPlugins(Path all, Path used) throws IOException {
    Path iceberg = Files.createDirectories(used.resolve("iceberg"));
    try (DirectoryStream<Path> jars = Files.newDirectoryStream(all.resolve("iceberg"))) {
      for (Path jar : jars) {
        Files.createSymbolicLink(iceberg.resolve(jar.getFileName()), jar);
      }
    }
    Files.createSymbolicLink(
        iceberg.resolve("sqlite.jar"),
        Splitter.on(File.pathSeparatorChar)
            .splitToStream(System.getProperty("java.class.path"))
            .filter(jar -> jar.contains("sqlite-jdbc"))
            .map(Path::of)
            .findAny()
            .orElseThrow());
    Files.createSymbolicLink(used.resolve("listener"), all.resolve("http-event-listener"));
  }

  private static void configure(
      Path base, int port, int listener, List<String> catalog, List<String> config)
      throws IOException {
    Files.createDirectories(base.resolve("etc/catalog"));
    Files.write(
        base.resolve("etc/config.properties"),
        List.of(
            "node.environment=bench",
            "node.bind-ip=" + LoopbackAddresses.HOST,
            "node.internal-address=" + LoopbackAddresses.HOST,
            "plugin.dir=" + base.resolve("plugin"),
            "http-server.http.port=" + port,
            "discovery.uri=http://" + LoopbackAddresses.HOST + ":" + port,
            "http-server.log.enabled=false",
            String.join("\n", config)));
    Files.write(
        base.resolve("etc/event-listener.properties"),
        List.of(
            "event-listener.name=http",
            "http-event-listener.log-completed=true",
            "http-event-listener.connect-ingest-uri=http://"
                + LoopbackAddresses.HOST
                + ":"
                + listener));
    Files.write(
        base.resolve("etc/catalog/" + LocalCatalog.NAME + ".properties"),
        List.of("connector.name=iceberg", String.join("\n", catalog)));
  }

  /** Sets the time zone of later queries. */
  public void setZone(ZoneId other) {
    zone = other.getId();
  }

  public Reply run(String namespace, String sql) throws IOException, InterruptedException {
    long start = System.nanoTime();
    JsonNode page =
        send(
            HttpRequest.newBuilder(
                    URI.create(
                        "http://" + LoopbackAddresses.HOST + ":" + trino.port() + "/v1/statement"))
                .headers(
                    "X-Trino-Catalog",
                    LocalCatalog.NAME,
                    "X-Trino-Schema",
                    namespace,
                    "X-Trino-Time-Zone",
                    zone)
                .POST(HttpRequest.BodyPublishers.ofString(sql)));
    List<JsonNode> result = new ArrayList<>();
    while (page.has("nextUri")) {
      page = send(HttpRequest.newBuilder(URI.create(page.get("nextUri").asText())));
      page.path("data").forEach(result::add);
    }
    long wall = (System.nanoTime() - start) / 1_000_000;
    // Trino says that it has started before it has discovered its own node.
    if (page.at("/error/message").asText().startsWith("No nodes available")
        && Instant.now().isBefore(started.plus(PATIENCE))) {
      Thread.sleep(500);
      return run(namespace, sql);
    }
    if (page.has("error")) {
      throw new IOException("Trino: " + page.at("/error/message").asText());
    }
    return new Reply(result, page.get("stats"), eventOf(page.get("id")), wall);
  }

  private JsonNode eventOf(JsonNode query) throws IOException, InterruptedException {
    while (true) {
      JsonNode event =
          JSON.readTree(
              requireNonNull(
                  events.poll(PATIENCE.toSeconds(), TimeUnit.SECONDS), "Trino sent no event"));
      if (event.at("/metadata/queryId").equals(query)) {
        return event;
      }
    }
  }

  private JsonNode send(HttpRequest.Builder request) throws IOException, InterruptedException {
    return JSON.readTree(
        client
            .send(
                request.header("X-Trino-User", "bench").build(),
                HttpResponse.BodyHandlers.ofByteArray())
            .body());
  }

  @Override
  public void close() {
    trino.close();
    listener.stop(0);
  }
}
