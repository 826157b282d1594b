package dev.icepilot.lake.files;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.icepilot.api.ProgressListener;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;

/** Runs blocking reads on a few threads of their own. */
public final class ParallelReads {
  private static final int THREADS = Math.min(4, Runtime.getRuntime().availableProcessors());

  private ParallelReads() {}

  public static <T, R> List<R> flatMap(
      List<T> items, Function<T, List<R>> read, String activity, ProgressListener progress) {
    return map(items, read, activity, progress).stream().flatMap(List::stream).toList();
  }

  /** Returns the results in the order of the items. */
  public static <T, R> List<R> map(
      List<T> items, Function<T, R> read, String activity, ProgressListener progress) {
    return map(items, THREADS, read, activity, progress);
  }

  /** Does the same on more threads than cores, for reads that mostly wait. */
  public static <T, R> List<R> map(
      List<T> items, int threads, Function<T, R> read, String activity, ProgressListener progress) {
    ExecutorService pool =
        Executors.newFixedThreadPool(
            threads,
            new ThreadFactoryBuilder().setDaemon(true).setNameFormat("icepilot-read-%d").build());
    try {
      List<Future<R>> pending =
          items.stream().map(item -> pool.submit(() -> read.apply(item))).toList();
      List<R> results = new ArrayList<>();
      for (Future<R> result : pending) {
        progress.report(activity + " " + (results.size() + 1) + " of " + items.size());
        results.add(result.get());
      }
      return results;
    } catch (ExecutionException e) {
      Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
      throw new IllegalStateException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("interrupted while " + activity);
    } finally {
      pool.shutdownNow();
    }
  }
}
