package dev.icepilot.api.scan;

import com.fasterxml.jackson.annotation.JsonProperty;

/** What a statement does with the rows that a scan finds. State stores the constants' names. */
public enum ScanPurpose {
  /** It returns them, or something computed from them. */
  @JsonProperty("query")
  QUERY,

  /** It writes them elsewhere, or they decide what it writes. */
  @JsonProperty("write_source")
  WRITE_SOURCE,

  @JsonProperty("delete")
  DELETE,

  @JsonProperty("update")
  UPDATE,

  @JsonProperty("merge")
  MERGE;

  /** Whether the scanned table itself is written. */
  public boolean changesRows() {
    return this != QUERY && this != WRITE_SOURCE;
  }
}
