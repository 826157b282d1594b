package dev.icepilot.api.message;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The one state of a table, as its reviews, requests, results and snapshots give it. Every view of
 * the dashboard, its API and the command {@code status} show this.
 *
 * @param time since when it has had this status
 * @param summary the status in a sentence or two
 * @param layout today's, in words; null if nothing tells
 * @param reviewed null if no query has led to a review
 * @param outdated whether a rewrite, an undo or a change of partition spec came after its last
 *     review
 * @param hold why it has not been rewritten; null if it has, or that is under way
 * @param rewrites how many have been done
 * @param revision changes with each rewrite, undo and change of spec; null if the table has not
 *     been seen
 */
public record TableStatus(
    @JsonProperty("time") Instant time,
    @JsonProperty("table") String table,
    @JsonProperty("status") Status status,
    @JsonProperty("summary") String summary,
    @JsonProperty("layout") @Nullable String layout,
    @JsonProperty("reviewed") @Nullable Instant reviewed,
    @JsonProperty("outdated") boolean outdated,
    @JsonProperty("hold") @Nullable Hold hold,
    @JsonProperty("rewrites") int rewrites,
    @JsonProperty("can_undo") boolean canUndo,
    @JsonProperty("revision") @Nullable String revision)
    implements Message {

  /** The first that applies is the table's. */
  public enum Status {
    @JsonProperty("running")
    RUNNING,
    @JsonProperty("failed")
    FAILED,
    @JsonProperty("rewritten")
    REWRITTEN,
    @JsonProperty("undone")
    UNDONE,
    @JsonProperty("unqueried")
    UNQUERIED,
    @JsonProperty("idle")
    IDLE,
    @JsonProperty("pending")
    PENDING,
    @JsonProperty("rewrite")
    REWRITE,
    @JsonProperty("keep")
    KEEP;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * What holds a rewrite back.
   *
   * @param rule a recommendation's reason code, or the name of what its request waits for
   * @param next when that will change, in a sentence
   * @param until the same as a time, where one is known
   */
  public record Hold(
      @JsonProperty("rule") String rule,
      @JsonProperty("reason") String reason,
      @JsonProperty("next") String next,
      @JsonProperty("until") @Nullable Instant until) {}
}
