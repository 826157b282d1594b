package dev.icepilot.cli;

import dev.icepilot.core.Amounts;
import dev.icepilot.core.InputException;
import dev.icepilot.core.message.CompactionResult;
import dev.icepilot.core.message.Export;
import dev.icepilot.core.message.Verification;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** What became of rewrites, verifications and exports, as lines for a person. */
final class RewriteText {
  private RewriteText() {}

  static List<String> of(CompactionResult result) {
    List<String> lines =
        new ArrayList<>(List.of(result.table() + ": " + result.status() + ", " + result.reason()));
    for (CompactionResult.PlannedGroup group : result.plan()) {
      lines.add(
          "  group "
              + lines.size()
              + ": "
              + Amounts.count(group.files(), "file")
              + ", "
              + Amounts.bytes(group.bytes())
              + ", "
              + Amounts.count(group.rows(), "row"));
    }
    if (result.rewrittenFiles() > 0) {
      lines.add(
          "  "
              + Amounts.count(result.rewrittenFiles(), "file")
              + " ("
              + Amounts.bytes(result.rewrittenBytes())
              + ") became "
              + Amounts.count(result.writtenFiles(), "file")
              + " ("
              + Amounts.bytes(result.writtenBytes())
              + ")");
      lines.add(
          "  the snapshot was "
              + result.previousSnapshotId()
              + ", and is now "
              + result.snapshotId());
    }
    result.notes().forEach(note -> lines.add("  note: " + note));
    return lines;
  }

  static List<String> of(Verification found) {
    boolean timed = found.layouts().stream().anyMatch(trial -> trial.engineMillis() != null);
    List<String> lines =
        new ArrayList<>(
            List.of(
                found.table()
                    + ": "
                    + Amounts.count(found.scans(), "scan")
                    + " on a shadow of "
                    + Amounts.count(found.shadowRows(), "row")
                    + "; today they read "
                    + Amounts.percent(found.currentRowsShare())
                    + " of rows",
                "  predicted  measured" + (timed ? "    engine" : "") + "  layout"));
    for (Verification.Trial trial : found.layouts()) {
      lines.add(
          String.format(
              Locale.ROOT,
              "  %9s %9s%s  %s",
              Amounts.percent(trial.predictedRowsShare()),
              Amounts.percent(trial.measuredRowsShare()),
              timed ? String.format(Locale.ROOT, " %6.0f ms", trial.engineMillis()) : "",
              trial.layout()));
    }
    if (found.rankAgreement() != null) {
      lines.add(
          String.format(
              Locale.ROOT,
              "  rank agreement %.2f (1 is the same order, -1 the reverse)",
              found.rankAgreement()));
    }
    return lines;
  }

  static List<String> of(Export export) {

    if (export.statements().stream()
        .anyMatch(statement -> !Terminal.printable(statement).equals(statement))) {
      throw new InputException(
          "a name in "
              + export.table()
              + " holds a control character, which text output would alter; use --json");
    }
    return export.script();
  }
}
