package dev.icepilot.cli.doctor;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import dev.icepilot.advisor.collect.TableView;
import dev.icepilot.advisor.prune.PreparedScans;
import dev.icepilot.advisor.settings.AdvisorSettingsResolver;
import dev.icepilot.advisor.simulate.TableStatistics;
import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.ProgressListener;
import dev.icepilot.api.message.DoctorCheck;
import dev.icepilot.api.message.MessageMasking;
import dev.icepilot.api.options.DashboardOptions;
import dev.icepilot.api.options.Options;
import dev.icepilot.api.options.Settings;
import dev.icepilot.api.sample.Sample;
import dev.icepilot.api.schema.TableRef;
import dev.icepilot.api.schema.Value;
import dev.icepilot.lake.LakeCatalog;
import dev.icepilot.lake.catalog.CachingTableResolver;
import dev.icepilot.lake.catalog.CatalogSettings;
import dev.icepilot.lake.inspect.ReadBudget;
import dev.icepilot.lake.sink.SinkTable;
import dev.icepilot.lake.sink.SinkTableClient;
import dev.icepilot.lake.verify.ShadowTable;
import dev.icepilot.logs.ScanExtractor;
import dev.icepilot.logs.entry.LogEntry;
import dev.icepilot.logs.plan.TableNameRules;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.types.Types;
import org.slf4j.LoggerFactory;

/** Checks the catalog, the tables that the log reads, and the namespace of the sink tables. */
final class CatalogChecks {
  private static final int TABLES_TRIED = 3;

  private final Settings settings;
  private final Doctor doctor;
  private final Set<TableIdentifier> scanned = new LinkedHashSet<>();

  CatalogChecks(Settings settings, Doctor doctor) {
    this.settings = settings;
    this.doctor = doctor;
  }

  void run(List<LogEntry> log) {
    boolean connected =
        doctor.check(
            "catalog",
            "correct the catalog.* options",
            subject -> {
              LakeCatalog.connect(CatalogSettings.from(settings)).close();
              return DoctorCheck.ok(subject, "it answers");
            });
    if (!connected) {
      return;
    }
    try (LakeCatalog lake = new LakeCatalog(CatalogSettings.from(settings))) {
      if (!log.isEmpty()) {
        doctor.check("query log", "check the catalog", subject -> checkLog(subject, lake, log));
      }
      if (scanned.isEmpty()) {
        doctor.check(
            "tables",
            "grant the right to list namespaces and tables",
            subject -> checkListing(subject, lake.catalog()));
      }
      for (TableIdentifier table : Iterables.limit(scanned, TABLES_TRIED)) {
        doctor.check(
            "table " + table,
            "grant read access to its files, and check the catalog.* options for its storage",
            subject -> checkReadable(subject, lake, table));
      }
      if (settings.get(Options.SINK_TABLES)) {
        doctor.check(
            "sink namespace " + settings.get(Options.SINK_NAMESPACE),
            "grant the right to create and write tables there, set catalog.warehouse if the catalog has no place for them, or set sink.namespace or sink.tables=false",
            subject -> checkWritable(subject, lake.catalog()));
      }
    }
  }

  private DoctorCheck checkLog(String subject, LakeCatalog lake, List<LogEntry> log) {
    ScanExtractor extractor =
        new ScanExtractor(ScanExtractor.Config.from(settings), new CachingTableResolver(lake));
    Multiset<String> reasons = HashMultiset.create();
    int withScans = 0;
    for (LogEntry entry : log) {
      ScanExtractor.Result result = extractor.extract(entry);
      result.schemas().keySet().forEach(table -> scanned.add(table.identifier()));
      result.deadLetter().ifPresent(letter -> reasons.add(letter.reason()));
      withScans += result.scans().isEmpty() ? 0 : 1;
    }
    String counts =
        "of the last %s, %s gave scans and %s dead letters"
            .formatted(HumanReadable.count(log.size(), "record"), withScans, reasons.size());
    if (!scanned.isEmpty() && 10 * reasons.size() <= log.size()) {
      return DoctorCheck.ok(subject, counts);
    }
    if (reasons.isEmpty()) {
      return DoctorCheck.warning(
          subject, counts, "check tables.include, tables.exclude and workload.catalog-aliases");
    }
    String commonest = Multisets.copyHighestCountFirst(reasons).iterator().next();
    String shown =
        settings.get(DashboardOptions.MASK) ? MessageMasking.ofError(commonest) : commonest;
    return DoctorCheck.warning(
        subject, counts + ", most often: " + shown, "run \"icepilot scans\" on such a query");
  }

  private DoctorCheck checkListing(String subject, Catalog catalog) {
    try {
      if (catalog instanceof SupportsNamespaces namespaces) {
        namespaces.listNamespaces().stream()
            .flatMap(namespace -> catalog.listTables(namespace).stream())
            .filter(TableNameRules.from(settings)::isAdvised)
            .limit(TABLES_TRIED)
            .forEach(scanned::add);
      }
    } catch (ForbiddenException e) {
      return DoctorCheck.warning(
          subject,
          "they may not be listed, which the job does not need",
          "run this again once the log has queries");
    }
    return scanned.isEmpty()
        ? DoctorCheck.warning(
            subject,
            "none to advise was found in the top namespaces",
            "check catalog.name, catalog.warehouse and tables.include")
        : DoctorCheck.ok(subject, "they can be listed");
  }

  private DoctorCheck checkReadable(String subject, LakeCatalog lake, TableIdentifier name) {
    TableRef reference = lake.resolve(name).table();
    List<String> excluded = settings.get(DashboardOptions.EXCLUDED_COLUMNS);
    TableView table = lake.view(reference, new ReadBudget(1, 1, 1, 2, 0, excluded)).orElseThrow();
    // This throws if one of the table's icepilot properties has a bad value.
    AdvisorSettingsResolver.from(settings).of(table.table().name(), table.properties());
    PreparedScans noScans =
        new PreparedScans(List.of(), table.schema(), settings.get(Options.READER));
    TableStatistics stats = table.measure(noScans, ProgressListener.SILENT).stats();
    String finding =
        "its metadata and footers can be read: %s in %s"
            .formatted(
                HumanReadable.count(stats.rows(), "row"),
                HumanReadable.count(stats.files(), "file"));
    if (!excluded.isEmpty()) {
      Stream<String> names = table.excluded().stream().map(table.schema()::findColumnName);
      finding += "; excluded are " + names.filter(Objects::nonNull).sorted().toList();
    }
    return DoctorCheck.ok(subject, finding);
  }

  /** Commits a row to a table of its own, and drops that. */
  private DoctorCheck checkWritable(String subject, Catalog catalog) throws IOException {
    SinkTableClient store = new SinkTableClient(catalog, settings);
    long present = SinkTable.ALL.stream().flatMap(sink -> store.find(sink).stream()).count();
    Namespace namespace = Namespace.of(settings.get(Options.SINK_NAMESPACE));
    boolean isNew =
        catalog instanceof SupportsNamespaces namespaces && !namespaces.namespaceExists(namespace);
    Schema schema = new Schema(Types.NestedField.optional(1, "probe", Types.LongType.get()));
    Sample.Row row = new Sample.Row(0, 0, new Value[] {Value.ofLong(1)});
    try {
      ShadowTable.create(catalog, namespace, schema, Sample.of(0, 1, List.of(1), List.of(row)))
          .close();
    } finally {
      if (isNew) {
        drop((SupportsNamespaces) catalog, namespace);
      }
    }
    return DoctorCheck.ok(
        subject,
        "a table can be created and written there; %s of the %s sink tables exist"
            .formatted(present, SinkTable.ALL.size()));
  }

  private static void drop(SupportsNamespaces catalog, Namespace namespace) {
    try {
      catalog.dropNamespace(namespace);
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(CatalogChecks.class)
          .debug("The namespace stays, and the job would create it anyway", e);
    }
  }
}
