package dev.icepilot.core.message;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Something about a table has changed.
 *
 * @param time when it was detected
 * @param summary in words
 * @param since for a change of workload, about when it began
 * @param excess how many times as many rows today's layout reads as the best one found would
 * @param recommendationId of the review that it set off, or that found it
 */
public record Drift(
    String id,
    Instant time,
    String table,
    Kind kind,
    List<String> columns,
    String summary,
    @Nullable Instant since,
    @Nullable Double excess,
    String recommendationId)
    implements Message {
  /** What has changed. */
  public enum Kind {
    @JsonProperty("workload")
    WORKLOAD,
    @JsonProperty("data")
    DATA,
    @JsonProperty("layout")
    LAYOUT
  }

  @Override
  public MessageType type() {
    return MessageType.DRIFT;
  }
}
