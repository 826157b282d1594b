package dev.icepilot.advisor.cost;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.common.collect.Maps;
import dev.icepilot.advisor.TestingTable;
import dev.icepilot.advisor.WithAdvisor;
import dev.icepilot.advisor.collect.ReviewContext;
import dev.icepilot.advisor.collect.ReviewInput;
import dev.icepilot.advisor.prune.PreparedScans;
import dev.icepilot.advisor.simulate.TableStatistics;
import dev.icepilot.advisor.workload.Workload;
import dev.icepilot.api.ProgressListener;
import dev.icepilot.api.cost.LayoutCost;
import dev.icepilot.api.cost.Objective;
import dev.icepilot.api.cost.Storage;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.filter.Filter;
import dev.icepilot.api.layout.LayoutJson;
import dev.icepilot.api.layout.TargetSizes;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.options.ForbiddableLayoutPart;
import dev.icepilot.api.scan.Scan;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.iceberg.MetricsModes;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ObjectStorageAdviceTest extends WithAdvisor {
  @BeforeEach
  void minimiseCost() {
    objective = Objective.COST;
  }

  @ParameterizedTest
  @CsvSource({
    "s3://b/t, S3",
    "S3A://b/t, S3",
    "gs://b/t, S3",
    "abfss://c@a/t, S3",
    "file:/s3://t, LOCAL",
    "/data/t, LOCAL",
    "hdfs://n/t, LOCAL"
  })
  void theLocationTellsTheStorage(String location, Storage expected) {
    assertThat(Storage.of(location)).isEqualTo(expected);
  }

  @Test
  void aTableThatASortHelpsOnADiskIsKeptWhereItsQueriesMostlyWait() {
    table = new TestingTable(400);
    table.rewrite(TestingTable.AS_LOADED.with(new TargetSizes(1 << 30, 1 << 20, 400)));
    List<Scan> scans = ranges(1, 40);
    Recommendation local = advise(scans);
    storage = Storage.S3;

    Recommendation remote = advise(scans);

    assertThat(local.action()).isEqualTo(Recommendation.Action.REWRITE);
    assertThat(local.current().requests()).isNull();
    assertThat(local.bills()).isNull();
    assertThat(remote.action()).isEqualTo(Recommendation.Action.KEEP);
    assertThat(remote.current().requests())
        .as("five to plan, two for the footer, and the data")
        .isBetween(8.0, 9.0);
    assertThat(remote.current().scanSeconds()).isGreaterThan(20 * local.current().scanSeconds());
  }

  @Test
  void columnsThatAreReadTogetherAreStoredTogetherAndTheAdviceSettles() {
    useLargeTableOnS3();
    List<Scan> scans = ranges(1, 40).stream().map(scan -> reading(scan, List.of(1, 3, 5))).toList();

    Recommendation advice = advise(scans);

    assertThat(advice.layout().skipping().columnOrder()).containsExactlyInAnyOrder(1, 3, 5);
    assertThat(LayoutJson.read(LayoutJson.write(advice.layout()))).isEqualTo(advice.layout());
    assertThat(advice.layout().with(advice.layout().skipping().withColumnOrder(List.of())).id())
        .isNotEqualTo(advice.layout().id());
    table.adopt(advice.layout());
    Recommendation after = advise(scans);
    assertThat(after.action()).isEqualTo(Recommendation.Action.KEEP);
    assertThat(after.current().scanSeconds())
        .isCloseTo(advice.predicted().scanSeconds(), within(0.01));
  }

  @Test
  void bothWaysOfStoringColumnsCanBeForbidden() {
    useLargeTableOnS3();
    forbidden = List.of(ForbiddableLayoutPart.COLUMN_ORDER, ForbiddableLayoutPart.UNPROBED);

    Recommendation advice =
        advise(ranges(3, 40).stream().map(scan -> reading(scan, List.of(1, 3, 5))).toList());

    assertThat(advice.shortlist())
        .isNotEmpty()
        .noneMatch(one -> one.layout().skipping().needsOwnFiles());
  }

  @Test
  void theBillsFollowFromTheSecondsTheBytesAndTheRequests() {
    useLargeTableOnS3();

    Recommendation advice = advise(ranges(1, 40));

    Recommendation.Reading today = advice.current();
    double requests = 0.4e-6 * today.requests();
    assertThat(advice.bills())
        .extracting(Recommendation.Bill::preset)
        .containsExactly("athena", "cluster");
    assertThat(advice.bills())
        .allMatch(
            bill -> bill.scans() == 1000 && !bill.monthly() && bill.predicted() < bill.current());
    assertThat(advice.bills().get(0).current())
        .isCloseTo(1000 * (5e-12 * 40e6 * today.rowsShare() + requests), within(1e-3));
    assertThat(advice.bills().get(0).predicted())
        .as("at least 10 MB a query")
        .isGreaterThan(1000 * 5e-12 * 10e6);
    assertThat(advice.bills().get(1).current())
        .isCloseTo(1000 * (0.05 / 3600 * today.scanSeconds() + requests), within(1e-9));
  }

  @Test
  void aWideTablesColumnsAreGroupedByTheQueriesThatReadThem() {
    List<Integer> ids = IntStream.rangeClosed(1, 200).boxed().toList();
    Schema schema =
        new Schema(
            ids.stream()
                .map(id -> Types.NestedField.optional(id, "c" + id, Types.LongType.get()))
                .toList());
    TableStatistics stats =
        new TableStatistics(
            0,
            0,
            0,
            0,
            Maps.toMap(
                ids,
                id -> new TableStatistics.ColumnStats(4, 0, MetricsModes.Full.get(), 0, false)));
    List<List<Integer>> teams =
        IntStream.range(0, 15)
            .mapToObj(team -> ids.stream().filter(id -> id % 20 == team).toList())
            .toList();
    List<Scan> scans = teams.stream().map(team -> reading(scan(Filter.always()), team)).toList();

    List<Integer> order =
        new ColumnOrderLearner(
                new PreparedScans(scans, schema, EngineProfile.SPARK), stats, Storage.S3)
            .learn(500_000);

    assertThat(teams)
        .allSatisfy(team -> assertThat(ColumnRanges.of(team, order, stats).lengths()).hasSize(1));
  }

  @Test
  void noRecurringQueryGetsOverTwiceAsSlowAndOneThatCameOnceMay() {
    table = TestingTable.loadedBy(2);
    maxRecurringSlowdown = 2;
    List<Scan> common = ranges(1, 60);

    Recommendation withOne = advise(common, ranges(2, 1));
    Recommendation withThree = advise(common, ranges(2, 3));

    assertThat(withOne.evidence().slower()).anyMatch(query -> query.factor() > 2);
    assertThat(
            withThree.evidence().slower().stream()
                .mapToDouble(Recommendation.SlowerQuery::factor)
                .average()
                .orElse(1))
        .isLessThanOrEqualTo(2);
  }

  private void useLargeTableOnS3() {
    storage = Storage.S3;
    pinnedRows = 0;
    table = new TestingTable(40_000);
    table.rewrite(TestingTable.AS_LOADED.with(new TargetSizes(1 << 30, 1 << 30, 40_000)));
    fileSizes = List.of(4_000_000L, 40_000_000L);
    rowGroupSizes = List.of(8_000_000L);
  }

  @Test
  void scansUnderTheLeastBillSaveTimeAndNoMoney() {
    storage = Storage.S3;
    List<Scan> logged = ranges(1, 40);
    PreparedScans scans = new PreparedScans(logged, TestingTable.SCHEMA, EngineProfile.SPARK);
    LayoutEvaluator costs =
        new LayoutEvaluator(scans, table.stats(), settings().search().charges());
    LayoutCost before = costs.costOf(table.measure(scans, ProgressListener.SILENT).files());
    table.adopt(advise(logged).layout());
    LayoutCost after = costs.costOf(table.measure(scans, ProgressListener.SILENT).files());

    assertThat(after.rowsShare()).isLessThan(before.rowsShare() / 2);
    assertThat(costs.saving(before, after, Objective.COST, false)).isPositive();
    assertThat(costs.saving(before, after.plus(0.1, 1e6), Objective.COST, true))
        .isCloseTo(0, within(1.0));
  }

  @Test
  void anAllowanceRaisesTheBillByItsRows() {
    LayoutCost seen = new LayoutCost(0.05, 5e10, 1000, 100, 1e10, 10, 10, 0, List.of());

    assertThat(seen.plus(0.05, 1e10).billedBytes()).isCloseTo(2e10, within(2e7));
  }

  @Test
  void theLearnedModelIsToldHowManyRowsPassEachFilter() {
    storage = Storage.S3;
    List<Scan> logged = ranges(1, 40);
    ReviewContext review =
        ReviewContext.collect(
            table,
            new ReviewInput(0, Workload.EMPTY.plus(logged, 40), Optional.empty(), Optional.empty()),
            settings(),
            ProgressListener.SILENT);
    table.rewrite(advise(logged).layout().with(new TargetSizes(1 << 30, 1 << 20, 4)));

    assertThat(
            review
                .evaluator()
                .workOf(table.measure(review.scans(), ProgressListener.SILENT).files()))
        .allSatisfy(
            work ->
                assertThat(work.passingRows()).isPositive().isCloseTo(work.rows(), within(10.0)));
  }
}
