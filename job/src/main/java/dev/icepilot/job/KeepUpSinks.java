package dev.icepilot.job;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.icepilot.core.Causes;
import dev.icepilot.core.message.Envelope;
import dev.icepilot.job.config.Options;
import dev.icepilot.job.config.Settings;
import dev.icepilot.lake.CatalogSettings;
import dev.icepilot.lake.Lake;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.flink.metrics.Counter;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Runs the {@link SinkUpkeep} now and then, on a thread of its own. It has no state and no output.
 */
final class KeepUpSinks extends AbstractStreamOperator<Envelope>
    implements OneInputStreamOperator<Envelope, Envelope> {
  private static final long serialVersionUID = 1L;
  private static final Duration FIRST_WAIT = Duration.ofMinutes(5);

  private final CatalogSettings catalog;
  private final String namespace;
  private final @Nullable Duration retention;
  private final long intervalMillis;
  private transient @Nullable ScheduledExecutorService thread;

  KeepUpSinks(Settings settings) {
    catalog = settings.catalog();
    namespace = settings.get(Options.SINK_NAMESPACE);
    retention = settings.get(Options.SINK_RETENTION).orElse(null);
    intervalMillis = settings.get(Options.SINK_UPKEEP).toMillis();
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // A round reports its own failures.
  public void open() {
    Counter failed = getMetricGroup().addGroup("sink_upkeep").counter("failed");
    if (intervalMillis > 0) {
      thread =
          Executors.newSingleThreadScheduledExecutor(
              new ThreadFactoryBuilder().setDaemon(true).setNameFormat("icepilot-upkeep").build());
      thread.scheduleWithFixedDelay(
          () -> round(failed),
          Math.min(intervalMillis, FIRST_WAIT.toMillis()),
          intervalMillis,
          TimeUnit.MILLISECONDS);
    }
  }

  private void round(Counter failed) {
    try (Lake lake = new Lake(catalog)) {
      for (SinkTable sink : SinkTable.ALL) {
        try {
          new SinkStore(lake.catalog(), namespace)
              .find(sink)
              .ifPresent(
                  table ->
                      new SinkUpkeep(table, Optional.ofNullable(retention), Instant.now()).run());
        } catch (RuntimeException | LinkageError | OutOfMemoryError e) {
          if (Thread.currentThread().isInterrupted()) {
            return;
          }
          failed.inc();
          LoggerFactory.getLogger(KeepUpSinks.class)
              .warn("Could not keep up the sink table {}: {}", sink.name(), Causes.describe(e));
        }
      }
    }
  }

  @Override
  public void processElement(StreamRecord<Envelope> unused) {}

  @Override
  public void close() throws Exception {
    if (thread != null) {
      thread.shutdownNow();
    }
    super.close();
  }
}
