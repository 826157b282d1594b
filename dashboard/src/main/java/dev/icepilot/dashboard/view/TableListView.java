package dev.icepilot.dashboard.view;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableMap;
import dev.icepilot.api.message.LogSummary;
import dev.icepilot.api.message.TableStatus;
import dev.icepilot.dashboard.state.Rewrite;
import dev.icepilot.dashboard.state.TableStates;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All tables at one moment, to be searched, sorted and paged. */
public final class TableListView {
  private static final int RECENT_REWRITES = 8;
  private static final int MAX_PAGE = 10_000;

  /**
   * The sums over all tables. Those by the day or month are null if no table's log tells a pace.
   *
   * @param withoutPace the tables with a saving whose log is too short for that
   * @param logSeconds the longest log that any review rests on
   */
  record Totals(
      int tables,
      long advised,
      long drifted,
      long withFindings,
      long failed,
      long pendingRewrites,
      long finishedRewrites,
      @Nullable Long avoidableBytesPerDay,
      @Nullable Long savedBytesPerDay,
      @Nullable Double moneyPerMonth,
      @Nullable Double savedMoneyPerMonth,
      String currency,
      long withoutPace,
      long scans,
      @Nullable Long logSeconds,
      @Nullable Double scansPerDay,
      @Nullable Instant reviewed) {}

  /** Which lines are wanted. An empty text or status matches all. */
  public record Query(
      String text, String status, String sort, boolean descending, int offset, int limit) {
    public static Query of(RequestParameters params, int defaultLimit) {
      String sort = params.oneOf("sort", ORDERS.keySet(), "avoidable_bytes_per_day");
      String defaultOrder = sort.equals("table") ? "asc" : "desc";
      List<String> filters =
          Stream.concat(
                  Arrays.stream(TableStatus.Status.values()).map(TableStatus.Status::label),
                  Stream.of("drifted", "findings"))
              .toList();
      return new Query(
          params.text("q", ""),
          params.oneOf("status", filters, ""),
          sort,
          params.oneOf("order", List.of("asc", "desc"), defaultOrder).equals("desc"),
          (int) params.longValue("offset", 0, Integer.MAX_VALUE),
          (int) params.longValue("limit", defaultLimit, Math.max(defaultLimit, MAX_PAGE)));
    }
  }

  /** The answer to a query. */
  public record Page(
      Totals totals,
      @Nullable LogSummary log,
      List<Rewrite> rewrites,
      int matching,
      List<TableRow> tables) {}

  private static final Map<String, Comparator<TableRow>> ORDERS =
      ImmutableMap.<String, Comparator<TableRow>>builder()
          .put("table", Comparator.comparing(TableRow::table, String.CASE_INSENSITIVE_ORDER))
          .put("status", Comparator.comparing(TableRow::status))
          .put(
              "money_per_month",
              by(TableRow::moneyPerMonth)
                  .thenComparingDouble(line -> number(line.moneyPerScan()) * (double) line.scans())
                  .thenComparing(line -> line.findings() != null))
          .put("avoidable_bytes_per_day", by(TableRow::avoidableBytesPerDay))
          .put("current_seconds", by(TableRow::currentSeconds))
          .put("current_rows_share", by(TableRow::currentRowsShare))
          .put("drift", Comparator.comparing(line -> Strings.nullToEmpty(line.drift())))
          .put("saved_bytes_per_day", by(TableRow::savedBytesPerDay))
          .put("scans", by(TableRow::scans))
          .put("bytes", by(TableRow::bytes))
          .put(
              "reviewed",
              Comparator.comparing(
                  line -> Objects.requireNonNullElse(line.reviewed(), Instant.EPOCH)))
          .buildOrThrow();

  private final List<TableRow> lines;
  private final Totals totals;
  private final @Nullable LogSummary log;
  private final List<Rewrite> recent;

  public TableListView(TableStates states, @Nullable LogSummary log, Duration window) {
    List<Rewrite> all = new ArrayList<>();
    lines =
        states.all(
            (history, state) -> {
              all.addAll(state.rewrites());
              return TableRow.of(history, state, window);
            });
    this.log = log;
    // Tables can have prices of their own, and amounts in two currencies cannot be added.
    String currency =
        lines.stream()
            .filter(line -> line.reviewed() != null)
            .max(by(TableRow::moneyPerMonth))
            .map(TableRow::currency)
            .orElse("USD");
    totals =
        new Totals(
            lines.size(),
            count(line -> line.predictedRowsShare() != null),
            count(line -> line.drift() != null),
            count(line -> line.findings() != null),
            count(line -> line.status().equals("failed")),
            all.stream().filter(Rewrite::isPending).count(),
            all.stream().filter(Rewrite::isDone).count(),
            known(TableRow::avoidableBytesPerDay).reduce(Long::sum).orElse(null),
            known(TableRow::savedBytesPerDay).reduce(Long::sum).orElse(null),
            known(line -> line.currency().equals(currency) ? line.moneyPerMonth() : null)
                .reduce(Double::sum)
                .orElse(null),
            known(line -> line.currency().equals(currency) ? line.savedMoneyPerMonth() : null)
                .reduce(Double::sum)
                .orElse(null),
            currency,
            count(line -> line.scansPerDay() == null && number(line.moneyPerScan()) > 0),
            lines.stream().mapToLong(TableRow::scans).sum(),
            known(TableRow::logSeconds).max(Comparator.naturalOrder()).orElse(null),
            known(TableRow::scansPerDay).reduce(Double::sum).orElse(null),
            known(TableRow::reviewed).max(Comparator.naturalOrder()).orElse(null));
    recent =
        all.stream()
            .filter(rewrite -> !rewrite.is("replaced"))
            .collect(Comparators.greatest(RECENT_REWRITES, Comparator.comparing(Rewrite::time)));
  }

  private long count(Predicate<TableRow> wanted) {
    return lines.stream().filter(wanted).count();
  }

  private <T> Stream<T> known(Function<TableRow, @Nullable T> figure) {
    return lines.stream().flatMap(line -> Stream.ofNullable(figure.apply(line)));
  }

  private static Comparator<TableRow> by(Function<TableRow, @Nullable Number> figure) {
    return Comparator.comparingDouble(line -> number(figure.apply(line)));
  }

  private static double number(@Nullable Number figure) {
    return figure == null ? 0 : figure.doubleValue();
  }

  public Page page(Query query) {
    List<String> words =
        Splitter.on(' ').omitEmptyStrings().splitToList(query.text.toLowerCase(Locale.ROOT));
    Comparator<TableRow> order = requireNonNull(ORDERS.get(query.sort));
    List<TableRow> matching =
        lines.stream()
            .filter(
                line -> words.stream().allMatch(line.table().toLowerCase(Locale.ROOT)::contains))
            .filter(
                line ->
                    switch (query.status) {
                      case "" -> true;
                      case "drifted" -> line.drift() != null;
                      case "findings" -> line.findings() != null;
                      case "rewrite" -> line.predictedRowsShare() != null;
                      default -> line.status().equals(query.status);
                    })
            .sorted((query.descending ? order.reversed() : order).thenComparing(TableRow::table))
            .toList();
    return new Page(
        totals,
        log,
        recent,
        matching.size(),
        matching.stream().skip(query.offset).limit(query.limit).toList());
  }
}
