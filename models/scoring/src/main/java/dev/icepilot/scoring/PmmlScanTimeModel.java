package dev.icepilot.scoring;

import com.google.common.cache.CacheBuilder;
import dev.icepilot.advisor.cost.ScanTimeFeature;
import dev.icepilot.advisor.cost.ScanTimeModel;
import dev.icepilot.advisor.cost.ScanWork;
import dev.icepilot.api.engine.EngineProfile;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToDoubleFunction;

/**
 * The scan-time models that come with this build: one for each engine that has been measured.
 * Others keep the formula. Each is loaded when a table on remote storage first needs it.
 */
public enum PmmlScanTimeModel implements ScanTimeModel {
  SHIPPED;

  private static final Map<EngineProfile, Optional<Loaded>> BY_ENGINE = new ConcurrentHashMap<>();

  @Override
  public double factor(ScanWork work) {
    return BY_ENGINE
        .computeIfAbsent(work.reader(), PmmlScanTimeModel::load)
        .map(model -> model.factor(feature -> feature.of(work)))
        .orElse(1.0);
  }

  /** The name of an engine's model, and of the runs that it is trained on, without an extension. */
  public static String fileName(EngineProfile engine) {
    return "scan-time-" + engine.name().toLowerCase(Locale.ROOT);
  }

  private static Optional<Loaded> load(EngineProfile engine) {
    String file = fileName(engine) + ".pmml";
    return Optional.ofNullable(PmmlScanTimeModel.class.getResource(file))
        .map(unused -> new Loaded(PmmlRegression.shipped(file)));
  }

  /** One model, which predicts by how much the factor exceeds 1. */
  public static final class Loaded {
    private static final int REMEMBERED = 50_000;
    private static final double MIN_FACTOR = 0.25;

    /**
     * Keeps a float's exponent and three bits, so that a search's many like scans are scored once.
     */
    private static final int ROUNDING = 1 << 20;

    private final PmmlRegression regression;
    private final List<ScanTimeFeature> inputs;
    private final Map<List<Float>, Double> known =
        CacheBuilder.newBuilder().maximumSize(REMEMBERED).<List<Float>, Double>build().asMap();

    public Loaded(byte[] pmml) {
      regression = new PmmlRegression(pmml);
      inputs = regression.inputs(List.of(ScanTimeFeature.values()), ScanTimeFeature::label);
    }

    /** The measured time over the formula's. */
    public double factor(ToDoubleFunction<ScanTimeFeature> features) {
      return known.computeIfAbsent(
          inputs.stream().map(feature -> rounded(features.applyAsDouble(feature))).toList(),
          this::predict);
    }

    private static float rounded(double value) {
      return Float.intBitsToFloat((Float.floatToIntBits((float) value) + ROUNDING / 2) & -ROUNDING);
    }

    private double predict(List<Float> values) {
      Map<String, Float> arguments = new HashMap<>();
      for (int i = 0; i < values.size(); i++) {
        arguments.put(inputs.get(i).label(), values.get(i));
      }
      return Math.max(MIN_FACTOR, 1 + regression.predict(arguments));
    }
  }
}
