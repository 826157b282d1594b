package dev.icepilot.logs.plan;

import com.google.common.base.Splitter;
import dev.icepilot.api.InputException;
import dev.icepilot.api.options.Options;
import dev.icepilot.api.options.Settings;
import dev.icepilot.api.options.TableSelection;
import dev.icepilot.api.schema.TablePatterns;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * Completes the table names in queries, and says which tables are advised.
 *
 * @param defaultNamespace empty if there is none
 * @param catalogNames the names by which engines know the catalog
 * @param include patterns over {@code namespace.table}, in which {@code *} is any text
 * @param guess judges a name that may be the catalog's, while the user has listed none
 */
public record TableNameRules(
    String defaultNamespace,
    List<String> catalogNames,
    List<String> include,
    List<String> exclude,
    Guess guess)
    implements Serializable {
  /** Whether a catalog that may be ours is taken to be. */
  public interface Guess extends Serializable {
    boolean isOurs(String catalog);
  }

  private enum Trusting implements Guess {
    INSTANCE;

    @Override
    public boolean isOurs(String catalog) {
      return true;
    }
  }

  public TableNameRules(
      String defaultNamespace,
      List<String> catalogNames,
      List<String> include,
      List<String> exclude) {
    this(defaultNamespace, catalogNames, include, exclude, Trusting.INSTANCE);
  }

  public TableNameRules guessingBy(Guess other) {
    return new TableNameRules(defaultNamespace, catalogNames, include, exclude, other);
  }

  private static final Set<String> USUAL_CATALOGS =
      Set.of("iceberg", "spark_catalog", "awsdatacatalog");

  /**
   * Whether an engine's name for a catalog means ours. Until the user has listed the names, any
   * that may be is left to the guess.
   *
   * @param vouched whether the log shows it to be the session's catalog, or an Iceberg one
   */
  public boolean isOurs(String catalog, boolean vouched) {
    boolean named = catalogNames.stream().anyMatch(catalog::equalsIgnoreCase);
    if (catalogNames.size() > 1) {
      return named;
    }
    return (named || vouched || isUsual(catalog)) && guess.isOurs(catalog);
  }

  public static boolean isUsual(String catalog) {
    return USUAL_CATALOGS.contains(catalog.toLowerCase(Locale.ROOT));
  }

  /** Takes these catalogs for ours, which are in lower case, and no other. */
  public TableNameRules within(List<String> catalogs) {
    return new TableNameRules(
        defaultNamespace,
        catalogs,
        include,
        exclude,
        name -> catalogs.contains(name.toLowerCase(Locale.ROOT)));
  }

  /**
   * Advises only these tables. If they share a namespace, it is the default unless there is one.
   */
  public TableNameRules only(List<TableIdentifier> tables) {
    List<String> names = tables.stream().map(TableIdentifier::toString).toList();
    boolean shareNamespace =
        tables.stream().map(TableIdentifier::namespace).distinct().count() == 1;
    return new TableNameRules(
        defaultNamespace.isEmpty() && shareNamespace
            ? tables.get(0).namespace().toString()
            : defaultNamespace,
        catalogNames,
        names,
        exclude.stream()
            .filter(
                pattern -> names.stream().noneMatch(name -> TablePatterns.matches(pattern, name)))
            .toList());
  }

  /** The full name of a table as a query spells it; {@code eventNamespace} may be empty. */
  public TableIdentifier qualify(List<String> parts, String eventNamespace) {
    List<String> full = new ArrayList<>();
    if (parts.size() == 1) {
      String namespace = eventNamespace.isEmpty() ? defaultNamespace : eventNamespace;
      if (namespace.isEmpty()) {
        throw new InputException(
            "table "
                + parts.get(0)
                + " has no namespace; set workload.default-namespace, or \"namespace\" in the event");
      }
      full.addAll(Splitter.on('.').splitToList(namespace));
    }
    full.addAll(parts);
    if (full.size() > 2 && catalogNames.stream().anyMatch(full.get(0)::equalsIgnoreCase)) {
      full.remove(0);
    }
    return TableIdentifier.of(full.toArray(String[]::new));
  }

  public boolean isAdvised(TableIdentifier table) {
    return TablePatterns.matchesAny(include, table.toString()) && !isExcluded(table);
  }

  /** An excluded table is never opened, not even for the keys of a join. */
  public boolean isExcluded(TableIdentifier table) {
    return TablePatterns.matchesAny(exclude, table.toString());
  }

  public static TableNameRules from(Settings settings) {
    TableSelection tables = TableSelection.from(settings);
    return new TableNameRules(
        settings.get(Options.DEFAULT_NAMESPACE),
        plus(settings.get(Options.CATALOG_ALIASES), settings.get(Options.CATALOG_NAME)),
        tables.include(),
        tables.exclude());
  }

  private static List<String> plus(List<String> list, String last) {
    return Stream.concat(list.stream(), Stream.of(last)).toList();
  }
}
