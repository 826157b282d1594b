package dev.icepilot.api.message;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import dev.icepilot.api.cost.CalibrationFactors;
import dev.icepilot.api.cost.LayoutCost;
import dev.icepilot.api.cost.Payback;
import dev.icepilot.api.cost.QueryTimeChange;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.scan.UnpushedReason;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What to do about one table's layout, and why.
 *
 * @param snapshotId the snapshot that was judged; null for a table that has none
 * @param reasonCode names the reason for programs; null in advice from release 0.1.0
 * @param layout the layout to have: a new one for {@code rewrite}, today's for {@code keep}
 * @param gain the part of today's cost, by the objective, that {@code layout} saves
 * @param interval around the predicted share of rows; null for {@code keep}, whose share is
 *     measured
 * @param newTable for advice on files that are not yet a table, its schema in Iceberg's JSON
 * @param payback null only in a message that was written by hand
 * @param only the files to which the rewrite is confined, if it is
 * @param repartition offered where a change of partition spec would gain clearly more
 * @param specDependents what the query log shows of jobs that rely on today's partition spec, a
 *     sentence for each kind; null if nothing
 * @param keptApart what a rewrite must not merge; null if nothing
 * @param bills what the scans cost under each preset of prices; null for a local disk
 */
public record Recommendation(
    @JsonProperty("id") String id,
    @JsonProperty("time") Instant time,
    @JsonProperty("table") String table,
    @JsonProperty("table_uuid") @Nullable String tableUuid,
    @JsonProperty("snapshot_id") @Nullable Long snapshotId,
    @JsonProperty("action") Action action,
    @JsonProperty("reason_code") @Nullable String reasonCode,
    @JsonProperty("reason") String reason,
    @JsonProperty("objective") String objective,
    @JsonProperty("gain") double gain,
    @JsonProperty("layout") Layout layout,
    @JsonProperty("current_layout") Layout currentLayout,
    @JsonProperty("current") Reading current,
    @JsonProperty("predicted") Reading predicted,
    @JsonProperty("interval") @Nullable Interval interval,
    @JsonProperty("runners_up") List<Alternative> runnersUp,
    @JsonProperty("warnings") List<String> warnings,
    @JsonProperty("evidence") Evidence evidence,
    @JsonProperty("new_table") @Nullable JsonNode newTable,
    @JsonProperty("payback") @Nullable Payback payback,
    @JsonProperty("only") @Nullable RewriteFileFilter only,
    @JsonProperty("last_request") @Nullable RequestStatus lastRequest,
    @JsonProperty("repartition") @Nullable RepartitionOffer repartition,
    @JsonProperty("spec_dependents") @Nullable List<String> specDependents,
    @JsonProperty("kept_apart") @Nullable FileMergeRestrictions keptApart,
    @JsonProperty("bills") @Nullable List<Bill> bills)
    implements Message {

  /** Whether the table should be rewritten. */
  public enum Action {
    @JsonProperty("rewrite")
    REWRITE,
    @JsonProperty("keep")
    KEEP
  }

  /**
   * What the mean scan reads under a layout, and how many files and row groups the table has.
   *
   * @param scanSeconds the time of a scan's tasks; null in advice from release 0.1.0
   * @param requests to storage; null for a local disk
   * @param coverage the share of scans that skip a fifth of the rows or more
   */
  public record Reading(
      @JsonProperty("rows_share") double rowsShare,
      @JsonProperty("cost_bytes") long costBytes,
      @JsonProperty("scan_seconds") @Nullable Double scanSeconds,
      @JsonProperty("requests") @Nullable Double requests,
      @JsonProperty("files") long files,
      @JsonProperty("row_groups") long rowGroups,
      @JsonProperty("coverage") double coverage,
      @JsonProperty("worst_rows_share") double worstRowsShare,
      @JsonProperty("bloom_filter_bytes") long bloomFilterBytes) {
    public static Reading of(LayoutCost cost) {
      return new Reading(
          cost.rowsShare(),
          Math.round(cost.bytes()),
          cost.seconds() > 0 || cost.bytes() == 0 ? cost.seconds() : null,
          cost.requests() > 0 ? cost.requests() : null,
          cost.files(),
          cost.rowGroups(),
          cost.coverage(),
          cost.worstRowsShare(),
          cost.bloomBytes());
    }
  }

  /**
   * What some scans cost in US dollars, today and under the advised layout.
   *
   * @param monthly whether they are those of 30 days; if the log has no times or is too short, they
   *     are a thousand
   */
  public record Bill(
      @JsonProperty("preset") String preset,
      @JsonProperty("scans") long scans,
      @JsonProperty("monthly") boolean monthly,
      @JsonProperty("current_usd") double current,
      @JsonProperty("predicted_usd") double predicted) {}

  /** Where the mean share of rows, over more scans like these, lies nine times in ten. */
  public record Interval(@JsonProperty("low") double low, @JsonProperty("high") double high) {}

  /**
   * The scans with filters of one pattern that would get slower. The first five fields are of the
   * worst of them.
   *
   * @param group all of them; null in advice from release 0.1.0
   */
  public record SlowerQuery(
      @JsonProperty("query_id") String queryId,
      @JsonProperty("filter") String filter,
      @JsonProperty("factor") double factor,
      @JsonProperty("current_rows_share") double currentRowsShare,
      @JsonProperty("predicted_rows_share") double predictedRowsShare,
      @JsonProperty("group") @Nullable QueryGroup group) {}

  /**
   * A condition that skips nothing, with a query that has it and its part of the workload. The
   * fields after those are missing in older messages.
   *
   * @param rewrite a condition that passes the same rows and does skip, if one is known
   * @param maxSaving the share of the table's scan cost that a fix could save at most
   */
  public record QueryFix(
      @JsonProperty("query_id") String queryId,
      @JsonProperty("condition") String condition,
      @JsonProperty("scans_share") double scansShare,
      @JsonProperty("reason_code") @Nullable UnpushedReason reasonCode,
      @JsonProperty("reason") @Nullable String reason,
      @JsonProperty("rewrite") @Nullable String rewrite,
      @JsonProperty("max_saving") @Nullable Double maxSaving) {}

  /** A layout that was simulated and not chosen. */
  public record Alternative(
      @JsonProperty("layout") Layout layout, @JsonProperty("predicted") Reading predicted) {}

  /**
   * What the conclusion rests on.
   *
   * @param model which model ranked the candidates
   * @param queries the kinds of scan that gain most or, for {@code keep}, that read most
   * @param slowerShare the part of the workload that gets slower, of which {@code slower} has the
   *     worst
   * @param fixes conditions by which no layout can help, as they are written
   * @param maskedShare the part of the workload whose literals the log hides
   * @param analysis null for a table without rows
   * @param calibration by engine; null unless the log has enough task times or scanned bytes
   * @param takesSortOrder whether a linear order would be declared, so that the table's writers
   *     sort by it
   * @param sinceRewrite how the logged queries have changed with the last rewrite, whoever made it
   */
  public record Evidence(
      @JsonProperty("workload") WorkloadStatistics workload,
      @JsonProperty("sample_rows") int sampleRows,
      @JsonProperty("candidates_ranked") int candidatesRanked,
      @JsonProperty("candidates_simulated") int candidatesSimulated,
      @JsonProperty("model") @Nullable String model,
      @JsonProperty("queries") List<QueryGroup> queries,
      @JsonProperty("slower_share") double slowerShare,
      @JsonProperty("slower") List<SlowerQuery> slower,
      @JsonProperty("fixes") List<QueryFix> fixes,
      @JsonProperty("masked_share") double maskedShare,
      @JsonProperty("analysis") @Nullable TableAnalysis analysis,
      @JsonProperty("calibration") @Nullable Map<String, CalibrationFactors> calibration,
      @JsonProperty("takes_sort_order") @Nullable Boolean takesSortOrder,
      @JsonProperty("since_rewrite") @Nullable QueryTimeChange sinceRewrite) {}

  /**
   * The scans that filter on the same columns in the same ways, with one of them as an example.
   *
   * @param scansShare their part of the workload; the other figures are their means
   * @param pattern their filter without literals; null, as are the times, in advice from release
   *     0.1.0
   */
  public record QueryGroup(
      @JsonProperty("query_id") String queryId,
      @JsonProperty("filter") String filter,
      @JsonProperty("scans_share") double scansShare,
      @JsonProperty("current_rows_share") double currentRowsShare,
      @JsonProperty("predicted_rows_share") double predictedRowsShare,
      @JsonProperty("pattern") @Nullable String pattern,
      @JsonProperty("current_seconds") @Nullable Double currentSeconds,
      @JsonProperty("predicted_seconds") @Nullable Double predictedSeconds) {}

  /**
   * The best first. Of those that differ only in what their descriptions leave out, one is enough.
   */
  public List<Alternative> shortlist() {
    Set<String> described = new HashSet<>();
    return proposals().stream().filter(one -> described.add(one.layout.describe())).toList();
  }

  /** All the layouts that were proposed, the best first. Today's is not among them. */
  public List<Alternative> proposals() {
    List<Alternative> advised =
        action == Action.REWRITE ? List.of(new Alternative(layout, predicted)) : List.of();
    return Stream.concat(advised.stream(), runnersUp.stream()).toList();
  }
}
