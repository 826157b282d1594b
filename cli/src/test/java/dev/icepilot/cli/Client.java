package dev.icepilot.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.icepilot.api.message.MessageJson;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;

/**
 * A program that uses a dashboard's API. Headers are names and values in turn.
 *
 * @param link the dashboard's address, with its token if it has one
 */
record Client(String link) {
  private static final String TOKEN = "/#token=";
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  static String encoded(String text) {
    return URLEncoder.encode(text, UTF_8);
  }

  JsonNode json(String path) throws IOException, InterruptedException {
    HttpResponse<String> response = get(path);
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return MessageJson.tree(response.body());
  }

  HttpResponse<String> get(String path, String... headers)
      throws IOException, InterruptedException {
    return send(request(path), headers);
  }

  HttpResponse<String> post(String path, Map<String, ?> body, String... headers)
      throws IOException, InterruptedException {
    return send(
        request(path)
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(MessageJson.treeOf(body).toString())),
        headers);
  }

  /** Starts a task, and returns it as it has ended. */
  JsonNode finish(String path, Map<String, ?> body) throws IOException, InterruptedException {
    HttpResponse<String> started = post(path, body);
    assertThat(started.statusCode()).as(started.body()).isEqualTo(202);
    String tasks = "/api/tasks?table=" + encoded(body.get("table").toString());
    Browser.eventually(
        () -> assertThat(json(tasks).at("/tasks/0/state").asText()).isIn("done", "failed"));
    return json(tasks).at("/tasks/0");
  }

  private HttpRequest.Builder request(String path) {
    int token = link.indexOf(TOKEN);
    if (token < 0) {
      return HttpRequest.newBuilder(URI.create(link + path));
    }
    return HttpRequest.newBuilder(URI.create(link.substring(0, token) + path))
        .header("Authorization", "Bearer " + link.substring(token + TOKEN.length()));
  }

  private static HttpResponse<String> send(HttpRequest.Builder request, String... headers)
      throws IOException, InterruptedException {
    for (int i = 0; i < headers.length; i += 2) {
      request.setHeader(headers[i], headers[i + 1]);
    }
    return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
  }
}
