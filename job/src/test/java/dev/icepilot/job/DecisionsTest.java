package dev.icepilot.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.icepilot.advisor.Review;
import dev.icepilot.advisor.drift.WorkloadDriftSummary;
import dev.icepilot.api.cost.Payback;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.message.DriftEvent;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.message.RequestStatus;
import dev.icepilot.api.message.RewriteFileFilter;
import dev.icepilot.api.scan.Scan;
import dev.icepilot.testing.RandomOrdersTable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Test;

class DecisionsTest extends WithReviews {
  @Test
  void aRewriteMustPayAndEveryAnswerSaysWhatItWouldCost() {
    options.putAll(Map.of("price.scan", "5", "price.rewrite", "500", "price.currency", "EUR"));
    Recommendation seldom = review(lookups("customer", 14)).recommendation();
    Recommendation often = review(lookups("customer", 700)).recommendation();

    assertThat(seldom.reasonCode()).isEqualTo("no_payback");
    assertThat(often.reasonCode()).isEqualTo("new_layout");
    assertThat(seldom.action()).isEqualTo(Recommendation.Action.KEEP);
    assertThat(seldom.reason()).contains("to pay back, and the horizon is 30 days");
    Payback payback = often.payback();
    assertThat(often.action()).isEqualTo(Recommendation.Action.REWRITE);
    assertThat(payback.costBytes()).isEqualTo(100 * last.profile().bytes());
    assertThat(payback.scansPerDay()).isCloseTo(100, within(1.0));
    assertThat(payback.paybackDays())
        .isCloseTo((double) payback.costBytes() / payback.savingBytesPerDay(), within(1e-3))
        .isCloseTo(payback.money().cost() / payback.money().savingPerDay(), within(1e-3))
        .isCloseTo(seldom.payback().paybackDays() / 47, within(0.5));
  }

  @Test
  void aRewriteIsMeasuredKeptUpAndNotChangedAgainAtOnce() {
    Layout layout = carryOut(review(lookups("customer", 200)));
    RequestStatus done = review(lookups("customer", 200)).recommendation().lastRequest();
    assertThat(done.state()).isEqualTo(RequestStatus.State.DONE);
    assertThat(done.realisedGain())
        .isCloseTo(done.predictedGain(), within(0.05))
        .isGreaterThan(0.3);
    assertThat(last.request()).isEmpty();

    DataFile appended = append(6000, 7500);
    CompactionRequest upkeep = review(lookups("customer", 200)).request().orElseThrow();
    assertThat(last.drifts())
        .singleElement()
        .satisfies(
            drift ->
                assertThat(drift.summary())
                    .startsWith("1,500 rows were appended")
                    .contains("times what it could"));
    assertThat(List.of(upkeep.scope(), upkeep.bytes(), upkeep.layout()))
        .containsExactly("new", appended.fileSizeInBytes(), layout);
    carryOut(last);
    assertThat(result.rewrittenBytes()).isEqualTo(upkeep.bytes());

    assertThat(review(lookups("product", 200)).recommendation().reason())
        .contains("cooling down until");
    now += DAY;
    assertThat(review(lookups("product", 200)).request().orElseThrow().layout().order().describe())
        .isEqualTo("linear(product)");
  }

  @Test
  void aRefinementDoesNotHoldUpTheAnswerToAnotherWorkload() {
    carryOut(review(lookups("customer", 50)));
    review(lookups("customer", 50));
    now += 2 * DAY;
    carryOut(review(lookups("product", 200)));
    review(lookups("product", 200));
    assertThat(review(lookups("customer", 200)).recommendation().reason()).contains("cooling down");

    driftSummary = new WorkloadDriftSummary(List.of(), now, now, 0, null);
    assertThat(review(lookups("customer", 200)).request()).isPresent();
  }

  @Test
  void aNewWorkloadIsGivenHalfAsLongAsTheLastOneLasted() {
    driftSummary = new WorkloadDriftSummary(List.of(), now - HOUR, now - HOUR, 0, null);
    assertThat(review(lookups("customer", 200)).recommendation().payback().horizonDays())
        .isEqualTo(1);

    driftSummary = new WorkloadDriftSummary(List.of(), now - HOUR, now - HOUR, 12 * DAY, null);
    assertThat(review(lookups("customer", 200)).recommendation().payback().horizonDays())
        .isEqualTo(6);
  }

  @Test
  void aNewLayoutIsNotCreditedWithWhatUpkeepWouldSave() {
    Layout layout = layOutAndAppend();
    List<Scan> mixed =
        Stream.concat(lookups("customer", 150).stream(), lookups("product", 50).stream()).toList();
    Review before = last;
    options.put("cost.rewrite", "140");
    assertThat(review(mixed).request().orElseThrow().layout()).isEqualTo(layout);

    last = before;
    options.put("cost.rewrite", "4");
    assertThat(review(mixed).request().orElseThrow().layout().order().columns()).hasSize(2);
  }

  @Test
  void aNewLayoutMustWinItsMarginOverTheTablesOwnAsKeptUp() {
    Layout layout = layOutAndAppend();
    List<Scan> recent = customersFrom(6750);
    Review before = last;
    options.put("advisor.switch-margin", "0.45");
    assertThat(review(recent).request().orElseThrow().layout()).isEqualTo(layout);

    last = before;
    options.put("advisor.switch-margin", "0.01");
    assertThat(review(recent).request().orElseThrow().layout()).isNotEqualTo(layout);
  }

  @Test
  void aNewLayoutInTheNewestFilesIsNotTakenForAnotherWritersWork() {
    layOutAndAppend();
    List<Scan> recent = customersFrom(6750);
    options.put("advisor.switch-margin", "0.01");
    assertThat(review(recent).request().orElseThrow().only().afterSequence()).isNotNull();
    carryOut(last);
    review(recent);
    append(7500, 9000);

    assertThat(review(recent).drifts())
        .filteredOn(drift -> drift.kind() == DriftEvent.Kind.LAYOUT)
        .singleElement()
        .satisfies(drift -> assertThat(drift.summary()).startsWith("1,500 rows were appended"));
  }

  /** Sorts the table by customer, and appends to it once the cool-down has passed. */
  private Layout layOutAndAppend() {
    Layout layout = carryOut(review(lookups("customer", 200)));
    review(lookups("customer", 200));
    now += 2 * DAY;
    append(6000, 7500);
    return layout;
  }

  /** Each asks for a fifth of the customers, among the orders from an id on. */
  private List<Scan> customersFrom(long id) {
    return scans(
        200,
        7 * DAY,
        () -> {
          int from = random.nextInt(8000);
          return "id >= " + id + " AND customer BETWEEN " + from + " AND " + (from + 2000);
        });
  }

  @Test
  void aLayoutByAnExcludedColumnIsLeftAlone() {
    carryOut(review(lookups("customer", 200)));
    table.updateSpec().addField(Expressions.bucket("customer", 4)).commit();
    now += 2 * DAY;
    options.put("privacy.exclude-columns", "*.customer");

    assertThat(review(lookups("product", 200)).recommendation().reason()).contains("uses customer");
    assertThat(last.request()).isEmpty();
    assertThat(last.sample().columns()).doesNotContainKey(2);
  }

  @Test
  void aRewriteByHandShowsInTheFiles() {
    carryOut(review(lookups("customer", 200)));
    result = null;

    assertThat(review(lookups("customer", 200)).recommendation().lastRequest().helped()).isTrue();
    assertThat(last.withdrawal()).as("the fleet may still hold it").isPresent();
  }

  @Test
  void filesThatOthersReplaceAreNoRewrite() {
    carryOut(review(lookups("customer", 200)));
    DataFile appended = append(6000, 7500);
    review(lookups("customer", 200));
    table
        .newOverwrite()
        .deleteFile(appended)
        .addFile(RandomOrdersTable.write(table, 6000, 7500))
        .commit();

    assertThat(review(lookups("customer", 200)).recommendation().lastRequest().state())
        .isEqualTo(RequestStatus.State.OPEN);
  }

  @Test
  void aReplacedRequestThatIsCarriedOutStartsTheCoolDown() {
    Review first = review(lookups("customer", 200));
    assertThat(review(lookups("product", 200)).request()).isPresent();
    carryOut(first);

    assertThat(review(lookups("product", 200)).recommendation().reason()).contains("cooling down");
    assertThat(last.withdrawal()).isPresent();
  }

  @Test
  void aRequestExpiresFromItsWindowOnAndFollowsAChangeOfIt() {
    options.put("maintenance.windows", "Sun");
    review(lookups("customer", 200));
    now += 8 * DAY;
    assertThat(review(lookups("customer", 200)).recommendation().lastRequest().state())
        .isEqualTo(RequestStatus.State.OPEN);
    options.put("maintenance.windows", "Sat");

    assertThat(review(lookups("customer", 200)).request().orElseThrow().windows()).isEqualTo("Sat");
  }

  @Test
  void aBurstOnAQuietTableIsNoEvidence() {
    List<Scan> burst =
        scans(300, HOUR, () -> "product = " + random.nextInt(RandomOrdersTable.KEYS));

    assertThat(
            review(Stream.concat(lookups("customer", 7).stream(), burst.stream()).toList())
                .recommendation()
                .reason())
        .startsWith("only 7 scans outside bursts");
  }

  @Test
  void failuresBackOffAndSilenceExpires() {
    review(lookups("customer", 200));
    List<Long> waits = new ArrayList<>();
    for (int failure = 0; failure < 3; failure++) {
      result =
          last.request()
              .orElseThrow()
              .ended(Instant.EPOCH, CompactionResult.Status.FAILED, "no disk");
      RequestStatus failed = review(lookups("customer", 200)).recommendation().lastRequest();
      assertThat(failed.reason()).isEqualTo("failed: no disk");
      assertThat(last.request()).isEmpty();
      waits.add(Duration.between(failed.time(), failed.retryAt()).toHours());
      now = failed.retryAt().toEpochMilli();
      review(lookups("customer", 200));
    }
    now += 7 * DAY;

    assertThat(waits).containsExactly(1L, 2L, 4L);
    assertThat(review(lookups("customer", 200)).recommendation().lastRequest().state())
        .isEqualTo(RequestStatus.State.EXPIRED);
  }

  @Test
  void whatDidNotHelpIsNotRepeated() {
    CompactionRequest request = review(lookups("customer", 200)).request().orElseThrow();
    result =
        request.ended(
            Instant.EPOCH, CompactionResult.Status.DONE, "no file would gain from a rewrite");

    assertThat(review(lookups("customer", 200)).recommendation().lastRequest().helped()).isFalse();
    now += 2 * DAY;
    assertThat(review(lookups("customer", 200)).request().map(next -> next.layout().order()))
        .isNotEqualTo(Optional.of(request.layout().order()));
  }

  @Test
  void aBurstCountsForNothing() {
    carryOut(review(lookups("customer", 200)));
    review(lookups("customer", 200));
    now += 2 * DAY;
    List<Scan> burst =
        scans(1500, HOUR, () -> "product = " + random.nextInt(RandomOrdersTable.KEYS));

    assertThat(
            review(Stream.concat(lookups("customer", 200).stream(), burst.stream()).toList())
                .recommendation()
                .action())
        .isEqualTo(Recommendation.Action.KEEP);
  }

  @Test
  void onlyTheNewestFilesAreRewrittenIfOnlyTheyAreRead() {
    append(6000, 12_000);
    DataFile newest = append(12_000, 16_000);
    options.put("layout.forbid-columns", "id");

    CompactionRequest request =
        review(
                scans(
                    200,
                    7 * DAY,
                    () -> "id >= 12000 AND customer = " + random.nextInt(RandomOrdersTable.KEYS)))
            .request()
            .orElseThrow();
    carryOut(last);

    assertThat(request.scope()).isEqualTo("new");
    assertThat(request.only()).isEqualTo(new RewriteFileFilter(2L, null));
    assertThat(result.rewrittenBytes())
        .isEqualTo(request.bytes())
        .isEqualTo(newest.fileSizeInBytes());
  }

  @Test
  void onlyTheHotPartitionIsRewritten() {
    options.put("layout.pin-partitions", "truncate[2000](id)");
    options.putAll(
        Map.of(
            "layout.repartition",
            "true",
            "compact.repartition",
            "*",
            "layout.min-partition-size",
            "0"));
    carryOut(review(lookups("product", 200)));
    last = null;

    CompactionRequest request =
        review(
                scans(
                    200,
                    7 * DAY,
                    () ->
                        "id BETWEEN 2000 AND 3999 AND customer = "
                            + random.nextInt(RandomOrdersTable.KEYS)))
            .request()
            .orElseThrow();
    double predicted = last.recommendation().predicted().rowsShare();
    carryOut(last);

    assertThat(request.scope()).isEqualTo("partitions");
    assertThat(request.only().partitions()).singleElement().asString().endsWith("=2000");
    assertThat(result.rewrittenBytes())
        .isEqualTo(request.bytes())
        .isLessThan(last.profile().bytes() / 2);
    assertThat(
            review(
                    scans(
                        200,
                        7 * DAY,
                        () ->
                            "id BETWEEN 2000 AND 3999 AND customer = "
                                + random.nextInt(RandomOrdersTable.KEYS)))
                .recommendation()
                .current()
                .rowsShare())
        .isCloseTo(predicted, within(0.01));
    assertThat(last.request()).isEmpty();
  }
}
