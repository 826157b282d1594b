package dev.icepilot.job.config;

import dev.icepilot.core.cost.Objective;
import dev.icepilot.core.cost.QueryEngine;
import dev.icepilot.core.layout.OrderKind;
import dev.icepilot.core.search.ClusterSize;
import dev.icepilot.core.search.Family;
import dev.icepilot.core.search.Rewriter;
import dev.icepilot.core.workload.Weighting;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Every option. The reference in docs/configuration.md is generated from these. */
public final class Options {
  /** Keys under these prefixes are passed on, without the prefix, and not checked here. */
  static final String KAFKA = "kafka.";

  static final String CATALOG = "catalog.";
  static final String FLINK = "flink.";

  private static final List<Option<?>> ALL = new ArrayList<>();
  private static final Duration SHORTEST = Duration.ofMillis(100);

  public static final Option<String> CATALOG_NAME =
      declare(
          "catalog.name",
          "iceberg",
          Format.TEXT,
          "The catalog's name. A JDBC catalog shows only the tables that were stored under its name.");

  public static final Option<String> DEFAULT_NAMESPACE =
      declare(
          "workload.default-namespace",
          "",
          Format.TEXT,
          "Where unqualified table names resolve when the event names no namespace.");
  public static final Option<List<String>> CATALOG_ALIASES =
      declare(
          "workload.catalog-aliases",
          "",
          Format.TEXT.list(0),
          "Other names by which queries call the catalog, as in `alias.namespace.table`.");
  public static final Option<List<String>> INCLUDE =
      declare(
          "tables.include",
          "*",
          Format.TEXT.list(1),
          "The tables to advise, as patterns over `namespace.table` in which `*` is any text. Case is ignored.");
  public static final Option<List<String>> EXCLUDE =
      declare(
          "tables.exclude",
          "system.*,*information_schema.*",
          Format.TEXT.list(0),
          "The tables never to advise. The sink tables are always left out.");
  public static final Option<Duration> WINDOW =
      declare(
          "workload.window",
          "7d",
          Format.duration(SHORTEST),
          "How far back from a table's newest scan the job looks. A table that is not scanned for this long is no longer watched.");
  public static final Option<Integer> MAX_SCANS =
      declare(
          "workload.max-scans",
          "2000",
          Format.count(1),
          "How many of a table's scans are kept with their literals. The counts cover all scans.");
  public static final Option<Weighting> WEIGHTING =
      declare(
          "workload.weight",
          "count",
          Format.oneOf(Weighting.class),
          "What a query counts for: `count` (all alike) or `latency` (its `duration_ms`).");

  public static final Option<Duration> LATENESS =
      declare(
          "workload.lateness",
          "5s",
          Format.duration(Duration.ZERO),
          "How long a review waits for events that arrive out of order. Later ones count from the next review.");
  public static final Option<Duration> IDLE_TIMEOUT =
      declare(
          "workload.idle-timeout",
          "5s",
          Format.duration(SHORTEST),
          "After how long a quiet partition stops holding back event time, and a quiet topic leaves it to the clock.");

  public static final Option<Duration> INTERVAL =
      declare(
          "advisor.interval",
          "1h",
          Format.duration(SHORTEST),
          "How often a table is reviewed, if its scans or its snapshot have changed.");
  public static final Option<Integer> MIN_SCANS =
      declare(
          "advisor.min-scans",
          "10",
          Format.count(1),
          "The fewest scans in the window from which the job advises a rewrite. `advise` takes any number.");
  public static final Option<Double> MIN_GAIN =
      declare(
          "advisor.min-gain",
          "0.15",
          Format.SHARE,
          "The share of today's cost that a layout must save to be worth a rewrite.");
  public static final Option<Double> SWITCH_MARGIN =
      declare(
          "advisor.switch-margin",
          "0.15",
          Format.SHARE,
          "By what share a new layout must beat the one already requested, to replace it.");
  public static final Option<Integer> SHORTLIST =
      declare(
          "advisor.shortlist",
          "12",
          Format.count(1),
          "How many of the model's best layouts are simulated.");
  public static final Option<String> MODEL =
      declare(
          "model.path",
          "",
          Format.TEXT,
          "A PMML file from `icepilot train`, to use in place of the shipped model. The job reads it again at each review.");

  public static final Option<QueryEngine> READER =
      declare(
          "layout.reader",
          "spark",
          Format.oneOf(QueryEngine.class),
          "The engine that runs the queries: `spark`, `trino` or `presto`. The last two get no credit for an OR across columns.");
  public static final Option<Rewriter> EXECUTOR =
      declare(
          "layout.executor",
          "flink",
          Format.oneOf(Rewriter.class),
          "The engine that will rewrite: `flink` (any layout), `spark` (linear orders) or `trino` (partitions only).");
  public static final Option<Objective> OBJECTIVE =
      declare(
          "layout.objective",
          "cost",
          Format.oneOf(Objective.class),
          "What to minimise: `cost` (bytes read, plus charges) or `rows` (rows in row groups that are not skipped).");
  public static final Option<List<Long>> FILE_SIZES =
      declare(
          "layout.file-sizes",
          "32MB,128MB,512MB",
          Format.size(1024).list(1),
          "The file sizes to try.");
  public static final Option<List<Long>> ROW_GROUP_SIZES =
      declare(
          "layout.row-group-sizes",
          "256KB,1MB,8MB,32MB,128MB",
          Format.size(1024).list(1),
          "The row-group sizes to try, on disk. Sizes too small for the sample to judge are left out.");
  public static final Option<Integer> ROW_GROUP_ROWS =
      declare(
          "layout.row-group-rows",
          "0",
          Format.count(0),
          "Pins the mean number of rows in a row group. 0 leaves it to the search.");
  public static final Option<Integer> MAX_PARTITIONS =
      declare(
          "layout.max-partitions",
          "2000",
          Format.count(1),
          "The most partitions that a proposed layout may have. 1 forbids partitioning.");
  public static final Option<Boolean> REPARTITION =
      declare(
          "layout.repartition",
          "true",
          Format.FLAG,
          "Whether a layout may change a table's partitioning. That of an upsert table is always kept.");
  public static final Option<Long> MIN_PARTITION_SIZE =
      declare(
          "layout.min-partition-size",
          "4MB",
          Format.size(0),
          "The least mean size of a proposed layout's partitions.");

  public static final Option<List<Family>> FORBID =
      declare(
          "layout.forbid",
          "",
          Format.oneOf(Family.class).list(0),
          "Families never to propose: `linear`, `zorder`, `hilbert`, `predicate-bits`, `tree`, `identity`, `time`, `bucket`, `truncate`, `bloom`, `metrics`.");

  public static final Option<List<String>> FORBID_COLUMNS =
      declare(
          "layout.forbid-columns", "", Format.TEXT.list(0), "Columns that a layout may not use.");

  public static final Option<List<OrderKind>> PIN_ORDERS =
      declare(
          "layout.pin-orders",
          "",
          Format.oneOf(OrderKind.class).list(0),
          "The only orders to propose, from `none`, `linear`, `zorder`, `hilbert`, `predicate-bits` and `tree`.");

  public static final Option<List<String>> PIN_COLUMNS =
      declare(
          "layout.pin-columns",
          "",
          Format.TEXT.list(0),
          "Columns that a layout must partition or order by, in each table that has them.");

  public static final Option<List<String>> PIN_PARTITIONS =
      declare(
          "layout.pin-partitions",
          "",
          Format.PARTITION_FIELD.list(0),
          "The partitioning to propose, as in `region, day(created), bucket[16](id)`.");

  public static final Option<Double> MAX_SLOWDOWN =
      declare(
          "layout.max-slowdown",
          "0",
          Format.FACTOR,
          "The greatest factor by which a layout may raise any scan's cost, such as 1.5. 0 allows any.");

  public static final Option<Double> MAX_BLOOM_SHARE =
      declare(
          "layout.max-bloom-share",
          "0.1",
          Format.SHARE,
          "The most storage for new Bloom filters, as a share of the table's.");

  public static final Option<Double> MIN_FREQUENCY =
      declare(
          "search.min-frequency",
          "0.01",
          Format.SHARE,
          "The least share of scans that must filter on a column for it to be a candidate.");

  public static final Option<Double> MAX_SELECTIVITY =
      declare(
          "search.max-selectivity",
          "0.95",
          Format.SHARE,
          "A column whose filters pass a greater share of rows is no candidate.");

  public static final Option<ClusterSize> CLUSTER_SIZE =
      declare(
          "search.cluster-size",
          "good-turing",
          Format.oneOf(ClusterSize.class),
          "How to estimate the rows that agree in an order's first columns: `approx-distinct`, `good-turing` or `fixed-sampling`.");

  public static final Option<Long> FILE_CHARGE =
      declare(
          "cost.file-open", "256KB", Format.size(0), "What opening a file costs, as bytes read.");
  public static final Option<Long> ROW_GROUP_CHARGE =
      declare(
          "cost.row-group",
          "16KB",
          Format.size(0),
          "What starting on a row group costs, as bytes read.");

  public static final Option<Double> STORAGE_CHARGE =
      declare(
          "cost.bloom-storage",
          "0.005",
          Format.SHARE,
          "What storing Bloom filters costs each scan, as the share of their size that it is charged as read.");

  public static final Option<Integer> UNFILTERED_COLUMNS =
      declare(
          "sample.unfiltered-columns",
          "16",
          Format.count(0),
          "How many columns that no scan filters on are sampled too, for profiles and as stand-ins for correlated ones.");

  public static final Option<Integer> SAMPLE_ROWS =
      declare("sample.rows", "100000", Format.count(100), "The most rows in a table's sample.");
  public static final Option<Integer> SAMPLE_VALUES =
      declare(
          "sample.max-values",
          "3000000",
          Format.count(100),
          "The most values in a table's sample, so that one of many columns has fewer rows.");
  public static final Option<Long> SAMPLE_BYTES =
      declare(
          "sample.read-budget",
          "1GB",
          Format.size(1024),
          "About how many bytes of data one review may read for the sample.");
  public static final Option<Integer> MEASURED_FILES =
      declare(
          "sample.footers",
          "400",
          Format.count(2),
          "About how many files' footers one review may read to measure today's layout.");

  public static final Option<List<String>> COMPACT_TABLES =
      declare(
          "compact.tables",
          "",
          Format.TEXT.list(0),
          "The tables that `compact` may rewrite, as patterns. A table's property `icepilot.compact` wins over this.");
  public static final Option<List<String>> COMPACT_REPARTITION =
      declare(
          "compact.repartition",
          "",
          Format.TEXT.list(0),
          "The tables whose partition spec `compact` may change. A table's property `icepilot.repartition` wins over this.");
  public static final Option<Duration> COMPACT_MAX_AGE =
      declare(
          "compact.max-age",
          "7d",
          Format.duration(SHORTEST),
          "After how long on its topic a request is dropped as stale.");
  public static final Option<Long> GROUP_BYTES =
      declare(
          "rewrite.group-size",
          "16GB",
          Format.size(1),
          "The most data that is sorted and committed together. A larger partition is sorted in parts, which skip less.");
  public static final Option<Boolean> REWRITE_ALL =
      declare(
          "rewrite.all",
          "false",
          Format.FLAG,
          "Rewrites every file, also those that follow the layout, so that each partition is one sorted run again.");
  public static final Option<Long> MAX_BYTES =
      declare(
          "rewrite.max-bytes",
          "1024TB",
          Format.size(1),
          "After how much data a rewrite of one table starts no further group.");
  public static final Option<Double> DELETE_RATIO =
      declare(
          "rewrite.delete-ratio",
          "0.3",
          Format.SHARE,
          "The share of deleted rows from which a file that follows the layout is rewritten all the same.");
  public static final Option<Integer> MAX_EQUALITY_DELETES =
      declare(
          "rewrite.max-equality-deletes",
          "2000000",
          Format.count(0),
          "A file with more equality deletes than this is left alone, since each worker holds them on the heap.");
  public static final Option<Integer> REWRITE_WORKERS =
      declare(
          "rewrite.parallelism",
          "0",
          Format.count(0),
          "How many workers read, sort and write. 0 is one for each core.");
  public static final Option<Long> REWRITE_MEMORY =
      declare(
          "rewrite.memory",
          "1GB",
          Format.size(8 << 20),
          "Memory for sorting, outside the heap and for all workers together. The rest spills to `flink.io.tmp.dirs`.");
  public static final Option<Integer> VERIFY_ROWS =
      declare("verify.rows", "300000", Format.count(100), "The most rows in a shadow table.");
  public static final Option<Integer> VERIFY_SCANS =
      declare("verify.scans", "100", Format.count(1), "How many scans are run on a shadow table.");

  public static final Option<String> QUERY_LOG_TOPIC =
      declare(
          "topics.query-log",
          "icepilot.query-log",
          Format.NAME,
          "The topic that query events are read from.");
  public static final Option<String> RECOMMENDATIONS_TOPIC =
      declare(
          "topics.recommendations",
          "icepilot.recommendations",
          Format.NAME,
          "The topic for recommendations.");
  public static final Option<String> REQUESTS_TOPIC =
      declare(
          "topics.compaction-requests",
          "icepilot.compaction-requests",
          Format.NAME,
          "The topic for compaction requests.");
  public static final Option<String> RESULTS_TOPIC =
      declare(
          "topics.compaction-results",
          "icepilot.compaction-results",
          Format.NAME,
          "The topic for the results of `compact`.");
  public static final Option<String> DEAD_LETTERS_TOPIC =
      declare(
          "topics.dead-letters",
          "icepilot.dead-letters",
          Format.NAME,
          "The topic for input that could not be used.");
  public static final Option<Boolean> SINK_TABLES =
      declare(
          "sink.tables",
          "true",
          Format.FLAG,
          "Whether the job also writes its output to Iceberg tables. Without them it only reads the catalog.");
  public static final Option<String> SINK_NAMESPACE =
      declare("sink.namespace", "icepilot", Format.WORD, "The namespace of those tables.");

  public static final Option<String> STATE_DIR =
      declare(
          "state.dir",
          "~/.local/state/icepilot",
          Format.TEXT,
          "The local folder in which `run` keeps its checkpoints, and from which it resumes.");
  public static final Option<Duration> CHECKPOINT_INTERVAL =
      declare(
          "state.checkpoint-interval",
          "10s",
          Format.duration(SHORTEST),
          "How often state is saved. Output becomes visible at the next checkpoint.");

  private Options() {}

  public static List<Option<?>> all() {
    return List.copyOf(ALL);
  }

  private static <T> Option<T> declare(
      String key, String defaultValue, Format<T> format, String description) {
    Option<T> option = new Option<>(key, defaultValue, format, description);
    ALL.add(option);
    return option;
  }
}
