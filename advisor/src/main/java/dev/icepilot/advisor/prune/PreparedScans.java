package dev.icepilot.advisor.prune;

import static java.util.Objects.requireNonNull;

import dev.icepilot.advisor.workload.FilterCounts;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.filter.Condition;
import dev.icepilot.api.filter.Filter;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.sample.RankEncodedSample;
import dev.icepilot.api.scan.Scan;
import dev.icepilot.api.schema.Column;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/** A workload's scans made ready for pruning: fitted to today's schema and to the reader. */
public final class PreparedScans {
  private final Schema schema;
  private final EngineProfile reader;
  private final List<Scan> scans;
  private final List<LiteralOrdinalEncoder> encoders;
  private final Map<Integer, Integer> slots = new HashMap<>();
  private final double totalWeight;
  private final Set<Integer> moving;
  private final @Nullable SelectivityEstimator selectivity;

  public PreparedScans(List<Scan> scans, Schema schema, EngineProfile reader) {
    this(pushedDown(scans, schema, reader), schema, reader, null, Set.of(), null);
  }

  /** Without encoders, it makes one for each filtered column. */
  private PreparedScans(
      List<Scan> scans,
      Schema schema,
      EngineProfile reader,
      @Nullable List<LiteralOrdinalEncoder> encoders,
      Set<Integer> moving,
      @Nullable SelectivityEstimator selectivity) {
    this.selectivity = selectivity;
    this.scans = scans;
    this.schema = schema;
    this.reader = reader;
    this.moving = moving;
    this.encoders = encoders == null ? encode(scans, List.of(), List.of()) : encoders;
    this.encoders.forEach(encoder -> slots.put(encoder.column().id(), slots.size()));
    totalWeight = scans.stream().mapToDouble(Scan::weight).sum();
  }

  private List<LiteralOrdinalEncoder> encode(
      List<Scan> some, List<Column> more, List<Condition> extra) {
    Map<Integer, List<Condition>> conditions =
        Stream.concat(
                some.stream().flatMap(scan -> scan.filter().conditions().stream()), extra.stream())
            .collect(Collectors.groupingBy(Condition::fieldId, TreeMap::new, Collectors.toList()));
    more.forEach(column -> conditions.putIfAbsent(column.id(), List.of()));
    return conditions.entrySet().stream()
        .map(
            entry -> new LiteralOrdinalEncoder(Column.of(schema, entry.getKey()), entry.getValue()))
        .toList();
  }

  private static List<Scan> pushedDown(List<Scan> scans, Schema schema, EngineProfile reader) {

    return scans.stream()
        .map(scan -> scan.withFilter(ReaderFilter.of(scan, schema, scan.reader(reader))))
        .toList();
  }

  /** The same scans, with slots for more columns. */
  public PreparedScans with(List<Column> columns) {
    return refinedBy(Stream.concat(columns().stream(), columns.stream()).toList(), List.of());
  }

  /** Other scans with the same encoders, so that zone maps made for one set fit the other. */
  public PreparedScans only(List<Scan> some) {
    return new PreparedScans(some, schema, reader, encoders, moving, selectivity);
  }

  /** The same, knowing that the filters on some columns move with the clock. */
  public PreparedScans movingOn(Set<Integer> fieldIds) {
    return new PreparedScans(scans, schema, reader, encoders, fieldIds, selectivity);
  }

  /** The same, with a sample that tells how many rows pass their filters. */
  public PreparedScans sampledBy(RankEncodedSample sample) {
    return new PreparedScans(
        scans, schema, reader, encoders, moving, new SelectivityEstimator(sample, schema));
  }

  /** The share of the table's rows that pass a scan's filter; 0 without a sample. */
  public double passingShare(int scan) {
    return selectivity == null ? 0 : selectivity.of(scans.get(scan).filter());
  }

  /**
   * The part of the row groups that it cannot skip which a scan reads. One with a LIMIT and no
   * order stops when it has its rows, but fetches a whole row group at least.
   */
  public double partRead(int scan, long tableRows, double rowGroups) {
    OptionalLong limit = scans.get(scan).details().use().stopsAfter();
    if (limit.isEmpty() || rowGroups == 0) {
      return 1;
    }
    double passing =
        tableRows * (scans.get(scan).filter().equals(Filter.always()) ? 1 : passingShare(scan));
    return passing == 0 ? 1 : Math.min(1, Math.max(1 / rowGroups, limit.getAsLong() / passing));
  }

  public boolean isMoving(Column column) {
    return moving.contains(column.id());
  }

  public Stream<Condition> conditionsOn(Column column) {
    return scans.stream()
        .flatMap(scan -> scan.filter().conditions().stream())
        .filter(condition -> condition.fieldId() == column.id());
  }

  /** Other scans on the same columns, which keep their slots and get new encoders. */
  public PreparedScans reencodedFor(List<Scan> others) {
    return new PreparedScans(
        others, schema, reader, encode(others, columns(), List.of()), moving, selectivity);
  }

  /** At most so many of the scans. They come in random order. */
  public PreparedScans first(int count) {
    return only(scans.subList(0, Math.min(count, scans.size())));
  }

  /** The first scans, with encoders of their own, which are smaller. */
  public PreparedScans narrowedTo(int count) {
    return replacedBy(first(count).scans);
  }

  /** Other scans of the same table, with encoders of their own. */
  public PreparedScans replacedBy(List<Scan> others) {
    return new PreparedScans(others, schema, reader, null, moving, selectivity);
  }

  /**
   * The same scans, with slots for more columns, and encoders that tell the literals of more
   * conditions apart.
   */
  public PreparedScans refinedBy(List<Column> columns, List<Condition> extra) {
    return new PreparedScans(
        scans, schema, reader, encode(scans, columns, extra), moving, selectivity);
  }

  /**
   * The scans' numbers, in groups that filter on the same columns in the same ways, as they first
   * occur.
   */
  public Collection<List<Integer>> groups() {
    Map<Set<FilterCounts.Use>, List<Integer>> groups = new LinkedHashMap<>();
    for (int i = 0; i < scans.size(); i++) {
      Set<FilterCounts.Use> uses = FilterCounts.usesOf(scans.get(i).filter());
      groups.computeIfAbsent(uses, unused -> new ArrayList<>()).add(i);
    }
    return groups.values();
  }

  /**
   * The scans' numbers, for each query that comes more than once: with any literals, and again with
   * the same. Scans are of one query if they read the same columns, and filter in the same ways.
   */
  public List<List<Integer>> recurringQueries() {
    Map<List<Object>, List<Integer>> queries = new LinkedHashMap<>();
    for (int i = 0; i < scans.size(); i++) {
      Scan scan = scans.get(i);
      for (Object filter : List.of(FilterCounts.usesOf(scan.filter()), scan.filter())) {
        queries
            .computeIfAbsent(List.of(scan.columns(), filter), unused -> new ArrayList<>())
            .add(i);
      }
    }
    return queries.values().stream().filter(query -> query.size() > 1).distinct().toList();
  }

  public Schema schema() {
    return schema;
  }

  /** The engine that stands in for those that the log does not name. */
  public EngineProfile reader() {
    return reader;
  }

  public List<Scan> scans() {
    return scans;
  }

  /**
   * One encoder for each column that is filtered, or was added. A column's place in this list is
   * its <em>slot</em>.
   */
  public List<LiteralOrdinalEncoder> encoders() {
    return encoders;
  }

  public List<Column> columns() {
    return encoders.stream().map(LiteralOrdinalEncoder::column).toList();
  }

  public boolean has(int fieldId) {
    return slots.containsKey(fieldId);
  }

  public int slot(int fieldId) {
    return requireNonNull(slots.get(fieldId), "the column has no slot");
  }

  /** The slots of those partition columns that are filtered. */
  public List<Integer> slots(Partitioning partitioning) {
    return partitioning.columns().map(Column::id).filter(this::has).map(this::slot).toList();
  }

  /** The part of the whole workload that one scan stands for. */
  public double share(int scan) {
    return scans.get(scan).weight() / totalWeight;
  }
}
