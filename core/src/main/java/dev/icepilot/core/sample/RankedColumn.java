package dev.icepilot.core.sample;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import dev.icepilot.core.value.Value;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A sampled column as ranks. A value's <em>rank</em> is its place among the distinct values; a
 * <em>position</em> is a place among all non-null values, sorted.
 */
public final class RankedColumn {
  public static final int NULL = -1;

  private final Value[] distinct;
  private final int[] ranks;
  private final int[] firstPositions;

  RankedColumn(SampleColumn column) {
    Map<Value, Integer> arrival = new HashMap<>();
    ranks = new int[column.size()];
    for (int row = 0; row < ranks.length; row++) {
      Value value = column.get(row);
      ranks[row] = value == null ? NULL : arrival.computeIfAbsent(value, unused -> arrival.size());
    }
    distinct = arrival.keySet().toArray(Value[]::new);
    Arrays.sort(distinct);
    int[] rankOfArrival = new int[distinct.length];
    for (int rank = 0; rank < distinct.length; rank++) {
      rankOfArrival[requireNonNull(arrival.get(distinct[rank]))] = rank;
    }
    firstPositions = new int[distinct.length + 1];
    for (int row = 0; row < ranks.length; row++) {
      if (ranks[row] != NULL) {
        ranks[row] = rankOfArrival[ranks[row]];
        firstPositions[ranks[row] + 1]++;
      }
    }
    for (int rank = 0; rank < distinct.length; rank++) {
      firstPositions[rank + 1] += firstPositions[rank];
    }
  }

  public int size() {
    return ranks.length;
  }

  public int distinctCount() {
    return distinct.length;
  }

  public int nullCount() {
    return ranks.length - firstPositions[distinct.length];
  }

  /** The rank of a row's value, or {@link #NULL}. */
  public int rank(int row) {
    return ranks[row];
  }

  public Value value(int rank) {
    return distinct[rank];
  }

  public @Nullable Value valueOfRow(int row) {
    return ranks[row] == NULL ? null : distinct[ranks[row]];
  }

  /** Where a rank's rows start; for {@link #distinctCount}, where the last one's end. */
  public int firstPosition(int rank) {
    return firstPositions[rank];
  }

  public int count(int rank) {
    return firstPositions[rank + 1] - firstPositions[rank];
  }

  /** The rank at a position; one outside the column gives the nearest end. */
  public int rankAt(int position) {
    int found = Arrays.binarySearch(firstPositions, position);
    return Ints.constrainToRange(found >= 0 ? found : -found - 2, 0, distinct.length - 1);
  }
}
