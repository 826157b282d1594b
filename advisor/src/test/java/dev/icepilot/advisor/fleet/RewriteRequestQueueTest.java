package dev.icepilot.advisor.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.layout.RowOrder;
import dev.icepilot.api.layout.TargetSizes;
import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.options.MaintenanceWindows;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RewriteRequestQueueTest {
  private static final long HOUR = 3_600_000;
  private static final long DAY = 24 * HOUR;
  private static final Layout LAYOUT =
      new Layout(Partitioning.NONE, RowOrder.none(), new TargetSizes(1, 1, 1));

  @Test
  void theBestPaybackGoesFirstWithinTheBudget() {
    RewriteRequestQueue queue = fleet(100, 0);
    List.of(request("slow", 60, 9), request("quick", 60, 1), request("small", 40, 20))
        .forEach(request -> queue.take(request, 0));

    assertThat(sent(queue, 0)).containsExactly("quick", "small");
    assertThat(sent(queue, DAY - 1)).isEmpty();
    assertThat(sent(queue, DAY)).containsExactly("slow");
  }

  @Test
  void aResultOrATimeoutFreesASlotAndUnusedBytesComeBack() {
    RewriteRequestQueue queue = fleet(100, 1);
    List.of(request("a", 100, 1), request("b", 100, 2), request("c", 100, 3))
        .forEach(request -> queue.take(request, 0));

    assertThat(sent(queue, 0)).containsExactly("a");
    queue.ended("a", 0);
    assertThat(sent(queue, 1)).containsExactly("b");
    assertThat(sent(queue, 7 * DAY)).isEmpty();
    assertThat(sent(queue, 7 * DAY + 1)).containsExactly("c");
  }

  @Test
  void whatWasRewrittenBeyondARequestIsCharged() {
    RewriteRequestQueue queue = fleet(100, 1);
    List.of(request("grown", 10, 1), request("next", 20, 2))
        .forEach(request -> queue.take(request, 0));

    assertThat(sent(queue, 0)).containsExactly("grown");
    queue.ended("grown", 90);
    assertThat(sent(queue, 1)).isEmpty();
  }

  @Test
  void aRequestAboveTheBudgetIsNotStarvedAndIsPaidOff() {
    RewriteRequestQueue queue = fleet(100, 0);
    queue.take(request("huge", 300, 29), 0);
    Map<String, Long> times = new HashMap<>();
    for (long time = 0; time < 10 * DAY; time += HOUR) {
      long now = time;
      queue.take(request("t" + time, 4, 1), time);
      sent(queue, time).forEach(id -> times.put(id, now));
    }

    long huge = times.remove("huge");
    assertThat(huge).isBetween(3 * DAY, 4 * DAY);
    assertThat(times.values())
        .noneMatch(time -> time >= huge && time < huge + 3 * DAY)
        .anyMatch(time -> time == huge + 3 * DAY);
  }

  @Test
  void aTableWithAWindowGetsASlotInTheEnd() {
    RewriteRequestQueue queue = fleet(0, 1);
    queue.take(
        new CompactionRequest(
            "night",
            Instant.EPOCH,
            "night",
            "",
            "",
            0,
            "all",
            1,
            LAYOUT,
            null,
            1.0,
            "02:00-03:00",
            null,
            null,
            null,
            null),
        0);
    List<String> all = new ArrayList<>();
    for (long hour = 0; hour < 100; hour++) {
      if (hour % 4 == 0) {
        all.forEach(id -> queue.ended(id, 1));
        queue.take(request("t" + hour, 1, 2), hour * HOUR);
      }
      all.addAll(sent(queue, hour * HOUR));
    }

    assertThat(all).contains("night");
  }

  @Test
  void aReplacementKeepsItsPlaceAndNothingIsSentTwice() {
    RewriteRequestQueue before = fleet(100, 0);
    CompactionRequest first = request("t", 100, 9);
    CompactionRequest second =
        new CompactionRequest("second", Instant.EPOCH, "t", "", "", 0, "all", 100, LAYOUT);
    before.take(first, 0);
    before.take(second, 3 * DAY);
    before.take(first.ended(Instant.EPOCH, CompactionResult.Status.STALE, ""), 3 * DAY);
    before.take(request("other", 100, 1), 3 * DAY);
    RewriteRequestQueue queue =
        new RewriteRequestQueue(
            new RewriteRequestQueue.Limits(100, 0, 3 * DAY, 7 * DAY), before.state());

    assertThat(sent(queue, 3 * DAY)).containsExactly("second");
    queue.take(second, 4 * DAY);
    assertThat(sent(queue, 4 * DAY)).containsExactly("other");
    assertThat(queue.isWaiting()).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      ''                                | 2026-01-05T12:00:00Z | 2026-01-05T12:00:00Z
      Sat-Sun                           | 2026-01-05T12:00:00Z | 2026-01-10T00:00:00Z
      22:00-06:00                       | 2026-01-05T05:59:00Z | 2026-01-05T05:59:00Z
      22:00-06:00                       | 2026-01-05T06:00:00Z | 2026-01-05T22:00:00Z
      friday 23:00 - 1:00               | 2026-01-10T00:30:00Z | 2026-01-10T00:30:00Z
      Sun-Mon 2:00-24:00, Wed           | 2026-01-06T00:00:00Z | 2026-01-07T00:00:00Z
      Mon-Fri 22:00-06:00 Europe/Berlin | 2026-07-04T12:00:00Z | 2026-07-06T20:00:00Z
      """)
  void windowsOpenWhenTheySay(String windows, Instant from, Instant opens) {
    assertThat(Instant.ofEpochMilli(new MaintenanceWindows(windows).nextOpen(from.toEpochMilli())))
        .isEqualTo(opens);
  }

  private static RewriteRequestQueue fleet(long dailyBytes, int maxConcurrent) {
    return new RewriteRequestQueue(
        new RewriteRequestQueue.Limits(dailyBytes, maxConcurrent, 3 * DAY, 7 * DAY),
        RewriteRequestQueue.State.EMPTY);
  }

  private static CompactionRequest request(String table, long bytes, double payback) {
    return new CompactionRequest(
        table,
        Instant.EPOCH,
        table,
        "",
        "",
        0,
        "all",
        bytes,
        LAYOUT,
        null,
        payback,
        null,
        null,
        null,
        null,
        null);
  }

  private static List<String> sent(RewriteRequestQueue queue, long now) {
    return queue.dispatch(now).stream().map(CompactionRequest::id).toList();
  }
}
