package dev.icepilot.logs.format;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Enums;
import dev.icepilot.api.InputException;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.message.LogRecordOutcome;
import dev.icepilot.api.scan.QueryUsage;
import dev.icepilot.api.schema.TimestampParser;
import dev.icepilot.logs.constant.TimeZoneParser;
import dev.icepilot.logs.entry.LogEntry;
import dev.icepilot.logs.entry.LogJsonParser;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The plain query event: a JSON object in which only {@code sql} is required. */
public final class PlainEventDecoder implements EventDecoder {
  /** A part of a file that could not be made an event travels as one that says why. */
  private static final String PROBLEM = "unreadable";

  /** The status of a query that was answered from a cache, and so read nothing. */
  static final String CACHED = "cached";

  private static final Pattern UNFINISHED =
      Pattern.compile(
          "(?i)fail|err|cancel|abort|kill|incident|running|queued|planning|starting|blocked|waiting|timeout|timed");

  PlainEventDecoder() {}

  public static String encode(String queryId, String sql) {
    return event(queryId, sql).toString();
  }

  static ObjectNode event(String queryId, String sql) {
    return LogJsonParser.JSON.createObjectNode().put("query_id", queryId).put("sql", sql);
  }

  static String refusal(String reason, CharSequence input) {
    return LogJsonParser.JSON
        .createObjectNode()
        .put(PROBLEM, reason)
        .put("sql", input.subSequence(0, Math.min(input.length(), 1 << 15)).toString())
        .toString();
  }

  @Override
  public List<String> fields() {
    return List.of(
        "sql",
        "time",
        "query_id",
        "namespace",
        "duration_ms",
        "task_ms",
        "scanned_bytes",
        "catalog",
        "engine",
        "time_zone",
        "status",
        PROBLEM);
  }

  @Override
  public boolean recognises(JsonNode event) {
    return event.has("sql");
  }

  @Override
  public LogEntry decode(JsonNode event, Arrival arrival) {
    if (event.has(PROBLEM)) {
      return arrival.unreadable(event.path(PROBLEM).asText(), event.path("sql").asText());
    }
    if (event.has("status") && UNFINISHED.matcher(optional(event, "status")).find()) {
      return arrival.leftOut(LogRecordOutcome.FAILED);
    }
    if (optional(event, "status").equals(CACHED)) {
      return arrival.leftOut(LogRecordOutcome.NO_SCAN);
    }
    String sql =
        text(event, "sql").orElseThrow(() -> new InputException("the event has no \"sql\""));
    JsonNode id = event.path("query_id");

    return arrival.query(
        text(event, "time").map(PlainEventDecoder::parseTime),
        id.isNumber() ? id.asText() : text(event, "query_id").orElse(""),
        sql,
        text(event, "namespace").orElse("").strip(),
        new QueryUsage(
            figure(event, "duration_ms"), figure(event, "task_ms"), figure(event, "scanned_bytes")),
        new LogEntry.Context(
            optional(event, "catalog"),
            engine(optional(event, "engine")),
            TimeZoneParser.ofSession(optional(event, "time_zone")),
            null,
            Map.of()));
  }

  /** One that is not a number is ignored, and the event is still used. */
  private static long figure(JsonNode event, String field) {
    return Double.isFinite(event.path(field).asDouble()) ? event.path(field).asLong(-1) : -1;
  }

  static @Nullable EngineProfile engine(String name) {
    return name.isEmpty()
        ? null
        : Enums.getIfPresent(EngineProfile.class, name.toUpperCase(Locale.ROOT)).orNull();
  }

  /** A client may have fields of these names that mean something else. */
  private static String optional(JsonNode event, String field) {
    return event.path(field).isTextual() ? event.path(field).asText().strip() : "";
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

  static long parseTime(String text) {
    ZonedDateTime time = TimestampParser.parse(text).orElse(null);
    if (time == null || time.getYear() < 1970 || time.getYear() > 9999) {
      throw new InputException(
          "\"time\" must look like 2026-01-05T10:00:00Z, not \"" + text + "\"");
    }
    return time.toInstant().toEpochMilli();
  }
}
