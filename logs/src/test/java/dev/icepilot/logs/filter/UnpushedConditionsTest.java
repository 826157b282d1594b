package dev.icepilot.logs.filter;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.message.ExtractedScanMessage;
import dev.icepilot.logs.TestingCatalog;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class UnpushedConditionsTest {
  private static ExtractedScanMessage scan(String sql) {
    return ExtractedScanMessage.of(
        TestingCatalog.extract(sql).scans().get(0), TestingCatalog.FACTS, EngineProfile.SPARK);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "==>",
      quoteCharacter = '§',
      textBlock =
          """
          WHERE year(shipped) = 2024 ==> year(shipped) = ?; FUNCTION; shipped >= DATE '2024-01-01' AND shipped < DATE '2025-01-01'
          WHERE date_format(ts, 'yyyy-MM') > '2026-01' ==> date_format(ts, ?) > ?; FUNCTION; ts >= TIMESTAMP '2026-02-01 00:00:00'
          WHERE CAST(shipped AS string) <= '2026-01-05' ==> CAST(shipped AS varchar) <= ?; FUNCTION; shipped < DATE '2026-01-06'
          WHERE substr(s, 1, 2) = 'ab' ==> substr(s, ?, ?) = ?; FUNCTION; s LIKE 'ab%'
          WHERE l + 1 > 5 ==> l + ? > ?; FUNCTION; l > 4
          WHERE lower(s) = 'a' ==> lower(s) = ?; FUNCTION; null
          WHERE s >= date_sub(current_date(), 7) ==> s >= ?; TYPE_MISMATCH; s >= '2026-03-24'
          WHERE shipped < TIMESTAMP '2026-01-05 10:00' ==> shipped < ?; TYPE_MISMATCH; shipped <= DATE '2026-01-05'
          WHERE l > (SELECT max(k) FROM dim) ==> l > (SELECT ...); SUBQUERY; null
          WHERE l = (SELECT max(k) FROM dim) ==> l = (SELECT ...); SUBQUERY; null
          WHERE l NOT IN (SELECT k FROM dim) ==> l NOT IN (...); SUBQUERY; null
          WHERE i = 7 AND l IN (SELECT k FROM dim) OR i = 1 ==> l IN (...); SUBQUERY; null
          JOIN dim ON CAST(l AS double) = CAST(k AS double) ==> CAST(l AS double) = CAST(k AS double); JOIN_KEY; null
          JOIN dim ON l < k ==> l < k; OTHER_COLUMN; null
          WHERE i = l ==> i = l; OTHER_COLUMN; null
          , dim WHERE i = 1 OR k = 2 ==> i = ? OR k = ?; OR; null
          WHERE s ILIKE 'a%' ==> s ILIKE ?; PATTERN; null
          WHERE tags IS NULL ==> tags IS NULL; NOT_SUPPORTED; null
          WHERE i = fiscal_year(current_date) ==> i = fiscal_year(current_date()); UNKNOWN_VALUE; null
          WHERE i = ? ==> i = ?; UNKNOWN_VALUE; null
          LEFT JOIN dim ON l = k AND i = 1 ==> i = ?; BLOCKED; null
          QUALIFY rank() OVER (ORDER BY l) = 1 AND i = 1 ==> i = ?; BLOCKED; null
          """)
  void aConditionThatSkipsNothingIsListedWithItsReasonAndItsRewrite(
      String clauses, String expected) {
    assertThat(scan("SELECT 1 FROM facts " + clauses).unpushedDetails())
        .map(note -> note.condition() + "; " + note.reasonCode() + "; " + note.rewrite())
        .containsExactly(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT l FROM facts WHERE i = 1 GROUP BY l HAVING sum(d) > 1",
        "SELECT 1 FROM facts LEFT JOIN dim ON l = k JOIN secret.pay ON i = pay.x",
        "SELECT * FROM (SELECT i, rank() OVER (PARTITION BY i) r FROM facts) WHERE r = 1 AND i = 1",
        "SELECT 1 FROM facts WHERE l IN (SELECT k FROM dim) AND 1 = 1",
        "SELECT 1 FROM facts WHERE 'All' = 'All' OR s = 'All'"
      })
  void joinsAndTestsOfAggregatesAreNoConditionsOnATable(String sql) {
    assertThat(scan(sql).unpushed()).isEmpty();
  }

  @Test
  void whatIsTooLargeToKeepIsCounted() {
    String list = IntStream.range(0, 5000).mapToObj(Integer::toString).collect(joining(","));
    String calls =
        IntStream.range(0, 40).mapToObj(n -> "f" + n + "(i) = 1").collect(joining(" AND "));

    assertThat(scan("SELECT 1 FROM facts WHERE l IN (" + list + ")").unpushed())
        .containsExactly("a condition past the first 2,000 literals");
    assertThat(scan("SELECT 1 FROM facts WHERE " + calls).unpushed())
        .hasSize(32)
        .endsWith("9 further conditions");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "==>",
      quoteCharacter = '§',
      textBlock =
          """
          SELECT * FROM facts LIMIT 10 ==> QUERY 10 null false
          SELECT * FROM (SELECT l FROM facts WHERE i = 1) ORDER BY l DESC LIMIT 5 ==> QUERY 5 l true
          SELECT * FROM (SELECT l FROM facts ORDER BY l) LIMIT 5 ==> QUERY
          SELECT l FROM facts GROUP BY l LIMIT 5 ==> QUERY
          SELECT count(*) FROM facts LIMIT 5 ==> QUERY
          SELECT * FROM facts WHERE rand() < 0.001 LIMIT 5 ==> QUERY
          SELECT l AS n FROM facts ORDER BY n LIMIT 5 ==> QUERY 5 l false
          SELECT * FROM facts WHERE lower(s) = 'a' LIMIT 5 ==> QUERY
          SELECT * FROM facts JOIN dim ON l = k LIMIT 5 ==> QUERY
          CREATE TABLE t AS SELECT * FROM facts ==> WRITE_SOURCE
          MERGE INTO secret.t USING facts ON x = l WHEN MATCHED THEN DELETE ==> WRITE_SOURCE
          MERGE INTO facts USING dim ON l = k WHEN MATCHED THEN DELETE ==> MERGE
          UPDATE facts SET i = 1 ==> UPDATE
          DELETE FROM facts WHERE i = 1 ==> DELETE
          """)
  void aScanRecordsWhatBecomesOfItsRows(String sql, String expected) {
    ExtractedScanMessage.RowLimit limit = scan(sql).limit();

    assertThat(
            scan(sql).purpose()
                + (limit == null
                    ? ""
                    : " %s %s %s".formatted(limit.rows(), limit.orderBy(), limit.descending())))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @EnumSource(names = {"TRINO", "SPARK", "SNOWFLAKE"})
  void theConditionOfAMergesClauseIsListed(EngineProfile engine) {
    String sql =
        "MERGE INTO facts USING dim ON l = k WHEN MATCHED AND i > 1 THEN UPDATE SET s = name";

    assertThat(TestingCatalog.extract(sql, engine, "UTC").scans().get(0).details().unpushed())
        .map(note -> note.condition() + "; " + note.reason())
        .containsExactly("i > ?; BLOCKED");
  }
}
