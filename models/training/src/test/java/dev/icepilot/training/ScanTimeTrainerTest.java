package dev.icepilot.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.icepilot.advisor.cost.ScanTimeFeature;
import dev.icepilot.advisor.cost.ScanWork;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.filter.Filter;
import dev.icepilot.api.scan.Scan;
import dev.icepilot.api.schema.TableRef;
import dev.icepilot.scoring.PmmlScanTimeModel;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScanTimeTrainerTest {
  private static List<TimedScan> shippedRuns() throws IOException {
    return TimedScan.read(Path.of(System.getProperty("root.dir"), "models/scan-time-spark.csv"));
  }

  @Test
  void theModelBeatsTheFormulaOnTablesThatItHasNotSeen() throws IOException {
    ScanTimeTrainer.Errors errors = ScanTimeTrainer.crossValidate(shippedRuns());

    assertThat(errors.withModel()).isLessThan(0.75 * errors.formula());
  }

  @Test
  void theShippedModelIsTheOneThatTheRunsGiveAndServesOnlySpark() throws IOException {
    PmmlScanTimeModel.Loaded trained =
        new PmmlScanTimeModel.Loaded(ScanTimeTrainer.train(shippedRuns()));
    ScanWork work = work(EngineProfile.SPARK);

    assertThat(PmmlScanTimeModel.SHIPPED.factor(work))
        .isNotEqualTo(1)
        .isCloseTo(trained.factor(feature -> feature.of(work)), within(0.01));
    assertThat(PmmlScanTimeModel.SHIPPED.factor(work(EngineProfile.TRINO))).isEqualTo(1);
  }

  @Test
  void runsAreReadAsTheyWereWritten(@TempDir Path folder) throws IOException {
    TimedScan.write(shippedRuns(), folder.resolve("runs.csv"));

    assertThat(TimedScan.read(folder.resolve("runs.csv"))).isNotEmpty().isEqualTo(shippedRuns());
  }

  private static ScanWork work(EngineProfile engine) {
    Scan scan =
        new Scan(
            new TableRef(List.of("n", "t"), ""),
            "q",
            0,
            Filter.always(),
            List.of(1, 2, 3, 4, 5, 6, 7, 8),
            List.of(),
            1,
            0);
    return new ScanWork(scan, engine, 9e6, 2e7, 8e7, 8e6, 1e6, 7e7, 2e7, 25, 4);
  }

  @Test
  void timeGrowsWithTheValuesThatAScanDecodesBeyondAllTrainingRuns() throws IOException {
    PmmlScanTimeModel.Loaded model =
        new PmmlScanTimeModel.Loaded(ScanTimeTrainer.train(shippedRuns()));
    double most =
        shippedRuns().stream()
            .mapToDouble(run -> run.feature(ScanTimeFeature.VALUES_PER_BYTE))
            .max()
            .orElseThrow();
    DoubleUnaryOperator factor =
        values -> model.factor(feature -> feature == ScanTimeFeature.VALUES_PER_BYTE ? values : 0);

    assertThat(factor.applyAsDouble(4 * most)).isGreaterThan(1.2 * factor.applyAsDouble(2 * most));
  }
}
