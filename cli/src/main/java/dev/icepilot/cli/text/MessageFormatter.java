package dev.icepilot.cli.text;

import static dev.icepilot.api.HumanReadable.bytes;
import static dev.icepilot.api.HumanReadable.count;
import static dev.icepilot.api.HumanReadable.percent;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.icepilot.api.message.BacktestResult;
import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.message.DeadLetter;
import dev.icepilot.api.message.DoctorCheck;
import dev.icepilot.api.message.DriftEvent;
import dev.icepilot.api.message.ExportedScript;
import dev.icepilot.api.message.ExtractedScanMessage;
import dev.icepilot.api.message.LogSendResult;
import dev.icepilot.api.message.Message;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.message.RepartitionOffer;
import dev.icepilot.api.message.RequestStatus;
import dev.icepilot.api.message.TableAnalysis;
import dev.icepilot.api.message.TableHealth;
import dev.icepilot.api.message.TrainingResult;
import dev.icepilot.api.message.VerificationResult;
import dev.icepilot.api.message.WorkloadStatistics;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Formats messages as lines for a terminal. */
final class MessageFormatter {
  private static final int WIDTH = 100;
  private static final int COLUMNS_SHOWN = 6;
  private static final int SLOWER_SHOWN = 3;
  private static final String MARGIN = " ".repeat(13);

  private static final double MIN_FIX_SHARE = 0.05;
  private static final String NO_FILTER = "no filter that can prune";

  private MessageFormatter() {}

  static List<String> of(Message message) {
    if (message instanceof Recommendation advice) {
      return recommendation(advice);
    }
    if (message instanceof CompactionRequest request) {
      return List.of(
          "%s: requested a rewrite of %s, scope %s (request %s)"
              .formatted(request.table(), bytes(request.bytes()), request.scope(), request.id()),
          "");
    }
    if (message instanceof TableHealth health) {
      return HealthFormatter.of(health);
    }
    if (message instanceof DeadLetter letter) {
      return List.of("not used (" + letter.source() + "): " + letter.reason());
    }
    if (message instanceof ExtractedScanMessage scan) {
      return List.of(scanLine(scan));
    }
    if (message instanceof CompactionResult result) {
      return RewriteFormatter.of(result);
    }
    if (message instanceof VerificationResult found) {
      return RewriteFormatter.of(found);
    }
    if (message instanceof DriftEvent drift) {
      return DecisionFormatter.of(drift);
    }
    if (message instanceof BacktestResult total) {
      return DecisionFormatter.of(total);
    }
    if (message instanceof ExportedScript export) {
      return RewriteFormatter.of(export);
    }
    if (message instanceof DoctorCheck check) {
      List<String> lines = new ArrayList<>();
      String status = check.status().name().toLowerCase(Locale.ROOT);
      field(lines, status, check.subject() + ": " + check.finding());
      if (check.fix() != null) {
        field(lines, "", "to mend it, " + check.fix());
      }
      return lines;
    }
    if (message instanceof LogSendResult sent) {
      return List.of("sent " + count(sent.events(), "event") + " to " + sent.topic());
    }
    if (message instanceof TrainingResult model) {
      return trained(model);
    }
    return List.of();
  }

  private static String scanLine(ExtractedScanMessage scan) {
    boolean unfiltered = scan.filterColumns().isEmpty() && scan.filter().equals("true");
    String line =
        scan.queryId() + "  " + scan.table() + "  " + (unfiltered ? NO_FILTER : scan.filter());
    if (!scan.joinColumns().isEmpty()) {
      line += "  (joined to a filtered table on " + String.join(", ", scan.joinColumns()) + ")";
    }
    for (ExtractedScanMessage.UnpushedCondition note : scan.unpushedDetails()) {
      line += "  (cannot prune by " + note.condition() + why(note.reason(), note.rewrite()) + ")";
    }
    return line;
  }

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
    field(lines, "on offer", offer.layout().describe());
    field(lines, "", reading(offer.predicted(), "would read"));
    field(lines, "", DecisionFormatter.furtherGain(offer, advice));
    field(lines, "risk", offer.risk());
    field(lines, "", "To take this offer, run apply --repartition.");
  }

  private static List<String> recommendation(Recommendation advice) {
    List<String> lines = new ArrayList<>();
    lines.add(
        advice.table() + " at " + time(advice) + (isRewrite(advice) ? ": REWRITE" : ": KEEP"));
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
    field(lines, isRewrite(advice) ? "gain" : "reason", advice.reason());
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
      field(lines, "a rewrite", DecisionFormatter.of(advice.payback()));
    }
    repartition(advice, lines);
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
    if (!advice.runnersUp().isEmpty()) {
      Recommendation.Alternative next = advice.runnersUp().get(0);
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
    advice.warnings().forEach(warning -> field(lines, "warning", warning));
    if (advice.newTable() != null) {
      field(lines, "next", "\"icepilot export\" turns the output of --json into a CREATE TABLE");
    }
    queries(advice, lines);
    slower(advice.evidence(), lines);
    lines.add("");
    return lines;
  }

  private static String describe(Recommendation.QueryFix fix) {
    Double saving = fix.maxSaving();
    return "no layout can serve %s (%s of scans, as in %s)%s%s"
        .formatted(
            fix.condition(),
            percent(fix.scansShare()),
            fix.queryId(),
            why(fix.reason(), fix.rewrite()),
            saving == null || saving == 0 ? "" : "; that could save up to " + percent(saving));
  }

  private static String why(@Nullable String reason, @Nullable String rewrite) {
    return (reason == null ? "" : ": " + reason) + (rewrite == null ? "" : "; write " + rewrite);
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
          "    %6s   %6s%s   such as %s"
              .formatted(
                  percent(group.scansShare()),
                  percent(group.currentRowsShare()),
                  after,
                  group.queryId()));
      String filter = Ascii.truncate(group.filter(), 2 * (WIDTH - MARGIN.length()) - 20, "...");
      field(lines, "", filter.equals("true") ? NO_FILTER : filter);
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
              + " of scans would get slower, which layout.max-slowdown caps; the worst:");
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
      field(lines, "", Ascii.truncate(query.filter(), WIDTH - MARGIN.length(), "..."));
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

  private static List<String> trained(TrainingResult model) {
    BiFunction<String, TrainingResult.Accuracy, String> row =
        (name, accuracy) ->
            String.format(
                Locale.ROOT,
                "  %-16s %9.3f %13s %13s",
                name,
                accuracy.logError(),
                "+" + percent(accuracy.firstPickExcess()),
                "+" + percent(accuracy.shortlistExcess()));
    return List.of(
        "wrote %s, trained on %s"
            .formatted(model.path(), count(model.examples(), "simulated layout")),
        "on "
            + count(model.heldOutTables(), "unseen table")
            + ", with rows read against the best layout simulated:",
        "  %-16s %9s %13s %13s".formatted("", "log error", "first pick", "shortlist"),
        row.apply("model", model.model()),
        row.apply("estimate alone", model.estimateAlone()));
  }

  /** Adds a labelled text, wrapped at spaces under itself. */
  static void field(List<String> lines, String label, String text) {
    StringBuilder line = new StringBuilder(Strings.padEnd("  " + label, MARGIN.length() - 1, ' '));
    for (String word : Splitter.on(' ').split(text)) {
      if (line.length() > MARGIN.length() && line.length() + 1 + word.length() > WIDTH) {
        lines.add(line.toString());
        line = new StringBuilder(MARGIN.substring(1));
      }
      line.append(' ').append(word);
    }
    lines.add(line.toString());
  }

  private static boolean isRewrite(Recommendation advice) {
    return advice.action() == Recommendation.Action.REWRITE;
  }

  private static Instant time(Recommendation advice) {
    return advice.time().truncatedTo(ChronoUnit.SECONDS);
  }
}
