package dev.icepilot.bench.pruning;

import com.google.common.base.Preconditions;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import dev.icepilot.advisor.collect.TableView;
import dev.icepilot.advisor.prune.FilePruner;
import dev.icepilot.advisor.prune.PreparedScans;
import dev.icepilot.advisor.prune.ScanReads;
import dev.icepilot.api.ProgressListener;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.engine.SqlDialect;
import dev.icepilot.api.options.Settings;
import dev.icepilot.api.scan.QueryUsage;
import dev.icepilot.api.scan.Scan;
import dev.icepilot.lake.LakeCatalog;
import dev.icepilot.lake.catalog.CachingTableResolver;
import dev.icepilot.lake.catalog.CatalogSettings;
import dev.icepilot.lake.inspect.ReadBudget;
import dev.icepilot.logs.ScanExtractor;
import dev.icepilot.logs.entry.LogEntry;
import dev.icepilot.sandbox.LocalCatalog;
import java.io.Closeable;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericAppenderFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.UUIDUtil;
import org.jspecify.annotations.Nullable;

/**
 * A table with a column of every type, whose values rise from file to file. One file has only
 * nulls, and one a single value.
 */
final class TypedTable implements Closeable {
  static final String NAMESPACE = "typed";
  static final ZoneId ZONE = ZoneId.of("Asia/Tokyo");

  /** The values come from steps 0 to this, five to a file. A step is a day and a little more. */
  static final int STEPS = 70;

  private static final LocalDateTime START = LocalDateTime.of(2025, 11, 25, 0, 0);
  private static final int STEPS_PER_FILE = 5;

  private final LocalCatalog catalog;
  private final LakeCatalog lake;
  private final ScanExtractor extractor;
  private final TableView view;
  private final EngineProfile engine;
  private int rows;

  TypedTable(Path folder, EngineProfile engine) throws IOException {
    this.engine = engine;
    catalog = new LocalCatalog(folder);
    List<Types.NestedField> fields = new ArrayList<>();
    types(engine)
        .forEach(
            (name, type) -> fields.add(Types.NestedField.optional(fields.size() + 1, name, type)));
    Table table =
        catalog.create(NAMESPACE + ".facts", new Schema(fields), PartitionSpec.unpartitioned());
    AppendFiles files = table.newAppend();
    for (int first = 0; first < STEPS; first += STEPS_PER_FILE) {
      // Each file lacks some values within its bounds, and repeats the others, so that it has
      // dictionaries.
      int[] steps =
          first == 35
              ? new int[] {first}
              : first == 20
                  ? new int[] {first, -1, first + 4}
                  : new int[] {first, first + 1, first + 4};
      files.appendFile(write(table, steps));
    }
    files.appendFile(write(table, -1)).commit();

    Settings settings = new Settings(catalog.options());
    lake = LakeCatalog.connect(CatalogSettings.from(settings));
    extractor =
        new ScanExtractor(ScanExtractor.Config.from(settings), new CachingTableResolver(lake));
    view =
        lake.view(
                lake.resolve(TableIdentifier.of(NAMESPACE, "facts")).table(),
                ReadBudget.from(settings))
            .orElseThrow();
  }

  /** Spark cannot read a table that has a time of day. */
  private static Map<String, Type> types(EngineProfile engine) {
    Map<String, Type> types = new LinkedHashMap<>();
    String columns =
        "id=long;b=boolean;i=int;l=long;f=float;d=double;p=decimal(9,2);s=string;ds=string;dt=date;ts=timestamp;tz=timestamptz;bin=binary;u=uuid";
    Splitter.on(';')
        .withKeyValueSeparator('=')
        .split(engine.dialect() == SqlDialect.SPARK ? columns : columns + ";t=time")
        .forEach((name, type) -> types.put(name, Types.fromPrimitiveString(type)));
    types.put(
        "st", Types.StructType.of(Types.NestedField.optional(100, "n", Types.IntegerType.get())));
    return types;
  }

  static LocalDateTime time(int step) {
    return START.plusDays(step).plusMinutes(20L * step);
  }

  static String text(int step) {
    return (char) ('a' + step / 10) + "x" + step % 10 + "z";
  }

  static UUID uuid(int step) {
    return new UUID(step * (1L << 48), step);
  }

  /** Step -1 is a row of nulls. */
  private DataFile write(Table table, int... steps) throws IOException {
    DataWriter<Record> writer =
        new GenericAppenderFactory(table.schema())
            .newDataWriter(
                OutputFileFactory.builderFor(table, 0, rows).build().newOutputFile(),
                FileFormat.PARQUET,
                null);
    try (writer) {
      for (int i = 0; i < 30; i++) {
        Record row = GenericRecord.create(table.schema());
        int step = steps[i % steps.length];
        Record struct = GenericRecord.create(table.schema().findType("st").asStructType());
        struct.setField("n", step < 0 ? null : step);
        row.setField("st", struct);
        row.setField("id", (long) rows++);
        if (step >= 0) {
          values(step)
              .forEach(
                  (name, value) -> {
                    if (table.schema().findField(name) != null) {
                      row.setField(name, value);
                    }
                  });
        }
        writer.write(row);
      }
    }
    return writer.toDataFile();
  }

  private static Map<String, Object> values(int step) {
    LocalDateTime time = time(step);
    return ImmutableMap.<String, Object>builder()
        .put("b", step > 30)
        .put("i", step)
        .put("l", (long) step)
        .put("f", step + 0.5f)
        .put("d", step + 0.25)
        .put("p", BigDecimal.valueOf(100L * step + 50, 2))
        .put("s", text(step))
        .put("ds", time.toLocalDate().toString())
        .put("dt", time.toLocalDate())
        .put("t", time.toLocalTime())
        .put("ts", time)
        .put("tz", time.atOffset(ZoneOffset.UTC))
        .put("bin", ByteBuffer.wrap(new byte[] {(byte) step, 1}))
        .put("u", UUIDUtil.convert(uuid(step)))
        .buildOrThrow();
  }

  LocalCatalog catalog() {
    return catalog;
  }

  int rows() {
    return rows;
  }

  static String query(String condition) {
    return "SELECT sum(id) FROM facts WHERE " + condition;
  }

  /**
   * What icepilot says of each condition: the scan, unless literals rule it out, and the rows that
   * it reads.
   */
  record Prediction(@Nullable Scan scan, long rows) {}

  List<Prediction> predict(List<String> conditions) {
    List<List<Scan>> scans = new ArrayList<>();
    for (String condition : conditions) {
      ScanExtractor.Result result =
          extractor.extract(
              new LogEntry.Query(
                  "bench",
                  0,
                  "q",
                  query(condition),
                  NAMESPACE,
                  QueryUsage.UNKNOWN,
                  new LogEntry.Context("", engine, ZONE, null, Map.of())));
      Preconditions.checkState(result.deadLetter().isEmpty(), "%s", result.deadLetter());
      scans.add(result.scans());
    }
    PreparedScans prepared =
        new PreparedScans(scans.stream().flatMap(List::stream).toList(), view.schema(), engine);
    Iterator<ScanReads> reads =
        FilePruner.readsOf(prepared, view.measure(prepared, ProgressListener.SILENT).files())
            .iterator();
    return scans.stream()
        .map(
            found ->
                found.isEmpty()
                    ? new Prediction(null, 0)
                    : new Prediction(found.get(0), Math.round(reads.next().rows())))
        .toList();
  }

  @Override
  public void close() {
    lake.close();
    catalog.close();
  }
}
