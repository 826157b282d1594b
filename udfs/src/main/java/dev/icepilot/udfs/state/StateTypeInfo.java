package dev.icepilot.udfs.state;

import dev.icepilot.advisor.backtest.BacktestState;
import dev.icepilot.advisor.drift.WorkloadDriftDetector;
import dev.icepilot.advisor.fleet.MaintenanceState;
import dev.icepilot.advisor.fleet.RewriteRequestQueue;
import dev.icepilot.advisor.state.RequestState;
import dev.icepilot.advisor.state.ReviewSchedule;
import dev.icepilot.advisor.state.ReviewState;
import dev.icepilot.advisor.workload.Workload;
import dev.icepilot.api.codec.Codec;
import dev.icepilot.api.message.SerializedMessage;
import dev.icepilot.api.sample.Sample;
import dev.icepilot.api.sample.SampleColumn;
import dev.icepilot.api.scan.Scan;
import dev.icepilot.lake.InspectedTable;
import dev.icepilot.logs.SessionDefinitionsSnapshot;
import dev.icepilot.logs.entry.LogEntry;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.jspecify.annotations.Nullable;

/**
 * The type information of one of our types, so that none falls back to Kryo. Savepoints refer to a
 * type by the name that it is declared with here, so that name never changes.
 */
public final class StateTypeInfo<T> extends TypeInformation<T> {
  private static final long serialVersionUID = 1L;
  private static final Map<String, StateTypeInfo<?>> BY_NAME = new HashMap<>();

  public static final StateTypeInfo<LogEntry> LOG_ENTRY =
      declare("log-entry", LogEntry.class, LogEntry.CODEC);
  public static final StateTypeInfo<Scan> SCAN = declare("scan", Scan.class, Scan.CODEC);
  public static final StateTypeInfo<SerializedMessage> MESSAGE =
      declare("envelope", SerializedMessage.class, SerializedMessage.CODEC);
  public static final StateTypeInfo<ReviewSchedule> SCHEDULE =
      declare("agenda", ReviewSchedule.class, ReviewSchedule.CODEC);
  public static final StateTypeInfo<RequestState> REQUEST =
      declare("standing", RequestState.class, RequestState.CODEC);
  public static final StateTypeInfo<Workload> WORKLOAD =
      declare("workload", Workload.class, Workload.CODEC);
  static final StateTypeInfo<Sample.Index> SAMPLE_INDEX =
      declare("sample-index", Sample.Index.class, Sample.Index.CODEC);
  static final StateTypeInfo<SampleColumn> SAMPLE_COLUMN =
      declare("sample-column", SampleColumn.class, SampleColumn.CODEC);

  public static final StateTypeInfo<ReviewState> REVIEW =
      declare("memory", ReviewState.class, ReviewState.CODEC);
  public static final StateTypeInfo<BacktestState> BACKTEST =
      declare("rehearsal", BacktestState.class, BacktestState.CODEC);
  public static final StateTypeInfo<RewriteRequestQueue.State> REQUEST_QUEUE =
      declare("fleet", RewriteRequestQueue.State.class, RewriteRequestQueue.State.CODEC);
  static final StateTypeInfo<WorkloadDriftDetector> DRIFT_DETECTOR =
      declare("workload-watch", WorkloadDriftDetector.class, WorkloadDriftDetector.CODEC);

  public static final StateTypeInfo<SessionDefinitionsSnapshot> DEFINITIONS =
      declare(
          "session-definitions",
          SessionDefinitionsSnapshot.class,
          SessionDefinitionsSnapshot.CODEC);

  public static final StateTypeInfo<InspectedTable> INSPECTED =
      declare("inspected-table", InspectedTable.class, InspectedTable.CODEC);
  public static final StateTypeInfo<MaintenanceState> MAINTENANCE =
      declare("maintenance", MaintenanceState.class, MaintenanceState.CODEC);

  private final String name;
  private final Class<T> type;
  private final transient Codec<T> codec;

  private StateTypeInfo(String name, Class<T> type, Codec<T> codec) {
    this.name = name;
    this.type = type;
    this.codec = codec;
  }

  private static <T> StateTypeInfo<T> declare(String name, Class<T> type, Codec<T> codec) {
    StateTypeInfo<T> stored = new StateTypeInfo<>(name, type, codec);
    BY_NAME.put(name, stored);
    return stored;
  }

  static Optional<StateTypeInfo<?>> named(String name) {
    return Optional.ofNullable(BY_NAME.get(name));
  }

  String name() {
    return name;
  }

  boolean isImmutable() {
    return type != WorkloadDriftDetector.class;
  }

  Codec<T> codec() {
    return codec;
  }

  public TypeSerializer<T> serializer() {
    return new VersionedSerializer<>(this);
  }

  /** Flink ships functions by Java serialization; this finds the codec again on arrival. */
  private Object readResolve() {
    return named(name).orElseThrow();
  }

  @Override
  public TypeSerializer<T> createSerializer(ExecutionConfig config) {
    return serializer();
  }

  @Override
  public boolean isBasicType() {
    return false;
  }

  @Override
  public boolean isTupleType() {
    return false;
  }

  @Override
  public int getArity() {
    return 1;
  }

  @Override
  public int getTotalFields() {
    return 1;
  }

  @Override
  public Class<T> getTypeClass() {
    return type;
  }

  @Override
  public boolean isKeyType() {
    return false;
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof StateTypeInfo;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof StateTypeInfo<?> stored && name.equals(stored.name);
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }

  @Override
  public String toString() {
    return "icepilot " + name;
  }
}
