package dev.icepilot.core.search;

import dev.icepilot.core.cost.Scale;
import dev.icepilot.core.cost.ScanSet;
import dev.icepilot.core.sample.RankedColumn;
import dev.icepilot.core.sample.RankedSample;
import dev.icepilot.core.value.Column;
import dev.icepilot.core.workload.Condition;
import dev.icepilot.core.workload.ConditionKind;
import dev.icepilot.core.workload.Filter;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.expressions.Expression.Operation;

/**
 * What the workload asks of each filtered column, judged against the sample. Columns go by slot.
 */
final class Demand {
  /** Estimates average over at most this many scans. They come in random order. */
  private static final int MAX_SCANS = 400;

  /**
   * One scan's filter on one column.
   *
   * @param selectivity the share of rows that pass
   * @param runs how many separate ranges of the column's values pass
   */
  record Ask(int slot, double selectivity, int runs) {}

  /** One scan's asks, and its share of the workload. */
  record Pattern(double share, Ask[] asks) {}

  /**
   * One column's part in the workload.
   *
   * @param frequency the share of scans that filter on it
   * @param benefit the share of all rows read that its filters rule out
   * @param points the share of its filters that are equalities or lists
   * @param distinct its distinct values in the sample, null included
   */
  record Role(Column column, double frequency, double benefit, double points, int distinct) {}

  private final List<Pattern> patterns = new ArrayList<>();
  private final List<Role> roles = new ArrayList<>();

  Demand(ScanSet scans, RankedSample sample) {
    List<Scale> scales = scans.scales();
    List<int[]> rowsBelow =
        scales.stream()
            .map(scale -> rowsBelowCodes(scale, sample.column(scale.column().id())))
            .toList();
    int count = Math.min(MAX_SCANS, scans.scans().size());
    double total = IntStream.range(0, count).mapToDouble(scans::share).sum();
    double[] frequency = new double[scales.size()];
    double[] benefit = new double[scales.size()];
    double[] points = new double[scales.size()];
    for (int i = 0; i < count; i++) {
      Filter filter = scans.scans().get(i).filter();
      double share = scans.share(i) / total;
      List<Ask> asks = new ArrayList<>();
      for (int fieldId : filter.fieldIds()) {
        int slot = scans.slot(fieldId);
        Ask ask =
            ask(slot, filter.on(fieldId), scales.get(slot), rowsBelow.get(slot), sample.size());
        asks.add(ask);
        frequency[slot] += share;
        // A column that only appears in an OR with others still helps, if they are served too.
        benefit[slot] += share * Math.max(0.05, 1 - ask.selectivity);
        points[slot] += isPoints(filter.on(fieldId)) ? share : 0;
      }
      patterns.add(new Pattern(share, asks.toArray(Ask[]::new)));
    }
    for (int slot = 0; slot < scales.size(); slot++) {
      Column column = scales.get(slot).column();
      RankedColumn values = sample.column(column.id());
      int distinct = values.distinctCount() + Math.min(1, values.nullCount());
      roles.add(
          new Role(
              column,
              frequency[slot],
              benefit[slot],
              frequency[slot] == 0 ? 0 : points[slot] / frequency[slot],
              distinct));
    }
  }

  List<Pattern> patterns() {
    return patterns;
  }

  List<Role> roles() {
    return roles;
  }

  /** The columns worth laying out by, the most promising first. */
  List<Role> promising() {
    return roles.stream()
        .filter(role -> role.benefit > 0 && role.distinct > 1)
        .sorted(Comparator.comparingDouble(Role::benefit).reversed())
        .toList();
  }

  private static int[] rowsBelowCodes(Scale scale, RankedColumn values) {
    int[] below = new int[scale.maxCode() + 2];
    for (int rank = 0; rank < values.distinctCount(); rank++) {
      below[scale.code(values.value(rank)) + 1] += values.count(rank);
    }
    for (int code = 1; code < below.length; code++) {
      below[code] += below[code - 1];
    }
    return below;
  }

  private static Ask ask(int slot, Filter filter, Scale scale, int[] below, int sampleRows) {
    int values = below[below.length - 1];
    boolean nulls = passesNull(filter);
    int rows = nulls ? sampleRows - values : 0;
    int runs = rows > 0 ? 1 : 0;
    BitSet codes = scale.passingCodes(filter);
    for (int from = codes.nextSetBit(0);
        from >= 0;
        from = codes.nextSetBit(codes.nextClearBit(from))) {
      int to = codes.nextClearBit(from);
      rows += below[to] - below[from];
      // A range beyond either end of the data is skipped under any layout.
      runs += below[to] > 0 && below[from] < values ? 1 : 0;
    }
    return new Ask(slot, (double) rows / sampleRows, runs);
  }

  private static boolean passesNull(Filter filter) {
    if (filter instanceof Filter.And and) {
      return and.parts().stream().allMatch(Demand::passesNull);
    }
    if (filter instanceof Filter.Or or) {
      return or.parts().stream().anyMatch(Demand::passesNull);
    }
    return ((Condition) filter).operation() == Operation.IS_NULL;
  }

  private static boolean isPoints(Filter filter) {
    return filter.conditions().stream()
        .anyMatch(
            condition ->
                condition.kind() == ConditionKind.EQUALITY || condition.kind() == ConditionKind.IN);
  }
}
