package dev.icepilot.udfs.maintain;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.layout.RowOrder;
import dev.icepilot.api.layout.TargetSizes;
import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.message.Message;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.api.message.SerializedMessage;
import dev.icepilot.api.message.TableHealth;
import dev.icepilot.api.options.Settings;
import dev.icepilot.lake.InspectedTable;
import dev.icepilot.udfs.state.StateTypeInfo;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.operators.co.KeyedCoProcessOperator;
import org.apache.flink.streaming.util.KeyedTwoInputStreamOperatorTestHarness;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RequestMaintenanceTest {
  private static final long HOUR = Duration.ofHours(1).toMillis();
  private static final Layout LAYOUT =
      new Layout(Partitioning.NONE, RowOrder.none(), new TargetSizes(1, 1, 1));

  private KeyedTwoInputStreamOperatorTestHarness<
          String, InspectedTable, SerializedMessage, SerializedMessage>
      operator;
  private long now = 1000 * HOUR;
  private TableHealth.Code code = TableHealth.Code.SMALL_FILES;
  private long bytes = 5;
  private CompactionRequest last;

  @BeforeEach
  void open() throws Exception {
    operator =
        new KeyedTwoInputStreamOperatorTestHarness<>(
            new KeyedCoProcessOperator<>(
                new RequestMaintenance(new Settings(Map.of("compact.max-age", "10h")))),
            found -> found.health().table(),
            SerializedMessage::table,
            Types.STRING);
    operator.setup(StateTypeInfo.MESSAGE.serializer());
    operator.open();
    operator.setProcessingTime(now);
  }

  @AfterEach
  void close() throws Exception {
    operator.close();
  }

  /** Inspects the table an hour later, and returns what that gives. */
  private List<Message> inspect(boolean needsMaintenance) throws Exception {
    now += HOUR;
    operator.setProcessingTime(now);
    Instant time = Instant.ofEpochMilli(now);
    List<TableHealth.Finding> findings =
        needsMaintenance ? List.of(new TableHealth.Finding(code, "", "", 2, 0, "")) : List.of();
    CompactionRequest request =
        new CompactionRequest(
            "", time, "t", "u", "", 1, CompactionRequest.MAINTENANCE, bytes, LAYOUT);
    operator.processElement1(
        new InspectedTable(
            new TableHealth(time, "t", "u", 1L, findings, null, List.of()),
            needsMaintenance ? request : null,
            100),
        0);
    return output();
  }

  private List<Message> output() {
    List<Message> messages =
        operator.extractOutputValues().stream().map(MessageJson::read).toList();
    operator.getOutput().clear();
    return messages;
  }

  private CompactionRequest awaitRequest() throws Exception {
    for (int hour = 0; hour < 100; hour++) {
      for (CompactionRequest request : Iterables.filter(inspect(true), CompactionRequest.class)) {
        return request;
      }
    }
    throw new AssertionError("nothing was requested");
  }

  @Test
  void reportsHealthWhenItChangesAndKeepsOneRequestOpen() throws Exception {
    assertThat(inspect(false)).hasExactlyElementsOfTypes(TableHealth.class);
    assertThat(inspect(false)).isEmpty();
    assertThat(inspect(true)).hasExactlyElementsOfTypes(TableHealth.class, CompactionRequest.class);
    assertThat(inspect(true)).isEmpty();
    assertThat(inspect(false))
        .as("mended by hand, so withdrawn")
        .hasExactlyElementsOfTypes(TableHealth.class, CompactionResult.class);
  }

  @Test
  void waitsEverLongerAfterRequestsThatChangeNothing() throws Exception {
    List<Long> hours = new ArrayList<>();
    CompactionRequest request = awaitRequest();
    for (int failures = 0; failures < 7; failures++) {
      operator.processElement2(
          SerializedMessage.of(
              "t", request.ended(Instant.EPOCH, CompactionResult.Status.SKIPPED, "")),
          0);
      long ended = now;
      request = awaitRequest();
      hours.add((now - ended) / HOUR);
    }
    assertThat(hours).containsExactly(1L, 2L, 4L, 8L, 16L, 24L, 24L);
  }

  @Test
  void asksAgainWithoutAResultAndForgetsATableThatIsGone() throws Exception {
    CompactionRequest first = awaitRequest();
    CompactionRequest second = awaitRequest();
    assertThat(Duration.between(first.time(), second.time())).hasHours(10);
    assertThat(second.id()).isNotEqualTo(first.id());

    operator.setProcessingTime(now + 60 * HOUR);
    operator.setProcessingTime(now + 120 * HOUR);
    assertThat(output())
        .singleElement()
        .extracting(withdrawal -> ((CompactionResult) withdrawal).requestId())
        .isEqualTo(second.id());
    assertThat(operator.numProcessingTimeTimers()).isZero();
  }

  private long hoursUntilTheNext(
      CompactionRequest request, CompactionResult.Status status, int rewrittenFiles)
      throws Exception {
    CompactionResult.Maintenance expired = new CompactionResult.Maintenance(0, 0, 3, 0, null, null);
    operator.processElement2(
        SerializedMessage.of(
            "t",
            new CompactionResult(
                Instant.EPOCH,
                "t",
                request.id(),
                status,
                "",
                "",
                1L,
                2L,
                0,
                rewrittenFiles,
                0,
                0,
                List.of(),
                List.of(),
                null,
                null,
                expired)),
        0);
    long ended = now;
    last = awaitRequest();
    return (now - ended) / HOUR;
  }

  @Test
  void aLargeTableThatNobodyQueriesIsRewrittenForItsDeletesOnceADay() throws Exception {
    code = TableHealth.Code.DELETE_FILES;
    assertThat(hoursUntilTheNext(awaitRequest(), CompactionResult.Status.DONE, 9)).isOne();
    bytes = 1L << 40;
    assertThat(hoursUntilTheNext(last, CompactionResult.Status.DONE, 9)).isEqualTo(24);
  }

  @Test
  void backsOffFromAFailureThoughSnapshotsWereExpired() throws Exception {
    hoursUntilTheNext(awaitRequest(), CompactionResult.Status.FAILED, 0);
    assertThat(hoursUntilTheNext(last, CompactionResult.Status.FAILED, 0)).isEqualTo(2);
  }
}
