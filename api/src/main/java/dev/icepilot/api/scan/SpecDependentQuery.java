package dev.icepilot.api.scan;

import dev.icepilot.api.codec.LengthPrefixedFields;
import dev.icepilot.api.filter.Filter;
import dev.icepilot.api.schema.TableRef;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A logged query that relies on a table's partition spec.
 *
 * @param field for a join, the {@linkplain Partitioning.Field#identity partition field} that both
 *     tables have; otherwise empty
 * @param other for a join, the other table's name if it is known; otherwise empty
 */
public record SpecDependentQuery(
    TableRef table, Kind kind, String field, String other, String queryId, long time) {
  /** The names are stored. */
  public enum Kind {
    OVERWRITE,
    NAMED_PARTITION,
    UPSERT,
    JOIN
  }

  private static final Comparator<SpecDependentQuery> EARLIEST =
      Comparator.comparingLong(SpecDependentQuery::time)
          .thenComparing(SpecDependentQuery::queryId)
          .thenComparing(SpecDependentQuery::other);

  /** Makes a usage without its query, which {@link #by} adds. */
  public static SpecDependentQuery of(TableRef table, Kind kind, String field, String other) {
    return new SpecDependentQuery(table, kind, field, other, "", 0);
  }

  public SpecDependentQuery by(String query, long at) {
    return new SpecDependentQuery(table, kind, field, other, query, at);
  }

  /** Wraps the usage in an empty scan, so that it travels with scans. No workload counts it. */
  public Scan carrier() {
    Scan.Details details =
        new Scan.Details(
            List.of(),
            null,
            List.of(),
            List.of(),
            List.of(),
            this,
            QueryUsage.UNKNOWN,
            Scan.Use.WHOLE_QUERY);
    return new Scan(table, queryId, time, Filter.always(), List.of(), List.of(), 0, 0, details);
  }

  /**
   * The earliest of each kind, and of each joined field. Where a name has stood for several tables,
   * only the newest counts.
   */
  public static List<SpecDependentQuery> merged(
      List<SpecDependentQuery> some, List<SpecDependentQuery> more) {
    if (more.isEmpty()) {
      return some;
    }
    List<SpecDependentQuery> all =
        Stream.concat(some.stream(), more.stream()).sorted(EARLIEST).toList();
    TableRef newest = all.get(all.size() - 1).table;
    Map<String, SpecDependentQuery> first = new TreeMap<>();
    for (SpecDependentQuery use : all) {
      if (use.table.equals(newest)) {
        first.putIfAbsent(use.kind + use.field, use);
      }
    }
    return List.copyOf(first.values());
  }

  public void write(DataOutput out) throws IOException {
    TableRef.CODEC.write(table, out);
    LengthPrefixedFields.writeText(kind.name(), out);
    LengthPrefixedFields.writeText(field, out);
    LengthPrefixedFields.writeText(other, out);
    LengthPrefixedFields.writeText(queryId, out);
    out.writeLong(time);
  }

  public static SpecDependentQuery read(DataInput in) throws IOException {
    return new SpecDependentQuery(
        TableRef.CODEC.read(1, in),
        Kind.valueOf(LengthPrefixedFields.readText(in)),
        LengthPrefixedFields.readText(in),
        LengthPrefixedFields.readText(in),
        LengthPrefixedFields.readText(in),
        in.readLong());
  }
}
