package dev.icepilot.cli;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import dev.icepilot.core.Amounts;
import dev.icepilot.core.message.MessageType;
import dev.icepilot.job.LogSpool;
import dev.icepilot.job.ReplayJob;
import dev.icepilot.job.config.Options;
import dev.icepilot.job.config.Settings;
import dev.icepilot.lake.Lake;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.util.TimeUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "replay",
    description =
        "Runs the streaming job over log files, in event time, and prints what it would have done and saved.")
final class ReplayCommand extends BaseCommand {
  @Parameters(
      paramLabel = "LOG",
      arity = "1..*",
      description = "Query logs in any known format, or folders of them.")
  private List<Path> logs = new ArrayList<>();

  @Override
  int run(Map<String, String> options, Terminal terminal) throws Exception {
    Settings settings = new Settings(options);
    LogFiles files = new LogFiles(logs, "the path");
    Lake.connect(settings.catalog()).close();
    Multiset<MessageType> emitted = EnumMultiset.create(MessageType.class);
    try (LogSpool spool = new LogSpool()) {
      long events = files.forEachEntry(terminal, spool::add);
      terminal.note(
          "replaying "
              + Amounts.count(events, "event")
              + ", with a review every "
              + TimeUtils.formatWithHighestUnit(settings.get(Options.INTERVAL))
              + " of event time");
      JobOutput output = new JobOutput(terminal);
      ReplayJob.run(
          spool,
          settings,
          message -> {
            emitted.add(message.type());
            output.accept(message);
            if (terminal.isJson()) {
              terminal.report(
                  Amounts.count(emitted.count(MessageType.RECOMMENDATION), "review") + " so far");
            }
          });
    }
    terminal.note(
        Amounts.count(emitted.count(MessageType.RECOMMENDATION), "recommendation")
            + ", "
            + Amounts.count(emitted.count(MessageType.COMPACTION_REQUEST), "compaction request")
            + ", "
            + Amounts.count(emitted.count(MessageType.DRIFT), "drift event")
            + ", "
            + Amounts.count(emitted.count(MessageType.DEAD_LETTER), "dead letter"));
    if (settings.fleet().bind()) {
      terminal.note(
          "the fleet's limits decide when requests are sent; the savings are those without that wait");
    }
    return 0;
  }
}
