package dev.icepilot.lake.health;

import static dev.icepilot.api.HumanReadable.bytes;
import static dev.icepilot.api.HumanReadable.count;
import static dev.icepilot.api.HumanReadable.percent;

import com.google.common.collect.Iterables;
import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.message.TableHealth;
import dev.icepilot.api.message.TableHealth.Code;
import dev.icepilot.api.message.TableHealth.Finding;
import dev.icepilot.api.schema.Column;
import dev.icepilot.api.schema.TableRef;
import dev.icepilot.lake.metadata.DeclaredLayout;
import dev.icepilot.lake.rewrite.copy.DataFileMetrics;
import dev.icepilot.lake.rewrite.guard.OtherCompactorDetector;
import dev.icepilot.lake.snapshot.LiveFiles;
import dev.icepilot.lake.snapshot.SnapshotManifests;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.MetricsModes;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;

/** Reads a table's metadata and manifests, and no data file, and says what is wrong with it. */
public final class TableInspection {
  // A problem is reported from these sizes on. Maintenance mends smaller ones too.
  private static final int SURPLUS_FILES = 10;
  private static final int DEAD_DELETE_FILES = 5;
  private static final int EXPIRED_SNAPSHOTS = 5;
  private static final int SURPLUS_MANIFESTS = 50;
  private static final int TINY_PARTITIONS = 100;
  private static final int COMPARED_PAIRS = 10;
  private static final double NOTABLE_SHARE = 0.1;

  /** A partition is skewed if it holds half of the data, and this many times the median. */
  private static final int SKEW = 10;

  private static final int COLUMNS_NAMED = 3;
  private static final String BY_ANOTHER_ENGINE =
      "compact them with Spark's rewrite_data_files or Trino's optimize; icepilot merges only Parquet files in today's partition spec";

  private final Table table;
  private final TableRef reference;
  private final HealthSettings settings;
  private final DataFileCensus data;
  private final DeleteFileCensus deletes;
  private final List<Finding> findings = new ArrayList<>();

  public TableInspection(Table table, TableRef reference, HealthSettings settings) {
    this.table = table;
    this.reference = reference;
    this.settings = settings;
    data = new DataFileCensus(table, settings);
    deletes = DeleteFileCensus.of(table, settings);
    findSmallFiles();
    findDeletes();
    findOldSnapshots();
    findManyManifests();
    findUnevenPartitions();
    findMissingBounds();
    findUnsortedFiles();
    findOtherCompactor();
    findings.sort(
        Comparator.comparingDouble(
            finding -> -finding.monthlyDollars(TableHealth.ASSUMED_SCANS_PER_DAY)));
  }

  public TableHealth health(Instant time) {
    Snapshot current = table.currentSnapshot();
    SortOverlap overlap = data.overlap;
    TableHealth.Statistics statistics =
        new TableHealth.Statistics(
            data.files,
            data.bytes,
            data.rows,
            data.smallFiles,
            deletes.files(),
            HumanReadable.rounded(share(deletes.deletedRows(), data.rows)),
            data.partitions().size(),
            current == null ? 0 : current.allManifests(table.io()).size(),
            Iterables.size(table.snapshots()),
            SnapshotRetention.bytesHeldBy(table, table.snapshots()),
            overlap == null || overlap.pairs() == 0
                ? null
                : HumanReadable.rounded(overlap.share()));
    return new TableHealth(
        time,
        reference.name(),
        reference.uuid(),
        SnapshotManifests.currentId(table),
        List.copyOf(findings),
        statistics,
        SnapshotWriters.of(table));
  }

  /** The layout in which maintenance would write. */
  public Layout layout() {
    return DeclaredLayout.forMaintenance(table, data.bytesPerRow());
  }

  /** About how much data maintenance would rewrite. */
  public long bytesToRewrite() {
    long small = mergeable().mapToLong(SmallFiles::bytes).sum();
    return Math.min(data.bytes, small + LiveFiles.bytes(rewritableForDeletes()));
  }

  private Stream<SmallFiles> mergeable() {
    return data.partitions().stream()
        .flatMap(partition -> partition.mergeable.values().stream())
        .filter(small -> small.surplus(settings) > 0);
  }

  private List<FileScanTask> rewritableForDeletes() {
    return deletes.heavy().stream()
        .filter(task -> task.file().format() == FileFormat.PARQUET)
        .toList();
  }

  /** The findings of files that maintenance cannot rewrite. */
  public List<Finding> leftToOtherEngines() {
    return findings.stream().filter(finding -> finding.fix().equals(BY_ANOTHER_ENGINE)).toList();
  }

  private void findSmallFiles() {
    long mendable = mergeable().mapToLong(small -> small.surplus(settings)).sum();
    long surplus =
        mendable
            + data.partitions().stream()
                .mapToLong(partition -> partition.unmergeable.surplus(settings))
                .sum();
    if (surplus >= SURPLUS_FILES) {
      slowsScans(
          Code.SMALL_FILES,
          String.format(
              Locale.ROOT,
              "%,d of %s are under %s, and merging them would leave %,d fewer",
              data.smallFiles,
              count(data.files, "data file"),
              bytes(settings.smallFileBytes()),
              surplus),
          "a full scan",
          settings.seconds((double) surplus, 0),
          mendable > 0 ? maintain("") : BY_ANOTHER_ENGINE);
    }
  }

  private void findDeletes() {
    if (!deletes.heavy().isEmpty()) {
      double seconds =
          settings.seconds(
              (double) deletes.readsForHeavy(), (double) deletes.deletedBytesInHeavy());
      findings.add(
          new Finding(
              Code.DELETE_FILES,
              "the table has %s, for %s of its rows; they weigh heavily on %s"
                  .formatted(
                      count(deletes.files(), "delete file"),
                      percent(share(deletes.deletedRows(), data.rows)),
                      count(deletes.heavy().size(), "data file")),
              slower("a full scan", seconds)
                  + ", and deleted rows take "
                  + bytes(deletes.deletedBytesInHeavy()),
              seconds,
              deletes.deletedBytesInHeavy(),
              rewritableForDeletes().isEmpty() ? BY_ANOTHER_ENGINE : maintain("")));
    }
    if (deletes.dead().size() >= DEAD_DELETE_FILES) {
      long size = deletes.dead().stream().mapToLong(DeleteFile::fileSizeInBytes).sum();
      findings.add(
          new Finding(
              Code.DEAD_DELETE_FILES,
              count(deletes.dead().size(), "delete file") + " apply to no data file",
              "they take " + bytes(size) + ", and every query's planning goes through them",
              0,
              size,
              maintain("")));
    }
  }

  private void findOldSnapshots() {
    List<Snapshot> expired = SnapshotRetention.expired(table);
    long held = SnapshotRetention.bytesHeldBy(table, expired);
    if (expired.size() >= EXPIRED_SNAPSHOTS
        || (double) held > NOTABLE_SHARE * (double) data.bytes) {
      double retention = (double) SnapshotRetention.maxAge(table, SnapshotRef.MAIN_BRANCH) / 1000;
      findings.add(
          new Finding(
              Code.OLD_SNAPSHOTS,
              String.format(
                  Locale.ROOT,
                  "the table's retention of %s has passed for %,d of its %s",
                  HumanReadable.seconds(retention),
                  expired.size(),
                  count(Iterables.size(table.snapshots()), "snapshot")),
              (held == 0 ? "" : "only they hold up to " + bytes(held) + " of files, and ")
                  + "every query and commit reads their metadata",
              0,
              held,
              maintain(" --expire-snapshots")));
    }
  }

  private void findManyManifests() {
    int surplus = SmallManifests.groups(table).stream().mapToInt(group -> group.size() - 1).sum();
    if (surplus >= SURPLUS_MANIFESTS) {
      slowsScans(
          Code.MANY_MANIFESTS,
          String.format(
              Locale.ROOT,
              "the manifests are small, and merging them would leave %,d fewer",
              surplus),
          "planning a full scan",
          settings.seconds(surplus, 0),
          maintain(""));
    }
  }

  private void findUnevenPartitions() {
    long[] sizes =
        data.partitions().stream().mapToLong(partition -> partition.bytes).sorted().toArray();
    if (sizes.length < SKEW || table.spec().isUnpartitioned()) {
      return;
    }
    String fix = command("advise", " --workload QUERIES");
    long median = sizes[sizes.length / 2];
    long largest = sizes[sizes.length - 1];
    long tiny = Arrays.stream(sizes).filter(size -> size < settings.tinyPartitionBytes()).count();
    if (tiny >= TINY_PARTITIONS && median < settings.tinyPartitionBytes()) {
      slowsScans(
          Code.TINY_PARTITIONS,
          String.format(
              Locale.ROOT,
              "%,d of %s are under %s, so their files cannot grow; a coarser partition spec would merge them",
              tiny,
              count(sizes.length, "partition"),
              bytes(settings.tinyPartitionBytes())),
          "a full scan",
          settings.seconds((double) tiny, 0),
          fix);
    }
    if (2 * largest > data.bytes
        && largest > SKEW * Math.max(median, settings.tinyPartitionBytes())) {
      slowsScans(
          Code.SKEWED_PARTITIONS,
          "one of %s holds %s of the data: %s, where the median is %s"
              .formatted(
                  count(sizes.length, "partition"),
                  percent(share(largest, data.bytes)),
                  bytes(largest),
                  bytes(median)),
          "a scan of that partition",
          settings.seconds(0, (double) (largest - median)),
          fix);
    }
  }

  /** Bounds that the user has turned off for some columns, and kept for others, are no finding. */
  private void findMissingBounds() {
    String mode = TableProperties.DEFAULT_WRITE_METRICS_MODE;
    String turnOn =
        "set the table property " + mode + "=truncate(16), and run " + maintain(" --rewrite-all");
    if ((double) data.bytesWithoutBounds > NOTABLE_SHARE * (double) data.bytes) {
      slowsScans(
          Code.MISSING_BOUNDS,
          String.format(
              Locale.ROOT,
              "the manifests have no column bounds for %,d of %s, so no filter skips those",
              data.filesWithoutBounds,
              count(data.files, "data file")),
          "a filtered scan",
          settings.seconds((double) data.filesWithoutBounds, 0),
          table.properties().containsKey(mode) ? turnOn : maintain(" --rewrite-all"));
      return;
    }
    MetricsConfig metrics = MetricsConfig.forTable(table);
    List<String> without =
        Column.allOf(table.schema()).stream()
            .filter(
                column ->
                    metrics.columnMode(column.name()) instanceof MetricsModes.None
                        && !DataFileMetrics.isTurnedOff(table, column))
            .map(Column::name)
            .toList();
    if (!without.isEmpty() && data.files >= SURPLUS_FILES) {
      slowsScans(
          Code.MISSING_BOUNDS,
          "Iceberg keeps bounds only for a wide table's first columns, so no file is skipped by %s, such as %s"
              .formatted(
                  count(without.size(), "column"),
                  String.join(", ", Iterables.limit(without, COLUMNS_NAMED))),
          "a scan that filters on one",
          settings.seconds((double) data.files, 0),
          turnOn);
    }
  }

  private void findUnsortedFiles() {
    SortOverlap overlap = data.overlap;
    if (overlap != null && overlap.pairs() >= COMPARED_PAIRS && overlap.share() > 0.5) {
      slowsScans(
          Code.UNSORTED_FILES,
          "the table is to be sorted by %s, but two files of a partition overlap in it %s of the time"
              .formatted(overlap.column(), percent(overlap.share())),
          "a lookup by that column",
          settings.seconds(overlap.share() * (double) (data.files - data.partitions().size()), 0),
          maintain(" --rewrite-all"));
    }
  }

  private void findOtherCompactor() {
    OtherCompactorDetector.find(table)
        .ifPresent(
            other ->
                findings.add(
                    new Finding(
                        Code.OTHER_COMPACTOR,
                        other.description(),
                        "the gain of icepilot's layout is lost, and icepilot rewrites nothing more",
                        0,
                        0,
                        other.fix())));
  }

  private void slowsScans(Code code, String summary, String scan, double seconds, String fix) {
    findings.add(new Finding(code, summary, slower(scan, seconds), seconds, 0, fix));
  }

  private static String slower(String scan, double seconds) {
    return scan + " takes about " + HumanReadable.taskTime(seconds) + " more task time";
  }

  private String maintain(String options) {
    return command("maintain", options);
  }

  /** The name is quoted for a shell, since people will paste the command. */
  private String command(String command, String options) {
    String name = reference.name();
    return "icepilot "
        + command
        + " --table "
        + (name.matches("\\w[\\w.-]*") ? name : "'" + name.replace("'", "'\\''") + "'")
        + options;
  }

  private static double share(long part, long whole) {
    return (double) part / (double) Math.max(1, whole);
  }
}
