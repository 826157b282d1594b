package dev.icepilot.advisor.explain;

import dev.icepilot.api.cost.PricePreset;
import dev.icepilot.api.message.Payback;
import dev.icepilot.api.message.Recommendation;
import java.util.Objects;
import java.util.Optional;

/**
 * What a recommendation's rewrite saves and costs, in task time and in money. Money is at the
 * user's {@code price.scan}, or else at the list price of a cluster's time and requests.
 *
 * @param atListPrices whether the user has set no price
 */
public record Savings(
    double secondsPerScan,
    double moneyPerScan,
    double rewriteSeconds,
    double rewriteMoney,
    String currency,
    boolean atListPrices) {

  /** Empty for advice to keep, and for advice of release 0.1.0, which has no times. */
  public static Optional<Savings> of(Recommendation advice) {
    Payback payback = advice.payback();
    Double before = advice.current().scanSeconds();
    Double after = advice.predicted().scanSeconds();
    if (advice.action() != Recommendation.Action.REWRITE
        || payback == null
        || before == null
        || after == null) {
      return Optional.empty();
    }
    double rewriteSeconds =
        (double) payback.costBytes() * before / (double) Math.max(1, advice.current().costBytes());
    Payback.Money priced = payback.money();
    if (priced != null) {
      double perScan =
          priced.cost()
              / (double) Math.max(1, payback.costBytes())
              * (double) payback.savingBytesPerScan();
      return Optional.of(
          new Savings(
              before - after, perScan, rewriteSeconds, priced.cost(), priced.currency(), false));
    }
    double requests =
        Objects.requireNonNullElse(advice.current().requests(), 0.0)
            - Objects.requireNonNullElse(advice.predicted().requests(), 0.0);
    PricePreset cluster = PricePreset.CLUSTER;
    return Optional.of(
        new Savings(
            before - after,
            cluster.dollars(before - after, requests),
            rewriteSeconds,
            cluster.dollars(rewriteSeconds, 0),
            "USD",
            true));
  }
}
