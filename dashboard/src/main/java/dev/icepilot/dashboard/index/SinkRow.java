package dev.icepilot.dashboard.index;

import dev.icepilot.api.message.WorkloadStatistics;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import org.apache.iceberg.data.Record;
import org.jspecify.annotations.Nullable;

/** A row of a sink table. A column that is newer than the row, or than the table, has no value. */
public record SinkRow(Record record) {
  public String text(String column) {
    return Objects.toString(record.getField(column), "");
  }

  /** Returns text that many rows repeat, so that the heap holds it once. */
  String interned(String column) {
    return text(column).intern();
  }

  public long longValue(String column) {
    return record.getField(column) instanceof Long value ? value : 0;
  }

  public @Nullable Long longOrNull(String column) {
    return record.getField(column) instanceof Long value ? value : null;
  }

  public TableVersion version() {
    return new TableVersion(time(), longOrNull("snapshot_id"));
  }

  /** How long a review's log is; null in a row of release 0.1.0. */
  public @Nullable Duration span() {
    return record.getField("window_to") == null
        ? null
        : Duration.between(time("window_from"), time("window_to"));
  }

  /** A review's pace; null if its log is too short to tell one. */
  public @Nullable Double scansPerDay() {
    Duration span = span();
    return span == null || WorkloadStatistics.tellsPace(span)
        ? doubleOrNull("scans_per_day")
        : null;
  }

  public @Nullable Double doubleOrNull(String column) {
    return record.getField(column) instanceof Number value ? value.doubleValue() : null;
  }

  public double doubleOrZero(String column) {
    return Objects.requireNonNullElse(doubleOrNull(column), 0.0);
  }

  public Instant time() {
    return time("event_time");
  }

  /**
   * The epoch where there is none. Tables hold microseconds, and so must a row that is not yet in
   * one.
   */
  public Instant time(String column) {
    return record.getField(column) instanceof OffsetDateTime value
        ? value.toInstant().truncatedTo(ChronoUnit.MICROS)
        : Instant.EPOCH;
  }
}
