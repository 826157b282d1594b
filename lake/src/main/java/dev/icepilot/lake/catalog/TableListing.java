package dev.icepilot.lake.catalog;

import dev.icepilot.api.ErrorMessages;
import dev.icepilot.api.options.TableSelection;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * The selected tables of a catalog, in all its namespaces.
 *
 * @param tables sorted by name
 * @param problems a sentence for each namespace that could not be listed
 */
public record TableListing(List<TableIdentifier> tables, List<String> problems) {
  public static TableListing of(Catalog catalog, TableSelection selection) {
    Set<TableIdentifier> tables = new TreeSet<>(Comparator.comparing(TableIdentifier::toString));
    List<String> problems = new ArrayList<>();
    // A REST server that has no nested namespaces may answer with its top-level ones again.
    Set<Namespace> seen = new HashSet<>();
    Deque<Namespace> open = new ArrayDeque<>(List.of(Namespace.empty()));
    while (!open.isEmpty()) {
      Namespace namespace = open.remove();
      try {
        if (!namespace.isEmpty()) {
          catalog.listTables(namespace).stream()
              .filter(table -> selection.includes(table.toString()))
              .forEach(tables::add);
        }
        for (Namespace inner : ((SupportsNamespaces) catalog).listNamespaces(namespace)) {
          if (selection.mayInclude(inner.toString()) && seen.add(inner)) {
            open.add(inner);
          }
        }
      } catch (RuntimeException e) {
        String what =
            namespace.isEmpty() ? "the catalog's namespaces" : "the namespace " + namespace;
        problems.add("cannot list " + what + ": " + ErrorMessages.describe(e));
      }
    }
    return new TableListing(List.copyOf(tables), problems);
  }
}
