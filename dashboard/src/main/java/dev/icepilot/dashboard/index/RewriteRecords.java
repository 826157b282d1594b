package dev.icepilot.dashboard.index;

import com.google.common.base.Strings;
import dev.icepilot.api.cost.QueryTimeChange;
import dev.icepilot.api.filter.SqlTextMasker;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.api.message.MessageMasking;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One table's requests, results, and what reviews have said of them, as they were recorded. */
public final class RewriteRecords {
  /**
   * What a rewrite was expected to do.
   *
   * @param currentSeconds the task time of the mean scan
   */
  public record Prediction(
      @Nullable Double gain, @Nullable Double currentSeconds, @Nullable Double predictedSeconds) {}

  /**
   * A request that was sent.
   *
   * @param approvedBy the name of a token; null for a request of the job
   */
  public record Request(
      String id,
      TableVersion version,
      String layoutId,
      String layout,
      long bytes,
      @Nullable String approvedBy,
      Prediction prediction) {}

  /** How a request, or a command, ended. */
  public record Result(
      String id,
      Instant time,
      String status,
      String reason,
      String layoutId,
      long bytes,
      @Nullable Long previousSnapshotId,
      @Nullable Long snapshotId) {}

  /**
   * A request of the job, as the first review that reported it open saw it.
   *
   * @param highestCost of a scan in any such review
   */
  public record Opening(
      String id,
      TableVersion version,
      String layoutId,
      String layout,
      Prediction prediction,
      long highestCost,
      double moneyPerScan) {}

  /**
   * The latest state of a request that a review has reported.
   *
   * @param cost of a scan at the first such review
   * @param scansPerDay null if the log was too short to tell
   */
  public record FollowUp(
      String id,
      Instant time,
      String state,
      double predictedGain,
      @Nullable Double realisedGain,
      long cost,
      @Nullable Double scansPerDay) {}

  /** How a review found the logged queries changed by the last rewrite that it saw. */
  public record Comparison(TableVersion review, QueryTimeChange change) {}

  private record Description(Instant time, String layout) {}

  // An id may have been used more than once, so the time is part of the key.
  private final LatestEntries<String, Request> requests =
      new LatestEntries<>(request -> request.version.time());
  private final LatestEntries<String, Result> results = new LatestEntries<>(Result::time);
  private final LatestEntries<String, Opening> openings =
      new LatestEntries<>(opening -> opening.version.time());
  private final LatestEntries<String, FollowUp> followUps = new LatestEntries<>(FollowUp::time);
  private final LatestEntries<String, Comparison> comparisons =
      new LatestEntries<>(comparison -> comparison.review.time());
  private final LatestEntries<String, Description> descriptions =
      new LatestEntries<>(Description::time);

  RewriteRecords() {}

  void addRequest(SinkRow row) {
    requests.put(
        row.text("id") + row.time(),
        new Request(
            row.text("id"),
            row.version(),
            row.interned("layout_id"),
            row.interned("layout"),
            row.longValue("bytes"),
            Strings.emptyToNull(row.interned("approved_by")),
            prediction(row, "predicted_gain")));
    describe(row);
  }

  void addResult(Result result) {
    results.put(result.id + result.time, result);
  }

  static Result result(SinkRow row, boolean masked) {
    String status = row.interned("status");
    String reason = row.text("reason");
    if (masked) {
      reason =
          status.equals("failed")
              ? MessageMasking.ofFailure(reason)
              : SqlTextMasker.ofPaths(reason);
    }
    return new Result(
        row.text("request_id"),
        row.time(),
        status,
        reason,
        row.interned("layout_id"),
        row.longValue("rewritten_bytes"),
        row.longOrNull("previous_snapshot_id"),
        row.longOrNull("snapshot_id"));
  }

  void addReview(SinkRow row) {
    if (row.text("action").equals("rewrite")) {
      describe(row);
    }
    addComparison(row);
    String id = row.text("request_id");
    Instant time = row.time("request_time");
    long cost = row.longValue("current_cost_bytes");
    if (row.text("request_state").equals("open")) {
      Opening first =
          Objects.requireNonNullElse(
              row.time().isAfter(time) ? openings.get(id) : null,
              new Opening(
                  id,
                  new TableVersion(time, row.longOrNull("snapshot_id")),
                  row.interned("layout_id"),
                  row.interned("layout"),
                  prediction(row, "request_predicted_gain"),
                  cost,
                  row.doubleOrZero("saving_money_per_scan")));
      Opening known = openings.get(id);
      openings.put(
          id,
          new Opening(
              id,
              first.version,
              first.layoutId,
              first.layout,
              first.prediction,
              Math.max(cost, known == null ? 0 : known.highestCost),
              first.moneyPerScan));
    }
    // Reviews repeat a request's state. The first to report it has the cost at that time.
    FollowUp known = followUps.get(id);
    if (!id.isEmpty() && (!row.time().isAfter(time) || known == null || !known.time.equals(time))) {
      followUps.put(
          id,
          new FollowUp(
              id,
              time,
              row.interned("request_state"),
              row.doubleOrZero("request_predicted_gain"),
              row.doubleOrNull("request_realised_gain"),
              cost,
              row.scansPerDay()));
    }
  }

  /** The most exact one stands, since the scans from before a rewrite leave the window. */
  private void addComparison(SinkRow row) {
    if (!row.text("since_rewrite").isEmpty()) {
      QueryTimeChange change =
          MessageJson.convert(MessageJson.tree(row.text("since_rewrite")), QueryTimeChange.class);
      String key = String.valueOf(change.rewritten());
      Comparison known = comparisons.get(key);
      if (known == null || change.margin() < known.change.margin()) {
        comparisons.put(key, new Comparison(known == null ? row.version() : known.review, change));
      }
    }
  }

  private static Prediction prediction(SinkRow row, String gain) {
    return new Prediction(
        row.doubleOrNull(gain),
        row.doubleOrNull("current_scan_seconds"),
        row.doubleOrNull("predicted_scan_seconds"));
  }

  private void describe(SinkRow row) {
    descriptions.put(
        row.interned("layout_id"), new Description(row.time(), row.interned("layout")));
  }

  /** A layout in words, if it was ever advised or requested. */
  public Optional<String> description(String layoutId) {
    return Optional.ofNullable(descriptions.get(layoutId)).map(Description::layout);
  }

  /** The oldest first, as in the other lists. */
  public List<Request> requests() {
    return requests.inOrder();
  }

  public List<Result> results() {
    return results.inOrder();
  }

  public List<Opening> openings() {
    return openings.inOrder();
  }

  public List<FollowUp> followUps() {
    return followUps.inOrder();
  }

  public List<Comparison> comparisons() {
    return comparisons.inOrder();
  }
}
