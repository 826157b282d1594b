package dev.icepilot.api.options;

import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.scan.ScanWeighting;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Every option, with those of {@link SearchOptions}, {@link PolicyOptions}, {@link
 * MaintenanceOptions} and {@link DashboardOptions}. The reference in docs/configuration.md is
 * generated from these.
 */
public final class Options {
  /** Keys under these prefixes are passed on, without the prefix, and not checked here. */
  public static final String KAFKA = "kafka.";

  public static final String CATALOG = "catalog.";
  public static final String FLINK = "flink.";

  private static final Option.Group ALL = new Option.Group();
  private static final Duration SHORTEST = Duration.ofMillis(100);

  public static final Option<String> CATALOG_NAME =
      ALL.declare(
          "catalog.name",
          "iceberg",
          OptionType.TEXT,
          "Names the catalog. A JDBC catalog shows only the tables that were stored under its name.");

  public static final Option<String> DEFAULT_NAMESPACE =
      ALL.declare(
          "workload.default-namespace",
          "",
          OptionType.TEXT,
          "Unqualified table names resolve here if the event names no namespace.");
  public static final Option<List<String>> CATALOG_ALIASES =
      ALL.declare(
          "workload.catalog-aliases",
          "",
          OptionType.TEXT.list(0),
          "Lists the engines' names for the catalog. Once it is set, other catalogs' tables are left out.");
  public static final Option<ZoneId> TIME_ZONE =
      ALL.declare(
          "workload.time-zone",
          "UTC",
          OptionType.ZONE,
          "A query runs in this time zone if its event names none.");
  public static final Option<List<String>> INCLUDE =
      ALL.declare(
          "tables.include",
          "*",
          OptionType.TEXT.list(1),
          "Advises the tables whose `namespace.table` matches a pattern. `*` is any text, and case is ignored.");
  public static final Option<List<String>> EXCLUDE =
      ALL.declare(
          "tables.exclude",
          "system.*,*information_schema.*",
          OptionType.TEXT.list(0),
          "Never advises these tables. Sink tables are always left out.");
  public static final Option<Duration> WINDOW =
      ALL.declare(
          "workload.window",
          "7d",
          OptionType.duration(SHORTEST),
          "The job looks this far back from a table's newest scan. It stops reviewing a table that is not scanned for this long.");
  public static final Option<Integer> MAX_SCANS =
      ALL.declare(
          "workload.max-scans",
          "2000",
          OptionType.count(1),
          "Keeps this many of a table's scans with their literals. The counts cover all scans.");
  public static final Option<ScanWeighting> WEIGHTING =
      ALL.declare(
          "workload.weight",
          "count",
          OptionType.oneOf(ScanWeighting.class),
          "Weights queries by `count` (all alike) or `latency` (their `duration_ms`).");

  public static final Option<Duration> LATENESS =
      ALL.declare(
          "workload.lateness",
          "5s",
          OptionType.duration(Duration.ZERO),
          "A review waits this long for events that arrive out of order. Later ones count in the next review.");
  public static final Option<Duration> IDLE_TIMEOUT =
      ALL.declare(
          "workload.idle-timeout",
          "5s",
          OptionType.duration(SHORTEST),
          "After this long, an idle partition stops holding back event time, and an idle topic follows the clock.");

  public static final Option<Duration> INTERVAL =
      ALL.declare(
          "advisor.interval",
          "1h",
          OptionType.duration(SHORTEST),
          "Reviews a table this often, if its scans or its snapshot have changed.");
  public static final Option<Integer> MIN_SCANS =
      ALL.declare(
          "advisor.min-scans",
          "10",
          OptionType.count(1),
          "The job advises a rewrite only if the window has this many scans. `advise` takes any number.");
  public static final Option<Double> MIN_GAIN =
      ALL.declare(
          "advisor.min-gain",
          "0.15",
          OptionType.SHARE,
          "A layout must save this share of today's cost to be worth a rewrite.");
  public static final Option<Double> SWITCH_MARGIN =
      ALL.declare(
          "advisor.switch-margin",
          "0.15",
          OptionType.SHARE,
          "A new layout must beat the current or requested one by this share to replace it.");
  public static final Option<Integer> SHORTLIST =
      ALL.declare(
          "advisor.shortlist",
          "12",
          OptionType.count(1),
          "Simulates this many of the model's best layouts.");
  public static final Option<String> MODEL =
      ALL.declare(
          "model.path",
          "",
          OptionType.TEXT,
          "Replaces the shipped model with a PMML file from `icepilot train`. The job reads the file again at each review.");

  public static final Option<EngineProfile> READER =
      ALL.declare(
          "layout.reader",
          "spark",
          OptionType.oneOf(EngineProfile.class),
          "A query whose event names no engine runs on this one: "
              + HumanReadable.anyOf(
                  Arrays.stream(EngineProfile.values()).map(engine -> "`" + engine.label() + "`"))
              + ".");
  public static final Option<Integer> JOINED_ROWS =
      ALL.declare(
          "joins.max-rows",
          "500000",
          OptionType.count(0),
          "Reads a joined table of up to this many rows whole, to find the keys that its filters select.");
  public static final Option<Integer> UNFILTERED_COLUMNS =
      ALL.declare(
          "sample.unfiltered-columns",
          "16",
          OptionType.count(0),
          "Also samples this many unfiltered columns, for profiles and as substitutes for correlated columns.");

  public static final Option<Integer> SAMPLE_ROWS =
      ALL.declare(
          "sample.rows", "100000", OptionType.count(100), "Caps a table's sample, in rows.");
  public static final Option<Integer> SAMPLE_VALUES =
      ALL.declare(
          "sample.max-values",
          "3000000",
          OptionType.count(100),
          "Caps the values in a table's sample, so a wide table gets fewer rows.");
  public static final Option<Long> SAMPLE_BYTES =
      ALL.declare(
          "sample.read-budget",
          "1GB",
          OptionType.size(1024),
          "One review reads about this many bytes of data files. Today's footers, dictionaries and Bloom filters come first; the sample gets the rest, and at least half.");
  public static final Option<Integer> MEASURED_FILES =
      ALL.declare(
          "sample.footers",
          "400",
          OptionType.count(2),
          "One review reads about this many footers to measure today's layout. Its sample opens at most about ten times as many files.");

  public static final Option<List<String>> COMPACT_TABLES =
      ALL.declare(
          "compact.tables",
          "",
          OptionType.TEXT.list(0),
          "`compact` may rewrite and maintain the tables that match these patterns, and the job requests their maintenance. The table property `icepilot.compact` wins.");
  public static final Option<List<String>> COMPACT_REPARTITION =
      ALL.declare(
          "compact.repartition",
          "",
          OptionType.TEXT.list(0),
          "`compact` may change these tables' partition specs. The table property `icepilot.repartition` overrides this.");
  public static final Option<Duration> COMPACT_MAX_AGE =
      ALL.declare(
          "compact.max-age",
          "7d",
          OptionType.duration(SHORTEST),
          "A request with no result expires after this long; `compact` drops it as stale.");
  public static final Option<Long> GROUP_BYTES =
      ALL.declare(
          "rewrite.group-size",
          "16GB",
          OptionType.size(1),
          "Partitions that are committed together hold at most this much data. A larger partition is still sorted whole, as a group of its own.");
  public static final Option<Boolean> REWRITE_ALL =
      ALL.declare(
          "rewrite.all",
          "false",
          OptionType.FLAG,
          "Rewrites every file, also those that follow the layout, so that each partition is one sorted run again.");
  public static final Option<Long> MAX_BYTES =
      ALL.declare(
          "rewrite.max-bytes",
          "1024TB",
          OptionType.size(1),
          "A table's rewrite starts no further group after this much data.");
  public static final Option<Double> DELETE_RATIO =
      ALL.declare(
          "rewrite.delete-ratio",
          "0.3",
          OptionType.SHARE,
          "A file with this share of deleted rows is rewritten even if it follows the layout.");
  public static final Option<Integer> MAX_EQUALITY_DELETES =
      ALL.declare(
          "rewrite.max-equality-deletes",
          "2000000",
          OptionType.count(0),
          "A file with more equality deletes than this is left alone, since each worker holds them on the heap.");
  public static final Option<Duration> REWRITE_MAX_WAIT =
      ALL.declare(
          "rewrite.max-wait",
          "1m",
          OptionType.duration(Duration.ZERO),
          "A rewrite waits this long for an audit branch that is ahead of main, or for a `MERGE` that it would fail. It then ends as `skipped`.");
  public static final Option<Integer> REWRITE_WORKERS =
      ALL.declare(
          "rewrite.parallelism",
          "0",
          OptionType.count(0),
          "This many workers read, sort and write. 0 means one per core.");
  public static final Option<Long> REWRITE_MEMORY =
      ALL.declare(
          "rewrite.memory",
          "1GB",
          OptionType.size(8 << 20),
          "All workers share this much of the heap for sorting, and at most 40% of it.");

  public static final Option<Optional<Long>> REWRITE_TEMP_SPACE =
      ALL.declare(
          "rewrite.temp-space",
          "auto",
          OptionType.size(1).orAuto(),
          "A group that needs more than this in `flink.io.tmp.dirs` is read several times. `auto` is the free space there, or on a cluster 16 GB for each worker.");
  public static final Option<Integer> VERIFY_ROWS =
      ALL.declare("verify.rows", "300000", OptionType.count(100), "Caps a shadow table's rows.");
  public static final Option<Integer> VERIFY_SCANS =
      ALL.declare(
          "verify.scans", "100", OptionType.count(1), "Runs this many scans on a shadow table.");

  public static final Option<String> QUERY_LOG_TOPIC =
      ALL.declare(
          "topics.query-log",
          "icepilot.query-log",
          OptionType.NAME,
          "Query events are read from this topic.");
  public static final Option<String> RECOMMENDATIONS_TOPIC =
      ALL.declare(
          "topics.recommendations",
          "icepilot.recommendations",
          OptionType.NAME,
          "Recommendations go here.");
  public static final Option<String> REQUESTS_TOPIC =
      ALL.declare(
          "topics.compaction-requests",
          "icepilot.compaction-requests",
          OptionType.NAME,
          "Compaction requests go here.");
  public static final Option<String> RESULTS_TOPIC =
      ALL.declare(
          "topics.compaction-results",
          "icepilot.compaction-results",
          OptionType.NAME,
          "`compact` writes its results here.");
  public static final Option<String> DRIFT_TOPIC =
      ALL.declare("topics.drift", "icepilot.drift", OptionType.NAME, "Drift events go here.");

  public static final Option<String> DEAD_LETTERS_TOPIC =
      ALL.declare(
          "topics.dead-letters",
          "icepilot.dead-letters",
          OptionType.NAME,
          "Input that could not be used goes here.");
  public static final Option<Boolean> SINK_TABLES =
      ALL.declare(
          "sink.tables",
          "true",
          OptionType.FLAG,
          "Makes the job also write its output to Iceberg tables. Without them it only reads the catalog.");
  public static final Option<String> SINK_NAMESPACE =
      ALL.declare("sink.namespace", "icepilot", OptionType.WORD, "Holds the sink tables.");

  public static final Option<Optional<Duration>> SINK_RETENTION =
      ALL.declare(
          "sink.retention",
          "auto",
          OptionType.duration(SHORTEST).orAuto(),
          "Keeps sink rows this long. `auto` uses each table's property `icepilot.retention` (90d in a new table), and keeps all rows if it is unset.");
  public static final Option<Duration> SINK_UPKEEP =
      ALL.declare(
          "sink.upkeep-interval",
          "1h",
          OptionType.duration(Duration.ZERO),
          "The job compacts sink tables and drops their old rows and snapshots this often. 0 leaves that to you.");
  public static final Option<String> STATE_DIR =
      ALL.declare(
          "state.dir",
          "~/.local/state/icepilot",
          OptionType.TEXT,
          "`run` keeps its checkpoints in this local folder, and resumes from them.");
  public static final Option<Duration> CHECKPOINT_INTERVAL =
      ALL.declare(
          "state.checkpoint-interval",
          "10s",
          OptionType.duration(SHORTEST),
          "Saves state this often. Output becomes visible at the next checkpoint.");

  private Options() {}

  public static List<Option<?>> all() {
    return Stream.of(
            ALL, SearchOptions.ALL, PolicyOptions.ALL, MaintenanceOptions.ALL, DashboardOptions.ALL)
        .flatMap(Option.Group::stream)
        .toList();
  }
}
