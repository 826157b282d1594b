package dev.icepilot.core.logs;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.icepilot.core.cost.QueryEngine;
import dev.icepilot.core.message.ScanReport;
import dev.icepilot.core.workload.Scan;
import java.io.IOException;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScanExtractorTest {
  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '~',
      textBlock =
          """
      SELECT 1 FROM lake.shop.facts WHERE i = 1;                                  => facts: i = 1
      SELECT 1 FROM facts a, facts b WHERE a.i = 1 AND b.i = 2                    => facts: i = 1; facts: i = 2
      SELECT 1 FROM facts JOIN dim ON l = k AND name = 'x' WHERE i = 1            => facts: i = 1; dim: name = 'x'
      SELECT 1 FROM facts, dim WHERE i = 1 OR name = 'x'                          => facts: true; dim: true
      SELECT 1 FROM facts LEFT JOIN dim ON i = 1 AND name = 'x'                   => facts: true; dim: name = 'x'
      SELECT 1 FROM facts FULL JOIN dim ON i = 1 AND name = 'x'                   => facts: true; dim: true
      SELECT 1 FROM facts LEFT JOIN dim ON l = k WHERE k IS NULL AND i IS NULL    => facts: i IS NULL; dim: true
      SELECT 1 FROM shop.dim, other.dim WHERE other.dim.k = 1                     => dim: true; dim: k = 1
      SELECT 1 FROM facts WHERE l IN (SELECT k FROM dim WHERE name = 'x')         => facts: true; dim: name = 'x'
      SELECT 1 FROM (SELECT l AS i FROM facts WHERE s = 'a') WHERE i = 1          => facts: s = 'a'
      WITH dim AS (SELECT * FROM dim WHERE k = 1) SELECT * FROM dim WHERE k = 2   => dim: k = 1
      SELECT 1 FROM dim AS d (name, k) WHERE k = 1                                => dim: true
      SELECT k FROM dim WHERE k = 1 UNION ALL SELECT l FROM facts WHERE l = 2     => dim: k = 1; facts: l = 2
      INSERT INTO dim SELECT l, s FROM facts WHERE i = 1                          => facts: i = 1
      SELECT 1 FROM secret.salaries, dim                                          => dim: true
      SELECT 1 FROM dim, other.dim WHERE other.dim.k = 1                          => dim: true; dim: k = 1
      DELETE FROM facts WHERE l IN (SELECT k FROM dim WHERE k = 1)                => dim: k = 1
      UPDATE facts SET i = 1 WHERE l = 1                                          => ~~
      EXPLAIN SELECT * FROM facts                                                 => ~~
      SELECT 1                                                                    => ~~
      SHOW TABLES                                                                 => ~~
      """)
  void findsEachTablesFilter(String sql, String expected) {
    ScanExtractor.Result result = TestingCatalog.extract(sql);

    assertThat(result.deadLetter()).isEmpty();
    assertThat(
            reports(result).stream()
                .map(scan -> scan.table().replaceAll(".*\\.", "") + ": " + scan.filter())
                .collect(joining("; ")))
        .isEqualTo(expected);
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
        .extracting(ScanReport::columns)
        .containsExactly(List.of("l"), List.of("k", "name"));
  }

  @Test
  void namesColumnsJoinedToAFilteredTable() {
    assertThat(
            reports(TestingCatalog.extract("SELECT 1 FROM facts, dim WHERE k = l AND name = 'x'")))
        .extracting(ScanReport::joinColumns)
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
        .isEqualTo("the SQL does not parse at line 1, column 10: mismatched input 'FORM'");
    assertThat(reason("SELECT " + "(".repeat(5000) + "1" + ")".repeat(5000))).contains("too large");
    assertThat(reason("SELECT '" + "x".repeat(StatementParser.MAX_LENGTH) + "'"))
        .contains("longer than 1,000,000 characters");
  }

  @Test
  void anAbsentCatalogIsNoDeadLetter() {
    ScanExtractor extractor =
        new ScanExtractor(
            new TableNames("shop", List.of(), List.of("*"), List.of()),
            name -> {
              throw new CatalogAwayException("away", new IOException());
            });

    assertThatThrownBy(
            () -> extractor.extract(new LogEntry.Query("test", 0, "q", "SELECT 1 FROM facts", "")))
        .isInstanceOf(CatalogAwayException.class);
  }

  @Test
  void patternsSelectTables() {
    TableNames names =
        new TableNames("", List.of(), List.of("Shop.*", "*.orders"), List.of("*_tmp"));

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

    assertThat(ScanReport.of(scan, TestingCatalog.FACTS, QueryEngine.TRINO).filter())
        .isEqualTo("i = 1 OR i = 2");
  }

  private static String reason(String sql) {
    return TestingCatalog.extract(sql).deadLetter().orElseThrow().reason();
  }

  private static List<ScanReport> reports(ScanExtractor.Result result) {
    return result.scans().stream()
        .map(scan -> ScanReport.of(scan, result.schemas().get(scan.table()), QueryEngine.SPARK))
        .toList();
  }
}
