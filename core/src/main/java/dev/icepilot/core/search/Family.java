package dev.icepilot.core.search;

import dev.icepilot.core.layout.Partitioning;

/** The parts of layouts that a user can forbid. */
public enum Family {
  LINEAR,
  ZORDER,
  HILBERT,
  PREDICATE_BITS,
  TREE,
  IDENTITY,
  TIME,
  BUCKET,
  TRUNCATE,
  BLOOM,
  METRICS;

  static Family of(Partitioning.Field field) {
    return switch (field.kind()) {
      case "identity" -> IDENTITY;
      case "bucket" -> BUCKET;
      case "truncate" -> TRUNCATE;
      default -> TIME;
    };
  }
}
