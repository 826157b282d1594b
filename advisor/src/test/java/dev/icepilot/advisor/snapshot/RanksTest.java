package dev.icepilot.advisor.snapshot;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.icepilot.advisor.TestingTable;
import dev.icepilot.advisor.WithAdvisor;
import dev.icepilot.advisor.cost.LayoutEvaluator;
import dev.icepilot.advisor.cost.ScanTimeModel;
import dev.icepilot.advisor.cost.ScoredLayout;
import dev.icepilot.advisor.prune.PreparedScans;
import dev.icepilot.advisor.search.ManualLayoutSpec;
import dev.icepilot.advisor.simulate.LayoutSimulator;
import dev.icepilot.advisor.simulate.TableStatistics;
import dev.icepilot.advisor.whatif.WhatIfAnalyzer;
import dev.icepilot.api.InputException;
import dev.icepilot.api.cost.LayoutCost;
import dev.icepilot.api.cost.Objective;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.filter.Condition;
import dev.icepilot.api.filter.Filter;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.LayoutJson;
import dev.icepilot.api.layout.LayoutValueMasker;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.layout.RowOrder;
import dev.icepilot.api.layout.TargetSizes;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.sample.RankEncodedSample;
import dev.icepilot.api.sample.Sample;
import dev.icepilot.api.scan.Scan;
import dev.icepilot.api.schema.Value;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.MetricsModes;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is lost when ranks stand in for values. With -Dfigures, the measurements are printed. */
class RanksTest {
  private static final int ROWS = 40_000;
  private static final int FIRST_DAY = 19_000;
  private static final long HOUR = 3_600_000_000L;
  private static final List<Integer> IDS = List.of(1, 2, 3, 4, 5, 6, 7);
  private static final Schema SCHEMA =
      new Schema(
          optional(1, "amount", Types.LongType.get()),
          optional(2, "day", Types.DateType.get()),
          optional(3, "few", Types.StringType.get()),
          optional(4, "skewed", Types.LongType.get()),
          optional(5, "sparse", Types.DoubleType.get()),
          optional(6, "url", Types.StringType.get()),
          optional(7, "at", Types.TimestampType.withZone()));
  private static final TableStatistics FACTS =
      new TableStatistics(
          ROWS,
          700L * ROWS,
          1,
          100,
          Maps.toMap(
              IDS,
              id ->
                  new TableStatistics.ColumnStats(
                      100, 0, MetricsModes.Truncate.withLength(16), 0, false)));
  private static final LayoutEvaluator.Charges CHARGES = new LayoutEvaluator.Charges(0, 0, 0);
  private static final List<Sample.Row> TABLE = rows(new Random(1));
  private static final RankEncodedSample WHOLE = new RankEncodedSample(Sample.of(1, 1, IDS, TABLE));

  private static List<Sample.Row> rows(Random random) {
    return Stream.generate(
            () ->
                new Sample.Row(
                    0,
                    0,
                    new Value[] {
                      Value.ofLong(5_000_000 + random.nextInt(1_000_000)),
                      Value.ofLong(FIRST_DAY + random.nextInt(900)),
                      Value.ofText("region-" + random.nextInt(6)),
                      Value.ofLong((long) Math.pow(10_000, Math.pow(random.nextDouble(), 3))),
                      random.nextInt(10) < 8 ? null : Value.ofDouble(100 * random.nextDouble()),
                      Value.ofText(
                          "https://s" + random.nextInt(20) + ".example/" + random.nextInt()),
                      Value.ofLong(24 * HOUR * FIRST_DAY + random.nextLong(100 * HOUR))
                    }))
        .limit(ROWS)
        .toList();
  }

  /** A quarter of the table. */
  private static Sample sample(int number) {
    return Sample.of(1, 0.25, IDS, TABLE.subList(number * ROWS / 4, (number + 1) * ROWS / 4));
  }

  /** Few literals that recur, as a dashboard's do: the case that a near miss harms most. */
  private static Filter filter(String column, int turn) {
    int step = turn % 6;
    return switch (column) {
      case "amount" -> range(1, 5_050_000 + 150_000L * step, 60_000);
      case "day" -> range(2, FIRST_DAY + 37 + 140L * step, 45);
      case "few" -> Condition.of(3, Operation.EQ, Value.ofText("region-" + step));
      case "skewed" -> range(4, (long) Math.pow(4, step + 1), (long) Math.pow(4, step + 1));
      case "sparse" -> Condition.of(5, Operation.GT, Value.ofDouble(20 + 12.5 * step));
      case "url" -> Condition.of(6, Operation.STARTS_WITH, Value.ofText("https://s" + (2 + step)));
      default -> range(7, (24L * FIRST_DAY + 15L * step) * HOUR, 7 * HOUR);
    };
  }

  private static Filter range(int id, long from, long width) {
    return WithAdvisor.between(id, from, from + width);
  }

  private static WhatIfSnapshot study(List<String> columns) {
    Random random = new Random(2);
    PreparedScans scans =
        new PreparedScans(
            IntStream.range(0, 48)
                .mapToObj(
                    i ->
                        new Scan(
                            TestingTable.NAME,
                            "q" + i,
                            0,
                            filter(columns.get(i % columns.size()), i / columns.size()),
                            IDS,
                            List.of(),
                            1,
                            random.nextLong()))
                .toList(),
            SCHEMA,
            EngineProfile.SPARK);
    Layout loaded =
        new Layout(Partitioning.NONE, RowOrder.none(), new TargetSizes(1 << 30, 350_000, 500));
    return new WhatIfSnapshot(
        scans,
        0,
        sample(0),
        FACTS,
        Objective.ROWS,
        CHARGES,
        cost(scans, loaded),
        new RowGroupPlotBoxes(0, List.of(), null),
        null);
  }

  private static LayoutCost cost(PreparedScans scans, Layout layout) {
    return new LayoutEvaluator(scans, FACTS, CHARGES)
        .costOf(new LayoutSimulator(scans, WHOLE, FACTS).simulate(layout));
  }

  private static ManualLayoutSpec choice(String partition, String order, List<String> columns) {
    return new ManualLayoutSpec(
        partition == null ? List.of() : List.of(partition),
        List.of(),
        order,
        columns,
        1 << 30,
        350_000,
        List.of());
  }

  @ParameterizedTest
  @CsvSource({
    "tree, amount day",
    "tree, few skewed",
    "tree, sparse at url",
    "predicate-bits, amount day",
    "predicate-bits, few skewed",
    "predicate-bits, sparse at url",
    "hilbert, amount day",
    "hilbert, few skewed",
    "zorder, sparse at url"
  })
  void aResolvedLayoutPrunesAsTheOriginalDoes(String order, String names) {
    List<String> columns = List.of(names.split(" "));
    WhatIfSnapshot study = study(columns);
    Layout original = new WhatIfAnalyzer(study).make(choice(null, order, columns)).layout();
    RankEncodedSample ranking = new RankEncodedSample(sample(1));
    Layout sent = LayoutJson.read(LayoutJson.write(LayoutValueMasker.of(original, ranking, 1)));
    Layout resolved = LayoutValueMasker.resolve(sent, ranking);

    double before = cost(study.scans(), original).rowsShare();
    double after = cost(study.scans(), resolved).rowsShare();
    double elsewhere =
        cost(study.scans(), LayoutValueMasker.resolve(sent, new RankEncodedSample(sample(2))))
            .rowsShare();
    if (System.getProperty("figures") != null) {
      System.out.printf(
          Locale.ROOT, "%s(%s): %.3f, %.3f, %.3f%n", order, names, before, after, elsewhere);
    }

    assertThat(LayoutJson.write(sent).get("order").toString())
        .doesNotContainPattern("[0-9a-f]{12}");
    assertThat(List.of(sent.id(), LayoutJson.read(LayoutJson.write(resolved)).id()))
        .containsOnly(original.id());
    assertThat(after).isLessThan(1.05 * before);
    assertThat(elsewhere).as("resolved in other rows").isLessThan(before + 0.15);
  }

  @ParameterizedTest
  @CsvSource({
    "month:day, linear, amount",
    "year:day, hilbert, sparse skewed",
    "hour:at, none, at",
    "day:at, tree, amount day",
    "truncate[10]:url, linear, few",
    "truncate[100000]:amount, linear, url",
    "identity:few, predicate-bits, url skewed"
  })
  void aStudyOfRanksPredictsWhatOneOfValuesDoes(String partition, String order, String names) {
    WhatIfSnapshot plain = study(List.of("amount", "day", "few", "skewed", "sparse", "url", "at"));
    WhatIfAnalyzer withValues = new WhatIfAnalyzer(plain);
    ManualLayoutSpec choice = choice(partition, order, List.of(names.split(" ")));
    Layout layout = withValues.make(choice).layout();
    WhatIfSnapshot ranks =
        WhatIfSnapshotCodec.unpack(
            WhatIfSnapshotCodec.pack(WhatIfSnapshotMasking.apply(plain, 1, List.of(layout))),
            ScanTimeModel.FORMULA_ALONE);
    WhatIfAnalyzer withRanks = new WhatIfAnalyzer(ranks);
    Recommendation.Reading nothing = new Recommendation.Reading(0, 0, null, null, 0, 0, 0, 0, 0);

    LayoutCost expected =
        withValues.simulate(new Recommendation.Alternative(layout, nothing)).orElseThrow().cost();
    LayoutCost found =
        withRanks
            .simulate(new Recommendation.Alternative(LayoutValueMasker.withheld(layout), nothing))
            .orElseThrow()
            .cost();
    ScoredLayout made = withRanks.make(choice);

    assertThat(found.files()).isEqualTo(expected.files());
    assertThat(found.rowsShare()).isCloseTo(expected.rowsShare(), within(0.005));
    assertThat(made.layout().holdsValues()).isFalse();
    assertThat(made.cost().rowsShare())
        .isCloseTo(withValues.make(choice).cost().rowsShare(), within(0.05));
    assertThat(withRanks.draw("day", "url", 0, Optional.of(made)).proposed().rectangles())
        .isNotEmpty();
    for (int id : List.of(1, 2, 3, 5, 6, 7)) {
      assertThat(ranks.sample().rows(List.of(id)).limit(200).map(row -> row.values()[0]))
          .noneMatch(
              value ->
                  value != null
                      && WHOLE.column(id).rankFrom(value)
                          != WHOLE.column(id).rankFrom(value.successor()));
    }
  }

  @Test
  void ranksDoNotPretendToKnowHowFarNumbersLieApart() {
    WhatIfAnalyzer whatIf =
        new WhatIfAnalyzer(WhatIfSnapshotMasking.apply(study(List.of("amount")), 1, List.of()));

    assertThatThrownBy(() -> whatIf.make(choice("truncate[1000]:amount", "none", List.of())))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("privacy.mask-values=false");
  }

  @Test
  void aStudyDoesNotTellWhichRowsAreTrue() {
    List<Sample.Row> rows =
        IntStream.range(0, 1000)
            .mapToObj(
                i -> new Sample.Row(0, 0, new Value[] {Value.of(Types.BooleanType.get(), i < 300)}))
            .toList();
    List<Sample.Row> otherRows = Lists.reverse(rows);

    List<Value> published = publishedFlags(rows);

    assertThat(published).isEqualTo(publishedFlags(otherRows));
    assertThat(published).filteredOn(Value.of(Types.BooleanType.get(), true)::equals).hasSize(300);
  }

  private static List<Value> publishedFlags(List<Sample.Row> rows) {
    WhatIfSnapshot other = study(List.of("amount"));
    WhatIfSnapshot flags =
        new WhatIfSnapshot(
            new PreparedScans(
                List.of(),
                new Schema(optional(1, "flag", Types.BooleanType.get())),
                EngineProfile.SPARK),
            0,
            Sample.of(1, 1, List.of(1), rows),
            FACTS,
            Objective.ROWS,
            CHARGES,
            other.today(),
            other.boxes(),
            null);
    return WhatIfSnapshotMasking.apply(flags, 1, List.of())
        .sample()
        .rows(List.of(1))
        .map(row -> row.values()[0])
        .toList();
  }

  @Test
  void twoBooleansStayIndependent() {
    Random random = new Random(3);
    Filter filter =
        Filter.and(
            List.of(
                Condition.of(1, Operation.EQ, flag(true)),
                Condition.of(2, Operation.EQ, flag(true))));

    assertThat(
            maskedRowsShare(
                row -> new Value[] {flag(random.nextBoolean()), flag(random.nextBoolean())},
                filter))
        .isBetween(0.24, 0.30);
  }

  @Test
  void aBooleanLiteralKeepsItsValueWhereNoRowHasTheOther() {
    assertThat(
            maskedRowsShare(
                row -> new Value[] {row % 10 < 7 ? flag(true) : null, flag(false)},
                Condition.of(1, Operation.EQ, flag(true))))
        .isBetween(0.68, 0.74);
  }

  private static Value flag(boolean value) {
    return Value.of(Types.BooleanType.get(), value);
  }

  private static double maskedRowsShare(IntFunction<Value[]> row, Filter filter) {
    WhatIfSnapshot other = study(List.of("amount"));
    Schema schema =
        new Schema(
            optional(1, "a", Types.BooleanType.get()), optional(2, "b", Types.BooleanType.get()));
    Scan scan = new Scan(TestingTable.NAME, "q", 0, filter, List.of(1, 2), List.of(), 1, 1L);
    List<Sample.Row> rows =
        IntStream.range(0, 10_000).mapToObj(i -> new Sample.Row(0, 0, row.apply(i))).toList();
    WhatIfSnapshot plain =
        new WhatIfSnapshot(
            new PreparedScans(List.of(scan), schema, EngineProfile.SPARK),
            0,
            Sample.of(1, 0.25, List.of(1, 2), rows),
            FACTS,
            Objective.ROWS,
            CHARGES,
            other.today(),
            other.boxes(),
            null);
    return new WhatIfAnalyzer(WhatIfSnapshotMasking.apply(plain, 1, List.of()))
        .make(choice(null, "linear", List.of("a", "b")))
        .cost()
        .rowsShare();
  }
}
