package dev.icepilot.logs.plan;

import com.google.common.base.Splitter;
import dev.icepilot.api.InputException;
import dev.icepilot.api.catalog.TableResolver;
import dev.icepilot.logs.entry.LogEntry;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.catalog.TableIdentifier;

/** Finds the tables and views that one query names, and collects what is wrong with them. */
public final class QueryTableResolver {
  /** What a name stands for. */
  public sealed interface Source {}

  /** A table of the catalog. One that is not advised still filters those that it is joined to. */
  public record CatalogTable(TableResolver.Found found, boolean advised) implements Source {}

  /**
   * A view, of the catalog or of the log.
   *
   * @param sees which of the log's temporary views its SQL may name
   */
  public record VisibleView(TableResolver.View view, TemporaryView sees) implements Source {
    VisibleView(TableResolver.View view) {
      this(view, SEES_NONE);
    }
  }

  public static final TemporaryView SEES_ALL = new TemporaryView(0, Long.MAX_VALUE);
  private static final TemporaryView SEES_NONE = new TemporaryView(0, 0);

  private final TableNameRules names;
  private final TableResolver resolver;
  private final LogEntry.Context context;
  private final Map<TableIdentifier, Optional<Source>> resolved = new HashMap<>();
  private final Map<TableIdentifier, Boolean> isAdvised = new HashMap<>();
  private final Set<UnknownTable> unknownTables = new LinkedHashSet<>();

  public QueryTableResolver(
      TableNameRules names, TableResolver resolver, LogEntry.Context context) {
    this.names = names;
    this.resolver = resolver;
    this.context = context;
  }

  /** Resolves a table or view name as SQL writes it. */
  public Optional<Source> find(List<String> parts, String namespace, TemporaryView within) {
    Optional<Source> view = findLoggedView(parts, namespace, within);
    if (view.isPresent()) {
      return view;
    }
    if (isInOtherCatalog(parts)) {
      return Optional.empty();
    }
    try {
      boolean prefixed =
          parts.size() > 2
              && names.isOurs(parts.get(0), parts.get(0).equalsIgnoreCase(context.catalog()));
      return find(names.qualify(prefixed ? parts.subList(1, parts.size()) : parts, namespace));
    } catch (InputException e) {
      unknownTables.add(
          new UnknownTable(String.join(".", parts), UnknownTable.Cause.NO_NAMESPACE, e));
      return Optional.empty();
    }
  }

  /**
   * The table that a statement may be writing to. Until the user has listed the catalog's names,
   * any may be ours.
   *
   * @throws InputException if the name has no namespace
   */
  public Optional<CatalogTable> findWritten(List<String> parts, String namespace) {
    if (isInOtherCatalog(parts)) {
      return Optional.empty();
    }
    String full = names.qualify(parts, namespace).toString();
    if (find(parts, namespace, SEES_ALL).orElse(null) instanceof CatalogTable table) {
      return Optional.of(table);
    }
    return findInPlan(full);
  }

  /** A name without a catalog resolves in the session's, which may not be ours. */
  private boolean isInOtherCatalog(List<String> parts) {
    return parts.size() < 3
        && !context.catalog().isEmpty()
        && !names.isOurs(context.catalog(), true);
  }

  /** Resolves the name that an engine's plan gives an Iceberg table. */
  public Optional<CatalogTable> findInPlan(String dotted) {
    List<String> parts = Splitter.on('.').omitEmptyStrings().splitToList(dotted);
    boolean prefixed = parts.size() > 2;
    if (parts.size() < 2 || (prefixed && !names.isOurs(parts.get(0), true))) {
      return Optional.empty();
    }
    return find(TableIdentifier.of(
            parts.subList(prefixed ? 1 : 0, parts.size()).toArray(String[]::new)))
        .filter(CatalogTable.class::isInstance)
        .map(CatalogTable.class::cast);
  }

  /** Notes a table whose name is computed. */
  public void noteUnnamed() {
    unknownTables.add(
        new UnknownTable(
            "",
            UnknownTable.Cause.NO_NAMESPACE,
            "an expression names a table; log the statement with the name, or with its plan"));
  }

  public List<UnknownTable> unknownTables() {
    return List.copyOf(unknownTables);
  }

  /** Whether every name still resolves as before, so that a cached template is still valid. */
  public boolean isCurrent() {
    for (Map.Entry<TableIdentifier, Optional<Source>> entry : resolved.entrySet()) {
      Optional<Source> now = lookUp(entry.getKey());
      boolean same =
          now.equals(entry.getValue())
              || (now.orElse(null) instanceof CatalogTable one
                  && entry.getValue().orElse(null) instanceof CatalogTable other
                  && one.found.table().equals(other.found.table())
                  && one.found.schema().sameSchema(other.found.schema())
                  && one.found.spec().equals(other.found.spec()));
      if (!same) {
        return false;
      }
      entry.setValue(now);
    }
    return true;
  }

  /** A temporary view answers only to a bare name, and before any other. */
  private Optional<Source> findLoggedView(
      List<String> parts, String namespace, TemporaryView within) {
    Map<String, TableResolver.View> views = context.views();
    String name = "." + parts.get(parts.size() - 1).toLowerCase(Locale.ROOT);
    for (Map.Entry<String, TableResolver.View> view : views.entrySet()) {
      String key = view.getKey();
      if (parts.size() == 1 && key.endsWith(name)) {
        TemporaryView temporary =
            TemporaryView.of(key.substring(0, key.length() - name.length())).orElse(null);
        if (temporary != null && within.sees(temporary)) {
          return Optional.of(new VisibleView(view.getValue(), temporary));
        }
      }
    }
    String home =
        parts.size() > 1
            ? parts.get(parts.size() - 2)
            : namespace.isEmpty() ? names.defaultNamespace() : namespace;
    boolean unnamed = home.equalsIgnoreCase(names.defaultNamespace()) && views.containsKey(name);
    return Optional.ofNullable(views.get(unnamed ? name : home.toLowerCase(Locale.ROOT) + name))
        .map(
            view ->
                new VisibleView(view, home.equalsIgnoreCase("global_temp") ? SEES_ALL : SEES_NONE));
  }

  private Optional<Source> find(TableIdentifier name) {
    return resolved.computeIfAbsent(name, this::lookUp);
  }

  private Optional<Source> lookUp(TableIdentifier name) {
    Boolean advised =
        isAdvised.computeIfAbsent(
            name, unused -> names.isExcluded(name) ? null : names.isAdvised(name));
    if (advised == null) {
      return Optional.empty();
    }
    try {
      return Optional.of(new CatalogTable(resolver.resolve(name), advised));
    } catch (InputException e) {
      TableIdentifier owner = SpecialTableNames.ownerOf(name);
      if (owner != null && isTable(owner)) {
        return SpecialTableNames.readsRows(name) ? lookUp(owner) : Optional.empty();
      }
      Optional<Source> view = resolver.view(name).map(VisibleView::new);
      if (view.isEmpty() && advised && !SpecialTableNames.isOutsideCatalog(name)) {
        UnknownTable.Cause cause =
            e.getCause() == null
                ? UnknownTable.Cause.NOT_IN_CATALOG
                : UnknownTable.Cause.UNREADABLE;
        unknownTables.add(new UnknownTable(name.toString(), cause, e));
      }
      return view;
    }
  }

  private boolean isTable(TableIdentifier name) {
    try {
      return names.isExcluded(name) || resolver.resolve(name).table() != null;
    } catch (InputException e) {
      return false;
    }
  }
}
