package dev.icepilot.bench.tpc;

import java.util.Locale;

/** A way of laying out a suite's tables. */
enum Contender {
  LOADED("as loaded"),

  MONTHLY("partitioned by month"),
  SORTED("sorted by the most filtered column"),
  PTO("PTO's published layouts"),
  MDDL("MDDL"),
  ICEPILOT("icepilot");

  private final String title;

  Contender(String title) {
    this.title = title;
  }

  String title() {
    return title;
  }

  /** PTO's appendix has no layouts for TPC-H. */
  boolean entersFor(Suite suite) {
    return this != PTO || suite == Suite.TPCDS;
  }

  String namespace() {
    return name().toLowerCase(Locale.ROOT);
  }
}
