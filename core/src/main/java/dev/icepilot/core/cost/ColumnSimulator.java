package dev.icepilot.core.cost;

import dev.icepilot.core.sample.RankedColumn;
import dev.icepilot.core.value.Value;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.apache.iceberg.MetricsModes;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.BinaryUtil;
import org.apache.iceberg.util.UnicodeUtil;
import org.jspecify.annotations.Nullable;

/** Predicts the statistics that a writer would record for a run of sampled rows in one column. */
final class ColumnSimulator {
  /**
   * The share of a row group's sampled values that occur just once estimates the share of its real
   * rows whose value the sample missed (Good-Turing). Above this, its dictionary is not trusted.
   */
  private static final double MAX_UNSEEN_SHARE = 0.02;

  private final Scale scale;
  private final RankedColumn values;
  private final MetricsModes.MetricsMode metrics;
  private final double rate;
  private final int nanRank;
  private final int[] codes;
  private final int[] occurrences;

  /** The least and greatest ranks in a run of rows, NaN aside, and what else it holds. */
  private record Extent(int min, int max, int values, int nulls, int nans) {}

  ColumnSimulator(Scale scale, RankedColumn values, MetricsModes.MetricsMode metrics, double rate) {
    this.scale = scale;
    this.values = values;
    this.metrics = metrics;
    this.rate = rate;
    int last = values.distinctCount() - 1;
    boolean hasNan =
        scale.column().isFloatingPoint() && last >= 0 && values.value(last).equals(Value.NAN);
    nanRank = hasNan ? last : values.distinctCount();
    codes = IntStream.rangeClosed(0, last).map(rank -> scale.code(values.value(rank))).toArray();
    occurrences = new int[codes.length];
  }

  ColumnZone rowGroup(int[] rows, int from, int to) {
    Extent extent = extent(rows, from, to);
    if (extent.nulls == to - from) {
      return ColumnZone.ALL_NULL;
    }
    // Parquet discards the bounds of a chunk that holds a NaN.
    ColumnZone zone =
        extent.nans > 0
            ? ColumnZone.between(scale, null, null, extent.nulls > 0)
            : new ColumnZone(codes[extent.min], codes[extent.max], extent.nulls > 0, true, null);
    return zone.withDictionary(dictionary(rows, from, to, extent.values + extent.nans));
  }

  ColumnZone file(int[] rows, int from, int to) {
    if (metrics instanceof MetricsModes.None) {
      return ColumnZone.UNKNOWN;
    }
    Extent extent = extent(rows, from, to);
    if (extent.nulls == to - from) {
      return ColumnZone.ALL_NULL;
    }
    if (extent.nans == to - from) {
      return ColumnZone.allNan();
    }
    // Iceberg's writer tracks floating-point bounds itself, and keeps them even in counts mode.
    if (extent.values == 0
        || (metrics instanceof MetricsModes.Counts && !scale.column().isFloatingPoint())) {
      return ColumnZone.between(scale, null, null, extent.nulls > 0);
    }
    Value min = values.value(extent.min);
    Value max = values.value(extent.max);
    if (metrics instanceof MetricsModes.Truncate truncate && scale.column().isVariableWidth()) {
      return truncated(min, max, truncate.length(), extent.nulls > 0);
    }
    return ColumnZone.between(scale, min, max, extent.nulls > 0);
  }

  private ColumnZone truncated(Value min, Value max, int length, boolean hasNulls) {
    Type type = scale.column().type();
    Literal<?> lower;
    Literal<?> upper;
    if (type.typeId() == Type.TypeID.STRING) {
      lower = UnicodeUtil.truncateStringMin(Literal.of((String) min.decode(type)), length);
      upper = UnicodeUtil.truncateStringMax(Literal.of((String) max.decode(type)), length);
    } else {
      lower = BinaryUtil.truncateBinaryMin(Literal.of((ByteBuffer) min.decode(type)), length);
      upper = BinaryUtil.truncateBinaryMax(Literal.of((ByteBuffer) max.decode(type)), length);
    }
    return ColumnZone.between(
        scale,
        Value.of(type, lower.value()),
        upper == null ? null : Value.of(type, upper.value()),
        hasNulls);
  }

  private Extent extent(int[] rows, int from, int to) {
    int min = Integer.MAX_VALUE;
    int max = -1;
    int nulls = 0;
    int nans = 0;
    for (int i = from; i < to; i++) {
      int rank = values.rank(rows[i]);
      if (rank == RankedColumn.NULL) {
        nulls++;
      } else if (rank == nanRank) {
        nans++;
      } else {
        min = Math.min(min, rank);
        max = Math.max(max, rank);
      }
    }
    int count = to - from - nulls - nans;
    if (rate < 1 && min < max) {
      // The n values of a sample leave, on average, one more gap's width unseen at each end.
      int low = values.firstPosition(min + 1) - 1;
      int high = values.firstPosition(max);
      int gap = (int) Math.round((1 - rate) * (high - low) / (count - 1));
      min = values.rankAt(low - gap);
      max = Math.min(nanRank - 1, values.rankAt(high + gap));
    }
    return new Extent(min, max, count, nulls, nans);
  }

  private @Nullable BitSet dictionary(int[] rows, int from, int to, int nonNulls) {
    Type type = scale.column().type();
    if (!DictionaryEncoding.appliesTo(type)) {
      return null;
    }
    int singletons = 0;
    for (int i = from; i < to; i++) {
      int rank = values.rank(rows[i]);
      if (rank != RankedColumn.NULL) {
        int seen = ++occurrences[rank];
        singletons += seen == 1 ? 1 : seen == 2 ? -1 : 0;
      }
    }
    boolean known =
        rate < 1
            ? singletons <= MAX_UNSEEN_SHARE * nonNulls
            : DictionaryEncoding.survives(type, values, rows, from, to);
    BitSet present = known ? new BitSet() : null;
    for (int i = from; i < to; i++) {
      int rank = values.rank(rows[i]);
      if (rank != RankedColumn.NULL) {
        occurrences[rank] = 0;
        if (present != null) {
          present.set(codes[rank]);
        }
      }
    }
    return present;
  }
}
