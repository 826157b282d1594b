package dev.icepilot.udfs.notify;

import com.google.common.base.Suppliers;
import com.google.common.primitives.Longs;
import dev.icepilot.api.InputException;
import dev.icepilot.api.message.SerializedMessage;
import dev.icepilot.api.options.MaintenanceOptions;
import dev.icepilot.api.options.MaintenanceOptions.Event;
import dev.icepilot.api.options.MaintenanceOptions.Format;
import dev.icepilot.api.options.SecretOption;
import dev.icepilot.api.options.Settings;
import java.io.IOException;
import java.io.Serializable;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Posts notifications to a URL. The URL is a secret, so no message of this class quotes it.
 *
 * @param firstWait before the second try; it doubles
 */
public record Webhook(SecretOption url, Format format, List<Event> events, Duration firstWait)
    implements Serializable {
  private static final int TRIES = 6;
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final long LONGEST_WAIT_SECONDS = 60;
  private static final int TOO_MANY_REQUESTS = 429;

  /** A gateway that has timed out cannot tell whether the message arrived. */
  private static final int GATEWAY_TIMEOUT = 504;

  private static final Supplier<HttpClient> CLIENT =
      Suppliers.memoize(
          () ->
              HttpClient.newBuilder()
                  .version(HttpClient.Version.HTTP_1_1)
                  .connectTimeout(TIMEOUT)
                  .build());

  /**
   * Empty if none is configured.
   *
   * @throws InputException if the URL is not one
   */
  public static Optional<Webhook> from(Settings settings) {
    String url = settings.get(MaintenanceOptions.WEBHOOK);
    if (url.isEmpty()) {
      return Optional.empty();
    }
    try {
      HttpRequest.newBuilder(URI.create(url));
    } catch (IllegalArgumentException e) {
      throw new InputException(
          "option notify.webhook is not a URL; expected one that starts with https:// or http://");
    }
    return Optional.of(
        new Webhook(
            settings.secret(MaintenanceOptions.WEBHOOK),
            settings.get(MaintenanceOptions.FORMAT),
            settings.get(MaintenanceOptions.EVENTS),
            Duration.ofSeconds(1)));
  }

  /** The notification for a message, if the webhook is to hear of it. */
  public Optional<Notification> notificationOf(SerializedMessage message) {
    return Notification.of(message).filter(notification -> events.contains(notification.event()));
  }

  /**
   * Tries again only where the message is known not to have been taken, so that it never arrives
   * twice.
   *
   * @return why it was not delivered; empty if it was
   */
  public Optional<String> post(Notification notification) {
    try {
      return postWithRetries(notification);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Optional.of("the process is stopping");
    }
  }

  private Optional<String> postWithRetries(Notification notification) throws InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url.reveal().strip()))
            .timeout(TIMEOUT)
            .header("Content-Type", "application/json")
            .header("Idempotency-Key", notification.id())
            .POST(HttpRequest.BodyPublishers.ofString(notification.body(format)))
            .build();
    for (int tries = 1; ; tries++) {
      Duration wait = firstWait.multipliedBy(1L << (tries - 1));
      String problem;
      try {
        HttpResponse<Void> response =
            CLIENT.get().send(request, HttpResponse.BodyHandlers.discarding());
        int status = response.statusCode();
        if (status / 100 == 2) {
          return Optional.empty();
        }
        problem = "it answered with status " + status;
        if (status == GATEWAY_TIMEOUT || (status < 500 && status != TOO_MANY_REQUESTS)) {
          return Optional.of(problem);
        }
        wait =
            response
                .headers()
                .firstValue("Retry-After")
                .map(Longs::tryParse)
                .map(
                    seconds ->
                        Duration.ofSeconds(
                            Longs.constrainToRange(seconds, 0, LONGEST_WAIT_SECONDS)))
                .orElse(wait);
      } catch (ConnectException | HttpConnectTimeoutException e) {
        problem = "it cannot be reached";
      } catch (IOException e) {
        return Optional.of("it gave no answer (" + e.getClass().getSimpleName() + ")");
      }
      if (tries == TRIES) {
        return Optional.of(problem);
      }
      Thread.sleep(wait.toMillis());
    }
  }
}
