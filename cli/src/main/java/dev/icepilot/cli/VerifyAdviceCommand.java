package dev.icepilot.cli;

import dev.icepilot.api.ErrorMessages;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.message.SerializedMessage;
import dev.icepilot.api.message.VerificationResult;
import dev.icepilot.api.options.ConfigFile;
import dev.icepilot.api.options.Settings;
import dev.icepilot.cli.files.LogWorkloadLoader;
import dev.icepilot.cli.files.MessageFileReader;
import dev.icepilot.cli.text.Terminal;
import dev.icepilot.job.rewrite.FlinkFileGroupWriter;
import dev.icepilot.lake.LakeCatalog;
import dev.icepilot.lake.sink.SinkTable;
import dev.icepilot.lake.sink.SinkTableClient;
import dev.icepilot.lake.verify.JdbcQueryTimer;
import dev.icepilot.lake.verify.ShadowTableBenchmark;
import dev.icepilot.logs.plan.TableNameRules;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "verify",
    description =
        "Builds each shortlisted layout in a shadow table, and measures it beside its prediction.")
final class VerifyAdviceCommand extends BaseCommand {
  @Parameters(
      paramLabel = "FILE",
      description = "The output of \"advise --json\"; - is standard input.")
  private String file = "";

  @Mixin private WorkloadOption workload = new WorkloadOption();

  @Option(
      names = "--jdbc",
      paramLabel = "URL",
      description = "Also times the scans on this engine, whose default catalog must be this one.")
  private @Nullable String jdbc;

  @Override
  int run(Settings settings, Terminal terminal) throws Exception {
    var log = new LogWorkloadLoader(workload.files(), settings, terminal);
    Collection<Recommendation> advice = MessageFileReader.recommendations(file);
    try (LakeCatalog lake = connect(settings);
        JdbcQueryTimer engine =
            jdbc == null
                ? null
                : new JdbcQueryTimer(ConfigFile.expand("--jdbc", jdbc, System.getenv()))) {
      for (Recommendation recommendation : advice) {
        String name = recommendation.table();
        List<Layout> shortlist =
            recommendation.shortlist().stream().map(Recommendation.Alternative::layout).toList();
        if (shortlist.isEmpty()) {
          terminal.note(name + " has no layout to verify: " + recommendation.reason());
          continue;
        }
        TableIdentifier table = lake.resolve(TableIdentifier.parse(name)).table().identifier();
        var workloads = log.read(TableNameRules.from(settings).only(List.of(table)), name, lake);
        VerificationResult found =
            new ShadowTableBenchmark(settings, lake, FlinkFileGroupWriter::new, workloads, terminal)
                .verify(name, shortlist, Optional.ofNullable(engine));
        terminal.show(found);
        saveForDashboard(found, new SinkTableClient(lake.catalog(), settings), terminal);
      }
    }
    return 0;
  }

  /** Appends the result to its sink table, if a job has created that table. */
  private static void saveForDashboard(
      VerificationResult found, SinkTableClient store, Terminal terminal) {
    try {
      if (store.find(SinkTable.VERIFICATIONS).isPresent()) {
        store.append(SinkTable.VERIFICATIONS, List.of(SerializedMessage.of(found.table(), found)));
      }
    } catch (RuntimeException e) {
      terminal.note("the dashboard will not show this: " + ErrorMessages.describe(e));
    }
  }
}
