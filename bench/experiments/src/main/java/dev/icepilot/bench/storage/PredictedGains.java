package dev.icepilot.bench.storage;

import static java.util.Objects.requireNonNull;

import dev.icepilot.advisor.cost.LayoutEvaluator;
import dev.icepilot.advisor.cost.ScanTimeModel;
import dev.icepilot.advisor.prune.FileZoneMap;
import dev.icepilot.advisor.simulate.LayoutSimulator;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.scoring.PmmlScanTimeModel;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/** Holds the gains that icepilot predicts against those that Spark then shows, table by table. */
public final class PredictedGains {
  private static final String ADVISED = "icepilot";
  private static final int QUERIES = 20;
  private static final double CLOSE = 0.15;

  /** A gain as it is predicted with the learned model and without. */
  private record Predicted(double withModel, double byFormula) {}

  /**
   * One advised rewrite.
   *
   * @param advised for the queries that were learned from
   * @param ofTimed for those that are timed, which leaves out the luck of their draw
   */
  private record Outcome(double measured, Predicted advised, Predicted ofTimed) {}

  private PredictedGains() {}

  /**
   * Builds and times what is missing.
   *
   * @param args the checkout, a folder, and the {@linkplain Dataset#parse datasets}
   */
  public static void run(List<String> args, PrintStream out)
      throws IOException, InterruptedException {
    List<Outcome> outcomes = new ArrayList<>();
    try (S3Lake lake = new S3Lake(Path.of(args.get(0)), Path.of(args.get(1)))) {
      QueryTimer timer = new QueryTimer(lake.spark(), lake);
      for (String dataset : args.subList(2, args.size())) {
        measure(Dataset.parse(dataset).timedOn(QUERIES), lake, timer, out).ifPresent(outcomes::add);
      }
    }
    out.printf(
        "%d tables, %d rewritten, %d slower%n",
        args.size() - 2,
        outcomes.size(),
        outcomes.stream().filter(one -> one.measured < 0).count());
    report("as advised", outcomes, one -> one.advised.withModel, out);
    report("  by the formula alone", outcomes, one -> one.advised.byFormula, out);
    report("for the timed queries", outcomes, one -> one.ofTimed.withModel, out);
    report("  by the formula alone", outcomes, one -> one.ofTimed.byFormula, out);
  }

  private static Optional<Outcome> measure(
      Dataset data, S3Lake lake, QueryTimer timer, PrintStream out)
      throws IOException, InterruptedException {
    List<String> names = List.of(Contenders.LOADED, ADVISED);
    Contenders contenders = new Contenders(lake, data);
    contenders.buildAndCompare(names);
    Recommendation advice =
        (Recommendation) MessageJson.readChecked(Files.readString(contenders.advice(ADVISED)));
    if (advice.action() != Recommendation.Action.REWRITE) {
      out.println(data.table() + ": keep, since " + advice.reason());
      return Optional.empty();
    }
    Map<String, List<Reading>> runs = timer.timeOnce(names, data);
    double before = Reading.sum(requireNonNull(runs.get(Contenders.LOADED))).taskSeconds();
    double after = Reading.sum(requireNonNull(runs.get(ADVISED))).taskSeconds();
    Predicted learned = predict(lake, data.training(), advice.layout());
    // The advice's gain also allows for queries that its layout was not fitted to.
    Outcome outcome =
        new Outcome(
            1 - after / before,
            new Predicted(advice.gain(), advice.gain() + learned.byFormula - learned.withModel),
            predict(lake, data.test(), advice.layout()));
    out.printf(
        Locale.ROOT,
        "%s: %.1f s to %.1f s, gain %.2f; advised %.2f (formula %.2f); for these queries %.2f (%.2f): %s%n",
        data.table(),
        before,
        after,
        outcome.measured,
        outcome.advised.withModel,
        outcome.advised.byFormula,
        outcome.ofTimed.withModel,
        outcome.ofTimed.byFormula,
        advice.layout().describe());
    return Optional.of(outcome);
  }

  private static Predicted predict(S3Lake lake, List<String> queries, Layout layout) {
    return new ModelledTable(lake, Contenders.LOADED, EngineProfile.SPARK, queries)
        .review(
            review -> {
              List<FileZoneMap> files =
                  new LayoutSimulator(review.scans(), review.ranked(), review.today().stats())
                      .simulate(layout);
              ToDoubleFunction<ScanTimeModel> gain =
                  model -> {
                    LayoutEvaluator costs =
                        new LayoutEvaluator(
                            review.scans(),
                            review.today().stats(),
                            review.settings().with(model).search().charges());
                    return 1
                        - costs.costOf(files, layout.skipping()).bytes()
                            / costs.costOf(review.today().files()).bytes();
                  };
              return new Predicted(
                  gain.applyAsDouble(PmmlScanTimeModel.SHIPPED),
                  gain.applyAsDouble(ScanTimeModel.FORMULA_ALONE));
            });
  }

  private static void report(
      String what, List<Outcome> outcomes, ToDoubleFunction<Outcome> predicted, PrintStream out) {
    double[] errors =
        outcomes.stream()
            .mapToDouble(one -> Math.abs(predicted.applyAsDouble(one) - one.measured))
            .toArray();
    out.printf(
        Locale.ROOT,
        "%s: off by %.1f points on average, and by at most %.0f in %d%n",
        what,
        100 * Arrays.stream(errors).average().orElse(0),
        100 * CLOSE,
        Arrays.stream(errors).filter(error -> error <= CLOSE).count());
  }
}
