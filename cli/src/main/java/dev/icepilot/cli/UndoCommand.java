package dev.icepilot.cli;

import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.options.Settings;
import dev.icepilot.cli.text.Terminal;
import dev.icepilot.job.rewrite.FlinkFileGroupWriter;
import dev.icepilot.lake.LakeCatalog;
import dev.icepilot.lake.RewriteService;
import dev.icepilot.lake.rewrite.undo.TableUndo;
import java.io.IOException;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "undo",
    description =
        "Restores the partition spec, sort order and properties that a table had before icepilot, and keeps every other writer's commits.")
final class UndoCommand extends BaseCommand {
  @Option(names = "--table", paramLabel = "NS.T", required = true, description = "The table.")
  private String table = "";

  @Option(
      names = "--dry-run",
      description = "Shows what would be restored and rewritten, and changes nothing.")
  private boolean dryRun;

  @Option(
      names = "--spec-id",
      paramLabel = "ID",
      description = "The partition spec to go back to, where the table's metadata no longer tells.")
  private @Nullable Integer specId;

  @Override
  int run(Settings settings, Terminal terminal) throws IOException {
    try (LakeCatalog lake = connect(settings)) {
      CompactionResult result =
          new RewriteService(settings, lake, FlinkFileGroupWriter::new, dryRun, terminal)
              .undo(
                  table,
                  CompactionRequest.newUndoId(),
                  specId == null ? OptionalInt.empty() : OptionalInt.of(specId));
      terminal.show(result);
      if (!dryRun && !TableUndo.foundNothing(result)) {
        HistoryRecorder.record(result, lake, settings, terminal);
      }
      return result.status().isSuccess() ? 0 : Main.FAILED;
    }
  }
}
