package dev.icepilot.advisor.simulate;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import dev.icepilot.advisor.prune.ColumnZoneMap;
import dev.icepilot.advisor.prune.FileZoneMap;
import dev.icepilot.advisor.prune.LiteralOrdinalEncoder;
import dev.icepilot.advisor.prune.PreparedScans;
import dev.icepilot.advisor.prune.SelectivityEstimator;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.RowOrder;
import dev.icepilot.api.layout.SkippingIndexes;
import dev.icepilot.api.sample.RankEncodedSample;
import dev.icepilot.api.scan.Scan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.apache.iceberg.MetricsModes;
import org.jspecify.annotations.Nullable;

/** Works out, from a sample, the files that a table would have under a layout. */
public final class LayoutSimulator {
  private static final int ORDERS_REMEMBERED = 16;

  private record ColumnKey(
      int slot, MetricsModes.MetricsMode metrics, long bloomBytes, boolean probed) {}

  private final PreparedScans scans;
  private final RankEncodedSample sample;
  private final TableStatistics stats;
  private final double rate;
  private final List<ColumnStatsSimulator> columns = new ArrayList<>();
  private final LoadingCache<RowOrder, SortedSample.Sorted> sorted;

  /** The zone maps of the last layout. A layout that differs only in its indexes reuses most. */
  private final Map<ColumnKey, ColumnStatsSimulator.ZoneMaps> zoneMaps = new HashMap<>();

  private final KeyLocality locality;
  private final ColumnGrowthEstimator sizes;
  private final SelectivityEstimator selectivity;
  private FileZoneMap.Reordering reordering = FileZoneMap.Reordering.NONE;
  private @Nullable Layout last;
  private @Nullable RowGroupAssignment assignment;

  public LayoutSimulator(PreparedScans scans, RankEncodedSample sample, TableStatistics stats) {
    this.scans = scans;
    this.sample = sample;
    this.stats = stats;
    rate = sample.rate(stats.rows());
    selectivity = new SelectivityEstimator(sample, scans.schema());
    locality = new KeyLocality(scans.scans(), sample, stats.rows());
    sizes = new ColumnGrowthEstimator(sample, stats);
    for (LiteralOrdinalEncoder encoder : scans.encoders()) {
      columns.add(new ColumnStatsSimulator(encoder, sample.column(encoder.column().id()), rate));
    }
    sorted =
        CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumSize(ORDERS_REMEMBERED)
            .build(CacheLoader.from(order -> SortedSample.sort(order, sample)));
  }

  public List<FileZoneMap> simulate(Layout layout) {
    if (assignment == null || !layout.with(SkippingIndexes.NONE).equals(last)) {
      SortedSample.Sorted rows = sorted.getUnchecked(layout.order());
      SortedSample grouped = SortedSample.of(rows.rows(), layout, sample, scans.schema());
      assignment = new RowGroupAssignment(layout, grouped, rows.cellOfRow(), rate);
      last = layout.with(SkippingIndexes.NONE);
      zoneMaps.clear();
      reordering =
          new FileZoneMap.Reordering(
              parted(locality.losses(grouped.rows(), layout.sizes())),
              sizes.growth(grouped.rows()));
    }
    RowGroupAssignment cut = assignment;
    List<ColumnStatsSimulator.ZoneMaps> bySlot = new ArrayList<>();
    for (ColumnStatsSimulator column : columns) {
      bySlot.add(
          zoneMaps.computeIfAbsent(
              key(bySlot.size(), layout.skipping()),
              key -> column.simulate(cut, layout, key.metrics, key.bloomBytes, key.probed)));
    }
    return IntStream.range(0, cut.files.size())
        .mapToObj(number -> file(cut, number, bySlot, layout.skipping().columnOrder()))
        .toList();
  }

  private ToDoubleFunction<Scan> parted(Map<List<Integer>, Double> losses) {
    if (losses.isEmpty()) {
      return scan -> 0;
    }
    return scan -> {
      double loss =
          scan.keys().stream().mapToDouble(key -> losses.getOrDefault(key, 0.0)).max().orElse(0);
      return loss == 0 ? 0 : loss * selectivity.of(scan.filter());
    };
  }

  private FileZoneMap file(
      RowGroupAssignment cut,
      int number,
      List<ColumnStatsSimulator.ZoneMaps> bySlot,
      List<Integer> columnOrder) {
    RowGroupAssignment.File file = cut.files.get(number);
    List<FileZoneMap.RowGroup> groups = new ArrayList<>();
    for (int group = file.from(); group < file.to(); group++) {
      RowGroupAssignment.Group rows = cut.groups.get(group);
      ColumnZoneMap[] byColumn = new ColumnZoneMap[bySlot.size()];
      for (int slot = 0; slot < byColumn.length; slot++) {
        byColumn[slot] = bySlot.get(slot).rowGroups()[group];
      }
      groups.add(new FileZoneMap.RowGroup(rows.size() / rate, rows.count(), byColumn));
    }
    return new FileZoneMap(
        file.partition(),
        file.count(),
        bySlot.stream().map(column -> column.files()[number]).toArray(ColumnZoneMap[]::new),
        groups,
        columnOrder,
        FileZoneMap.Deletes.NONE,
        reordering);
  }

  private ColumnKey key(int slot, SkippingIndexes skipping) {
    int id = scans.encoders().get(slot).column().id();
    TableStatistics.ColumnStats today = stats.column(id);

    long bloomBytes = skipping.bloomBytes(id, today.ownBloomBytes());
    boolean probed = !skipping.unprobed().contains(id);
    for (SkippingIndexes.Bounds kept : skipping.bounds()) {
      if (kept.column().id() == id && !today.hasMetricsOff()) {
        return new ColumnKey(slot, MetricsModes.fromString(kept.mode()), bloomBytes, probed);
      }
    }
    return new ColumnKey(slot, today.metrics(), bloomBytes, probed);
  }
}
