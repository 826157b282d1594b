package dev.icepilot.bench.drift;

import com.google.common.collect.Maps;
import dev.icepilot.advisor.collect.TableView;
import dev.icepilot.advisor.prune.ColumnZoneMap;
import dev.icepilot.advisor.prune.FileZoneMap;
import dev.icepilot.advisor.prune.PreparedScans;
import dev.icepilot.advisor.simulate.KeyBounds;
import dev.icepilot.advisor.simulate.RewritableFileInfo;
import dev.icepilot.advisor.simulate.TableMeasurement;
import dev.icepilot.advisor.simulate.TableStatistics;
import dev.icepilot.api.ProgressListener;
import dev.icepilot.api.cost.Storage;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.layout.RowOrder;
import dev.icepilot.api.layout.TargetSizes;
import dev.icepilot.api.sample.RankEncodedSample;
import dev.icepilot.api.sample.Sample;
import dev.icepilot.api.schema.TableRef;
import dev.icepilot.api.schema.Value;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.MetricsModes;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Types;

/**
 * A table in memory that is costed as on S3, loaded in order of time with a file a day. A sample
 * stands for its rows.
 */
final class GrowingTable implements TableView {
  static final Schema SCHEMA =
      new Schema(
          Types.NestedField.optional(1, "customer", Types.LongType.get()),
          Types.NestedField.optional(2, "product", Types.LongType.get()),
          Types.NestedField.optional(3, "store", Types.LongType.get()),
          Types.NestedField.optional(4, "price", Types.LongType.get()),
          Types.NestedField.optional(5, "sold", Types.DateType.get()),
          Types.NestedField.optional(6, "amount", Types.LongType.get()));
  static final int VALUES = 1_000_000;
  static final int FIRST_DAYS = 50;
  static final long ROW_GROUP_ROWS = 1_000_000;

  private static final int SAMPLED_A_DAY = 80;
  private static final long ROWS_A_DAY = 3 * ROW_GROUP_ROWS;
  private static final double COLUMN_BYTES = 4;

  /** With the wide columns that no query names. */
  private static final double ROW_BYTES = 80;

  private static final List<Integer> IDS = List.of(1, 2, 3, 4, 5, 6);
  private static final Layout AS_LOADED =
      new Layout(
          Partitioning.NONE,
          RowOrder.none(),
          new TargetSizes(1L << 30, (long) (ROW_GROUP_ROWS * ROW_BYTES), ROW_GROUP_ROWS));

  private static final FileZoneMap.Partition WHOLE =
      new FileZoneMap.Partition(
          PartitionSpec.unpartitioned(), GenericRecord.create(Types.StructType.of()));

  private final TableRef name;
  private final int days;
  private final Sample sample;
  private final RankEncodedSample ranked;

  /**
   * @param appends how many days' files have been added since the log began
   */
  GrowingTable(TableRef name, Scenario.Log log, int appends) {
    this.name = name;
    days = FIRST_DAYS + appends;
    SplittableRandom random = new SplittableRandom(log.seed());
    long firstDay = Math.floorDiv(log.start(), Scenario.DAY) - FIRST_DAYS + 1;
    sample =
        Sample.of(
            days,
            (double) SAMPLED_A_DAY / ROWS_A_DAY,
            IDS,
            IntStream.range(0, days * SAMPLED_A_DAY)
                .mapToObj(
                    row ->
                        new Sample.Row(
                            row / SAMPLED_A_DAY,
                            0,
                            IDS.stream()
                                .map(
                                    id ->
                                        Value.ofLong(
                                            id == 5
                                                ? firstDay + row / SAMPLED_A_DAY
                                                : random.nextInt(VALUES)))
                                .toArray(Value[]::new)))
                .toList());
    ranked = new RankEncodedSample(sample);
  }

  TableStatistics stats() {
    return new TableStatistics(
        days * ROWS_A_DAY,
        (long) (days * ROWS_A_DAY * ROW_BYTES),
        days,
        1000,
        Maps.toMap(
            IDS,
            id ->
                new TableStatistics.ColumnStats(
                    COLUMN_BYTES, 0, MetricsModes.Full.get(), 0, false)),
        Storage.S3);
  }

  /** Some of its files as they would be after a rewrite. */
  List<FileZoneMap> rewritten(List<RewritableFileInfo> files, Layout layout, PreparedScans scans) {
    return RewritableFileInfo.rewritten(files, layout, scans, sample, ranked, stats());
  }

  @Override
  public TableMeasurement measure(PreparedScans scans, ProgressListener progress) {
    List<RewritableFileInfo> units =
        LongStream.range(0, days)
            .mapToObj(
                day ->
                    new RewritableFileInfo(
                        List.of(day),
                        ROWS_A_DAY,
                        (long) (ROWS_A_DAY * ROW_BYTES),
                        0,
                        day + 1,
                        "0/",
                        "",
                        "",
                        List.of(asLoaded(day, scans)),
                        KeyBounds.UNKNOWN))
            .toList();
    return new TableMeasurement(stats(), AS_LOADED, RewritableFileInfo.zoneMapsOf(units), units);
  }

  /** A million random values span their whole range. */
  private FileZoneMap asLoaded(long day, PreparedScans scans) {
    Value date = sample.column(5).get((int) day * SAMPLED_A_DAY);
    ColumnZoneMap[] zones =
        scans.encoders().stream()
            .map(
                encoder ->
                    encoder.column().id() == 5
                        ? ColumnZoneMap.between(encoder, date, date, false)
                        : ColumnZoneMap.between(
                            encoder, Value.ofLong(0), Value.ofLong(VALUES), false))
            .toArray(ColumnZoneMap[]::new);
    return new FileZoneMap(
        WHOLE,
        1,
        zones,
        List.of(new FileZoneMap.RowGroup(ROWS_A_DAY, (double) ROWS_A_DAY / ROW_GROUP_ROWS, zones)));
  }

  @Override
  public Sample sample(
      Optional<Sample> previous,
      Set<Integer> fieldIds,
      TableStatistics stats,
      ProgressListener progress) {
    return sample;
  }

  @Override
  public TableRef table() {
    return name;
  }

  @Override
  public Schema schema() {
    return SCHEMA;
  }

  @Override
  public OptionalLong snapshotId() {
    return OptionalLong.of(days);
  }

  @Override
  public Optional<Layout> storedLayout() {
    return Optional.empty();
  }

  @Override
  public Optional<String> repartitionObstacle() {
    return Optional.empty();
  }
}
