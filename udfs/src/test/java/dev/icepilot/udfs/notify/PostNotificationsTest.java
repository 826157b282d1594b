package dev.icepilot.udfs.notify;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.message.DriftEvent;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.api.message.SerializedMessage;
import dev.icepilot.api.options.Settings;
import dev.icepilot.api.schema.TableRef;
import dev.icepilot.testing.TestingWebhook;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.streaming.util.KeyedOneInputStreamOperatorTestHarness;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;

class PostNotificationsTest {
  private static Webhook webhook(TestingWebhook server, String format, String events) {
    return Webhook.from(
            new Settings(
                Map.of(
                    "notify.webhook",
                    server.url(),
                    "notify.format",
                    format,
                    "notify.events",
                    events)))
        .orElseThrow();
  }

  private static SerializedMessage failure(String table, String id, Instant time) {
    return SerializedMessage.of(
        table,
        CompactionResult.untouched(
            time, table, id, CompactionResult.Status.FAILED, "it broke", "", null));
  }

  private static SerializedMessage drift(String table) {
    return SerializedMessage.of(
        table, DriftEvent.ofGone(new TableRef(List.of(table), "u"), 0, false));
  }

  private static KeyedOneInputStreamOperatorTestHarness<
          String, SerializedMessage, SerializedMessage>
      open(Webhook webhook, OperatorSubtaskState state) throws Exception {
    var operator =
        new KeyedOneInputStreamOperatorTestHarness<>(
            new PostNotifications(webhook), SerializedMessage::table, Types.STRING);
    operator.initializeState(state);
    operator.open();
    operator.setProcessingTime(System.currentTimeMillis());
    return operator;
  }

  @Test
  void postsEachEventOnceThroughRepeatsAndRestores() throws Exception {
    Instant now = Instant.now();
    try (TestingWebhook server = new TestingWebhook()) {
      Webhook webhook = webhook(server, "json", "drift,failure");
      OperatorSubtaskState checkpoint;
      try (var operator = open(webhook, null)) {
        for (SerializedMessage message :
            List.of(
                failure("a", "1", now),
                failure("a", "1", now.plusSeconds(1)),
                failure("b", "1", now),
                failure("a", "0", now.minus(Duration.ofDays(2))))) {
          operator.processElement(message, 0);
        }
        checkpoint = operator.snapshot(1, 1);
        operator.processElement(drift("a"), 0);
        operator.notifyOfCompletedCheckpoint(1);
        await().until(() -> server.bodies().size() == 2);
      }
      try (var operator = open(webhook, checkpoint)) {
        operator.processElement(failure("a", "1", now), 0);
        operator.processElement(drift("a"), 0);
        operator.processElement(failure("a", "2", now), 0);
        operator.snapshot(2, 2);
        operator.notifyOfCompletedCheckpoint(2);
        await().until(() -> server.bodies().toString().contains("\"request_id\":\"2\""));
      }
      assertThat(server.bodies())
          .map(MessageJson::tree)
          .map(body -> body.path("event").asText() + " " + body.path("table").asText())
          .containsExactly("failure a", "failure b", "drift a", "failure a");
    }
  }

  @Test
  void triesAgainOnlyWhereTheMessageWasNotTaken() throws IOException {
    Notification notification = Notification.of(drift("a")).orElseThrow();
    try (TestingWebhook server = new TestingWebhook(503, 429, 200, 504, 404)) {
      Webhook webhook = webhook(server, "json", "drift");
      assertThat(webhook.post(notification)).isEmpty();
      assertThat(webhook.post(notification)).contains("it answered with status 504");
      assertThat(webhook.post(notification)).contains("it answered with status 404");
      assertThat(server.bodies()).hasSize(5);
      assertThat(webhook.notificationOf(failure("a", "1", Instant.now()))).isEmpty();

      server.close();
      assertThat(
              new Webhook(webhook.url(), webhook.format(), webhook.events(), Duration.ZERO)
                  .post(notification))
          .hasValueSatisfying(cause -> assertThat(cause).doesNotContain("s3cret"));
    }
  }

  @Test
  void aNameStaysTextInSlack() throws IOException {
    try (TestingWebhook server = new TestingWebhook()) {
      webhook(server, "slack", "failure")
          .post(Notification.of(failure("<!channel> & co", "1", Instant.now())).orElseThrow());

      assertThat(server.bodies())
          .containsExactly(
              "{\"text\":\"The rewrite of &lt;!channel&gt; &amp; co failed: it broke\",\"mrkdwn\":false}");
    }
  }

  @Test
  void theUrlIsNeverQuotedOrSerialized() throws IOException {
    assertThatThrownBy(
            () -> Webhook.from(new Settings(Map.of("notify.webhook", "hooks.example/s3cret"))))
        .hasMessageContaining("is not a URL")
        .hasMessageNotContaining("s3cret")
        .hasNoCause();
    Settings settings = new Settings(Map.of("notify.webhook", "https://hooks.example/s3cret"));
    Object shipped =
        List.of(
            new PostNotifications(Webhook.from(settings).orElseThrow()), settings.tableOverrides());
    assertThat(new String(InstantiationUtil.serializeObject(shipped), StandardCharsets.ISO_8859_1))
        .doesNotContain("s3cret");
  }
}
