package dev.icepilot.advisor.forecast;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.icepilot.advisor.TestingTable;
import dev.icepilot.advisor.WithAdvisor;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.filter.Condition;
import dev.icepilot.api.filter.Filter;
import dev.icepilot.api.layout.RowOrder;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.sample.Sample;
import dev.icepilot.api.scan.JoinFilter;
import dev.icepilot.api.scan.Scan;
import dev.icepilot.api.scan.UnpushedReason;
import dev.icepilot.api.schema.Column;
import dev.icepilot.api.schema.TableRef;
import dev.icepilot.api.schema.Value;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

class ScanForecastTest extends WithAdvisor {
  private static final long DAY = Duration.ofDays(1).toMillis();
  private static final int CREATED = 3;
  private static final int TODAY = 699;
  private static final TableRef CALENDAR = new TableRef(List.of("shop", "calendar"), "uuid");

  @Test
  void theLastSevenDaysAreOnePatternAndNotCutToTodaysLiteral() {
    List<Scan> logged =
        IntStream.range(0, 600)
            .mapToObj(
                i ->
                    on(
                        TODAY - i % 30,
                        Condition.of(CREATED, Operation.GT_EQ, Value.ofLong(TODAY - i % 30 - 7)),
                        Scan.Details.NONE))
            .toList();

    LongSummaryStatistics starts =
        forecast(logged).stream()
            .mapToLong(filter -> day(((Condition) filter).value()))
            .summaryStatistics();
    Recommendation advice = advise(logged);

    assertThat(List.of(starts.getMin(), starts.getMax())).containsExactly(TODAY - 10L, TODAY - 4L);
    assertThat(starts.getAverage()).isCloseTo(TODAY - 7, within(0.3));
    assertThat(advice.predicted().rowsShare()).isLessThan(0.025);
  }

  @Test
  void aFixedDateStaysAndMonthToDateMovesOnlyItsEnd() {
    List<Scan> fixed =
        IntStream.range(0, 30)
            .mapToObj(age -> on(TODAY - age, between(CREATED, 600, 607), Scan.Details.NONE))
            .toList();
    List<Scan> growing =
        IntStream.range(0, 30)
            .mapToObj(age -> on(TODAY - age, between(CREATED, 600, TODAY - age), Scan.Details.NONE))
            .toList();

    assertThat(forecast(fixed)).containsOnly(between(CREATED, 600, 607));
    assertThat(forecast(growing)).containsOnly(between(CREATED, 600, TODAY));
  }

  @Test
  void aDateInDigitsMovesAcrossMonths() {
    LocalDate today = LocalDate.of(2026, 3, 3);
    List<Scan> logged =
        IntStream.range(0, 10)
            .mapToObj(today::minusDays)
            .map(
                day ->
                    on(
                        day.toEpochDay(),
                        Condition.of(
                            1,
                            Operation.EQ,
                            Value.ofLong(
                                Long.parseLong(day.minusDays(1).toString().replace("-", "")))),
                        Scan.Details.NONE))
            .toList();

    assertThat(forecast(logged))
        .containsOnly(Condition.of(1, Operation.EQ, Value.ofLong(20_260_302)));
  }

  @Test
  void theKeysOfAJoinCountAsFarAsTheReaderUsesThem() {
    table.join(
        (name, ids) ->
            Optional.of(
                new JoinedTables.Whole(
                    new Schema(
                        Types.NestedField.optional(1, "day", Types.DateType.get()),
                        Types.NestedField.optional(2, "week", Types.LongType.get())),
                    Sample.of(
                        1,
                        1,
                        List.of(1, 2),
                        IntStream.range(0, 700)
                            .mapToObj(
                                day ->
                                    new Sample.Row(
                                        0,
                                        0,
                                        new Value[] {Value.ofLong(day), Value.ofLong(day / 7)}))
                            .toList()))));

    Recommendation trino = advise(joinedToAWeek(EngineProfile.TRINO));
    Recommendation spark = advise(joinedToAWeek(EngineProfile.SPARK));

    assertThat(trino.predicted().rowsShare()).isLessThan(0.04);
    assertThat(trino.layout().order().columns()).isNotEmpty();
    assertThat(spark.repartition().layout().partitioning().columns())
        .map(Column::name)
        .containsExactly("created");
    assertThat(spark.repartition().layout().order().columns()).isEmpty();
    assertThat(advise(joinedToAWeek(EngineProfile.PRESTO)).action())
        .isEqualTo(Recommendation.Action.KEEP);
  }

  @Test
  void aJoinedTableThatCannotBeReadEarnsAWarning() {
    Recommendation advice = advise(joinedToAWeek(EngineProfile.TRINO));

    assertThat(advice.action()).isEqualTo(Recommendation.Action.KEEP);
    assertThat(advice.warnings())
        .singleElement()
        .asString()
        .contains("shop.calendar", "joins.max-rows");
  }

  @Test
  void maskedLiteralsGiveAdviceThatIsLessCertain() {
    Filter range =
        Filter.and(
            List.of(
                Condition.of(2, Operation.GT, Value.masked(0, false)),
                Condition.of(2, Operation.LT, Value.masked(0, false))));

    Recommendation advice = advise(Stream.generate(() -> scan(range)).limit(100).toList());

    assertThat(advice.layout().columns()).map(Column::name).containsOnly("b");
    assertThat(advice.predicted().rowsShare()).isBetween(0.1, 0.13);
    assertThat(advice.interval().high()).isGreaterThan(0.5);
    assertThat(advice.evidence().maskedShare()).isEqualTo(1);
    assertThat(advice.warnings()).singleElement().asString().contains("less certain");
  }

  @Test
  void aFilterThatCannotBePushedDownEarnsNoCreditAndIsListed() {
    Scan.Details cast =
        new Scan.Details(
            List.of(),
            null,
            List.of(),
            List.of(
                new Scan.Unpushed(
                    CREATED, "CAST(created AS varchar) = ?", UnpushedReason.FUNCTION)),
            List.of());

    Recommendation advice =
        advise(Stream.generate(() -> on(0, Filter.always(), cast)).limit(16).toList());

    assertThat(advice.action()).isEqualTo(Recommendation.Action.KEEP);
    assertThat(advice.evidence().fixes())
        .extracting(Recommendation.QueryFix::condition)
        .containsExactly("CAST(created AS varchar) = ?");
  }

  private List<Scan> joinedToAWeek(EngineProfile engine) {
    return random
        .ints(60, 0, 100)
        .mapToObj(
            week ->
                on(
                    0,
                    Filter.always(),
                    new Scan.Details(
                        List.of(
                            new JoinFilter(
                                CREATED,
                                CALENDAR,
                                1,
                                Condition.of(2, Operation.EQ, Value.ofLong(week)),
                                List.of())),
                        engine,
                        List.of(),
                        List.of(),
                        List.of())))
        .toList();
  }

  private List<Filter> forecast(List<Scan> logged) {
    return table
        .forecast(logged, EngineProfile.SPARK, (ids, stats) -> table.sample())
        .scans()
        .scans()
        .stream()
        .map(Scan::filter)
        .toList();
  }

  private Scan on(long day, Filter filter, Scan.Details details) {
    return new Scan(
        TestingTable.NAME,
        "q",
        day * DAY + random.nextLong(DAY),
        filter,
        List.of(1, 2, 3),
        List.of(),
        1,
        random.nextLong(),
        details);
  }

  private static long day(Value value) {
    return (Long) value.decode(Types.LongType.get());
  }

  @Test
  void noFrozenOrderIsLaidOverAColumnThatMoves() {
    long day = 86_400_000;
    List<Scan> sliding =
        IntStream.range(0, 120)
            .mapToObj(
                i ->
                    new Scan(
                        TestingTable.NAME,
                        "q",
                        (670 + i / 4) * day,
                        Filter.and(
                            List.of(
                                Condition.of(3, Operation.GT_EQ, Value.ofLong(670 + i / 4 - 200)),
                                ranges(1 + i % 2, 1).get(0).filter())),
                        List.of(1, 2, 3),
                        List.of(),
                        1,
                        random.nextLong()))
            .toList();

    assertThat(advise(sliding).shortlist())
        .extracting(other -> other.layout().order())
        .filteredOn(order -> order.kind().isLearned() || order.kind().isCurve())
        .isNotEmpty()
        .flatExtracting(RowOrder::columns)
        .extracting(Column::name)
        .doesNotContain("created");
  }
}
