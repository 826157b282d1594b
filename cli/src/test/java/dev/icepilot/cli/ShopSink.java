package dev.icepilot.cli;

import dev.icepilot.advisor.Advisor;
import dev.icepilot.advisor.collect.ReviewInput;
import dev.icepilot.advisor.search.candidate.RankingModel;
import dev.icepilot.advisor.settings.AdvisorSettings;
import dev.icepilot.api.ProgressListener;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.api.message.SerializedMessage;
import dev.icepilot.api.options.ConfigFile;
import dev.icepilot.api.options.DashboardOptions;
import dev.icepilot.api.options.Settings;
import dev.icepilot.cli.files.LogFiles;
import dev.icepilot.cli.files.LogWorkloadLoader;
import dev.icepilot.cli.text.Terminal;
import dev.icepilot.dashboard.DashboardServer;
import dev.icepilot.job.rewrite.FlinkFileGroupWriter;
import dev.icepilot.lake.LakeCatalog;
import dev.icepilot.lake.catalog.CatalogSettings;
import dev.icepilot.lake.inspect.ReadBudget;
import dev.icepilot.lake.sink.SinkTable;
import dev.icepilot.lake.sink.SinkTableClient;
import dev.icepilot.sandbox.DataFileWriter;
import dev.icepilot.sandbox.LocalCatalog;
import dev.icepilot.testing.RandomOrdersTable;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;

/**
 * A lake whose sink tables hold a back-test of two tables. The workload of shop.orders shifts; the
 * other's names and values look like markup and formulas.
 */
final class ShopSink implements AutoCloseable {
  static final String ODD_TABLE = "=shop.<i>odd";
  static final String ODD_COLUMN = "<img src=x onerror=alert(1)>";

  /** In every text value and literal of the odd table. */
  static final String SECRET = "</script><b>secret";

  /** The start of every number in it. */
  static final String SECRET_NUMBER = "7654321";

  private final LocalCatalog catalog;
  private final Path config;
  private final Path log;
  private final Map<String, String> options;

  ShopSink(Path folder) throws IOException {
    catalog = new LocalCatalog(folder);
    options = new TreeMap<>(catalog.options());
    options.putAll(
        Map.of(
            "layout.objective",
            "rows",
            "layout.row-group-rows",
            "100",
            "workload.default-namespace",
            "shop",
            "workload.window",
            "4h",
            "advisor.interval",
            "2h",
            "advisor.min-scans",
            "20",
            "dashboard.refresh",
            "200ms"));
    config = Files.writeString(folder.resolve("icepilot.yaml"), ConfigFile.write(options));
    log =
        Files.write(
            folder.resolve("log.jsonl"),
            IntStream.range(0, 1200).mapToObj(ShopSink::event).toList());
    RandomOrdersTable.create(catalog, "shop.orders", 5000);
    Schema schema =
        new Schema(
            Types.NestedField.optional(1, ODD_COLUMN, Types.StringType.get()),
            Types.NestedField.optional(2, "amount", Types.LongType.get()));
    Table odd = catalog.create(ODD_TABLE, schema, PartitionSpec.unpartitioned());
    Random random = new Random(1);
    List<Record> rows =
        Stream.<Record>generate(
                () ->
                    GenericRecord.create(schema)
                        .copy(
                            ODD_COLUMN,
                            SECRET + random.nextInt(1000),
                            "amount",
                            Long.parseLong(SECRET_NUMBER + (100 + random.nextInt(900)))))
            .limit(3000)
            .toList();
    odd.newAppend().appendFile(DataFileWriter.write(odd, rows, 200)).commit();
  }

  private static String event(int i) {
    String from = "SELECT * FROM \"" + ODD_TABLE.replace(".", "\".\"") + "\" WHERE ";
    int key = i * 7919 % 900;
    String sql =
        i % 2 == 0
            ? "SELECT id FROM orders WHERE " + (i < 600 ? "customer = " : "product = ") + 11 * key
            : i % 4 == 1
                ? from + "\"" + ODD_COLUMN + "\" = '" + SECRET + key + "'"
                : from
                    + "amount IN ("
                    + SECRET_NUMBER
                    + (100 + key)
                    + ", "
                    + SECRET_NUMBER
                    + "999)";
    return MessageJson.treeOf(
            Map.of(
                "query_id",
                "q" + i,
                "engine",
                "trino",
                "time",
                Instant.parse("2026-01-05T00:00:00Z").plusSeconds(36L * i).toString(),
                "sql",
                sql))
        .toString();
  }

  /** Fills the sink tables, as the job would have. */
  ShopSink fill() throws IOException {
    return add(
        Stream.concat(
                Invocation.of("replay", "--json", "--config", config, log).messages().stream()
                    .map(json -> SerializedMessage.parse(json.toString()).orElseThrow()),
                finalReviews(table -> true).stream())
            .toList());
  }

  /** Of the real files, under the end of the log. A back-test's reviews have no studies. */
  List<SerializedMessage> finalReviews(Predicate<String> tables) throws IOException {
    Settings settings = new Settings(options);
    Path end =
        Files.write(log.resolveSibling("end.jsonl"), Files.readAllLines(log).subList(800, 1200));
    PrintWriter silent = new PrintWriter(Writer.nullWriter());
    Advisor advisor =
        new Advisor(
            AdvisorSettings.from(settings),
            RankingModel.UNCORRECTED,
            settings.get(DashboardOptions.STUDY_VALUES));
    try (LakeCatalog lake = LakeCatalog.connect(CatalogSettings.from(settings))) {
      return new LogWorkloadLoader(
              new LogFiles(List.of(end), "the log"),
              settings,
              new Terminal(silent, silent, true, false))
          .readAll(lake).entrySet().stream()
              .filter(scans -> tables.test(scans.getKey().name()))
              .map(
                  scans ->
                      advisor.review(
                          lake.view(scans.getKey(), ReadBudget.from(settings)).orElseThrow(),
                          new ReviewInput(
                              Instant.parse("2026-01-05T15:00:00Z").toEpochMilli(),
                              scans.getValue(),
                              Optional.empty(),
                              Optional.empty(),
                              ReviewInput.History.none(true)),
                          ProgressListener.SILENT))
              .flatMap(
                  review ->
                      Stream.of(review.profile(), review.recommendation())
                          .map(message -> SerializedMessage.of(review.profile().table(), message)))
              .peek(message -> Schemas.checked(message.json()))
              .toList();
    }
  }

  ShopSink add(List<SerializedMessage> messages) throws IOException {
    for (SinkTable sink : SinkTable.ALL) {
      List<SerializedMessage> own =
          messages.stream().filter(message -> message.type() == sink.type()).toList();
      if (!own.isEmpty()) {
        store().append(sink, own);
      }
    }
    return this;
  }

  SinkTableClient store() {
    return new SinkTableClient(catalog.catalog(), new Settings(options));
  }

  /** With more options, as keys and values in turn. */
  DashboardServer serve(int port, String... more) {
    Map<String, String> all = new TreeMap<>(options);
    for (int i = 0; i < more.length; i += 2) {
      all.put(more[i], more[i + 1]);
    }
    return DashboardServer.start(
        new Settings(all), FlinkFileGroupWriter::new, port, ProgressListener.SILENT);
  }

  LocalCatalog catalog() {
    return catalog;
  }

  Path config() {
    return config;
  }

  Path log() {
    return log;
  }

  @Override
  public void close() {
    catalog.close();
  }
}
