package dev.icepilot.job;

import com.fasterxml.jackson.databind.JsonNode;
import dev.icepilot.core.message.Envelope;
import dev.icepilot.core.message.MessageJson;
import dev.icepilot.core.message.MessageType;
import java.io.Serializable;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.types.Row;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * An Iceberg table of one type of message: its main fields as flat, typed columns, and the whole
 * message beside them.
 */
record SinkTable(String name, MessageType type, List<Field> fields) implements Serializable {
  private static final Field TIME =
      new Field("event_time", Types.TimestampType.withZone(), "/time");
  private static final Field TABLE = text("table_name", "/table");
  private static final Field SNAPSHOT = whole("snapshot_id", "/snapshot_id");
  private static final Field MESSAGE = text("message", "");

  static final List<SinkTable> ALL =
      List.of(
          new SinkTable(
              "recommendations",
              MessageType.RECOMMENDATION,
              List.of(
                  text("id", "/id"),
                  TIME,
                  TABLE,
                  SNAPSHOT,
                  text("action", "/action"),
                  text("reason", "/reason"),
                  real("gain", "/gain"),
                  text("layout_id", "/layout/id"),
                  text("layout", "/layout/description"),
                  text("current_layout", "/current_layout/description"),
                  real("current_rows_share", "/current/rows_share"),
                  real("predicted_rows_share", "/predicted/rows_share"),
                  whole("current_cost_bytes", "/current/cost_bytes"),
                  whole("predicted_cost_bytes", "/predicted/cost_bytes"),
                  whole("scans", "/evidence/workload/scans"),
                  MESSAGE)),
          new SinkTable(
              "compaction_requests",
              MessageType.COMPACTION_REQUEST,
              List.of(
                  text("id", "/id"),
                  TIME,
                  TABLE,
                  SNAPSHOT,
                  text("recommendation_id", "/recommendation_id"),
                  text("layout_id", "/layout/id"),
                  text("layout", "/layout/description"),
                  text("scope", "/scope"),
                  whole("bytes", "/bytes"),
                  MESSAGE)),
          new SinkTable(
              "compaction_results",
              MessageType.COMPACTION_RESULT,
              List.of(
                  text("request_id", "/request_id"),
                  TIME,
                  TABLE,
                  SNAPSHOT,
                  whole("previous_snapshot_id", "/previous_snapshot_id"),
                  text("status", "/status"),
                  text("reason", "/reason"),
                  text("layout_id", "/layout_id"),
                  whole("rewritten_bytes", "/rewritten_bytes"),
                  whole("written_bytes", "/written_bytes"),
                  MESSAGE)),
          new SinkTable(
              "drift_events",
              MessageType.DRIFT,
              List.of(
                  text("id", "/id"),
                  TIME,
                  TABLE,
                  text("kind", "/kind"),
                  text("summary", "/summary"),
                  real("excess", "/excess"),
                  text("recommendation_id", "/recommendation_id"),
                  MESSAGE)),
          new SinkTable(
              "profiles",
              MessageType.PROFILE,
              List.of(
                  TIME,
                  TABLE,
                  SNAPSHOT,
                  whole("table_rows", "/rows"),
                  whole("table_bytes", "/bytes"),
                  whole("table_files", "/files"),
                  whole("scans", "/workload/scans"),
                  MESSAGE)));

  /** A column, and the JSON pointer to its value in the message. */
  record Field(String name, Type type, String pointer) implements Serializable {}

  private static Field text(String name, String pointer) {
    return new Field(name, Types.StringType.get(), pointer);
  }

  private static Field whole(String name, String pointer) {
    return new Field(name, Types.LongType.get(), pointer);
  }

  private static Field real(String name, String pointer) {
    return new Field(name, Types.DoubleType.get(), pointer);
  }

  Schema schema() {
    return new Schema(
        IntStream.range(0, fields.size())
            .mapToObj(
                i -> Types.NestedField.optional(i + 1, fields.get(i).name, fields.get(i).type))
            .toList());
  }

  Row row(Envelope message) {
    JsonNode json = MessageJson.tree(message.json());
    Row row = new Row(fields.size());
    for (int i = 0; i < fields.size(); i++) {
      JsonNode value = json.at(fields.get(i).pointer);
      row.setField(
          i,
          value.isMissingNode()
              ? null
              : switch (fields.get(i).type.typeId()) {
                case LONG -> Long.valueOf(value.asLong());
                case DOUBLE -> Double.valueOf(value.asDouble());
                case TIMESTAMP -> Instant.parse(value.asText());
                default -> value.isObject() ? message.json() : value.asText();
              });
    }
    return row;
  }
}
