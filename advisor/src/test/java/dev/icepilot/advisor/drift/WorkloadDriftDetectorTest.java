package dev.icepilot.advisor.drift;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import dev.icepilot.advisor.explain.DriftSentences;
import dev.icepilot.advisor.settings.DriftSettings;
import dev.icepilot.advisor.workload.SteadyStateWorkload;
import dev.icepilot.api.filter.Condition;
import dev.icepilot.api.filter.Filter;
import dev.icepilot.api.scan.Scan;
import dev.icepilot.api.schema.TableRef;
import dev.icepilot.api.schema.Value;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

/**
 * Streams a month of scans, one every five minutes from a Monday on, and stores the watch as it
 * goes.
 */
class WorkloadDriftDetectorTest {
  private static final long HOUR = 3_600_000;
  private static final long DAY = 24 * HOUR;
  private static final long GAP = HOUR / 12;
  private static final long MONDAY = Instant.parse("2026-01-05T00:00:00Z").toEpochMilli();
  private static final DriftSettings SETTINGS =
      new DriftSettings(1e-5, 0.15, 7 * DAY, 7 * HOUR / 6);
  private static final Schema SCHEMA =
      new Schema(
          Types.NestedField.optional(1, "a", Types.LongType.get()),
              Types.NestedField.optional(2, "b", Types.LongType.get()),
          Types.NestedField.optional(3, "c", Types.LongType.get()),
              Types.NestedField.optional(4, "day", Types.DateType.get()));

  private final Random random = new Random(1);
  private WorkloadDriftDetector detector = new WorkloadDriftDetector();

  @Test
  void saysWhichColumnRoseAndWhen() throws IOException {
    WorkloadShift shift =
        only(play(time -> lookup(random.nextDouble() < (time < 10 * DAY ? 0.04 : 0.61) ? 2 : 1)));

    assertThat(shift.time() - MONDAY).isBetween(10 * DAY, 10 * DAY + 100 * GAP);
    assertThat(shift.start() - MONDAY).isCloseTo(10 * DAY, within(32 * GAP));
    assertThat(words(shift))
        .matches("filters on b rose from [345]% to [5-8]\\d% of scans; filters on a fell .*");
    assertThat(detector.driftSummary().since()).isBetween(shift.start(), shift.time());
  }

  @Test
  void aNewWorkloadStartsAtItsFirstScanAndKnowsTheAgeOfTheLast() throws IOException {
    long change = 10 * DAY + 3 * GAP;
    play(time -> lookup(time < change ? 1 : 2));

    assertThat(detector.driftSummary().since()).isEqualTo(MONDAY + change);
    assertThat(detector.driftSummary().formerAge()).isEqualTo(change);
  }

  @Test
  void seesAnotherKindOfCondition() throws IOException {
    assertThat(
            words(
                only(
                    play(
                        time ->
                            Condition.of(
                                1,
                                time < 10 * DAY ? Operation.EQ : Operation.GT,
                                Value.ofLong(random.nextInt(1000)))))))
        .contains("range filters on a rose from 0%");
  }

  @Test
  void seesColumnsComeTogether() throws IOException {
    WorkloadShift shift =
        only(
            play(
                time ->
                    time < 10 * DAY
                        ? lookup(1 + random.nextInt(2))
                        : random.nextBoolean()
                            ? Filter.and(List.of(lookup(1), lookup(2)))
                            : Filter.always()));

    assertThat(words(shift)).startsWith("filters on both a and b rose from 0%");
  }

  @Test
  void seesOtherValuesAndWiderRanges() throws IOException {
    assertThat(
            words(
                only(
                    play(
                        time ->
                            range(
                                4,
                                time < 10 * DAY
                                    ? 9000 + random.nextInt(2000)
                                    : 10_900 + random.nextInt(100),
                                5)))))
        .matches("values above DATE '\\S+' rose from .* of the filters on day");
    detector = new WorkloadDriftDetector();
    assertThat(words(only(play(time -> range(1, random.nextInt(1000), time < 10 * DAY ? 5 : 500)))))
        .startsWith("wide ranges rose");
  }

  @Test
  void aSlidingWeekIsNoChange() throws IOException {
    assertThat(play(time -> range(4, (MONDAY + time) / DAY - (random.nextBoolean() ? 7 : 14), 7)))
        .isEmpty();
  }

  @Test
  void nightsAndWeekendsAreNormalOnceSeen() throws IOException {
    assertThat(play(time -> lookup(time / DAY % 7 >= 5 ? 3 : time % DAY < 12 * HOUR ? 1 : 2)))
        .isNotEmpty()
        .allMatch(shift -> shift.time() < MONDAY + 7 * DAY);
    assertThat(detector.driftSummary().since()).isEqualTo(Long.MIN_VALUE);
  }

  @Test
  void aChangeOnTheFirstWeekendCountsForTwoDaysUntilMondayShowsWhatItIs() {
    List<Scan> week =
        LongStream.range(0, (5 * DAY + 4 * HOUR) / GAP)
            .mapToObj(i -> scan(i * GAP, lookup(i * GAP < 5 * DAY ? 1 : 2)))
            .toList();
    detector.observe(week, SETTINGS);

    assertThat(detector.driftSummary().since()).isEqualTo(Long.MIN_VALUE);
    assertThat(detector.driftSummary().weekendSince()).isEqualTo(MONDAY + 5 * DAY);
    List<Scan> expected =
        new SteadyStateWorkload(week, week.size(), 5 * DAY)
            .withWholeWeekend(MONDAY + 5 * DAY, MONDAY + 5 * DAY + 4 * HOUR)
            .scans();
    assertThat(
            expected.stream()
                    .filter(scan -> scan.time() >= MONDAY + 5 * DAY)
                    .mapToDouble(Scan::weight)
                    .sum()
                / expected.stream().mapToDouble(Scan::weight).sum())
        .isCloseTo(2 / 7.0, within(0.01));

    detector.observe(
        LongStream.range(0, 200)
            .mapToObj(i -> scan(7 * DAY + 12 * HOUR + i * GAP, lookup(1)))
            .toList(),
        SETTINGS);
    assertThat(detector.driftSummary().weekendSince()).isNull();
  }

  @Test
  void aGradualShiftCannotCreepPast() throws IOException {
    List<WorkloadShift> shifts =
        play(time -> lookup(random.nextDouble() < 0.2 + 0.5 * time / (30 * DAY) ? 2 : 1));

    assertThat(shifts.get(0).time()).isLessThan(MONDAY + 22 * DAY);
    assertThat(words(shifts.get(0))).startsWith("filters on b rose");
  }

  @Test
  void aBurstIsReportedAndDoesNotLast() throws IOException {
    play(time -> lookup(1));
    detector.observe(
        LongStream.range(0, 500).mapToObj(i -> scan(30 * DAY + i * HOUR / 500, lookup(2))).toList(),
        SETTINGS);
    detector.observe(
        LongStream.range(0, 500).mapToObj(i -> scan(30 * DAY + HOUR + i * GAP, lookup(1))).toList(),
        SETTINGS);

    assertThat(detector.driftSummary().shifts()).hasSize(1);
    assertThat(detector.driftSummary().since()).isEqualTo(Long.MIN_VALUE);
  }

  @Test
  void theRangesOfAColumnThatIsSeldomFilteredAreNoNews() throws IOException {
    assertThat(
            play(
                time ->
                    random.nextInt(20) > 0
                        ? lookup(1)
                        : range(2, random.nextInt(1000), time < 15 * DAY ? 5 : 500)))
        .isEmpty();
  }

  @Test
  void theOldRangesOfAColumnThatWasRareAreNotReportedAWindowLater() throws IOException {
    assertThat(
            play(
                time ->
                    time >= 14 * DAY
                        ? range(2, random.nextInt(1000), 500)
                        : random.nextInt(70) > 0 ? lookup(1) : range(2, random.nextInt(1000), 5)))
        .extracting(shift -> (shift.time() - MONDAY) / DAY)
        .containsExactly(14L);
  }

  @Test
  void theReturnOfAWorkloadThatWasReplacedIsNews() throws IOException {
    assertThat(play(time -> lookup(time / (5 * DAY) == 2 ? 2 : 1)))
        .extracting(shift -> (shift.time() - MONDAY) / DAY)
        .containsExactly(10L, 15L);
  }

  private List<WorkloadShift> play(LongFunction<Filter> filters) throws IOException {
    for (long day = 0; day < 30; day++) {
      detector.observe(
          LongStream.range(day * DAY / GAP, (day + 1) * DAY / GAP)
              .mapToObj(i -> scan(i * GAP, filters.apply(i * GAP)))
              .toList(),
          SETTINGS);
      ByteArrayDataOutput out = ByteStreams.newDataOutput();
      WorkloadDriftDetector.CODEC.write(detector, out);
      detector = WorkloadDriftDetector.CODEC.read(1, ByteStreams.newDataInput(out.toByteArray()));
    }
    return detector.driftSummary().shifts();
  }

  private static WorkloadShift only(List<WorkloadShift> shifts) {
    assertThat(shifts).hasSize(1);
    return shifts.get(0);
  }

  private static String words(WorkloadShift shift) {
    return new DriftSentences(SCHEMA, false).of(shift.finding(SCHEMA).orElseThrow());
  }

  private Filter lookup(int column) {
    return Condition.of(column, Operation.EQ, Value.ofLong(random.nextInt(1000)));
  }

  private static Filter range(int column, long from, long width) {
    return Filter.and(
        List.of(
            Condition.of(column, Operation.GT_EQ, Value.ofLong(from)),
            Condition.of(column, Operation.LT_EQ, Value.ofLong(from + width))));
  }

  private Scan scan(long time, Filter filter) {
    return new Scan(
        new TableRef(List.of("n", "t"), "uuid"),
        "q",
        MONDAY + time,
        filter,
        List.of(1),
        List.of(),
        1,
        random.nextLong());
  }
}
