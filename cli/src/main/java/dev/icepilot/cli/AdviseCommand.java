package dev.icepilot.cli;

import com.google.common.base.Splitter;
import dev.icepilot.core.Causes;
import dev.icepilot.core.InputException;
import dev.icepilot.core.decide.Advisor;
import dev.icepilot.core.decide.TableView;
import dev.icepilot.core.logs.TableNames;
import dev.icepilot.core.workload.TableRef;
import dev.icepilot.core.workload.Workload;
import dev.icepilot.job.config.Options;
import dev.icepilot.job.config.Settings;
import dev.icepilot.lake.Lake;
import dev.icepilot.scoring.PmmlModel;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "advise",
    description =
        "Recommends a layout for each table in a workload, now. Needs no Kafka and no cluster.")
final class AdviseCommand extends BaseCommand {
  @Option(
      names = "--workload",
      paramLabel = "PATH",
      required = true,
      description = "A file of JSON events or of SQL, or a folder of them. May be repeated.")
  private List<Path> workload = new ArrayList<>();

  @Option(
      names = "--table",
      paramLabel = "NS.T",
      description =
          "Advises this table only. Its namespace is the default one, unless another is set.")
  private @Nullable String table;

  @Override
  int run(Map<String, String> options, Terminal terminal) throws IOException {
    Settings settings = new Settings(options);
    LogFiles files = new LogFiles(workload, "--workload");
    byte[] pmml = settings.model();
    // The model loads while the tables are read; it is not needed until candidates are ranked.
    CompletableFuture<PmmlModel> model = CompletableFuture.supplyAsync(() -> PmmlModel.load(pmml));
    Advisor advisor =
        new Advisor(
            settings.advisor().withMinScans(1), features -> model.join().correction(features));
    int status = 0;
    try (Lake lake = Lake.connect(settings.catalog())) {
      TableNames names =
          table == null
              ? settings.tableNames()
              : settings.tableNames().only(find(table, settings, lake));
      for (Map.Entry<TableRef, Workload> entry :
          Workloads.read(
                  files,
                  names,
                  table == null ? "an advised table" : table,
                  settings,
                  lake,
                  terminal)
              .entrySet()) {
        String name = entry.getKey().name();
        try {
          TableView view =
              lake.view(entry.getKey(), settings.budget())
                  .orElseThrow(() -> new IllegalStateException("it has just been dropped"));
          Advisor.Input input =
              new Advisor.Input(
                  System.currentTimeMillis(), entry.getValue(), Optional.empty(), Optional.empty());
          terminal.show(
              advisor
                  .review(view, input, step -> terminal.report(name + ": " + step))
                  .recommendation());
        } catch (RuntimeException e) {
          LoggerFactory.getLogger(AdviseCommand.class).debug("Could not advise {}", name, e);
          terminal.note("icepilot: could not advise " + name + ": " + Causes.describe(e));
          status = Main.FAILED;
        }
      }
    }
    return status;
  }

  private static TableIdentifier find(String table, Settings settings, Lake lake) {
    if (!table.matches("[^.]+(\\.[^.]+)*")
        || (!table.contains(".") && settings.get(Options.DEFAULT_NAMESPACE).isEmpty())) {
      throw new InputException(
          "--table \"" + table + "\" is not a full name; write it as NAMESPACE.TABLE");
    }
    return lake.resolve(settings.tableNames().qualify(Splitter.on('.').splitToList(table), ""))
        .table()
        .identifier();
  }
}
