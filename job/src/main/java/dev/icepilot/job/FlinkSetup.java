package dev.icepilot.job;

import dev.icepilot.core.Causes;
import dev.icepilot.core.InputException;
import dev.icepilot.job.config.Settings;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.IllegalConfigurationException;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.configuration.WebOptions;
import org.apache.flink.streaming.api.environment.ExecutionCheckpointingOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The configuration of the Flink that runs in this process. The user's {@code flink.*} win. */
final class FlinkSetup {
  /** Keyed state is cut into this many groups for good; a savepoint cannot change it. */
  static final int MAX_PARALLELISM = 120;

  private static final String LOOPBACK = "127.0.0.1";

  private FlinkSetup() {}

  static StreamExecutionEnvironment environment(Settings settings, Configuration ofJob) {
    Configuration config =
        new Configuration()
            .set(CoreOptions.DEFAULT_PARALLELISM, 1)
            .set(PipelineOptions.MAX_PARALLELISM, MAX_PARALLELISM)
            .set(PipelineOptions.OBJECT_REUSE, true)
            .set(StateBackendOptions.STATE_BACKEND, "rocksdb")
            .set(JobManagerOptions.BIND_HOST, LOOPBACK)
            .set(TaskManagerOptions.BIND_HOST, LOOPBACK)
            .set(TaskManagerOptions.HOST, LOOPBACK)
            .set(RestOptions.BIND_ADDRESS, LOOPBACK)
            .set(RestOptions.ADDRESS, LOOPBACK)
            // Hadoop's shutdown hook uses the class loader of the task that first opened a file.
            .set(CoreOptions.CHECK_LEAKED_CLASSLOADER, false)
            .set(WebOptions.SUBMIT_ENABLE, false)
            .set(WebOptions.CANCEL_ENABLE, false);
    config.addAll(ofJob);
    settings.flink().forEach(config::setString);
    if (!ofJob.contains(ExecutionCheckpointingOptions.CHECKPOINTING_INTERVAL)) {
      // The port is the always-on job's; a short job beside it takes any free one.
      config.removeConfig(RestOptions.BIND_PORT);
    }
    try {
      return StreamExecutionEnvironment.getExecutionEnvironment(config);
    } catch (IllegalArgumentException | IllegalConfigurationException e) {
      throw new InputException(
          "Flink refuses its configuration: "
              + Causes.describe(new IllegalArgumentException(e.getMessage()))
              + " Correct the flink.* options",
          e);
    }
  }
}
