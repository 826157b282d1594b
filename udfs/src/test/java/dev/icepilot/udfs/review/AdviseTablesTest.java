package dev.icepilot.udfs.review;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.icepilot.advisor.workload.WorkloadAccumulator;
import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.message.Message;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.message.RequestStatus;
import dev.icepilot.api.message.SerializedMessage;
import dev.icepilot.api.message.TableProfile;
import dev.icepilot.api.message.WorkloadStatistics;
import dev.icepilot.api.scan.SpecDependentQuery;
import dev.icepilot.api.schema.TableRef;
import dev.icepilot.scoring.PmmlModel;
import dev.icepilot.udfs.LiveOrReplayMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.junit.jupiter.api.Test;

class AdviseTablesTest extends WithOperator {
  @Test
  void aReviewSeesOnlyTheScansBeforeItsTick() throws Exception {
    start(LiveOrReplayMode.REPLAY, null);
    scans(30, CUSTOMER, HOUR + 5);
    scans(20, CUSTOMER, 5);

    assertThat(advanceTo(HOUR - 1)).isEmpty();
    assertThat(only(Recommendation.class, advanceTo(2 * HOUR)))
        .extracting(
            advice ->
                advice.time().toEpochMilli() / HOUR + ": " + advice.evidence().workload().scans())
        .containsExactly("1: 20", "2: 50");
  }

  @Test
  void theAdviceFollowsTheWindowAndAsksOnceForEachLayout() throws Exception {
    start(LiveOrReplayMode.REPLAY, null);
    List<Message> messages = new ArrayList<>();
    for (int hour = 0; hour < 12; hour++) {
      scans(20, hour < 6 ? CUSTOMER : PRODUCT, hour * HOUR);
      messages.addAll(advanceTo((hour + 1) * HOUR));
    }

    List<String> requested =
        only(CompactionRequest.class, messages).stream()
            .map(request -> request.layout().order().describe())
            .toList();
    assertThat(only(Recommendation.class, messages)).hasSize(12);
    assertThat(only(CompactionRequest.class, messages))
        .extracting(CompactionRequest::layout)
        .doesNotHaveDuplicates();
    assertThat(requested)
        .startsWith("linear(customer)")
        .endsWith("linear(product)")
        .hasSizeLessThanOrEqualTo(3);
    assertThat(only(TableProfile.class, messages).get(11).workload().columns())
        .containsExactly(new WorkloadStatistics.ColumnUse("product", 80, Map.of("equality", 80L)));
  }

  @Test
  void anOverwriteIsRememberedPastTheWindowAndASavepoint() throws Exception {
    start(LiveOrReplayMode.REPLAY, null);
    WorkloadAccumulator tally = new WorkloadAccumulator(1, 1, 0);
    tally.add(
        SpecDependentQuery.of(
                TableRef.of(ORDERS, table.uuid().toString()),
                SpecDependentQuery.Kind.OVERWRITE,
                "",
                "")
            .by("monthly", 5)
            .carrier());
    operator.processElement1(tally.workload(), 5);
    assertThat(advanceTo(5 * HOUR)).isEmpty();
    OperatorSubtaskState saved = operator.snapshot(1, 0);
    operator.close();

    start(LiveOrReplayMode.REPLAY, saved);
    scans(20, CUSTOMER, 9 * HOUR);
    List<Message> messages = advanceTo(10 * HOUR);

    assertThat(only(Recommendation.class, messages).get(0).evidence().workload().scans())
        .isEqualTo(20);
    assertThat(only(CompactionRequest.class, messages).get(0).specDependents())
        .singleElement()
        .asString()
        .startsWith("The query monthly overwrites");
  }

  @Test
  void aFailureIsFollowedUpWithoutAnyScan() throws Exception {
    start(LiveOrReplayMode.REPLAY, null);
    scans(20, CUSTOMER, 5);
    CompactionRequest request = only(CompactionRequest.class, advanceTo(HOUR)).get(0);
    operator.processElement2(
        SerializedMessage.of(
            request.table(),
            request.ended(Instant.EPOCH, CompactionResult.Status.FAILED, "no disk")),
        0);

    assertThat(only(Recommendation.class, advanceTo(2 * HOUR)).get(0).lastRequest().state())
        .isEqualTo(RequestStatus.State.FAILED);
    assertThat(only(CompactionRequest.class, advanceTo(3 * HOUR)))
        .singleElement()
        .satisfies(again -> assertThat(again.id()).isNotEqualTo(request.id()));
  }

  @Test
  void aLateScanCountsAtTheNextTick() throws Exception {
    start(LiveOrReplayMode.REPLAY, null);
    advanceTo(100 * HOUR);
    scans(20, CUSTOMER, 5);

    assertThat(only(TableProfile.class, advanceTo(101 * HOUR)))
        .singleElement()
        .satisfies(profile -> assertThat(profile.workload().scans()).isEqualTo(20));
  }

  @Test
  void timersStopAtTheEndOfInput() throws Exception {
    start(LiveOrReplayMode.REPLAY, null);
    scans(20, CUSTOMER, 5);

    operator.processWatermark1(
        new org.apache.flink.streaming.api.watermark.Watermark(Long.MAX_VALUE));

    assertThat(only(Recommendation.class, drain())).hasSize(1);
    assertThat(operator.numEventTimeTimers()).isZero();
  }

  @Test
  void stateLevelsOffEvenWhenTheWatermarkStandsStill() throws Exception {
    start(LiveOrReplayMode.REPLAY, null);
    List<Long> sizes = new ArrayList<>();
    for (int hour = 0; hour < 1024; hour++) {
      scans(hour < 512 ? 64 : 128, CUSTOMER, hour * HOUR);
      if (hour % 512 == 511) {
        sizes.add(stateBytes());
      }
    }

    assertThat(sizes.get(1)).isCloseTo(sizes.get(0), withinPercentage(5));
    assertThat(operator.numEventTimeTimers()).isOne();
  }

  @Test
  void aReviewInFlightAtACheckpointIsRedoneAfterTheRestore() throws Exception {
    start(LiveOrReplayMode.LIVE, null);
    scans(20, CUSTOMER, 5);
    advanceTo(HOUR);
    operator.setProcessingTime(operator.getProcessingTime() + 200);
    assertThat(drain()).as("the task thread does not wait for the review").isEmpty();
    OperatorSubtaskState checkpoint = operator.snapshot(1, 1);
    List<Message> unbroken = pollUntilOutput();
    operator.close();

    start(LiveOrReplayMode.LIVE, checkpoint);

    assertThat(pollUntilOutput()).hasSize(3).isEqualTo(unbroken);
    assertThat(operator.numProcessingTimeTimers()).isZero();
  }

  @Test
  void aNewModelFileIsPickedUpAndABadOneIsNot() throws Exception {
    String shipped = new String(PmmlModel.shippedPmml(), UTF_8);
    Path file = folder.resolve("model.pmml");
    modelPath = file.toString();
    start(LiveOrReplayMode.REPLAY, null);
    List<String> models = new ArrayList<>();
    for (String version : List.of(shipped, shipped + "\n", shipped.substring(0, 500))) {
      Files.writeString(file, version);
      scans(20, CUSTOMER, models.size() * HOUR);
      models.add(
          only(Recommendation.class, advanceTo((models.size() + 1) * HOUR))
              .get(0)
              .evidence()
              .model());
    }

    assertThat(models.get(1)).isNotEqualTo(models.get(0)).isEqualTo(models.get(2));
  }
}
