package dev.icepilot.core.layout;

import java.util.Locale;

/** The families of orders. */
public enum OrderKind {
  NONE,
  LINEAR,
  ZORDER,
  HILBERT;

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  public boolean isCurve() {
    return this == ZORDER || this == HILBERT;
  }
}
