package dev.icepilot.core.drift;

import java.util.List;

/**
 * What the watch of a workload tells a review.
 *
 * @param shifts those that have yet to be reported
 * @param since when the latest lasting change began; earlier scans no longer say what will come
 * @param calmSince when the workload was first seen, or last changed for good
 */
public record Outlook(List<Shift> shifts, long since, long calmSince) {
  public static final Outlook NONE = new Outlook(List.of(), Long.MIN_VALUE, Long.MAX_VALUE);
}
