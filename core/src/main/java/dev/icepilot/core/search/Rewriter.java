package dev.icepilot.core.search;

import dev.icepilot.core.layout.OrderKind;

/** The engine that will rewrite tables, which decides the orders worth proposing. */
public enum Rewriter {
  FLINK,
  SPARK,
  TRINO;

  /**
   * Spark's curves interleave raw bytes, not ranks, and Trino sorts each file on its own, so
   * neither would give what is simulated here.
   */
  public boolean builds(OrderKind kind) {
    return switch (this) {
      case FLINK -> true;
      case SPARK -> !kind.isCurve();
      case TRINO -> kind == OrderKind.NONE;
    };
  }
}
