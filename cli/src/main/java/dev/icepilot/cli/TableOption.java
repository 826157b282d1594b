package dev.icepilot.cli;

import com.google.common.base.Splitter;
import dev.icepilot.api.InputException;
import dev.icepilot.api.options.Options;
import dev.icepilot.api.options.Settings;
import dev.icepilot.api.options.TableSelection;
import dev.icepilot.cli.text.Terminal;
import dev.icepilot.lake.LakeCatalog;
import dev.icepilot.lake.catalog.TableListing;
import dev.icepilot.logs.plan.TableNameRules;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.catalog.TableIdentifier;
import picocli.CommandLine.Option;

/** The option {@code --table}, of the commands that otherwise take every included table. */
final class TableOption {
  static final String DOTTED_NAME = "[^.]+(\\.[^.]+)*";

  @Option(
      names = "--table",
      paramLabel = "NS.T",
      description = "Takes this table, even if it is excluded, and no other. It may be repeated.")
  private List<String> names = new ArrayList<>();

  List<String> names() {
    return names;
  }

  boolean isGiven() {
    return !names.isEmpty();
  }

  /**
   * The named tables, as the catalog spells them.
   *
   * @throws InputException if one is missing or cannot be read
   */
  List<TableIdentifier> resolve(LakeCatalog lake, Settings settings) {
    return names.stream()
        .map(name -> lake.resolve(qualify(name, settings)).table().identifier())
        .distinct()
        .toList();
  }

  /**
   * The named tables, or else all included ones, whether or not they can be read.
   *
   * @throws InputException if a named one is missing
   */
  TableListing list(LakeCatalog lake, Settings settings, Terminal terminal) {
    if (isGiven()) {
      return new TableListing(
          names.stream().map(name -> spelling(qualify(name, settings), lake)).distinct().toList(),
          List.of());
    }
    terminal.report("listing the catalog's tables");
    TableListing listing = TableListing.of(lake.catalog(), TableSelection.from(settings));
    listing.problems().forEach(problem -> terminal.note("icepilot: " + problem));
    if (listing.tables().isEmpty()) {
      terminal.note(
          "the catalog shows no included table; check catalog.name, catalog.warehouse, tables.include and tables.exclude");
    }
    return listing;
  }

  private static TableIdentifier spelling(TableIdentifier name, LakeCatalog lake) {
    try {
      return lake.resolve(name).table().identifier();
    } catch (InputException e) {
      // Only the error of a table that is there and cannot be read has a cause.
      if (e.getCause() == null) {
        throw e;
      }
      return name;
    }
  }

  private static TableIdentifier qualify(String name, Settings settings) {
    if (!name.matches(DOTTED_NAME)
        || (!name.contains(".") && settings.get(Options.DEFAULT_NAMESPACE).isEmpty())) {
      throw new InputException(
          "--table \"" + name + "\" is not a full name; write it as NAMESPACE.TABLE");
    }
    return TableNameRules.from(settings).qualify(Splitter.on('.').splitToList(name), "");
  }
}
