package dev.icepilot.scoring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.icepilot.core.InputException;
import org.junit.jupiter.api.Test;

class PmmlModelTest {
  @Test
  void theShippedModelIsAnEnsembleOfTreesAndLoadsOnce() {
    assertThat(new String(PmmlModel.shippedPmml(), UTF_8)).contains("<MiningModel", "<TreeModel");
    assertThat(PmmlModel.load(PmmlModel.shippedPmml()))
        .isSameAs(PmmlModel.load(PmmlModel.shippedPmml()));
  }

  @Test
  void refusesWhatIsNotPmml() {
    assertThatThrownBy(() -> PmmlModel.load("{\"trees\": []}".getBytes(UTF_8)))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("model.path");
  }

  @Test
  void namesAFeatureThatItDoesNotKnow() {
    byte[] foreign =
        new String(PmmlModel.shippedPmml(), UTF_8)
            .replace("log_matching", "moon_phase")
            .getBytes(UTF_8);

    assertThatThrownBy(() -> PmmlModel.load(foreign))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("moon_phase");
  }
}
