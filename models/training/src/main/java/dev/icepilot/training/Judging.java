package dev.icepilot.training;

import dev.icepilot.core.message.Trained;
import dev.icepilot.core.search.Feature;
import dev.icepilot.core.search.RankingModel;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.IntToDoubleFunction;

/**
 * Measures how well a model ranks the simulated candidates of tables that it was not trained on.
 */
final class Judging {
  private Judging() {}

  static Trained.Accuracy accuracy(
      RankingModel model, List<LabelledCase> cases, int shortlistSize) {
    record Judged(double predicted, double actual) {}
    DoubleSummaryStatistics errors = new DoubleSummaryStatistics();
    double first = 0;
    double shortlist = 0;
    for (LabelledCase labelled : cases) {
      List<Judged> ranked = new ArrayList<>();
      for (LabelledCase.Example example : labelled.examples()) {
        double estimate = example.features().get(Feature.LOG_ESTIMATE);
        ranked.add(
            new Judged(
                estimate + model.correction(example.features()),
                estimate + example.features().correctionFor(example.share())));
      }
      ranked.sort(Comparator.comparingDouble(Judged::predicted));
      ranked.forEach(judged -> errors.accept(Math.abs(judged.predicted - judged.actual)));
      IntToDoubleFunction bestOf =
          count -> ranked.stream().limit(count).mapToDouble(Judged::actual).min().orElseThrow();
      first += bestOf.applyAsDouble(1) - bestOf.applyAsDouble(ranked.size());
      shortlist += bestOf.applyAsDouble(shortlistSize) - bestOf.applyAsDouble(ranked.size());
    }
    return new Trained.Accuracy(
        errors.getAverage(),
        Math.expm1(first / cases.size()),
        Math.expm1(shortlist / cases.size()));
  }
}
