package dev.icepilot.advisor.explain;

import static dev.icepilot.api.HumanReadable.count;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Range;
import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.cost.Payback;
import dev.icepilot.api.cost.PricePreset;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.message.WorkloadStatistics;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;

/**
 * The advice for a catalog on one page, in the words of both the terminal and the report.
 *
 * @param headings of the columns
 * @param rows a table to rewrite in each, the one that saves most money first; then the totals
 * @param basis what the figures rest on, in sentences
 */
public record CatalogSummary(
    String headline, List<String> headings, List<List<String>> rows, List<String> basis) {

  private static final Duration WEEK = Duration.ofDays(7);

  /** One table's savings over the scans of the period. */
  private record Line(Recommendation advice, Payback.Savings savings, double scans) {
    double money() {
      return scans * savings.moneyPerScan();
    }

    double seconds() {
      return scans * savings.secondsPerScan();
    }

    Payback payback() {
      return requireNonNull(advice.payback());
    }
  }

  /**
   * Sums up the advice for the tables that a log reads.
   *
   * @param log from its first query to its last, in milliseconds; empty if it has no times
   */
  public static CatalogSummary of(
      List<Recommendation> advice, long queries, Optional<Range<Long>> log) {
    Duration span =
        log.map(times -> Duration.ofMillis(times.upperEndpoint() - times.lowerEndpoint()))
            .orElse(Duration.ZERO);
    boolean monthly = WorkloadStatistics.tellsPace(span);
    List<Line> lines = new ArrayList<>();
    for (Recommendation one : advice) {
      Payback.Savings savings = one.payback() == null ? null : one.payback().savings();
      if (savings != null && one.action() == Recommendation.Action.REWRITE) {
        Double daily = requireNonNull(one.payback()).scansPerDay();
        lines.add(
            new Line(
                one,
                savings,
                monthly && daily != null
                    ? PricePreset.DAYS_IN_MONTH * daily
                    : (double) one.evidence().workload().scans()));
      }
    }
    lines.sort(
        Comparator.comparingDouble(Line::money).thenComparingDouble(Line::seconds).reversed());

    List<String> basis = new ArrayList<>(List.of(describeLog(queries, log, span, monthly)));
    if (lines.isEmpty()) {
      return new CatalogSummary(
          "No rewrite is advised for the %s that the log reads."
              .formatted(count(advice.size(), "table")),
          List.of(),
          List.of(),
          basis);
    }
    basis.add(
        "Times are predicted, and summed over a query's tasks. "
            + (lines.stream().anyMatch(line -> line.savings.atListPrices())
                ? "Money is at $0.05 per core-hour, and S3's price for requests; if you pay by the byte, set price.scan."
                : "Money is at your price.scan."));
    String period = monthly ? "a month" : "for each run of the log's queries";
    String headline =
        String.format(
            Locale.ROOT,
            "Rewriting %,d of %s would save %s and %s of query time %s, and cost %s once.",
            lines.size(),
            count(advice.size(), "table"),
            money(lines, Line::money),
            time(lines, Line::seconds),
            period,
            money(lines, line -> line.savings.rewriteMoney()));
    List<List<String>> rows = new ArrayList<>();
    for (Line line : lines) {
      Double days = line.payback().paybackDays();
      rows.add(
          row(
              line.advice.table(),
              List.of(line),
              !monthly || days == null
                  ? ""
                  : line.money() > 0 ? HumanReadable.days(days) : "never"));
    }
    rows.add(row("Total", lines, ""));
    String per = monthly ? " a month" : " a run";
    return new CatalogSummary(
        headline,
        List.of(
            "Table",
            "Saves" + per,
            "Query time" + per,
            "Rewrites",
            "Rewrite costs",
            monthly ? "Pays back in" : ""),
        rows,
        basis);
  }

  private static List<String> row(String name, List<Line> lines, String payback) {
    return List.of(
        name,
        money(lines, Line::money),
        time(lines, Line::seconds),
        HumanReadable.bytes(lines.stream().mapToLong(line -> line.payback().rewriteBytes()).sum()),
        money(lines, line -> line.savings.rewriteMoney())
            + ", "
            + time(lines, line -> line.savings.rewriteSeconds()),
        payback);
  }

  /** Tables may be priced in different currencies, which are not added up. */
  private static String money(List<Line> lines, ToDoubleFunction<Line> amount) {
    Map<String, Double> sums = new TreeMap<>();
    lines.forEach(
        line -> sums.merge(line.savings.currency(), amount.applyAsDouble(line), Double::sum));
    return sums.entrySet().stream()
        .map(sum -> HumanReadable.money(sum.getValue(), sum.getKey()))
        .collect(joining(" + "));
  }

  private static String time(List<Line> lines, ToDoubleFunction<Line> seconds) {
    return HumanReadable.taskTime(lines.stream().mapToDouble(seconds).sum());
  }

  private static String describeLog(
      long queries, Optional<Range<Long>> log, Duration span, boolean monthly) {
    String restsOn = "This rests on " + count(queries, "query");
    if (log.isEmpty()) {
      return restsOn + " without times, so it gives no figure for a month.";
    }
    restsOn +=
        " over %s, from %s to %s"
            .formatted(
                HumanReadable.seconds((double) span.toSeconds()),
                instant(log.get().lowerEndpoint()),
                instant(log.get().upperEndpoint()));
    if (!monthly) {
      return restsOn + ". That is too short for a figure for a month.";
    }
    return restsOn
        + (span.compareTo(WEEK.minusDays(1)) < 0
            ? ". A month is taken to go on at that pace, which a log of a whole week would tell better."
            : ".");
  }

  private static Instant instant(long millis) {
    return Instant.ofEpochMilli(millis).truncatedTo(ChronoUnit.SECONDS);
  }
}
