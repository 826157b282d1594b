package dev.icepilot.cli;

import dev.icepilot.advisor.collect.TableView;
import dev.icepilot.advisor.export.ExportPlatform;
import dev.icepilot.advisor.export.ExportRestrictions;
import dev.icepilot.api.message.ExportedScript;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.options.Settings;
import dev.icepilot.api.schema.TableRef;
import dev.icepilot.cli.files.MessageFileReader;
import dev.icepilot.cli.text.Terminal;
import dev.icepilot.lake.LakeCatalog;
import dev.icepilot.lake.catalog.CatalogSettings;
import dev.icepilot.lake.inspect.ReadBudget;
import dev.icepilot.lake.metadata.TableConsent;
import dev.icepilot.lake.rewrite.guard.RepartitionGuard;
import java.io.IOException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "export",
    description =
        "Prints the recommendations in a file as another platform's statements or settings.")
final class ExportCommand extends BaseCommand {
  @Parameters(
      paramLabel = "FILE",
      description = "The output of \"advise --json\"; - is standard input.")
  private String file = "";

  @Option(
      names = "--to",
      paramLabel = "PLATFORM",
      required = true,
      completionCandidates = Platforms.class,
      description = "One of ${COMPLETION-CANDIDATES}.")
  private ExportPlatform platform = ExportPlatform.SPARK;

  @Option(
      names = "--catalog",
      paramLabel = "NAME",
      description = "The engine's name for the catalog (default: the session's).")
  private String catalog = "";

  @Option(
      names = "--repartition",
      description =
          "Takes the advice's offer of another partition spec. With a catalog configured, the table is checked first.")
  private boolean repartition;

  @Override
  int run(Settings settings, Terminal terminal) throws IOException {
    int status = 0;
    for (Recommendation advice : MessageFileReader.recommendations(file)) {
      ExportRestrictions guard = guard(advice, settings);
      ExportedScript export =
          repartition
              ? platform.exportRepartition(advice, catalog, guard)
              : platform.export(advice, catalog, guard);
      terminal.show(export);
      ExportPlatform.substitution(export, advice)
          .ifPresent(warning -> terminal.note("icepilot: " + advice.table() + ": " + warning));
      status = ExportPlatform.isRefusal(export) ? Main.FAILED : status;
    }
    return status;
  }

  /** Reads the table again, since its jobs and properties may have changed since the advice. */
  private ExportRestrictions guard(Recommendation advice, Settings settings) {
    if (advice.newTable() != null || CatalogSettings.from(settings).properties().isEmpty()) {
      return ExportRestrictions.of(advice);
    }
    try (LakeCatalog lake = connect(settings)) {
      TableRef name = lake.resolve(TableIdentifier.parse(advice.table())).table();
      Table table = lake.table(name).orElse(null);
      TableView view = lake.view(name, ReadBudget.from(settings)).orElse(null);
      if (table == null || view == null) {
        return ExportRestrictions.of(advice);
      }
      List<String> specDependents = Objects.requireNonNullElse(advice.specDependents(), List.of());
      return new ExportRestrictions(
          view.keptApart(),
          TableConsent.toCompact(table).orElse(true)
              ? null
              : TableConsent.optedOut(table, TableConsent.COMPACT),
          repartition ? RepartitionGuard.obstacle(table, specDependents).orElse(null) : null);
    }
  }

  static final class Platforms implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return Arrays.stream(ExportPlatform.values()).map(ExportPlatform::label).iterator();
    }
  }
}
