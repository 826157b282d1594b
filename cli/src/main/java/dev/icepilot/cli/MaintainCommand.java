package dev.icepilot.cli;

import dev.icepilot.api.ErrorMessages;
import dev.icepilot.api.FailureKind;
import dev.icepilot.api.InputException;
import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.message.Message;
import dev.icepilot.api.options.Settings;
import dev.icepilot.cli.text.Terminal;
import dev.icepilot.job.rewrite.FlinkFileGroupWriter;
import dev.icepilot.lake.ConfiguredTable;
import dev.icepilot.lake.LakeCatalog;
import dev.icepilot.lake.RewriteService;
import dev.icepilot.lake.catalog.TableListing;
import dev.icepilot.lake.metadata.TableConsent;
import java.time.Instant;
import java.util.function.Consumer;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "maintain",
    description =
        "Merges each table's small files and manifests in the order that it has, removes dead delete files, and reports orphan files.")
final class MaintainCommand extends BaseCommand {
  @Mixin private TableOption tables = new TableOption();
  @Mixin private NotifyOption notify = new NotifyOption();

  @Option(names = "--dry-run", description = "Shows what would be done, and changes nothing.")
  private boolean dryRun;

  @Option(
      names = "--expire-snapshots",
      description =
          "Also expires the snapshots that are past a table's retention, and deletes their files. That cannot be undone.")
  private boolean expires;

  @Option(
      names = "--rewrite-all",
      description =
          "Rewrites every file, so that each partition is sorted as a whole and has today's column bounds. It needs --table.")
  private boolean rewritesAll;

  @Override
  int run(Settings settings, Terminal terminal) {
    if (rewritesAll && !tables.isGiven()) {
      throw new InputException(
          "--rewrite-all would rewrite the whole catalog; name the tables with --table");
    }
    Consumer<Message> output = notify.output(settings, terminal);
    try (LakeCatalog lake = connect(settings)) {
      TableListing listing = tables.list(lake, settings, terminal);
      RewriteService service =
          new RewriteService(settings, lake, FlinkFileGroupWriter::new, dryRun, terminal);
      int status = listing.problems().isEmpty() ? 0 : Main.FAILED;
      for (TableIdentifier name : listing.tables()) {
        terminal.report("maintaining " + name);
        CompactionResult result = maintain(name, service, terminal);
        if (result != null) {
          output.accept(result);
          // Giving way to a writer is routine, and the next run tries again.
          status =
              result.status().isSuccess() || result.status() == CompactionResult.Status.SKIPPED
                  ? status
                  : Main.FAILED;
          if (result.status() == CompactionResult.Status.PAUSED) {
            break;
          }
        }
      }
      return status;
    }
  }

  /** Null for a table that has just been dropped, or that has opted out and was not named. */
  private @Nullable CompactionResult maintain(
      TableIdentifier name, RewriteService service, Terminal terminal) {
    try {
      ConfiguredTable target =
          ConfiguredTable.load(service.lake(), name, service.settings().tableOverrides())
              .orElse(null);
      if (target == null) {
        return null;
      }
      if (!tables.isGiven()
          && !(target.isEnabled() && TableConsent.toCompact(target.table()).orElse(true))) {
        terminal.note(name + " has opted out");
        return null;
      }
      return service.maintain(target, rewritesAll, expires);
    } catch (RuntimeException | LinkageError e) {
      LoggerFactory.getLogger(MaintainCommand.class).debug("Could not maintain {}", name, e);
      return CompactionResult.untouched(
              Instant.now(),
              name.toString(),
              CompactionRequest.newMaintenanceId(),
              CompactionResult.Status.FAILED,
              "",
              "",
              null)
          .failedBy(FailureKind.of(e), ErrorMessages.describe(e));
    }
  }
}
