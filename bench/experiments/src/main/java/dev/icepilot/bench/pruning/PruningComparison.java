package dev.icepilot.bench.pruning;

import com.google.common.collect.Lists;
import dev.icepilot.api.filter.Filter;
import dev.icepilot.api.scan.Scan;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * How an engine's profile compares with the rows that the real engine read.
 *
 * @param overCredited the conditions for which icepilot says that fewer rows are read
 * @param missed those for which it says more
 * @param unlisted those for which it has no filter, and lists no reason
 * @param missedShare of the rows that the engine skips, the part that icepilot does not credit
 */
record PruningComparison(
    int conditions,
    List<String> overCredited,
    List<String> missed,
    List<String> unlisted,
    double missedShare) {
  /**
   * @param recorded lines of the rows read, a tab and the condition
   */
  static PruningComparison of(TypedTable table, List<String> recorded) {
    List<TypedTable.Prediction> predictions =
        table.predict(Lists.transform(recorded, line -> line.substring(line.indexOf('\t') + 1)));
    List<String> over = new ArrayList<>();
    List<String> missed = new ArrayList<>();
    List<String> unlisted = new ArrayList<>();
    double skipped = 0;
    double uncredited = 0;
    for (int i = 0; i < recorded.size(); i++) {
      String line = recorded.get(i);
      long read = Long.parseLong(line.substring(0, line.indexOf('\t')));
      TypedTable.Prediction ours = predictions.get(i);
      skipped += table.rows() - read;
      uncredited += Math.max(0, ours.rows() - read);
      if (ours.rows() != read) {
        (ours.rows() < read ? over : missed).add(ours.rows() + " for " + line);
      }
      Scan scan = ours.scan();
      if (scan != null
          && scan.filter().equals(Filter.always())
          && scan.details().unpushed().isEmpty()) {
        unlisted.add(line);
      }
    }
    return new PruningComparison(recorded.size(), over, missed, unlisted, uncredited / skipped);
  }

  void print(PrintStream out) {
    overCredited.forEach(line -> out.println("over-credited: " + line));
    missed.forEach(line -> out.println("missed: " + line));
    unlisted.forEach(line -> out.println("not listed: " + line));
    out.printf(
        Locale.ROOT,
        "%d conditions: %d over-credited, %d missed in part or whole, which is %.2f%% of the rows skipped%n",
        conditions,
        overCredited.size(),
        missed.size(),
        100 * missedShare);
  }
}
