package dev.icepilot.job;

import dev.icepilot.core.Progress;
import dev.icepilot.core.logs.LogEntry;
import dev.icepilot.core.message.Envelope;
import dev.icepilot.core.message.Masking;
import dev.icepilot.job.config.DashboardOptions;
import dev.icepilot.job.config.Options;
import dev.icepilot.job.config.Settings;
import dev.icepilot.lake.Lake;
import dev.icepilot.udfs.Heartbeat;
import dev.icepilot.udfs.LogWatermarks;
import dev.icepilot.udfs.Pace;
import dev.icepilot.udfs.state.StoredType;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.jobgraph.RestoreMode;
import org.apache.flink.runtime.jobgraph.SavepointConfigOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.CheckpointConfig;
import org.apache.flink.streaming.api.environment.ExecutionCheckpointingOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The always-on job: from the query-log topic to the output topics and the sink tables. */
public final class LiveJob implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LiveJob.class);
  private static final long STOP_SECONDS = 15;

  private final JobClient job;
  private final CompletableFuture<?> result;
  private final StateFolder state;

  private final boolean resumed;

  private LiveJob(JobClient job, StateFolder state, boolean resumed) {
    this.resumed = resumed;
    this.job = job;
    this.result = job.getJobExecutionResult();
    this.state = state;
  }

  /**
   * Checks the set-up, creates what is missing, and resumes from the last checkpoint if there is
   * one.
   */
  public static LiveJob start(Settings settings, Progress progress) throws Exception {
    progress.report("connecting to the catalog and to Kafka");
    try (Lake lake = Lake.connect(settings.catalog())) {
      String cluster = new KafkaSetup(settings).prepareTopics();
      StateFolder state = StateFolder.lock(settings, cluster);
      try {
        if (settings.get(Options.SINK_TABLES)) {
          new SinkStore(lake.catalog(), settings).createTables();
        }
        progress.report("starting Flink");
        boolean resumed = state.latestCheckpoint().isPresent();
        return new LiveJob(build(settings, state).executeAsync("icepilot"), state, resumed);
      } catch (Exception e) {
        state.close();
        throw e;
      }
    }
  }

  static StreamExecutionEnvironment build(Settings settings, StateFolder state) throws IOException {
    StreamExecutionEnvironment env = FlinkSetup.environment(settings, durability(settings, state));
    KafkaSetup kafka = new KafkaSetup(settings);
    Duration lateness = settings.get(Options.LATENESS);
    Duration idle = settings.get(Options.IDLE_TIMEOUT);

    DataStream<LogEntry> log =
        env.fromSource(
                new WatchedPartitions<>(KafkaStreams.queryLog(kafka)),
                LogWatermarks.strategy(lateness, Pace.LIVE).withIdleness(idle),
                "query log",
                StoredType.LOG_ENTRY)
            .uid("query-log")
            .transform("heartbeat", StoredType.LOG_ENTRY, new Heartbeat<>(idle, lateness))
            .uid("heartbeat");
    DataStream<Envelope> results =
        env.fromSource(
                KafkaStreams.results(kafka), WatermarkStrategy.noWatermarks(), "compaction results")
            .uid("compaction-results");
    DataStream<Envelope> messages =
        masked(AdvisorTopology.live(log, results, settings), "messages", settings);
    KafkaStreams.publish(messages, kafka);
    if (settings.get(Options.SINK_TABLES)) {
      TableSinks.attach(messages.union(masked(results, "results", settings)), settings);
    }
    return env;
  }

  private static DataStream<Envelope> masked(
      DataStream<Envelope> messages, String name, Settings settings) {
    return settings.get(DashboardOptions.MASK)
        ? messages
            .map(Masking::ofMessage, StoredType.ENVELOPE)
            .name("mask " + name)
            .uid("mask-" + name)
        : messages;
  }

  /** Says where the job started, and where its state is. */
  public String describeStart() {
    return (resumed
            ? "resumed from the last checkpoint in "
            : "started from the beginning of the log, keeping state in ")
        + state.path();
  }

  private static Configuration durability(Settings settings, StateFolder state) throws IOException {
    Configuration config =
        new Configuration()
            .set(PipelineOptions.AUTO_GENERATE_UIDS, false)
            .set(RestartStrategyOptions.RESTART_STRATEGY, "exponential-delay")
            .set(
                RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_MAX_BACKOFF,
                Duration.ofMinutes(1))
            .set(
                ExecutionCheckpointingOptions.CHECKPOINTING_INTERVAL,
                settings.get(Options.CHECKPOINT_INTERVAL))
            .set(
                ExecutionCheckpointingOptions.EXTERNALIZED_CHECKPOINT,
                CheckpointConfig.ExternalizedCheckpointCleanup.RETAIN_ON_CANCELLATION)
            .set(CheckpointingOptions.INCREMENTAL_CHECKPOINTS, true)
            .set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, "file://" + state.path());
    // Claiming the checkpoint lets Flink delete it once a newer one is complete.
    state
        .latestCheckpoint()
        .ifPresent(
            checkpoint ->
                config
                    .set(SavepointConfigOptions.SAVEPOINT_PATH, "file://" + checkpoint)
                    .set(
                        SavepointConfigOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE,
                        !settings.get(Options.SINK_TABLES))
                    .set(SavepointConfigOptions.RESTORE_MODE, RestoreMode.CLAIM));
    return config;
  }

  /**
   * Throws the job's failure if it has ended. It restarts itself, so only a fatal one shows here.
   */
  public void checkRunning() throws ExecutionException, InterruptedException {
    if (result.isDone()) {
      result.get();
      throw new IllegalStateException("the job has ended");
    }
  }

  /** Cancels the job. What it did since its last checkpoint is done again at the next start. */
  @Override
  public void close() throws IOException {
    try (state) {
      if (!result.isDone()) {
        job.cancel()
            .thenCompose(ack -> result.handle((value, cancellation) -> "stopped"))
            .get(STOP_SECONDS, TimeUnit.SECONDS);
      }
    } catch (ExecutionException | TimeoutException e) {
      LOG.warn("Flink did not stop cleanly", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
