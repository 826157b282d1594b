package dev.icepilot.bench.drift;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import dev.icepilot.core.logs.LogEntry;
import dev.icepilot.core.logs.LogEvents;
import dev.icepilot.core.message.Envelope;
import dev.icepilot.job.AdvisorTopology;
import dev.icepilot.job.config.Settings;
import dev.icepilot.udfs.LogWatermarks;
import dev.icepilot.udfs.Pace;
import dev.icepilot.udfs.TableSource;
import dev.icepilot.udfs.state.StoredType;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Runs events through the job's operators on an embedded Flink, as a back-test. */
final class Playback {
  /** The job runs in this JVM, and so need not carry its input. */
  private static final AtomicReference<List<LogEntry>> INPUT = new AtomicReference<>(List.of());

  private Playback() {}

  /** As the job decodes it from a record that Kafka received at a time. */
  static LogEntry event(String table, String id, Scenario.Query query, long received) {
    String json =
        "{\"query_id\": \""
            + table
            + id
            + "\", \"time\": \""
            + Instant.ofEpochMilli(query.time())
            + "\", \"sql\": \"SELECT sum(amount) FROM "
            + table
            + " WHERE "
            + query.condition()
            + "\"}";
    return LogEvents.decode(json.getBytes(UTF_8), "log", received, received);
  }

  static List<LogEntry> events(Scenario.Log log) {
    return IntStream.range(0, log.queries().size())
        .mapToObj(
            number ->
                event(
                    log.table(),
                    "-" + number,
                    log.queries().get(number),
                    log.queries().get(number).time()))
        .toList();
  }

  static List<Envelope> run(
      Scenario scenario,
      List<LogEntry> events,
      Settings settings,
      int parallelism,
      Duration lateness)
      throws Exception {
    INPUT.set(events);
    StreamExecutionEnvironment env =
        StreamExecutionEnvironment.createLocalEnvironment(
            parallelism,
            new org.apache.flink.configuration.Configuration()
                .set(RestOptions.BIND_ADDRESS, "127.0.0.1")
                .set(PipelineOptions.OBJECT_REUSE, true));
    DataStream<LogEntry> log =
        env.fromSequence(0, events.size() - 1L)
            .setParallelism(1)
            .map(number -> requireNonNull(INPUT.get()).get(number.intValue()), StoredType.LOG_ENTRY)
            .setParallelism(1)
            .assignTimestampsAndWatermarks(LogWatermarks.strategy(lateness, Pace.REPLAY))
            .setParallelism(1);
    try (org.apache.flink.util.CloseableIterator<Envelope> messages =
        AdvisorTopology.backtest(
                AdvisorTopology.withoutDuplicates(log),
                settings,
                new Tables(scenario),
                events.stream().mapToLong(LogEntry::time).max().orElseThrow())
            .executeAndCollect()) {
      return ImmutableList.copyOf(messages);
    }
  }

  private record Tables(Scenario scenario) implements TableSource {
    @Override
    public TableSource.Tables open() {
      Map<String, Scenario.Log> logs = new HashMap<>();
      Map<String, GrowingTable> latest = new HashMap<>();
      return (table, time) -> {
        Scenario.Log log =
            logs.computeIfAbsent(
                table.name(), name -> scenario.log(Integer.parseInt(name.replaceAll("\\D", ""))));
        int appends = log.appendsBefore(time);
        return Optional.of(
            latest.compute(
                table.name(),
                (name, known) ->
                    known != null
                            && known.snapshotId().orElseThrow() == GrowingTable.FIRST_DAYS + appends
                        ? known
                        : new GrowingTable(table, log, appends)));
      };
    }
  }
}
