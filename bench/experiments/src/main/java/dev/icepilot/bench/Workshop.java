package dev.icepilot.bench;

import com.google.common.base.Preconditions;
import com.google.common.collect.ImmutableMap;
import dev.icepilot.core.Progress;
import dev.icepilot.core.cost.CostModel;
import dev.icepilot.core.cost.LayoutCost;
import dev.icepilot.core.cost.Measurement;
import dev.icepilot.core.cost.ScanSet;
import dev.icepilot.core.decide.TableView;
import dev.icepilot.core.layout.Layout;
import dev.icepilot.core.logs.LogEntry;
import dev.icepilot.core.logs.ScanExtractor;
import dev.icepilot.core.message.CompactionResult;
import dev.icepilot.core.rewrite.RewriteOrder;
import dev.icepilot.core.value.Column;
import dev.icepilot.core.value.Value;
import dev.icepilot.core.workload.Workload;
import dev.icepilot.job.FlinkGroupWriter;
import dev.icepilot.job.config.Options;
import dev.icepilot.job.config.Settings;
import dev.icepilot.lake.CachingResolver;
import dev.icepilot.lake.Lake;
import dev.icepilot.lake.TableRewrite;
import dev.icepilot.sandbox.DataFileWriter;
import dev.icepilot.sandbox.LocalCatalog;
import dev.icepilot.training.GeneratedTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IdentityPartitionConverters;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;

/** A catalog in a folder, whose tables are really rewritten and then measured from their files. */
public final class Workshop implements AutoCloseable {
  private final LocalCatalog catalog;
  private final Lake lake;

  Workshop(Path folder) throws IOException {
    catalog =
        new LocalCatalog(Files.createTempDirectory(Files.createDirectories(folder), "tables"));
    lake = Lake.connect(settings(Map.of()).catalog());
  }

  LocalCatalog catalog() {
    return catalog;
  }

  Lake lake() {
    return lake;
  }

  Settings settings(Map<String, String> options) {
    return new Settings(
        ImmutableMap.<String, String>builder()
            .putAll(catalog.options())
            .putAll(options)
            .buildOrThrow());
  }

  /** Writes a generated table whose sample is all of it. */
  void load(String name, GeneratedTable generated, int rowGroupRows) {
    Table table = catalog.create(name, generated.schema(), PartitionSpec.unpartitioned());
    List<Column> columns = Column.allOf(generated.schema());
    Iterable<Record> rows =
        () ->
            IntStream.range(0, generated.sample().size())
                .<Record>mapToObj(
                    row -> {
                      Record record = GenericRecord.create(table.schema());
                      for (int i = 0; i < columns.size(); i++) {
                        Type type = columns.get(i).type();
                        Value value = generated.sample().column(columns.get(i).id()).get(row);
                        record.set(
                            i,
                            value == null
                                ? null
                                : IdentityPartitionConverters.convertConstant(
                                    type, value.decode(type)));
                      }
                      return record;
                    })
                .iterator();
    table.newAppend().appendFile(DataFileWriter.write(table, rows, rowGroupRows)).commit();
  }

  TableView view(String name, Settings settings) {
    return lake.view(lake.resolve(TableIdentifier.parse(name)).table(), settings.budget())
        .orElseThrow();
  }

  /** Rewrites the table, measures each set of scans on the new files, and rolls the rows back. */
  List<LayoutCost> measureUnder(String name, Layout layout, List<ScanSet> workloads) {
    Settings settings = settings(Map.of("rewrite.all", "true", "rewrite.memory", "256MB"));
    Table table = catalog.catalog().loadTable(TableIdentifier.parse(name));
    long loaded = table.currentSnapshot().snapshotId();
    rewrite(table, name, layout, settings);
    List<LayoutCost> costs = workloads.stream().map(scans -> measure(name, scans)).toList();
    table.manageSnapshots().setCurrentSnapshot(loaded).commit();
    return costs;
  }

  public static void rewrite(Table table, String name, Layout layout, Settings settings) {
    CompactionResult result =
        new TableRewrite(
                table,
                new RewriteOrder("bench", Instant.now(), name, null, null, layout),
                new TableRewrite.Context(
                    settings.rewrite(),
                    new FlinkGroupWriter(settings),
                    () -> false,
                    Clock.systemUTC(),
                    Duration.ZERO),
                Progress.SILENT)
            .run(true);
    Preconditions.checkState(result.status() == CompactionResult.Status.DONE, result.reason());
  }

  LayoutCost measure(String name, ScanSet scans) {
    Settings settings = settings(Map.of());
    Measurement found = view(name, settings).measure(scans, Progress.SILENT);
    return new CostModel(scans, found.facts(), settings.advisor().search().charges())
        .costOf(found.files());
  }

  static Workload workload(Lake lake, Settings settings, List<String> queries) {
    ScanExtractor extractor = new ScanExtractor(settings.tableNames(), new CachingResolver(lake));
    return Workload.EMPTY.plus(
        IntStream.range(0, queries.size())
            .boxed()
            .flatMap(
                i ->
                    extractor
                        .extract(new LogEntry.Query("q" + i, 0, "q" + i, queries.get(i), "tpch"))
                        .scans()
                        .stream())
            .toList(),
        settings.get(Options.MAX_SCANS));
  }

  @Override
  public void close() {
    lake.close();
    catalog.close();
  }

  /** Of a file with a query on each line. */
  static Workload workload(Lake lake, Settings settings, Path queries) throws IOException {
    return workload(
        lake,
        settings,
        Files.readAllLines(queries).stream().map(line -> line.replaceFirst(";\\s*$", "")).toList());
  }
}
