package dev.icepilot.advisor.collect;

import dev.icepilot.advisor.forecast.JoinedTables;
import dev.icepilot.advisor.forecast.ScanForecast;
import dev.icepilot.advisor.prune.PreparedScans;
import dev.icepilot.advisor.simulate.TableMeasurement;
import dev.icepilot.advisor.simulate.TableStatistics;
import dev.icepilot.api.ProgressListener;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.message.FileMergeRestrictions;
import dev.icepilot.api.message.RewriteFileFilter;
import dev.icepilot.api.options.RewriteSettings;
import dev.icepilot.api.sample.Sample;
import dev.icepilot.api.scan.Scan;
import dev.icepilot.api.schema.TableRef;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;

/** A table, held at one snapshot. All that the advisor reads, it reads through this. */
public interface TableView {
  TableRef table();

  Schema schema();

  /** False for data files that no table holds yet. */
  default boolean exists() {
    return true;
  }

  /** Empty for a table that was never written to. */
  OptionalLong snapshotId();

  /** The layout that the table was last rewritten to, which a new one has to beat. */
  Optional<Layout> storedLayout();

  default Map<String, String> properties() {
    return Map.of();
  }

  /** The field ids of the columns that must not be read. In a sample they are null. */
  default Set<Integer> excluded() {
    return Set.of();
  }

  /** Scans without the conditions and joins that could be judged only by reading those columns. */
  default List<Scan> readable(List<Scan> scans) {
    Set<Integer> excluded = excluded();
    return excluded.isEmpty() ? scans : scans.stream().map(scan -> scan.without(excluded)).toList();
  }

  /** Whether a snapshot that was once current is known to be no ancestor of this one. */
  default boolean hasRolledBack(long snapshotId) {
    return false;
  }

  /** The table at another snapshot; empty if that has expired. */
  default Optional<TableView> at(long snapshotId) {
    return Optional.empty();
  }

  /** The table as it was at a time in a log that starts at another. */
  default TableView asOf(long time, long logStart) {
    return this;
  }

  /**
   * What its schema, properties and snapshots show of writers that rely on its partition spec. The
   * spec must then stay as it is.
   */
  Optional<String> repartitionObstacle();

  /**
   * The keys by which a job overwrites whole files. A rewrite cuts its files by them, whatever the
   * layout.
   */
  default Partitioning fileKeys() {
    return Partitioning.NONE;
  }

  /** Whether some of its files have a partition spec other than the current one. */
  default boolean hasOlderSpecs() {
    return false;
  }

  default FileMergeRestrictions keptApart() {
    Stream<Partitioning> keys = fileKeys().fields().stream().map(List::of).map(Partitioning::new);
    return new FileMergeRestrictions(keys.map(Partitioning::fieldNames).toList(), hasOlderSpecs());
  }

  /** Why a rewrite of these files to this layout would be declined, or would rewrite nothing. */
  default Optional<String> rewriteObstacle(
      Layout layout, RewriteFileFilter only, RewriteSettings settings) {
    return Optional.empty();
  }

  /**
   * The time since which queries have read the present layout: that of icepilot's last rewrite, or
   * {@link Long#MIN_VALUE} if there was none.
   */
  default long layoutSince() {
    return Long.MIN_VALUE;
  }

  /** The bytes that one worker has rewritten a second, if the table's snapshots show that. */
  default OptionalDouble rewriteSpeed() {
    return OptionalDouble.empty();
  }

  /** Whether a rewrite to a linear order would declare that as the table's sort order. */
  default boolean takesSortOrder() {
    return false;
  }

  /**
   * How many rows a day the table's writers would have to sort under a layout with {@linkplain
   * Layout#sortColumns sort columns}, and do not today.
   */
  default double rowsToSortPerDay() {
    return 0;
  }

  /** Reads the real files' statistics for the columns that the scans filter on. */
  TableMeasurement measure(PreparedScans scans, ProgressListener progress);

  /**
   * Brings a sample up to this snapshot, reading only the files that changed. Takes a new one if
   * there is none, or if it lacks one of the columns.
   *
   * @param stats tell how many bytes those columns take
   */
  Sample sample(
      Optional<Sample> previous,
      Set<Integer> fieldIds,
      TableStatistics stats,
      ProgressListener progress);

  /** About how many rows it has, as far as that is known without reading. */
  default long rows() {
    return Long.MAX_VALUE;
  }

  /** The tables that it may be joined to. */
  default JoinedTables others() {
    return JoinedTables.NONE;
  }

  /** Prepares logged scans for this table. Where literals are masked, that takes a sample. */
  default ScanForecast forecast(
      List<Scan> logged,
      EngineProfile reader,
      BiFunction<Set<Integer>, TableStatistics, Sample> sampling) {
    PreparedScans none = new PreparedScans(List.of(), schema(), reader);
    Function<Set<Integer>, Sample> sample =
        ids -> sampling.apply(ids, measure(none, ProgressListener.SILENT).stats());
    return ScanForecast.of(
        readable(logged), new ScanForecast.Subject(schema(), rows(), others(), sample), reader);
  }
}
