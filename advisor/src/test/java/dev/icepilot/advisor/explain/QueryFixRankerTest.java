package dev.icepilot.advisor.explain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.icepilot.advisor.WithAdvisor;
import dev.icepilot.api.filter.Filter;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.scan.Scan;
import dev.icepilot.api.scan.UnpushedReason;
import java.util.List;
import org.junit.jupiter.api.Test;

class QueryFixRankerTest extends WithAdvisor {
  private List<Scan> scansWith(int count, Scan.Unpushed note) {
    Scan.Details details = new Scan.Details(List.of(), null, List.of(), List.of(note), List.of());
    return ranges(1, count).stream()
        .map(
            scan ->
                new Scan(
                    scan.table(),
                    "q",
                    0,
                    Filter.always(),
                    scan.columns(),
                    List.of(),
                    1,
                    scan.draw(),
                    details))
        .toList();
  }

  @Test
  void aRarerConditionComesFirstIfItsFixSavesMore() {
    List<Recommendation.QueryFix> fixes =
        advise(
                scansWith(50, new Scan.Unpushed(1, "a = b", UnpushedReason.OTHER_COLUMN)),
                scansWith(
                    30,
                    new Scan.Unpushed(
                        1, "a + ? < ?", UnpushedReason.FUNCTION, between(1, 0, 9000), false)),
                scansWith(
                    20,
                    new Scan.Unpushed(
                        2, "b + ? < ?", UnpushedReason.FUNCTION, between(2, 0, 1000), false)))
            .evidence()
            .fixes();

    assertThat(fixes)
        .extracting(Recommendation.QueryFix::condition)
        .containsExactly("b + ? < ?", "a + ? < ?", "a = b");
    assertThat(fixes.get(0).rewrite()).isEqualTo("b >= ? AND b <= ?");
    assertThat(fixes.get(0).maxSaving()).isCloseTo(0.2 * 0.9, within(0.01));
    assertThat(fixes.get(1).maxSaving()).isCloseTo(0.3 * 0.1, within(0.01));
    assertThat(fixes.get(2).maxSaving()).isZero();
  }
}
