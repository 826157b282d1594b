package dev.icepilot.core.search;

import dev.icepilot.core.cost.ScanSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A closed-form guess at the share of rows that scans read, thousands of times cheaper than a
 * simulation. A layout cuts the table into zones; the more cuts a column gets, the narrower its
 * bounds in each zone, and the fewer zones a filter on it touches.
 */
final class Estimator {
  /** Keeps the logarithm of a share finite. */
  static final double FLOOR = 1e-4;

  private final ScanSet scans;
  private final Demand demand;
  private final Locality locality;

  Estimator(ScanSet scans, Demand demand, Locality locality) {
    this.scans = scans;
    this.demand = demand;
    this.locality = locality;
  }

  /** The share read when a zone spans the given part of each column's range, by slot. */
  double share(double[] widths) {
    double mean = 0;
    for (Demand.Pattern pattern : demand.patterns()) {
      double kept = pattern.share();
      for (Demand.Ask ask : pattern.asks()) {
        double missed = 1;
        for (int run = Math.min(ask.runs(), 64); run > 0; run--) {
          missed *= 1 - widths[ask.slot()];
        }
        kept *= 1 - (1 - ask.selectivity()) * missed;
      }
      mean += kept;
    }
    return mean;
  }

  /**
   * The part of each column's range that one zone spans.
   *
   * @param correlated whether cuts on one column also narrow those that follow it
   */
  double[] widths(Candidate.Shape shape, double zones, boolean correlated) {
    double[] widths = new double[demand.roles().size()];
    Arrays.fill(widths, 1);
    cuts(shape, zones)
        .forEach(
            (slot, pieces) -> {
              double width = slot == Locality.ARRIVAL ? 1 / pieces : width(slot, pieces);
              if (slot != Locality.ARRIVAL) {
                widths[slot] = Math.min(widths[slot], width);
              }
              if (correlated) {
                double[] spreads = locality.spreadsUnder(slot);
                Arrays.setAll(
                    widths, other -> Math.min(widths[other], width + spreads[other] * (1 - width)));
              }
            });
    return widths;
  }

  /** A zone that holds a single value has no width. */
  private double width(int slot, double pieces) {
    int distinct = demand.roles().get(slot).distinct();
    return Math.max(0, (distinct / pieces - 1) / Math.max(1, distinct - 1));
  }

  /** Into how many pieces each column is cut. Their product is at most the number of zones. */
  private Map<Integer, Double> cuts(Candidate.Shape shape, double zones) {
    Map<Integer, Double> pieces = new TreeMap<>();
    double partitions = shape.split().shares().size();
    int fields = shape.split().partitioning().fields().size();
    scans
        .slots(shape.split().partitioning())
        .forEach(
            slot ->
                pieces.put(
                    slot, fields == 1 ? partitions : StrictMath.pow(partitions, 1.0 / fields)));
    double left = Math.max(1, zones / partitions);
    List<Integer> slots =
        new ArrayList<>(shape.columns().stream().map(column -> scans.slot(column.id())).toList());
    if (shape.kind().isCurve()) {
      // A curve shares its cuts evenly, and a column with few values hands on what it cannot use.
      slots.sort(Comparator.comparingInt(slot -> demand.roles().get(slot).distinct()));
    }
    for (int i = 0; i < slots.size(); i++) {
      int slot = slots.get(i);
      double offered =
          shape.kind().isCurve() ? StrictMath.pow(left, 1.0 / (slots.size() - i)) : left;
      double taken =
          Math.max(
              1,
              Math.min(
                  offered, demand.roles().get(slot).distinct() / pieces.getOrDefault(slot, 1.0)));
      pieces.merge(slot, taken, (before, more) -> before * more);
      left /= taken;
    }
    pieces.put(Locality.ARRIVAL, left);
    return pieces;
  }
}
