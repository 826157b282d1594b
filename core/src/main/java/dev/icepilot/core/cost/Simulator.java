package dev.icepilot.core.cost;

import dev.icepilot.core.layout.Layout;
import dev.icepilot.core.layout.Order;
import dev.icepilot.core.layout.Partitioning;
import dev.icepilot.core.layout.Sizes;
import dev.icepilot.core.sample.RankedSample;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;

/** Works out, from a sample, the files that a table would have under a layout. */
public final class Simulator {
  /** Bounds from fewer rows say nothing, so such row groups are simulated several at a time. */
  private static final int MIN_SAMPLE_ROWS = 4;

  private final ScanSet scans;
  private final RankedSample sample;
  private final double rowsPerSampleRow;
  private final List<ColumnSimulator> columns;
  private final Map<Order, int[]> sorted = new HashMap<>();

  public Simulator(ScanSet scans, RankedSample sample, TableFacts facts) {
    this.scans = scans;
    this.sample = sample;
    rowsPerSampleRow =
        sample.isComplete() ? 1 : Math.max(1, (double) facts.rows() / Math.max(1, sample.size()));
    columns =
        scans.scales().stream()
            .map(
                scale ->
                    new ColumnSimulator(
                        scale,
                        sample.column(scale.column().id()),
                        facts.column(scale.column().id()).metrics(),
                        1 / rowsPerSampleRow))
            .toList();
  }

  public Arrangement arrange(Partitioning partitioning, Order order) {
    int[] rows = sorted.computeIfAbsent(order, unused -> Arrangement.sort(order, sample));
    return Arrangement.of(rows, partitioning, sample, scans.schema());
  }

  public List<FileZone> simulate(Layout layout) {
    Arrangement arrangement = arrange(layout.partitioning(), layout.order());
    List<FileZone> files = new ArrayList<>();
    for (int partition = 0; partition < arrangement.partitions().size(); partition++) {
      cutPartition(arrangement, partition, layout.sizes(), files);
    }
    return files;
  }

  private void cutPartition(
      Arrangement arrangement, int partition, Sizes sizes, List<FileZone> files) {
    int start = arrangement.starts()[partition];
    int size = arrangement.starts()[partition + 1] - start;
    long realGroups = sizes.rowGroups(size * rowsPerSampleRow);
    long realFiles = sizes.files(realGroups);
    int groupCount =
        (int)
            Math.min(realGroups, sample.isComplete() ? size : Math.max(1, size / MIN_SAMPLE_ROWS));
    int fileCount = (int) Math.min(realFiles, groupCount);
    IntUnaryOperator groupStart = group -> start + (int) ((long) group * size / groupCount);
    int[] rows = arrangement.rows();
    for (int file = 0; file < fileCount; file++) {
      int first = (int) ((long) file * groupCount / fileCount);
      int end = (int) ((file + 1L) * groupCount / fileCount);
      List<FileZone.RowGroup> groups = new ArrayList<>();
      for (int group = first; group < end; group++) {
        int from = groupStart.applyAsInt(group);
        int to = groupStart.applyAsInt(group + 1);
        groups.add(
            new FileZone.RowGroup(
                (to - from) * rowsPerSampleRow,
                (double) realGroups / groupCount,
                zones(column -> column.rowGroup(rows, from, to))));
      }
      ColumnZone[] bounds =
          zones(
              column ->
                  column.file(rows, groupStart.applyAsInt(first), groupStart.applyAsInt(end)));
      files.add(
          new FileZone(
              arrangement.partitions().get(partition),
              (double) realFiles / fileCount,
              bounds,
              groups));
    }
  }

  private ColumnZone[] zones(Function<ColumnSimulator, ColumnZone> zone) {
    return columns.stream().map(zone).toArray(ColumnZone[]::new);
  }
}
