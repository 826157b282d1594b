package dev.icepilot.lake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icepilot.core.Progress;
import dev.icepilot.core.cost.CostModel;
import dev.icepilot.core.cost.Measurement;
import dev.icepilot.core.cost.QueryEngine;
import dev.icepilot.core.cost.ScanSet;
import dev.icepilot.core.cost.TableFacts;
import dev.icepilot.core.decide.TableView;
import dev.icepilot.core.logs.LogEntry;
import dev.icepilot.core.logs.ScanExtractor;
import dev.icepilot.core.logs.TableNames;
import dev.icepilot.core.sample.Sample;
import dev.icepilot.core.workload.Scan;
import dev.icepilot.sandbox.LocalCatalog;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A real catalog in a temporary folder, and the product's view of it. */
abstract class WithLake {
  static final ReadBudget AMPLE = new ReadBudget(1_000_000, Long.MAX_VALUE, Long.MAX_VALUE, 1000);

  @TempDir Path folder;
  LocalCatalog catalog;
  Lake lake;

  @BeforeEach
  void openCatalog() throws IOException {
    catalog = new LocalCatalog(folder);
    lake = Lake.connect(new CatalogSettings(LocalCatalog.NAME, catalog.properties()));
  }

  @AfterEach
  void closeCatalog() {
    lake.close();
    catalog.close();
  }

  TableView view(String table, ReadBudget budget) {
    return lake.view(lake.resolve(TableIdentifier.parse(table)).table(), budget).orElseThrow();
  }

  ScanSet scans(String table, List<String> conditions) {
    ScanExtractor extractor =
        new ScanExtractor(
            new TableNames("", List.of(), List.of("*"), List.of()), new CachingResolver(lake));
    List<Scan> scans =
        conditions.stream()
            .map(
                condition -> {
                  ScanExtractor.Result result =
                      extractor.extract(
                          new LogEntry.Query(
                              "test",
                              0,
                              condition,
                              "SELECT * FROM " + table + " WHERE " + condition,
                              ""));
                  assertThat(result.deadLetter()).isEmpty();
                  return result.scans().get(0);
                })
            .toList();
    return new ScanSet(
        scans, lake.resolve(TableIdentifier.parse(table)).schema(), QueryEngine.SPARK);
  }

  /** The mean share of rows that the conditions read of the table as it lies. */
  double measuredShare(String table, ReadBudget budget, List<String> conditions) {
    ScanSet scans = scans(table, conditions);
    Measurement today = view(table, budget).measure(scans, Progress.SILENT);
    return new CostModel(scans, today.facts(), new CostModel.Charges(0, 0, 0))
        .costOf(today.files())
        .rowsShare();
  }

  Sample sample(String table, ReadBudget budget, Sample previous, Set<Integer> fieldIds) {
    TableView view = view(table, budget);
    TableFacts facts = view.measure(scans(table, List.of("true")), Progress.SILENT).facts();
    return view.sample(Optional.ofNullable(previous), fieldIds, facts, Progress.SILENT);
  }
}
