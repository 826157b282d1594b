package dev.icepilot.api.scan;

import com.google.common.collect.Lists;
import dev.icepilot.api.codec.Codec;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.filter.Filter;
import dev.icepilot.api.filter.FilterFormatter;
import dev.icepilot.api.schema.TableRef;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/**
 * One table read by one query. Columns go by field id.
 *
 * @param time event time, in epoch milliseconds
 * @param columns every column that the scan reads, filtered ones included
 * @param joinColumns columns that a filter on a joined table restricts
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
    long draw,
    Details details) {
  public static final Codec<Scan> CODEC = new ScanCodec();

  /**
   * What else the query shows.
   *
   * @param engine that ran it; null if the log does not say
   * @param clocked the columns that it compares with its own time, as with {@code current_date}
   * @param groupColumns the columns by which it first groups this table's rows
   * @param specUse set only in the {@linkplain PartitionSpecUsage#carrier carrier} of a usage
   */
  public record Details(
      List<JoinFilter> joins,
      @Nullable EngineProfile engine,
      List<Integer> clocked,
      List<Unpushed> unpushed,
      List<Integer> groupColumns,
      @Nullable SpecDependentQuery specUse,
      QueryUsage usage,
      Use use) {
    public static final Details NONE = of(null, List.of());

    public Details(
        List<JoinFilter> joins,
        @Nullable EngineProfile engine,
        List<Integer> clocked,
        List<Unpushed> unpushed,
        List<Integer> groupColumns) {
      this(
          joins,
          engine,
          clocked,
          unpushed,
          groupColumns,
          null,
          QueryUsage.UNKNOWN,
          Use.WHOLE_QUERY);
    }

    public Details with(QueryUsage other) {
      return new Details(joins, engine, clocked, unpushed, groupColumns, specUse, other, use);
    }

    public Details with(Use other) {
      return new Details(joins, engine, clocked, unpushed, groupColumns, specUse, usage, other);
    }

    /** Makes the details of a scan that has only a filter. */
    public static Details of(@Nullable EngineProfile engine, List<Integer> clocked) {
      return new Details(List.of(), engine, clocked, List.of(), List.of());
    }
  }

  /**
   * A condition on a column by which nothing is skipped.
   *
   * @param condition as SQL without its literals
   * @param rewritten a filter on the bare column that passes the same rows; always true if none is
   *     known
   * @param rejectsNulls whether the reader still gets IS NOT NULL from it
   */
  public record Unpushed(
      int fieldId,
      String condition,
      UnpushedReason reason,
      Filter rewritten,
      boolean rejectsNulls) {
    public static final int MAX_NOTES = 32;

    public Unpushed(int fieldId, String condition, UnpushedReason reason) {
      this(fieldId, condition, reason, Filter.always(), false);
    }

    /** The rewritten condition as SQL; null if there is none. */
    public @Nullable String rewrite(Schema schema, boolean withLiterals) {
      if (rewritten.fieldIds().isEmpty() || schema.findField(fieldId) == null) {
        return null;
      }
      return withLiterals
          ? FilterFormatter.brief(rewritten, schema)
          : FilterFormatter.withoutLiterals(rewritten, schema);
    }
  }

  /**
   * The LIMIT of a query that only filters this table, and perhaps orders it.
   *
   * @param orderFieldId the first column of its ORDER BY; null if it has none, and so can stop
   *     early
   */
  public record Limit(long rows, @Nullable Integer orderFieldId, boolean descending) {}

  /** What the statement does with the rows. */
  public record Use(ScanPurpose purpose, @Nullable Limit limit) {
    public static final Use WHOLE_QUERY = new Use(ScanPurpose.QUERY, null);

    /** How many passing rows end the scan. */
    public OptionalLong stopsAfter() {
      return limit == null || limit.orderFieldId != null
          ? OptionalLong.empty()
          : OptionalLong.of(limit.rows);
    }
  }

  public Scan(
      TableRef table,
      String queryId,
      long time,
      Filter filter,
      List<Integer> columns,
      List<Integer> joinColumns,
      double weight,
      long draw) {
    this(table, queryId, time, filter, columns, joinColumns, weight, draw, Details.NONE);
  }

  public EngineProfile reader(EngineProfile fallback) {
    return Objects.requireNonNullElse(details.engine, fallback);
  }

  /**
   * Lists the conditions that skip nothing, including an OR across columns if the reader drops it.
   */
  public List<Unpushed> unpushed(Schema schema, EngineProfile fallback) {
    List<Integer> kept = reader(fallback).pushDown(filter).fieldIds();
    List<Integer> lost =
        filter.fieldIds().stream()
            .filter(id -> !kept.contains(id) && schema.findField(id) != null)
            .toList();
    List<Unpushed> all = new ArrayList<>(details.unpushed);
    if (!lost.isEmpty()) {
      String names = String.join(", ", Lists.transform(lost, schema::findColumnName));
      all.add(new Unpushed(lost.get(0), "an OR across " + names, UnpushedReason.OR));
    }
    return all;
  }

  /** Lists the shuffle keys: the grouping columns, and each join column. */
  public List<List<Integer>> keys() {
    return Stream.concat(Stream.of(details.groupColumns), joinColumns.stream().map(List::of))
        .filter(key -> !key.isEmpty())
        .distinct()
        .toList();
  }

  public long literalBytes() {
    long bytes = filter.literalBytes();
    for (Unpushed note : details.unpushed) {
      bytes += note.rewritten.literalBytes();
    }
    for (JoinFilter join : details.joins) {
      bytes += join.all().mapToLong(each -> each.filter().literalBytes()).sum();
    }
    return bytes;
  }

  /** Samples keep the scans with the lowest priority, and so favour heavy ones. */
  public double priority() {
    return ((draw >>> 11) + 1) * 0x1p-53 / weight;
  }

  public Scan withFilter(Filter other) {
    return new Scan(table, queryId, time, other, columns, joinColumns, weight, draw, details);
  }

  /** Drops the scan's filters, joins and grouping on the given columns. */
  public Scan without(Set<Integer> fieldIds) {
    Predicate<Integer> kept = id -> !fieldIds.contains(id);
    Details rest =
        new Details(
            details.joins.stream().filter(join -> kept.test(join.fieldId())).toList(),
            details.engine,
            details.clocked.stream().filter(kept).toList(),
            details.unpushed.stream().filter(note -> kept.test(note.fieldId)).toList(),
            Collections.disjoint(details.groupColumns, fieldIds) ? details.groupColumns : List.of(),
            null,
            details.usage,
            details.use);
    Filter wider = filter.keeping(condition -> kept.test(condition.fieldId()));
    List<Integer> joined = joinColumns.stream().filter(kept).toList();
    return new Scan(table, queryId, time, wider, columns, joined, weight, draw, rest);
  }

  public Scan withWeight(double other) {
    return new Scan(table, queryId, time, filter, columns, joinColumns, other, draw, details);
  }
}
