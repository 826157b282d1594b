package dev.icepilot.dashboard.index;

import com.google.common.collect.Comparators;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.SetMultimap;
import dev.icepilot.api.ErrorMessages;
import dev.icepilot.api.ProgressListener;
import dev.icepilot.api.message.LogSummary;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.api.message.SerializedMessage;
import dev.icepilot.lake.sink.SinkTable;
import dev.icepilot.lake.sink.SinkTableClient;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Indexes the sink tables in memory. It reads each data file's flat columns once, and rebuilds the
 * index when a file has gone.
 */
public final class SinkIndex {
  private static final Duration LOG_PERIOD = Duration.ofDays(1);

  /** All that has been read. */
  public static final class Contents {
    private final Map<String, TableHistory> tables = new HashMap<>();
    private final NavigableMap<Instant, LogSummary> logByHour = new TreeMap<>();
    private final SetMultimap<SinkTable, String> files = HashMultimap.create();
    private Instant newestReview = Instant.EPOCH;

    public Instant newestReview() {
      return newestReview;
    }

    public Collection<TableHistory> tables() {
      return tables.values();
    }

    public Optional<TableHistory> table(String name) {
      return Optional.ofNullable(tables.get(name));
    }

    /** Sums the log summaries of the day up to the newest one. */
    public Optional<LogSummary> log() {
      return logByHour.values().stream().reduce(LogSummary::plus);
    }

    private void add(
        SinkTable sink, SinkRow row, SinkTableClient.@Nullable DataSlice slice, boolean masked) {
      if (sink.equals(SinkTable.RECOMMENDATIONS)) {
        newestReview = Comparators.max(newestReview, row.time());
      }
      if (sink.equals(SinkTable.LOG)) {
        logByHour.merge(
            row.time().truncatedTo(ChronoUnit.HOURS),
            (LogSummary) MessageJson.readChecked(row.text("message")),
            LogSummary::plus);
        logByHour.headMap(logByHour.lastKey().minus(LOG_PERIOD), true).clear();
      } else {
        tables
            .computeIfAbsent(row.text("table_name"), name -> new TableHistory(name, masked))
            .add(sink, new TableHistory.StoredMessage(row, slice));
      }
    }
  }

  /**
   * How the last refresh went.
   *
   * @param version changes whenever the contents do
   * @param written the newest commit to any of them
   * @param problem why some of their rows are missing
   */
  public record Health(
      long version, boolean exists, @Nullable Instant written, @Nullable String problem) {}

  private record Listing(
      long snapshotId, Instant committed, List<SinkTableClient.DataSlice> slices) {}

  private final SinkTableClient store;
  private final boolean masked;
  private final Object refreshing = new Object();
  private final Map<SinkTable, Listing> listings = new HashMap<>();
  private Contents contents = new Contents();
  private volatile Health health = new Health(System.currentTimeMillis(), false, null, null);

  private volatile Instant refreshed = Instant.now();

  /** If {@code masked}, it keeps drift events without their values. */
  public SinkIndex(SinkTableClient store, boolean masked) {
    this.store = store;
    this.masked = masked;
  }

  public Health health() {
    return health;
  }

  /** When the last refresh ended. */
  public Instant refreshed() {
    return refreshed;
  }

  /** The function must not keep what it is given. */
  public synchronized <T> T read(Function<Contents, T> function) {
    return function.apply(contents);
  }

  /** Takes in a message that may not be in its sink table yet. Taking it twice changes nothing. */
  synchronized void add(SinkTable sink, SerializedMessage message) {
    sink.records(message, sink.schema())
        .forEach(record -> contents.add(sink, new SinkRow(record), null, masked));
    health = new Health(health.version + 1, health.exists, health.written, health.problem);
  }

  /** Reads the new files. One that fails is reported and retried next time; the rest are read. */
  public void refresh(ProgressListener progress) {
    synchronized (refreshing) {
      List<String> problems = new ArrayList<>();
      SinkTable.ALL.forEach(sink -> attempt(sink, () -> list(sink), problems));
      Contents current = read(Function.identity());
      boolean rebuild = SinkTable.ALL.stream().anyMatch(sink -> hasLostFiles(sink, current));
      Contents target = rebuild ? new Contents() : current;
      int known = target.files.size();
      for (SinkTable sink : SinkTable.ALL) {
        for (SinkTableClient.DataSlice slice : slices(sink)) {
          if (!target.files.containsEntry(sink, slice.identity())) {
            int number = target.files.get(sink).size() + 1;
            progress.report(
                "reading %s, file %s of %s".formatted(sink.name(), number, slices(sink).size()));
            attempt(sink, () -> load(sink, slice, target), problems);
          }
        }
      }
      synchronized (this) {
        contents = target;
        refreshed = Instant.now();
        health =
            new Health(
                health.version + (rebuild || target.files.size() > known ? 1 : 0),
                !listings.isEmpty(),
                listings.values().stream()
                    .filter(listing -> listing.snapshotId != 0)
                    .map(Listing::committed)
                    .max(Comparator.naturalOrder())
                    .orElse(null),
                problems.stream().findFirst().orElse(null));
      }
    }
  }

  private boolean hasLostFiles(SinkTable sink, Contents read) {
    List<String> listed = Lists.transform(slices(sink), SinkTableClient.DataSlice::identity);
    return !Set.copyOf(listed).containsAll(read.files.get(sink));
  }

  private static void attempt(SinkTable sink, Runnable step, List<String> problems) {
    try {
      step.run();
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(SinkIndex.class).debug("Cannot read {}", sink.name(), e);
      problems.add("cannot read the sink table " + sink.name() + ": " + ErrorMessages.describe(e));
    }
  }

  private List<SinkTableClient.DataSlice> slices(SinkTable sink) {
    return Optional.ofNullable(listings.get(sink)).map(Listing::slices).orElse(List.of());
  }

  private void list(SinkTable sink) {
    Table table = store.find(sink).orElse(null);
    if (table == null) {
      listings.remove(sink);
      return;
    }
    Snapshot snapshot = table.currentSnapshot();
    Listing last = listings.get(sink);
    if (snapshot == null) {
      listings.put(sink, new Listing(0, Instant.EPOCH, List.of()));
    } else if (last == null || last.snapshotId != snapshot.snapshotId()) {
      Instant committed = Instant.ofEpochMilli(snapshot.timestampMillis());
      listings.put(
          sink, new Listing(snapshot.snapshotId(), committed, SinkTableClient.slices(table)));
    }
  }

  /** A file that fails half way is read again, so the log's rows are added only at its end. */
  private void load(SinkTable sink, SinkTableClient.DataSlice slice, Contents target) {
    boolean isLog = sink.equals(SinkTable.LOG);
    List<String> columns = new ArrayList<>(Lists.transform(sink.fields(), SinkTable.Field::name));
    if (!isLog && !sink.equals(SinkTable.DRIFT) && !sink.equals(SinkTable.HEALTH)) {
      columns.remove("message");
    }
    List<SinkRow> held = new ArrayList<>();
    Consumer<SinkRow> add =
        row -> {
          synchronized (this) {
            target.add(sink, row, slice, masked);
          }
        };
    Consumer<SinkRow> rows = isLog ? held::add : add;
    slice.read(columns, Expressions.alwaysTrue(), record -> rows.accept(new SinkRow(record)));
    target.files.put(sink, slice.identity());
    held.forEach(add);
  }
}
