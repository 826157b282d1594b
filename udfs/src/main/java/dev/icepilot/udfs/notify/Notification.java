package dev.icepilot.udfs.notify;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import dev.icepilot.advisor.explain.AdviceExplanation;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.message.DriftEvent;
import dev.icepilot.api.message.Message;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.message.SerializedMessage;
import dev.icepilot.api.options.MaintenanceOptions.Event;
import dev.icepilot.api.options.MaintenanceOptions.Format;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;

/**
 * What a webhook is told of one message.
 *
 * @param key equal for the messages of a table that tell of the same event
 */
public record Notification(Event event, String key, String text, SerializedMessage message) {
  /** Slack cuts a longer text. */
  private static final int LONGEST_TEXT = 3000;

  /** Empty for a message that nobody needs to hear of. Its values must be masked already. */
  public static Optional<Notification> of(SerializedMessage message) {
    Message read = MessageJson.read(message);
    if (read instanceof DriftEvent drift) {
      String text =
          "%s has drifted (%s): %s"
              .formatted(
                  drift.table(), drift.kind().name().toLowerCase(Locale.ROOT), drift.summary());
      return Optional.of(new Notification(Event.DRIFT, drift.id(), text, message));
    }
    if (read instanceof Recommendation advice && advice.action() == Recommendation.Action.REWRITE) {
      // Each review repeats its advice, and may choose other cuts and sizes for it.
      String text =
          advice.table() + " should be rewritten. " + AdviceExplanation.of(advice).opening();
      return Optional.of(
          new Notification(
              Event.ADVICE, advice.tableUuid() + advice.layout().family(), text, message));
    }
    if (read instanceof CompactionResult result
        && result.status() == CompactionResult.Status.FAILED) {
      String text =
          "%s of %s failed: %s"
              .formatted(
                  result.maintenance() == null ? "The rewrite" : "Maintenance",
                  result.table(),
                  result.reason());
      // Maintenance is requested anew after each failure, so one kind of failure is told once a
      // day.
      String key =
          result.maintenance() == null
              ? result.requestId()
              : result.failure() + " " + result.time().truncatedTo(ChronoUnit.DAYS);
      return Optional.of(new Notification(Event.FAILURE, key, text, message));
    }
    return Optional.empty();
  }

  /** The same for each try to deliver it. */
  String id() {
    return UUID.nameUUIDFromBytes(message.json().getBytes(UTF_8)).toString();
  }

  String body(Format format) {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    if (format == Format.SLACK) {
      // Slack reads these three as markup, so a table's name could otherwise mention everyone.
      String plain =
          Ascii.truncate(text, LONGEST_TEXT, "...")
              .replace("&", "&amp;")
              .replace("<", "&lt;")
              .replace(">", "&gt;");
      return json.put("text", plain).put("mrkdwn", false).toString();
    }
    json.put("id", id())
        .put("event", event.name().toLowerCase(Locale.ROOT))
        .put("table", message.table())
        .put("text", text);
    return json.set("message", MessageJson.tree(message.json())).toString();
  }
}
