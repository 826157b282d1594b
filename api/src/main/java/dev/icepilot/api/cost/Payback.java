package dev.icepilot.api.cost;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.icepilot.api.layout.Layout;
import java.util.Objects;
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
 * @param sortOrderBytesPerDay what any layout that gives the table a sort order costs its writers;
 *     null if nothing
 * @param savings null in advice of release 0.1.0
 */
public record Payback(
    @JsonProperty("scope") String scope,
    @JsonProperty("rewrite_bytes") long rewriteBytes,
    @JsonProperty("cost_bytes") long costBytes,
    @JsonProperty("saving_bytes_per_scan") long savingBytesPerScan,
    @JsonProperty("scans_per_day") @Nullable Double scansPerDay,
    @JsonProperty("saving_bytes_per_day") @Nullable Long savingBytesPerDay,
    @JsonProperty("payback_days") @Nullable Double paybackDays,
    @JsonProperty("horizon_days") @Nullable Double horizonDays,
    @JsonProperty("money") @Nullable Money money,
    @JsonProperty("sort_order_bytes_per_day") @Nullable Long sortOrderBytesPerDay,
    @JsonProperty("savings") @Nullable Savings savings) {

  /**
   * The saving and the cost in task time, and in money whether or not the user has set a price.
   *
   * @param atListPrices whether money is at the list price of a cluster's time and requests, and
   *     not at {@code price.scan}
   */
  public record Savings(
      @JsonProperty("seconds_per_scan") double secondsPerScan,
      @JsonProperty("money_per_scan") double moneyPerScan,
      @JsonProperty("rewrite_seconds") double rewriteSeconds,
      @JsonProperty("rewrite_money") double rewriteMoney,
      @JsonProperty("currency") String currency,
      @JsonProperty("at_list_prices") boolean atListPrices) {

    /**
     * Works them out for a change from one layout to another.
     *
     * @param priced the rewrite's cost at the user's prices; null without any
     * @param savedOverCost the bytes that a scan saves, over those that the rewrite costs
     */
    public static Savings of(
        LayoutCost before,
        LayoutCost after,
        double rewriteSeconds,
        @Nullable Money priced,
        double savedOverCost) {
      double seconds = before.seconds() - after.seconds();
      if (priced != null) {
        return new Savings(
            seconds,
            priced.cost * savedOverCost,
            rewriteSeconds,
            priced.cost,
            priced.currency,
            false);
      }
      PricePreset cluster = PricePreset.CLUSTER;
      return new Savings(
          seconds,
          cluster.dollars(before) - cluster.dollars(after),
          rewriteSeconds,
          cluster.dollars(rewriteSeconds, 0),
          "USD",
          true);
    }
  }

  /** What the table's writers would lose each day under a layout. */
  public static long writersLoss(Layout layout, @Nullable Long sortOrderBytesPerDay) {
    return sortOrderBytesPerDay == null || layout.sortColumns().isEmpty()
        ? 0
        : sortOrderBytesPerDay;
  }

  /** The same at the user's prices. */
  public record Money(
      @JsonProperty("currency") String currency,
      @JsonProperty("cost") double cost,
      @JsonProperty("saving_per_day") @Nullable Double savingPerDay) {}

  public boolean pays() {
    return paybackDays != null && horizonDays != null && paybackDays < horizonDays;
  }

  /** The saving over the horizon, less the cost. */
  public double netBytes() {
    return Objects.requireNonNullElse(savingBytesPerDay, 0L)
            * Objects.requireNonNullElse(horizonDays, 0.0)
        - costBytes;
  }
}
