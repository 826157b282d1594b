package dev.icepilot.training;

import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import dev.icepilot.advisor.cost.ScanTimeFeature;
import dev.icepilot.scoring.PmmlScanTimeModel;
import java.util.List;
import org.dmg.pmml.PMML;

/** Trains a scan-time model on measured runs. The same runs give the same file. */
public final class ScanTimeTrainer {
  /** Some hundreds of noisy runs support only trees of one split, with large leaves. */
  private static final XgboostFitter.Shape SHAPE = new XgboostFitter.Shape(20, 1, 30);

  /** Mean absolute errors of the log of a scan's time, on tables that were left out of training. */
  public record Errors(double formula, double withModel) {}

  private ScanTimeTrainer() {}

  /** Returns the model's PMML. */
  public static byte[] train(List<TimedScan> scans) {
    List<ScanTimeFeature> features = List.of(ScanTimeFeature.values());
    LinearStage linear = new LinearStage(scans);
    List<XgboostFitter.Row> rows =
        scans.stream()
            .map(
                scan ->
                    new XgboostFitter.Row(
                        features.stream().map(feature -> (float) scan.feature(feature)).toList(),
                        linear.residual(scan),
                        1 / (scan.factor() * scan.factor())))
            .toList();
    PMML model =
        XgboostFitter.fit(
            Lists.transform(features, ScanTimeFeature::label),
            rows,
            SHAPE,
            1,
            "trained on " + scans.size() + " measured scans");
    linear.addTo(model);
    return XgboostFitter.toBytes(model);
  }

  /** Leaves out each table in turn, and predicts its scans through JPMML. */
  public static Errors crossValidate(List<TimedScan> scans) {
    double formula = 0;
    double withModel = 0;
    for (List<TimedScan> unseen :
        Multimaps.asMap(Multimaps.index(scans, TimedScan::table)).values()) {
      String table = unseen.get(0).table();
      PmmlScanTimeModel.Loaded model =
          new PmmlScanTimeModel.Loaded(
              train(scans.stream().filter(scan -> !scan.table().equals(table)).toList()));
      for (TimedScan scan : unseen) {
        double factor = scan.factor();
        formula += Math.abs(Math.log(factor));
        withModel += Math.abs(Math.log(factor / model.factor(scan::feature)));
      }
    }
    return new Errors(formula / scans.size(), withModel / scans.size());
  }
}
