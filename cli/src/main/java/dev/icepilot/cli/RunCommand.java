package dev.icepilot.cli;

import dev.icepilot.job.KafkaSetup;
import dev.icepilot.job.LiveJob;
import dev.icepilot.job.config.Options;
import dev.icepilot.job.config.Settings;
import java.util.Map;
import org.apache.flink.util.TimeUtils;
import picocli.CommandLine.Command;

@Command(
    name = "run",
    description =
        "Runs the always-on job on an embedded Flink, until stopped. It resumes from its last checkpoint.")
final class RunCommand extends BaseCommand {
  @Override
  int run(Map<String, String> options, Terminal terminal) throws Exception {
    Settings settings = new Settings(options);
    KafkaSetup kafka = new KafkaSetup(settings);
    settings.catalog().check();
    kafka.prepareTopics();
    try (StopSignal stop = new StopSignal(terminal);
        TopicTail tail = new TopicTail(kafka);
        LiveJob job = LiveJob.start(settings, terminal)) {
      terminal.note(job.describeStart());
      terminal.note(
          "reading "
              + kafka.queryLogTopic()
              + " and reviewing every "
              + TimeUtils.formatWithHighestUnit(settings.get(Options.INTERVAL))
              + " (advisor.interval); Ctrl-C stops");
      JobOutput output = new JobOutput(terminal);
      while (!stop.isRequested()) {
        job.checkRunning();
        tail.poll().forEach(output);
      }
    }
    return 0;
  }
}
