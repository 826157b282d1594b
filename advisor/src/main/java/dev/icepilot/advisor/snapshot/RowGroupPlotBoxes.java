package dev.icepilot.advisor.snapshot;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.icepilot.advisor.prune.FilePruner;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Row groups as the ranges of values that their statistics allow.
 *
 * @param rowGroups how many the table has; there are fewer boxes if they are too many to draw
 * @param requests to storage, for each example scan; null in a study of release 0.1.0
 */
public record RowGroupPlotBoxes(
    @JsonProperty("row_groups") long rowGroups,
    @JsonProperty("boxes") List<Box> boxes,
    @JsonProperty("requests") @Nullable List<Double> requests) {
  /** A place on a column's axis is in so many parts of its sampled values. */
  public static final int STEPS = 10_000;

  /**
   * One row group.
   *
   * @param edges where it starts and ends on each column of a {@link RowGroupPlotter}
   * @param readBy a bit for each of that plot's example scans
   * @param skippedBy for each of them that skips it, the digit of the stage that does
   */
  public record Box(
      @JsonProperty("edges") short[] edges,
      @JsonProperty("read_by") int readBy,
      @JsonProperty("skipped_by") @Nullable String skippedBy) {
    /** Null if the scan reads it, or the study does not say. */
    public FilePruner.@Nullable Stage ruledOutBy(int example) {
      return skippedBy == null || isReadBy(example)
          ? null
          : FilePruner.Stage.of(skippedBy.charAt(example));
    }

    public boolean isReadBy(int example) {
      return (readBy & (1 << example)) != 0;
    }
  }
}
