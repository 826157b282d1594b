package dev.icepilot.logs;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.icepilot.api.catalog.CatalogUnavailableException;
import dev.icepilot.api.catalog.TableResolver;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.filter.Condition;
import dev.icepilot.api.filter.Filter;
import dev.icepilot.api.message.ExtractedScanMessage;
import dev.icepilot.api.message.LogRecordOutcome;
import dev.icepilot.api.scan.JoinFilter;
import dev.icepilot.api.scan.QueryUsage;
import dev.icepilot.api.scan.Scan;
import dev.icepilot.api.schema.TableRef;
import dev.icepilot.api.schema.Value;
import dev.icepilot.logs.entry.LogEntry;
import dev.icepilot.logs.parser.StatementParser;
import dev.icepilot.logs.plan.TableNameRules;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expression.Operation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScanExtractorTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "SELECT 1 FROM facts | false",
        "SELECT 1 FROM facts, dim WHERE l = k | true",
        "SELECT 1 FROM facts UNION ALL SELECT 1 FROM dim | true",
        "SELECT 1 FROM facts, missing | true"
      })
  void aQuerysFiguresAreAScansOwnOnlyIfItReadsNothingElse(String sql, boolean shared) {
    LogEntry query =
        new LogEntry.Query(
            "test", 0, "q", sql, "shop", new QueryUsage(1, 2, 3), LogEntry.Context.NONE);

    assertThat(new TestingCatalog().extractor().extract(query).scans())
        .isNotEmpty()
        .allMatch(scan -> scan.details().usage().equals(new QueryUsage(1, 2, 3, shared)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '~',
      textBlock =
          """
      SELECT 1 FROM lake.shop.facts WHERE i = 1;                                  => facts: i = 1
      SELECT 1 FROM facts a, facts b WHERE a.i = 1 AND b.i = 2                    => facts: i = 1; facts: i = 2
      SELECT 1 FROM facts JOIN dim ON l = k AND name = 'x' WHERE i = 1            => facts: i = 1 [l]; dim: name = 'x' [k]
          SELECT 1 FROM facts, dim WHERE i = 1 OR name = 'x'                          => facts: true; dim: true
      SELECT 1 FROM facts LEFT JOIN dim ON i = 1 AND name = 'x'                   => facts: true; dim: name = 'x'
      SELECT 1 FROM facts FULL JOIN dim ON i = 1 AND name = 'x'                   => facts: true; dim: true
      SELECT 1 FROM facts LEFT JOIN dim ON l = k WHERE k IS NULL AND i IS NULL    => facts: i IS NULL; dim: true [k]
      SELECT 1 FROM shop.dim, other.dim WHERE other.dim.k = 1                     => dim: true; dim: k = 1
      SELECT 1 FROM facts WHERE l IN (SELECT k FROM dim WHERE name = 'x')         => facts: true [l]; dim: name = 'x'
          SELECT 1 FROM facts WHERE l NOT IN (SELECT k FROM dim WHERE name = 'x')     => facts: true; dim: name = 'x'
          SELECT 1 FROM facts WHERE EXISTS (SELECT 1 FROM dim WHERE k = l AND name < 'x') => facts: true [l]; dim: name < 'x'
          SELECT 1 FROM facts WHERE i = 1 AND NOT EXISTS (SELECT * FROM dim WHERE k = l) => facts: i = 1; dim: true [k]
          SELECT 1 FROM facts WHERE EXISTS (SELECT count(*) FROM dim WHERE k = l AND i = 1) => facts: true; dim: true
          SELECT 1 FROM facts WHERE EXISTS (SELECT 1 FROM secret.t WHERE i = 1)       => facts: true
          SELECT 1 FROM facts JOIN dim ON l = k WHERE k < 5                           => facts: l < 5 [l]; dim: k < 5 [k]
          SELECT 1 FROM facts JOIN dim ON l = k WHERE lower(name) LIKE '%x'           => facts: true [l]; dim: true
          SELECT 1 FROM facts, dim a, dim b WHERE l = a.k AND a.name = b.name AND b.k = 1 => facts: true [l]; dim: true [name]; dim: k = 1
          SELECT 1 FROM facts LEFT JOIN dim ON l = k WHERE name = 'x'                 => facts: true [l]; dim: name = 'x'
          SELECT 1 FROM facts LEFT ANTI JOIN dim ON l = k AND name = 'x'              => facts: true; dim: name = 'x'
          SELECT 1 FROM facts LEFT SEMI JOIN dim ON l = k AND name = 'x'              => facts: true [l]; dim: name = 'x'
          SELECT 1 FROM dim JOIN other.dim USING (k) WHERE k = 1                      => dim: k = 1 [k]; dim: k = 1 [k]
          SELECT 1 FROM facts, dim WHERE (i = 1 AND k = 1) OR (i = 2 AND k = 2)       => facts: i = 1 OR i = 2; dim: k = 1 OR k = 2
          SELECT * FROM (SELECT k, 'd' src FROM dim UNION ALL SELECT l, 'f' FROM facts) WHERE k = 1 AND src = 'f' => facts: l = 1
          SELECT * FROM (SELECT i, max(l) l FROM facts GROUP BY 1) WHERE i = 1 AND l = 2 => facts: i = 1
          SELECT i, max(l) l FROM facts GROUP BY i HAVING i = 1 AND l = 2             => facts: i = 1
          SELECT i FROM facts GROUP BY ROLLUP (i) HAVING i IS NULL                    => facts: true
          SELECT * FROM (SELECT * FROM facts LIMIT 5) WHERE i = 1                     => facts: true
          SELECT * FROM (SELECT i, l, rank() OVER (PARTITION BY i) FROM facts) WHERE i = 1 AND l = 2 => facts: i = 1
          WITH RECURSIVE r (n) AS (SELECT k FROM dim UNION ALL SELECT n + 1 FROM r) SELECT * FROM r WHERE n = 5 => dim: true
          SELECT * FROM (SELECT place p FROM facts) f WHERE f.p.city = 'Oslo'         => facts: place.city = 'Oslo'
          SELECT t FROM facts LATERAL VIEW explode(tags) x AS tag WHERE i = 1 CLUSTER BY l => facts: i = 1
          SELECT t FROM facts LATERAL VIEW explode(tags) x AS tag CLUSTER BY l        => facts: true
          SELECT l FROM facts LATERAL VIEW explode(tags) x AS tag EXCEPT SELECT k FROM dim => facts: true; dim: true
          SELECT * FROM (SELECT * FROM facts DISTRIBUTE BY s SORT BY l) s WHERE i = 1 SORT BY i => facts: i = 1
          SELECT 1 FROM facts VERSION AS OF 12 WHERE i = 1                            => facts: i = 1
          SELECT /*+ BROADCAST(f) */ 1 FROM "Shop"."FACTS" f WHERE f."I" = 1 -- end   => facts: i = 1
          SELECT 1 FROM iceberg.shop.facts WHERE s <> 'it\\'s' AND i = 1              => facts: i = 1
          EXECUTE IMMEDIATE 'SELECT 1 FROM facts WHERE i = ? AND s = ''?'' AND l < ? LIMIT ?' USING 1, 2 + 3, 9 => facts: i = 1 AND s = '?' AND l < 5
          SELECT 1 FROM facts WHERE i = ? AND l = 1                                   => facts: l = 1
          INSERT OVERWRITE TABLE dim PARTITION (k = 1) SELECT s FROM facts WHERE i = 1 => facts: i = 1
          CREATE TABLE t USING iceberg PARTITIONED BY (i) AS SELECT * FROM facts WHERE i = 1 => facts: i = 1
          CREATE TABLE t AS SELECT * FROM facts WITH NO DATA                          => no_scan
          INSERT INTO dim (k) VALUES (1)                                              => no_scan
          MERGE INTO facts f USING dim d ON l = k AND i = 1 AND name = 'x' WHEN MATCHED THEN UPDATE SET * => facts: i = 1 [l]; dim: name = 'x' [k]
          MERGE INTO facts USING dim ON l = k AND i = 1 AND name = 'x' WHEN NOT MATCHED THEN INSERT * => facts: i = 1; dim: true
          MERGE INTO facts USING dim ON l = k AND i = 1 WHEN NOT MATCHED BY SOURCE THEN DELETE => facts: true; dim: true
          EXPLAIN ANALYZE SELECT * FROM facts WHERE i = 1                             => facts: i = 1
      SELECT 1 FROM (SELECT l AS i FROM facts WHERE s = 'a') WHERE i = 1          => facts: l = 1 AND s = 'a'
      WITH dim AS (SELECT * FROM dim WHERE k = 1) SELECT * FROM dim WHERE k = 2   => dim: k = 2 AND k = 1
      SELECT 1 FROM dim AS d (name, k) WHERE name = 1                             => dim: k = 1
      SELECT k FROM dim WHERE k = 1 UNION ALL SELECT l FROM facts WHERE l = 2     => dim: k = 1; facts: l = 2
      INSERT INTO dim SELECT l, s FROM facts WHERE i = 1                          => facts: i = 1
      SELECT 1 FROM secret.salaries, dim                                          => dim: true
      SELECT 1 FROM dim, other.dim WHERE other.dim.k = 1                          => dim: true; dim: k = 1
      DELETE FROM facts WHERE l IN (SELECT k FROM dim WHERE k = 1)                => facts: l = 1 [l]; dim: k = 1 [k]
          UPDATE facts f SET i = 1 WHERE f.l = 1                                      => facts: l = 1
          SELECT 1 FROM facts LEFT JOIN dim ON l = k AND i = 1 WHERE k NOT IN (SELECT x FROM secret.t) => facts: true; dim: true
          EXPLAIN SELECT * FROM facts                                                 => no_scan
          SELECT 1                                                                    => no_scan
          SHOW TABLES                                                                 => no_scan
          SELECT 1 FROM facts LEFT SEMI JOIN dim a ON l = a.k CROSS JOIN other.dim WHERE name = 'x' => facts: true; dim: true; dim: name = 'x'
          SELECT 1 FROM facts ANTI JOIN dim a ON l = a.k CROSS JOIN other.dim WHERE name = 'x' => facts: true; dim: true; dim: name = 'x'
          SELECT * FROM (SELECT * FROM dim SEMI JOIN other.dim USING (k)) z (a, b) WHERE b = 'x' => dim: name = 'x'; dim: true [k]
          SELECT * FROM (SELECT s x FROM facts UNION ALL SELECT k FROM dim) WHERE x < '2' => facts: true; dim: true
          SELECT * FROM (SELECT lower(s) x FROM facts UNION ALL SELECT k FROM dim) WHERE x < '2' => facts: true; dim: true
          SELECT * FROM (SELECT 0 x UNION ALL SELECT k FROM dim) WHERE x < 2          => dim: k < 2
          SELECT * FROM (SELECT ts x FROM facts UNION SELECT shipped FROM facts) WHERE x < '2026-01-05 10:00' => facts: ts < TIMESTAMP '2026-01-05 10:00:00'; facts: true
          SELECT * FROM (SELECT z.* AS (i, l) FROM (SELECT l, i FROM facts) z) WHERE l = 3 => facts: i = 3
          CREATE TABLE x USING iceberg SELECT i AS j FROM facts WHERE i = 1           => facts: i = 1
          CACHE TABLE x WITH f AS (SELECT * FROM facts) SELECT * FROM f WHERE i = 1   => facts: i = 1
          CREATE TABLE x WITH (format = 'ORC') AS (SELECT * FROM facts WHERE i = 1)   => facts: i = 1
          CREATE TABLE x (i int) WITH (format = 'ORC')                                => no_scan
          CREATE VIEW x AS SELECT k FROM dim UNION ALL SELECT l FROM facts            => no_scan
          GRANT SELECT ON facts TO bob                                                => no_scan
          UNLOAD (SELECT * FROM facts WHERE i = 1) TO 's3://b/' WITH (format = 'ORC') => facts: i = 1
          SELECT * FROM (SELECT s FROM facts WHERE i = 1 GROUP BY s WITH ROLLUP) WHERE s IS NULL => facts: i = 1
          SELECT s FROM facts WHERE i = 1 GROUP BY s WITH CUBE ORDER BY ALL           => facts: i = 1
          SELECT s FROM facts GROUP BY s GROUPING SETS ((s), ()) HAVING s IS NULL     => facts: true
          SELECT struct(i AS a, CAST(l AS int) AS b) FROM facts TABLESAMPLE (10 PERCENT) f WHERE f.i = 1 => facts: i = 1
          SELECT 1 FROM facts JOIN dim WHERE l = k AND name = 'x'                     => facts: true [l]; dim: name = 'x'
          SELECT 1 FROM dim a LEFT OUTER JOIN dim b JOIN facts ON i = 1 WHERE b.k IS NULL => dim: true; dim: true; facts: i = 1
          SELECT * FROM (SELECT * FROM facts WHERE i = 1) PIVOT (sum(d) FOR s IN ('a' AS d)) p WHERE d = 2 => facts: i = 1
          SELECT * FROM (SELECT * FROM facts WHERE s = 'a' QUALIFY rank() OVER (PARTITION BY i ORDER BY l) = 1 AND b) WHERE i = 1 AND l = 2 => facts: i = 1 AND s = 'a'
      """)
  void findsEachTablesFilter(String sql, String expected) {
    ScanExtractor.Result result = TestingCatalog.extract(sql);

    assertThat(result.deadLetter()).isEmpty();
    assertThat(TestingCatalog.describe(result)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "USE shop; SELECT * FROM facts",
        "DESCRIBE facts SELECT * FROM facts",
        "CREATE VIEW v AS SELECT 1 SELECT * FROM facts",
        "MERGE INTO facts USING dim ON l = k WHEN MATCHED THEN DELETE SELECT * FROM facts"
      })
  void refusesWhatItWouldReadOnlyInPart(String sql) {
    assertThat(TestingCatalog.extract(sql).outcome()).isEqualTo(LogRecordOutcome.BAD_SQL);
  }

  @Test
  void readsALongUnion() {
    String union =
        IntStream.range(0, 1000)
            .mapToObj(i -> "SELECT k FROM dim WHERE k = " + i)
            .collect(joining(" UNION ALL "));
    assertThat(TestingCatalog.extract(union).scans()).hasSize(1000);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '~',
      value = {
        "s IS NOT NULL AND lower(s) = 'a' => lower(s) = ?",
        "ts >= DATE '2020-01-01' AND CAST(ts AS varchar) >= '2026' => CAST(ts AS varchar) >= ?",
        "i > 0 AND i & 4 = 4 => i & ? = ?"
      })
  void namesAnUnpushedConditionBesideAnotherOnItsColumn(String condition, String note) {
    assertThat(
            reports(TestingCatalog.extract("SELECT 1 FROM facts WHERE " + condition))
                .get(0)
                .unpushed())
        .containsExactly(note);
  }

  @Test
  void aSubqueryReadsOnlyTheColumnsThatAreUsed() {
    assertThat(
            reports(
                    TestingCatalog.extract(
                        "WITH f AS (SELECT * FROM facts) SELECT d FROM f WHERE i = 1"))
                .get(0)
                .columns())
        .containsExactly("i", "d");
  }

  @Test
  void namesTheConditionsThatCannotBePushedDown() {
    assertThat(
            reports(
                    TestingCatalog.extract(
                        "SELECT 1 FROM facts WHERE CAST(ts AS varchar) >= '2024-01-01' AND s LIKE '%x' AND year(shipped) = 2024 AND i = 1 GROUP BY l HAVING sum(l) > 1"))
                .get(0)
                .unpushed())
        .containsExactly("CAST(ts AS varchar) >= ?", "s LIKE ?", "year(shipped) = ?");
    assertThat(
            reports(
                    TestingCatalog.extract(
                        "SELECT 1 FROM facts WHERE i = 1 OR l = 1", EngineProfile.TRINO, "UTC"))
                .get(0)
                .unpushed())
        .containsExactly("an OR across i, l");
  }

  @Test
  void aTemplateTakesEachQuerysLiteralsAndFollowsTheSchema() {
    AtomicReference<Schema> schema = new AtomicReference<>(TestingCatalog.schema("a long, b long"));
    ScanExtractor extractor =
        new ScanExtractor(
            new TableNameRules("shop", List.of(), List.of("*"), List.of()),
            name -> new TableResolver.Found(TableRef.of(name, "uuid"), schema.get()));
    IntFunction<Filter> filter =
        value ->
            extractor
                .extract(
                    new LogEntry.Query("test", 0, "q", "SELECT 1 FROM t WHERE b = " + value, ""))
                .scans()
                .get(0)
                .filter();

    assertThat(filter.apply(1)).isEqualTo(Condition.of(2, Operation.EQ, Value.ofLong(1)));
    assertThat(filter.apply(2)).isEqualTo(Condition.of(2, Operation.EQ, Value.ofLong(2)));
    schema.set(TestingCatalog.schema("b long, a long"));
    assertThat(filter.apply(3)).isEqualTo(Condition.of(1, Operation.EQ, Value.ofLong(3)));
  }

  @Test
  void aTableThatIsNotAdvisedStillFiltersAJoin() {
    ScanExtractor extractor =
        new ScanExtractor(
            new TableNameRules("shop", List.of(), List.of("*.facts"), List.of()),
            new TestingCatalog());

    assertThat(
            extractor
                .extract(
                    new LogEntry.Query(
                        "test", 0, "q", "SELECT 1 FROM facts, dim WHERE l = k AND name = 'x'", ""))
                .scans())
        .singleElement()
        .satisfies(
            scan ->
                assertThat(scan.details().joins())
                    .containsExactly(
                        new JoinFilter(
                            2,
                            new TableRef(List.of("shop", "dim"), "uuid"),
                            1,
                            Condition.of(2, Operation.EQ, Value.ofText("x")),
                            List.of())));
  }

  @Test
  void refusesCtesThatMultiplyWithoutEnd() {
    String doubling =
        IntStream.range(0, 40)
            .mapToObj(
                i ->
                    ", c%d AS (SELECT * FROM c%d UNION ALL SELECT * FROM c%d)"
                        .formatted(i + 1, i, i))
            .collect(joining());

    assertThat(reason("WITH c0 AS (SELECT k FROM dim)" + doubling + " SELECT * FROM c40"))
        .contains("over 5,000 relations");
  }

  @Test
  void listsTheColumnsThatAreRead() {
    assertThat(
            reports(
                    TestingCatalog.extract(
                        "SELECT count(*), max(d), tags FROM facts WHERE lower(s) = 'a' GROUP BY place ORDER BY i"))
                .get(0)
                .columns())
        .containsExactly("i", "d", "s", "place.city", "tags");
    assertThat(reports(TestingCatalog.extract("SELECT d.* FROM facts f JOIN dim d ON f.l = d.k")))
        .extracting(ExtractedScanMessage::columns)
        .containsExactly(List.of("l"), List.of("k", "name"));
  }

  @Test
  void namesColumnsJoinedToAFilteredTable() {
    assertThat(
            reports(TestingCatalog.extract("SELECT 1 FROM facts, dim WHERE k = l AND name = 'x'")))
        .extracting(ExtractedScanMessage::joinColumns)
        .containsExactly(List.of("l"), List.of());
  }

  @Test
  void runsOfOneQueryUnderOneIdAreSampledApart() {
    assertThat(
            LongStream.range(0, 10)
                .map(
                    time ->
                        TestingCatalog.extractor()
                            .extract(
                                new LogEntry.Query(
                                    "log:" + time, time, "tile", "SELECT 1 FROM dim", ""))
                            .scans()
                            .get(0)
                            .draw()))
        .doesNotHaveDuplicates();
  }

  @Test
  void prefersTheEventsNamespace() {
    ScanExtractor.Result result =
        TestingCatalog.extractor()
            .extract(new LogEntry.Query("test", 0, "q", "SELECT 1 FROM dim", "other"));

    assertThat(result.scans()).extracting(scan -> scan.table().name()).containsExactly("other.dim");
  }

  @Test
  void anUnknownTableCostsOnlyItself() {
    ScanExtractor.Result result =
        TestingCatalog.extract("SELECT 1 FROM nowhere, facts WHERE i = 1");

    assertThat(result.scans()).hasSize(1);
    assertThat(result.deadLetter().orElseThrow().reason()).isEqualTo("no table shop.nowhere");
  }

  @Test
  void givesTheReasonForSqlThatItCannotRead() {
    assertThat(reason("SELECT * FORM facts"))
        .isEqualTo("the SQL does not parse at line 1, column 10: 'FORM' is not expected there");
    assertThat(reason("SELECT " + "(".repeat(5000) + "1" + ")".repeat(5000))).contains("too large");
    assertThat(reason("SELECT '" + "x".repeat(StatementParser.MAX_LENGTH) + "'"))
        .contains("longer than 1,000,000 characters");
  }

  @Test
  void anAbsentCatalogIsNoDeadLetter() {
    ScanExtractor extractor =
        new ScanExtractor(
            new TableNameRules("shop", List.of(), List.of("*"), List.of()),
            name -> {
              throw new CatalogUnavailableException("away", new IOException());
            });

    assertThatThrownBy(
            () -> extractor.extract(new LogEntry.Query("test", 0, "q", "SELECT 1 FROM facts", "")))
        .isInstanceOf(CatalogUnavailableException.class);
  }

  @Test
  void patternsSelectTables() {
    TableNameRules names =
        new TableNameRules("", List.of(), List.of("Shop.*", "*.orders"), List.of("*_tmp"));

    assertThat(
            Stream.of("shop.facts", "eu.orders", "shop.facts_tmp", "shopping.carts", "eu.orders2")
                .filter(name -> names.isAdvised(TableIdentifier.parse(name))))
        .containsExactly("shop.facts", "eu.orders");
  }

  @Test
  void trinoLosesAnOrAcrossColumns() {
    Scan scan =
        TestingCatalog.extract("SELECT 1 FROM facts WHERE (i = 1 AND l = 1) OR (i = 2 AND s = 'a')")
            .scans()
            .get(0);

    assertThat(ExtractedScanMessage.of(scan, TestingCatalog.FACTS, EngineProfile.TRINO).filter())
        .isEqualTo("i = 1 OR i = 2");
  }

  private static String reason(String sql) {
    return TestingCatalog.extract(sql).deadLetter().orElseThrow().reason();
  }

  private static List<ExtractedScanMessage> reports(ScanExtractor.Result result) {
    return result.scans().stream()
        .map(
            scan ->
                ExtractedScanMessage.of(
                    scan, result.schemas().get(scan.table()), EngineProfile.SPARK))
        .toList();
  }
}
