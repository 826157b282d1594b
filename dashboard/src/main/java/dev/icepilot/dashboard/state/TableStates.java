package dev.icepilot.dashboard.state;

import com.google.common.collect.Comparators;
import dev.icepilot.api.message.TableStatus;
import dev.icepilot.api.options.Settings;
import dev.icepilot.dashboard.index.SinkIndex;
import dev.icepilot.dashboard.index.TableHistory;
import dev.icepilot.lake.LakeCatalog;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Collectors;

/** Gives every table's state, from the sink tables and from looks at the tables themselves. */
public final class TableStates implements AutoCloseable {
  /** How long a page waits for the catalog, and how long a look stays fresh. */
  private static final Duration MOMENT = Duration.ofSeconds(2);

  private static final Duration SWEEP_PATIENCE = Duration.ofSeconds(10);
  private static final int SWEPT = 20;

  private final Settings settings;
  private final SinkIndex index;
  private final TableObserver observer;

  public TableStates(Settings settings, SinkIndex index, LakeCatalog lake) {
    this.settings = settings;
    this.index = index;
    observer = new TableObserver(settings, lake);
  }

  /** Changes whenever a table's records, or what was seen of it, do. */
  public long version() {
    return index.health().version() + observer.version();
  }

  public TableObserver observer() {
    return observer;
  }

  /** Looks at a known table, and gives up if the catalog is slow. */
  public void look(String table) {
    if (index.read(contents -> contents.table(table).isPresent())) {
      observer.observe(List.of(table), MOMENT);
    }
  }

  /** The same, unless that has just been done. */
  public void glance(String table) {
    if (observer.lookedAt(table).isBefore(Instant.now().minus(MOMENT))) {
      look(table);
    }
  }

  /**
   * Looks at a few tables: some whose state a missing record would falsify, and some of the others
   * in turn.
   */
  public void sweep() {
    Map<Boolean, List<String>> unsettled =
        all((history, state) -> state).stream()
            .collect(
                Collectors.partitioningBy(
                    state ->
                        state.status().outdated()
                            || state.status().status() == TableStatus.Status.FAILED
                            || state.rewrites().stream().anyMatch(Rewrite::isOpen),
                    Collectors.mapping(state -> state.status().table(), Collectors.toList())));
    observer.observe(
        unsettled.values().stream()
            .flatMap(
                tables ->
                    tables.stream()
                        .collect(Comparators.least(SWEPT, Comparator.comparing(observer::lookedAt)))
                        .stream())
            .toList(),
        SWEEP_PATIENCE);
  }

  /** Applies a function to a table's history and state. It must not keep the history. */
  public <T> Optional<T> of(String table, BiFunction<TableHistory, TableState, T> function) {
    return index.read(
        contents ->
            contents
                .table(table)
                .filter(this::isShown)
                .map(history -> function.apply(history, state(history, fleet(contents)))));
  }

  public <T> List<T> all(BiFunction<TableHistory, TableState, T> function) {
    return index.read(
        contents -> {
          TableStatusBuilder.Fleet fleet = fleet(contents);
          return contents.tables().stream()
              .filter(this::isShown)
              .map(history -> function.apply(history, state(history, fleet)))
              .toList();
        });
  }

  private TableStatusBuilder.Fleet fleet(SinkIndex.Contents contents) {
    return TableStatusBuilder.Fleet.of(settings, contents.newestReview(), observer.isPaused());
  }

  private TableState state(TableHistory history, TableStatusBuilder.Fleet fleet) {
    return new TableStatusBuilder(history, observer.of(history.name()).orElse(null), fleet).build();
  }

  private boolean isShown(TableHistory history) {
    return history.review().isPresent()
        || (history.health().isPresent() && !observer.isGone(history.name()));
  }

  @Override
  public void close() {
    observer.close();
  }
}
