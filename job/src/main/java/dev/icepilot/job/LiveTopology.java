package dev.icepilot.job;

import dev.icepilot.api.message.MessageMasking;
import dev.icepilot.api.message.SerializedMessage;
import dev.icepilot.api.options.DashboardOptions;
import dev.icepilot.api.options.Options;
import dev.icepilot.api.options.Settings;
import dev.icepilot.job.kafka.KafkaClients;
import dev.icepilot.job.kafka.KafkaConnectors;
import dev.icepilot.job.sink.IcebergSinks;
import dev.icepilot.job.sink.SinkMaintenanceOperator;
import dev.icepilot.lake.LakeCatalog;
import dev.icepilot.lake.catalog.CatalogSettings;
import dev.icepilot.lake.sink.SinkTableClient;
import dev.icepilot.logs.entry.LogEntry;
import dev.icepilot.udfs.ingest.ApplySessionDefinitions;
import dev.icepilot.udfs.ingest.IdleWatermarkAdvancer;
import dev.icepilot.udfs.ingest.LogWatermarks;
import dev.icepilot.udfs.ingest.QueryLogPause;
import dev.icepilot.udfs.ingest.QueryLogSource;
import dev.icepilot.udfs.notify.PostNotifications;
import dev.icepilot.udfs.notify.Webhook;
import dev.icepilot.udfs.state.StateTypeInfo;
import java.time.Duration;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.CheckpointConfig;
import org.apache.flink.streaming.api.environment.ExecutionCheckpointingOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Builds the always-on job, from the query-log topic to the output topics and sink tables. */
final class LiveTopology {
  /** A cluster's own options may replace these in {@link #configuration}, by older keys too. */
  static final List<ConfigOption<?>> DEFAULTS =
      List.of(
          StateBackendOptions.STATE_BACKEND,
          RestartStrategyOptions.RESTART_STRATEGY,
          RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_MAX_BACKOFF,
          ExecutionCheckpointingOptions.CHECKPOINTING_INTERVAL,
          ExecutionCheckpointingOptions.EXTERNALIZED_CHECKPOINT,
          CheckpointingOptions.INCREMENTAL_CHECKPOINTS);

  private LiveTopology() {}

  /** Two jobs of one name would fence each other's Kafka transactions. */
  static String name(Settings settings) {
    return new KafkaClients(settings).transactionalPrefix();
  }

  static Configuration configuration(Settings settings) {
    return new Configuration()
        .set(PipelineOptions.AUTO_GENERATE_UIDS, false)
        .set(StateBackendOptions.STATE_BACKEND, "rocksdb")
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
        .set(CheckpointingOptions.INCREMENTAL_CHECKPOINTS, true);
  }

  /** Checks that the processes of a cluster can look up the secrets for themselves. */
  static void checkSecrets(Settings settings) {
    settings.checkPortable(Options.CATALOG);
    settings.checkPortable(Options.KAFKA);
    Webhook.from(settings).ifPresent(webhook -> webhook.url().checkPortable());
  }

  /** Creates the topics and sink tables that are missing, and returns the Kafka cluster's id. */
  static String prepare(Settings settings) throws InterruptedException {
    String cluster = new KafkaClients(settings).prepareTopics();
    prepareTables(settings);
    return cluster;
  }

  /** Checks the catalog, and creates the sink tables that are missing. */
  static void prepareTables(Settings settings) {
    try (LakeCatalog lake = LakeCatalog.connect(CatalogSettings.from(settings))) {
      if (settings.get(Options.SINK_TABLES)) {
        new SinkTableClient(lake.catalog(), settings).createTables();
      }
    }
  }

  static StreamExecutionEnvironment build(StreamExecutionEnvironment env, Settings settings) {
    KafkaClients kafka = new KafkaClients(settings);
    Duration lateness = settings.get(Options.LATENESS);
    Duration idle = settings.get(Options.IDLE_TIMEOUT);

    QueryLogPause pause = new QueryLogPause();
    DataStream<LogEntry> log =
        env.fromSource(
                new QueryLogSource<>(KafkaConnectors.queryLog(kafka), pause),
                LogWatermarks.live(lateness, idle, pause),
                "query log",
                StateTypeInfo.LOG_ENTRY)
            .uid("query-log")
            .map(new ApplySessionDefinitions(), StateTypeInfo.LOG_ENTRY)
            .name("apply session definitions")
            .uid("session-definitions")
            .transform(
                "heartbeat",
                StateTypeInfo.LOG_ENTRY,
                new IdleWatermarkAdvancer<>(idle, lateness, pause))
            .uid("heartbeat");
    DataStream<SerializedMessage> results =
        env.fromSource(
                KafkaConnectors.results(kafka),
                WatermarkStrategy.noWatermarks(),
                "compaction results")
            .uid("compaction-results");
    DataStream<SerializedMessage> messages =
        masked(AdvisorTopology.live(log, pause, results, settings), "messages", settings);

    KafkaConnectors.publish(messages, kafka);
    DataStream<SerializedMessage> withResults =
        messages.union(masked(results, "results", settings));
    withResults
        .filter(PostNotifications::concerns)
        .name("select notifications")
        .uid("select-notifications")
        .keyBy(SerializedMessage::table, Types.STRING)
        .transform(
            "post notifications",
            StateTypeInfo.MESSAGE,
            new PostNotifications(Webhook.from(settings).orElse(null)))
        .uid("post-notifications");
    if (settings.get(Options.SINK_TABLES)) {
      IcebergSinks.attach(withResults, settings);
      // Its input only gives it a place in the graph.
      var maintenance = new SinkMaintenanceOperator(settings);
      results
          .transform("keep up sink tables", StateTypeInfo.MESSAGE, maintenance)
          .uid("sink-upkeep")
          .forceNonParallel();
    }
    return env;
  }

  /** Everything passes here on its way out, also what an earlier release left in state. */
  private static DataStream<SerializedMessage> masked(
      DataStream<SerializedMessage> messages, String name, Settings settings) {
    if (!settings.get(DashboardOptions.MASK)) {
      return messages;
    }
    return messages
        .map(MessageMasking::ofMessage, StateTypeInfo.MESSAGE)
        .name("mask " + name)
        .uid("mask-" + name);
  }
}
