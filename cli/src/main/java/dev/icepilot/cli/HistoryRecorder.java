package dev.icepilot.cli;

import dev.icepilot.api.ErrorMessages;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.message.MessageMasking;
import dev.icepilot.api.message.SerializedMessage;
import dev.icepilot.api.options.DashboardOptions;
import dev.icepilot.api.options.Options;
import dev.icepilot.api.options.Settings;
import dev.icepilot.cli.text.Terminal;
import dev.icepilot.lake.LakeCatalog;
import dev.icepilot.lake.sink.SinkTable;
import dev.icepilot.lake.sink.SinkTableClient;
import java.util.List;

/** Enters what a command has done to a table in the history that the job keeps, if there is one. */
final class HistoryRecorder {
  private HistoryRecorder() {}

  static void record(
      CompactionResult result, LakeCatalog lake, Settings settings, Terminal terminal) {
    SinkTableClient store = new SinkTableClient(lake.catalog(), settings);
    SerializedMessage message = SerializedMessage.of(result.table(), result);
    try {
      if (settings.get(Options.SINK_TABLES) && store.find(SinkTable.RESULTS).isPresent()) {
        store.append(
            SinkTable.RESULTS,
            List.of(
                settings.get(DashboardOptions.MASK) ? MessageMasking.ofMessage(message) : message));
      }
    } catch (RuntimeException e) {
      terminal.note(
          "icepilot: the result could not be added to the sink tables, so the dashboard will know of it only from the table: "
              + terminal.visible(ErrorMessages.describe(e)));
    }
  }
}
