package dev.icepilot.cli;

import com.google.common.collect.Lists;
import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.options.DashboardOptions;
import dev.icepilot.api.options.Settings;
import dev.icepilot.cli.text.Terminal;
import dev.icepilot.dashboard.index.SinkIndex;
import dev.icepilot.dashboard.state.TableStates;
import dev.icepilot.lake.LakeCatalog;
import dev.icepilot.lake.sink.SinkTableClient;
import java.time.Duration;
import java.util.List;
import org.apache.iceberg.catalog.TableIdentifier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "status",
    description =
        "Prints each table's state as the dashboard shows it, and why it has not been rewritten. It reads the sink tables.")
final class StatusCommand extends BaseCommand {
  private static final Duration PATIENCE = Duration.ofMinutes(10);

  @Mixin private TableOption tables = new TableOption();

  @Override
  int run(Settings settings, Terminal terminal) {
    try (LakeCatalog lake = connect(settings)) {
      SinkIndex index =
          new SinkIndex(
              new SinkTableClient(lake.catalog(), settings), settings.get(DashboardOptions.MASK));
      index.refresh(terminal);
      String problem = index.health().problem();
      if (problem != null) {
        terminal.note("icepilot: " + problem);
        return Main.FAILED;
      }
      try (TableStates states = new TableStates(settings, index, lake)) {
        List<String> names =
            tables.isGiven()
                ? Lists.transform(
                    tables.list(lake, settings, terminal).tables(), TableIdentifier::toString)
                : states.all((history, state) -> history.name()).stream().sorted().toList();
        terminal.report("looking at " + HumanReadable.count(names.size(), "table"));
        states.observer().observe(names, PATIENCE);
        for (String name : names) {
          states
              .of(name, (history, state) -> state.status())
              .ifPresentOrElse(
                  terminal::show, () -> terminal.note("the sink tables know nothing of " + name));
        }
        if (names.isEmpty()) {
          terminal.note(
              "the sink tables know no table yet; start the job with \"icepilot run\", or check sink.namespace");
        }
      }
    }
    return 0;
  }
}
