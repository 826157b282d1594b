package dev.icepilot.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icepilot.core.Progress;
import dev.icepilot.core.decide.Advisor;
import dev.icepilot.core.decide.Memory;
import dev.icepilot.core.decide.Review;
import dev.icepilot.core.decide.TableView;
import dev.icepilot.core.drift.Outlook;
import dev.icepilot.core.layout.Layout;
import dev.icepilot.core.logs.LogEntry;
import dev.icepilot.core.logs.ScanExtractor;
import dev.icepilot.core.message.CompactionRequest;
import dev.icepilot.core.message.CompactionResult;
import dev.icepilot.core.search.RankingModel;
import dev.icepilot.core.workload.Scan;
import dev.icepilot.core.workload.TableRef;
import dev.icepilot.core.workload.Workload;
import dev.icepilot.job.config.Settings;
import dev.icepilot.lake.CachingResolver;
import dev.icepilot.lake.Lake;
import dev.icepilot.sandbox.LocalCatalog;
import dev.icepilot.sandbox.RandomOrders;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Reviews a real table as time passes, and really rewrites it. */
abstract class WithReviews {
  static final long HOUR = 3_600_000;
  static final long DAY = 24 * HOUR;
  static final String NAME = "shop.orders";

  @TempDir Path folder;

  final Random random = new Random(1);
  final Map<String, String> options =
      new HashMap<>(
          Map.of(
              "layout.objective",
              "rows",
              "layout.row-group-rows",
              "100",
              "layout.forbid",
              "bloom,tree",
              "layout.repartition",
              "false"));
  LocalCatalog catalog;
  Lake lake;
  Table table;
  long now = Instant.parse("2026-01-05T00:00:00Z").toEpochMilli();
  Review last;
  CompactionResult result;
  Outlook outlook = Outlook.NONE;

  @BeforeEach
  void createTable() throws IOException {
    catalog = new LocalCatalog(folder);
    table = RandomOrders.create(catalog, NAME, 6000);
    options.putAll(catalog.options());
    options.put("compact.tables", "*");
    lake = new Lake(new Settings(options).catalog());
  }

  @AfterEach
  void close() throws IOException {
    lake.close();
    catalog.close();
  }

  DataFile append(long from, long to) {
    DataFile file = RandomOrders.write(table, from, to);
    table.newAppend().appendFile(file).commit();
    return file;
  }

  Layout carryOut(Review review) {
    CompactionRequest request = review.request().orElseThrow();
    result =
        new Rewrites(new Settings(options), lake, false, Progress.SILENT)
            .compact(request, order -> Optional.empty());
    assertThat(result.status()).as(result.reason()).isEqualTo(CompactionResult.Status.DONE);
    table.refresh();
    return request.layout();
  }

  TableView view() {
    return lake.view(
            TableRef.of(TableIdentifier.parse(NAME), table.uuid().toString()),
            new Settings(options).budget())
        .orElseThrow();
  }

  Review review(List<Scan> scans) {
    Optional<Review> before = Optional.ofNullable(last);
    now++;
    last =
        new Advisor(new Settings(options).advisor(), RankingModel.UNCORRECTED)
            .review(
                view(),
                new Advisor.Input(
                    now,
                    Workload.EMPTY.plus(scans, 2000),
                    before.map(Review::sample),
                    before.flatMap(Review::standing),
                    new Advisor.History(
                        true,
                        outlook,
                        Workload.EMPTY,
                        Workload.EMPTY,
                        Optional.ofNullable(result),
                        before.map(Review::memory).orElse(Memory.NONE))),
                Progress.SILENT);
    return last;
  }

  /** Spread over the last week. */
  List<Scan> lookups(String column, int count) {
    return scans(count, 7 * DAY, () -> column + " = " + random.nextInt(RandomOrders.KEYS));
  }

  List<Scan> scans(int count, long span, Supplier<String> condition) {
    ScanExtractor extractor =
        new ScanExtractor(new Settings(options).extraction(), new CachingResolver(lake));
    return IntStream.range(0, count)
        .mapToObj(
            i ->
                new LogEntry.Query(
                    "log",
                    now - span * i / count,
                    "q" + i,
                    "SELECT * FROM " + NAME + " WHERE " + condition.get(),
                    ""))
        .flatMap(query -> extractor.extract(query).scans().stream())
        .toList();
  }
}
