package dev.icepilot.api.cost;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/**
 * What a workload costs under one layout, as weighted means over its scans.
 *
 * @param bytes the cost, as the bytes of columns that could be fetched and decoded in the same time
 * @param seconds the same as a task's time; 0 in what release 0.1.0 stored, as are the next two
 * @param requests to remote storage
 * @param billedBytes what an engine that bills by the byte would count
 * @param bloomBytes the storage of the Bloom filters on filtered columns
 * @param scans in the order of the {@code PreparedScans}
 */
public record LayoutCost(
    @JsonProperty("rows_share") double rowsShare,
    @JsonProperty("bytes") double bytes,
    @JsonProperty("seconds") double seconds,
    @JsonProperty("requests") double requests,
    @JsonProperty("billed_bytes") double billedBytes,
    @JsonProperty("files") long files,
    @JsonProperty("row_groups") long rowGroups,
    @JsonProperty("bloom_bytes") long bloomBytes,
    @JsonProperty("scans") List<OfScan> scans) {
  /** A scan is covered by a layout that has it read at most this share of the rows. */
  private static final double COVERED = 0.8;

  /** One scan's part of the workload, its share of the table's rows, and its cost in bytes. */
  public record OfScan(
      @JsonProperty("weight") double weight,
      @JsonProperty("rows_share") double rowsShare,
      @JsonProperty("bytes") double bytes) {}

  /** Returns the share of the workload that skips a fifth of the rows or more. */
  public double coverage() {
    return Math.min(
        1,
        scans.stream().filter(scan -> scan.rowsShare <= COVERED).mapToDouble(OfScan::weight).sum());
  }

  /** The task time of one of the scans. */
  public double secondsOf(int scan) {
    return bytes == 0 ? 0 : scans.get(scan).bytes * seconds / bytes;
  }

  public double worstRowsShare() {
    return scans.stream().mapToDouble(OfScan::rowsShare).max().orElse(0);
  }

  /**
   * The standard error of a mean over the scans, which are taken as draws from a larger workload.
   */
  public double standardError(IntToDoubleFunction ofScan) {
    double[] values = IntStream.range(0, scans.size()).mapToDouble(ofScan).toArray();
    double mean =
        IntStream.range(0, values.length).mapToDouble(i -> scans.get(i).weight * values[i]).sum();
    return Math.sqrt(
        IntStream.range(0, values.length)
            .mapToDouble(i -> Math.pow(scans.get(i).weight * (values[i] - mean), 2))
            .sum());
  }

  /** Adds the same allowance that {@link #plus} added to another cost. */
  public LayoutCost withAllowanceOf(LayoutCost other) {
    LayoutCost seen = other.asSeen();
    return plus(
        Math.max(0, other.rowsShare - seen.rowsShare), Math.max(0, other.bytes - seen.bytes));
  }

  /** Returns the plain means over the simulated scans, without any allowance. */
  public LayoutCost asSeen() {
    return withMeans(
        scans.stream().mapToDouble(scan -> scan.weight * scan.rowsShare).sum(),
        scans.stream().mapToDouble(scan -> scan.weight * scan.bytes).sum());
  }

  /** Adds an allowance for future scans, which the layout was not fitted to. */
  public LayoutCost plus(double moreRows, double moreBytes) {
    return withMeans(Math.min(1, rowsShare + moreRows), bytes + moreBytes);
  }

  private LayoutCost withMeans(double otherShare, double otherBytes) {
    double factor = bytes == 0 ? 1 : otherBytes / bytes;
    double aboveLeastBill = Math.max(0, billedBytes - PricePreset.MIN_BILLED_BYTES);
    return new LayoutCost(
        otherShare,
        otherBytes,
        factor * seconds,
        factor * requests,
        billedBytes + (rowsShare == 0 ? 0 : aboveLeastBill * (otherShare / rowsShare - 1)),
        files,
        rowGroups,
        bloomBytes,
        scans);
  }
}
