package dev.icepilot.cli;

import static java.util.Objects.requireNonNull;

import dev.icepilot.core.cost.QueryEngine;
import dev.icepilot.core.logs.ScanExtractor;
import dev.icepilot.core.message.ScanReport;
import dev.icepilot.job.config.Options;
import dev.icepilot.job.config.Settings;
import dev.icepilot.lake.CachingResolver;
import dev.icepilot.lake.Lake;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "scans", description = "Shows what was understood of each query.")
final class ScansCommand extends BaseCommand {
  @Option(
      names = "--workload",
      paramLabel = "PATH",
      required = true,
      description = "A query log in any known format, or a folder of them. May be repeated.")
  private List<Path> workload = new ArrayList<>();

  @Override
  int run(Map<String, String> options, Terminal terminal) throws IOException {
    Settings settings = new Settings(options);
    LogFiles files = new LogFiles(workload, "--workload");
    QueryEngine reader = settings.get(Options.READER);
    Understanding understanding = new Understanding();
    try (Lake lake = Lake.connect(settings.catalog())) {
      ScanExtractor extractor = new ScanExtractor(settings.extraction(), new CachingResolver(lake));
      files.forEachEntry(
          terminal,
          entry -> {
            ScanExtractor.Result result = extractor.extract(entry);
            understanding.add(result);
            result
                .scans()
                .forEach(
                    scan ->
                        terminal.show(
                            ScanReport.of(
                                scan, requireNonNull(result.schemas().get(scan.table())), reader)));
            result.deadLetter().ifPresent(terminal::show);
          });
    }
    if (understanding.hasFailures()) {
      understanding.requireScans("an advised table", terminal);
    }
    terminal.note(understanding.summary());
    understanding.breakdown().forEach(terminal::note);
    return 0;
  }
}
