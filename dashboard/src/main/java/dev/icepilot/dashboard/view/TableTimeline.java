package dev.icepilot.dashboard.view;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.primitives.Doubles;
import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.message.TableStatus;
import dev.icepilot.dashboard.index.SinkRow;
import dev.icepilot.dashboard.index.TableHistory;
import dev.icepilot.dashboard.state.Rewrite;
import dev.icepilot.dashboard.state.TableState;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One table over time.
 *
 * @param times of the windows for which {@code filters} have a share each
 * @param events the newest first
 */
public record TableTimeline(
    String table,
    TableStatus state,
    List<Review> reviews,
    List<Instant> times,
    List<FilteredColumn> filters,
    List<Event> events) {
  private static final int COLUMNS = 8;

  /** The share of rows read: measured on the files, and predicted if a rewrite was advised. */
  record Review(Instant time, double currentRowsShare, @Nullable Double predictedRowsShare) {}

  record FilteredColumn(String column, List<Double> shares) {}

  /**
   * Something that happened.
   *
   * @param type {@code drift}, {@code decision}, {@code request}, {@code rewrite} or {@code undo}
   * @param kind the drift's kind, the action, or how the rewrite ended
   */
  public record Event(
      Instant time,
      String type,
      String kind,
      @Nullable String summary,
      @Nullable String reason,
      @Nullable String layout,
      @Nullable Double predictedGain,
      @Nullable Double realisedGain,
      @Nullable String approvedBy) {

    static Event ofLayout(
        Instant time, String type, String kind, @Nullable String reason, @Nullable String layout) {
      return new Event(time, type, kind, null, reason, layout, null, null, null);
    }
  }

  public static TableTimeline of(TableHistory table, TableState state) {
    List<Review> reviews = new ArrayList<>();
    for (Map.Entry<Instant, TableHistory.ReviewPoint> entry : table.points().entrySet()) {
      TableHistory.ReviewPoint point = entry.getValue();
      Double predicted =
          Float.isNaN(point.predicted()) ? null : HumanReadable.rounded(point.predicted());
      reviews.add(new Review(entry.getKey(), HumanReadable.rounded(point.current()), predicted));
    }
    return new TableTimeline(
        table.name(),
        state.status(),
        reviews,
        List.copyOf(table.filterShares().keySet()),
        filters(List.copyOf(table.filterShares().values())),
        events(table, state));
  }

  /** The columns that were ever filtered on most. */
  private static List<FilteredColumn> filters(List<TableHistory.FilterShares> filterShares) {
    Map<String, double[]> shares = new TreeMap<>();
    for (int at = 0; at < filterShares.size(); at++) {
      TableHistory.FilterShares window = filterShares.get(at);
      for (int i = 0; i < window.columns().length; i++) {
        shares.computeIfAbsent(window.columns()[i], unused -> new double[filterShares.size()])[at] =
            HumanReadable.rounded(window.shares()[i]);
      }
    }
    return shares.entrySet().stream()
        .sorted(Comparator.comparingDouble(entry -> -Doubles.max(entry.getValue())))
        .limit(COLUMNS)
        .map(entry -> new FilteredColumn(entry.getKey(), Doubles.asList(entry.getValue())))
        .toList();
  }

  private static List<Event> events(TableHistory table, TableState state) {
    List<Event> events = new ArrayList<>();
    for (TableHistory.Drift drift : table.drifts()) {
      events.add(
          new Event(
              drift.time(), "drift", drift.kind(), drift.summary(), null, null, null, null, null));
    }
    SinkRow review = table.review().map(TableHistory.StoredMessage::row).orElse(null);
    List<TableHistory.Decision> decisions = table.decisions();
    for (TableHistory.Decision made : decisions) {
      // A keep's reason counts scans or days, so the one that still holds is given as it reads now.
      boolean stands =
          review != null
              && made.action().equals("keep")
              && made.equals(Iterables.getLast(decisions));
      events.add(
          Event.ofLayout(
              made.time(),
              "decision",
              made.action(),
              stands ? requireNonNull(review).text("reason") : made.reason(),
              made.layout()));
    }
    for (Rewrite rewrite : state.rewrites()) {
      boolean waits = rewrite.isPending() || rewrite.is("replaced");
      if (waits || (rewrite.requested() != null && rewrite.approvedBy() == null)) {
        Instant time = Objects.requireNonNullElse(rewrite.requested(), rewrite.time());
        events.add(
            Event.ofLayout(
                time, "request", waits ? rewrite.state() : "sent", null, rewrite.layout()));
      }
      if (!waits) {
        events.add(
            new Event(
                rewrite.time(),
                rewrite.kind(),
                rewrite.state(),
                null,
                rewrite.reason(),
                rewrite.layout(),
                rewrite.predictedGain(),
                rewrite.realisedGain(),
                rewrite.approvedBy()));
      }
    }
    events.sort(Comparator.comparing(Event::time));
    return Lists.reverse(events);
  }
}
