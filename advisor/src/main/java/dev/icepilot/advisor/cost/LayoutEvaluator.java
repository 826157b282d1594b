package dev.icepilot.advisor.cost;

import dev.icepilot.advisor.prune.FilePruner;
import dev.icepilot.advisor.prune.FileZoneMap;
import dev.icepilot.advisor.prune.PreparedScans;
import dev.icepilot.advisor.prune.ScanReads;
import dev.icepilot.advisor.simulate.TableMeasurement;
import dev.icepilot.advisor.simulate.TableStatistics;
import dev.icepilot.api.cost.LayoutCost;
import dev.icepilot.api.cost.Objective;
import dev.icepilot.api.cost.PricePreset;
import dev.icepilot.api.cost.Storage;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.layout.SkippingIndexes;
import dev.icepilot.api.options.SearchOptions;
import dev.icepilot.api.scan.Scan;
import dev.icepilot.api.schema.Column;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntToDoubleFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The one way to cost a layout: it prunes the layout's files for each scan, and adds up the {@link
 * CostTerm}s for what is left. The search, the decision, What if, verification and the back-test
 * all use it.
 */
public final class LayoutEvaluator {
  /**
   * The fixed costs of reading, as the bytes that could be read in the same time.
   *
   * @param storageShare the part of what a layout adds to the table's size that each scan pays for
   * @param storage what to take every table's for; null to go by its location
   * @param parallelism into how many tasks an engine may cut a small scan
   */
  public record Charges(
      long fileBytes,
      long rowGroupBytes,
      double storageShare,
      @Nullable Storage storage,
      int parallelism,
      CostCalibration calibration)
      implements Serializable {

    public Charges(long fileBytes, long rowGroupBytes, double storageShare) {
      this(
          fileBytes,
          rowGroupBytes,
          storageShare,
          null,
          SearchOptions.PARALLELISM.byDefault(),
          CostCalibration.NONE);
    }

    public Charges with(CostCalibration other) {
      return new Charges(fileBytes, rowGroupBytes, storageShare, storage, parallelism, other);
    }

    public Storage storageOf(TableStatistics table) {
      return storage == null ? table.storage() : storage;
    }
  }

  /** What it takes to read a small table's metadata file, its manifest list and a manifest. */
  private static final int PLANNING_REQUESTS = 5;

  /** The columns of so many scans stand for all where candidates are ranked. */
  private static final int TYPICAL_SCANS = 16;

  private final PreparedScans scans;
  private final TableStatistics stats;
  private final Charges charges;
  private final double[] bytesPerRow;
  private final double[] textBytesPerRow;
  private final double[] dictionaryBytesPerRow;

  /** Only the learned model uses them, so they are 0 on a local disk. */
  private final double[] passingRows;

  /** By the order of a file's columns, for each scan. */
  private final Map<List<Integer>, List<ColumnRanges>> ranges = new ConcurrentHashMap<>();

  public LayoutEvaluator(PreparedScans scans, TableStatistics stats, Charges charges) {
    this.scans = scans;
    this.stats = stats;
    this.charges = charges;
    bytesPerRow = new double[scans.scans().size()];
    textBytesPerRow = new double[bytesPerRow.length];
    dictionaryBytesPerRow = new double[bytesPerRow.length];
    passingRows = new double[bytesPerRow.length];
    Set<Integer> fixedWidth =
        Column.allOf(scans.schema()).stream()
            .filter(column -> !column.isVariableWidth())
            .map(Column::id)
            .collect(Collectors.toSet());
    for (int i = 0; i < bytesPerRow.length; i++) {
      Scan scan = scans.scans().get(i);
      List<Integer> filtered = scan.filter().withinPartitions().fieldIds();
      bytesPerRow[i] =
          scan.columns().stream().mapToDouble(id -> stats.column(id).bytesPerRow()).sum();
      textBytesPerRow[i] =
          scan.columns().stream()
              .filter(id -> !fixedWidth.contains(id))
              .mapToDouble(id -> stats.column(id).bytesPerRow())
              .sum();
      dictionaryBytesPerRow[i] =
          filtered.stream().mapToDouble(id -> stats.column(id).dictionaryBytesPerRow()).sum();
      passingRows[i] = storage().isRemote() ? stats.rows() * scans.passingShare(i) : 0;
    }
  }

  /** What some scans cost on a table's real files. */
  public static LayoutCost costOf(PreparedScans scans, TableMeasurement files, Charges charges) {
    return new LayoutEvaluator(scans, files.stats(), charges).costOf(files.files());
  }

  /** The same table and charges, under other scans. */
  public LayoutEvaluator forScans(PreparedScans others) {
    return new LayoutEvaluator(others, stats, charges);
  }

  public LayoutCost costOf(List<FileZoneMap> files) {
    return costOf(files, SkippingIndexes.NONE);
  }

  /** Also charges each scan for reading the layout's longer bounds in the manifests. */
  public LayoutCost costOf(List<FileZoneMap> files, SkippingIndexes skipping) {
    double fileCount = files.stream().mapToDouble(FileZoneMap::files).sum();
    double blooms =
        files.stream()
            .flatMap(file -> file.rowGroups().stream())
            .mapToDouble(FileZoneMap.RowGroup::bloomBytes)
            .sum();
    int boundBytes = skipping.bounds().stream().mapToInt(SkippingIndexes.Bounds::length).sum();
    double growth =
        files.stream()
            .mapToDouble(file -> file.rows() * file.reordering().growthOf(stats.columns().keySet()))
            .sum();
    double upkeep =
        (blooms + Math.max(0, growth)) * charges.storageShare() + 2 * fileCount * boundBytes;
    List<ScanWork> work = workOf(files);
    double[] bytes = work.stream().mapToDouble(one -> upkeep + calibration().costOf(one)).toArray();
    double rows = files.stream().mapToDouble(FileZoneMap::rows).sum();
    IntToDoubleFunction share = i -> rows == 0 ? 0 : Math.min(1, work.get(i).rows() / rows);
    double meanBytes = mean(i -> bytes[i]);
    return new LayoutCost(
        Math.min(1, mean(share)),
        meanBytes,
        meanBytes * storage().secondsPerByte(),
        mean(i -> work.get(i).requests()),
        mean(
            i ->
                Math.max(
                    PricePreset.MIN_BILLED_BYTES,
                    work.get(i).columnBytes() * calibration().of(reader(i)).scannedBytes())),
        Math.round(fileCount),
        Math.round(files.stream().mapToDouble(FileZoneMap::rowGroupCount).sum()),
        Math.round(blooms),
        IntStream.range(0, bytes.length)
            .mapToObj(i -> new LayoutCost.OfScan(scans.share(i), share.applyAsDouble(i), bytes[i]))
            .toList());
  }

  /** What each scan does on some files, by the formula alone. */
  public List<ScanWork> workOf(List<FileZoneMap> files) {
    List<ScanWork> work = new ArrayList<>();
    for (int i = 0; i < bytesPerRow.length; i++) {
      work.add(
          new ScanWork(
              scans.scans().get(i),
              reader(i),
              planning(),
              0,
              0,
              0,
              passingRows[i],
              0,
              0,
              storage().isRemote() ? PLANNING_REQUESTS : 0,
              0));
    }
    double[] rowGroups = new double[work.size()];
    byArrangement(files)
        .forEach(
            (arrangement, some) -> {
              double rows = some.stream().mapToDouble(FileZoneMap::rows).sum();
              List<ScanReads> reads = FilePruner.readsOf(scans, some);
              for (int i = 0; i < work.size(); i++) {
                work.set(i, work.get(i).plus(workOf(i, reads.get(i), arrangement, rows)));
                rowGroups[i] += reads.get(i).kept().rowGroups();
              }
            });
    for (int i = 0; i < work.size(); i++) {
      work.set(i, work.get(i).stoppingAt(scans.partRead(i, stats.rows(), rowGroups[i])));
    }
    return work;
  }

  private ScanWork workOf(int i, ScanReads reads, Arrangement arrangement, double rowsInFiles) {
    Scan scan = scans.scans().get(i);
    ReadReplay.Traffic traffic = traffic(reads, arrangement.columnOrder, i);
    double width = bytesPerRow[i] + arrangement.reordering.growthOf(scan.columns());
    double cost =
        CostTerm.sum(
            reads,
            new CostTerm.Inputs(
                width,
                dictionaryBytesPerRow[i],
                traffic,
                rowsInFiles * arrangement.reordering.partedShare().applyAsDouble(scan),
                reader(i),
                stats,
                charges));
    double requestCost = storage().costOfRequests(traffic.requests());
    return new ScanWork(
        scan,
        reader(i),
        0,
        requestCost,
        cost - requestCost,
        reads.rows(),
        0,
        reads.rows() * width,
        reads.rows() * textBytesPerRow[i],
        traffic.requests(),
        ReadReplay.tasks(reads, reader(i), stats.bytesPerRow(), charges.parallelism()));
  }

  private CostCalibration calibration() {
    return storage().isRemote() ? charges.calibration() : CostCalibration.NONE;
  }

  /** As the scan's engine counts them. */
  private double scannedBytesPerRow(int scan) {
    return bytesPerRow[scan] * calibration().of(reader(scan)).scannedBytes();
  }

  public Storage storage() {
    return charges.storageOf(stats);
  }

  /** What every scan costs, whatever it reads. */
  private double planning() {
    return storage().costOfPlanning() + storage().costOfRequests(PLANNING_REQUESTS);
  }

  /** Files are costed together if they are alike in these. */
  private record Arrangement(List<Integer> columnOrder, FileZoneMap.Reordering reordering) {}

  private static Map<Arrangement, List<FileZoneMap>> byArrangement(List<FileZoneMap> files) {
    return files.stream()
        .collect(
            Collectors.groupingBy(
                file -> new Arrangement(file.columnOrder(), file.reordering()),
                LinkedHashMap::new,
                Collectors.toList()));
  }

  private ReadReplay.Traffic traffic(ScanReads reads, List<Integer> columnOrder, int scan) {
    return storage().isRemote()
        ? ReadReplay.of(
            reads,
            ranges.computeIfAbsent(columnOrder, this::rangesIn).get(scan),
            reader(scan),
            stats.bytesPerRow(),
            charges.parallelism())
        : ReadReplay.Traffic.NONE;
  }

  private List<ColumnRanges> rangesIn(List<Integer> columnOrder) {
    List<Integer> stored =
        SkippingIndexes.inOrder(scans.schema(), columnOrder).columns().stream()
            .flatMap(ColumnRanges::chunksOf)
            .toList();
    return scans.scans().stream()
        .map(scan -> ColumnRanges.of(scan.columns(), stored, stats))
        .toList();
  }

  /**
   * Prices reads for a scan of the workload's mean width, with its columns in the schema's order.
   */
  public ToDoubleFunction<ScanReads> meanPrice() {
    EngineProfile commonest =
        Collections.max(List.of(EngineProfile.values()), Comparator.comparingDouble(this::shareOf));
    double width = mean(i -> bytesPerRow[i]);
    double dictionaries = mean(i -> dictionaryBytesPerRow[i]);
    int some = Math.min(TYPICAL_SCANS, bytesPerRow.length);
    return reads -> {
      double requests = 0;
      double discarded = 0;
      // Scans come in random order.
      for (int scan = 0; scan < some && storage().isRemote(); scan++) {
        ReadReplay.Traffic traffic = traffic(reads, List.of(), scan);
        requests += traffic.requests() / some;
        discarded += traffic.discardedBytes() / some;
      }
      double cost =
          CostTerm.sum(
              reads,
              new CostTerm.Inputs(
                  width,
                  dictionaries,
                  new ReadReplay.Traffic(requests, discarded),
                  0,
                  commonest,
                  stats,
                  charges));
      double requestCost = storage().costOfRequests(requests);
      return calibration().of(commonest).apply(planning(), requestCost, cost - requestCost);
    };
  }

  /** A mean scan's cost in bytes. Where rows are the objective, only the bytes of those count. */
  public double bytesOf(LayoutCost cost, Objective objective) {
    return objective == Objective.COST
        ? cost.bytes()
        : cost.rowsShare() * stats.rows() * mean(this::scannedBytesPerRow);
  }

  /**
   * What the mean scan saves, in bytes.
   *
   * @param billed whether a byte has a price, so that waiting for remote storage costs nothing
   */
  public double saving(LayoutCost before, LayoutCost after, Objective objective, boolean billed) {
    return waitingIsFree(billed)
        ? before.billedBytes() - after.billedBytes()
        : bytesOf(before, objective) - bytesOf(after, objective);
  }

  /** Whether a {@link #saving} is one of time. */
  public boolean savesTime(Objective objective, boolean billed) {
    return objective == Objective.COST && !waitingIsFree(billed);
  }

  private boolean waitingIsFree(boolean billed) {
    return billed && storage().isRemote();
  }

  /** The bytes that a scan reads of each row that it does not skip. */
  public double bytesPerRow(int scan) {
    return bytesPerRow[scan];
  }

  private double shareOf(EngineProfile engine) {
    return IntStream.range(0, bytesPerRow.length)
        .filter(scan -> reader(scan) == engine)
        .mapToDouble(scans::share)
        .sum();
  }

  private double mean(IntToDoubleFunction ofScan) {
    double sum = 0;
    for (int scan = 0; scan < bytesPerRow.length; scan++) {
      sum += scans.share(scan) * ofScan.applyAsDouble(scan);
    }
    return sum;
  }

  private EngineProfile reader(int scan) {
    return scans.scans().get(scan).reader(scans.reader());
  }
}
