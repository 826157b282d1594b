package dev.icepilot.advisor.decide;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import dev.icepilot.advisor.Review;
import dev.icepilot.advisor.TestingTable;
import dev.icepilot.advisor.WithAdvisor;
import dev.icepilot.advisor.cost.LayoutEvaluator;
import dev.icepilot.advisor.prune.FileZoneMap;
import dev.icepilot.advisor.prune.PreparedScans;
import dev.icepilot.advisor.search.ManualLayoutBuilder;
import dev.icepilot.advisor.search.ManualLayoutSpec;
import dev.icepilot.advisor.simulate.LayoutSimulator;
import dev.icepilot.advisor.snapshot.RowGroupPlotBoxes;
import dev.icepilot.advisor.snapshot.WhatIfSnapshot;
import dev.icepilot.advisor.state.RequestState;
import dev.icepilot.advisor.state.ReviewState;
import dev.icepilot.api.ProgressListener;
import dev.icepilot.api.codec.Codec;
import dev.icepilot.api.cost.LayoutCost;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.filter.Filter;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.LinearOrder;
import dev.icepilot.api.layout.OrderKind;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.layout.RowOrder;
import dev.icepilot.api.layout.SkippingIndexes;
import dev.icepilot.api.layout.TargetSizes;
import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.message.RequestStatus;
import dev.icepilot.api.options.ForbiddableLayoutPart;
import dev.icepilot.api.sample.RankEncodedSample;
import dev.icepilot.api.scan.Scan;
import dev.icepilot.api.scan.SpecDependentQuery;
import dev.icepilot.api.schema.Column;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The advice keeps the partition spec, and another is only ever offered. */
class RepartitionTest extends WithAdvisor {
  private static final Column CREATED = Column.of(TestingTable.SCHEMA, 3);
  private static final Partitioning BUCKETS =
      Partitioning.by(Column.of(TestingTable.SCHEMA, 2), "bucket[4]");
  private static final Partitioning MONTHS = Partitioning.by(CREATED, "month");

  @Test
  void theAdviceAndItsRequestKeepASpecThatServesNoScan() {
    partition(MONTHS);

    Review review = review(ranges(1, 60));

    Recommendation advice = review.recommendation();
    assertThat(advice.shortlist())
        .isNotEmpty()
        .allMatch(other -> other.layout().partitioning().equals(MONTHS));
    assertThat(advice.repartition().layout().partitioning()).isNotEqualTo(MONTHS);
    assertThat(advice.repartition().gain()).isGreaterThan(advice.gain());
    assertThat(advice.repartition().risk()).contains("INSERT OVERWRITE", "month(created)");
    assertThat(review.request().orElseThrow())
        .extracting(CompactionRequest::layout, CompactionRequest::repartition)
        .containsExactly(advice.layout(), advice.repartition().layout());
  }

  @Test
  void leadingKeysPruneAsPartitionsWouldSoNoneAreOffered() {
    forbidden =
        List.of(
            ForbiddableLayoutPart.of(OrderKind.TREE),
            ForbiddableLayoutPart.of(OrderKind.ZORDER),
            ForbiddableLayoutPart.of(OrderKind.HILBERT));
    List<Scan> scans =
        IntStream.range(0, 100)
            .mapToObj(
                i ->
                    scan(
                        Filter.and(
                            List.of(
                                between(3, 6L * i, 6L * i + 30),
                                between(2, 97L * (i * 37 % 100), 97L * (i * 37 % 100) + 1000)))))
            .toList();

    Recommendation advice = advise(scans);

    assertThat(advice.layout().describe())
        .startsWith("unpartitioned, files cut by month(created), then linear(b)");
    assertThat(advice.repartition()).isNull();
    table.rewrite(
        new Layout(
            advice.layout().leadingKeys(), advice.layout().order(), advice.layout().sizes()));
    assertThat(advise(scans).current().rowsShare()).isEqualTo(advice.predicted().rowsShare());
  }

  @Test
  void aSampleDoesNotWidenBoundsPastALeadingKey() {
    PreparedScans scans =
        new PreparedScans(
            List.of(scan(between(3, 31, 58)), scan(between(3, 90, 119))),
            TestingTable.SCHEMA,
            EngineProfile.SPARK);
    LayoutSimulator simulator =
        new LayoutSimulator(
            scans, new RankEncodedSample(table.sample()).thinned(1000), table.stats());
    LayoutEvaluator evaluator =
        new LayoutEvaluator(scans, table.stats(), settings().search().charges());
    TargetSizes sizes = TestingTable.AS_LOADED.sizes();

    assertThat(
            evaluator
                .costOf(
                    simulator.simulate(
                        new Layout(
                            Partitioning.NONE,
                            MONTHS,
                            RowOrder.none(),
                            sizes,
                            SkippingIndexes.NONE)))
                .rowsShare())
        .isPositive()
        .isEqualTo(
            evaluator
                .costOf(simulator.simulate(new Layout(MONTHS, RowOrder.none(), sizes)))
                .rowsShare());
  }

  @Test
  void aPickedLayoutHasItsLeadingKeys() {
    PreparedScans scans =
        new PreparedScans(ranges(1, 20), TestingTable.SCHEMA, EngineProfile.SPARK);
    LayoutEvaluator.Charges charges = settings().search().charges();
    LayoutCost today =
        new LayoutEvaluator(scans, table.stats(), charges)
            .costOf(table.measure(scans, ProgressListener.SILENT).files());
    WhatIfSnapshot snapshot =
        new WhatIfSnapshot(
            scans,
            0,
            table.sample(),
            table.stats(),
            objective,
            charges,
            today,
            new RowGroupPlotBoxes(0, List.of(), null),
            null);
    ManualLayoutBuilder builder =
        new ManualLayoutBuilder(snapshot, new RankEncodedSample(table.sample()));
    Function<String, ManualLayoutSpec> by =
        key ->
            new ManualLayoutSpec(
                List.of(), List.of(key), "tree", List.of("a"), 500_000, 50_000, List.of());

    assertThat(ManualLayoutSpec.of(builder.make(by.apply("month:created")).layout()))
        .isEqualTo(by.apply("month:created"));
    assertThatThrownBy(() -> builder.make(by.apply("bucket[4]:b")))
        .hasMessageContaining("a bucket cannot be a leading key");
  }

  @Test
  void aSpecWithTwoTimesOfOneColumnIsKeptToo() {
    Partitioning evolved =
        new Partitioning(List.of(new Partitioning.Field(CREATED, "year"), MONTHS.fields().get(0)));
    partition(evolved);

    assertThat(advise(ranges(1, 60)).layout().partitioning()).isEqualTo(evolved);
  }

  @Test
  void pinnedPartitionsAreLeadingKeysOfTheAdviceAndTheSpecOfTheOffer() {
    pinnedPartitions = List.of("month(created)");

    Recommendation advice = advise(ranges(3, 60));

    assertThat(advice.layout().partitioning()).isEqualTo(Partitioning.NONE);
    assertThat(advice.layout().leadingKeys()).isEqualTo(MONTHS);
    assertThat(advice.repartition().layout().partitioning()).isEqualTo(MONTHS);
  }

  @Test
  void aColumnWithBracketsInItsNameCanBePinned() {
    Schema schema = new Schema(Types.NestedField.optional(1, "Größe (m²)", Types.LongType.get()));

    assertThat(List.of("Größe (m²)", "truncate[10](Größe (m²))"))
        .allSatisfy(
            pin -> {
              pinnedPartitions = List.of(pin);
              assertThat(settings().search().constraints().pinnedPartitioning(schema)).isPresent();
            });
    assertThat("week(created)").doesNotMatch(Partitioning.FIELD_SYNTAX);
  }

  @Test
  void nothingIsOfferedWhereTheSettingsOrTheTableForbidIt() {
    List<Scan> scans = joins(60);
    assertThat(advise(scans).repartition()).isNotNull();

    repartition = false;
    assertThat(advise(scans).repartition()).isNull();

    repartition = true;
    table.startUpserts();
    assertThat(advise(scans).repartition()).isNull();
  }

  @Test
  void anOverwriteInTheLogBarsTheOfferUnlessTheTableForcesIt() {
    partition(MONTHS);
    specUses =
        List.of(
            SpecDependentQuery.of(TestingTable.NAME, SpecDependentQuery.Kind.OVERWRITE, "", "")
                .by("nightly", 1));
    List<Scan> scans = ranges(1, 60);

    Review review = review(scans);
    assertThat(review.recommendation().repartition()).isNull();
    assertThat(review.request().orElseThrow().specDependents())
        .isEqualTo(review.recommendation().specDependents())
        .singleElement()
        .asString()
        .startsWith("The query nightly overwrites the table");

    table.properties().put("icepilot.repartition", "force");
    assertThat(advise(scans).repartition().risk()).contains("The query nightly overwrites");
  }

  @Test
  void adviceAndRequestSayWhatMustBeKeptApart() {
    table.olderSpecs = true;

    Review review = review(ranges(1, 60));

    assertThat(review.recommendation().keptApart().olderSpecs()).isTrue();
    assertThat(review.request().orElseThrow().keptApart())
        .isEqualTo(review.recommendation().keptApart());
  }

  @Test
  void aJoinCountsOnlyWhileTheSpecHasItsField() {
    specUses =
        List.of(
            SpecDependentQuery.of(
                    TestingTable.NAME, SpecDependentQuery.Kind.JOIN, "bucket[4]:2", "shop.items")
                .by("q7", 1));
    assertThat(advise(ranges(1, 20)).specDependents()).isNull();

    partition(BUCKETS);
    assertThat(advise(ranges(1, 20)).specDependents())
        .singleElement()
        .asString()
        .contains("q7", "shop.items", "bucket[4](b)");
  }

  @Test
  void anOfferAloneIsRequestedOnceAndOnlyWithConsent() throws IOException {
    List<Scan> scans = joins(60);
    Review unasked = review(scans);
    assertThat(unasked.recommendation().action()).isEqualTo(Recommendation.Action.KEEP);
    assertThat(unasked.request()).isEmpty();

    table.properties().put("icepilot.repartition", "true");
    reviewState = unasked.reviewState();
    Review asked = review(scans);
    assertThat(asked.request().orElseThrow().repartition())
        .isEqualTo(unasked.recommendation().repartition().layout());

    reviewState = restored(ReviewState.CODEC, asked.reviewState());
    requestState = Optional.of(restored(RequestState.CODEC, asked.requestState().orElseThrow()));
    assertThat(requestState.get().basis()).isEqualTo(asked.requestState().get().basis());
    Review again = review(scans);
    assertThat(again.request()).isEmpty();
    assertThat(again.withdrawal()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRequestIsDoneByEitherOfItsLayouts(boolean consent) {
    partition(MONTHS);
    List<Scan> scans = ranges(1, 60);
    CompactionRequest request = review(scans).request().orElseThrow();
    Layout taken = consent ? request.repartition() : request.layout();
    table.adopt(taken);
    result =
        Optional.of(
            new CompactionResult(
                Instant.EPOCH,
                request.table(),
                request.id(),
                CompactionResult.Status.DONE,
                "",
                taken.id(),
                1L,
                null,
                1,
                1,
                1,
                1,
                List.of(),
                List.of(),
                null,
                null,
                null));

    Review after = review(scans);

    assertThat(after.recommendation().lastRequest())
        .extracting(RequestStatus::state, RequestStatus::layoutId)
        .containsExactly(RequestStatus.State.DONE, taken.id());
    assertThat(after.request()).isEmpty();
    assertThat(review(scans).request()).isEmpty();
  }

  @Test
  void whatTheRewriterWouldDeclineIsNeitherAdvisedNorOffered() {
    partition(MONTHS);
    List<Scan> scans = ranges(1, 60);
    table.decline(layout -> !layout.partitioning().equals(MONTHS));
    assertThat(advise(scans).repartition()).isNull();

    table.decline(layout -> true);
    requestState = Optional.empty();
    Review review = review(scans);
    assertThat(review.recommendation().action()).isEqualTo(Recommendation.Action.KEEP);
    assertThat(review.recommendation().reasonCode()).isEqualTo("rewriter_declines");
    assertThat(review.recommendation().reason())
        .matches(".* by \\d.*%, but would be declined: it was undone");
    assertThat(review.request()).isEmpty();
  }

  @Test
  void aKeyThatTheSampleLacksIsStillTakenToExist() {
    List<Scan> lookups = lookups(6, 200);
    PreparedScans scans = new PreparedScans(lookups, TestingTable.SCHEMA, EngineProfile.SPARK);
    Column token = Column.of(TestingTable.SCHEMA, 6);
    Layout layout =
        new Layout(
            Partitioning.NONE,
            new LinearOrder(List.of(token)),
            new TargetSizes(1 << 30, 400_000, 400),
            new SkippingIndexes(List.of(token), 512, List.of()));

    List<FileZoneMap> files =
        new LayoutSimulator(
                scans, new RankEncodedSample(table.sample()).thinned(2000), table.stats())
            .simulate(layout);

    assertThat(
            new LayoutEvaluator(scans, table.stats(), settings().search().charges())
                .costOf(files)
                .rowsShare())
        .isCloseTo(400.0 / TestingTable.ROWS, withinPercentage(5));
  }

  private static <T> T restored(Codec<T> codec, T value) throws IOException {
    ByteArrayDataOutput out = ByteStreams.newDataOutput();
    codec.write(value, out);
    return codec.read(codec.version(), ByteStreams.newDataInput(out.toByteArray()));
  }

  private void partition(Partitioning spec) {
    table.rewrite(new Layout(spec, RowOrder.none(), TestingTable.AS_LOADED.sizes()));
  }
}
