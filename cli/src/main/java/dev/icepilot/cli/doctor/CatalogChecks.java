package dev.icepilot.cli.doctor;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import dev.icepilot.core.Amounts;
import dev.icepilot.core.Progress;
import dev.icepilot.core.cost.ScanSet;
import dev.icepilot.core.cost.TableFacts;
import dev.icepilot.core.decide.TableView;
import dev.icepilot.core.logs.LogEntry;
import dev.icepilot.core.logs.ScanExtractor;
import dev.icepilot.core.message.Check;
import dev.icepilot.core.message.DeadLetter;
import dev.icepilot.core.message.Masking;
import dev.icepilot.core.sample.Sample;
import dev.icepilot.core.value.Value;
import dev.icepilot.job.SinkStore;
import dev.icepilot.job.SinkTable;
import dev.icepilot.job.config.DashboardOptions;
import dev.icepilot.job.config.Options;
import dev.icepilot.job.config.Settings;
import dev.icepilot.lake.CachingResolver;
import dev.icepilot.lake.Lake;
import dev.icepilot.lake.ReadBudget;
import dev.icepilot.lake.ShadowTable;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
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

/** The catalog, the tables that the log reads, and the namespace of the sink tables. */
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
              Lake.connect(settings.catalog()).close();
              return Check.ok(subject, "it answers");
            });
    if (!connected) {
      return;
    }
    try (Lake lake = new Lake(settings.catalog())) {
      if (!log.isEmpty()) {
        doctor.check(
            "query log", "check the catalog", subject -> understanding(subject, lake, log));
      }
      if (scanned.isEmpty()) {
        doctor.check(
            "tables",
            "grant the right to list namespaces and tables",
            subject -> listed(subject, lake.catalog()));
      }
      scanned.stream()
          .limit(TABLES_TRIED)
          .forEach(
              table ->
                  doctor.check(
                      "table " + table,
                      "grant read access to its files, and check the catalog.* options for its storage",
                      subject -> readable(subject, lake, table)));
      if (settings.get(Options.SINK_TABLES)) {
        doctor.check(
            "sink namespace " + settings.get(Options.SINK_NAMESPACE),
            "grant the right to create and write tables there, or set sink.namespace or sink.tables=false",
            subject -> writable(subject, lake.catalog()));
      }
    }
  }

  private Check understanding(String subject, Lake lake, List<LogEntry> log) {
    ScanExtractor extractor = new ScanExtractor(settings.extraction(), new CachingResolver(lake));
    List<ScanExtractor.Result> results = log.stream().map(extractor::extract).toList();
    results.forEach(
        result -> result.schemas().keySet().forEach(table -> scanned.add(table.identifier())));
    Multiset<String> reasons =
        HashMultiset.create(
            results.stream()
                .flatMap(result -> result.deadLetter().stream())
                .map(DeadLetter::reason)
                .toList());
    String counts =
        "of the last "
            + Amounts.count(log.size(), "record")
            + ", "
            + results.stream().filter(result -> !result.scans().isEmpty()).count()
            + " gave scans and "
            + reasons.size()
            + " dead letters";
    if (!scanned.isEmpty() && 10 * reasons.size() <= log.size()) {
      return Check.ok(subject, counts);
    }
    return Multisets.copyHighestCountFirst(reasons).stream()
        .findFirst()
        .map(
            reason ->
                Check.warning(
                    subject,
                    counts
                        + ", most often: "
                        + (settings.get(DashboardOptions.MASK) ? Masking.inWords(reason) : reason),
                    "run \"icepilot scans\" on such a query"))
        .orElse(
            Check.warning(
                subject,
                counts,
                "check tables.include, tables.exclude and workload.catalog-aliases"));
  }

  private Check listed(String subject, Catalog catalog) {
    try {
      if (catalog instanceof SupportsNamespaces namespaces) {
        namespaces.listNamespaces().stream()
            .flatMap(namespace -> catalog.listTables(namespace).stream())
            .filter(settings.tableNames()::isAdvised)
            .limit(TABLES_TRIED)
            .forEach(scanned::add);
      }
    } catch (ForbiddenException e) {
      return Check.warning(
          subject,
          "they may not be listed, which the job does not need",
          "run this again once the log has queries");
    }
    return scanned.isEmpty()
        ? Check.warning(
            subject,
            "none to advise was found in the top namespaces",
            "check catalog.name, catalog.warehouse and tables.include")
        : Check.ok(subject, "they can be listed");
  }

  private Check readable(String subject, Lake lake, TableIdentifier name) {
    TableView table =
        lake.view(
                lake.resolve(name).table(),
                new ReadBudget(1, 1, 1, 2, 0, settings.get(DashboardOptions.EXCLUDED_COLUMNS)))
            .orElseThrow();
    settings.tables().of(table.table().name(), table.properties());
    TableFacts facts =
        table
            .measure(
                new ScanSet(List.of(), table.schema(), settings.get(Options.READER)),
                Progress.SILENT)
            .facts();
    return Check.ok(
        subject,
        "its metadata and footers can be read: "
            + Amounts.count(facts.rows(), "row")
            + " in "
            + Amounts.count(facts.files(), "file")
            + (settings.get(DashboardOptions.EXCLUDED_COLUMNS).isEmpty()
                ? ""
                : "; excluded are "
                    + table.excluded().stream()
                        .flatMap(id -> Stream.ofNullable(table.schema().findColumnName(id)))
                        .sorted()
                        .toList()));
  }

  /** Commits a row to a table of its own, and drops that. */
  private Check writable(String subject, Catalog catalog) throws IOException {
    SinkStore store = new SinkStore(catalog, settings);
    long present = SinkTable.ALL.stream().flatMap(sink -> store.find(sink).stream()).count();
    Namespace namespace = Namespace.of(settings.get(Options.SINK_NAMESPACE));
    boolean isNew =
        catalog instanceof SupportsNamespaces namespaces && !namespaces.namespaceExists(namespace);
    try {
      ShadowTable.create(
              catalog,
              namespace,
              new Schema(Types.NestedField.optional(1, "probe", Types.LongType.get())),
              Sample.of(
                  0, 1, List.of(1), List.of(new Sample.Row(0, 0, new Value[] {Value.ofLong(1)}))))
          .close();
    } finally {
      if (isNew) {
        drop((SupportsNamespaces) catalog, namespace);
      }
    }
    return Check.ok(
        subject,
        "a table can be created and written there; "
            + present
            + " of the "
            + SinkTable.ALL.size()
            + " sink tables exist");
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
