package dev.icepilot.cli.text;

import com.google.common.base.Strings;
import dev.icepilot.advisor.explain.CatalogSummary;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Formats the summary of a catalog's advice for a terminal. */
public final class SummaryFormatter {
  private SummaryFormatter() {}

  public static List<String> of(CatalogSummary summary) {
    List<String> lines = new ArrayList<>();
    MessageFormatter.wrap(lines, "", "", summary.headline());
    if (!summary.rows().isEmpty()) {
      List<List<String>> rows =
          Stream.concat(Stream.of(summary.headings()), summary.rows().stream()).toList();
      int[] widths = new int[summary.headings().size()];
      rows.forEach(
          row ->
              Arrays.setAll(widths, column -> Math.max(widths[column], row.get(column).length())));
      lines.add("");
      for (List<String> row : rows) {
        StringBuilder line = new StringBuilder("  " + Strings.padEnd(row.get(0), widths[0], ' '));
        for (int column = 1; column < widths.length; column++) {
          line.append("   ").append(Strings.padStart(row.get(column), widths[column], ' '));
        }
        lines.add(line.toString().stripTrailing());
      }
      lines.add("");
    }
    summary.basis().forEach(sentence -> MessageFormatter.wrap(lines, "", "", sentence));
    return lines;
  }
}
