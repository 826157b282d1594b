package dev.icepilot.core.search;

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

  static Family ofTransform(String transform) {
    return switch (transform.replaceFirst("\\[.*", "")) {
      case "identity" -> IDENTITY;
      case "bucket" -> BUCKET;
      case "truncate" -> TRUNCATE;
      default -> TIME;
    };
  }
}
