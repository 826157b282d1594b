package dev.icepilot.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.icepilot.dashboard.DashboardServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DashboardGuardTest {
  private static final String TOKEN = "a-token-of-sixteen";
  private static final Map<String, String> REWRITE =
      Map.of("table", "shop.orders", "layout_id", "any");

  @TempDir static Path folder;
  private static ShopSink sink;

  @BeforeAll
  static void createLake() throws IOException {
    sink = new ShopSink(folder);
  }

  @AfterAll
  static void close() {
    sink.close();
  }

  @ParameterizedTest
  @CsvSource({
    "dashboard.host=0.0.0.0, set dashboard.token too",
    "dashboard.token=short, at least 16",
    "dashboard.approvers=a-token-without-a-name, NAME=TOKEN",
    "'dashboard.approvers=a=a-token-of-sixteen,b=a-token-of-sixteen', the same secret"
  })
  void itDoesNotStartUnguarded(String option, String fix) {
    Invocation run =
        Invocation.of("dashboard", "--config", sink.config(), "--port", 0, "-D" + option);

    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains(fix).doesNotContain("a-token");
  }

  @Test
  void actionsAreOffByDefault() throws Exception {
    try (DashboardServer dashboard = sink.serve(0)) {
      HttpResponse<String> response =
          new Client(dashboard.address()).post("/api/rewrites", REWRITE);

      assertThat(dashboard.address()).startsWith("http://127.0.0.1:");
      assertThat(response.statusCode()).isEqualTo(403);
      assertThat(response.body()).contains("dashboard.actions=true");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "Origin, http://other.example, 403",
    "Origin, null, 403",
    "Sec-Fetch-Site, cross-site, 403",
    "Sec-Fetch-Site, same-site, 403",
    "Content-Type, text/plain, 415",
    "Content-Type, application/x-www-form-urlencoded, 415",
    "Sec-Fetch-Site, same-origin, 404"
  })
  void onlyItsOwnPagesGetAsFarAsTheTable(String header, String value, int status) throws Exception {
    try (DashboardServer dashboard = sink.serve(0, "dashboard.actions", "true")) {
      assertThat(
              new Client(dashboard.link())
                  .post("/api/rewrites", REWRITE, header, value)
                  .statusCode())
          .isEqualTo(status);
    }
  }

  @Test
  void anotherSitesNameForThisMachineIsRefused() throws IOException {
    try (DashboardServer dashboard = sink.serve(0);
        Socket socket =
            new Socket(
                InetAddress.getLoopbackAddress(), URI.create(dashboard.address()).getPort())) {
      socket
          .getOutputStream()
          .write(
              "GET /api/fleet HTTP/1.1\r\nHost: other.example\r\nConnection: close\r\n\r\n"
                  .getBytes(UTF_8));

      assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
          .startsWith("HTTP/1.1 403");
    }
  }

  @ParameterizedTest
  @CsvSource({"dashboard.actions, true", "privacy.mask-values, false"})
  void valuesAndActionsNeedATokenOnLoopbackToo(String option, String value) throws Exception {
    try (DashboardServer dashboard = sink.serve(0, option, value);
        DashboardServer other = sink.serve(0, option, value)) {
      String othersToken = other.link().substring(other.address().length());

      assertThat(new Client(dashboard.address()).get("/api/fleet").statusCode()).isEqualTo(401);
      assertThat(new Client(dashboard.address() + othersToken).get("/api/fleet").statusCode())
          .isEqualTo(401);
      assertThat(new Client(dashboard.link()).get("/api/fleet").statusCode()).isEqualTo(200);
    }
  }

  @Test
  void aDefaultDashboardIsOpenToReadButVerifiesOnlyWithItsToken() throws Exception {
    try (DashboardServer dashboard = sink.serve(0)) {
      Client stranger = new Client(dashboard.address());

      assertThat(stranger.get("/api/fleet").statusCode()).isEqualTo(200);
      assertThat(stranger.post("/api/verifications", REWRITE).statusCode()).isEqualTo(401);
      assertThat(new Client(dashboard.link()).post("/api/verifications", REWRITE).statusCode())
          .isEqualTo(404);
    }
  }

  @Test
  void withoutATokenNobodySignsIn() throws Exception {
    try (DashboardServer dashboard = sink.serve(0)) {
      assertThat(
              new Client(dashboard.address()).post("/session", Map.of("token", " ")).statusCode())
          .isEqualTo(401);
    }
  }

  @Test
  void aTokenGuardsTheWholeApi() throws Exception {
    try (DashboardServer dashboard =
        sink.serve(0, "dashboard.token", TOKEN, "dashboard.actions", "true")) {
      Client client = new Client(dashboard.address());
      String cookie =
          client
              .post("/session", Map.of("token", TOKEN))
              .headers()
              .firstValue("Set-Cookie")
              .orElseThrow();

      for (String path : List.of("/api/status", "/api/fleet", "/api/fleet/", "/api/fleet.csv")) {
        assertThat(client.get(path).statusCode()).isEqualTo(401);
        assertThat(client.get(path, "Authorization", "Bearer " + TOKEN + "x").statusCode())
            .isEqualTo(401);
        assertThat(client.get(path, "Authorization", "Bearer " + TOKEN).statusCode())
            .isEqualTo(200);
        assertThat(
                client.get(path, "Cookie", cookie.substring(0, cookie.indexOf(';'))).statusCode())
            .isEqualTo(200);
      }
      assertThat(client.post("/api/rewrites", REWRITE).statusCode()).isEqualTo(401);
      assertThat(cookie).contains("HttpOnly", "SameSite=Strict").doesNotContain(TOKEN);
    }
  }
}
