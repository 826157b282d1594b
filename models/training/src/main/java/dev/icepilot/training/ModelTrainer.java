package dev.icepilot.training;

import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import dev.icepilot.advisor.search.candidate.RankingFeature;
import dev.icepilot.advisor.search.candidate.RankingModel;
import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.ProgressListener;
import dev.icepilot.api.message.TrainingResult;
import dev.icepilot.scoring.PmmlModel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongFunction;

/** Trains a ranking model. The same seed and number of tables give the same file. */
public final class ModelTrainer {
  /** One table is generated for judging the model for every so many that it is trained on. */
  private static final int TRAINED_PER_HELD_OUT = 5;

  /**
   * A trained model, judged on held-out tables beside the closed-form estimate that it corrects.
   */
  public record Result(
      byte[] pmml,
      int examples,
      int heldOutTables,
      TrainingResult.Accuracy model,
      TrainingResult.Accuracy estimateAlone) {}

  private ModelTrainer() {}

  public static Result train(
      long seed,
      int tables,
      int shortlist,
      List<TrainingExample.Example> own,
      ProgressListener progress) {
    int heldOut = Math.max(1, tables / TRAINED_PER_HELD_OUT);
    long[] seeds = new SplittableRandom(seed).longs(tables + heldOut).toArray();
    AtomicInteger done = new AtomicInteger();
    LongFunction<TrainingExample> generate =
        caseSeed -> {
          progress.report(
              "simulating layouts of table %s of %s"
                  .formatted(done.incrementAndGet(), seeds.length));
          return TrainingExample.generate(caseSeed);
        };
    List<TrainingExample> cases = Arrays.stream(seeds).parallel().mapToObj(generate).toList();
    List<TrainingExample.Example> examples = new ArrayList<>();
    cases.subList(0, tables).forEach(labelled -> examples.addAll(labelled.examples()));
    examples.addAll(own);

    progress.report("fitting trees to " + HumanReadable.count(examples.size(), "example"));
    byte[] pmml = fit(examples, seed, "icepilot train --seed " + seed + " --tables " + tables);

    // Judged through JPMML, so that the figures are those of the file and not of the booster.
    progress.report("judging the model on " + HumanReadable.count(heldOut, "unseen table"));
    List<TrainingExample> unseen = cases.subList(tables, cases.size());
    return new Result(
        pmml,
        examples.size(),
        heldOut,
        RankingAccuracy.accuracy(PmmlModel.load(pmml), unseen, shortlist),
        RankingAccuracy.accuracy(RankingModel.UNCORRECTED, unseen, shortlist));
  }

  /** Fits a ranking model, and returns its PMML. */
  static byte[] fit(List<TrainingExample.Example> examples, long seed, String description) {
    List<RankingFeature> features = List.of(RankingFeature.values());
    List<XgboostFitter.Row> rows =
        examples.stream()
            .map(
                example ->
                    new XgboostFitter.Row(
                        Lists.transform(features, example.features()::get),
                        example.features().correctionFor(example.share()),
                        example.weight()))
            .toList();
    return XgboostFitter.toBytes(
        XgboostFitter.fit(
            Lists.transform(features, RankingFeature::label),
            rows,
            new XgboostFitter.Shape(100, 5, Ints.constrainToRange(examples.size() / 20, 1, 30)),
            seed,
            description));
  }
}
