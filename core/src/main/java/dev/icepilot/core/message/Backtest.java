package dev.icepilot.core.message;

import java.time.Instant;
import java.util.Optional;
import java.util.function.DoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * What a table's scans in a replayed log would have cost, had each request been carried out.
 *
 * @param costBytes of the scans on the table as it was
 * @param scanCostBytes of the same scans after the rewrites
 * @param rewriteCostBytes of the rewrites, in the bytes of scanning that cost as much
 * @param savedBytes the first, less the other two
 */
public record Backtest(
    Instant time,
    String table,
    long scans,
    long costBytes,
    long scanCostBytes,
    int rewrites,
    long rewrittenBytes,
    long rewriteCostBytes,
    long savedBytes,
    @Nullable Double savedMoney,
    @Nullable String currency)
    implements Message {
  public Backtest plusScans(Instant until, long more, long before, long after) {
    return new Backtest(
        until,
        table,
        scans + more,
        costBytes + before,
        scanCostBytes + after,
        rewrites,
        rewrittenBytes,
        rewriteCostBytes,
        savedBytes + before - after,
        null,
        null);
  }

  public Backtest plusRewrite(long bytes, long cost) {
    return new Backtest(
        time,
        table,
        scans,
        costBytes,
        scanCostBytes,
        rewrites + 1,
        rewrittenBytes + bytes,
        rewriteCostBytes + cost,
        savedBytes - cost,
        null,
        null);
  }

  /** With the saving in money, if bytes have a price. */
  public Backtest priced(DoubleFunction<Optional<Double>> price, String unit) {
    Optional<Double> money = price.apply((double) savedBytes);
    return new Backtest(
        time,
        table,
        scans,
        costBytes,
        scanCostBytes,
        rewrites,
        rewrittenBytes,
        rewriteCostBytes,
        savedBytes,
        money.orElse(null),
        money.isPresent() ? unit : null);
  }

  @Override
  public MessageType type() {
    return MessageType.BACKTEST;
  }
}
