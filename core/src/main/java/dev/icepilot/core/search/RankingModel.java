package dev.icepilot.core.search;

/** A learned model of how far the closed-form estimate of a candidate is from its simulation. */
@FunctionalInterface
public interface RankingModel {
  /** Ranks by the estimate alone: the baseline that a trained model has to beat. */
  RankingModel UNCORRECTED = features -> 0;

  /** The log of the factor by which the estimate is off. Must be safe to call from any thread. */
  double correction(Features features);
}
