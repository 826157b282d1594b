package dev.icepilot.dashboard.task;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.icepilot.api.ErrorMessages;
import dev.icepilot.api.FailureKind;
import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.ProgressListener;
import io.javalin.http.TooManyRequestsResponse;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs tasks of one kind, one at a time, and remembers how the last ones ended. */
final class TaskQueue implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TaskQueue.class);
  private static final int MAX_WAITING = 8;
  private static final int MAX_TASKS = 100;

  interface Work {
    /** Returns the task as it has ended. */
    Task run(Task task, ProgressListener progress) throws IOException;
  }

  private final ExecutorService thread;
  private final boolean masked;
  private final Runnable afterEach;
  private final Map<String, Task> tasks = new LinkedHashMap<>();

  TaskQueue(String threadName, boolean masked, Runnable afterEach) {
    this.masked = masked;
    this.afterEach = afterEach;
    thread =
        Executors.newSingleThreadExecutor(
            new ThreadFactoryBuilder().setDaemon(true).setNameFormat(threadName).build());
  }

  synchronized List<Task> of(String table) {
    return tasks.values().stream().filter(task -> task.table().equals(table)).toList();
  }

  /**
   * Queues work, unless the same work is already waiting or running.
   *
   * @param accepted is run first, if the work is queued
   */
  synchronized Task submit(Task task, Runnable accepted, Work work) {
    List<Task> open = tasks.values().stream().filter(Task::isOpen).toList();
    for (Task other : open) {
      if (other.table().equals(task.table())
          && other.kind().equals(task.kind())
          && other.layoutIds().equals(task.layoutIds())) {
        return other;
      }
    }
    if (open.size() >= MAX_WAITING) {
      throw new TooManyRequestsResponse(
          HumanReadable.count(open.size(), "task")
              + " are waiting already; try again when one has ended");
    }
    tasks.values().stream()
        .filter(other -> tasks.size() >= MAX_TASKS && !other.isOpen())
        .findFirst()
        .ifPresent(oldest -> tasks.remove(oldest.id()));
    accepted.run();
    update(task);
    thread.execute(() -> run(task, work));
    return task;
  }

  private void run(Task task, Work work) {
    try {
      update(task.with("running", "starting"));
      update(work.run(task, step -> update(task.with("running", step))));
    } catch (IOException | RuntimeException | LinkageError | OutOfMemoryError e) {
      LOG.warn("The {} of {} failed: {}", task.kind(), task.table(), ErrorMessages.describe(e));
      LOG.debug("The {} of {} failed", task.kind(), task.table(), e);
      update(
          task.with(
              "failed", masked ? FailureKind.of(e).maskedReason() : ErrorMessages.describe(e)));
    }
    afterEach.run();
  }

  private synchronized void update(Task task) {
    tasks.put(task.id(), task);
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
