package dev.icepilot.bench.storage;

import java.util.List;

/** What one query took on S3, or several together. */
public record Reading(
    double taskSeconds,
    double cpuSeconds,
    double wallSeconds,
    long requests,
    long bytes,
    long rows) {
  private static final Reading NONE = new Reading(0, 0, 0, 0, 0, 0);

  public static Reading sum(List<Reading> readings) {
    return readings.stream().reduce(NONE, Reading::plus);
  }

  private Reading plus(Reading other) {
    return new Reading(
        taskSeconds + other.taskSeconds,
        cpuSeconds + other.cpuSeconds,
        wallSeconds + other.wallSeconds,
        requests + other.requests,
        bytes + other.bytes,
        rows + other.rows);
  }
}
