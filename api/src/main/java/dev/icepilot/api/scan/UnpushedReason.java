package dev.icepilot.api.scan;

import com.fasterxml.jackson.annotation.JsonProperty;

/** Why a condition on a table skips nothing. State stores the constants' names. */
public enum UnpushedReason {
  @JsonProperty("function")
  FUNCTION(true, "the reader cannot skip by a function or a cast of a column"),

  @JsonProperty("type_mismatch")
  TYPE_MISMATCH(true, "the value is of another type, so the engine casts the column"),

  @JsonProperty("subquery")
  SUBQUERY(
      true,
      "a subquery gives the value only once the scan is planned; run it first, and pass its result"),

  @JsonProperty("join_key")
  JOIN_KEY(
      true,
      "the join's keys are cast or computed, so they cannot filter this table; join the bare columns"),

  @JsonProperty("or")
  OR(true, "the reader cannot skip by every side of this OR; a UNION ALL of the sides may"),

  @JsonProperty("pattern")
  PATTERN(false, "the reader skips only by a fixed prefix, in the same case"),

  @JsonProperty("other_column")
  OTHER_COLUMN(false, "it compares a column with another"),

  @JsonProperty("blocked")
  BLOCKED(
      false,
      "it applies after a LIMIT, a window, a subtotal, an outer join or the match of a MERGE"),

  @JsonProperty("not_supported")
  NOT_SUPPORTED(false, "the reader does not skip by such a test, or by this type"),

  @JsonProperty("unknown_value")
  UNKNOWN_VALUE(
      false,
      "icepilot cannot work out the value, which may depend on an engine that the log does not name; the engine may skip by it"),

  @JsonProperty("too_large")
  TOO_LARGE(false, "it is too large for icepilot to keep; the engine may skip by it");

  private final boolean fixable;
  private final String words;

  UnpushedReason(boolean fixable, String words) {
    this.fixable = fixable;
    this.words = words;
  }

  /** Whether a query with the same result could skip data. */
  public boolean isFixable() {
    return fixable;
  }

  public String words() {
    return words;
  }
}
