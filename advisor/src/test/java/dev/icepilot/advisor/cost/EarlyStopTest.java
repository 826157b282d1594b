package dev.icepilot.advisor.cost;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icepilot.advisor.WithAdvisor;
import dev.icepilot.api.cost.Objective;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.scan.Scan;
import dev.icepilot.api.scan.ScanPurpose;
import java.util.List;
import org.junit.jupiter.api.Test;

class EarlyStopTest extends WithAdvisor {
  private Recommendation adviseUnder(Scan.Limit limit) {
    objective = Objective.COST;
    return advise(
        ranges(1, 40).stream()
            .map(
                scan ->
                    new Scan(
                        scan.table(),
                        "q",
                        0,
                        between(1, 0, 2000),
                        scan.columns(),
                        List.of(),
                        1,
                        scan.draw(),
                        scan.details().with(new Scan.Use(ScanPurpose.QUERY, limit))))
            .toList());
  }

  @Test
  void aPreviewCostsLittleUnderAnyLayoutAndATopListDoesNot() {
    Recommendation whole = adviseUnder(null);
    Recommendation preview = adviseUnder(new Scan.Limit(10, null, false));

    assertThat(whole.action()).isEqualTo(Recommendation.Action.REWRITE);
    assertThat(preview.current().costBytes()).isLessThan(whole.current().costBytes() / 5);
    assertThat(adviseUnder(new Scan.Limit(10, 1, true)).current()).isEqualTo(whole.current());
  }
}
