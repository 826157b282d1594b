package dev.icepilot.udfs.state;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.icepilot.advisor.drift.ScanFeature;
import dev.icepilot.advisor.state.ReviewSchedule;
import dev.icepilot.advisor.workload.Workload;
import dev.icepilot.api.catalog.TableResolver;
import dev.icepilot.api.cost.Objective;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.filter.Condition;
import dev.icepilot.api.filter.ConditionKind;
import dev.icepilot.api.filter.Filter;
import dev.icepilot.api.message.LogRecordOutcome;
import dev.icepilot.api.message.MessageType;
import dev.icepilot.api.message.SerializedMessage;
import dev.icepilot.api.sample.Sample;
import dev.icepilot.api.sample.SampleColumn;
import dev.icepilot.api.scan.JoinFilter;
import dev.icepilot.api.scan.QueryUsage;
import dev.icepilot.api.scan.Scan;
import dev.icepilot.api.scan.SpecDependentQuery;
import dev.icepilot.api.scan.UnpushedReason;
import dev.icepilot.api.schema.TableRef;
import dev.icepilot.api.schema.Value;
import dev.icepilot.logs.entry.LogEntry;
import java.io.IOException;
import java.io.InputStream;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.util.InstantiationUtil;
import org.apache.iceberg.expressions.Expression.Operation;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class StateTypeInfoTest {
  private static final TableRef TABLE = new TableRef(List.of("a.b", "t"), "u");
  private static final Scan SCAN =
      new Scan(
          TABLE,
          "q",
          7,
          Filter.or(
              List.of(
                  Condition.of(1, Operation.IS_NULL),
                  Filter.and(
                      List.of(
                          Condition.of(2, Operation.IN, Value.ofLong(1), Value.ofLong(2)),
                          Condition.of(3, Operation.STARTS_WITH, Value.ofText("é")))))),
          List.of(1, 2, 3),
          List.of(2),
          1.5,
          -9);

  /** A scan stores an operation as a number, so this pins each of them. */
  private static Filter everyOperation() {
    List<Filter> conditions = new ArrayList<>();
    for (Operation operation :
        List.of(
            Operation.IS_NULL,
            Operation.NOT_NULL,
            Operation.LT,
            Operation.LT_EQ,
            Operation.GT,
            Operation.GT_EQ,
            Operation.EQ,
            Operation.NOT_EQ,
            Operation.IN,
            Operation.NOT_IN,
            Operation.STARTS_WITH,
            Operation.NOT_STARTS_WITH)) {
      conditions.add(Condition.of(conditions.size(), operation, Value.ofText("a")));
    }
    return new Filter.And(conditions);
  }

  /** Each with its key in the fixture. */
  static Stream<Arguments> releasedValues() {
    JoinFilter inner = new JoinFilter(3, TABLE, 4, SCAN.filter(), List.of());
    Scan joined =
        new Scan(
            TABLE,
            "q",
            7,
            everyOperation(),
            List.of(1),
            List.of(1),
            1,
            2,
            new Scan.Details(
                List.of(new JoinFilter(1, TABLE, 2, Filter.always(), List.of(inner))),
                EngineProfile.TRINO,
                List.of(5),
                List.of(new Scan.Unpushed(6, "f(x) = ?", UnpushedReason.FUNCTION)),
                List.of(1)));
    return Stream.of(
        Arguments.of(
            "query", StateTypeInfo.LOG_ENTRY, new LogEntry.Query("o", 1, "q", "SELECT 1", "n")),
        Arguments.of("spark-query", StateTypeInfo.LOG_ENTRY, queryOf(EngineProfile.SPARK)),
        Arguments.of("presto-query", StateTypeInfo.LOG_ENTRY, queryOf(EngineProfile.PRESTO)),
        Arguments.of(
            "left-out",
            StateTypeInfo.LOG_ENTRY,
            new LogEntry.LeftOut("o", 1, LogRecordOutcome.FAILED)),
        Arguments.of(
            "unreadable", StateTypeInfo.LOG_ENTRY, new LogEntry.Unreadable("o", 1, "why", "what")),
        Arguments.of(
            "envelope",
            StateTypeInfo.MESSAGE,
            new SerializedMessage(MessageType.PROFILE, "n.t", "{}")),
        Arguments.of("scan", StateTypeInfo.SCAN, SCAN),
        Arguments.of("joined-scan", StateTypeInfo.SCAN, joined),
        Arguments.of(
            "workload", StateTypeInfo.WORKLOAD, Workload.EMPTY.plus(List.of(SCAN, joined), 2)),
        Arguments.of("agenda", StateTypeInfo.SCHEDULE, new ReviewSchedule(TABLE, 1, 2, 3, 4, 5, 6)),
        Arguments.of(
            "sample-index",
            StateTypeInfo.SAMPLE_INDEX,
            new Sample.Index(1, 0.5, new double[] {0.1, 0.4}, new long[] {7, 8})),
        Arguments.of(
            "sample-column",
            StateTypeInfo.SAMPLE_COLUMN,
            SampleColumn.of(3, row -> row == 1 ? null : Value.ofText("x".repeat(row)))));
  }

  private static LogEntry queryOf(EngineProfile engine) {
    return new LogEntry.Query(
        "o",
        1,
        "q",
        "",
        "n",
        new QueryUsage(2, -1, -1),
        new LogEntry.Context(
            "c",
            engine,
            ZoneOffset.UTC,
            new LogEntry.Plan(LogEntry.Plan.Kind.SPARK, "{}"),
            Map.of("n.v", new TableResolver.View("SELECT 1", true, "n", List.of("a")))));
  }

  static Stream<Arguments> laterValues() {
    SpecDependentQuery use =
        new SpecDependentQuery(
            TABLE, SpecDependentQuery.Kind.JOIN, "bucket[4]:2", "n.other", "q", 7);
    return Stream.of(
        Arguments.of(
            "timed-scan",
            StateTypeInfo.SCAN,
            new Scan(
                TABLE,
                "q",
                1,
                Filter.always(),
                List.of(),
                List.of(),
                1,
                2,
                Scan.Details.NONE.with(new QueryUsage(3, 4, 5).asShared()))),
        Arguments.of("spec-usage", StateTypeInfo.SCAN, use.carrier()),
        Arguments.of(
            "spec-usages",
            StateTypeInfo.WORKLOAD,
            Workload.EMPTY.plus(List.of(SCAN), 1).plusSpecUses(List.of(use))));
  }

  @ParameterizedTest
  @MethodSource({"releasedValues", "laterValues"})
  <T> void roundTripsThroughARestoredSerializer(String key, StateTypeInfo<T> type, T value)
      throws Exception {
    DataOutputSerializer out = new DataOutputSerializer(64);
    TypeSerializerSnapshot.writeVersionedSnapshot(out, type.serializer().snapshotConfiguration());
    InstantiationUtil.clone(type.serializer()).serialize(value, out);

    DataInputDeserializer in = new DataInputDeserializer(out.getCopyOfBuffer());
    TypeSerializerSnapshot<T> snapshot =
        TypeSerializerSnapshot.readVersionedSnapshot(in, getClass().getClassLoader());

    assertThat(snapshot.resolveSchemaCompatibility(type.serializer()).isCompatibleAsIs()).isTrue();
    assertThat(snapshot.restoreSerializer().deserialize(in))
        .usingRecursiveComparison()
        .isEqualTo(value);
    assertThat(in.available()).isZero();
  }

  /** The file holds the values as release 0.1.0 wrote them. It is never regenerated. */
  @ParameterizedTest
  @MethodSource("releasedValues")
  <T> void readsWhatTheFirstReleaseWrote(String key, StateTypeInfo<T> type, T value)
      throws IOException {
    byte[] stored = Base64.getDecoder().decode(fixture("state-0.1.0").getProperty(key));

    assertThat(InstantiationUtil.deserializeFromByteArray(type.serializer(), stored))
        .usingRecursiveComparison()
        .isEqualTo(value);
  }

  static Stream<Arguments> storedEnums() {
    return Stream.of(
        Arguments.of("outcome", LogRecordOutcome.values()),
        Arguments.of("plan-kind", LogEntry.Plan.Kind.values()),
        Arguments.of("message-type", MessageType.values()),
        Arguments.of("objective", Objective.values()),
        Arguments.of("condition-kind", ConditionKind.values()),
        Arguments.of("feature-aspect", ScanFeature.Aspect.values()),
        Arguments.of("spec-usage-kind", SpecDependentQuery.Kind.values()));
  }

  /** Binary codecs store these by name or by position, so constants may only be appended. */
  @ParameterizedTest
  @MethodSource("storedEnums")
  void storedEnumsKeepTheirNamesAndOrder(String key, Enum<?>[] constants) throws IOException {
    assertThat(Stream.of(constants).map(Enum::name).collect(joining(",")))
        .isEqualTo(fixture("stored-enums").getProperty(key));
  }

  @ParameterizedTest
  @CsvSource({
    "scan, 99, run the release that wrote it",
    "scan, 1, before release 0.1.0",
    "workload, 1, before release 0.1.0",
    "log-entry, 2, before release 0.1.0",
    "standing, 1, before release 0.1.0"
  })
  void refusesAValueOrASavepointInAFormatThatItCannotRead(String name, byte format, String advice)
      throws IOException {
    StateTypeInfo<?> type = StateTypeInfo.named(name).orElseThrow();
    DataOutputSerializer snapshot = new DataOutputSerializer(16);
    snapshot.writeUTF(name);
    snapshot.writeInt(format);

    assertThatThrownBy(
            () -> type.serializer().deserialize(new DataInputDeserializer(new byte[] {format})))
        .hasMessageContainingAll(name + " in format " + format, advice);
    assertThatThrownBy(
            () ->
                new VersionedSnapshot<>()
                    .readSnapshot(1, new DataInputDeserializer(snapshot.getCopyOfBuffer()), null))
        .hasMessageContainingAll(name + " in format " + format, advice);
  }

  private static Properties fixture(String name) throws IOException {
    Properties stored = new Properties();
    try (InputStream file =
        StateTypeInfoTest.class.getResourceAsStream("/" + name + ".properties")) {
      stored.load(file);
    }
    return stored;
  }
}
