package dev.icepilot.advisor.snapshot;

import dev.icepilot.advisor.cost.LayoutEvaluator;
import dev.icepilot.advisor.cost.ScanWork;
import dev.icepilot.advisor.prune.ColumnZoneMap;
import dev.icepilot.advisor.prune.FilePruner;
import dev.icepilot.advisor.prune.FileZoneMap;
import dev.icepilot.advisor.prune.LiteralOrdinalEncoder;
import dev.icepilot.advisor.prune.PreparedScans;
import dev.icepilot.api.filter.Condition;
import dev.icepilot.api.sample.RankEncodedColumn;
import dev.icepilot.api.sample.RankEncodedSample;
import dev.icepilot.api.schema.Column;
import dev.icepilot.api.schema.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.expressions.Expression.Operation;

/**
 * Places row groups and filters on axes of rank. Statistics are known only as far as an encoder
 * tells values apart, so the scans' encoders get each column's percentiles too. Its columns and
 * examples give meaning to stored {@link RowGroupPlotBoxes}, and must be chosen in the same way for
 * as long as those are read.
 */
public final class RowGroupPlotter {
  private static final int PERCENTILES = 100;
  private static final int MAX_BOXES = 1000;
  private static final int MAX_RANGES = 60;
  private static final int EXAMPLES = 24;

  private final RankEncodedSample sample;
  private final List<Column> columns;
  private final PreparedScans scans;
  private final List<Integer> examples = new ArrayList<>();

  /** For each column, where each code starts, and where the last one ends. */
  private final List<int[]> places;

  public RowGroupPlotter(PreparedScans plain, RankEncodedSample sample) {
    this.sample = sample;
    columns =
        Column.allOf(plain.schema()).stream().filter(column -> sample.has(column.id())).toList();
    scans = plain.refinedBy(columns, columns.stream().flatMap(this::percentiles).toList());
    places = columns.stream().map(this::places).toList();
    Collection<List<Integer>> groups = plain.groups();
    for (int turn = 0; turn < EXAMPLES; turn++) {
      for (List<Integer> group : groups) {
        if (turn < group.size() && examples.size() < EXAMPLES) {
          examples.add(group.get(turn));
        }
      }
    }
  }

  private Stream<Condition> percentiles(Column column) {
    return IntStream.rangeClosed(0, PERCENTILES)
        .boxed()
        .flatMap(step -> valueAt(column, (double) step / PERCENTILES).stream())
        .distinct()
        .map(value -> Condition.of(column.id(), Operation.GT_EQ, value));
  }

  private int[] places(Column column) {
    RankEncodedColumn values = sample.column(column.id());
    double present = Math.max(1, values.valueCount());
    return Arrays.stream(encoder(column).firstRanks(values))
        .map(
            rank ->
                (int) Math.round(RowGroupPlotBoxes.STEPS * (values.firstPosition(rank) / present)))
        .toArray();
  }

  private LiteralOrdinalEncoder encoder(Column column) {
    return scans.encoders().get(scans.slot(column.id()));
  }

  /** The scans, with the encoders that files must be measured or simulated with. */
  public PreparedScans scans() {
    return scans;
  }

  public List<Column> columns() {
    return columns;
  }

  /** The numbers of some scans, taken from each kind of filter in turn. */
  public List<Integer> examples() {
    return examples;
  }

  /** The value at a share of a column's axis; empty if it has only nulls. */
  public Optional<Value> valueAt(Column column, double share) {
    RankEncodedColumn values = sample.column(column.id());
    return values.distinctCount() == 0
        ? Optional.empty()
        : Optional.of(values.value(values.rankAt((int) (share * values.valueCount()))));
  }

  /** Places the files' row groups. The evaluator must be for {@link #scans}. */
  public RowGroupPlotBoxes draw(List<FileZoneMap> files, LayoutEvaluator evaluator) {
    List<FilePruner> pruners =
        examples.stream().map(scan -> new FilePruner(scans.scans().get(scan), scans)).toList();
    long total = files.stream().mapToLong(file -> file.rowGroups().size()).sum();
    List<RowGroupPlotBoxes.Box> boxes = new ArrayList<>();
    long seen = 0;
    for (FileZoneMap file : files) {
      for (FileZoneMap.RowGroup group : file.rowGroups()) {
        if (boxes.size() * total < ++seen * MAX_BOXES) {
          int readBy = 0;
          StringBuilder skippedBy = new StringBuilder();
          for (int i = 0; i < pruners.size(); i++) {
            FilePruner.Stage stage = pruners.get(i).ruledOutBy(file, group);
            readBy |= stage == null ? 1 << i : 0;
            skippedBy.append(stage == null ? '-' : stage.code());
          }
          boxes.add(new RowGroupPlotBoxes.Box(edges(group), readBy, skippedBy.toString()));
        }
      }
    }
    List<ScanWork> work = evaluator.workOf(files);
    return new RowGroupPlotBoxes(
        Math.round(files.stream().mapToDouble(FileZoneMap::rowGroupCount).sum()),
        boxes,
        examples.stream().map(scan -> work.get(scan).requests()).toList());
  }

  private short[] edges(FileZoneMap.RowGroup group) {
    short[] edges = new short[2 * columns.size()];
    for (int i = 0; i < columns.size(); i++) {
      ColumnZoneMap zoneMap = group.columns()[scans.slot(columns.get(i).id())];
      int[] place = places.get(i);
      if (zoneMap.min() <= zoneMap.max()) {
        edges[2 * i] = (short) place[zoneMap.min()];
        edges[2 * i + 1] = (short) place[Math.min(zoneMap.max(), place.length - 2) + 1];
      }
    }
    return edges;
  }

  /**
   * The stretches of a column's axis that a scan asks for. If they are very many, the last covers
   * the rest.
   */
  public List<int[]> ranges(int scan, Column column) {
    BitSet codes = encoder(column).passingCodes(scans.scans().get(scan).filter().on(column.id()));
    int[] place = places.get(columns.indexOf(column));
    List<int[]> ranges = new ArrayList<>();
    for (int from = codes.nextSetBit(0); from >= 0; ) {
      int to = ranges.size() + 1 == MAX_RANGES ? codes.length() : codes.nextClearBit(from);
      ranges.add(new int[] {place[from], place[to]});
      from = codes.nextSetBit(to);
    }
    return ranges;
  }
}
