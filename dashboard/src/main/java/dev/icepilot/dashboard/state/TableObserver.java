package dev.icepilot.dashboard.state;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.collect.Comparators;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.icepilot.advisor.settings.RewritePolicy;
import dev.icepilot.api.catalog.CatalogUnavailableException;
import dev.icepilot.api.options.Options;
import dev.icepilot.api.options.Settings;
import dev.icepilot.api.schema.TablePatterns;
import dev.icepilot.lake.LakeCatalog;
import dev.icepilot.lake.RewritePauseSwitch;
import dev.icepilot.lake.metadata.RewriteTrace;
import dev.icepilot.lake.metadata.TableConsent;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks at the tables themselves, so that their state does not rest on records alone. It reads only
 * metadata.
 */
public final class TableObserver implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TableObserver.class);
  private static final int THREADS = 4;
  private static final Duration ACTION_PATIENCE = Duration.ofSeconds(15);

  /**
   * A table as it was last seen.
   *
   * @param optedIn whether compact may rewrite it, by its property or else by the options
   * @param windows its maintenance windows
   */
  public record Observation(RewriteTrace trace, boolean optedIn, String windows) {
    /** Leaves out what every commit of a writer changes. */
    private List<Object> essence() {
      return List.of(trace.rewrites(), trace.revision(), trace.undoUnfinished(), optedIn, windows);
    }
  }

  private final Settings settings;
  private final LakeCatalog lake;
  private final ExecutorService threads =
      Executors.newFixedThreadPool(
          THREADS,
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("icepilot-observe-%d").build());
  private final Map<String, Optional<Observation>> observations = new ConcurrentHashMap<>();
  private final Map<String, Instant> lookedAt = new ConcurrentHashMap<>();
  private final Map<String, CompletableFuture<Void>> underWay = new HashMap<>();
  private final AtomicLong version = new AtomicLong();
  private volatile boolean paused;

  public TableObserver(Settings settings, LakeCatalog lake) {
    this.settings = settings;
    this.lake = lake;
  }

  /** Changes whenever something that was seen does. */
  long version() {
    return version.get();
  }

  Optional<Observation> of(String table) {
    return observations.getOrDefault(table, Optional.empty());
  }

  boolean isGone(String table) {
    return observations.containsKey(table) && of(table).isEmpty();
  }

  Instant lookedAt(String table) {
    return lookedAt.getOrDefault(table, Instant.EPOCH);
  }

  boolean isPaused() {
    return paused;
  }

  /**
   * Looks at a table anew, for an action that must not rest on an older look. It is empty if the
   * table is gone.
   */
  public Optional<RewriteTrace> observeNow(String table) {
    try {
      CompletableFuture.runAsync(() -> observe(table), threads)
          .get(ACTION_PATIENCE.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
      throw new IllegalStateException(e);
    } catch (TimeoutException e) {
      throw new CatalogUnavailableException("the catalog does not answer", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
    return of(table).map(Observation::trace);
  }

  private void observe(String table) {
    Instant started = Instant.now();
    Optional<Observation> seen =
        lake.table(TableIdentifier.parse(table)).map(found -> observation(table, found));
    boolean isPaused =
        new RewritePauseSwitch(lake.catalog(), settings.get(Options.SINK_NAMESPACE)).isOn();
    synchronized (this) {
      // A slow look must not replace a newer one.
      if (!started.isBefore(lookedAt(table))) {
        lookedAt.put(table, started);
        Optional<Observation> before = observations.put(table, seen);
        if (before == null
            || !before.map(Observation::essence).equals(seen.map(Observation::essence))
            || isPaused != paused) {
          paused = isPaused;
          version.incrementAndGet();
        }
      }
    }
  }

  /**
   * Looks at some tables, and waits at most so long. One that cannot be read stays as it was last
   * seen.
   */
  public void observe(Collection<String> tables, Duration patience) {
    try {
      CompletableFuture.allOf(tables.stream().map(this::start).toArray(CompletableFuture[]::new))
          .get(patience.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException | TimeoutException e) {
      LOG.debug("Could not look at all of {}", tables, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** A catalog that hangs gets one call for a table, however often it is asked for. */
  private synchronized CompletableFuture<Void> start(String table) {
    underWay.values().removeIf(CompletableFuture::isDone);
    return underWay.computeIfAbsent(
        table, unused -> CompletableFuture.runAsync(() -> attempt(table), threads));
  }

  private void attempt(String table) {
    Instant started = Instant.now();
    try {
      observe(table);
    } catch (RuntimeException e) {
      LOG.debug("Could not look at {}", table, e);
      lookedAt.merge(table, started, Comparators::max);
    }
  }

  private Observation observation(String name, Table table) {
    boolean listed = TablePatterns.matchesAny(settings.get(Options.COMPACT_TABLES), name);
    return new Observation(
        RewriteTrace.of(table),
        TableConsent.toCompact(table).orElse(listed),
        RewritePolicy.from(settings.tableOverrides().of(name, table.properties())).windows());
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}
