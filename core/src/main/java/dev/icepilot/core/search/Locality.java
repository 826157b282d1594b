package dev.icepilot.core.search;

import dev.icepilot.core.cost.ScanSet;
import dev.icepilot.core.sample.RankedColumn;
import dev.icepilot.core.sample.RankedSample;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * How much of each filtered column's range remains in a thin slice of rows that are sorted by
 * another column: 0 if the other column fixes it, 1 if they are unrelated. This is how ordering by
 * one column gets credit for the filters on a correlated one.
 */
final class Locality {
  /** Stands for the order in which the rows were written. */
  static final int ARRIVAL = -1;

  private static final int SLICE_ROWS = 32;
  private static final int MAX_SLICES = 128;

  private final List<RankedColumn> columns;
  private final int rows;
  private final Map<Integer, double[]> spreads = new HashMap<>();

  Locality(ScanSet scans, RankedSample sample) {
    columns = scans.scales().stream().map(scale -> sample.column(scale.column().id())).toList();
    rows = sample.size();
  }

  /** The spread of every column, by slot, when rows are sorted by the given one. */
  double[] spreadsUnder(int slot) {
    return spreads.computeIfAbsent(
        slot,
        unused -> {
          int[] sorted =
              slot == ARRIVAL ? IntStream.range(0, rows).toArray() : sortedBy(columns.get(slot));
          return columns.stream().mapToDouble(column -> spread(column, sorted)).toArray();
        });
  }

  /** Ties are shuffled, or the order of arrival would pass for a correlation. */
  private int[] sortedBy(RankedColumn column) {
    List<Integer> shuffled = new ArrayList<>(IntStream.range(0, rows).boxed().toList());
    Collections.shuffle(shuffled, new Random(0));
    int[] next =
        IntStream.rangeClosed(-1, column.distinctCount() - 1)
            .map(rank -> rank < 0 ? 0 : column.nullCount() + column.firstPosition(rank))
            .toArray();
    int[] sorted = new int[rows];
    shuffled.forEach(row -> sorted[next[column.rank(row) + 1]++] = row);
    return sorted;
  }

  private double spread(RankedColumn column, int[] sorted) {
    int slices = Math.min(MAX_SLICES, rows / SLICE_ROWS);
    if (slices == 0 || column.distinctCount() < 2) {
      return 1;
    }
    double range = middle(column, column.distinctCount() - 1) - middle(column, 0);
    double sum = 0;
    for (int slice = 0; slice < slices; slice++) {
      int from = (int) ((long) slice * rows / slices);
      IntSummaryStatistics ranks =
          IntStream.range(from, from + SLICE_ROWS)
              .map(i -> column.rank(sorted[i]))
              .filter(rank -> rank != RankedColumn.NULL)
              .summaryStatistics();
      sum +=
          ranks.getCount() == 0
              ? 0
              : (middle(column, ranks.getMax()) - middle(column, ranks.getMin())) / range;
    }
    return Math.min(1, sum / slices * (SLICE_ROWS + 1) / (SLICE_ROWS - 1));
  }

  private static double middle(RankedColumn column, int rank) {
    return column.firstPosition(rank) + column.count(rank) / 2.0;
  }
}
