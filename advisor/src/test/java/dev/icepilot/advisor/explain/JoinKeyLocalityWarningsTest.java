package dev.icepilot.advisor.explain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.icepilot.advisor.TestingTable;
import dev.icepilot.advisor.WithAdvisor;
import dev.icepilot.advisor.cost.LayoutEvaluator;
import dev.icepilot.advisor.prune.PreparedScans;
import dev.icepilot.advisor.simulate.LayoutSimulator;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.filter.Filter;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.LinearOrder;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.sample.RankEncodedSample;
import dev.icepilot.api.scan.Scan;
import dev.icepilot.api.schema.Column;
import java.util.List;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JoinKeyLocalityWarningsTest extends WithAdvisor {
  private static final int B = 2;
  private static final int CREATED = 3;

  @Test
  void warnsOfAGroupingWhoseRowsWouldBeParted() {
    table = TestingTable.loadedBy(CREATED);

    assertThat(advise(ranges(B, 45), groupedBy(CREATED, 5)).warnings())
        .containsExactly(
            "rows with the same created are stored together today and would not be, so joins and"
                + " GROUP BY on it may get slower; that concerns 10.0% of the scans, such as sums");
  }

  @Test
  void warnsOfAJoinToo() {
    table = TestingTable.loadedBy(CREATED);
    Scan join =
        new Scan(
            TestingTable.NAME,
            "join",
            0,
            Filter.always(),
            List.of(CREATED),
            List.of(CREATED),
            1,
            0);

    assertThat(advise(ranges(B, 45), List.of(join)).warnings())
        .singleElement()
        .asString()
        .contains("the same created")
        .endsWith("such as join");
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "rows that are apart already, 1, 2, 3, REWRITE",
    "rows that stay together, 3, 4, 3, REWRITE",
    "a key with few values, 4, 2, 4, REWRITE",
    "a key that does not repeat, 6, 2, 6, REWRITE",
    "a table that is kept as it is, 3, 3, 3, KEEP"
  })
  void saysNothingOf(
      String what, int loadedBy, int filtered, int key, Recommendation.Action action) {
    table = TestingTable.loadedBy(loadedBy);

    Recommendation advice = advise(ranges(filtered, 45), groupedBy(key, 5));

    assertThat(advice.action()).isEqualTo(action);
    assertThat(advice.warnings()).as(what).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"3, 0.0024", "4, 0"})
  void eachRowThatIsGroupedByAPartedKeyCostsTime(int key, double seconds) {
    table = TestingTable.loadedBy(CREATED);
    Layout byB =
        new Layout(
            Partitioning.NONE,
            new LinearOrder(List.of(Column.of(TestingTable.SCHEMA, B))),
            TestingTable.AS_LOADED.sizes());
    Scan all = groupedBy(key, 1).get(0);
    Scan tenth = all.withFilter(between(1, 0, 999));

    assertThat(lostSeconds(all, byB)).isCloseTo(seconds, within(0.15 * seconds + 1e-9));
    assertThat(lostSeconds(tenth, byB)).isCloseTo(seconds / 10, within(0.02 * seconds + 1e-9));
  }

  /** What a scan takes longer under a layout than it would without its grouping. */
  private double lostSeconds(Scan scan, Layout layout) {
    ToDoubleFunction<Scan> seconds =
        one -> {
          PreparedScans scans =
              new PreparedScans(List.of(one), TestingTable.SCHEMA, EngineProfile.SPARK);
          LayoutSimulator simulator =
              new LayoutSimulator(scans, new RankEncodedSample(table.sample()), table.stats());
          return new LayoutEvaluator(scans, table.stats(), settings().search().charges())
              .costOf(simulator.simulate(layout))
              .seconds();
        };
    return seconds.applyAsDouble(scan)
        - seconds.applyAsDouble(scan.without(Set.copyOf(scan.details().groupColumns())));
  }

  private List<Scan> groupedBy(int fieldId, int count) {
    return random
        .longs(count)
        .mapToObj(
            draw ->
                new Scan(
                    TestingTable.NAME,
                    "sums",
                    0,
                    Filter.always(),
                    List.of(fieldId),
                    List.of(),
                    1,
                    draw,
                    new Scan.Details(List.of(), null, List.of(), List.of(), List.of(fieldId))))
        .toList();
  }
}
