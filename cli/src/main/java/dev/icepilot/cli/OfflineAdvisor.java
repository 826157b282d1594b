package dev.icepilot.cli;

import dev.icepilot.advisor.Advisor;
import dev.icepilot.advisor.Review;
import dev.icepilot.advisor.collect.ReviewInput;
import dev.icepilot.advisor.collect.TableView;
import dev.icepilot.advisor.search.candidate.RankingModel;
import dev.icepilot.advisor.settings.AdvisorSettings;
import dev.icepilot.advisor.settings.AdvisorSettingsResolver;
import dev.icepilot.advisor.workload.Workload;
import dev.icepilot.api.ErrorMessages;
import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.InputException;
import dev.icepilot.api.catalog.TableResolver;
import dev.icepilot.api.message.Message;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.options.DashboardOptions;
import dev.icepilot.api.options.Options;
import dev.icepilot.api.options.Settings;
import dev.icepilot.api.schema.TableRef;
import dev.icepilot.cli.files.DataFileLoader;
import dev.icepilot.cli.files.LogFiles;
import dev.icepilot.cli.files.LogWorkloadLoader;
import dev.icepilot.cli.text.Terminal;
import dev.icepilot.dashboard.HtmlReport;
import dev.icepilot.lake.LakeCatalog;
import dev.icepilot.lake.LooseFilesTable;
import dev.icepilot.lake.inspect.ReadBudget;
import dev.icepilot.logs.plan.TableNameRules;
import dev.icepilot.scoring.PmmlScanTimeModel;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Reviews tables once against query log files, without the job, and prints the recommendations. */
final class OfflineAdvisor {
  private final LogFiles files;
  private final RankingModel model;
  private final @Nullable HtmlReport report;
  private final Consumer<Message> output;
  private final Settings settings;
  private final Terminal terminal;
  private final List<Recommendation> advice = new ArrayList<>();

  /**
   * @param report collects the reviews, if the user asked for a page
   */
  OfflineAdvisor(
      LogFiles files,
      RankingModel model,
      @Nullable HtmlReport report,
      Consumer<Message> output,
      Settings settings,
      Terminal terminal) {
    this.files = files;
    this.model = model;
    this.report = report;
    this.output = output;
    this.settings = settings;
    this.terminal = terminal;
  }

  /** The recommendations so far. */
  List<Recommendation> advice() {
    return advice;
  }

  /**
   * Advises the named tables, or else each table that the log reads, and returns the exit status.
   */
  int adviseTables(TableOption tables) throws IOException {
    int status = 0;
    try (LakeCatalog lake = BaseCommand.connect(settings)) {
      LogWorkloadLoader log = new LogWorkloadLoader(files, settings, terminal);
      List<TableIdentifier> named = tables.resolve(lake, settings);
      Map<TableRef, Workload> workloads =
          named.isEmpty()
              ? log.readAll(lake)
              : log.read(
                  TableNameRules.from(settings).only(named),
                  HumanReadable.anyOf(tables.names().stream()),
                  lake);
      List<TableIdentifier> scanned =
          workloads.keySet().stream().map(TableRef::identifier).toList();
      named.stream()
          .filter(table -> !scanned.contains(table))
          .forEach(table -> terminal.note("no query reads " + table + ", so it gets no advice"));
      for (Map.Entry<TableRef, Workload> entry : workloads.entrySet()) {
        String name = entry.getKey().name();
        try {
          TableView view =
              lake.view(entry.getKey(), ReadBudget.from(settings))
                  .orElseThrow(() -> new IllegalStateException("it has just been dropped"));
          AdvisorSettings tableSettings =
              AdvisorSettingsResolver.from(settings).of(name, view.properties());
          if (tableSettings.policy().enabled() || tables.isGiven()) {
            review(view, entry.getValue(), tableSettings);
          } else {
            terminal.note(
                name + " has opted out (advisor.enabled); --table advises it all the same");
          }
        } catch (RuntimeException e) {
          LoggerFactory.getLogger(OfflineAdvisor.class).debug("Could not advise {}", name, e);
          terminal.note(
              "icepilot: could not advise %s: %s"
                  .formatted(name, terminal.visible(ErrorMessages.describe(e))));
          status = Main.FAILED;
        }
      }
    }
    return status;
  }

  /** Advises on data files that are not yet a table, and returns the exit status. */
  int adviseFiles(Path path, @Nullable String table, @Nullable String dateFormat)
      throws IOException {
    String given =
        table != null
            ? table
            : path.toAbsolutePath().normalize().toFile().getName().replaceFirst("\\..*", "");
    if (!given.matches(TableOption.DOTTED_NAME)) {
      throw new InputException(
          "\"" + given + "\" is not a table's name; give one with --table NAMESPACE.TABLE");
    }
    String configured = settings.get(Options.DEFAULT_NAMESPACE);
    String namespace = configured.isEmpty() ? "default" : configured;
    TableIdentifier id =
        TableIdentifier.parse(given.contains(".") ? given : namespace + "." + given);
    try (LooseFilesTable data = DataFileLoader.load(path, dateFormat, terminal)) {
      TableView view = data.view(id, ReadBudget.from(settings));
      TableResolver resolver =
          named -> {
            if (!named.name().equalsIgnoreCase(id.name())) {
              throw new InputException("only " + id.name() + " is in --data");
            }
            return new TableResolver.Found(view.table(), view.schema());
          };
      // Queries may put the table in any namespace, since it is in none yet.
      TableNameRules names =
          new TableNameRules(namespace, List.of(), List.of("*." + id.name()), List.of());
      String wanted = "a table called " + id.name() + " (--table gives the files another name)";
      Map<TableRef, Workload> workloads =
          new LogWorkloadLoader(files, settings, terminal).read(names, wanted, resolver);
      AdvisorSettings tableSettings =
          AdvisorSettingsResolver.from(settings).of(id.toString(), Map.of());
      review(view, workloads.values().iterator().next(), tableSettings);
    }
    return 0;
  }

  private void review(TableView view, Workload scans, AdvisorSettings tableSettings) {
    int studyValues = report == null ? 0 : settings.get(DashboardOptions.STUDY_VALUES);
    Advisor advisor =
        new Advisor(
            tableSettings.withMinScans(1).with(PmmlScanTimeModel.SHIPPED), model, studyValues);
    ReviewInput.History history = ReviewInput.History.none(files.hasTimes());
    Workload overLog =
        files.timeRange().map(log -> scans.within(log, settings.get(Options.WINDOW))).orElse(scans);
    ReviewInput input =
        new ReviewInput(
            System.currentTimeMillis(), overLog, Optional.empty(), Optional.empty(), history);
    Review review =
        advisor.review(view, input, step -> terminal.report(view.table().name() + ": " + step));
    if (report != null) {
      report.add(review);
    }
    advice.add(review.recommendation());
    output.accept(review.recommendation());
  }
}
