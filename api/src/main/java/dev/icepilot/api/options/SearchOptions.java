package dev.icepilot.api.options;

import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.cost.Objective;
import dev.icepilot.api.cost.Storage;
import dev.icepilot.api.layout.OrderKind;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** The options that say what a layout may be, and what it costs. */
public final class SearchOptions {
  static final Option.Group ALL = new Option.Group();

  public static final Option<RewriteEngineChoice> EXECUTOR =
      ALL.declare(
          "layout.executor",
          "flink",
          OptionType.oneOf(RewriteEngineChoice.ALL, RewriteEngineChoice::label),
          "This engine will rewrite: "
              + HumanReadable.anyOf(
                  RewriteEngineChoice.ALL.stream().map(RewriteEngineChoice::describe))
              + ".");
  public static final Option<Objective> OBJECTIVE =
      ALL.declare(
          "layout.objective",
          "cost",
          OptionType.oneOf(Objective.class),
          "Minimises `cost` (the time of fetching and decoding) or `rows` (rows in row groups that are not skipped).");
  public static final Option<List<Long>> FILE_SIZES =
      ALL.declare(
          "layout.file-sizes",
          "8MB,32MB,128MB,512MB",
          OptionType.size(1024).list(1),
          "Tries these sizes.");
  public static final Option<List<Long>> ROW_GROUP_SIZES =
      ALL.declare(
          "layout.row-group-sizes",
          "256KB,1MB,8MB,16MB,32MB,64MB,128MB",
          OptionType.size(1024).list(1),
          "Tries these row-group sizes on disk, except those too small for the sample to judge.");
  public static final Option<Integer> ROW_GROUP_ROWS =
      ALL.declare(
          "layout.row-group-rows",
          "0",
          OptionType.count(0),
          "Pins the mean number of rows in a row group. 0 leaves it to the search.");
  public static final Option<Integer> MAX_PARTITIONS =
      ALL.declare(
          "layout.max-partitions",
          "2000",
          OptionType.count(1),
          "Caps a proposed layout's partitions, or its leading-key values over all partitions. 1 forbids new partitions and leading keys.");
  public static final Option<Boolean> REPARTITION =
      ALL.declare(
          "layout.repartition",
          "true",
          OptionType.FLAG,
          "Lets advice offer another partition spec beside its own layout, which always keeps the table's spec. `false` makes no offer.");
  public static final Option<Long> MIN_PARTITION_SIZE =
      ALL.declare(
          "layout.min-partition-size",
          "4MB",
          OptionType.size(0),
          "A proposed layout's partitions, and its leading-key groups, must average at least this size.");

  public static final Option<List<ForbiddableLayoutPart>> FORBID =
      ALL.declare(
          "layout.forbid",
          "",
          OptionType.oneOf(ForbiddableLayoutPart.ALL, ForbiddableLayoutPart::label).list(0),
          "Never proposes these: "
              + HumanReadable.anyOf(
                  ForbiddableLayoutPart.ALL.stream().map(family -> "`" + family.label() + "`"))
              + ".");

  public static final Option<List<String>> FORBID_COLUMNS =
      ALL.declare(
          "layout.forbid-columns", "", OptionType.TEXT.list(0), "No layout may use these columns.");

  public static final Option<List<OrderKind>> PIN_ORDERS =
      ALL.declare(
          "layout.pin-orders",
          "",
          OptionType.oneOf(OrderKind.class).list(0),
          "Proposes only these orders: "
              + HumanReadable.anyOf(
                  Arrays.stream(OrderKind.values()).map(kind -> "`" + kind.label() + "`"))
              + ".");

  public static final Option<List<String>> PIN_COLUMNS =
      ALL.declare(
          "layout.pin-columns",
          "",
          OptionType.TEXT.list(0),
          "A layout must partition or order by these columns, if the table has them.");

  public static final Option<List<String>> PIN_PARTITIONS =
      ALL.declare(
          "layout.pin-partitions",
          "",
          OptionType.PARTITION_FIELD.list(0),
          "Offers this partition spec, as in `region, day(created), bucket[16](id)`. The advice keeps the table's spec, and uses these fields, except buckets, as leading keys.");

  public static final Option<Optional<Double>> MAX_SLOWDOWN =
      ALL.declare(
          "layout.max-slowdown",
          "auto",
          OptionType.FACTOR.orAuto(),
          "A layout may raise each scan's cost by at most this factor, such as 1.5. 0 allows any. `auto` lets no recurring query get over twice as slow.");

  public static final Option<Double> MAX_BLOOM_SHARE =
      ALL.declare(
          "layout.max-bloom-share",
          "0.1",
          OptionType.SHARE,
          "New Bloom filters may take this share of the table's storage.");

  public static final Option<Double> MIN_FREQUENCY =
      ALL.declare(
          "search.min-frequency",
          "0.01",
          OptionType.SHARE,
          "A column is a candidate only if at least this share of scans filter on it.");

  public static final Option<Double> MAX_SELECTIVITY =
      ALL.declare(
          "search.max-selectivity",
          "0.95",
          OptionType.SHARE,
          "A column is no candidate if its filters pass more than this share.");

  public static final Option<SortTieSizeEstimator> CLUSTER_SIZE =
      ALL.declare(
          "search.cluster-size",
          "good-turing",
          OptionType.oneOf(SortTieSizeEstimator.class),
          "Estimates the rows that share an order's first columns by `approx-distinct`, `good-turing` or `fixed-sampling`.");

  public static final Option<Optional<Storage>> STORAGE =
      ALL.declare(
          "cost.storage",
          "auto",
          OptionType.oneOf(Storage.class).orAuto(),
          "Scans are costed as reading from `s3` or from a `local` disk. `auto` is `s3` for a table in any object store.");

  public static final Option<Long> FILE_CHARGE =
      ALL.declare(
          "cost.file-open",
          "32KB",
          OptionType.size(0),
          "Opening a file counts as this many bytes, beside its requests.");
  public static final Option<Long> ROW_GROUP_CHARGE =
      ALL.declare(
          "cost.row-group",
          "16KB",
          OptionType.size(0),
          "Starting a row group counts as this many bytes, beside its requests.");

  public static final Option<Double> STORAGE_CHARGE =
      ALL.declare(
          "cost.bloom-storage",
          "0.005",
          OptionType.SHARE,
          "Charges each scan for what a layout adds to the table's size, in Bloom filters or by compressing worse, as if it read this share of that.");

  public static final Option<Integer> PARALLELISM =
      ALL.declare(
          "cost.parallelism",
          "200",
          OptionType.count(1),
          "Spark's spark.sql.shuffle.partitions, or its cores if they are more. Iceberg cuts a small scan into about so many tasks, and each reads a footer.");

  private SearchOptions() {}
}
