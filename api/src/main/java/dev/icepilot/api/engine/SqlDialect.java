package dev.icepilot.api.engine;

/** A family of engines that share a grammar, a way to quote, and a set of functions. */
public enum SqlDialect {
  TRINO,
  PRESTO,
  SPARK,
  SNOWFLAKE,
  BIGQUERY
}
