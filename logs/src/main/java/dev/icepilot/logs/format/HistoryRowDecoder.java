package dev.icepilot.logs.format;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.icepilot.api.InputException;
import dev.icepilot.logs.entry.LogEntry;
import dev.icepilot.logs.entry.LogJsonParser;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A row of a query history as a JSON object, and the replies of Athena's API. */
final class HistoryRowDecoder implements EventDecoder {
  private static final String ATHENA_REPLY = "QueryExecution";
  private static final String ATHENA_BATCH = "QueryExecutions";

  /** Snowflake has its names in upper case. */
  private static Stream<String> spellings(HistoryColumn column) {
    return column.names().stream()
        .flatMap(name -> Stream.of(name, name.toUpperCase(Locale.ROOT)))
        .map(name -> name.replace('.', '/'));
  }

  @Override
  public List<String> fields() {
    return Stream.concat(
            Stream.of(ATHENA_REPLY),
            Arrays.stream(HistoryColumn.values()).flatMap(HistoryRowDecoder::spellings))
        .toList();
  }

  @Override
  public boolean recognises(JsonNode event) {
    return !event.has("sql")
        && !event.has("metadata")
        && (event.has(ATHENA_REPLY)
            || spellings(HistoryColumn.SQL).anyMatch(name -> event.path(name).isTextual()));
  }

  @Override
  public LogEntry decode(JsonNode event, Arrival arrival) {
    Map<String, String> cells = new LinkedHashMap<>();
    flatten("", event.has(ATHENA_REPLY) ? event.path(ATHENA_REPLY) : event, cells);
    ObjectNode plain =
        new HistoryRowConverter(List.copyOf(cells.keySet()))
            .event(new CsvReader.Row(arrival.origin(), List.copyOf(cells.values())));
    return new PlainEventDecoder().decode(plain, arrival);
  }

  private static void flatten(String path, JsonNode value, Map<String, String> cells) {
    if (value.isObject()) {
      value
          .properties()
          .forEach(field -> flatten(path + "." + field.getKey(), field.getValue(), cells));
    } else {
      cells.put(path, value.isArray() ? value.toString() : value.asText());
    }
  }

  /** Passes a record on, or each query of it if it is a reply of BatchGetQueryExecution. */
  static void unbatch(LogFileSplitter.Event record, Consumer<LogFileSplitter.Event> events) {
    JsonNode batch = null;
    try {
      batch =
          record.json().contains('"' + ATHENA_BATCH + '"')
              ? LogJsonParser.tree(record.json()).get(ATHENA_BATCH)
              : null;
    } catch (InputException e) {
      // Decoding the record will say what is wrong with it.
    }
    if (batch == null || !batch.isArray()) {
      events.accept(record);
      return;
    }
    for (int i = 0; i < batch.size(); i++) {
      events.accept(
          new LogFileSplitter.Event(record.origin() + "#" + (i + 1), batch.get(i).toString()));
    }
  }
}
