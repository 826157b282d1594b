package dev.icepilot.training;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icepilot.core.Progress;
import dev.icepilot.core.message.Trained;
import dev.icepilot.core.search.RankingModel;
import dev.icepilot.scoring.PmmlModel;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class TrainerTest {
  @Test
  void theSameSeedGivesTheSameFile() {
    byte[] first = Trainer.train(5, 3, 12, List.of(), Progress.SILENT).pmml();

    assertThat(Trainer.train(5, 3, 12, List.of(), Progress.SILENT).pmml()).isEqualTo(first);
    assertThat(Trainer.train(6, 3, 12, List.of(), Progress.SILENT).pmml()).isNotEqualTo(first);
  }

  /**
   * Fails when the features or the simulator have moved away from the shipped model: train it
   * again.
   */
  @Test
  void theShippedModelBeatsTheEstimateOnUnseenTables() {
    List<LabelledCase> unseen =
        LongStream.range(1000, 1024).parallel().mapToObj(LabelledCase::generate).toList();

    Trained.Accuracy model = Judging.accuracy(PmmlModel.load(PmmlModel.shippedPmml()), unseen, 12);
    Trained.Accuracy estimate = Judging.accuracy(RankingModel.UNCORRECTED, unseen, 12);

    assertThat(model.logError()).isLessThan(estimate.logError());
    assertThat(model.firstPickExcess()).isLessThan(estimate.firstPickExcess());
    assertThat(model.shortlistExcess()).isLessThan(0.02);
  }
}
