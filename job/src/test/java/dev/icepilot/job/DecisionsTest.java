package dev.icepilot.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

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
import dev.icepilot.core.message.Drift;
import dev.icepilot.core.message.FileFilter;
import dev.icepilot.core.message.Payback;
import dev.icepilot.core.message.Recommendation;
import dev.icepilot.core.message.RequestStatus;
import dev.icepilot.core.search.RankingModel;
import dev.icepilot.core.workload.Scan;
import dev.icepilot.core.workload.TableRef;
import dev.icepilot.core.workload.Workload;
import dev.icepilot.job.config.Settings;
import dev.icepilot.lake.CachingResolver;
import dev.icepilot.lake.Lake;
import dev.icepilot.sandbox.DataFileWriter;
import dev.icepilot.sandbox.LocalCatalog;
import dev.icepilot.sandbox.RandomOrders;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reviews a real table as time passes, and really rewrites it. */
class DecisionsTest {
  private static final long HOUR = 3_600_000;
  private static final long DAY = 24 * HOUR;
  private static final String NAME = "shop.orders";

  @TempDir Path folder;

  private final Random random = new Random(1);
  private final Map<String, String> options =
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
  private LocalCatalog catalog;
  private Lake lake;
  private Table table;
  private long now = Instant.parse("2026-01-05T00:00:00Z").toEpochMilli();
  private Review last;
  private CompactionResult result;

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

  @Test
  void aRewriteMustPayAndEveryAnswerSaysWhatItWouldCost() {
    options.putAll(Map.of("price.scan", "5", "price.rewrite", "500", "price.currency", "EUR"));
    Recommendation seldom = review(lookups("customer", 14)).recommendation();
    Recommendation often = review(lookups("customer", 700)).recommendation();

    assertThat(seldom.action()).isEqualTo(Recommendation.Action.KEEP);
    assertThat(seldom.reason()).contains("to pay back, and the horizon is 30 days");
    Payback payback = often.payback();
    assertThat(often.action()).isEqualTo(Recommendation.Action.REWRITE);
    assertThat(payback.costBytes()).isEqualTo(100 * last.profile().bytes());
    assertThat(payback.scansPerDay()).isCloseTo(100, within(1.0));
    assertThat(payback.paybackDays())
        .isCloseTo((double) payback.costBytes() / payback.savingBytesPerDay(), within(1e-3))
        .isCloseTo(payback.money().cost() / payback.money().savingPerDay(), within(1e-3))
        .isCloseTo(seldom.payback().paybackDays() / 47, within(0.5));
  }

  @Test
  void aRewriteIsMeasuredKeptUpAndNotChangedAgainAtOnce() {
    Layout layout = carryOut(review(lookups("customer", 200)));
    RequestStatus done = review(lookups("customer", 200)).recommendation().lastRequest();
    assertThat(done.state()).isEqualTo(RequestStatus.State.DONE);
    assertThat(done.realisedGain())
        .isCloseTo(done.predictedGain(), within(0.05))
        .isGreaterThan(0.3);
    assertThat(last.request()).isEmpty();

    DataFile appended = append(6000, 7500);
    CompactionRequest upkeep = review(lookups("customer", 200)).request().orElseThrow();
    assertThat(last.drifts())
        .singleElement()
        .satisfies(
            drift ->
                assertThat(drift.summary())
                    .startsWith("1,500 rows were appended")
                    .contains("times what it could"));
    assertThat(List.of(upkeep.scope(), upkeep.bytes(), upkeep.layout()))
        .containsExactly("new", appended.fileSizeInBytes(), layout);
    carryOut(last);
    assertThat(result.rewrittenBytes()).isEqualTo(upkeep.bytes());

    assertThat(review(lookups("product", 200)).recommendation().reason())
        .contains("cooling down until");
    now += DAY;
    assertThat(review(lookups("product", 200)).request().orElseThrow().layout().order().describe())
        .isEqualTo("linear(product)");
  }

  @Test
  void aRewriteByHandShowsInTheFiles() {
    carryOut(review(lookups("customer", 200)));
    result = null;

    assertThat(review(lookups("customer", 200)).recommendation().lastRequest().helped()).isTrue();
  }

  @Test
  void failuresBackOffAndSilenceExpires() {
    review(lookups("customer", 200));
    List<Long> waits = new ArrayList<>();
    for (int failure = 0; failure < 3; failure++) {
      result =
          last.request()
              .orElseThrow()
              .ended(Instant.EPOCH, CompactionResult.Status.FAILED, "no disk");
      RequestStatus failed = review(lookups("customer", 200)).recommendation().lastRequest();
      assertThat(failed.reason()).isEqualTo("failed: no disk");
      assertThat(last.request()).isEmpty();
      waits.add(Duration.between(failed.time(), failed.retryAt()).toHours());
      now = failed.retryAt().toEpochMilli();
      review(lookups("customer", 200));
    }
    now += 7 * DAY;

    assertThat(waits).containsExactly(1L, 2L, 4L);
    assertThat(review(lookups("customer", 200)).recommendation().lastRequest().state())
        .isEqualTo(RequestStatus.State.EXPIRED);
  }

  @Test
  void whatDidNotHelpIsNotRepeated() {
    CompactionRequest request = review(lookups("customer", 200)).request().orElseThrow();
    result =
        request.ended(
            Instant.EPOCH, CompactionResult.Status.DONE, "no file would gain from a rewrite");

    assertThat(review(lookups("customer", 200)).recommendation().lastRequest().helped()).isFalse();
    now += 2 * DAY;
    assertThat(review(lookups("customer", 200)).request().map(next -> next.layout().order()))
        .isNotEqualTo(Optional.of(request.layout().order()));
  }

  @Test
  void aBurstCountsForNothing() {
    carryOut(review(lookups("customer", 200)));
    review(lookups("customer", 200));
    now += 2 * DAY;
    List<Scan> burst = scans(1500, HOUR, () -> "product = " + random.nextInt(RandomOrders.KEYS));

    assertThat(
            review(Stream.concat(lookups("customer", 200).stream(), burst.stream()).toList())
                .recommendation()
                .action())
        .isEqualTo(Recommendation.Action.KEEP);
  }

  @Test
  void onlyTheNewestFilesAreRewrittenIfOnlyTheyAreRead() {
    append(6000, 12_000);
    DataFile newest = append(12_000, 16_000);
    options.put("layout.forbid-columns", "id");

    CompactionRequest request =
        review(
                scans(
                    200,
                    7 * DAY,
                    () -> "id >= 12000 AND customer = " + random.nextInt(RandomOrders.KEYS)))
            .request()
            .orElseThrow();
    carryOut(last);

    assertThat(request.scope()).isEqualTo("new");
    assertThat(request.only()).isEqualTo(new FileFilter(2L, null));
    assertThat(result.rewrittenBytes())
        .isEqualTo(request.bytes())
        .isEqualTo(newest.fileSizeInBytes());
  }

  @Test
  void onlyTheHotPartitionIsRewritten() {
    options.put("layout.pin-partitions", "truncate[2000](id)");
    options.putAll(
        Map.of(
            "layout.repartition",
            "true",
            "compact.repartition",
            "*",
            "layout.min-partition-size",
            "0"));
    carryOut(review(lookups("product", 200)));
    last = null;

    CompactionRequest request =
        review(
                scans(
                    200,
                    7 * DAY,
                    () ->
                        "id BETWEEN 2000 AND 3999 AND customer = "
                            + random.nextInt(RandomOrders.KEYS)))
            .request()
            .orElseThrow();
    double predicted = last.recommendation().predicted().rowsShare();
    carryOut(last);

    assertThat(request.scope()).isEqualTo("partitions");
    assertThat(request.only().partitions()).singleElement().asString().endsWith("=2000");
    assertThat(result.rewrittenBytes())
        .isEqualTo(request.bytes())
        .isLessThan(last.profile().bytes() / 2);
    assertThat(
            review(
                    scans(
                        200,
                        7 * DAY,
                        () ->
                            "id BETWEEN 2000 AND 3999 AND customer = "
                                + random.nextInt(RandomOrders.KEYS)))
                .recommendation()
                .current()
                .rowsShare())
        .isCloseTo(predicted, within(0.01));
    assertThat(last.request()).isEmpty();
  }

  @Test
  void changesOfDataAreEachReportedOnce() {
    review(lookups("customer", 50));
    table
        .updateSchema()
        .addColumn("extra", Types.StringType.get())
        .renameColumn("note", "remark")
        .commit();
    assertThat(review(lookups("customer", 50)).drifts())
        .singleElement()
        .satisfies(
            drift -> {
              assertThat(drift.kind()).isEqualTo(Drift.Kind.DATA);
              assertThat(drift.summary())
                  .startsWith("the column note was renamed to remark; the column extra was added");
            });
    table.updateSchema().deleteColumn("extra").renameColumn("remark", "note").commit();
    review(lookups("customer", 50));
    List<Record> rows = RandomOrders.records(6000, 12_000);
    rows.forEach(row -> row.setField("product", null));
    rows.forEach(row -> row.setField("note", "z"));
    table.newAppend().appendFile(DataFileWriter.write(table, rows, 200)).commit();

    assertThat(review(lookups("customer", 50)).drifts().get(0).summary())
        .contains(
            "the table grew from 6,000 rows to 12,000 rows",
            "values of note up to 'f",
            "fell from 100% to 50% of rows",
            "nulls in product rose from 0% to 50%")
        .doesNotContain("customer", " id ");
    assertThat(review(lookups("customer", 50)).drifts()).isEmpty();
  }

  @Test
  void smallFilesAndAnotherToolsCompactionErodeALayout() {
    carryOut(review(lookups("customer", 200)));
    review(lookups("customer", 200));
    table
        .newOverwrite()
        .overwriteByRowFilter(Expressions.alwaysTrue())
        .addFile(RandomOrders.write(table, 0, 6000))
        .commit();
    assertThat(review(lookups("customer", 200)).drifts())
        .singleElement()
        .satisfies(
            drift -> {
              assertThat(drift.summary()).startsWith("another writer has replaced files");
              assertThat(drift.columns()).containsExactly("customer");
            });

    LongStream.range(6000, 6030).forEach(id -> append(id, id + 1));
    assertThat(review(lookups("customer", 200)).drifts())
        .singleElement()
        .satisfies(
            drift ->
                assertThat(drift.summary())
                    .startsWith("small files have piled up: there are 31 files"));
  }

  @Test
  void thePastIsSeenAsItWas() {
    Snapshot first = table.currentSnapshot();
    append(6000, 7000);
    TableView today = view();

    assertThat(today.asOf(first.timestampMillis(), first.timestampMillis()).rows()).isEqualTo(6000);
    assertThat(today.asOf(Long.MAX_VALUE, first.timestampMillis()).rows()).isEqualTo(7000);
    assertThat(today.asOf(0, 0).rows()).isEqualTo(7000);
    table.expireSnapshots().expireSnapshotId(first.snapshotId()).commit();
    assertThat(view().at(first.snapshotId())).isEmpty();
  }

  private DataFile append(long from, long to) {
    DataFile file = RandomOrders.write(table, from, to);
    table.newAppend().appendFile(file).commit();
    return file;
  }

  private Layout carryOut(Review review) {
    CompactionRequest request = review.request().orElseThrow();
    result =
        new Rewrites(new Settings(options), lake, false, Progress.SILENT)
            .compact(request, order -> Optional.empty());
    assertThat(result.status()).as(result.reason()).isEqualTo(CompactionResult.Status.DONE);
    table.refresh();
    return request.layout();
  }

  private TableView view() {
    return lake.view(
            TableRef.of(TableIdentifier.parse(NAME), table.uuid().toString()),
            new Settings(options).budget())
        .orElseThrow();
  }

  private Review review(List<Scan> scans) {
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
                        Outlook.NONE,
                        Workload.EMPTY,
                        Workload.EMPTY,
                        Optional.ofNullable(result),
                        before.map(Review::memory).orElse(Memory.NONE))),
                Progress.SILENT);
    return last;
  }

  /** Spread over the last week. */
  private List<Scan> lookups(String column, int count) {
    return scans(count, 7 * DAY, () -> column + " = " + random.nextInt(RandomOrders.KEYS));
  }

  private List<Scan> scans(int count, long span, Supplier<String> condition) {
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
