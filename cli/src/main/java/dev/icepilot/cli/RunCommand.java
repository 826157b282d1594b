package dev.icepilot.cli;

import dev.icepilot.job.ClusterJob;
import dev.icepilot.job.FlinkSetup;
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
        "Runs the always-on job until stopped, resuming from its last checkpoint; or submits it to a cluster, with flink.execution.target=remote.")
final class RunCommand extends BaseCommand {
  @Override
  int run(Map<String, String> options, Terminal terminal) throws Exception {
    Settings settings = new Settings(options);
    KafkaSetup kafka = new KafkaSetup(settings);
    settings.catalog().check();
    if (FlinkSetup.isRemote(settings)) {
      terminal.say(
          "submitted the job "
              + ClusterJob.submit(settings, terminal)
              + ", which runs on by itself");
      return 0;
    }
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
