package dev.icepilot.core.cost;

import dev.icepilot.core.value.Value;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * What a reader knows of one column in a file or a row group, in the codes of the column's {@link
 * Scale}. Where it knows nothing, the zone allows everything.
 *
 * @param min above {@code max} when no value can pass a comparison, as in a file of NaNs
 * @param dictionary the codes present, if the chunk is dictionary-encoded throughout
 */
public record ColumnZone(
    int min,
    int max,
    boolean mayHoldNulls,
    boolean mayHoldValues,
    @Nullable BitSet dictionary,
    @Nullable Bloom bloom) {
  public static final ColumnZone UNKNOWN = new ColumnZone(0, Integer.MAX_VALUE, true, true);
  public static final ColumnZone ALL_NULL = new ColumnZone(1, 0, true, false);

  /**
   * A Bloom filter's size, and those of the codes that are looked up which it does not rule out.
   */
  public record Bloom(BitSet codes, long bytes) {}

  ColumnZone(int min, int max, boolean mayHoldNulls, boolean mayHoldValues) {
    this(min, max, mayHoldNulls, mayHoldValues, null, null);
  }

  /** A zone with at least one value, and a bound on either side where one is known. */
  public static ColumnZone between(
      Scale scale, @Nullable Value min, @Nullable Value max, boolean mayHoldNulls) {
    return new ColumnZone(
        min == null ? 0 : scale.code(min),
        max == null ? Integer.MAX_VALUE : scale.code(max),
        mayHoldNulls,
        true);
  }

  /** A file whose values are all NaN. Iceberg skips it for every comparison. */
  public static ColumnZone allNan() {
    return new ColumnZone(1, 0, false, true);
  }

  public ColumnZone withDictionary(@Nullable BitSet codes) {
    return new ColumnZone(min, max, mayHoldNulls, mayHoldValues, codes, bloom);
  }

  public ColumnZone withBloom(@Nullable Bloom filter) {
    return new ColumnZone(min, max, mayHoldNulls, mayHoldValues, dictionary, filter);
  }
}
