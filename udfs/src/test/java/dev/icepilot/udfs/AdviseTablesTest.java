package dev.icepilot.udfs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.awaitility.Awaitility.await;

import dev.icepilot.core.cost.CostModel;
import dev.icepilot.core.cost.Objective;
import dev.icepilot.core.cost.QueryEngine;
import dev.icepilot.core.decide.AdvisorSettings;
import dev.icepilot.core.message.CompactionRequest;
import dev.icepilot.core.message.CompactionResult;
import dev.icepilot.core.message.DeadLetter;
import dev.icepilot.core.message.Envelope;
import dev.icepilot.core.message.Message;
import dev.icepilot.core.message.MessageJson;
import dev.icepilot.core.message.MessageType;
import dev.icepilot.core.message.Profile;
import dev.icepilot.core.message.Recommendation;
import dev.icepilot.core.message.RequestStatus;
import dev.icepilot.core.message.WindowStatistics;
import dev.icepilot.core.search.Constraints;
import dev.icepilot.core.search.Rewriter;
import dev.icepilot.core.search.SearchSettings;
import dev.icepilot.core.value.Value;
import dev.icepilot.core.workload.Condition;
import dev.icepilot.core.workload.Filter;
import dev.icepilot.core.workload.Scan;
import dev.icepilot.core.workload.TableRef;
import dev.icepilot.core.workload.Window;
import dev.icepilot.core.workload.Workload;
import dev.icepilot.lake.CatalogSettings;
import dev.icepilot.lake.ReadBudget;
import dev.icepilot.sandbox.LocalCatalog;
import dev.icepilot.sandbox.RandomOrders;
import dev.icepilot.scoring.PmmlModel;
import dev.icepilot.udfs.state.StoredType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.contrib.streaming.state.EmbeddedRocksDBStateBackend;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.checkpoint.SavepointType;
import org.apache.flink.runtime.state.storage.JobManagerCheckpointStorage;
import org.apache.flink.streaming.util.KeyedTwoInputStreamOperatorTestHarness;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expression.Operation;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Steps a clock through the real operator, on RocksDB and a real table. */
class AdviseTablesTest {
  private static final long HOUR = Duration.ofHours(1).toMillis();
  private static final TableIdentifier ORDERS = TableIdentifier.of("shop", "orders");
  private static final int CUSTOMER = 2;
  private static final int PRODUCT = 3;

  @TempDir Path folder;
  private final Random random = new Random(1);
  private LocalCatalog catalog;
  private Table table;
  private int savepoints;
  private String modelPath = "";
  private KeyedTwoInputStreamOperatorTestHarness<String, Workload, Envelope, Envelope> operator;

  @BeforeEach
  void createTable() throws IOException {
    catalog = new LocalCatalog(folder);
    table = RandomOrders.create(catalog, "shop.orders", 4000);
  }

  @AfterEach
  void close() throws Exception {
    operator.close();
    catalog.close();
  }

  @Test
  void aReviewSeesOnlyTheScansBeforeItsTick() throws Exception {
    start(Pace.REPLAY, null);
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
    start(Pace.REPLAY, null);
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
    assertThat(only(Profile.class, messages).get(11).workload().columns())
        .containsExactly(new WindowStatistics.ColumnUse("product", 80, Map.of("equality", 80L)));
  }

  @Test
  void aFailureIsFollowedUpWithoutAnyScan() throws Exception {
    start(Pace.REPLAY, null);
    scans(20, CUSTOMER, 5);
    CompactionRequest request = only(CompactionRequest.class, advanceTo(HOUR)).get(0);
    operator.processElement2(
        Envelope.of(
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
    start(Pace.REPLAY, null);
    advanceTo(100 * HOUR);
    scans(20, CUSTOMER, 5);

    assertThat(only(Profile.class, advanceTo(101 * HOUR)))
        .singleElement()
        .satisfies(profile -> assertThat(profile.workload().scans()).isEqualTo(20));
  }

  @Test
  void aQuietTickIsSilentUnlessTheTableHasANewSnapshot() throws Exception {
    start(Pace.REPLAY, null);
    scans(20, CUSTOMER, 5);
    advanceTo(HOUR);
    assertThat(advanceTo(2 * HOUR)).isEmpty();

    table.newAppend().appendFile(RandomOrders.write(table, 4000, 5000)).commit();

    assertThat(only(Profile.class, advanceTo(3 * HOUR)))
        .singleElement()
        .satisfies(
            profile -> {
              assertThat(profile.snapshotId()).isEqualTo(table.currentSnapshot().snapshotId());
              assertThat(profile.sampleRows()).isEqualTo(5000);
            });
  }

  @Test
  void anIdleTableExpiresButItsRequestIsRemembered() throws Exception {
    start(Pace.REPLAY, null);
    scans(20, CUSTOMER, 5);
    advanceTo(HOUR);
    long whileActive = stateBytes();
    for (int hour = 2; hour < 7; hour++) {
      advanceTo(hour * HOUR);
    }

    assertThat(operator.numEventTimeTimers()).isZero();
    assertThat(stateBytes()).isLessThan(whileActive / 10);
    scans(20, CUSTOMER, 50 * HOUR);
    assertThat(advanceTo(51 * HOUR))
        .extracting(Message::type)
        .containsExactly(MessageType.PROFILE, MessageType.RECOMMENDATION);
  }

  @Test
  void timersStopAtTheEndOfInput() throws Exception {
    start(Pace.REPLAY, null);
    scans(20, CUSTOMER, 5);

    operator.processWatermark1(
        new org.apache.flink.streaming.api.watermark.Watermark(Long.MAX_VALUE));

    assertThat(only(Recommendation.class, drain())).hasSize(1);
    assertThat(operator.numEventTimeTimers()).isZero();
  }

  @Test
  void stateLevelsOffEvenWhenTheWatermarkStandsStill() throws Exception {
    start(Pace.REPLAY, null);
    List<Long> sizes = new ArrayList<>();
    for (int hour = 0; hour < 1536; hour++) {
      scans(hour < 512 ? 64 : 128, CUSTOMER, hour * HOUR);
      if (hour % 512 == 511) {
        sizes.add(stateBytes());
      }
    }

    assertThat(sizes.get(2)).isCloseTo(sizes.get(0), withinPercentage(5));
    assertThat(operator.numEventTimeTimers()).isOne();
  }

  @Test
  void aRecreatedTableStartsAfreshAndADroppedOneIsForgotten() throws Exception {
    start(Pace.REPLAY, null);
    scans(20, CUSTOMER, 5);
    advanceTo(HOUR);
    catalog.catalog().dropTable(ORDERS);
    table = RandomOrders.create(catalog, "shop.orders", 4000);
    scans(15, CUSTOMER, HOUR);

    List<Message> messages = advanceTo(2 * HOUR);
    assertThat(only(Profile.class, messages).get(0).workload().scans()).isEqualTo(15);
    assertThat(only(CompactionRequest.class, messages).get(0).tableUuid())
        .isEqualTo(table.uuid().toString());

    catalog.catalog().dropTable(ORDERS);
    assertThat(advanceTo(3 * HOUR))
        .as("the fleet is told to drop the request")
        .extracting(Message::type)
        .containsExactly(MessageType.COMPACTION_RESULT);
    assertThat(operator.numEventTimeTimers()).isZero();
  }

  @Test
  void anUnreadableTableIsReportedAndTriedAgain() throws Exception {
    start(Pace.REPLAY, null);
    Path file =
        Path.of(
            table.currentSnapshot().addedDataFiles(table.io()).iterator().next().path().toString());
    Path aside = Files.move(file, folder.resolve("aside"));
    scans(20, CUSTOMER, 5);
    assertThat(only(DeadLetter.class, advanceTo(HOUR)))
        .singleElement()
        .satisfies(
            letter ->
                assertThat(letter.reason()).contains("shop.orders", file.getFileName().toString()));

    Files.move(aside, file);

    assertThat(only(CompactionRequest.class, advanceTo(2 * HOUR))).hasSize(1);
  }

  @Test
  void aReviewInFlightAtACheckpointIsRedoneAfterTheRestore() throws Exception {
    start(Pace.LIVE, null);
    scans(20, CUSTOMER, 5);
    advanceTo(HOUR);
    operator.setProcessingTime(operator.getProcessingTime() + 200);
    assertThat(drain()).as("the task thread does not wait for the review").isEmpty();
    OperatorSubtaskState checkpoint = operator.snapshot(1, 1);
    List<Message> unbroken = pollUntilOutput();
    operator.close();

    start(Pace.LIVE, checkpoint);

    assertThat(pollUntilOutput()).hasSize(3).isEqualTo(unbroken);
    assertThat(operator.numProcessingTimeTimers()).isZero();
  }

  @Test
  void aNewModelFileIsPickedUpAndABadOneIsNot() throws Exception {
    String shipped = new String(PmmlModel.shippedPmml(), UTF_8);
    Path file = folder.resolve("model.pmml");
    modelPath = file.toString();
    start(Pace.REPLAY, null);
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

  private List<Message> pollUntilOutput() {
    return await()
        .pollInSameThread()
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> {
              operator.setProcessingTime(Math.max(0, operator.getProcessingTime()) + 200);
              return drain();
            },
            messages -> !messages.isEmpty());
  }

  private void start(Pace pace, OperatorSubtaskState restored) throws Exception {
    SearchSettings search =
        new SearchSettings(
            Objective.ROWS,
            Rewriter.FLINK,
            List.of(1L << 20),
            List.of(),
            50,
            true,
            100,
            4,
            new CostModel.Charges(0, 0, 0),
            SearchSettings.Pruning.NONE,
            Constraints.NONE);
    ReviewSettings settings =
        new ReviewSettings(
            new CatalogSettings(LocalCatalog.NAME, catalog.properties()),
            new ReadBudget(10_000, 100_000, 1 << 30, 100),
            new AdvisorSettings(QueryEngine.SPARK, search, 0.15, 0.15, 10, 16),
            PmmlModel.shippedPmml(),
            modelPath);
    AdviseTables function = new AdviseTables(new Window(3 * HOUR, HOUR, 50), settings, pace);
    operator =
        new KeyedTwoInputStreamOperatorTestHarness<>(
            function.operator(), scan -> scan.table().name(), Envelope::table, Types.STRING);
    EmbeddedRocksDBStateBackend rocksDb = new EmbeddedRocksDBStateBackend();
    // The harness has so little managed memory that RocksDB would flush at every few writes.
    rocksDb.getMemoryConfiguration().setUseManagedMemory(false);
    operator.setStateBackend(rocksDb);
    operator.setCheckpointStorage(new JobManagerCheckpointStorage(1 << 28));
    operator.setup(StoredType.ENVELOPE.serializer());
    if (restored != null) {
      operator.initializeState(restored);
    }
    operator.open();
    operator.setProcessingTime(0);
  }

  /** The size of a savepoint, which unlike RocksDB's files holds only what is live. */
  private long stateBytes() throws Exception {
    return operator
        .snapshotWithLocalState(
            ++savepoints, 0, SavepointType.savepoint(SavepointFormatType.CANONICAL))
        .getJobManagerOwnedState()
        .getStateSize();
  }

  private void scans(int count, int fieldId, long time) throws Exception {
    TableRef reference = TableRef.of(ORDERS, table.uuid().toString());
    for (int i = 0; i < count; i++) {
      Filter filter =
          Condition.of(fieldId, Operation.EQ, Value.ofLong(random.nextInt(RandomOrders.KEYS)));
      operator.processElement1(
          Workload.EMPTY.plus(
              List.of(
                  new Scan(
                      reference,
                      "q",
                      time + i,
                      filter,
                      List.of(1, fieldId),
                      List.of(),
                      1,
                      random.nextLong())),
              1),
          time + i);
    }
  }

  /** Declares that every scan before the given time has arrived. */
  private List<Message> advanceTo(long time) throws Exception {
    operator.processWatermark1(new org.apache.flink.streaming.api.watermark.Watermark(time - 1));
    return drain();
  }

  private List<Message> drain() {
    List<Message> messages =
        operator.extractOutputValues().stream().map(MessageJson::read).toList();
    operator.getOutput().clear();
    return messages;
  }

  private static <T> List<T> only(Class<T> type, List<Message> messages) {
    return messages.stream().filter(type::isInstance).map(type::cast).toList();
  }
}
