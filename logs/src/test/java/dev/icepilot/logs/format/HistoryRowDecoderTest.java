package dev.icepilot.logs.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.message.LogRecordOutcome;
import dev.icepilot.api.scan.QueryUsage;
import dev.icepilot.logs.TestingCatalog;
import dev.icepilot.logs.entry.LogEntry;
import dev.icepilot.logs.entry.LogJsonParser;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HistoryRowDecoderTest {
  private static final String SQL = "SELECT 1 FROM shop.facts WHERE i = 1";
  private static final String ATHENA =
      """
      {"QueryExecutionId": "a", "Query": "SELECT 1 FROM facts WHERE i = ?", "ExecutionParameters": ["1"],
       "QueryExecutionContext": {"Database": "shop", "Catalog": "awsdatacatalog"},
       "Status": {"State": "SUCCEEDED", "SubmissionDateTime": "2026-01-05T11:00:00.000000+01:00"},
       "Statistics": {"EngineExecutionTimeInMillis": 1500, "DataScannedInBytes": 99}}""";

  private static List<LogEntry> entries(String name, String log) {
    return TestingCatalog.entries(name, log.replace("SQL", SQL).getBytes(UTF_8));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "==>",
      quoteCharacter = '§',
      textBlock =
          """
          TRINO ==> -1 ==> -1 ==> query_id=q;state=FINISHED;query=SQL;resource_group_id=global;created=2026-01-05 10:00:00.000 UTC;end=2026-01-05 10:00:01.500 UTC
          DATABRICKS ==> 7000 ==> 99 ==> statement_id=q;execution_status=FINISHED;statement_text=SQL;start_time=2026-01-05T10:00:00.000Z;total_duration_ms=1500;total_task_duration_ms=7000;read_bytes=99;from_result_cache=false
          SNOWFLAKE ==> -1 ==> 99 ==> QUERY_ID=q;QUERY_TEXT=SQL;EXECUTION_STATUS=SUCCESS;START_TIME=2026-01-05 02:00:00.000 -0800;TOTAL_ELAPSED_TIME=1500;BYTES_SCANNED=99
          BIGQUERY ==> 7000 ==> 99 ==> job_id=q;query=SQL;state=DONE;error_result=;start_time=2026-01-05 10:00:00;end_time=2026-01-05 10:00:01.5;total_slot_ms=7000;total_bytes_processed=99
          """)
  void aRowGivesTheSameQueryInCsvAndInJson(
      EngineProfile engine, long taskMillis, long bytes, String row) {
    Map<String, String> cells = Splitter.on(';').withKeyValueSeparator('=').split(row);
    String csv = String.join(",", cells.keySet()) + "\n" + String.join(",", cells.values());

    for (List<LogEntry> log :
        List.of(
            entries("log.csv", csv),
            entries("log.json", "[" + LogJsonParser.JSON.valueToTree(cells) + "]"))) {
      LogEntry.Query query = (LogEntry.Query) Iterables.getOnlyElement(log);
      assertThat(query.sql()).isEqualTo(SQL);
      assertThat(query.queryId()).isEqualTo("q");
      assertThat(Instant.ofEpochMilli(query.time())).isEqualTo("2026-01-05T10:00:00Z");
      assertThat(query.usage()).isEqualTo(new QueryUsage(1500, taskMillis, bytes));
      assertThat(query.context().engine()).isEqualTo(engine);
    }
  }

  @Test
  void readsAthenasRepliesFromAFileAndFromKafka() {
    String batch =
        "{\"QueryExecutions\": ["
            + ATHENA
            + ", "
            + ATHENA.replace("SUCCEEDED", "FAILED")
            + "], \"UnprocessedQueryExecutionIds\": []}";
    List<LogEntry> fromKafka = new ArrayList<>();
    LogRecordDecoder.decodeAll(batch.getBytes(UTF_8), "topic", TestingCatalog.NOW, fromKafka::add);

    assertThat(TestingCatalog.describe("log", batch.getBytes(UTF_8)))
        .containsExactly("facts: i = 1", "failed");
    assertThat(fromKafka).hasExactlyElementsOfTypes(LogEntry.Query.class, LogEntry.LeftOut.class);
    LogEntry.Query one =
        (LogEntry.Query) entries("log", "{\"QueryExecution\": " + ATHENA + "}").get(0);
    assertThat(one.context().engine()).isEqualTo(EngineProfile.ATHENA);
    assertThat(one.usage()).isEqualTo(new QueryUsage(1500, -1, 99));
  }

  @Test
  void aJobThatFailedOrWasAnsweredFromACacheReadNothing() {
    assertThat(
            entries(
                "log.json",
                """
                {"query": "SQL", "state": "DONE", "error_result": {"reason": "invalidQuery"}}
                {"query": "SQL", "state": "DONE", "error_result": null, "cache_hit": true}
                """))
        .map(entry -> ((LogEntry.LeftOut) entry).why())
        .containsExactly(LogRecordOutcome.FAILED, LogRecordOutcome.NO_SCAN);
  }
}
