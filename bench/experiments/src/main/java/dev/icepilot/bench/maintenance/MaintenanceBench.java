package dev.icepilot.bench.maintenance;

import com.google.common.collect.Lists;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.api.options.Settings;
import dev.icepilot.lake.LakeCatalog;
import dev.icepilot.lake.catalog.CatalogSettings;
import dev.icepilot.sandbox.LoopbackAddresses;
import dev.icepilot.testing.RandomOrdersTable;
import dev.icepilot.testing.ServerProcess;
import dev.icepilot.testing.TestServers;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

/** A REST catalog in a folder of its own, and the means to run icepilot's commands on it. */
public final class MaintenanceBench {
  private final Path launcher;
  private final Path folder;
  private final Map<String, String> options;
  private final Catalog catalog;

  private MaintenanceBench(
      Path launcher, Path folder, Map<String, String> options, Catalog catalog) {
    this.launcher = launcher;
    this.folder = folder;
    this.options = options;
    this.catalog = catalog;
  }

  public static void run(
      Path checkout, Path launcher, Path parent, List<String> part, PrintStream out)
      throws Exception {
    Path folder = Files.createTempDirectory(Files.createDirectories(parent), part.get(0));
    try (ServerProcess server =
        TestServers.rest(
            checkout,
            folder,
            "token",
            Map.of("warehouse", folder.resolve("warehouse").toString()))) {
      Map<String, String> options =
          Map.of(
              "catalog.type",
              "rest",
              "catalog.uri",
              "http://" + LoopbackAddresses.HOST + ":" + server.port(),
              "catalog.token",
              "token");
      try (LakeCatalog lake = LakeCatalog.connect(CatalogSettings.from(new Settings(options)))) {
        MaintenanceBench bench = new MaintenanceBench(launcher, folder, options, lake.catalog());
        switch (part.get(0)) {
          case "inspect" ->
              new InspectionRuns(bench, out).manyTables(Integer.parseInt(part.get(1)));
          case "files" -> new InspectionRuns(bench, out).manyFiles(Integer.parseInt(part.get(1)));
          case "commits" -> new SmallCommits(bench, out).run(Integer.parseInt(part.get(1)));
          default -> throw new IllegalArgumentException("no such part: " + part.get(0));
        }
      }
    } finally {
      ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
    }
  }

  Path folder() {
    return folder;
  }

  Table create(String namespace, String name) {
    LakeCatalog.createNamespace(catalog, Namespace.of(namespace));
    return catalog.createTable(TableIdentifier.of(namespace, name), RandomOrdersTable.SCHEMA);
  }

  /** Starts a command in the folder. Its output goes to COMMAND.out and COMMAND.err there. */
  Process start(Map<String, String> more, String heap, String... args) throws IOException {
    List<String> command = Lists.newArrayList(launcher.toString());
    command.addAll(List.of(args));
    Stream.concat(options.entrySet().stream(), more.entrySet().stream())
        .forEach(option -> command.add("-D" + option));
    ProcessBuilder process =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectOutput(folder.resolve(args[0] + ".out").toFile())
            .redirectError(folder.resolve(args[0] + ".err").toFile());
    process.environment().put("ICEPILOT_JAVA_OPTS", "-Xmx" + heap);
    return process.start();
  }

  /** The messages that a command has printed with {@code --json}. */
  <T> List<T> output(String command, Class<T> type) throws IOException {
    return Files.readAllLines(folder.resolve(command + ".out")).stream()
        .map(MessageJson::readChecked)
        .filter(type::isInstance)
        .map(type::cast)
        .toList();
  }
}
