package dev.icepilot.lake;

import com.google.common.base.Suppliers;
import dev.icepilot.advisor.collect.TableView;
import dev.icepilot.advisor.forecast.JoinedTables;
import dev.icepilot.advisor.prune.PreparedScans;
import dev.icepilot.advisor.simulate.TableMeasurement;
import dev.icepilot.advisor.simulate.TableStatistics;
import dev.icepilot.api.ProgressListener;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.message.RewriteFileFilter;
import dev.icepilot.api.options.RewriteSettings;
import dev.icepilot.api.sample.Sample;
import dev.icepilot.api.schema.TableRef;
import dev.icepilot.lake.inspect.LayoutMeasurer;
import dev.icepilot.lake.inspect.ReadBudget;
import dev.icepilot.lake.inspect.TableSampler;
import dev.icepilot.lake.metadata.StoredLayout;
import dev.icepilot.lake.rewrite.RewriteFeasibilityCheck;
import dev.icepilot.lake.rewrite.declare.LayoutMetadataUpdate;
import dev.icepilot.lake.rewrite.guard.FilterOverwriteDetector;
import dev.icepilot.lake.rewrite.guard.RepartitionGuard;
import dev.icepilot.lake.snapshot.LiveFiles;
import dev.icepilot.lake.snapshot.RewriteSpeed;
import dev.icepilot.lake.snapshot.SnapshotManifests;
import dev.icepilot.lake.snapshot.TableAtSnapshot;
import dev.icepilot.lake.snapshot.WriteRate;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;

/** Shows an Iceberg table to the advisor. It never refreshes it, so all reads see one snapshot. */
final class IcebergTableView implements TableView {
  private final TableRef reference;
  private final Table table;
  private final ReadBudget budget;
  private final JoinedTables others;
  private final Set<Integer> excluded;
  private final Supplier<Partitioning> fileKeys;
  private final Supplier<OptionalDouble> rewriteSpeed;
  private final Supplier<Double> rowsToSort;
  private volatile long bytesToMeasure;

  IcebergTableView(TableRef reference, Table table, ReadBudget budget, JoinedTables others) {
    this.others = others;
    this.reference = reference;
    this.table = table;
    this.budget = budget;
    excluded = budget.excluded(reference, table);
    rewriteSpeed = Suppliers.memoize(() -> RewriteSpeed.of(table));
    rowsToSort =
        Suppliers.memoize(
            () ->
                LayoutMetadataUpdate.mayAddSortOrder(table)
                    ? WriteRate.rowsPerDay(table.snapshots(), Instant.now())
                    : 0);
    fileKeys = Suppliers.memoize(() -> new Partitioning(FilterOverwriteDetector.fileKeys(table)));
  }

  @Override
  public TableRef table() {
    return reference;
  }

  @Override
  public Schema schema() {
    return table.schema();
  }

  @Override
  public boolean exists() {
    return !reference.uuid().isEmpty();
  }

  @Override
  public OptionalLong snapshotId() {
    Snapshot snapshot = table.currentSnapshot();
    return snapshot == null ? OptionalLong.empty() : OptionalLong.of(snapshot.snapshotId());
  }

  @Override
  public Optional<Layout> storedLayout() {
    return StoredLayout.of(table).map(StoredLayout::layout);
  }

  @Override
  public Map<String, String> properties() {
    return table.properties();
  }

  @Override
  public Optional<TableView> at(long snapshotId) {
    return TableAtSnapshot.at(table, snapshotId)
        .map(past -> new IcebergTableView(reference, past, budget, others));
  }

  @Override
  public TableView asOf(long time, long logStart) {
    return TableAtSnapshot.snapshotAt(table, time, logStart).flatMap(this::at).orElse(this);
  }

  @Override
  public Optional<String> repartitionObstacle() {
    return RepartitionGuard.obstacle(table, List.of());
  }

  @Override
  public Partitioning fileKeys() {
    return fileKeys.get();
  }

  @Override
  public boolean hasOlderSpecs() {
    Snapshot snapshot = table.currentSnapshot();
    if (snapshot == null || table.specs().size() == 1) {
      return false;
    }
    Partitioning current = Partitioning.of(table.spec(), table.schema());
    return SnapshotManifests.liveSpecIds(table, snapshot).stream()
        .map(table.specs()::get)
        .anyMatch(
            spec ->
                LiveFiles.hasLostSource(spec, schema())
                    || !Partitioning.of(spec, schema()).isSameAs(current));
  }

  @Override
  public Optional<String> rewriteObstacle(
      Layout layout, RewriteFileFilter only, RewriteSettings settings) {
    return exists()
        ? RewriteFeasibilityCheck.obstacle(table, layout, only, settings, Instant.now())
        : Optional.empty();
  }

  @Override
  public boolean takesSortOrder() {
    return LayoutMetadataUpdate.takesSortOrder(table);
  }

  @Override
  public double rowsToSortPerDay() {
    return rowsToSort.get();
  }

  @Override
  public long layoutSince() {
    long oldest = Long.MIN_VALUE;
    for (Snapshot snapshot : SnapshotUtil.currentAncestors(table)) {
      if (SnapshotManifests.summary(snapshot).containsKey(StoredLayout.PROPERTY)) {
        return snapshot.timestampMillis();
      }
      oldest = snapshot.timestampMillis();
    }
    // The rewrite's snapshot may have expired.
    return table.properties().containsKey(StoredLayout.PROPERTY) ? oldest : Long.MIN_VALUE;
  }

  @Override
  public OptionalDouble rewriteSpeed() {
    return rewriteSpeed.get();
  }

  @Override
  public TableMeasurement measure(PreparedScans scans, ProgressListener progress) {
    LayoutMeasurer measurer = new LayoutMeasurer(table, scans);
    TableMeasurement measurement = measurer.measure(budget.measuredFiles(), progress);
    bytesToMeasure = measurer.bytesRead();
    return measurement;
  }

  @Override
  public Sample sample(
      Optional<Sample> previous,
      Set<Integer> fieldIds,
      TableStatistics stats,
      ProgressListener progress) {
    return new TableSampler(table, budget.afterMeasuring(bytesToMeasure), stats, excluded)
        .sample(previous, fieldIds, progress);
  }

  @Override
  public long rows() {
    return JoinedTableCache.rowsOf(table);
  }

  @Override
  public JoinedTables others() {
    return others;
  }

  @Override
  public Set<Integer> excluded() {
    return excluded;
  }

  @Override
  public boolean hasRolledBack(long snapshotId) {
    return TableAtSnapshot.hasRolledBack(table, snapshotId);
  }
}
