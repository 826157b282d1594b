package dev.icepilot.bench.tpc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Stopwatch;
import com.google.common.collect.ImmutableMap;
import com.google.common.hash.Hashing;
import dev.icepilot.advisor.collect.TableView;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.options.Settings;
import dev.icepilot.bench.ProcessTime;
import dev.icepilot.bench.Workshop;
import dev.icepilot.bench.storage.S3Lake;
import dev.icepilot.lake.LakeCatalog;
import dev.icepilot.lake.catalog.CatalogSettings;
import dev.icepilot.lake.inspect.ReadBudget;
import dev.icepilot.lake.sink.SinkTableClient;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericAppenderFactory;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.io.TaskWriter;
import org.apache.iceberg.io.UnpartitionedWriter;

/**
 * A suite's tables as loaded, and a namespace of copies for each contender. A copy starts from the
 * loaded table's files, and has a location of its own for those that replace them.
 */
final class Warehouse implements AutoCloseable {
  static final String LOADED = "loaded";
  private static final String UNFINISHED = "unfinished";

  /**
   * What it took to lay out a table.
   *
   * @param layout its id; empty for a table that was left as loaded
   */
  record Build(
      String namespace,
      String table,
      String layout,
      String description,
      long cpuMillis,
      long wallMillis) {}

  private final Map<String, String> options;
  private final LakeCatalog lake;
  private final Catalog catalog;
  private final Journal<Build> builds;

  Warehouse(S3Lake s3) throws IOException {
    options = s3.options();
    lake = LakeCatalog.connect(CatalogSettings.from(settings(Map.of())));
    catalog = lake.catalog();
    LakeCatalog.createNamespace(catalog, Namespace.of(LOADED));
    builds = new Journal<>(s3.folder().resolve("builds.jsonl"), Build.class);
  }

  LakeCatalog lake() {
    return lake;
  }

  Settings settings(Map<String, String> more) {
    return new Settings(
        ImmutableMap.<String, String>builder().putAll(options).putAll(more).buildKeepingLast());
  }

  Table table(String namespace, String name) {
    return catalog.loadTable(TableIdentifier.of(namespace, name));
  }

  TableView view(String namespace, String name) {
    return lake.view(
            lake.resolve(TableIdentifier.of(namespace, name)).table(),
            ReadBudget.from(settings(Map.of())))
        .orElseThrow();
  }

  List<String> tables() {
    return catalog.listTables(Namespace.of(LOADED)).stream()
        .map(TableIdentifier::name)
        .sorted()
        .toList();
  }

  /**
   * Writes a table in its generator's order and in Iceberg's default sizes, unless that is done.
   */
  void load(Suite.Generated source) {
    TableIdentifier name = TableIdentifier.of(LOADED, source.name());
    Table table =
        catalog.tableExists(name)
            ? catalog.loadTable(name)
            : catalog.createTable(name, source.schema());
    if (table.currentSnapshot() != null) {
      return;
    }
    AppendFiles files = table.newAppend();
    try (TaskWriter<Record> writer =
        new UnpartitionedWriter<>(
            table.spec(),
            FileFormat.PARQUET,
            new GenericAppenderFactory(table.schema()).setAll(table.properties()),
            OutputFileFactory.builderFor(table, 0, 0).build(),
            table.io(),
            TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT)) {
      for (Record row : source.rows()) {
        writer.write(row);
      }
      Arrays.stream(writer.dataFiles()).forEach(files::appendFile);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    files.commit();
  }

  private Optional<Build> build(String namespace, String table) {
    return builds.last(build -> build.namespace.equals(namespace) && build.table.equals(table));
  }

  /** The size of a namespace's tables, and what it took to rewrite them, as cells of Markdown. */
  String describe(String namespace) {
    List<DataFile> files =
        tables().stream()
            .flatMap(name -> SinkTableClient.slices(table(namespace, name)).stream())
            .map(slice -> slice.task().file())
            .toList();
    List<Build> made = tables().stream().flatMap(name -> build(namespace, name).stream()).toList();
    return String.format(
        Locale.ROOT,
        "%.0f | %d | %d | %d | %d",
        files.stream().mapToLong(DataFile::fileSizeInBytes).sum() / 1e6,
        files.size(),
        files.stream().mapToInt(file -> file.splitOffsets().size()).sum(),
        made.stream().mapToLong(Build::cpuMillis).sum() / 1000,
        made.stream().mapToLong(Build::wallMillis).sum() / 1000);
  }

  boolean isBuilt(String namespace, String table) {
    return build(namespace, table).filter(build -> !build.layout.equals(UNFINISHED)).isPresent();
  }

  /** Changes when one of the namespace's tables gets another layout. */
  String version(String namespace) {
    return Hashing.murmur3_32_fixed()
        .hashString(
            tables().stream()
                .map(table -> build(namespace, table).map(Build::layout).orElse(""))
                .collect(joining(",")),
            UTF_8)
        .toString();
  }

  /** Gives a copy of a loaded table a layout, unless it has that. */
  void layOut(String namespace, String name, Optional<Layout> layout, PrintStream out)
      throws IOException {
    String id = layout.map(Layout::id).orElse("");
    if (build(namespace, name).filter(build -> build.layout.equals(id)).isPresent()) {
      return;
    }
    builds.add(new Build(namespace, name, UNFINISHED, "", 0, 0));
    Table copy = copy(namespace, name);
    long cpu = ProcessTime.cpuMillis();
    Stopwatch wall = Stopwatch.createStarted();
    if (layout.isPresent()) {
      out.println(namespace + "." + name + ": " + layout.get().describe());
      Workshop.rewrite(
          copy, namespace + "." + name, layout.get(), settings(Map.of("rewrite.all", "true")));
    }
    builds.add(
        new Build(
            namespace,
            name,
            id,
            layout.map(Layout::describe).orElse("as loaded"),
            ProcessTime.cpuMillis() - cpu,
            wall.elapsed().toMillis()));
  }

  private Table copy(String namespace, String name) {
    TableIdentifier identifier = TableIdentifier.of(namespace, name);
    LakeCatalog.createNamespace(catalog, identifier.namespace());
    catalog.dropTable(identifier, false);
    Table loaded = table(LOADED, name);
    Table copy =
        catalog.registerTable(
            identifier,
            ((HasTableOperations) loaded).operations().current().metadataFileLocation());
    copy.updateLocation()
        .setLocation(loaded.location().replace("/" + LOADED + "/", "/" + namespace + "/"))
        .commit();
    return copy;
  }

  @Override
  public void close() {
    lake.close();
  }
}
