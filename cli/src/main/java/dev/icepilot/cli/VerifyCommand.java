package dev.icepilot.cli;

import dev.icepilot.core.Causes;
import dev.icepilot.core.layout.Layout;
import dev.icepilot.core.logs.TableNames;
import dev.icepilot.core.message.Envelope;
import dev.icepilot.core.message.Recommendation;
import dev.icepilot.core.message.Verification;
import dev.icepilot.job.EngineTimer;
import dev.icepilot.job.SinkStore;
import dev.icepilot.job.SinkTable;
import dev.icepilot.job.Verifier;
import dev.icepilot.job.config.ConfigFile;
import dev.icepilot.job.config.Settings;
import dev.icepilot.lake.Lake;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "verify",
    description =
        "Builds each shortlisted layout in a shadow table, and measures it beside its prediction.")
final class VerifyCommand extends BaseCommand {
  @Parameters(
      paramLabel = "FILE",
      description = "The output of \"advise --json\"; - is standard input.")
  private String file = "";

  @Option(
      names = "--workload",
      paramLabel = "PATH",
      required = true,
      description = "A query log in any known format, or a folder of them. May be repeated.")
  private List<Path> workload = new ArrayList<>();

  @Option(
      names = "--jdbc",
      paramLabel = "URL",
      description = "Also times the scans on this engine, whose default catalog must be this one.")
  private @Nullable String jdbc;

  @Override
  int run(Map<String, String> options, Terminal terminal) throws Exception {
    Settings settings = new Settings(options);
    LogFiles files = new LogFiles(workload, "--workload");
    Collection<Recommendation> advice = MessageFiles.recommendations(file);
    try (Lake lake = Lake.connect(settings.catalog());
        EngineTimer engine =
            jdbc == null
                ? null
                : new EngineTimer(ConfigFile.expand("--jdbc", jdbc, System.getenv()))) {
      for (Recommendation recommendation : advice) {
        List<Layout> shortlist =
            recommendation.shortlist().stream().map(Recommendation.Alternative::layout).toList();
        if (shortlist.isEmpty()) {
          terminal.note(
              recommendation.table() + " has no layout to verify: " + recommendation.reason());
          continue;
        }
        TableNames names =
            settings
                .tableNames()
                .only(
                    lake.resolve(TableIdentifier.parse(recommendation.table()))
                        .table()
                        .identifier());
        Verifier verifier =
            new Verifier(
                settings,
                lake,
                Workloads.read(files, names, recommendation.table(), settings, lake, terminal),
                terminal);
        Verification found =
            verifier.verify(recommendation.table(), shortlist, Optional.ofNullable(engine));
        terminal.show(found);
        keep(found, new SinkStore(lake.catalog(), settings), terminal);
      }
    }
    return 0;
  }

  /** Where a job has made its sink tables, the dashboard can show the measurements. */
  private static void keep(Verification found, SinkStore store, Terminal terminal) {
    try {
      if (store.find(SinkTable.VERIFICATIONS).isPresent()) {
        store.append(SinkTable.VERIFICATIONS, List.of(Envelope.of(found.table(), found)));
      }
    } catch (RuntimeException e) {
      terminal.note("the dashboard will not show this: " + Causes.describe(e));
    }
  }
}
