package dev.icepilot.api.cost;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How the queries that ran both before and after a rewrite have changed, by their logs.
 *
 * @param measure {@code task_time}, or {@code duration} if the log has only that
 * @param gain the part of their time that is saved; negative if they take longer
 * @param margin by which chance could have moved the gain: three standard errors
 * @param secondsBefore their mean time before, for the mix of queries that ran after
 * @param rewritten when the rewrite ended
 */
public record QueryTimeChange(
    @JsonProperty("measure") String measure,
    @JsonProperty("scans_before") long scansBefore,
    @JsonProperty("scans_after") long scansAfter,
    @JsonProperty("gain") double gain,
    @JsonProperty("margin") double margin,
    @JsonProperty("seconds_before") double secondsBefore,
    @JsonProperty("rewritten") @Nullable Instant rewritten) {}
