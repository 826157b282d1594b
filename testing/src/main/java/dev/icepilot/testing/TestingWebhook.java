package dev.icepilot.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import dev.icepilot.sandbox.LoopbackAddresses;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;

/** An HTTP server on loopback that keeps what is posted to it. */
public final class TestingWebhook implements AutoCloseable {
  private final HttpServer server;
  private final Queue<Integer> statuses;
  private final List<String> bodies = new CopyOnWriteArrayList<>();

  /** Answers the first posts with the given statuses, and all others with 200. */
  public TestingWebhook(Integer... firstStatuses) throws IOException {
    statuses = new ConcurrentLinkedQueue<>(List.of(firstStatuses));
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            bodies.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            exchange.getResponseHeaders().set("Retry-After", "0");
            exchange.sendResponseHeaders(Objects.requireNonNullElse(statuses.poll(), 200), -1);
          }
        });
    server.start();
  }

  public String url() {
    return "http://"
        + LoopbackAddresses.HOST
        + ":"
        + server.getAddress().getPort()
        + "/hooks/s3cret-path";
  }

  /** Of every post so far, refused ones included. */
  public List<String> bodies() {
    return List.copyOf(bodies);
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
