package dev.icepilot.core.logs;

import dev.icepilot.core.codec.Codec;

/** One record of a query log, decoded as far as it could be. */
public sealed interface LogEntry {
  Codec<LogEntry> CODEC = new LogEntryCodec();

  /** Where the record came from: a topic, partition and offset, or a file and line. */
  String origin();

  /** Event time, in epoch milliseconds. */
  long time();

  /**
   * A query that was run.
   *
   * @param namespace where its unqualified names resolve; empty if the log does not say
   * @param durationMillis how long it ran; negative if the log does not say
   */
  record Query(
      String origin, long time, String queryId, String sql, String namespace, long durationMillis)
      implements LogEntry {
    public Query(String origin, long time, String queryId, String sql, String namespace) {
      this(origin, time, queryId, sql, namespace, -1);
    }
  }

  /** A record that is not a query event. */
  record Unreadable(String origin, long time, String reason, String input) implements LogEntry {}
}
