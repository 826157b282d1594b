package dev.icepilot.core.search;

import dev.icepilot.core.cost.Membership;
import dev.icepilot.core.cost.Scale;
import dev.icepilot.core.sample.RankedColumn;
import dev.icepilot.core.sample.RankedSample;
import java.util.BitSet;

/**
 * How often a row group turns a lookup in one column away, by its dictionary or its Bloom filter.
 */
final class Lookups {
  private final RankedColumn values;
  private final int[] firstRanks;
  private final double rate;
  private final double distinct;
  private final double plainWidth;

  Lookups(Scale scale, RankedSample sample, long tableRows) {
    values = sample.column(scale.column().id());
    firstRanks = scale.firstRanks(values);
    rate = sample.rate(tableRows);
    distinct = values.spectrum().distinctAt(rate);
    plainWidth = Membership.plainWidth(scale.column().type(), values);
  }

  /** The share of the table's rows that have a code. */
  double share(int code) {
    return values
            .spectrum()
            .expected(values.rowsBetween(firstRanks[code], firstRanks[code + 1] - 1), rate)
        / values.size();
  }

  /** The distinct values in a row group that spans the given part of the column's. */
  double distinct(double rows, double width) {
    return Membership.distinct(rows, distinct * width);
  }

  /**
   * The chance that such a row group is read for one value that it lacks: 1 if nothing can tell.
   */
  double falsePositives(double rows, double width, long bloomBytes) {
    if (Membership.keepsDictionary(plainWidth, rows, count -> distinct(count, width))) {
      return 0;
    }
    return bloomBytes == 0 ? 1 : Membership.falsePositives(distinct(rows, width), bloomBytes);
  }

  /** The chance that a row group whose rows are in no order is read for the given codes. */
  double kept(BitSet codes, double rows, long bloomBytes) {
    return 1
        - StrictMath.exp(-rows * codes.stream().mapToDouble(this::share).sum())
            * StrictMath.pow(1 - falsePositives(rows, 1, bloomBytes), codes.cardinality());
  }
}
