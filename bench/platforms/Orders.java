import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.hash.Hashing;
import dev.icepilot.api.layout.LayoutJson;
import dev.icepilot.lake.metadata.StoredLayout;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericAppenderFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.iceberg.types.Types;

/**
 * Creates or describes small tables of orders, through Iceberg's own API.
 *
 * <p>usage: Orders CONFIG create|describe|row-groups NS.T..., where CONFIG has lines of
 * "catalog.key: value".
 */
final class Orders {
  private static final int FILES = 10;
  private static final int ROWS_PER_FILE = 4000;
  private static final Schema SCHEMA =
      new Schema(
          Types.NestedField.optional(1, "id", Types.LongType.get()),
          Types.NestedField.optional(2, "Region", Types.StringType.get()),
          Types.NestedField.optional(3, "placed", Types.DateType.get()),
          Types.NestedField.optional(4, "paid", Types.TimestampType.withZone()),
          Types.NestedField.optional(5, "customer", Types.LongType.get()),
          Types.NestedField.optional(6, "amount", Types.LongType.get()),
          Types.NestedField.optional(7, "note", Types.StringType.get()));

  private Orders() {}

  public static void main(String[] args) throws IOException {
    Catalog catalog = open(Path.of(args[0]));
    for (int i = 2; i < args.length; i++) {
      TableIdentifier name = TableIdentifier.parse(args[i]);
      if (args[1].equals("create")) {
        create(catalog, name);
      }
      Table table = catalog.loadTable(name);
      System.out.println(args[1].equals("row-groups") ? rowGroups(table) : describe(table));
    }
    System.exit(0);
  }

  private static Catalog open(Path config) throws IOException {
    Properties lines = new Properties();
    try (Reader reader = Files.newBufferedReader(config)) {
      lines.load(reader);
    }
    Map<String, String> properties = new HashMap<>();
    for (String key : lines.stringPropertyNames()) {
      if (key.startsWith("catalog.")) {
        properties.put(key.substring("catalog.".length()), lines.getProperty(key));
      }
    }
    return CatalogUtil.buildIcebergCatalog(
        properties.remove("name"), properties, new Configuration());
  }

  private static void create(Catalog catalog, TableIdentifier name) throws IOException {
    SupportsNamespaces namespaces = (SupportsNamespaces) catalog;
    if (!namespaces.namespaceExists(name.namespace())) {
      namespaces.createNamespace(name.namespace());
    }
    Table table = catalog.createTable(name, SCHEMA);
    OutputFileFactory files = OutputFileFactory.builderFor(table, 0, 0).build();
    Random random = new Random(1);
    var append = table.newAppend();
    for (int file = 0; file < FILES; file++) {
      DataWriter<Record> writer =
          new GenericAppenderFactory(table.schema())
              .newDataWriter(files.newOutputFile(), FileFormat.PARQUET, null);
      try (writer) {
        for (int row = 0; row < ROWS_PER_FILE; row++) {
          writer.write(order((long) file * ROWS_PER_FILE + row, random));
        }
      }
      append.appendFile(writer.toDataFile());
    }
    append.commit();
  }

  private static Record order(long id, Random random) {
    LocalDate placed = LocalDate.of(2024, 1, 1).plusDays(random.nextInt(90));
    Record order = GenericRecord.create(SCHEMA);
    order.setField("id", id);
    order.setField("Region", "r" + random.nextInt(3));
    order.setField("placed", placed);
    order.setField(
        "paid",
        OffsetDateTime.of(placed.atStartOfDay(), ZoneOffset.UTC)
            .plusSeconds(random.nextInt(86_400)));
    order.setField("customer", (long) random.nextInt(10_000));
    order.setField("amount", (long) random.nextInt(10_000));
    order.setField("note", id % 50 == 0 ? null : Long.toHexString(random.nextLong()));
    return order;
  }

  /** The checksum is a sum, so the order of the rows does not count, and their repeats do. */
  private static ObjectNode describe(Table table) throws IOException {
    ObjectNode json = new ObjectMapper().createObjectNode();
    long rows = 0;
    long checksum = 0;
    try (CloseableIterable<Record> records = IcebergGenerics.read(table).build()) {
      for (Record record : records) {
        rows++;
        checksum += Hashing.murmur3_128().hashUnencodedChars(record.toString()).asLong();
      }
    }
    json.put("rows", rows + " rows with checksum " + Long.toHexString(checksum));
    try (CloseableIterable<FileScanTask> tasks = table.newScan().planFiles()) {
      tasks.forEach(task -> json.withArray("files").add(task.file().path().toString()));
    }
    json.put("spec", table.spec().toString()).put("order", table.sortOrder().toString());
    table.properties().forEach(json.putObject("properties")::put);
    StoredLayout.of(table)
        .ifPresent(stored -> json.set("layout", LayoutJson.write(stored.layout())));
    return json;
  }

  /** Counts them in the footers, which must be on a local disk. */
  private static int rowGroups(Table table) throws IOException {
    int count = 0;
    try (CloseableIterable<FileScanTask> tasks = table.newScan().planFiles()) {
      for (FileScanTask task : tasks) {
        var path = new org.apache.hadoop.fs.Path(task.file().path().toString());
        try (var file =
            ParquetFileReader.open(HadoopInputFile.fromPath(path, new Configuration()))) {
          count += file.getRowGroups().size();
        }
      }
    }
    return count;
  }
}
