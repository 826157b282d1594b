package dev.icepilot.advisor.state;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.Maps;
import java.util.Map;
import java.util.TreeMap;

/**
 * Records the outcomes of a table's earlier rewrites.
 *
 * @param failures how many in a row have failed, expired or not helped
 * @param changedAt when its layout was last changed, other than to refine it; 0 if never
 * @param refinedAt when it was last refined; 0 if never
 * @param chosenOn from how many scans that layout was chosen
 * @param barred when each family of layouts was found not to help
 */
public record RewriteHistory(
    @JsonProperty("failures") int failures,
    @JsonProperty("changed_at") long changedAt,
    @JsonProperty("refined_at") long refinedAt,
    @JsonProperty("chosen_on") int chosenOn,
    @JsonProperty("barred") Map<String, Long> barred) {
  public static final RewriteHistory NONE = new RewriteHistory(0, 0, 0, 0, Map.of());

  /**
   * A layout that was chosen on few scans is a first try, until there are so many times as many.
   */
  private static final int REFINING_FACTOR = 4;

  /**
   * Whether a layout for so many scans, of a workload that began at a time, refines a first try.
   */
  public boolean isRefinedBy(int scans, long since) {
    return chosenOn > 0 && since <= changedAt && scans >= REFINING_FACTOR * chosenOn;
  }

  public RewriteHistory afterFailure() {
    return new RewriteHistory(failures + 1, changedAt, refinedAt, chosenOn, barred);
  }

  /**
   * How many recent rewrites went wrong. One that seems to help ends the run of failures, before
   * the log can show that it did not; the layouts that they barred still count them.
   */
  public int setbacks() {
    return Math.max(failures, barred.size());
  }

  /** Replaces the verdict on the last rewrite. */
  public RewriteHistory judged(RequestState done, boolean didNotHelp, long time) {
    Map<String, Long> still = new TreeMap<>(barred);
    if (done.basis().newLayout()) {
      still.compute(
          done.layout().family(), (family, unused) -> didNotHelp ? Long.valueOf(time) : null);
    }
    return new RewriteHistory(
        didNotHelp ? setbacks() + 1 : 0, changedAt, refinedAt, chosenOn, still);
  }

  public RewriteHistory afterRewrite(
      RequestState done, boolean didNotHelp, long time, long horizon) {
    Map<String, Long> still = new TreeMap<>(Maps.filterValues(barred, at -> time - at < horizon));
    boolean change = done.basis().newLayout();
    boolean refined = change && isRefinedBy(done.basis().scans(), done.basis().since());
    if (didNotHelp && change) {
      still.put(done.layout().family(), time);
    }
    return new RewriteHistory(
        didNotHelp ? failures + 1 : 0,
        change && !refined ? time : changedAt,
        refined ? time : refinedAt,
        change ? done.basis().scans() : chosenOn,
        still);
  }
}
