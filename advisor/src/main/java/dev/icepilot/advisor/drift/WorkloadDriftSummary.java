package dev.icepilot.advisor.drift;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the {@link WorkloadDriftDetector} tells a review.
 *
 * @param shifts those that have yet to be reported
 * @param since when the latest lasting change began; earlier scans no longer say what will come
 * @param calmSince when the workload was first seen, or last changed for good
 * @param formerAge for how long the workload before that change had been stable
 * @param weekendSince when a change began that has outlasted a burst, and is either lasting or the
 *     table's first weekend; null if there is none
 */
public record WorkloadDriftSummary(
    @JsonProperty("shifts") List<WorkloadShift> shifts,
    @JsonProperty("since") long since,
    @JsonProperty("calm_since") long calmSince,
    @JsonProperty("former_age") long formerAge,
    @JsonProperty("weekend_since") @Nullable Long weekendSince) {
  public static final WorkloadDriftSummary NONE =
      new WorkloadDriftSummary(List.of(), Long.MIN_VALUE, Long.MAX_VALUE, 0, null);

  WorkloadDriftSummary with(List<WorkloadShift> unreported) {
    return new WorkloadDriftSummary(unreported, since, calmSince, formerAge, weekendSince);
  }

  WorkloadDriftSummary calmFrom(long time) {
    return new WorkloadDriftSummary(shifts, since, time, formerAge, weekendSince);
  }

  WorkloadDriftSummary replacedAt(long start) {
    return start <= since
        ? this
        : new WorkloadDriftSummary(
            shifts, start, Math.max(calmSince, start), Math.max(0, start - calmSince), null);
  }

  WorkloadDriftSummary weekendFrom(@Nullable Long start) {
    return new WorkloadDriftSummary(shifts, since, calmSince, formerAge, start);
  }
}
