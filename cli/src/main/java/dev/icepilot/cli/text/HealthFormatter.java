package dev.icepilot.cli.text;

import static dev.icepilot.api.HumanReadable.bytes;
import static dev.icepilot.api.HumanReadable.count;
import static dev.icepilot.api.HumanReadable.percent;
import static java.util.stream.Collectors.joining;

import dev.icepilot.api.message.TableHealth;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;

/** Formats a table's health for a terminal. */
final class HealthFormatter {
  private HealthFormatter() {}

  static List<String> of(TableHealth health) {
    String codes =
        health.findings().stream().map(finding -> finding.code().label()).collect(joining(", "));
    List<String> lines =
        new ArrayList<>(List.of(health.table() + ": " + (codes.isEmpty() ? "healthy" : codes)));
    TableHealth.Statistics counts = health.statistics();
    if (counts != null) {
      MessageFormatter.field(lines, "has", describe(counts));
    }
    if (!health.writers().isEmpty()) {
      MessageFormatter.field(
          lines,
          "writers",
          health.writers().stream().map(HealthFormatter::describe).collect(joining("; ")));
    }
    for (TableHealth.Finding finding : health.findings()) {
      MessageFormatter.field(lines, "finding", finding.code().label() + ": " + finding.summary());
      MessageFormatter.field(lines, "  cost", finding.cost());
      // A command is not wrapped, so that it can be pasted.
      lines.add("    fix      " + finding.fix());
    }
    lines.add("");
    return lines;
  }

  private static String describe(TableHealth.Statistics counts) {
    List<String> parts = new ArrayList<>();
    parts.add(bytes(counts.dataBytes()) + " in " + count(counts.dataFiles(), "data file"));
    if (counts.deleteFiles() > 0) {
      parts.add(
          count(counts.deleteFiles(), "delete file")
              + " for "
              + percent(counts.deletedRowsShare())
              + " of the rows");
    }
    if (counts.partitions() > 1) {
      parts.add(count(counts.partitions(), "partition"));
    }
    parts.add(count(counts.manifests(), "manifest"));
    parts.add(
        count(counts.snapshots(), "snapshot")
            + (counts.historyBytes() > 0
                ? " (the earlier ones hold " + bytes(counts.historyBytes()) + " more)"
                : ""));
    if (counts.overlapShare() != null) {
      parts.add(
          "files that overlap in the sort order "
              + percent(counts.overlapShare())
              + " of the time");
    }
    return String.join(", ", parts);
  }

  private static String describe(TableHealth.Writer writer) {
    return "%s, %s%s, the last at %s"
        .formatted(
            writer.engine(),
            count(writer.commits(), "commit"),
            writer.compactions() > 0 ? " (" + count(writer.compactions(), "compaction") + ")" : "",
            writer.lastCommit().truncatedTo(ChronoUnit.SECONDS));
  }
}
