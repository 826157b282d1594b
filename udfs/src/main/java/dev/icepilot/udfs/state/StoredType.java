package dev.icepilot.udfs.state;

import dev.icepilot.core.backtest.Rehearsal;
import dev.icepilot.core.codec.Codec;
import dev.icepilot.core.decide.Agenda;
import dev.icepilot.core.decide.Memory;
import dev.icepilot.core.decide.Standing;
import dev.icepilot.core.drift.WorkloadWatch;
import dev.icepilot.core.fleet.Fleet;
import dev.icepilot.core.logs.LogEntry;
import dev.icepilot.core.message.Envelope;
import dev.icepilot.core.sample.Sample;
import dev.icepilot.core.sample.SampleColumn;
import dev.icepilot.core.workload.Scan;
import dev.icepilot.core.workload.Workload;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Flink's view of one of our types, so that none falls back to Kryo. Savepoints refer to a type by
 * its name here, which therefore never changes.
 */
public final class StoredType<T> extends TypeInformation<T> {
  private static final long serialVersionUID = 1L;
  private static final Map<String, StoredType<?>> BY_NAME = new HashMap<>();

  public static final StoredType<LogEntry> LOG_ENTRY =
      declare("log-entry", LogEntry.class, LogEntry.CODEC);
  public static final StoredType<Scan> SCAN = declare("scan", Scan.class, Scan.CODEC);
  public static final StoredType<Envelope> ENVELOPE =
      declare("envelope", Envelope.class, Envelope.CODEC);
  public static final StoredType<Agenda> AGENDA = declare("agenda", Agenda.class, Agenda.CODEC);
  public static final StoredType<Standing> STANDING =
      declare("standing", Standing.class, Standing.CODEC);
  public static final StoredType<Workload> WORKLOAD =
      declare("workload", Workload.class, Workload.CODEC);
  static final StoredType<Sample.Index> SAMPLE_INDEX =
      declare("sample-index", Sample.Index.class, Sample.Index.CODEC);
  static final StoredType<SampleColumn> SAMPLE_COLUMN =
      declare("sample-column", SampleColumn.class, SampleColumn.CODEC);

  public static final StoredType<Memory> MEMORY = declare("memory", Memory.class, Memory.CODEC);
  public static final StoredType<Rehearsal> REHEARSAL =
      declare("rehearsal", Rehearsal.class, Rehearsal.CODEC);
  public static final StoredType<Fleet.State> FLEET =
      declare("fleet", Fleet.State.class, Fleet.State.CODEC);
  static final StoredType<WorkloadWatch> WATCH =
      declare("workload-watch", WorkloadWatch.class, WorkloadWatch.CODEC);

  private final String name;
  private final Class<T> type;
  private final transient Codec<T> codec;

  private StoredType(String name, Class<T> type, Codec<T> codec) {
    this.name = name;
    this.type = type;
    this.codec = codec;
  }

  private static <T> StoredType<T> declare(String name, Class<T> type, Codec<T> codec) {
    StoredType<T> stored = new StoredType<>(name, type, codec);
    BY_NAME.put(name, stored);
    return stored;
  }

  static Optional<StoredType<?>> named(String name) {
    return Optional.ofNullable(BY_NAME.get(name));
  }

  String name() {
    return name;
  }

  boolean isImmutable() {
    return type != WorkloadWatch.class;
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
    return other instanceof StoredType;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof StoredType<?> stored && name.equals(stored.name);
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
