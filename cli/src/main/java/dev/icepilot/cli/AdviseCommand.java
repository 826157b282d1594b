package dev.icepilot.cli;

import com.google.common.collect.Iterables;
import dev.icepilot.advisor.explain.CatalogSummary;
import dev.icepilot.advisor.search.candidate.FeatureVector;
import dev.icepilot.advisor.search.candidate.RankingModel;
import dev.icepilot.api.InputException;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.options.DashboardOptions;
import dev.icepilot.api.options.Settings;
import dev.icepilot.cli.files.LogFiles;
import dev.icepilot.cli.files.OutputFile;
import dev.icepilot.cli.text.SummaryFormatter;
import dev.icepilot.cli.text.Terminal;
import dev.icepilot.dashboard.HtmlReport;
import dev.icepilot.scoring.PmmlModel;
import dev.icepilot.training.TableFittedRankingModel;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "advise",
    description =
        "Recommends a layout for each table in a workload, now. Needs no Kafka and no cluster.")
final class AdviseCommand extends BaseCommand {
  @Mixin private WorkloadOption workload = new WorkloadOption();

  @Mixin private TableOption tables = new TableOption();
  @Mixin private NotifyOption notify = new NotifyOption();

  /** What {@code --fail-on} takes. */
  enum FailOn {
    advice
  }

  @Option(
      names = "--fail-on",
      paramLabel = "advice",
      description = "Exits with 3 if a table should be rewritten.")
  private @Nullable FailOn failOn;

  @Option(
      names = "--data",
      paramLabel = "PATH",
      description =
          "Advises on Parquet or CSV files that are not yet a table: a file, or a folder of them. Needs no catalog.")
  private @Nullable Path data;

  @Option(
      names = "--date-format",
      paramLabel = "PATTERN",
      description = "How the CSV files write dates, as in dd/MM/yyyy, if not the ISO way.")
  private @Nullable String dateFormat;

  @Option(
      names = "--train-per-table",
      description =
          "Ranks with a model trained on a few percent of each table's candidates, in place of the shipped one.")
  private boolean perTable;

  @Option(
      names = "--export-model",
      paramLabel = "FILE",
      description =
          "Writes that model as PMML, for model.path. Implies --train-per-table, and needs --table or --data.")
  private @Nullable Path exportModel;

  @Option(
      names = "--html",
      paramLabel = "FILE",
      description = "Also writes the advice and its evidence as one self-contained page.")
  private @Nullable Path html;

  @Override
  int run(Settings settings, Terminal terminal) throws IOException {
    LogFiles files = workload.files();
    if (exportModel != null && tables.names().size() != 1 && data == null) {
      throw new InputException("--export-model writes the model of one table; add --table, once");
    }
    if (data != null && tables.names().size() > 1) {
      throw new InputException("--data holds one table; give --table once");
    }
    OutputFile modelFile =
        exportModel == null ? null : new OutputFile(exportModel, "--export-model");
    OutputFile page = html == null ? null : new OutputFile(html, "--html");
    TableFittedRankingModel trained = new TableFittedRankingModel();
    RankingModel model =
        perTable || modelFile != null ? trained : inBackground(PmmlModel.configuredPmml(settings));
    HtmlReport report = new HtmlReport();
    OfflineAdvisor advisor =
        new OfflineAdvisor(
            files,
            model,
            page == null ? null : report,
            notify.output(settings, terminal),
            settings,
            terminal);
    int status =
        data == null
            ? advisor.adviseTables(tables)
            : advisor.adviseFiles(data, Iterables.getFirst(tables.names(), null), dateFormat);
    if (data == null && tables.names().size() != 1 && !advisor.advice().isEmpty()) {
      CatalogSummary summary =
          CatalogSummary.of(advisor.advice(), files.queries(), files.timeRange());
      SummaryFormatter.of(summary).forEach(terminal::say);
      report.summarize(summary);
    }
    if (page != null && !report.isEmpty()) {
      page.write(report.render(settings.get(DashboardOptions.MASK)));
      terminal.note("wrote " + html);
    }
    if (modelFile != null && status == 0) {
      byte[] pmml = trained.pmml().orElse(null);
      if (pmml == null) {
        throw new InputException(
            "the table has too few candidates to train a model on; leave out --export-model");
      }
      modelFile.write(pmml);
      terminal.note("wrote " + exportModel);
    }
    boolean advises =
        advisor.advice().stream()
            .anyMatch(advice -> advice.action() == Recommendation.Action.REWRITE);
    return status == 0 && failOn != null && advises ? Main.FOUND : status;
  }

  /** The model loads while the tables are read; it is not needed until candidates are ranked. */
  private static RankingModel inBackground(byte[] pmml) {
    CompletableFuture<PmmlModel> model = CompletableFuture.supplyAsync(() -> PmmlModel.load(pmml));
    return new RankingModel() {
      @Override
      public double correction(FeatureVector features) {
        return model.join().correction(features);
      }

      @Override
      public String id() {
        return model.join().id();
      }
    };
  }
}
