package dev.icepilot.core.message;

import org.jspecify.annotations.Nullable;

/**
 * What a rewrite would save and cost. For {@code keep}, it is the best rewrite that was turned
 * down.
 *
 * @param scope which files: {@code all}, {@code new} or {@code partitions}
 * @param costBytes the bytes of scanning that cost as much as the rewrite
 * @param scansPerDay null, as is all that follows from it, for a workload without times
 * @param paybackDays null too if the rewrite saves nothing
 * @param horizonDays the time within which it has to pay
 * @param money null without prices
 */
public record Payback(
    String scope,
    long rewriteBytes,
    long costBytes,
    long savingBytesPerScan,
    @Nullable Double scansPerDay,
    @Nullable Long savingBytesPerDay,
    @Nullable Double paybackDays,
    @Nullable Double horizonDays,
    @Nullable Money money) {
  /** The same at the user's prices. */
  public record Money(String currency, double cost, @Nullable Double savingPerDay) {}

  public boolean pays() {
    return paybackDays != null && horizonDays != null && paybackDays < horizonDays;
  }
}
