package dev.icepilot.logs.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.icepilot.api.ErrorMessages;
import dev.icepilot.api.InputException;
import dev.icepilot.logs.entry.LogEntry;
import dev.icepilot.logs.entry.LogJsonParser;
import java.io.ByteArrayInputStream;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Recognises the format of a record, and decodes it. Nothing here throws for a bad one. */
public final class LogRecordDecoder {
  private static final int INPUT_KEPT = 1 << 16;

  /** Every log format. */
  static final List<EventDecoder> FORMATS =
      List.of(
          new PlainEventDecoder(),
          new TrinoEventDecoder(),
          new SparkEventDecoder(),
          new ScanReportDecoder(),
          new HistoryRowDecoder());

  private static final LogJsonParser.Fields FIELDS =
      LogJsonParser.Fields.of(
          FORMATS.stream().flatMap(format -> format.fields().stream()).toList());

  private LogRecordDecoder() {}

  /**
   * Decodes one JSON event.
   *
   * @param latest when it arrived; no event is later
   * @param fallback the time of an event that has none
   */
  public static LogEntry decode(
      byte @Nullable [] record, String origin, long latest, long fallback) {
    byte[] bytes = record == null ? new byte[0] : record;
    EventDecoder.Arrival arrival = new EventDecoder.Arrival(origin, latest, fallback);
    try {
      JsonNode event = LogJsonParser.pick(bytes, FIELDS);
      for (EventDecoder format : FORMATS) {
        if (format.recognises(event)) {
          return format.decode(event, arrival);
        }
      }
      throw new InputException("the event has no \"sql\", and is in no known log format");
    } catch (InputException | ArithmeticException | DateTimeException | NumberFormatException e) {
      return arrival.unreadable(
          ErrorMessages.describe(e),
          new String(bytes, 0, Math.min(bytes.length, INPUT_KEPT), UTF_8));
    }
  }

  /** Decodes a record of a topic. It is most often one event, and may be all that a file can. */
  public static void decodeAll(
      byte @Nullable [] record, String origin, long received, Consumer<LogEntry> entries) {
    LogEntry single = decode(record, origin, received, received);
    if (record == null
        || !(single instanceof LogEntry.Unreadable)
        || record.length > LogJsonParser.MAX_RECORD) {
      entries.accept(single);
      return;
    }
    List<LogEntry> found = new ArrayList<>();
    LogFileSplitter.read(
        origin,
        new ByteArrayInputStream(record),
        LogJsonParser.MAX_RECORD,
        event ->
            found.add(decode(event.json().getBytes(UTF_8), event.origin(), received, received)));
    boolean wasJson = record.length > 0 && record[0] == '{';
    // Noise must not pass for a query of the present, which would make the rest of an old log late.
    Predicate<LogEntry> noise =
        entry ->
            wasJson
                ? entry instanceof LogEntry.Unreadable
                : entry instanceof LogEntry.Query query
                    && query.context().plan() == null
                    && !SqlScriptSplitter.looksLikeSql(query.sql());
    (found.stream().allMatch(noise) ? List.of(single) : found).forEach(entries);
  }

  /**
   * A long event without the fields that nobody reads, so that a broker takes it. Any other as it
   * is.
   */
  public static String slimmed(String json) {
    try {
      JsonNode event =
          json.length() < INPUT_KEPT ? null : LogJsonParser.pick(json.getBytes(UTF_8), FIELDS);
      return event != null && FORMATS.stream().anyMatch(format -> format.recognises(event))
          ? event.toString()
          : json;
    } catch (InputException e) {
      return json;
    }
  }

  static Optional<ObjectNode> picked(String json) {
    try {
      return Optional.of(LogJsonParser.pick(json.getBytes(UTF_8), FIELDS));
    } catch (InputException e) {
      return Optional.empty();
    }
  }
}
