package dev.icepilot.cli.text;

import static dev.icepilot.api.HumanReadable.bytes;
import static dev.icepilot.api.HumanReadable.count;
import static dev.icepilot.api.HumanReadable.percent;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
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
import dev.icepilot.api.message.TableHealth;
import dev.icepilot.api.message.TableStatus;
import dev.icepilot.api.message.TrainingResult;
import dev.icepilot.api.message.VerificationResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Formats messages as lines for a terminal. */
final class MessageFormatter {
  private static final int WIDTH = 100;

  private static final String MARGIN = " ".repeat(13);

  static final int TEXT_WIDTH = WIDTH - MARGIN.length();
  static final String NO_FILTER = "no filter that can prune";

  private MessageFormatter() {}

  static List<String> of(Message message) {
    if (message instanceof Recommendation advice) {
      return AdviceFormatter.of(advice);
    }
    if (message instanceof CompactionRequest request) {
      return List.of(
          "%s: requested a rewrite of %s, scope %s (request %s)"
              .formatted(request.table(), bytes(request.bytes()), request.scope(), request.id()),
          "");
    }
    if (message instanceof TableStatus status) {
      return status(status);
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

  private static List<String> status(TableStatus status) {
    List<String> lines = new ArrayList<>(List.of(status.table() + ": " + status.status().name()));
    field(lines, "state", status.summary());
    if (status.hold() != null) {
      field(lines, "held by", status.hold().reason() + " " + status.hold().next());
    }
    if (status.layout() != null) {
      field(lines, "today", status.layout());
    }
    if (status.rewrites() > 0) {
      field(
          lines,
          "rewrites",
          status.rewrites()
              + (status.canUndo() ? "; \"icepilot undo\" restores the table's own settings" : ""));
    }
    lines.add("");
    return lines;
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

  static String why(@Nullable String reason, @Nullable String rewrite) {
    return (reason == null ? "" : ": " + reason) + (rewrite == null ? "" : "; write " + rewrite);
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
    wrap(lines, Strings.padEnd("  " + label, MARGIN.length() - 1, ' ') + " ", MARGIN, text);
  }

  /** Adds a text, wrapped at spaces, with what starts its first line and each of the others. */
  static void wrap(List<String> lines, String first, String margin, String text) {
    StringBuilder line = new StringBuilder(first);
    String space = "";
    for (String word : Splitter.on(' ').split(text)) {
      if (!space.isEmpty() && line.length() + 1 + word.length() > WIDTH) {
        lines.add(line.toString());
        line = new StringBuilder(margin);
        space = "";
      }
      line.append(space).append(word);
      space = " ";
    }
    lines.add(line.toString());
  }
}
