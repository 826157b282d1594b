package dev.icepilot.advisor.search;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.common.collect.Maps;
import dev.icepilot.advisor.TestingTable;
import dev.icepilot.advisor.WithAdvisor;
import dev.icepilot.advisor.settings.SearchSettings;
import dev.icepilot.api.cost.Objective;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.filter.Condition;
import dev.icepilot.api.filter.Filter;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.OrderKind;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.layout.RowOrder;
import dev.icepilot.api.layout.SkippingIndexes;
import dev.icepilot.api.layout.TargetSizes;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.message.Recommendation.Action;
import dev.icepilot.api.message.TableAnalysis;
import dev.icepilot.api.options.ForbiddableLayoutPart;
import dev.icepilot.api.options.RewriteEngineChoice;
import dev.icepilot.api.options.SortTieSizeEstimator;
import dev.icepilot.api.sample.RankEncodedSample;
import dev.icepilot.api.sample.SampleColumn;
import dev.icepilot.api.scan.Scan;
import dev.icepilot.api.scan.ScanWeighting;
import dev.icepilot.api.schema.Column;
import dev.icepilot.api.schema.Value;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.expressions.Expression.Operation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the search finds, and how users steer it. */
class LayoutSearchTest extends WithAdvisor {
  @Test
  void aTreeCutsEachRegionByWhatIsAskedOfIt() {
    List<Scan> scans =
        IntStream.range(0, 300)
            .mapToObj(
                i -> {
                  int from = random.nextInt(10_000);
                  return scan(
                      Filter.and(
                          List.of(
                              Condition.of(4, Operation.EQ, Value.ofLong(i % 4)),
                              between(1 + i % 2, from, from + 100))));
                })
            .toList();

    Recommendation advice = advise(scans);

    assertThat(advice.layout().order().kind()).isEqualTo(OrderKind.TREE);
    assertThat(advice.predicted().rowGroups()).isLessThanOrEqualTo(80);
    assertThat(advice.predicted().rowsShare())
        .isLessThan(0.5 * advice.runnersUp().get(0).predicted().rowsShare());
  }

  @Test
  void aTreeCutsExactlyAtALiteralThatScansRepeat() {
    pinnedOrders = List.of(OrderKind.TREE);

    Recommendation advice =
        advise(Stream.generate(() -> scan(between(1, 1234, 4321))).limit(20).toList());

    SampleColumn values = table.sample().column(1);
    assertThat(advice.predicted().rowsShare() * TestingTable.ROWS)
        .isCloseTo(
            IntStream.range(0, values.size())
                .filter(row -> between(0, 1234, 4321).passes(new Value[] {values.get(row)}))
                .count(),
            within(0.01));
  }

  @Test
  void aTreeFromFewScansIsJudgedOnOnesThatItNeverSaw() {
    pinnedOrders = List.of(OrderKind.TREE);
    List<Scan> scans = Stream.of(1, 2, 3).flatMap(id -> ranges(id, 6).stream()).toList();
    Recommendation advice = advise(scans);
    table.rewrite(advice.layout());

    double seen = advise(scans).current().rowsShare();

    assertThat(advice.predicted().rowsShare()).isGreaterThan(1.3 * seen);
    assertThat(advice.interval().low()).isLessThan(advice.predicted().rowsShare());
    assertThat(advice.interval().high()).isGreaterThan(advice.predicted().rowsShare());
  }

  @Test
  void aBloomFilterServesLookupsSoThatTheOrderCanServeRanges() {
    List<Scan> ranges = ranges(1, 50);
    List<Scan> lookups = lookups(6, 50);

    Recommendation advice = advise(ranges, lookups);

    assertThat(advice.layout().describe()).contains("linear(a)").endsWith("Bloom filters on token");
    assertThat(advice.predicted().bloomFilterBytes()).isEqualTo(80 * 128);
    assertThat(advise(lookups).layout().describe())
        .contains("linear(token)")
        .doesNotContain("Bloom");
    maxBloomShare = 0.001;
    assertThat(advise(ranges, lookups).predicted().rowsShare())
        .isGreaterThan(3 * advice.predicted().rowsShare());
    maxBloomShare = 0.1;
    forbidden = List.of(ForbiddableLayoutPart.BLOOM);
    assertThat(advise(ranges, lookups).shortlist())
        .allMatch(other -> other.layout().skipping().blooms().isEmpty());
  }

  @Test
  void warnsOfMissingBoundsAndRestoresThoseThatTheOrderUses() {
    table.exceedInferredLimit();
    objective = Objective.COST;
    forbidden =
        List.of(new ForbiddableLayoutPart("truncate"), ForbiddableLayoutPart.of(OrderKind.TREE));

    Recommendation advice = advise(ranges(1, 100), ranges(2, 1));

    assertThat(advice.layout().skipping().properties())
        .containsExactly(Map.entry("write.metadata.metrics.column.a", "truncate(16)"));
    assertThat(advice.warnings())
        .containsExactly(
            "no file can be skipped by a, since its metrics mode is none; the new layout mends that",
            "no file can be skipped by b, since its metrics mode is none; to mend that for new files, set the table property write.metadata.metrics.column.b=truncate(16)");
  }

  @Test
  void metricsThatTheUserTurnedOffStayOffAndEarnNoCredit() {
    objective = Objective.COST;
    List<Scan> scans = ranges(1, 100);
    long withBounds = advise(scans).predicted().costBytes();
    table.dropMetrics();

    Recommendation advice = advise(scans);
    assertThat(advice.shortlist())
        .isNotEmpty()
        .allMatch(other -> other.layout().skipping().bounds().isEmpty());
    assertThat(advice.predicted().costBytes()).isGreaterThan(withBounds);

    SkippingIndexes.Bounds bounds =
        new SkippingIndexes.Bounds(Column.of(TestingTable.SCHEMA, 1), 16);
    table.rewrite(advice.layout());
    Recommendation.Reading without = advise(scans).current();
    table.rewrite(advice.layout().with(new SkippingIndexes(List.of(), 0, List.of(bounds))));
    assertThat(advise(scans).current()).isEqualTo(without);
  }

  @Test
  void aCorrelatedColumnStandsInForAForbiddenOne() {
    forbiddenColumns = List.of("CREATED", "typo");

    Recommendation advice = advise(ranges(3, 50));

    assertThat(advice.layout().columns().map(Column::name)).containsOnly("shipped");
    assertThat(advice.predicted().rowsShare()).isLessThan(0.05);
    assertThat(advice.warnings())
        .singleElement()
        .asString()
        .startsWith("typo is pinned or forbidden");
  }

  @ParameterizedTest
  @EnumSource(value = OrderKind.class, names = "NONE", mode = EnumSource.Mode.EXCLUDE)
  void pinsHoldForEveryOrder(OrderKind kind) {
    pinnedOrders = List.of(kind);
    pinnedColumns = List.of("b");
    pinnedPartitions = List.of("bucket[2](token)");

    table.loosen();

    assertThat(advise(ranges(1, 50), ranges(2, 30)).shortlist())
        .isNotEmpty()
        .allSatisfy(
            other -> {
              assertThat(other.layout().order().kind()).isEqualTo(kind);
              assertThat(other.layout().order().columns()).extracting(Column::name).contains("b");
              assertThat(other.layout().partitioning().describe())
                  .isEqualTo("partitioned by bucket[2](token)");
            });
  }

  @Test
  void saysSoWhenThePinsAllowNothing() {
    pinnedOrders = List.of(OrderKind.HILBERT);
    executor = new RewriteEngineChoice(EngineProfile.SPARK);

    assertThat(advise(ranges(1, 50)).reason()).startsWith("no layout has all that is pinned");
  }

  @Test
  void pinnedPartitionsAreStillChecked() {
    pinnedPartitions = List.of("token");
    assertThat(advise(ranges(1, 50)).reason()).endsWith("at most layout.max-partitions");
    pinnedPartitions = List.of("day(created)", "month(created)");
    assertThat(advise(ranges(1, 50)).warnings()).hasSize(2);
    pinnedPartitions = List.of("region");
    table.startUpserts();
    assertThat(advise(ranges(1, 50)).warnings())
        .singleElement()
        .asString()
        .contains("must keep its partitioning");
  }

  @Test
  void heavyScansAreNotOverweighedInAPartOfTheWorkload() {
    TableAnalysis analysis =
        advise(ranges(1, 900), ranges(2, 100).stream().map(scan -> scan.withWeight(9)).toList())
            .evidence()
            .analysis();

    assertThat(analysis.columns().get(0).usage().frequency()).isCloseTo(0.5, within(0.1));
  }

  @Test
  void listsTheScansThatGetSlowerAndCapsThem() {
    table.rewrite(advise(ranges(2, 50)).layout());
    List<Scan> many = ranges(1, 95);
    List<Scan> few = ranges(2, 5);
    Recommendation free = advise(many, few);

    assertThat(free.evidence().slowerShare()).isCloseTo(0.05, within(1e-9));
    assertThat(free.evidence().slower())
        .map(query -> query.group().pattern())
        .containsExactly("b >= ? AND b <= ?");
    maxSlowdown = 0.8 * free.evidence().slower().get(0).factor();
    Recommendation capped = advise(many, few);
    assertThat(capped.action()).isEqualTo(Action.REWRITE);
    assertThat(capped.evidence().slower()).allMatch(query -> query.factor() <= maxSlowdown);
  }

  @Test
  void bucketsServeLookupsAndTheGuardLimitsThem() {
    executor = new RewriteEngineChoice(EngineProfile.TRINO);
    List<Scan> lookups = lookups(6, 50);

    assertThat(advise(lookups).repartition().layout().partitioning().describe())
        .isEqualTo("partitioned by bucket[64](token)");
    minPartitionBytes = table.stats().bytes() / 4;
    assertThat(advise(lookups).repartition()).isNull();
  }

  @Test
  void rareAndUnselectiveColumnsArePruned() {
    List<Scan> wide = Stream.generate(() -> scan(between(3, 5, 700))).limit(50).toList();
    List<Scan> common = ranges(1, 50);
    List<Scan> rare = ranges(2, 2);
    pruning = new SearchSettings.Pruning(0.05, 0.95, SortTieSizeEstimator.GOOD_TURING);

    assertThat(
            advise(common, rare, wide).shortlist().stream()
                .flatMap(other -> other.layout().columns())
                .map(Column::name))
        .containsOnly("a");
  }

  @ParameterizedTest
  @EnumSource(SortTieSizeEstimator.class)
  void everyEstimatorFindsTheClustersOfFewValues(SortTieSizeEstimator estimator) {
    RankEncodedSample sample = new RankEncodedSample(table.sample()).thinned(4000);
    List<Column> columns = Column.allOf(TestingTable.SCHEMA);

    assertThat(estimator.of(List.of(columns.get(3)), sample, 1_000_000)).isEqualTo(250_000);
    assertThat(estimator.of(columns.subList(2, 4), sample, 1_000_000))
        .isCloseTo(1_000_000 / 2800.0, withinPercentage(35));
  }

  @Test
  void aHeavyScanOutweighsManyLightOnes() {
    forbidden =
        List.of(
            ForbiddableLayoutPart.of(OrderKind.ZORDER),
            ForbiddableLayoutPart.of(OrderKind.HILBERT),
            ForbiddableLayoutPart.of(OrderKind.TREE),
            new ForbiddableLayoutPart("truncate"));

    assertThat(
            advise(
                    ranges(1, 50),
                    ranges(2, 10).stream()
                        .map(scan -> scan.withWeight(ScanWeighting.LATENCY.of(60_000)))
                        .toList())
                .layout()
                .order()
                .describe())
        .isEqualTo("linear(b)");
  }

  @Test
  void sparkPaysForAFooterInEachTaskSoThatFinerRowGroupsGetSmallerFiles() {
    pinnedRows = 10;

    assertThat(advise(ranges(1, 50), ranges(2, 50)).layout().sizes().fileBytes())
        .isEqualTo(500_000);
    // A large scan has tasks of 128 MiB, and a small one of 16 MiB.
    assertThat(EngineProfile.SPARK.footerReads(65, 1 << 20, 1e12, 200)).isEqualTo(3);
    assertThat(EngineProfile.SPARK.footerReads(65, 1 << 20, 1e8, 200)).isEqualTo(17);
    assertThat(EngineProfile.SPARK.footerReads(4, 128 << 20, 1e8, 200)).isEqualTo(4);
    assertThat(EngineProfile.TRINO.footerReads(65, 1 << 20, 1e8, 200)).isEqualTo(65);
  }

  @Test
  void aSmallTableIsOnlyBinPacked() {
    table = new TestingTable(120);
    objective = Objective.COST;
    assertThat(advise(ranges(1, 50)).reason())
        .isEqualTo("the table is too small to gain from any layout");

    table.rewrite(new Layout(Partitioning.NONE, RowOrder.none(), new TargetSizes(1, 1, 1)));
    Recommendation advice =
        advise(Stream.generate(() -> scan(between(1, 0, 9000))).limit(20).toList());

    assertThat(advice.reason()).contains("merging its files");
    assertThat(advice.reasonCode()).isEqualTo("bin_pack");
    assertThat(advice.layout().describe()).startsWith("unpartitioned, unsorted");
  }

  @Test
  void theEvidenceProfilesDataAndWorkload() {
    TableAnalysis analysis =
        advise(ranges(3, 60), lookups(4, 30), lookups(6, 10)).evidence().analysis();
    Map<String, TableAnalysis.ColumnProfile> columns =
        Maps.uniqueIndex(analysis.columns(), TableAnalysis.ColumnProfile::column);

    assertThat(analysis.correlatedGroups()).containsExactly(List.of("created", "shipped"));
    assertThat(analysis.complexity()).containsExactly(0.0, 1.0);
    assertThat(analysis.permutations().get(0).columns()).containsExactly("created", "shipped");
    assertThat(columns.get("created").values().min()).isEqualTo("DATE '1970-01-01'");
    assertThat(columns.get("created").values().distribution())
        .hasSize(10)
        .allMatch(bin -> Math.abs(bin.share() - 0.1) < 0.02);
    assertThat(columns.get("created").orderingHint()).isEqualTo(TableAnalysis.Hint.STRONG);
    assertThat(columns.get("region"))
        .extracting(
            column -> column.values().distinct(),
            TableAnalysis.ColumnProfile::partitionHint,
            TableAnalysis.ColumnProfile::partitionRisk)
        .containsExactly(4L, TableAnalysis.Hint.STRONG, TableAnalysis.Risk.LOW);
    assertThat(columns.get("region").usage().selectivity()).isCloseTo(0.25, within(0.02));
    assertThat(columns.get("token"))
        .extracting(
            TableAnalysis.ColumnProfile::partitionHint, TableAnalysis.ColumnProfile::partitionRisk)
        .containsExactly(TableAnalysis.Hint.WEAK, TableAnalysis.Risk.HIGH);
  }

  @Test
  void aTreeFromAFewLoggedScansServesTheNextOnesBetterThanOneFromTheirLiteralsAlone() {
    pinnedOrders = List.of(OrderKind.TREE);
    List<Scan> few = Stream.concat(ranges(1, 16).stream(), ranges(2, 4).stream()).toList();
    List<Scan> logged =
        IntStream.range(0, few.size())
            .mapToObj(
                i ->
                    new Scan(
                        TestingTable.NAME,
                        "q",
                        i,
                        few.get(i).filter(),
                        few.get(i).columns(),
                        List.of(),
                        1,
                        few.get(i).draw()))
            .toList();
    List<Scan> next = Stream.concat(ranges(1, 400).stream(), ranges(2, 100).stream()).toList();

    List<Double> shares =
        Stream.of(advise(few).layout(), advise(logged).layout())
            .map(
                layout -> {
                  table.rewrite(layout);
                  return advise(next).current().rowsShare();
                })
            .toList();

    assertThat(shares.get(1)).isLessThan(0.95 * shares.get(0));
  }
}
