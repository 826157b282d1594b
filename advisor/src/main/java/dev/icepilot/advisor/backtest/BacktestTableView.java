package dev.icepilot.advisor.backtest;

import dev.icepilot.advisor.collect.TableView;
import dev.icepilot.advisor.forecast.JoinedTables;
import dev.icepilot.advisor.prune.FileZoneMap;
import dev.icepilot.advisor.prune.PreparedScans;
import dev.icepilot.advisor.simulate.KeyBounds;
import dev.icepilot.advisor.simulate.RewritableFileInfo;
import dev.icepilot.advisor.simulate.TableMeasurement;
import dev.icepilot.advisor.simulate.TableStatistics;
import dev.icepilot.api.ProgressListener;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.sample.RankEncodedSample;
import dev.icepilot.api.sample.Sample;
import dev.icepilot.api.schema.TableRef;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.iceberg.Schema;

/**
 * Shows a real table as simulated rewrites would have left it. The files of each run are simulated,
 * and the others are measured.
 *
 * @param latest the sample, which all views of one review share so that the table is sampled once
 */
record BacktestTableView(
    TableView real,
    BacktestRewrites rewrites,
    BacktestRewrites earlier,
    AtomicReference<Optional<Sample>> latest)
    implements TableView {
  /** Stands for the snapshot before the last rewrite. Iceberg's ids are positive. */
  static final long BEFORE = -1;

  @Override
  public TableMeasurement measure(PreparedScans scans, ProgressListener progress) {
    return rewritten(real.measure(scans, progress), scans);
  }

  TableMeasurement rewritten(TableMeasurement files, PreparedScans scans) {
    Map<String, Layout> layouts = new HashMap<>();
    for (Map.Entry<String, Layout> entry : rewrites.layouts().entrySet()) {
      entry.getValue().under(schema()).ifPresent(renamed -> layouts.put(entry.getKey(), renamed));
    }
    if (layouts.isEmpty()) {
      return files;
    }
    Set<Integer> ids = new HashSet<>();
    scans.columns().forEach(column -> ids.add(column.id()));
    layouts.values().stream().flatMap(Layout::columns).forEach(column -> ids.add(column.id()));
    Sample sample = sample(Optional.empty(), ids, files.stats(), ProgressListener.SILENT);
    RankEncodedSample ranked = new RankEncodedSample(sample);
    Map<Long, RewritableFileInfo> untouched = new LinkedHashMap<>();
    files.units().forEach(unit -> untouched.put(unit.sources().get(0), unit));
    List<RewritableFileInfo> units = new ArrayList<>();
    for (BacktestRewrites.Run run : rewrites.runs()) {
      Layout layout = layouts.get(run.layoutId());
      List<Long> sources = run.sources().stream().filter(untouched::containsKey).toList();
      if (layout != null && !sources.isEmpty()) {
        List<RewritableFileInfo> members = sources.stream().map(untouched::remove).toList();
        units.add(
            new RewritableFileInfo(
                RewritableFileInfo.sourcesOf(members),
                members.stream().mapToLong(RewritableFileInfo::rows).sum(),
                RewritableFileInfo.bytesOf(members),
                0,
                run.sequence(),
                run.partition(),
                run.layoutId(),
                run.id(),
                RewritableFileInfo.rewritten(members, layout, scans, sample, ranked, files.stats()),
                KeyBounds.UNKNOWN));
      }
    }
    units.addAll(untouched.values());
    List<FileZoneMap> zoneMaps = RewritableFileInfo.zoneMapsOf(units);

    long fileCount = Math.round(zoneMaps.stream().mapToDouble(FileZoneMap::files).sum());

    return new TableMeasurement(
        files.stats().withFiles(fileCount), storedLayout().orElse(files.layout()), zoneMaps, units);
  }

  @Override
  public Sample sample(
      Optional<Sample> previous,
      Set<Integer> fieldIds,
      TableStatistics stats,
      ProgressListener progress) {
    return latest
        .updateAndGet(before -> Optional.of(real.sample(before, fieldIds, stats, progress)))
        .orElseThrow();
  }

  @Override
  public Optional<Layout> storedLayout() {
    return rewrites.stored() == null
        ? real.storedLayout()
        : Optional.ofNullable(rewrites.layouts().get(rewrites.stored()))
            .flatMap(layout -> layout.under(schema()));
  }

  @Override
  public Optional<TableView> at(long snapshotId) {
    return Optional.of(
        snapshotId == BEFORE ? new BacktestTableView(real, earlier, earlier, latest) : this);
  }

  @Override
  public TableRef table() {
    return real.table();
  }

  @Override
  public Schema schema() {
    return real.schema();
  }

  @Override
  public OptionalLong snapshotId() {
    return real.snapshotId();
  }

  @Override
  public Optional<String> repartitionObstacle() {
    return real.repartitionObstacle();
  }

  @Override
  public Partitioning fileKeys() {
    return real.fileKeys();
  }

  @Override
  public Map<String, String> properties() {
    return real.properties();
  }

  @Override
  public long rows() {
    return real.rows();
  }

  @Override
  public JoinedTables others() {
    return real.others();
  }

  @Override
  public Set<Integer> excluded() {
    return real.excluded();
  }

  @Override
  public boolean takesSortOrder() {
    return real.takesSortOrder();
  }

  @Override
  public double rowsToSortPerDay() {
    return real.rowsToSortPerDay();
  }

  /** No logged query has read a simulated table. */
  @Override
  public long layoutSince() {
    return Long.MAX_VALUE;
  }
}
