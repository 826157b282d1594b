package dev.icepilot.core.search;

import java.util.EnumMap;
import java.util.Map;

/** One candidate's value for every {@link Feature}. */
public final class Features {
  private final Map<Feature, Double> values = new EnumMap<>(Feature.class);

  /** All zero. */
  public Features() {}

  Features with(Feature feature, double value) {
    values.put(feature, value);
    return this;
  }

  /** In single precision, as models are trained. A feature that does not apply is 0. */
  public float get(Feature feature) {
    return values.getOrDefault(feature, 0.0).floatValue();
  }

  /** What a model should say of a candidate whose simulation gave this share of rows. */
  public double correctionFor(double simulatedShare) {
    return logShare(simulatedShare) - get(Feature.LOG_ESTIMATE);
  }

  /** The share of rows read, given a model's correction. */
  public double corrected(double correction) {
    return Math.max(0, StrictMath.exp(get(Feature.LOG_ESTIMATE) + correction) - Estimator.FLOOR);
  }

  static double logShare(double share) {
    return StrictMath.log(share + Estimator.FLOOR);
  }
}
