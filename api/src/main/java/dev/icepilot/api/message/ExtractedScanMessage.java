package dev.icepilot.api.message;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.filter.Filter;
import dev.icepilot.api.filter.FilterFormatter;
import dev.icepilot.api.scan.Scan;
import dev.icepilot.api.scan.ScanPurpose;
import dev.icepilot.api.scan.UnpushedReason;
import java.util.List;
import java.util.function.Function;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/**
 * What was understood of one table in one query, by column name.
 *
 * @param unpushed conditions by which the reader cannot skip
 */
public record ExtractedScanMessage(
    @JsonProperty("table") String table,
    @JsonProperty("query_id") String queryId,
    @JsonProperty("filter") String filter,
    @JsonProperty("filter_columns") List<String> filterColumns,
    @JsonProperty("join_columns") List<String> joinColumns,
    @JsonProperty("columns") List<String> columns,
    @JsonProperty("unpushed") List<String> unpushed,
    @JsonProperty("unpushed_details") List<UnpushedCondition> unpushedDetails,
    @JsonProperty("purpose") ScanPurpose purpose,
    @JsonProperty("limit") @Nullable RowLimit limit)
    implements Message {
  /**
   * A condition that skips nothing, and why.
   *
   * @param rewrite one that passes the same rows and does skip, if any is known
   */
  public record UnpushedCondition(
      @JsonProperty("condition") String condition,
      @JsonProperty("reason_code") UnpushedReason reasonCode,
      @JsonProperty("reason") String reason,
      @JsonProperty("rewrite") @Nullable String rewrite) {}

  /** A query's LIMIT, and the first column of its ORDER BY. */
  public record RowLimit(
      @JsonProperty("rows") long rows,
      @JsonProperty("order_by") @Nullable String orderBy,
      @JsonProperty("descending") boolean descending) {}

  public static ExtractedScanMessage of(Scan scan, Schema schema, EngineProfile reader) {
    Filter filter = scan.reader(reader).pushDown(scan.filter());
    Function<List<Integer>, List<String>> names =
        ids -> ids.stream().map(schema::findColumnName).toList();
    List<Scan.Unpushed> unpushed = scan.unpushed(schema, reader);
    Scan.Limit limit = scan.details().use().limit();
    return new ExtractedScanMessage(
        scan.table().name(),
        scan.queryId(),
        FilterFormatter.of(filter, schema),
        names.apply(filter.fieldIds()),
        names.apply(scan.joinColumns()),
        names.apply(scan.columns()),
        unpushed.stream().map(Scan.Unpushed::condition).toList(),
        unpushed.stream()
            .map(
                note ->
                    new UnpushedCondition(
                        note.condition(),
                        note.reason(),
                        note.reason().words(),
                        note.rewrite(schema, true)))
            .toList(),
        scan.details().use().purpose(),
        limit == null
            ? null
            : new RowLimit(
                limit.rows(),
                limit.orderFieldId() == null ? null : schema.findColumnName(limit.orderFieldId()),
                limit.descending()));
  }
}
