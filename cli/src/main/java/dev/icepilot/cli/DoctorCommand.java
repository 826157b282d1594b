package dev.icepilot.cli;

import dev.icepilot.cli.doctor.Doctor;
import dev.icepilot.core.message.Check;
import dev.icepilot.job.config.Settings;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import picocli.CommandLine.Command;

@Command(
    name = "doctor",
    description =
        "Checks Kafka, the catalog, permissions and the model, and says how to mend each.")
final class DoctorCommand extends BaseCommand {
  @Override
  int run(Map<String, String> options, Terminal terminal) throws Exception {
    AtomicBoolean failed = new AtomicBoolean();
    Doctor.examine(
        new Settings(options),
        check -> {
          failed.compareAndSet(false, check.status() == Check.Status.FAILED);
          terminal.show(check);
        });
    return failed.get() ? Main.FAILED : 0;
  }
}
