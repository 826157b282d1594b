package dev.icepilot.lake.sink;

import static java.util.stream.Collectors.joining;

import dev.icepilot.api.ErrorMessages;
import dev.icepilot.api.InputException;
import dev.icepilot.api.message.SerializedMessage;
import dev.icepilot.api.options.Options;
import dev.icepilot.api.options.Settings;
import dev.icepilot.lake.LakeCatalog;
import dev.icepilot.lake.commit.AtomicCommit;
import dev.icepilot.lake.files.RecordWriters;
import dev.icepilot.lake.snapshot.LiveFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericDeleteFilter;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.parquet.Parquet;

/** Creates, upgrades, appends to and reads the sink tables, from outside the streaming job. */
public record SinkTableClient(Catalog catalog, String namespace) {
  private static final Map<String, String> PROPERTIES =
      Map.of(
          SinkTableMaintenance.RETENTION,
          "90d",
          TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED,
          "true",
          // By default, Iceberg's committer adds an empty snapshot at every tenth quiet checkpoint.
          "flink.max-continuous-empty-commits",
          "10000");

  /** A data file of a sink table. */
  public record DataSlice(FileIO io, Schema schema, FileScanTask task) {
    /** Changes when a delete file starts or ceases to apply. */
    public String identity() {
      return task.file().path()
          + task.deletes().stream()
              .map(delete -> delete.path().toString())
              .sorted()
              .collect(joining());
    }

    /**
     * Reads its live rows, in those of the columns that exist. The filter only skips row groups.
     */
    public void read(Collection<String> columns, Expression filter, Consumer<Record> each) {
      GenericDeleteFilter deletes =
          new GenericDeleteFilter(io, task, schema, schema.select(columns));
      Schema needed = deletes.requiredSchema();
      try (CloseableIterable<Record> rows =
          deletes.filter(
              Parquet.read(io.newInputFile(task.file()))
                  .project(needed)
                  .filter(filter)
                  .createReaderFunc(file -> GenericParquetReaders.buildReader(needed, file))
                  .build())) {
        rows.forEach(each);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  public SinkTableClient(Catalog catalog, Settings settings) {
    this(catalog, settings.get(Options.SINK_NAMESPACE));
  }

  public void createTables() {
    SinkTable.ALL.forEach(this::prepare);
  }

  /** Creates the table, or adds the columns that an earlier release did not have. */
  private Table prepare(SinkTable sink) {
    TableIdentifier name = TableIdentifier.of(namespace, sink.name());
    try {
      LakeCatalog.createNamespace(catalog, name.namespace());
      Table table = find(sink).orElse(null);
      if (table == null) {
        table = catalog.createTable(name, sink.schema(), PartitionSpec.unpartitioned(), PROPERTIES);
      }
      int known = table.schema().columns().size();
      if (known < sink.fields().size()) {
        UpdateSchema update = table.updateSchema();
        sink.fields().stream()
            .skip(known)
            .forEach(field -> update.addColumn(field.name(), field.type()));
        update.commit();
      }
      return table;
    } catch (InputException e) {
      throw e;
    } catch (RuntimeException e) {
      throw new InputException(
          "cannot create the sink table %s (%s); grant access to it, or set sink.namespace or sink.tables=false"
              .formatted(name, ErrorMessages.describe(e)),
          e);
    }
  }

  /** Empty if the job has yet to create it. It may lack the newest columns. */
  public Optional<Table> find(SinkTable sink) {
    TableIdentifier name = TableIdentifier.of(namespace, sink.name());
    Table table;
    try {
      table = catalog.loadTable(name);
    } catch (NoSuchTableException | NoSuchNamespaceException e) {
      return Optional.empty();
    }
    if (!sink.matches(table.schema())) {
      throw new InputException(
          "the table %s does not have the columns of icepilot's sink; set sink.namespace to another namespace"
              .formatted(name));
    }
    return Optional.of(table);
  }

  /** Lists the table's data files, the oldest first. */
  public static List<DataSlice> slices(Table table) {
    return slices(table, table.newScan());
  }

  static List<DataSlice> slices(Table table, TableScan scan) {
    return LiveFiles.plan(scan).stream()
        .sorted(Comparator.comparingLong(LiveFiles::sequence))
        .map(task -> new DataSlice(table.io(), table.schema(), task))
        .toList();
  }

  /** Commits some messages of the table's type. */
  public void append(SinkTable sink, List<SerializedMessage> messages) {
    Table table = prepare(sink);
    Stream<Record> records =
        messages.stream().flatMap(message -> sink.records(message, table.schema()).stream());
    DataFile file =
        write(table, TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES_DEFAULT, records::forEach);
    if (file.recordCount() > 0) {
      AtomicCommit.run(table, staged -> staged.table().newAppend().appendFile(file).commit());
    }
  }

  /** Writes a file, uncommitted. Without rows it is never created. */
  static DataFile write(Table table, long rowGroupBytes, Consumer<Consumer<Record>> rows) {
    String location = table.locationProvider().newDataLocation(UUID.randomUUID() + ".parquet");
    Map<String, String> properties =
        Map.of(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, Long.toString(rowGroupBytes));
    try {
      return RecordWriters.write(table, location, properties, rows);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (RuntimeException e) {
      table.io().deleteFile(location);
      throw e;
    }
  }
}
