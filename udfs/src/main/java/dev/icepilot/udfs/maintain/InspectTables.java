package dev.icepilot.udfs.maintain;

import dev.icepilot.api.ErrorMessages;
import dev.icepilot.api.message.SerializedMessage;
import dev.icepilot.api.options.MaintenanceOptions;
import dev.icepilot.api.options.Settings;
import dev.icepilot.api.options.TableOptionOverrides;
import dev.icepilot.api.options.TableSelection;
import dev.icepilot.lake.InspectedTable;
import dev.icepilot.lake.LakeCatalog;
import dev.icepilot.lake.catalog.CatalogSettings;
import dev.icepilot.udfs.BackgroundThreads;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.flink.metrics.Counter;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.tasks.ProcessingTimeService;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a {@link CatalogWatcher} on a thread of its own, at the start and then every {@code
 * maintenance.interval}, and emits what it finds. It has no state, and ignores its input.
 */
public final class InspectTables extends AbstractStreamOperator<InspectedTable>
    implements OneInputStreamOperator<SerializedMessage, InspectedTable> {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(InspectTables.class);
  private static final long POLL_MILLIS = 250;
  private static final int MAX_WAITING = 256;

  private final CatalogSettings catalog;
  private final TableSelection selection;
  private final TableOptionOverrides options;
  private final long intervalMillis;

  private transient BlockingQueue<InspectedTable> found;
  private transient Counter inspected;
  private transient @Nullable LakeCatalog lake;
  private transient @Nullable ScheduledExecutorService thread;

  public InspectTables(Settings settings) {
    catalog = CatalogSettings.from(settings);
    selection = TableSelection.from(settings);
    options = settings.tableOverrides();
    intervalMillis = settings.get(MaintenanceOptions.INTERVAL).toMillis();
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // A round reports its own failures.
  public void open() {
    found = new ArrayBlockingQueue<>(MAX_WAITING);
    inspected = getMetricGroup().addGroup("inspections").counter("done");
    Counter failed = getMetricGroup().addGroup("inspections").counter("rounds_failed");
    if (intervalMillis == 0) {
      return;
    }
    int subtask = getRuntimeContext().getIndexOfThisSubtask();
    int subtasks = getRuntimeContext().getNumberOfParallelSubtasks();
    lake = new LakeCatalog(catalog);
    CatalogWatcher watcher =
        new CatalogWatcher(
            lake, selection, options, name -> Math.floorMod(name.hashCode(), subtasks) == subtask);
    thread =
        Executors.newSingleThreadScheduledExecutor(BackgroundThreads.named("icepilot-inspect"));
    thread.scheduleWithFixedDelay(
        () -> round(watcher, failed), 0, intervalMillis, TimeUnit.MILLISECONDS);
    scheduleEmit();
  }

  private void round(CatalogWatcher watcher, Counter failed) {
    try {
      watcher.round(found::put);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (RuntimeException | LinkageError e) {
      failed.inc();
      LOG.warn("Could not inspect the catalog's tables: {}", ErrorMessages.describe(e));
    }
  }

  private void emitFound() {
    List<InspectedTable> tables = new ArrayList<>();
    inspected.inc(found.drainTo(tables));
    tables.forEach(table -> output.collect(new StreamRecord<>(table)));
    scheduleEmit();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A timer that throws fails the task.
  private void scheduleEmit() {
    ProcessingTimeService clock = getProcessingTimeService();
    clock.registerTimer(clock.getCurrentProcessingTime() + POLL_MILLIS, due -> emitFound());
  }

  @Override
  public void processElement(StreamRecord<SerializedMessage> unused) {}

  @Override
  public void close() throws Exception {
    if (thread != null && lake != null) {
      thread.shutdownNow();
      BackgroundThreads.close(lake::close);
    }
    super.close();
  }
}
