package dev.icepilot.lake;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Throwables;
import com.google.common.cache.Cache;
import dev.icepilot.advisor.collect.TableView;
import dev.icepilot.advisor.forecast.JoinedTables;
import dev.icepilot.api.ErrorMessages;
import dev.icepilot.api.InputException;
import dev.icepilot.api.catalog.CatalogUnavailableException;
import dev.icepilot.api.catalog.TableResolver;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.sample.Sample;
import dev.icepilot.api.schema.TableRef;
import dev.icepilot.lake.catalog.CatalogSettings;
import dev.icepilot.lake.catalog.GuardedTableLoader;
import dev.icepilot.lake.catalog.MetadataLoadDiagnoser;
import dev.icepilot.lake.inspect.ReadBudget;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.catalog.ViewCatalog;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.view.SQLViewRepresentation;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds tables in the user's catalog. It opens that on first use, so it outlasts an outage. */
public final class LakeCatalog implements TableResolver, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LakeCatalog.class);
  private static final Duration LOAD_DEADLINE = Duration.ofSeconds(20);
  private static final int TABLES_SUGGESTED = 8;

  private final CatalogSettings settings;
  private final GuardedTableLoader loader;
  private final Cache<TableRef, Sample> joinedSamples = JoinedTableCache.newCache();
  private @Nullable Catalog catalog;

  public LakeCatalog(CatalogSettings settings) {
    this.settings = settings;
    loader =
        new GuardedTableLoader(
            this::catalog,
            this::probe,
            new MetadataLoadDiagnoser(settings)::diagnose,
            LOAD_DEADLINE);
  }

  /**
   * Opens the catalog at once, as a command needs it.
   *
   * @throws InputException if it is misconfigured or does not answer
   */
  public static LakeCatalog connect(CatalogSettings settings) {
    settings.check();
    LakeCatalog lake = new LakeCatalog(settings);
    try {
      lake.probe();
      return lake;
    } catch (RuntimeException | LinkageError e) {
      lake.close();
      String fix =
          Throwables.getCausalChain(e).stream().anyMatch(LakeCatalog::isMissingClass)
              ? "add the jars that it needs to ICEPILOT_CLASSPATH"
              : "check the catalog.* options";
      throw new InputException(
          "cannot open the catalog %s: %s; %s"
              .formatted(settings.name(), ErrorMessages.describe(e), fix),
          e);
    }
  }

  private static boolean isMissingClass(Throwable failure) {
    return failure instanceof LinkageError
        || failure instanceof ReflectiveOperationException
        || String.valueOf(failure.getMessage()).startsWith("No suitable driver");
  }

  public synchronized Catalog catalog() {
    if (catalog == null) {
      catalog = settings.open();
    }
    return catalog;
  }

  /** Engines fold unquoted names to lower case, so that spelling is tried after the given one. */
  @Override
  public Found resolve(TableIdentifier name) {
    Found exact = find(name);
    Found lower = name.equals(name.toLowerCase()) ? exact : find(name.toLowerCase());
    // A catalog that ignores case finds one table under both spellings, and it must have one name.
    if (lower != null && (exact == null || lower.table().uuid().equals(exact.table().uuid()))) {
      return lower;
    }
    if (exact == null) {
      throw new InputException(
          "table %s is not in the catalog %s; %s"
              .formatted(name, settings.name(), hintForMissing(name.namespace())));
    }
    return exact;
  }

  private @Nullable Found find(TableIdentifier name) {
    Table table = loader.load(name).orElse(null);
    if (table == null) {
      return null;
    }
    Schema schema = table.schema();
    return new Found(reference(name, table), schema, Partitioning.of(table.spec(), schema));
  }

  @Override
  public Optional<View> view(TableIdentifier name) {
    try {
      return catalog() instanceof ViewCatalog views
          ? Stream.of(name, name.toLowerCase())
              .filter(views::viewExists)
              .findFirst()
              .map(views::loadView)
              .map(LakeCatalog::definition)
          : Optional.empty();
    } catch (RuntimeException e) {
      LOG.debug("Cannot look for the view {}", name, e);
      if (!(e instanceof UnsupportedOperationException)) {
        // During an outage the query must wait, and not be taken for one on an unknown table.
        checkPresent();
      }
      return Optional.empty();
    }
  }

  private static @Nullable View definition(org.apache.iceberg.view.View view) {
    SQLViewRepresentation text = view.sqlFor("trino");
    if (text == null) {
      return null;
    }
    String namespace = view.currentVersion().defaultNamespace().toString();
    List<String> columns = view.schema().columns().stream().map(Types.NestedField::name).toList();
    return new View(text.sql(), text.dialect().equalsIgnoreCase("spark"), namespace, columns);
  }

  /** The table at its current snapshot; empty if it is gone, or another table now has its name. */
  public Optional<TableView> view(TableRef reference, ReadBudget budget) {
    JoinedTables others =
        new JoinedTableCache((TableRef other) -> table(other), joinedSamples, budget);
    return table(reference).map(table -> new IcebergTableView(reference, table, budget, others));
  }

  /** The table itself; empty if it is gone, or another table now has its name. */
  public Optional<Table> table(TableRef reference) {
    return loader
        .load(reference.identifier())
        .filter(table -> reference(reference.identifier(), table).equals(reference));
  }

  /** Whichever table has the name; empty if none has. */
  public Optional<Table> table(TableIdentifier name) {
    return loader.load(name);
  }

  public static void createNamespace(Catalog catalog, Namespace namespace) {
    if (catalog instanceof SupportsNamespaces namespaces
        && !namespaces.namespaceExists(namespace)) {
      namespaces.createNamespace(namespace);
    }
  }

  /** Throws a {@link CatalogUnavailableException} unless the catalog answers. */
  public void checkPresent() {
    try {
      probe();
    } catch (RuntimeException e) {
      throw new CatalogUnavailableException(
          "the catalog does not answer: " + ErrorMessages.describe(e), e);
    }
  }

  private void probe() {
    try {
      if (catalog() instanceof SupportsNamespaces namespaces) {
        namespaces.listNamespaces();
      }
    } catch (ForbiddenException e) {
      LOG.debug("The catalog is there, but its namespaces may not be listed", e);
    }
  }

  static TableRef reference(TableIdentifier name, Table table) {
    if (!(table instanceof HasTableOperations operations)) {
      throw new InputException(name + " is a metadata table, which has no layout");
    }
    // Early format version 1 tables have no UUID.
    return TableRef.of(
        name,
        Objects.requireNonNullElse(operations.operations().current().uuid(), table.location()));
  }

  private String hintForMissing(Namespace namespace) {
    try {
      List<String> tables =
          catalog().listTables(namespace).stream().map(TableIdentifier::name).sorted().toList();
      if (!tables.isEmpty()) {
        return "the namespace holds "
            + tables.stream().limit(TABLES_SUGGESTED).collect(joining(", "))
            + (tables.size() > TABLES_SUGGESTED ? ", ..." : "");
      }
    } catch (RuntimeException e) {
      LOG.debug("Cannot list the tables of {}", namespace, e);
    }
    return namespace.length() > 1
        ? "if %s is an engine's name for the catalog, add it to workload.catalog-aliases"
            .formatted(namespace.level(0))
        : "check its namespace, and the catalog.* options, catalog.name included";
  }

  @Override
  public synchronized void close() {
    loader.close();
    if (catalog instanceof Closeable closeable) {
      try {
        closeable.close();
      } catch (IOException e) {
        LOG.warn("Cannot close {}", settings, e);
      }
    }
  }
}
