package dev.icepilot.cli.text;

import static dev.icepilot.api.HumanReadable.bytes;
import static dev.icepilot.api.HumanReadable.count;
import static dev.icepilot.api.HumanReadable.percent;
import static dev.icepilot.cli.text.MessageFormatter.field;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.icepilot.advisor.explain.AdviceExplanation;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.message.RepartitionOffer;
import dev.icepilot.api.message.RequestStatus;
import dev.icepilot.api.message.TableAnalysis;
import dev.icepilot.api.message.WorkloadStatistics;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;

/** Formats a recommendation for a terminal: first in plain words, and then the details. */
final class AdviceFormatter {
  private static final int COLUMNS_SHOWN = 6;
  private static final int SLOWER_SHOWN = 3;
  private static final double MIN_FIX_SHARE = 0.05;

  private AdviceFormatter() {}

  /** A recommendation in one line, for when it repeats the one before. */
  static String brief(Recommendation advice) {
    String conclusion =
        isRewrite(advice)
            ? "same advice, %s -> %s of rows"
                .formatted(
                    percent(advice.current().rowsShare()), percent(advice.predicted().rowsShare()))
            : "keep: " + advice.reason();
    String scans = count(advice.evidence().workload().scans(), "scan");
    return "%s at %s: %s (%s)".formatted(advice.table(), time(advice), conclusion, scans);
  }

  private static void repartition(Recommendation advice, List<String> lines) {
    RepartitionOffer offer = advice.repartition();
    if (offer == null) {
      if (advice.specDependents() != null) {
        String dependents = String.join(" ", advice.specDependents());
        field(lines, "partitions", "The partition spec must stay. " + dependents);
      }
      return;
    }
    field(
        lines,
        "optional",
        "In place of that, the partition spec could change: " + offer.layout().describe());
    field(lines, "", reading(offer.predicted(), "would read"));
    field(lines, "", DecisionFormatter.furtherGain(offer, advice));
    field(lines, "its risk", offer.risk());
    field(lines, "", "Only \"icepilot apply --repartition\" takes this offer.");
  }

  static List<String> of(Recommendation advice) {
    List<String> lines = new ArrayList<>();
    lines.add(
        advice.table() + " at " + time(advice) + (isRewrite(advice) ? ": REWRITE" : ": KEEP"));
    AdviceExplanation explanation = AdviceExplanation.of(advice);
    field(lines, "advice", explanation.opening());
    if (explanation.slower() != null && explanation.writers() != null) {
      field(lines, "slower", explanation.slower());
      field(lines, "writers", explanation.writers());
    }
    advice.warnings().forEach(warning -> field(lines, "warning", warning));
    field(lines, "basis", explanation.basis());
    repartition(advice, lines);
    lines.add("");
    details(advice, lines);
    queries(advice, lines);
    slower(advice.evidence(), lines);
    lines.add("");
    return lines;
  }

  private static void details(Recommendation advice, List<String> lines) {
    field(lines, "today", advice.currentLayout().describe());
    field(lines, "", reading(advice.current(), "reads"));
    if (isRewrite(advice)) {
      field(lines, "proposed", advice.layout().describe());
      field(lines, "", reading(advice.predicted(), "would read"));
      if (advice.interval() != null) {
        String range =
            percent(advice.interval().low()) + " to " + percent(advice.interval().high());
        field(lines, "", "over more scans like these, likely " + range + " of rows");
      }
    }
    if (isRewrite(advice)) {
      field(lines, "gain", advice.reason());
    }
    if (advice.bills() != null) {
      field(lines, "money", DecisionFormatter.of(advice.bills()));
    }
    if (advice.evidence().calibration() != null) {
      advice
          .evidence()
          .calibration()
          .forEach((engine, factors) -> field(lines, "log", DecisionFormatter.of(engine, factors)));
    }
    if (advice.payback() != null && advice.payback().savingBytesPerScan() > 0) {
      field(
          lines, "a rewrite", DecisionFormatter.of(advice.payback(), advice.evidence().workload()));
    }
    if (advice.lastRequest() != null && advice.lastRequest().state() != RequestStatus.State.OPEN) {
      field(lines, "request", DecisionFormatter.of(advice.lastRequest()));
    }
    WorkloadStatistics workload = advice.evidence().workload();
    String filters =
        workload.columns().stream()
            .limit(COLUMNS_SHOWN)
            .map(
                use ->
                    use.column() + " " + Math.round(100.0 * use.scans() / workload.scans()) + "%")
            .collect(joining(", "));
    String filtering =
        filters.isEmpty() ? "none with a filter that can prune" : "filtering on " + filters;
    field(lines, "workload", count(workload.scans(), "scan") + ", " + filtering);
    Recommendation.Alternative next =
        Iterables.get(advice.shortlist(), isRewrite(advice) ? 1 : 0, null);
    if (next != null) {
      String rows = percent(next.predicted().rowsShare()) + " of rows";
      String label = isRewrite(advice) ? "runner-up" : "best found";
      field(lines, label, next.layout().describe() + ": " + rows);
    }
    if (advice.evidence().analysis() != null) {
      hints(advice.evidence().analysis(), lines);
    }
    if (advice.evidence().fixes() != null) {
      advice.evidence().fixes().stream()
          .filter(
              fix -> Objects.requireNonNullElse(fix.maxSaving(), fix.scansShare()) >= MIN_FIX_SHARE)
          .limit(2)
          .forEach(fix -> field(lines, "to fix", describe(fix)));
    }
    if (isRewrite(advice) && advice.newTable() == null) {
      field(lines, "next", "\"icepilot apply\" carries out the output of --json");
    }
    if (advice.newTable() != null) {
      field(lines, "next", "\"icepilot export\" turns the output of --json into a CREATE TABLE");
    }
  }

  private static String describe(Recommendation.QueryFix fix) {
    Double saving = fix.maxSaving();
    return "no layout can serve %s (%s of scans, as in %s)%s%s"
        .formatted(
            fix.condition(),
            percent(fix.scansShare()),
            fix.queryId(),
            MessageFormatter.why(fix.reason(), fix.rewrite()),
            saving == null || saving == 0 ? "" : "; that could save up to " + percent(saving));
  }

  private static void queries(Recommendation advice, List<String> lines) {
    lines.add(
        isRewrite(advice)
            ? "  the queries that gain most (share of scans; rows read today -> proposed)"
            : "  the queries that read most (share of scans; rows read)");
    for (Recommendation.QueryGroup group : advice.evidence().queries()) {
      String after =
          isRewrite(advice) ? " -> %6s".formatted(percent(group.predictedRowsShare())) : "";
      lines.add(
          "    %6s   %6s%s   mean of those like %s"
              .formatted(
                  percent(group.scansShare()),
                  percent(group.currentRowsShare()),
                  after,
                  group.queryId()));
      String filter =
          Ascii.truncate(
              Objects.requireNonNullElse(group.pattern(), group.filter()),
              2 * MessageFormatter.TEXT_WIDTH - 20,
              "...");
      field(lines, "", filter.equals("true") ? MessageFormatter.NO_FILTER : filter);
    }
  }

  private static void hints(TableAnalysis analysis, List<String> lines) {
    Function<Function<TableAnalysis.ColumnProfile, TableAnalysis.Hint>, String> strong =
        hint ->
            analysis.columns().stream()
                .filter(column -> hint.apply(column) == TableAnalysis.Hint.STRONG)
                .limit(COLUMNS_SHOWN)
                .map(TableAnalysis.ColumnProfile::column)
                .collect(joining(", "));
    String hints =
        Stream.of(
                "to partition by: " + strong.apply(TableAnalysis.ColumnProfile::partitionHint),
                "to order by: " + strong.apply(TableAnalysis.ColumnProfile::orderingHint))
            .filter(text -> !text.endsWith(" "))
            .collect(joining("; "));
    if (!hints.isEmpty()) {
      field(lines, "hints", hints);
    }
    if (!analysis.correlatedGroups().isEmpty()) {
      List<String> groups =
          Lists.transform(analysis.correlatedGroups(), group -> String.join(", ", group));
      field(lines, "correlated", String.join("; ", groups));
    }
  }

  private static void slower(Recommendation.Evidence evidence, List<String> lines) {
    if (!evidence.slower().isEmpty()) {
      lines.add(
          "  "
              + percent(evidence.slowerShare())
              + " of scans would get more than 10% slower; the worst of each pattern (time; rows read)");
    }
    for (Recommendation.SlowerQuery query : Iterables.limit(evidence.slower(), SLOWER_SHOWN)) {
      lines.add(
          String.format(
              Locale.ROOT,
              "    %5.1fx   %6s -> %6s   %s",
              query.factor(),
              percent(query.currentRowsShare()),
              percent(query.predictedRowsShare()),
              query.queryId()));
      field(lines, "", Ascii.truncate(query.filter(), MessageFormatter.TEXT_WIDTH, "..."));
    }
  }

  private static String reading(Recommendation.Reading reading, String verb) {
    String cost =
        reading.scanSeconds() == null || reading.requests() == null
            ? "costs " + bytes(reading.costBytes())
            : String.format(
                Locale.ROOT,
                "takes %.2f s of task time, with %s",
                reading.scanSeconds(),
                count(Math.round(reading.requests()), "request"));
    return "a scan %s %s of rows and %s (%s, %s)"
        .formatted(
            verb,
            percent(reading.rowsShare()),
            cost,
            count(reading.files(), "file"),
            count(reading.rowGroups(), "row group"));
  }

  private static boolean isRewrite(Recommendation advice) {
    return advice.action() == Recommendation.Action.REWRITE;
  }

  private static Instant time(Recommendation advice) {
    return advice.time().truncatedTo(ChronoUnit.SECONDS);
  }
}
