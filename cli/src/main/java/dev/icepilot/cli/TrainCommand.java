package dev.icepilot.cli;

import dev.icepilot.core.InputException;
import dev.icepilot.core.message.Trained;
import dev.icepilot.job.config.Options;
import dev.icepilot.job.config.Settings;
import dev.icepilot.training.Trainer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "train",
    description =
        "Trains the ranking model on generated tables and workloads, and exports it as PMML.",
    showDefaultValues = true)
final class TrainCommand extends BaseCommand {
  @Option(
      names = {"--output", "--out"},
      paramLabel = "FILE",
      description = "Where to write the model. Use it with the option model.path.")
  private Path output = Path.of("layout-ranker.pmml");

  @Option(names = "--seed", paramLabel = "N", description = "The same seed gives the same model.")
  private long seed = 1;

  @Option(
      names = "--tables",
      paramLabel = "N",
      description = "How many tables to generate and learn from.")
  private int tables = 400;

  @Override
  int run(Map<String, String> options, Terminal terminal) throws IOException {
    int shortlist = new Settings(options).get(Options.SHORTLIST);
    if (tables < 1) {
      throw new InputException("--tables is " + tables + "; expected at least 1");
    }
    Path folder = output.toAbsolutePath().getParent();
    if (folder == null
        || Files.isDirectory(output)
        || !Files.isDirectory(folder)
        || !Files.isWritable(folder)) {
      throw new InputException(
          "cannot write " + output + "; set --output to a file in a folder that you may write to");
    }
    Trainer.Result result = Trainer.train(seed, tables, shortlist, terminal);
    // Moved into place, so that a failure cannot leave half a model where a whole one was.
    Path partial =
        Files.write(folder.resolve("." + output.getFileName() + ".partial"), result.pmml());
    Files.move(partial, output, StandardCopyOption.ATOMIC_MOVE);
    terminal.show(
        new Trained(
            output.toString(),
            seed,
            result.examples(),
            result.heldOutTables(),
            result.model(),
            result.estimateAlone()));
    return 0;
  }
}
