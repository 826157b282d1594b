package dev.icepilot.api.cost;

import java.util.Locale;

/**
 * List prices in US dollars, in AWS's region us-east-1. Both pay S3 $0.40 for a million requests.
 */
public enum PricePreset {
  /** $5 for a TB that is scanned. */
  ATHENA(5e-12, 0),
  /** Spark or Trino on machines of $0.05 for a core and an hour, which are kept busy. */
  CLUSTER(0, 0.05 / 3600);

  /** Athena bills each query for at least this much. */
  public static final double MIN_BILLED_BYTES = 10e6;

  /** S3 Standard's $0.023 for a GiB. */
  public static final double PER_STORED_BYTE_AND_MONTH = 0.023 / (1 << 30);

  public static final int DAYS_IN_MONTH = 30;

  private static final double PER_REQUEST = 0.4e-6;

  private final double perByte;
  private final double perSecond;

  PricePreset(double perByte, double perSecond) {
    this.perByte = perByte;
    this.perSecond = perSecond;
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** What the mean scan costs. */
  public double dollars(LayoutCost cost) {
    return perByte * cost.billedBytes() + dollars(cost.seconds(), cost.requests());
  }

  /** What some task time and requests cost, apart from any billed bytes. */
  public double dollars(double taskSeconds, double requests) {
    return perSecond * taskSeconds + PER_REQUEST * requests;
  }
}
