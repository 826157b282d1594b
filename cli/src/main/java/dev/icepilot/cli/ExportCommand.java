package dev.icepilot.cli;

import dev.icepilot.core.export.Platform;
import dev.icepilot.job.config.Settings;
import java.io.IOException;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "export",
    description =
        "Prints the recommendations in a file as another platform's statements or settings.")
final class ExportCommand extends BaseCommand {
  @Parameters(
      paramLabel = "FILE",
      description = "The output of \"advise --json\"; - is standard input.")
  private String file = "";

  @Option(
      names = "--to",
      paramLabel = "PLATFORM",
      required = true,
      description = "spark, trino, delta or hudi.")
  private Platform platform = Platform.SPARK;

  @Option(
      names = "--catalog",
      paramLabel = "NAME",
      description = "The engine's name for the catalog (default: the session's).")
  private String catalog = "";

  @Override
  int run(Map<String, String> options, Terminal terminal) throws IOException {
    Settings.check(options);
    MessageFiles.recommendations(file)
        .forEach(advice -> terminal.show(platform.export(advice, catalog)));
    return 0;
  }
}
