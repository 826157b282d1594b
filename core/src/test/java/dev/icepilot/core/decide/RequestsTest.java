package dev.icepilot.core.decide;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icepilot.core.message.CompactionRequest;
import dev.icepilot.core.message.RequestStatus;
import java.time.Instant;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class RequestsTest extends WithAdvisor {
  @Test
  void withdrawingAnExpiredRequestNeitherEndsItsWaitNorFreesItsId() {
    Standing first = review(ranges(1, 60)).standing().orElseThrow();
    Instant retryAt = Instant.ofEpochSecond(100);
    Standing expired =
        new Standing(
            first.request(),
            first.basis(),
            new RequestStatus(
                first.request().id(),
                first.layout().id(),
                RequestStatus.State.EXPIRED,
                Instant.EPOCH,
                "no result",
                0.5,
                null,
                null,
                retryAt),
            first.lessons());
    Optional<Standing> withdrawn =
        Requests.notWanting(Optional.of(expired), Instant.EPOCH).standing();

    assertThat(Requests.wanting(again(first, retryAt.minusSeconds(1)), withdrawn).request())
        .isEmpty();
    assertThat(Requests.wanting(again(first, retryAt), withdrawn).request())
        .map(CompactionRequest::id)
        .contains("again");
  }

  private static Standing again(Standing first, Instant time) {
    return new Standing(
        new CompactionRequest(
            "again", time, "", "", "", first.request().snapshotId(), "all", 0, first.layout()),
        first.basis(),
        first.status(),
        first.lessons());
  }
}
