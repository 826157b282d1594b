package dev.icepilot.core.workload;

import dev.icepilot.core.codec.Codec;
import java.util.List;

/**
 * One table read by one query. Columns go by field id.
 *
 * @param time event time, in epoch milliseconds
 * @param columns every column that the scan reads, filtered ones included
 * @param joinColumns columns equated with those of another table that the query filters
 * @param weight how much the scan counts, against 1 for an ordinary one
 * @param draw a hash of the query that stands for a random number, so that sampling gives the same
 *     result in whatever order scans arrive
 */
public record Scan(
    TableRef table,
    String queryId,
    long time,
    Filter filter,
    List<Integer> columns,
    List<Integer> joinColumns,
    double weight,
    long draw) {

  public static final Codec<Scan> CODEC = new ScanCodec();

  /** Samples keep the scans with the lowest priority, and so favour heavy ones. */
  double priority() {
    return ((draw >>> 11) + 1) * 0x1p-53 / weight;
  }

  public Scan withFilter(Filter other) {
    return new Scan(table, queryId, time, other, columns, joinColumns, weight, draw);
  }

  public Scan withWeight(double other) {
    return new Scan(table, queryId, time, filter, columns, joinColumns, other, draw);
  }
}
