package dev.icepilot.lake.sink;

import com.fasterxml.jackson.databind.JsonNode;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.api.message.MessageType;
import dev.icepilot.api.message.SerializedMessage;
import java.io.Serializable;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * An Iceberg table of one type of message, as flat, typed columns. Columns may only be added.
 *
 * @param rows the pointer to the array of which each element is a row; empty for a row for each
 *     message
 */
public record SinkTable(String name, MessageType type, String rows, List<Field> fields)
    implements Serializable {
  private static final Field TIME = time("event_time", "/time");
  private static final Field TABLE = string("table_name", "/table");
  private static final Field SNAPSHOT = bigint("snapshot_id", "/snapshot_id");
  private static final Field MESSAGE = string("message", "");

  public static final SinkTable RECOMMENDATIONS =
      new SinkTable(
          "recommendations",
          MessageType.RECOMMENDATION,
          "",
          List.of(
              string("id", "/id"),
              TIME,
              TABLE,
              SNAPSHOT,
              string("action", "/action"),
              string("reason", "/reason"),
              float64("gain", "/gain"),
              string("layout_id", "/layout/id"),
              string("layout", "/layout/description"),
              string("current_layout", "/current_layout/description"),
              float64("current_rows_share", "/current/rows_share"),
              float64("predicted_rows_share", "/predicted/rows_share"),
              bigint("current_cost_bytes", "/current/cost_bytes"),
              bigint("predicted_cost_bytes", "/predicted/cost_bytes"),
              bigint("scans", "/evidence/workload/scans"),
              MESSAGE,
              float64("scans_per_day", "/payback/scans_per_day"),
              bigint("saving_bytes_per_scan", "/payback/saving_bytes_per_scan"),
              bigint("saving_bytes_per_day", "/payback/saving_bytes_per_day"),
              bigint("rewrite_bytes", "/payback/rewrite_bytes"),
              float64("payback_days", "/payback/payback_days"),
              string("request_id", "/last_request/request_id"),
              string("request_state", "/last_request/state"),
              time("request_time", "/last_request/time"),
              float64("request_predicted_gain", "/last_request/predicted_gain"),
              float64("request_realised_gain", "/last_request/realised_gain"),
              string("reason_code", "/reason_code"),
              time("window_from", "/evidence/workload/from"),
              time("window_to", "/evidence/workload/to"),
              float64("current_scan_seconds", "/current/scan_seconds"),
              float64("predicted_scan_seconds", "/predicted/scan_seconds"),
              float64("saving_seconds_per_scan", "/payback/savings/seconds_per_scan"),
              float64("saving_money_per_scan", "/payback/savings/money_per_scan"),
              string("currency", "/payback/savings/currency"),
              time("request_retry_at", "/last_request/retry_at"),
              string("since_rewrite", "/evidence/since_rewrite")));

  public static final SinkTable REQUESTS =
      new SinkTable(
          "compaction_requests",
          MessageType.COMPACTION_REQUEST,
          "",
          List.of(
              string("id", "/id"),
              TIME,
              TABLE,
              SNAPSHOT,
              string("recommendation_id", "/recommendation_id"),
              string("layout_id", "/layout/id"),
              string("layout", "/layout/description"),
              string("scope", "/scope"),
              bigint("bytes", "/bytes"),
              MESSAGE,
              string("approved_by", "/approval/token"),
              float64("predicted_gain", "/approval/predicted_gain"),
              float64("current_scan_seconds", "/approval/current_seconds"),
              float64("predicted_scan_seconds", "/approval/predicted_seconds")));

  public static final SinkTable RESULTS =
      new SinkTable(
          "compaction_results",
          MessageType.COMPACTION_RESULT,
          "",
          List.of(
              string("request_id", "/request_id"),
              TIME,
              TABLE,
              SNAPSHOT,
              bigint("previous_snapshot_id", "/previous_snapshot_id"),
              string("status", "/status"),
              string("reason", "/reason"),
              string("layout_id", "/layout_id"),
              bigint("rewritten_bytes", "/rewritten_bytes"),
              bigint("written_bytes", "/written_bytes"),
              MESSAGE));

  public static final SinkTable DRIFT =
      new SinkTable(
          "drift_events",
          MessageType.DRIFT,
          "",
          List.of(
              string("id", "/id"),
              TIME,
              TABLE,
              string("kind", "/kind"),
              string("summary", "/summary"),
              float64("excess", "/excess"),
              string("recommendation_id", "/recommendation_id"),
              MESSAGE));

  public static final SinkTable PROFILES =
      new SinkTable(
          "profiles",
          MessageType.PROFILE,
          "",
          List.of(
              TIME,
              TABLE,
              SNAPSHOT,
              bigint("table_rows", "/rows"),
              bigint("table_bytes", "/bytes"),
              bigint("table_files", "/files"),
              bigint("scans", "/workload/scans"),
              MESSAGE,
              bigint("study_rows", "/study/rows")));

  public static final SinkTable FILTERS =
      new SinkTable(
          "column_filters",
          MessageType.PROFILE,
          "/workload/columns",
          List.of(
              TIME,
              TABLE,
              string("column_name", "column"),
              bigint("scans", "scans"),
              bigint("window_scans", "/workload/scans"),
              bigint("equality_scans", "kinds/equality"),
              bigint("in_scans", "kinds/in"),
              bigint("range_scans", "kinds/range")));

  public static final SinkTable LOG =
      new SinkTable(
          "log_summaries",
          MessageType.LOG_SUMMARY,
          "",
          List.of(
              TIME,
              bigint("records", "/records"),
              bigint("understood", "/understood"),
              bigint("not_understood", "/not_understood"),
              bigint("scans", "/scans"),
              time("newest_query", "/newest_query"),
              MESSAGE));

  public static final SinkTable VERIFICATIONS =
      new SinkTable(
          "verifications",
          MessageType.VERIFICATION,
          "/layouts",
          List.of(
              TIME,
              TABLE,
              string("layout_id", "layout_id"),
              string("layout", "layout"),
              float64("current_rows_share", "/current_rows_share"),
              float64("predicted_rows_share", "predicted_rows_share"),
              float64("measured_rows_share", "measured_rows_share"),
              float64("engine_millis", "engine_millis"),
              bigint("scans", "/scans"),
              bigint("shadow_rows", "/shadow_rows")));

  public static final SinkTable HEALTH =
      new SinkTable(
          "table_health",
          MessageType.TABLE_HEALTH,
          "",
          List.of(
              TIME,
              TABLE,
              SNAPSHOT,
              bigint("data_files", "/statistics/data_files"),
              bigint("data_bytes", "/statistics/data_bytes"),
              bigint("small_files", "/statistics/small_files"),
              bigint("delete_files", "/statistics/delete_files"),
              bigint("manifests", "/statistics/manifests"),
              bigint("snapshots", "/statistics/snapshots"),
              bigint("history_bytes", "/statistics/history_bytes"),
              string("worst_finding", "/findings/0/code"),
              MESSAGE));

  /** Those that the job writes. */
  public static final List<SinkTable> STREAMED =
      List.of(RECOMMENDATIONS, REQUESTS, RESULTS, DRIFT, PROFILES, FILTERS, LOG, HEALTH);

  public static final List<SinkTable> ALL =
      Stream.concat(STREAMED.stream(), Stream.of(VERIFICATIONS)).toList();

  /**
   * A column, and where its value is.
   *
   * @param pointer into the message if it starts with a slash, and else into the row's element;
   *     empty for the whole message
   */
  public record Field(String name, Type type, String pointer) implements Serializable {
    private boolean describes(Types.NestedField column) {
      return column.name().equals(name) && column.type().equals(type);
    }
  }

  private static Field string(String name, String pointer) {
    return new Field(name, Types.StringType.get(), pointer);
  }

  private static Field bigint(String name, String pointer) {
    return new Field(name, Types.LongType.get(), pointer);
  }

  private static Field float64(String name, String pointer) {
    return new Field(name, Types.DoubleType.get(), pointer);
  }

  private static Field time(String name, String pointer) {
    return new Field(name, Types.TimestampType.withZone(), pointer);
  }

  public Schema schema() {
    List<Types.NestedField> columns = new ArrayList<>();
    fields.forEach(
        field ->
            columns.add(Types.NestedField.optional(columns.size() + 1, field.name, field.type)));
    return new Schema(columns);
  }

  /** Whether a table has this sink's columns. One of an earlier release lacks the last few. */
  boolean matches(Schema found) {
    List<Types.NestedField> columns = found.columns();
    return columns.size() <= fields.size()
        && found.asStruct().field(TIME.name) != null
        && IntStream.range(0, columns.size())
            .allMatch(i -> fields.get(i).describes(columns.get(i)));
  }

  /** A message's rows, as records of a table that has all the columns. */
  public List<Record> records(SerializedMessage message, Schema schema) {
    List<Record> records = new ArrayList<>();
    for (@Nullable Object[] row : rows(message)) {
      Record record = GenericRecord.create(schema);
      for (int i = 0; i < row.length; i++) {
        record.set(i, row[i] instanceof Instant time ? time.atOffset(ZoneOffset.UTC) : row[i]);
      }
      records.add(record);
    }
    return records;
  }

  /** A message's rows, with values in the order of the fields. */
  public List<@Nullable Object[]> rows(SerializedMessage message) {
    JsonNode json = MessageJson.tree(message.json());
    return (rows.isEmpty() ? Stream.of(json) : json.at(rows).valueStream())
        .map(row -> fields.stream().map(field -> value(field, message, json, row)).toArray())
        .toList();
  }

  private static @Nullable Object value(
      Field field, SerializedMessage message, JsonNode json, JsonNode row) {
    if (field.pointer.isEmpty()) {
      return message.json();
    }
    JsonNode value =
        field.pointer.startsWith("/") ? json.at(field.pointer) : row.at("/" + field.pointer);
    return value.isMissingNode()
        ? null
        : switch (field.type.typeId()) {
          case LONG -> Long.valueOf(value.asLong());
          case DOUBLE -> Double.valueOf(value.asDouble());
          case TIMESTAMP -> Instant.parse(value.asText());
          default -> value.isObject() ? value.toString() : value.asText();
        };
  }
}
