package dev.icepilot.core.logs;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.base.Ascii;
import dev.icepilot.core.Causes;
import dev.icepilot.core.InputException;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The plain query event: a JSON object in which only {@code sql} is required. */
public final class PlainEvents {
  private static final int MAX_ID_LENGTH = 200;

  /** Python writes NaN for a missing number, and people leave a comma at the end. */
  static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS, JsonReadFeature.ALLOW_TRAILING_COMMA)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();

  private PlainEvents() {}

  public static String encode(String queryId, String sql) {
    return JSON.createObjectNode().put("query_id", queryId).put("sql", sql).toString();
  }

  /**
   * Never throws: what is not an event comes back as {@link LogEntry.Unreadable}.
   *
   * @param latest an event's time is clamped to this, so that one from the future cannot move the
   *     clock for all the others
   * @param fallback the time of an event that has none
   */
  public static LogEntry decode(
      byte @Nullable [] record, String origin, long latest, long fallback) {
    byte[] bytes = record == null ? new byte[0] : record;
    String reason;
    try {
      JsonNode event = JSON.readTree(bytes);
      if (!event.isObject()) {
        throw new InputException(
            event.isMissingNode() ? "the record is empty" : "the record is not a JSON object");
      }
      String sql =
          text(event, "sql").orElseThrow(() -> new InputException("the event has no \"sql\""));
      long time = text(event, "time").map(PlainEvents::parseTime).orElse(fallback);
      JsonNode id = event.path("query_id");
      String queryId = id.isNumber() ? id.asText() : text(event, "query_id").orElse(origin);
      return new LogEntry.Query(
          origin,
          Math.min(time, latest),
          Ascii.truncate(queryId, MAX_ID_LENGTH, "..."),
          sql,
          text(event, "namespace").orElse("").strip(),
          // A duration that is not a number costs only itself.
          event.path("duration_ms").asLong(-1));
    } catch (InputException e) {
      reason = Causes.describe(e);
    } catch (IOException e) {
      reason = "the record is not valid JSON: " + Causes.describe(e);
    }
    return new LogEntry.Unreadable(
        origin, Math.min(fallback, latest), reason, new String(bytes, UTF_8));
  }

  private static Optional<String> text(JsonNode event, String field) {
    JsonNode value = event.path(field);
    if (value.isMissingNode() || value.isNull()) {
      return Optional.empty();
    }
    if (!value.isTextual()) {
      throw new InputException("\"" + field + "\" must be a string, not " + value);
    }
    return Optional.of(value.asText()).filter(text -> !text.isBlank());
  }

  private static long parseTime(String text) {
    return Timestamps.parse(text)
        .filter(time -> time.getYear() >= 1970 && time.getYear() <= 9999)
        .orElseThrow(
            () ->
                new InputException(
                    "\"time\" must look like 2026-01-05T10:00:00Z, not \"" + text + "\""))
        .toInstant()
        .toEpochMilli();
  }
}
