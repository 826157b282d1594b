package dev.icepilot.bench;

import com.google.common.primitives.Floats;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import ml.dmlc.xgboost4j.java.Booster;
import ml.dmlc.xgboost4j.java.DMatrix;
import ml.dmlc.xgboost4j.java.XGBoost;
import ml.dmlc.xgboost4j.java.XGBoostError;

/** A random forest over the traits of candidates, from XGBoost. */
final class Forest {
  private Forest() {}

  static Map<Point, Double> predict(Map<Point, Double> known, List<Point> wanted, int seed) {
    List<String> traits =
        known.keySet().stream().flatMap(point -> point.traits().stream()).distinct().toList();
    double mean = known.values().stream().mapToDouble(Double::doubleValue).average().orElseThrow();
    double unit = mean > 0 ? mean : 1;
    try {
      DMatrix seen = matrix(List.copyOf(known.keySet()), traits);
      seen.setLabel(Floats.toArray(known.values().stream().map(cost -> cost / unit).toList()));
      Booster forest =
          XGBoost.train(
              seen,
              Map.<String, Object>of(
                  "num_parallel_tree",
                  30,
                  "eta",
                  1,
                  "lambda",
                  0,
                  "subsample",
                  0.7,
                  "colsample_bynode",
                  0.5,
                  "seed",
                  seed,
                  "nthread",
                  1),
              1,
              Map.of(),
              null,
              null);
      DMatrix unseen = matrix(wanted, traits);
      float[][] guesses = forest.predict(unseen);
      seen.dispose();
      unseen.dispose();
      forest.dispose();
      return IntStream.range(0, wanted.size())
          .boxed()
          .collect(Collectors.toMap(wanted::get, i -> guesses[i][0] * unit));
    } catch (XGBoostError e) {
      throw new IllegalStateException("the forest could not be fitted", e);
    }
  }

  private static DMatrix matrix(List<Point> points, List<String> traits) throws XGBoostError {
    float[] cells = new float[points.size() * traits.size()];
    for (int i = 0; i < cells.length; i++) {
      cells[i] =
          points.get(i / traits.size()).traits().contains(traits.get(i % traits.size())) ? 1 : 0;
    }
    return new DMatrix(cells, points.size(), traits.size(), Float.NaN);
  }
}
