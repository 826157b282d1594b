package dev.icepilot.logs.format;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The columns of engines' query histories, each under its names, the best first. */
enum HistoryColumn {
  SQL(
      "query_text",
      "query",
      "Query",
      "sql",
      "sql_text",
      "QueryString",
      "statement_text",
      "statement"),
  ID("query_id", "QueryExecutionId", "execution_id", "statement_id", "job_id", "id"),
  STATUS("execution_status", "Status.State", "state", "status", "query_state"),
  ERROR("error_result.reason", "error_result"),
  CACHED("from_result_cache", "cache_hit"),
  TIME(
      "start_time",
      "created",
      "create_time",
      "Status.SubmissionDateTime",
      "SubmissionDateTime",
      "submission_time",
      "creation_time",
      "time",
      "timestamp",
      "started"),
  END("end", "end_time"),
  MILLIS(
      "total_elapsed_time",
      "Statistics.EngineExecutionTimeInMillis",
      "EngineExecutionTimeInMillis",
      "TotalExecutionTimeInMillis",
      "total_duration_ms",
      "duration_ms"),
  TASK_MILLIS("total_task_duration_ms", "total_slot_ms"),
  BYTES(
      "Statistics.DataScannedInBytes",
      "DataScannedInBytes",
      "bytes_scanned",
      "scanned_bytes",
      "read_bytes",
      "total_bytes_processed"),
  NAMESPACE("schema_name", "schema", "namespace", "QueryExecutionContext.Database", "database"),
  CATALOG(
      "database_name", "QueryExecutionContext.Catalog", "catalog", "catalog_name", "project_id"),
  PARAMETERS("ExecutionParameters"),
  ENGINE("engine"),

  // Any one of these shows whose history it is.
  OF_TRINO("resource_group_id", "last_heartbeat", "queued_time_ms"),
  OF_ATHENA("QueryExecutionId"),
  OF_DATABRICKS("total_task_duration_ms", "executed_by", "total_duration_ms"),
  OF_SNOWFLAKE("warehouse_name", "total_elapsed_time"),
  OF_BIGQUERY("total_slot_ms", "total_bytes_processed", "total_bytes_billed");

  private final ImmutableList<String> names;

  HistoryColumn(String... names) {
    this.names = ImmutableList.copyOf(names);
  }

  /** As engines spell them. A dot leads into a JSON object. */
  List<String> names() {
    return names;
  }

  /** The place of each column that a header has. Case and punctuation do not matter. */
  static Map<HistoryColumn, Integer> in(List<String> header) {
    List<String> plain = header.stream().map(HistoryColumn::plain).toList();
    Map<HistoryColumn, Integer> places = new EnumMap<>(HistoryColumn.class);
    for (HistoryColumn column : values()) {
      column.names.stream()
          .map(name -> plain.indexOf(plain(name)))
          .filter(at -> at >= 0)
          .findFirst()
          .ifPresent(at -> places.put(column, at));
    }
    return places;
  }

  private static String plain(String name) {
    return CharMatcher.inRange('a', 'z')
        .or(CharMatcher.inRange('0', '9'))
        .retainFrom(name.toLowerCase(Locale.ROOT));
  }
}
