package dev.icepilot.job;

import dev.icepilot.core.logs.LogEntry;
import dev.icepilot.core.message.Envelope;
import dev.icepilot.job.config.Settings;
import dev.icepilot.udfs.LogWatermarks;
import dev.icepilot.udfs.Pace;
import dev.icepilot.udfs.TableSource;
import java.time.Duration;
import java.util.function.Consumer;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.connector.file.src.FileSource;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.CloseableIterator;

/**
 * The streaming job over a finite log, in event time, as a back-test. It writes to no topic and no
 * table.
 */
public final class ReplayJob {
  private ReplayJob() {}

  /** Runs to the end of the log, handing over each message that the live job would have sent. */
  public static void run(LogSpool log, Settings settings, Consumer<Envelope> out) throws Exception {
    Configuration config =
        new Configuration()
            .set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.STREAMING)
            .set(StateBackendOptions.STATE_BACKEND, "rocksdb")
            .set(RestartStrategyOptions.RESTART_STRATEGY, "none");
    StreamExecutionEnvironment env = FlinkSetup.embedded(settings, config);
    FileSource<LogEntry> source =
        FileSource.forRecordStreamFormat(
                new LogSpool.Format(),
                new org.apache.flink.core.fs.Path(log.sorted(settings.window().length()).toUri()))
            .build();
    DataStream<LogEntry> entries =
        env.fromSource(source, LogWatermarks.strategy(Duration.ZERO, Pace.REPLAY), "log files")
            .setParallelism(1);
    try (CloseableIterator<Envelope> messages =
        AdvisorTopology.backtest(
                entries,
                settings,
                new TableSource.OfCatalog(settings.catalog(), settings.budget(), log.start()),
                log.end())
            .executeAndCollect("icepilot replay")) {
      messages.forEachRemaining(out);
    }
  }
}
