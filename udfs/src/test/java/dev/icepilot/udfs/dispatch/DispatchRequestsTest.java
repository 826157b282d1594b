package dev.icepilot.udfs.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icepilot.advisor.fleet.RewriteRequestQueue;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.layout.RowOrder;
import dev.icepilot.api.layout.TargetSizes;
import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.api.message.SerializedMessage;
import dev.icepilot.udfs.state.StateTypeInfo;
import java.time.Instant;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.streaming.util.TwoInputStreamOperatorTestHarness;
import org.junit.jupiter.api.Test;

class DispatchRequestsTest {
  private static final RewriteRequestQueue.Limits ONE_AT_A_TIME =
      new RewriteRequestQueue.Limits(0, 1, Long.MAX_VALUE, Long.MAX_VALUE);

  @Test
  void theQueueAndTheSlotsSurviveARestore() throws Exception {
    OperatorSubtaskState checkpoint;
    try (var operator =
        new TwoInputStreamOperatorTestHarness<>(new DispatchRequests(ONE_AT_A_TIME))) {
      operator.setup(StateTypeInfo.MESSAGE.serializer());
      operator.open();
      operator.processElement1(SerializedMessage.of("slow", request("slow", 9)), 0);
      operator.processElement1(SerializedMessage.of("quick", request("quick", 1)), 0);
      operator.setProcessingTime(10_000);
      assertThat(operator.extractOutputValues())
          .extracting(SerializedMessage::table)
          .containsExactly("quick");
      checkpoint = operator.snapshot(1, 1);
    }
    try (var operator =
        new TwoInputStreamOperatorTestHarness<>(new DispatchRequests(ONE_AT_A_TIME))) {
      operator.setup(StateTypeInfo.MESSAGE.serializer());
      operator.initializeState(checkpoint);
      operator.open();
      operator.processElement2(
          SerializedMessage.of(
              "quick",
              request("quick", 1).ended(Instant.EPOCH, CompactionResult.Status.PAUSED, "")),
          0);
      operator.setProcessingTime(20_000);
      assertThat(operator.extractOutputValues()).isEmpty();
      operator.processElement2(
          SerializedMessage.of(
              "quick", request("quick", 1).ended(Instant.EPOCH, CompactionResult.Status.DONE, "")),
          0);
      operator.setProcessingTime(40_000);
      assertThat(operator.extractOutputValues())
          .map(MessageJson::read)
          .containsExactly(request("slow", 9).sentAt(Instant.ofEpochMilli(40_000)));
    }
  }

  private static CompactionRequest request(String table, double payback) {
    return new CompactionRequest(
        table,
        Instant.EPOCH,
        table,
        "",
        "",
        0,
        "all",
        1,
        new Layout(Partitioning.NONE, RowOrder.none(), new TargetSizes(1, 1, 1)),
        null,
        payback,
        null,
        null,
        null,
        null,
        null);
  }
}
