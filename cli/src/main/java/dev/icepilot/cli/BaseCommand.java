package dev.icepilot.cli;

import static java.util.Objects.requireNonNull;

import dev.icepilot.api.InputException;
import dev.icepilot.api.options.ConfigFile;
import dev.icepilot.api.options.DashboardOptions;
import dev.icepilot.api.options.Settings;
import dev.icepilot.cli.files.TextFiles;
import dev.icepilot.cli.text.Terminal;
import dev.icepilot.lake.LakeCatalog;
import dev.icepilot.lake.catalog.CatalogSettings;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Reads the configuration and sets up the output, which every command needs. */
abstract class BaseCommand implements Callable<Integer> {
  @Spec private @Nullable CommandSpec spec;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "Options in YAML; see docs/configuration.md.")
  private @Nullable Path config;

  @Option(names = "-D", paramLabel = "key=value", description = "Sets one option, over the file's.")
  private Map<String, String> overrides = new LinkedHashMap<>();

  @Option(
      names = "--json",
      description = "Prints JSON Lines, and nothing else, on standard output.")
  private boolean json;

  private Map<String, String> options = Map.of();

  /** The options as they were given, without defaults. Empty if they could not be read. */
  Map<String, String> options() {
    return options;
  }

  boolean isMasked() {
    return Boolean.parseBoolean(options.getOrDefault(DashboardOptions.MASK.key(), "").strip());
  }

  static LakeCatalog connect(Settings settings) {
    return LakeCatalog.connect(CatalogSettings.from(settings));
  }

  /** Does the command's work, and returns its exit status. */
  abstract int run(Settings settings, Terminal terminal) throws Exception;

  @Override
  public final Integer call() throws Exception {
    CommandLine command = requireNonNull(spec).commandLine();
    checkNothingIsDropped(command);
    options = ConfigFile.merge(readConfig(), overrides, System.getenv());

    try (Terminal terminal = new Terminal(command.getOut(), command.getErr(), json, isMasked())) {
      return run(new Settings(options), terminal);
    }
  }

  /** Of an option that takes one value, picocli would keep the last. */
  private static void checkNothingIsDropped(CommandLine command) {
    for (OptionSpec option : command.getParseResult().matchedOptions()) {
      if (!option.isMultiValue() && Set.copyOf(option.originalStringValues()).size() > 1) {
        throw new InputException(
            option.longestName() + " takes one value, and was given several; give it once");
      }
    }
  }

  private Map<String, String> readConfig() throws IOException {
    if (config == null) {
      return Map.of();
    }
    try (Reader yaml = TextFiles.open(config, "--config")) {
      return ConfigFile.parse(config.toString(), yaml);
    }
  }
}
