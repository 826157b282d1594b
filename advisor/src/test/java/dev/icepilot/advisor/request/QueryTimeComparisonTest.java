package dev.icepilot.advisor.request;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.icepilot.advisor.WithAdvisor;
import dev.icepilot.advisor.state.RequestState;
import dev.icepilot.advisor.state.RewriteHistory;
import dev.icepilot.api.cost.QueryTimeChange;
import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.message.RequestStatus;
import dev.icepilot.api.scan.QueryUsage;
import dev.icepilot.api.scan.Scan;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class QueryTimeComparisonTest extends WithAdvisor {
  private static final long START = 1000;
  private static final long END = 2000;

  /** Runs of a query on one column, whose times scatter by a fifth. */
  private List<Scan> runs(int fieldId, int count, long at, double millis) {
    return ranges(fieldId, count).stream()
        .map(
            scan ->
                logged(
                    scan,
                    at,
                    new QueryUsage(Math.round(millis * random.nextDouble(0.8, 1.2)), -1, -1)))
        .toList();
  }

  @SafeVarargs
  private static Optional<QueryTimeChange> compare(List<Scan>... runs) {
    return QueryTimeComparison.of(Stream.of(runs).flatMap(List::stream).toList(), START, END);
  }

  @Test
  void anotherMixOfQueriesIsNoChange() {
    QueryTimeChange change =
        compare(
                runs(1, 50, 1, 100),
                runs(2, 5, 1, 9000),
                runs(1, 5, 3000, 100),
                runs(2, 50, 3000, 9000),
                runs(3, 50, 3000, 60_000))
            .orElseThrow();

    assertThat(change.measure()).isEqualTo("duration");
    assertThat(change.scansAfter()).isEqualTo(55);
    assertThat(change.gain()).isCloseTo(0, within(change.margin()));
  }

  @Test
  void runsDuringTheRewriteCountForNeitherSide() {
    assertThat(compare(runs(1, 30, 1, 100), runs(1, 99, 1500, 900), runs(1, 19, 3000, 50)))
        .isEmpty();
    assertThat(
            compare(runs(1, 30, 1, 100), runs(1, 99, 1500, 900), runs(1, 20, 3000, 50))
                .orElseThrow()
                .gain())
        .isCloseTo(0.5, within(0.05));
  }

  private RequestStatus afterARewriteAndQueriesOf(double millis) {
    time = START;
    List<Scan> before = runs(1, 40, 1, 1000);
    CompactionRequest request = review(before).request().orElseThrow();
    table.adopt(request.layout());
    table.layoutSince = END;
    result =
        Optional.of(request.ended(Instant.ofEpochMilli(END), CompactionResult.Status.DONE, ""));
    time = 4000;
    assertThat(review(before).recommendation().lastRequest().queries()).isNull();
    return review(before, runs(1, 40, 3000, millis)).recommendation().lastRequest();
  }

  @Test
  void fasterQueriesShowThatARewriteHelpedAndTheFiguresOutlastTheWindow() {
    RequestStatus status = afterARewriteAndQueriesOf(400);

    assertThat(status.helped()).isTrue();
    assertThat(status.queries().gain()).isCloseTo(0.6, within(0.05));
    assertThat(status.reason())
        .contains("40 logged scans since then took", "less time than before");
    assertThat(review(runs(1, 40, 3000, 400)).recommendation().lastRequest()).isEqualTo(status);
  }

  @Test
  void slowerQueriesBarTheLayoutAndHoldBackTheNextRequest() {
    RequestStatus status = afterARewriteAndQueriesOf(1500);

    assertThat(status.helped()).isFalse();
    assertThat(status.retryAt()).isAfter(Instant.ofEpochMilli(time));
    assertThat(requestState.orElseThrow().rewriteHistory().barred())
        .containsOnlyKeys(requestState.orElseThrow().layout().family());
  }

  @Test
  void aSmallSlowdownDecidesNothingAndALaterLargeOneDoes() {
    RequestStatus status = afterARewriteAndQueriesOf(1110);

    assertThat(status.queries().gain()).isNegative();
    assertThat(status.helped()).isNull();
    assertThat(status.retryAt()).isNull();
    assertThat(
            review(runs(1, 20, 1, 1000), runs(1, 20, 3000, 3000))
                .recommendation()
                .lastRequest()
                .helped())
        .isFalse();
  }

  @Test
  void theWaitDoublesForEachLayoutThatHasSlowedQueriesBefore() {
    afterARewriteAndQueriesOf(1000);
    RequestState unjudged = requestState.orElseThrow();
    List<Scan> before = runs(1, 40, 1, 1000);
    List<Scan> slower = runs(1, 40, 3000, 3000);
    long first =
        review(before, slower).recommendation().lastRequest().retryAt().toEpochMilli() - time;

    requestState =
        Optional.of(unjudged.with(new RewriteHistory(0, 0, 0, 0, Map.of("another", time))));

    assertThat(review(before, slower).recommendation().lastRequest().retryAt())
        .isEqualTo(Instant.ofEpochMilli(time + 2 * first));
  }
}
