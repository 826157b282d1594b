package dev.icepilot.lake;

import java.io.Serializable;

/**
 * How much of a table one review may read and keep.
 *
 * @param sampleRows the most rows in a sample
 * @param sampleValues the most values in a sample, which lowers its rows when it has many columns
 * @param sampleBytes about how many bytes of data files are read to take or refresh a sample
 * @param measuredFiles about how many footers are read to measure today's layout
 */
public record ReadBudget(
    int sampleRows, long sampleValues, long sampleBytes, int measuredFiles, int joinedRows)
    implements Serializable {
  public static final int JOINED_ROWS = 500_000;

  public ReadBudget(int sampleRows, long sampleValues, long sampleBytes, int measuredFiles) {
    this(sampleRows, sampleValues, sampleBytes, measuredFiles, JOINED_ROWS);
  }

  int capacity(int columns) {
    return (int) Math.max(1, Math.min(sampleRows, sampleValues / Math.max(1, columns)));
  }
}
