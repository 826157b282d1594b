package dev.icepilot.dashboard.view;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import com.google.common.collect.Comparators;
import com.google.common.collect.Streams;
import dev.icepilot.api.cost.PricePreset;
import dev.icepilot.api.message.TableHealth;
import dev.icepilot.api.message.TableStatus;
import dev.icepilot.api.message.WorkloadStatistics;
import dev.icepilot.dashboard.index.SinkRow;
import dev.icepilot.dashboard.index.TableHistory;
import dev.icepilot.dashboard.state.Rewrite;
import dev.icepilot.dashboard.state.TableState;
import dev.icepilot.lake.sink.SinkTable;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.data.GenericRecord;
import org.jspecify.annotations.Nullable;

/**
 * A table's line in the fleet. Figures by the day or month are null where its log is too short to
 * tell a pace.
 *
 * @param avoidableBytesPerDay what the best layout found would save, whether or not that pays
 * @param drift the kind of one within the window that no rewrite has followed
 * @param savedBytesPerDay by the rewrites since the workload last drifted or they were undone
 * @param reason the review's, or the cause of a failure
 * @param moneyPerMonth what that layout, and mending the findings, would save
 * @param hold the rule that holds its rewrite back
 * @param findings their codes, with spaces between
 */
public record TableRow(
    String table,
    String status,
    @Nullable Long avoidableBytesPerDay,
    @Nullable Double currentRowsShare,
    @Nullable Double predictedRowsShare,
    @Nullable Double paybackDays,
    @Nullable String drift,
    int rewrites,
    @Nullable Long savedBytesPerDay,
    long scans,
    @Nullable Long bytes,
    @Nullable Instant reviewed,
    String reason,
    @Nullable Double moneyPerMonth,
    @Nullable Double moneyPerScan,
    @Nullable Double savedMoneyPerMonth,
    String currency,
    @Nullable Double currentSeconds,
    @Nullable Double predictedSeconds,
    @Nullable Long logSeconds,
    @Nullable Double scansPerDay,
    @Nullable String hold,
    @Nullable String holdReason,
    @Nullable String findings) {

  /** Stands in for the review of a table that has none. */
  private static final SinkRow NO_REVIEW =
      new SinkRow(GenericRecord.create(SinkTable.RECOMMENDATIONS.schema()));

  static TableRow of(TableHistory table, TableState state, Duration window) {
    TableStatus status = state.status();
    TableStatus.Hold hold = status.hold();
    SinkRow review = table.review().map(TableHistory.StoredMessage::row).orElse(NO_REVIEW);
    boolean active = status.reviewed() != null && status.status() != TableStatus.Status.IDLE;
    boolean holds = active && !status.outdated();
    boolean advised = holds && review.text("action").equals("rewrite");
    Double pace = active ? review.scansPerDay() : null;
    Duration span = active ? review.span() : null;
    boolean daily =
        status.reviewed() != null && (span == null || WorkloadStatistics.tellsPace(span));
    String currency = review.text("currency").isEmpty() ? "USD" : review.text("currency");
    double perScan = holds ? Math.max(0, review.doubleOrZero("saving_money_per_scan")) : 0;
    List<Rewrite> inForce = inForce(table, state);
    long saved =
        inForce.stream()
            .mapToLong(rewrite -> Objects.requireNonNullElse(rewrite.savedBytesPerDay(), 0L))
            .sum();
    return new TableRow(
        table.name(),
        status.status().label(),
        daily
            ? Long.valueOf(holds ? Math.max(0, review.longValue("saving_bytes_per_day")) : 0)
            : null,
        status.outdated() ? null : review.doubleOrNull("current_rows_share"),
        advised ? review.doubleOrNull("predicted_rows_share") : null,
        advised && daily ? review.doubleOrNull("payback_days") : null,
        active ? drift(table, state, review.time().minus(window)) : null,
        status.rewrites(),
        daily ? Long.valueOf(saved) : null,
        review.longValue("scans"),
        bytes(table),
        status.reviewed(),
        status.status() == TableStatus.Status.FAILED ? failure(state) : review.text("reason"),
        moneyPerMonth(table, pace, perScan, currency),
        holds ? perScan : null,
        inForce.stream()
            .flatMap(rewrite -> Stream.ofNullable(rewrite.savedMoneyPerMonth()))
            .reduce(Double::sum)
            .orElse(null),
        currency,
        status.outdated() ? null : review.doubleOrNull("current_scan_seconds"),
        advised ? review.doubleOrNull("predicted_scan_seconds") : null,
        span == null ? null : span.toSeconds(),
        pace,
        hold == null ? null : hold.rule(),
        hold == null ? null : hold.reason() + " " + hold.next(),
        findings(table));
  }

  /**
   * Findings are priced in dollars. A rewrite would also mend those that slow scans, so the two are
   * not added.
   */
  private static @Nullable Double moneyPerMonth(
      TableHistory table, @Nullable Double pace, double perScan, String currency) {
    double scansPerDay = Objects.requireNonNullElse(pace, 0.0);
    Optional<TableHealth> health = table.health().filter(unused -> currency.equals("USD"));
    double storage = health.map(found -> found.monthlyDollars(0)).orElse(0.0);
    double monthly =
        Math.max(
            health.map(found -> found.monthlyDollars(scansPerDay)).orElse(0.0),
            storage + PricePreset.DAYS_IN_MONTH * scansPerDay * perScan);
    return pace != null || monthly > 0 ? monthly : null;
  }

  private static @Nullable Long bytes(TableHistory table) {
    return table
        .profile()
        .map(profile -> profile.row().longValue("table_bytes"))
        .or(
            () ->
                table.health().map(TableHealth::statistics).map(TableHealth.Statistics::dataBytes))
        .orElse(null);
  }

  private static @Nullable String findings(TableHistory table) {
    return Strings.emptyToNull(
        table.health().stream()
            .flatMap(health -> health.findings().stream())
            .map(finding -> finding.code().label())
            .collect(joining(" ")));
  }

  private static String failure(TableState state) {
    return Streams.findLast(state.rewrites().stream().filter(rewrite -> rewrite.is("failed")))
        .map(Rewrite::reason)
        .orElse("");
  }

  /** The rewrites whose savings still count. */
  private static List<Rewrite> inForce(TableHistory table, TableState state) {
    Instant since =
        Stream.concat(
                table.drifts().stream()
                    .filter(drift -> drift.kind().equals("workload"))
                    .map(TableHistory.Drift::time),
                state.rewrites().stream()
                    .filter(rewrite -> rewrite.isUndo() && rewrite.is("done"))
                    .map(Rewrite::time))
            .max(Comparator.naturalOrder())
            .orElse(Instant.EPOCH);
    return state.rewrites().stream()
        .filter(rewrite -> rewrite.isDone() && !rewrite.time().isBefore(since))
        .toList();
  }

  private static @Nullable String drift(TableHistory table, TableState state, Instant windowStart) {
    Instant since =
        state.rewrites().stream()
            .filter(Rewrite::isDone)
            .map(Rewrite::time)
            .reduce(windowStart, Comparators::max);
    return Streams.findLast(table.drifts().stream())
        .filter(drift -> drift.time().isAfter(since))
        .map(TableHistory.Drift::kind)
        .orElse(null);
  }
}
