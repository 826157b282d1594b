package dev.icepilot.udfs.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icepilot.advisor.drift.DataDriftDetector;
import dev.icepilot.advisor.drift.LayoutDecayDetector;
import dev.icepilot.advisor.drift.WorkloadDriftDetector;
import dev.icepilot.advisor.fleet.RewriteRequestQueue;
import dev.icepilot.advisor.settings.RewritePolicy;
import dev.icepilot.advisor.state.RequestState;
import dev.icepilot.advisor.state.ReviewState;
import dev.icepilot.advisor.state.RewriteHistory;
import dev.icepilot.api.filter.Condition;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.LinearOrder;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.layout.TargetSizes;
import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.api.message.RequestStatus;
import dev.icepilot.api.message.RewriteFileFilter;
import dev.icepilot.api.options.Settings;
import dev.icepilot.api.scan.Scan;
import dev.icepilot.api.schema.Column;
import dev.icepilot.api.schema.TableRef;
import dev.icepilot.api.schema.Value;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.util.InstantiationUtil;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The fixture holds what drift and decisions store, as the release that brought them wrote it. It
 * is never regenerated.
 */
class DecisionStateTest {
  private static final Layout LAYOUT =
      new Layout(
          Partitioning.NONE,
          new LinearOrder(List.of(new Column(2, List.of("c"), Types.LongType.get()))),
          new TargetSizes(3, 2, 1));
  private static final CompactionRequest REQUEST =
      new CompactionRequest(
          "id",
          Instant.EPOCH,
          "n.t",
          "uuid",
          "advice",
          4,
          "new",
          5,
          LAYOUT,
          new RewriteFileFilter(6L, List.of("0/")),
          0.5,
          "Sun",
          null,
          null,
          null,
          null);

  static Stream<Arguments> values() {
    LayoutDecayDetector.Files files = new LayoutDecayDetector.Files(1, 2, 3, 4, 5, 6, 0.5);
    return Stream.of(
        Arguments.of(
            StateTypeInfo.REQUEST,
            new RequestState(
                REQUEST,
                new RequestState.Basis(1, 2, true, 3, 4, null),
                new RequestStatus(
                    "id",
                    "layout",
                    RequestStatus.State.DONE,
                    Instant.EPOCH,
                    "why",
                    0.5,
                    0.1,
                    false,
                    Instant.EPOCH,
                    null),
                new RewriteHistory(1, 2, 0, 3, Map.of("family", 4L)))),
        Arguments.of(
            StateTypeInfo.REVIEW,
            new ReviewState(
                new DataDriftDetector(
                    Map.of(2, new DataDriftDetector.Field("c", "long")),
                    7,
                    Map.of(2, new DataDriftDetector.Spread(5, 0.25, List.of("80"), List.of(1.0)))),
                new LayoutDecayDetector(files, files, 1.25),
                new ReviewState.Search(1, 2, 0.5, 3, 4, List.of(LAYOUT), null),
                8,
                9,
                "layout",
                10,
                null)),
        Arguments.of(
            StateTypeInfo.REQUEST_QUEUE,
            new RewriteRequestQueue.State(
                List.of(new RewriteRequestQueue.Ticket(REQUEST, 1)),
                List.of(new RewriteRequestQueue.Release("a", "n.t", 2, 3)),
                List.of(new RewriteRequestQueue.Release("b", "n.t", 4, 5)),
                Map.of("n.t", "a"))));
  }

  @ParameterizedTest
  @MethodSource("values")
  <T> void readsWhatWasStored(StateTypeInfo<T> type, T value) throws IOException {
    assertThat(stored(type)).isEqualTo(value);
    assertThat(
            InstantiationUtil.deserializeFromByteArray(
                type.serializer(),
                InstantiationUtil.serializeToByteArray(type.serializer(), value)))
        .isEqualTo(value);
  }

  @Test
  void aStoredWatchGoesOnWhereItWas() throws IOException {
    WorkloadDriftDetector detector = stored(StateTypeInfo.DRIFT_DETECTOR);
    WorkloadDriftDetector copy = StateTypeInfo.DRIFT_DETECTOR.serializer().copy(detector);

    assertThat(detector.observe(lookups(80, 2), RewritePolicy.from(new Settings(Map.of())).drift()))
        .isTrue();
    assertThat(detector.driftSummary().shifts())
        .singleElement()
        .satisfies(shift -> assertThat(shift.changes().get(0).feature().column()).isEqualTo(2));
    assertThat(copy.driftSummary().shifts()).isEmpty();
  }

  /** The stored watch has seen the first eighty, on column 1. */
  static List<Scan> lookups(int from, int column) {
    return IntStream.range(from, from + 80)
        .mapToObj(
            time ->
                new Scan(
                    new TableRef(List.of("n", "t"), "uuid"),
                    "q",
                    time,
                    Condition.of(column, Operation.EQ, Value.ofLong(7)),
                    List.of(1),
                    List.of(),
                    1,
                    time))
        .toList();
  }

  private static <T> T stored(StateTypeInfo<T> type) throws IOException {
    Properties stored = new Properties();
    try (InputStream file =
        DecisionStateTest.class.getResourceAsStream("/decision-state.properties")) {
      stored.load(file);
    }
    return InstantiationUtil.deserializeFromByteArray(
        type.serializer(), Base64.getDecoder().decode(stored.getProperty(type.name())));
  }
}
