package dev.icepilot.logs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.icepilot.advisor.prune.ColumnZoneMap;
import dev.icepilot.advisor.prune.FilePruner;
import dev.icepilot.advisor.prune.FileZoneMap;
import dev.icepilot.advisor.prune.PreparedScans;
import dev.icepilot.advisor.prune.ScanReads;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.options.Options;
import dev.icepilot.api.scan.Scan;
import dev.icepilot.logs.entry.LogEntry;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AthenaProfileTest {
  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '~',
      textBlock =
          """
          "s" = 'it''s'                  => s = 'it''s'
          s LIKE 'a%'                    => s LIKE 'a%'
          s LIKE 'a%z'                   => true
          date(ts) = DATE '2024-01-02'   => true
          year(shipped) = 2024           => true
          i = year(TIMESTAMP '2025-12-31 20:00 UTC') => i = 2025
          ts <= CAST('2026-01-05 10:00:00.9996' AS timestamp) => ts <= TIMESTAMP '2026-01-05 10:00:01'
          """)
  void readsTrinosSqlAndPushesDownOnlyPlainFilters(String condition, String expected) {
    String sql = "SELECT 1 FROM facts WHERE " + condition;

    assertThat(
            TestingCatalog.describe(
                TestingCatalog.extract(sql, EngineProfile.ATHENA, "Asia/Tokyo")))
        .isEqualTo("facts: " + expected);
  }

  @Test
  void anEventNamesItAndItsScansRememberIt() {
    String event =
        "{\"engine\": \"athena\", \"sql\": \"SELECT 1 FROM facts WHERE i = 1 OR l = 1\"}";
    LogEntry entry = TestingCatalog.entries("log.jsonl", event.getBytes(UTF_8)).get(0);
    Scan scan = TestingCatalog.extractor().extract(entry).scans().get(0);

    assertThat(scan.details().engine()).isEqualTo(Options.READER.parse("athena"));
    assertThat(scan.unpushed(TestingCatalog.FACTS, EngineProfile.SPARK))
        .extracting(Scan.Unpushed::condition)
        .containsExactly("an OR across i, l");
  }

  @Test
  void neitherDictionariesNorBloomFiltersSkipItsRowGroups() {
    List<Scan> scans =
        Stream.of(EngineProfile.TRINO, EngineProfile.ATHENA)
            .map(engine -> TestingCatalog.extract("SELECT 1 FROM facts WHERE l = 1", engine, "UTC"))
            .map(result -> result.scans().get(0))
            .toList();
    ColumnZoneMap[] unknown = {ColumnZoneMap.UNKNOWN};
    ColumnZoneMap[] dictionary = {ColumnZoneMap.UNKNOWN.withDictionary(new BitSet())};
    ColumnZoneMap[] bloom = {
      ColumnZoneMap.UNKNOWN.withBloom(new ColumnZoneMap.Bloom(new BitSet(), 32))
    };
    PartitionSpec spec = PartitionSpec.unpartitioned();
    FileZoneMap file =
        new FileZoneMap(
            new FileZoneMap.Partition(spec, new PartitionData(spec.partitionType())),
            1,
            unknown,
            List.of(
                new FileZoneMap.RowGroup(1, 1, dictionary), new FileZoneMap.RowGroup(2, 1, bloom)));

    List<ScanReads> reads =
        FilePruner.readsOf(
            new PreparedScans(scans, TestingCatalog.FACTS, EngineProfile.SPARK), List.of(file));

    assertThat(reads).map(ScanReads::rows).containsExactly(0.0, 3.0);
    assertThat(reads).map(one -> one.probes().bloomBytes()).containsExactly(32.0, 0.0);
  }
}
