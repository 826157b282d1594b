package dev.icepilot.api.cost;

import com.fasterxml.jackson.annotation.JsonProperty;

/**
 * How the queries that ran both before and after a rewrite have changed, by their logs.
 *
 * @param measure {@code task_time}, or {@code duration} if the log has only that
 * @param gain the part of their time that is saved; negative if they take longer
 * @param margin by which chance could have moved the gain: three standard errors
 */
public record QueryTimeChange(
    @JsonProperty("measure") String measure,
    @JsonProperty("scans_before") long scansBefore,
    @JsonProperty("scans_after") long scansAfter,
    @JsonProperty("gain") double gain,
    @JsonProperty("margin") double margin) {}
