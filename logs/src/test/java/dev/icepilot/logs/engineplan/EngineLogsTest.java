package dev.icepilot.logs.engineplan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.message.LogRecordOutcome;
import dev.icepilot.api.scan.OwnScans;
import dev.icepilot.api.scan.QueryUsage;
import dev.icepilot.logs.ScanExtractor;
import dev.icepilot.logs.TestingCatalog;
import dev.icepilot.logs.entry.LogEntry;
import dev.icepilot.logs.entry.LogJsonParser;
import dev.icepilot.logs.format.LogRecordDecoder;
import dev.icepilot.logs.format.PlainEventDecoder;
import dev.icepilot.logs.plan.TableNameRules;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The logs were captured from Trino 434 and Spark 3.5.10, and trimmed. */
class EngineLogsTest {

  @Test
  void readsTrinosPlans() throws IOException {
    assertThat(TestingCatalog.describe("log", TestingCatalog.captured("trino-434.jsonl")))
        .containsExactly(
            "orders: o_custkey = 370 AND o_orderstatus = 'O'",
            "lineitem: l_partkey = 155 AND l_shipdate >= DATE '1994-01-01' AND l_shipdate <= DATE '1994-12-31' AND l_shipmode = 'AIR'",
            "orders: o_custkey = 370 AND o_orderstatus = 'F'",
            "lineitem: l_commitdate >= DATE '1995-01-01' AND l_commitdate <= DATE '1995-12-31' AND l_comment >= 'quick' AND l_comment < 'quicl'",
            "lineitem: l_shipdate >= DATE '1994-01-01' AND l_shipdate < DATE '1995-01-01'",
            "orders: o_totalprice > 200000.0 [o_custkey]; orders: o_orderdate = DATE '1995-01-02' [o_custkey]",
            "lineitem: l_shipdate > DATE '1995-03-15' [l_orderkey]; orders: o_orderdate < DATE '1995-03-15' [o_orderkey, o_custkey]; customer: c_mktsegment = 'BUILDING' [c_custkey]",
            "no_scan",
            "no_scan",
            "no_scan",
            "failed");
  }

  @Test
  void aLikeThatTrinoMadeARangeOfIsNotUnpushed() throws IOException {
    assertThat(
            TestingCatalog.extractor()
                .extract(decode(trino(3)))
                .scans()
                .get(0)
                .details()
                .unpushed())
        .isEmpty();
  }

  @Test
  void readsTheSameFromTheKafkaWrapperAndALaterTrinosPlan() throws IOException {
    String bare = trino(1);
    String later =
        "{\"eventMetadata\": {}, \"eventPayload\": "
            + bare.replace("\\\\\\\"", "")
                .replace("VARCHAR '", "varchar(10) '")
                .replace("BIGINT '", "bigint '")
                .replaceFirst("\"wallTime\":[\\d.]+", "\"wallTime\":\"PT0.5S\"")
            + "}";

    assertThat(later).contains("(l_shipmode = varchar(10) 'AIR')");
    assertThat(describe(later.replace("\"query\"", "\"text\""))).isEqualTo(describe(bare));
    assertThat(((LogEntry.Query) decode(later)).usage().wallMillis()).isEqualTo(500);
  }

  @Test
  void aTrinoEventGivesItsTaskTimeWithPlanningAndItsBytes() throws IOException {
    String event =
        trino(1)
            .replaceFirst(
                "\"wallTime\":",
                "\"scheduledTime\":7,\"analysisTime\":0.2,\"planningTime\":\"PT0.03S\",\"physicalInputBytes\":99,$0");
    QueryUsage usage = ((LogEntry.Query) decode(event)).usage();

    assertThat(usage.taskMillis()).isEqualTo(7230);
    assertThat(usage.scannedBytes()).isEqualTo(99);
  }

  @Test
  void fallsBackOnTheSqlOfAnAnonymisedPlanAndOfPresto() throws IOException {
    String prepared = trino(1);
    LogEntry.Query presto =
        (LogEntry.Query)
            decode(
                "{\"queryCompletedEvent\": "
                    + prepared.replaceFirst(
                        "\"createTime\":\"[^\"]*\"", "\"createTime\":1767607200.25")
                    + "}");

    assertThat(
            describe(prepared.replace("iceberg:tpch.lineitem$data@", "catalog_1.schema_1.table_1")))
        .isEqualTo(describe(prepared));
    assertThat(TestingCatalog.describe(TestingCatalog.extractor().extract(presto)))
        .isEqualTo(describe(prepared));
    assertThat(presto.time()).isEqualTo(1_767_607_200_250L);
    assertThat(presto.context().engine()).isEqualTo(EngineProfile.PRESTO);
  }

  @Test
  void namingTheCatalogLeavesOthersOut() throws IOException {
    LogEntry event = decode(trino(1).replace("iceberg", "prod"));
    Function<String, LogRecordOutcome> under =
        alias ->
            new ScanExtractor(
                    new TableNameRules("", List.of(alias, "lake"), List.of("*"), List.of()),
                    new TestingCatalog())
                .extract(event)
                .outcome();

    assertThat(under.apply("prod")).isEqualTo(LogRecordOutcome.UNDERSTOOD);
    assertThat(under.apply("staging")).isEqualTo(LogRecordOutcome.NO_SCAN);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '~',
      textBlock =
          """
          [[AIR], [MAIL]]     => l_shipmode IN ('AIR', 'MAIL')
          [NULL, (<min>, B)]  => l_shipmode IS NULL OR l_shipmode < 'B'
          [[a, b]]            => (l_shipmode >= 'a' AND l_shipmode <= 'b') OR l_shipmode = 'a, b'
          [[a (b)]]           => true
          """)
  void readsWhatThePartitionsEnforce(String domain, String filter) throws IOException {
    assertThat(
            describe(
                trino(4)
                    .replace("11:l_shipdate:date", "15:l_shipmode:varchar")
                    .replace("[[1994-01-01, 1995-01-01)]", domain)))
        .isEqualTo("lineitem: " + filter);
  }

  @Test
  void aHugeEventIsReadAndSlimmedForABroker() throws IOException {
    String huge =
        trino(1).replace("\"payload\":\"{}\"", "\"payload\":\"" + "x".repeat(25 << 20) + "\"");

    assertThat(TestingCatalog.describe("log", huge.getBytes(UTF_8)))
        .containsExactly(describe(trino(1)));
    assertThat(LogRecordDecoder.slimmed(huge))
        .hasSizeLessThan(10_000)
        .satisfies(slim -> assertThat(decode(slim)).isEqualTo(decode(huge)));
  }

  @Test
  void refusesWhatIsPastItsLimitsAndGoesOn() {
    String good = "\n{\"sql\": \"SELECT 1 FROM dim\"}";
    String log =
        "{\"sql\": \""
            + "x".repeat(LogJsonParser.MAX_RECORD)
            + "\"}"
            + good
            + "\n{\"sql\": \"\", \"x\": "
            + "[".repeat(5000)
            + "]".repeat(5000)
            + "}"
            + good;

    assertThat(TestingCatalog.entries("log", log.getBytes(UTF_8)))
        .map(entry -> entry instanceof LogEntry.Unreadable bad ? bad.reason() : "read")
        .containsExactly(
            "the record is longer than 64 MiB",
            "read",
            "the record's JSON is nested over 1000 deep",
            "read");
  }

  @Test
  void readsSparksEventLog() throws IOException {
    String log = new String(TestingCatalog.captured("spark-3.5.jsonl"), UTF_8);

    assertThat(TestingCatalog.describe("local-1", log.getBytes(UTF_8)))
        .containsExactly(
            "sales: mode = 'm1' [date_sk]; dates: d_year = 2001 [d_sk]",
            "sales: ship >= DATE '1995-02-01' AND ship <= DATE '1995-03-01' AND mode LIKE 'm%' AND price > 10.50 AND ts > TIMESTAMP '2023-11-14 23:00:00 UTC' AND (item_sk = 155 OR item_sk < 3) AND date_sk = 3",
            "sales: item_sk IN (1, 2, 3)",
            "sales: ship > DATE '2026-12-18'");
    assertThat(
            TestingCatalog.describe(
                "local-1",
                log.replaceFirst("\"errorMessage\":\"\"", "\"errorMessage\":\"lost\"")
                    .getBytes(UTF_8)))
        .first()
        .isEqualTo("failed");
    assertThat(
            TestingCatalog.describe(
                    "local-1", log.replace("mode LIKE 'm%'", "mode = 'it's'").getBytes(UTF_8))
                .get(1))
        .contains("ship >=", "date_sk = 3")
        .doesNotContain("mode");
  }

  @Test
  void readsTheEventLogOfSpark4() throws IOException {
    assertThat(TestingCatalog.describe("local-1", TestingCatalog.captured("spark-4.1.jsonl")))
        .containsExactly(
            "orders: o_orderdate >= DATE '1992-01-01' AND o_orderdate <= DATE '1992-01-20' [o_custkey]; customer: c_mktsegment = 'BUILDING' [c_custkey]",
            "no_scan",
            "orders: o_orderdate > DATE '1998-07-01'",
            "orders: o_orderdate > DATE '1998-07-01'; orders: o_orderdate > DATE '1998-07-01'");
  }

  @Test
  void readsPrestosEvents() throws IOException {
    assertThat(TestingCatalog.describe("log", TestingCatalog.captured("presto-0.284.jsonl")))
        .containsExactly(
            "lineitem: l_shipdate >= DATE '1992-01-01' AND l_shipdate <= DATE '1992-01-20'",
            "lineitem: l_shipdate > DATE '1998-06-01'",
            "lineitem: l_shipdate > DATE '1998-09-01'",
            "no_scan",
            "failed");
  }

  @Test
  void readsTheColumnsAndOperatorsOfScanReports() throws IOException {
    String log = new String(TestingCatalog.captured("scan-reports.jsonl"), UTF_8);

    assertThat(TestingCatalog.describe("log", log.getBytes(UTF_8)))
        .containsExactly(
            "sales: mode = ?", "sales: item_sk IN (?, ?, ?)", "sales: ship > DATE '2026-03-24'");
    assertThat(
            TestingCatalog.describe(
                "log", log.replace("app-id", OwnScans.SCAN_OPTION).getBytes(UTF_8)))
        .containsOnly("own");
  }

  @Test
  void leavesOutDuplicatesAndOurOwnQueries() throws IOException {
    String own = PlainEventDecoder.encode("q", OwnScans.SQL_PREFIX + "SELECT 1 FROM dim");

    assertThat(
            TestingCatalog.describe(
                    "log",
                    String.join(
                            "\n", trino(4), trino(4), own, trino(4).replace("FINISHED", "QUEUED"))
                        .getBytes(UTF_8))
                .subList(1, 4))
        .containsExactly("duplicate", "own", "other_event");
  }

  @Test
  void aScriptDefinesViewsStatementsAndItsNamespace() {
    String script =
        """
        USE tpch;
        CREATE VIEW open (who, total) AS SELECT o_custkey, o_totalprice FROM orders WHERE o_orderstatus = 'O';
        CREATE OR REPLACE TEMPORARY VIEW big AS SELECT * FROM open WHERE total > 5;
        PREPARE s FROM SELECT 1 FROM big WHERE who = ?;
        EXECUTE s USING 7;
        DROP VIEW IF EXISTS big;
        EXECUTE s USING 8;
        EXECUTE other USING 9;
        """;

    assertThat(TestingCatalog.describe("a.sql", script.getBytes(UTF_8)).subList(4, 8))
        .containsExactly(
            "orders: o_custkey = 7 AND o_totalprice > 5.0 AND o_orderstatus = 'O'",
            "no_scan",
            "unknown_table",
            "bad_sql");
  }

  private static String trino(int line) throws IOException {
    return new String(TestingCatalog.captured("trino-434.jsonl"), UTF_8).lines().toList().get(line);
  }

  private static LogEntry decode(String json) {
    return LogRecordDecoder.decode(json.getBytes(UTF_8), "here", Long.MAX_VALUE, 0);
  }

  private static String describe(String json) {
    return TestingCatalog.describe(TestingCatalog.extractor().extract(decode(json)));
  }
}
