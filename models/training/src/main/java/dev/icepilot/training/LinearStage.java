package dev.icepilot.training;

import dev.icepilot.advisor.cost.ScanTimeFeature;
import java.util.List;
import java.util.stream.DoubleStream;
import org.apache.commons.math3.stat.regression.OLSMultipleLinearRegression;
import org.apache.commons.math3.util.MathArrays;
import org.dmg.pmml.DataField;
import org.dmg.pmml.DataType;
import org.dmg.pmml.MathContext;
import org.dmg.pmml.MiningField;
import org.dmg.pmml.MiningFunction;
import org.dmg.pmml.MiningSchema;
import org.dmg.pmml.OpType;
import org.dmg.pmml.PMML;
import org.dmg.pmml.True;
import org.dmg.pmml.mining.MiningModel;
import org.dmg.pmml.mining.Segment;
import org.dmg.pmml.regression.NumericPredictor;
import org.dmg.pmml.regression.RegressionModel;
import org.dmg.pmml.regression.RegressionTable;

/**
 * The first stage of a scan-time model, from which its trees are boosted. Time grows in proportion
 * to these features, which trees could follow only in steps, and not beyond the runs that they have
 * seen.
 */
final class LinearStage {
  private static final List<ScanTimeFeature> FEATURES =
      List.of(
          ScanTimeFeature.PLANNING_SHARE,
          ScanTimeFeature.REQUEST_SHARE,
          ScanTimeFeature.VALUES_PER_BYTE,
          ScanTimeFeature.PASSING_VALUES_PER_BYTE);
  private static final int REWEIGHTINGS = 20;

  /** Runs that are fitted more closely than this count no more for it. */
  private static final double NOISE = 0.05;

  /** The intercept, and then one for each feature. */
  private double[] coefficients = new double[1 + FEATURES.size()];

  /** Minimises the absolute relative errors, by reweighted least squares. */
  LinearStage(List<TimedScan> scans) {
    for (int round = 0; round < REWEIGHTINGS; round++) {
      double[][] inputs = new double[scans.size()][];
      double[] labels = new double[scans.size()];
      for (int i = 0; i < labels.length; i++) {
        TimedScan scan = scans.get(i);
        double error = Math.max(NOISE, Math.abs(residual(scan)) / scan.factor());
        double weight = 1 / scan.factor() / Math.sqrt(error);
        inputs[i] = MathArrays.scale(weight, inputs(scan));
        labels[i] = weight * (scan.factor() - 1);
      }
      OLSMultipleLinearRegression regression = new OLSMultipleLinearRegression();
      regression.setNoIntercept(true);
      regression.newSampleData(labels, inputs);
      coefficients = regression.estimateRegressionParameters();
    }
  }

  private static double[] inputs(TimedScan scan) {
    return DoubleStream.concat(DoubleStream.of(1), FEATURES.stream().mapToDouble(scan::feature))
        .toArray();
  }

  /** What it leaves for the trees to explain. */
  double residual(TimedScan scan) {
    return scan.factor() - 1 - MathArrays.linearCombination(coefficients, inputs(scan));
  }

  /** Adds it to a sum of trees, which may not use all its features. */
  void addTo(PMML trees) {
    MiningModel sum = (MiningModel) trees.getModels().get(0);
    MiningSchema used = new MiningSchema();
    RegressionTable table = new RegressionTable((float) coefficients[0]);
    for (int i = 0; i < FEATURES.size(); i++) {
      String label = FEATURES.get(i).label();
      used.addMiningFields(new MiningField(label));
      table.addNumericPredictors(new NumericPredictor(label, (float) coefficients[1 + i]));
      if (sum.getMiningSchema().getMiningFields().stream()
          .noneMatch(field -> field.getName().equals(label))) {
        sum.getMiningSchema().addMiningFields(new MiningField(label));
        trees
            .getDataDictionary()
            .addDataFields(new DataField(label, OpType.CONTINUOUS, DataType.FLOAT));
      }
    }
    RegressionModel linear =
        new RegressionModel(MiningFunction.REGRESSION, used, List.of(table))
            .setMathContext(MathContext.FLOAT);
    sum.getSegmentation().getSegments().add(0, new Segment(True.INSTANCE, linear).setId("linear"));
  }
}
