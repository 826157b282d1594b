package dev.icepilot.api.message;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** The exact counts over a window's scans, by column name, the commonest first. */
public record WorkloadStatistics(
    @JsonProperty("scans") long scans,
    @JsonProperty("from") Instant from,
    @JsonProperty("to") Instant to,
    @JsonProperty("columns") List<ColumnUse> columns,
    @JsonProperty("pairs") List<PairUse> pairs) {

  /** A shorter log says too little about a day or a month. */
  public static boolean tellsPace(Duration span) {
    return span.toHours() >= 1;
  }

  public Duration span() {
    return Duration.between(from, to);
  }

  /** How many scans filter on a column, in all and with each kind of condition. */
  public record ColumnUse(
      @JsonProperty("column") String column,
      @JsonProperty("scans") long scans,
      @JsonProperty("kinds") Map<String, Long> kinds) {}

  /** How many scans filter on both of two columns. */
  public record PairUse(
      @JsonProperty("columns") List<String> columns, @JsonProperty("scans") long scans) {}
}
