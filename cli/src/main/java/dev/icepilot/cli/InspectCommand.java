package dev.icepilot.cli;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import dev.icepilot.api.ErrorMessages;
import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.InputException;
import dev.icepilot.api.message.TableHealth;
import dev.icepilot.api.options.Settings;
import dev.icepilot.api.options.TableOptionOverrides;
import dev.icepilot.cli.text.Terminal;
import dev.icepilot.lake.ConfiguredTable;
import dev.icepilot.lake.LakeCatalog;
import dev.icepilot.lake.catalog.TableListing;
import dev.icepilot.lake.files.ParallelReads;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "inspect",
    description =
        "Says what is wrong with each table of a catalog, the worst first. It reads only metadata, and needs no query log.")
final class InspectCommand extends BaseCommand {
  private static final String ANY_FINDING = "findings";

  /** A table's inspection mostly waits for the catalog and the storage. */
  private static final int THREADS = 8;

  /** What {@code --fail-on} takes. */
  static final class FailOnValues implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return Stream.concat(
              Stream.of(ANY_FINDING),
              Arrays.stream(TableHealth.Code.values()).map(TableHealth.Code::label))
          .iterator();
    }
  }

  @Mixin private TableOption tables = new TableOption();

  @Option(
      names = "--fail-on",
      paramLabel = "CODE",
      split = ",",
      completionCandidates = FailOnValues.class,
      description = "Exits with 3 if a table has such a finding: ${COMPLETION-CANDIDATES}.")
  private List<String> failOn = new ArrayList<>();

  @Override
  int run(Settings settings, Terminal terminal) {
    List<String> known = Lists.newArrayList(new FailOnValues());
    for (String code : failOn) {
      if (!known.contains(code)) {
        throw new InputException(
            "--fail-on is \"%s\"; expected %s"
                .formatted(code, HumanReadable.anyOf(known.stream())));
      }
    }
    try (LakeCatalog lake = connect(settings)) {
      TableListing listing = tables.list(lake, settings, terminal);
      TableOptionOverrides options = settings.tableOverrides();
      List<TableHealth> all =
          ParallelReads.map(
                  listing.tables(),
                  THREADS,
                  name -> inspect(name, lake, options, terminal),
                  "inspecting table",
                  terminal)
              .stream()
              .flatMap(Optional::stream)
              .sorted(TableHealth.WORST_FIRST)
              .toList();
      List<TableHealth> unhealthy =
          all.stream().filter(health -> !health.findings().isEmpty()).toList();
      (terminal.isJson() || tables.isGiven() ? all : unhealthy).forEach(terminal::show);
      terminal.say(summary(all, unhealthy));
      if (!listing.problems().isEmpty()
          || all.stream().anyMatch(health -> health.has(TableHealth.Code.UNREADABLE))) {
        return Main.FAILED;
      }
      return unhealthy.stream()
              .flatMap(health -> health.findings().stream())
              .anyMatch(
                  finding ->
                      failOn.contains(ANY_FINDING) || failOn.contains(finding.code().label()))
          ? Main.FOUND
          : 0;
    }
  }

  /** Empty for a table that has just been dropped, or has opted out. */
  private Optional<TableHealth> inspect(
      TableIdentifier name, LakeCatalog lake, TableOptionOverrides options, Terminal terminal) {
    try {
      return ConfiguredTable.load(lake, name, options)
          .filter(table -> table.isEnabled() || tables.isGiven())
          .map(table -> table.inspect().health(Instant.now()));
    } catch (RuntimeException | LinkageError e) {
      LoggerFactory.getLogger(InspectCommand.class).debug("Could not inspect {}", name, e);
      return Optional.of(
          TableHealth.unreadable(
              Instant.now(), name.toString(), terminal.visible(ErrorMessages.describe(e))));
    }
  }

  private static String summary(List<TableHealth> all, List<TableHealth> unhealthy) {
    String inspected = "inspected " + HumanReadable.count(all.size(), "table");
    if (unhealthy.isEmpty()) {
      return inspected + ", and found nothing wrong";
    }
    Multiset<TableHealth.Code> codes = EnumMultiset.create(TableHealth.Code.class);
    unhealthy.forEach(health -> health.findings().forEach(finding -> codes.add(finding.code())));
    return String.format(
        Locale.ROOT,
        "%s, and found something wrong with %,d: %s",
        inspected,
        unhealthy.size(),
        codes.elementSet().stream()
            .map(code -> code.label() + " " + codes.count(code))
            .collect(joining(", ")));
  }
}
