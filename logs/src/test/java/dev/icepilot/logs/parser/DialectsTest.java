package dev.icepilot.logs.parser;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.message.LogRecordOutcome;
import dev.icepilot.logs.ScanExtractor;
import dev.icepilot.logs.TestingCatalog;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class DialectsTest {
  @ParameterizedTest
  @CsvSource(
      delimiterString = "==>",
      quoteCharacter = '§',
      textBlock =
          """
          SPARK ==> SELECT * FROM facts WHERE i = 1 ORDER BY l LIMIT 10 OFFSET 5 ==> facts: i = 1
          SPARK ==> SELECT * FROM IDENTIFIER('shop.' || 'facts') WHERE i = 4 ==> facts: i = 4
          SPARK ==> SELECT f.* FROM facts f JOIN range(10) r ON f.l = r.id WHERE i = 4 ==> facts: i = 4
          SPARK ==> INSERT OVERWRITE dim SELECT l, s FROM facts JOIN range(10) r ON l = r.id WHERE i = 4 ==> facts: i = 4
          SPARK ==> SELECT 1 FROM full, facts WHERE i = 1 ==> facts: i = 1
          SPARK ==> SELECT * FROM facts TABLESAMPLE (5 ROWS) WHERE i = 1 ==> facts: true
          SPARK ==> SELECT * FROM facts PIVOT (sum(d + (SELECT max(k) FROM dim WHERE k < 5)) FOR s IN ('a')) ==> facts: true; dim: k < 5
          SPARK ==> SELECT 1 FROM dim NATURAL LEFT SEMI JOIN other.dim o WHERE k = 1 ==> dim: k = 1 [k, name]; dim: k = 1 [k, name]
          SPARK ==> FROM facts INSERT INTO a SELECT l WHERE i = 1 INSERT INTO b SELECT l WHERE i = 2 ==> facts: i = 1; facts: i = 2
          SPARK ==> SELECT posexplode(tags) AS (a, b), ~i, i << 1 >> 2, i DIV l FROM facts /* a /* nested */ comment */ WHERE i = 1 ==> facts: i = 1
          SPARK ==> SELECT first(s) IGNORE NULLS FROM facts WHERE s ILIKE lower(s) AND s LIKE ANY ('a%', 'b%') ==> facts: s LIKE 'a%' OR s LIKE 'b%'
          SPARK ==> SELECT 1 FROM facts WHERE s NOT LIKE ALL ('a%', 'b%') ==> facts: s NOT LIKE 'a%' AND s NOT LIKE 'b%'
          SPARK ==> SELECT 1 FROM facts WHERE s IN ('it\\'s', r'\\d', "a" 'b') ==> facts: s IN ('\\d', 'ab', 'it''s')
          SPARK ==> SELECT 1 FROM dim, other.dim o RIGHT JOIN facts ON i = 1 WHERE dim.k IS NULL ==> dim: true; dim: true; facts: true
          SPARK ==> MERGE INTO facts USING dim ON l = k WHEN MATCHED AND i IN (SELECT k FROM other.dim WHERE k = 2) THEN DELETE ==> facts: true; dim: true; dim: k = 2
          SPARK4 ==> FROM facts f |> WHERE f.i = 1 |> SET l = l + 1 |> EXTEND d AS e |> WHERE l = 2 AND e > 1 |> AGGREGATE count(*) GROUP BY s |> WHERE s = 'a' ==> facts: s = 'a' AND d > 1.0 AND i = 1
          SPARK4 ==> SELECT * FROM facts ASOF JOIN dim MATCH_CONDITION (l >= k) WHERE i = 1 AND name = 'x' ==> facts: i = 1; dim: true
          DATABRICKS ==> SELECT s:a.b::string, * EXCEPT (tags) FROM facts WHERE shipped >= '2026-12-01'::date GROUP BY ALL ==> facts: shipped >= DATE '2026-12-01'
          DATABRICKS ==> SELECT * FROM (SELECT * EXCEPT (k) FROM dim UNION ALL SELECT s FROM facts) WHERE name = 'x' ==> dim: name = 'x'; facts: s = 'x'
          DATABRICKS ==> SELECT * FROM facts WINDOW w AS (ORDER BY l) QUALIFY rank() OVER w = 1 AND i = 1 ==> facts: true
          TRINO ==> WITH SESSION query_max_execution_time = '2h' SELECT * FROM facts WHERE i = 4 ==> facts: i = 4
          TRINO ==> WITH session AS (SELECT * FROM facts) SELECT * FROM session WHERE i = 4 ==> facts: i = 4
          TRINO ==> WITH FUNCTION twice(x int) RETURNS int RETURN 2 * x SELECT twice(l) FROM facts WHERE i = 4 ==> facts: i = 4
          TRINO ==> SELECT 1 FROM facts WHERE s IN ('a\\b', U&'caf\\00e9') ==> facts: s IN ('a\\b', 'café')
          TRINO ==> SELECT * FROM TABLE(exclude_columns(input => TABLE(facts), columns => DESCRIPTOR(l))) WHERE i = 1 ==> facts: true
          TRINO ==> SELECT * FROM facts MATCH_RECOGNIZE (ORDER BY l MEASURES last(l) AS i PATTERN (a+) DEFINE a AS d > 1) WHERE i = 1 ==> facts: true
          TRINO ==> SELECT 1 FROM facts WHERE l = ANY (SELECT k FROM dim WHERE name = 'x') ==> facts: true [l]; dim: name = 'x'
          PRESTO ==> SELECT 1 FROM facts FOR SYSTEM_VERSION BEFORE 12 WHERE i = 4 LIMIT 5 ==> facts: i = 4
          SNOWFLAKE ==> select top 5 s:a.b[0]::string, f.value from FACTS, lateral flatten(input => tags) f where "i" = 4 // note ==> facts: i = 4
          SNOWFLAKE ==> select * exclude (l) from identifier('shop.facts') sample (10) where s in ($$it's$$, 'a\\'b') ==> facts: s IN ('a''b', 'it''s')
          SNOWFLAKE ==> select * from (select k, name from dim union all by name select s name, l k from facts) where k = 1 ==> dim: k = 1; facts: l = 1
          SNOWFLAKE ==> select 1 from facts, dim where l = k(+) and name(+) = 'x' and i = 1 ==> facts: i = 1; dim: true
          SNOWFLAKE ==> select 1 from facts where i = 1 start with l = 1 connect by l = prior i ==> facts: true
          SNOWFLAKE ==> delete from facts f using dim where f.l = k and name = 'x' ==> facts: true [l]; dim: name = 'x'
          SNOWFLAKE ==> update facts set i = 1 from dim where l = k and k = 2 ==> facts: l = 2 [l]; dim: k = 2 [k]
          SNOWFLAKE ==> insert overwrite into dim select l, s from facts where i = 4 ==> facts: i = 4
          SNOWFLAKE ==> create or replace transient table t copy grants as (select * from facts where i = 4) ==> facts: i = 4
          SNOWFLAKE ==> copy into @exports from (select * from facts where i = 4) ==> facts: i = 4
          SNOWFLAKE ==> copy into dim from @landing/today ==> no_scan
          SNOWFLAKE ==> copy into @exports/today from shop.facts header = true ==> facts: true
          SNOWFLAKE ==> set newest = (select max(l) from table('shop.facts') where i = 4) ==> facts: i = 4
          SNOWFLAKE ==> execute task nightly ==> no_scan
          SNOWFLAKE ==> select 1 from facts where i = 7 and s:t::string = 'x' or l = 1 ==> facts: i = 7 OR l = 1
          SNOWFLAKE ==> select 1 from facts where s:a.b[0]::int > 1 and l in (select k from dim where name = 'a') ==> facts: true [l]; dim: name = 'a' [k]
          SNOWFLAKE ==> select * from (select i, s:n::int - lag(l) over (order by ts) x from facts) where i = 1 ==> facts: true
          SNOWFLAKE ==> with r (n) as (select k from dim union all select n + 1 from r where n < 5) select * from r where n = 3 ==> dim: true
          SNOWFLAKE ==> select * from (select k from dim union all select l from facts limit 5) where k = 1 ==> dim: true; facts: true
          SNOWFLAKE ==> select 1 from facts, dim where l(+) = k and i is null and name = 'x' ==> facts: true; dim: name = 'x'
          SNOWFLAKE ==> select 1 from facts asof join (select * from dim where name = 'a') match_condition (i >= k) on l = k ==> facts: true; dim: name = 'a'
          SNOWFLAKE ==> select i as n, date_trunc(day, ts) as day from facts where n = 5 and shipped > date_trunc(day, current_date()) ==> facts: i = 5 AND shipped > DATE '2026-03-31'
          SNOWFLAKE ==> select tags[(select max(k) from dim)] from facts ==> facts: true; dim: true
          SPARK ==> SELECT i AS n, count(*) FROM facts GROUP BY 1 HAVING n = 5 ==> facts: i = 5
          SPARK ==> SELECT * FROM (SELECT * FROM dim UNION ALL SELECT * FROM dim__dbt_tmp) WHERE k = 1 ==> dim: k = 1
          ATHENA ==> USING EXTERNAL FUNCTION redact(x varchar) RETURNS varchar LAMBDA 'f' SELECT redact(s) FROM facts WHERE i = 4 ==> facts: i = 4
          BIGQUERY ==> SELECT ARRAY_AGG(SAFE_CAST(s AS INT64) ORDER BY ts DESC LIMIT 1)[OFFSET(0)] FROM shop.facts WHERE i = 4 ==> facts: i = 4
          BIGQUERY ==> SELECT 1 FROM `shop.facts` WHERE i = 1 AND s IN UNNEST(@names) OR l = 2 ==> facts: i = 1 OR l = 2
          BIGQUERY ==> SELECT tag FROM shop.facts f, f.tags tag WHERE i = 4 ==> facts: i = 4
          BIGQUERY ==> SELECT * EXCEPT (l) FROM `lake.shop.facts`, UNNEST(tags) tag WHERE s IN ("a", \"""b"c\""") # note ==> facts: s IN ('a', 'b"c')
          BIGQUERY ==> SELECT * FROM (SELECT * REPLACE (i + 1 AS i) FROM `shop`.facts) WHERE i = 1 AND l = SAFE_CAST('2' AS INT64) ==> facts: l = 2
          BIGQUERY ==> SELECT STRUCT(i AS a), ARRAY(SELECT AS STRUCT k FROM shop.dim WHERE k = 1) FROM shop.facts WHERE i = @p ==> facts: true; dim: k = 1
          BIGQUERY ==> SELECT 1 FROM other-project-123.shop.facts, shop.dim WHERE k = 1 ==> dim: k = 1
          BIGQUERY ==> MERGE INTO shop.facts USING shop.dim ON l = k AND i = 1 WHEN NOT MATCHED BY SOURCE THEN DELETE ==> facts: true; dim: true
          BIGQUERY ==> FROM shop.facts |> WHERE i = 1 |> AGGREGATE COUNT(*) GROUP BY s ==> facts: i = 1
          BIGQUERY ==> EXPORT DATA OPTIONS (uri = 'gs://b/*') AS SELECT * FROM shop.facts WHERE i = 4 ==> facts: i = 4
          """)
  void readsEachEnginesOwnSyntax(EngineProfile engine, String sql, String expected) {
    ScanExtractor.Result result = TestingCatalog.extract(sql, engine, "UTC");

    assertThat(result.outcome())
        .as("%s", result.deadLetter())
        .isNotEqualTo(LogRecordOutcome.BAD_SQL);
    assertThat(TestingCatalog.describe(result)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "==>",
      quoteCharacter = '§',
      textBlock =
          """
          select s:a::string from FACTS where I >= 4 and S ilike 'eu%' ==> facts: i >= 4
          select 1 from facts, lateral flatten(input => tags) where s = $$a'b$$ ==> facts: s = 'a''b'
          SELECT 1 FROM `shop.facts` WHERE s = "x" # it's BigQuery ==> facts: s = 'x'
          SELECT * FROM shop."facts$partitions" ORDER BY record_count DESC LIMIT 1 ==> no_scan
          SELECT * FROM lake.shop.facts.snapshots ==> no_scan
          SELECT * FROM information_schema.columns JOIN system.runtime.nodes ON true ==> no_scan
          INSERT INTO dim SELECT * FROM dim__dbt_tmp ==> no_scan
          SELECT 1 FROM shop.facts.branch_audit WHERE i = 1 ==> facts: i = 1
          SELECT 1 FROM `shop.facts` WHERE i = 1 AND ts > tz - INTERVAL l DAY OR l = 2 ==> bad_sql
          SELECT l, FROM facts WHERE i = 1 ==> facts: i = 1
          SELECT FROM facts WHERE i = 1 ==> bad_sql
          SELECT 1 FROM facts WHERE s IN 'a' ==> bad_sql
          SELECT * FROM shop.missing.files ==> unknown_table
          SELECT * FROM IDENTIFIER(lower('facts')) ==> unknown_table
          """)
  void findsTheDialectAndTheTablesWhereNoEngineIsNamed(String sql, String expected) {
    assertThat(TestingCatalog.describe(TestingCatalog.extract(sql))).isEqualTo(expected);
  }

  @Test
  void queriesThatDifferInANamingStringShareNoTemplate() {
    String log = "SELECT * FROM IDENTIFIER('facts'); SELECT * FROM IDENTIFIER('dim');";

    assertThat(TestingCatalog.describe("log.sql", log.getBytes(UTF_8)))
        .containsExactly("facts: true", "dim: true");
  }

  @Test
  void aFaultIsPlacedWhereTheGrammarThatGotFurthestMetIt() {
    assertThat(
            TestingCatalog.extract(
                    "INSERT OVERWRITE dim /* 'x' */\nSELECT 'long text', 12345 FROM facts WHERE i = = 2")
                .deadLetter()
                .orElseThrow()
                .reason())
        .isEqualTo("the SQL does not parse at line 2, column 48: '=' is not expected there");
  }

  @ParameterizedTest
  @EnumSource(names = {"TRINO", "SPARK", "SNOWFLAKE"})
  void anyDepthIsReadOrRefused(EngineProfile engine) {
    for (List<String> level :
        List.of(
            List.of("(", ")"),
            List.of("NOT ", ""),
            List.of("- ", ""),
            List.of("CASE WHEN b THEN ", " END"),
            List.of("ARRAY[", "]"),
            List.of("(SELECT ", ")"),
            List.of("f(", ")"),
            List.of("1 + ", ""))) {
      for (int depth : new int[] {30, 3000}) {
        for (String core : List.of("1", "1 1 +")) {
          String sql =
              "SELECT 1 FROM facts WHERE i = 1 AND "
                  + level.get(0).repeat(depth)
                  + core
                  + level.get(1).repeat(depth);
          ScanExtractor.Result result = TestingCatalog.extract(sql, engine, "UTC");

          assertThat(TestingCatalog.describe(result))
              .isIn(core.equals("1") ? "facts: i = 1" : "bad_sql", "bad_sql");
        }
      }
    }
  }
}
