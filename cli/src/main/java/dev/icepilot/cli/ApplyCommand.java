package dev.icepilot.cli;

import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.message.Message;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.options.Settings;
import dev.icepilot.cli.files.MessageFileReader;
import dev.icepilot.cli.text.Terminal;
import dev.icepilot.job.rewrite.FlinkFileGroupWriter;
import dev.icepilot.lake.LakeCatalog;
import dev.icepilot.lake.RewriteService;
import java.io.IOException;
import java.util.Collection;
import java.util.function.Consumer;
import org.apache.iceberg.catalog.TableIdentifier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "apply", description = "Rewrites tables as the recommendations in a file say.")
final class ApplyCommand extends BaseCommand {
  @Parameters(
      paramLabel = "FILE",
      description = "The output of \"advise --json\"; - is standard input.")
  private String file = "";

  @Option(names = "--dry-run", description = "Shows the plan, and changes nothing.")
  private boolean dryRun;

  @Option(
      names = "--repartition",
      description =
          "Also changes the partition spec, where the advice offers that. It can break the table's writers.")
  private boolean repartition;

  @Mixin private NotifyOption notify = new NotifyOption();

  @Override
  int run(Settings settings, Terminal terminal) throws IOException {
    Collection<Recommendation> advice = MessageFileReader.recommendations(file);
    Consumer<Message> output = notify.output(settings, terminal);
    int status = 0;
    try (LakeCatalog lake = connect(settings)) {
      // A wrong table is found before any is changed.
      advice.forEach(recommendation -> lake.resolve(TableIdentifier.parse(recommendation.table())));
      RewriteService rewrites =
          new RewriteService(settings, lake, FlinkFileGroupWriter::new, dryRun, terminal);
      for (Recommendation recommendation : advice) {
        CompactionResult result = rewrites.apply(recommendation, repartition);
        output.accept(result);
        if (result.hasChangedTable()) {
          HistoryRecorder.record(result, lake, settings, terminal);
        }
        status = result.status().isSuccess() ? status : Main.FAILED;
      }
    }
    return status;
  }
}
