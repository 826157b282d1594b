package dev.icepilot.api.message;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.icepilot.api.cost.QueryTimeChange;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What has become of a table's latest request.
 *
 * @param time when it entered this state
 * @param realisedGain measured on the files before and after, for the same scans
 * @param helped whether the logged queries got faster or, while they do not show that, whether the
 *     realised gain is a fair part of the predicted one
 * @param retryAt before which no further request is made
 * @param queries what the log shows of the rewrite
 */
public record RequestStatus(
    @JsonProperty("request_id") String requestId,
    @JsonProperty("layout_id") String layoutId,
    @JsonProperty("state") State state,
    @JsonProperty("time") Instant time,
    @JsonProperty("reason") String reason,
    @JsonProperty("predicted_gain") double predictedGain,
    @JsonProperty("realised_gain") @Nullable Double realisedGain,
    @JsonProperty("helped") @Nullable Boolean helped,
    @JsonProperty("retry_at") @Nullable Instant retryAt,
    @JsonProperty("queries") @Nullable QueryTimeChange queries) {

  /** The status of a request whose gain is not yet known. */
  public static RequestStatus unjudged(
      String requestId,
      String layoutId,
      State state,
      Instant time,
      String reason,
      double predictedGain,
      @Nullable Instant retryAt) {
    return new RequestStatus(
        requestId, layoutId, state, time, reason, predictedGain, null, null, retryAt, null);
  }

  /** A request is open until it ends in one of the other ways. */
  public enum State {
    @JsonProperty("open")
    OPEN,
    @JsonProperty("withdrawn")
    WITHDRAWN,
    @JsonProperty("done")
    DONE,
    @JsonProperty("failed")
    FAILED,
    @JsonProperty("expired")
    EXPIRED
  }
}
