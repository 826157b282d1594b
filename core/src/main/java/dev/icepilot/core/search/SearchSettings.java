package dev.icepilot.core.search;

import dev.icepilot.core.cost.CostModel;
import dev.icepilot.core.cost.Objective;
import dev.icepilot.core.layout.Layout;
import dev.icepilot.core.layout.Sizes;
import java.io.Serializable;
import java.util.List;

/**
 * What the search may propose, and what it minimises.
 *
 * @param pinnedRowGroupRows the mean rows to a row group; 0 leaves that to {@code rowGroupSizes}
 * @param shortlist how many of the model's favourites are simulated
 */
public record SearchSettings(
    Objective objective,
    Rewriter executor,
    List<Long> fileSizes,
    List<Long> rowGroupSizes,
    long pinnedRowGroupRows,
    boolean repartition,
    int maxPartitions,
    int shortlist,
    CostModel.Charges charges)
    implements Serializable {

  /** Whether a layout that was found under other settings is still allowed under these. */
  public boolean permits(Layout layout) {
    Sizes sizes = layout.sizes();
    boolean sized =
        pinnedRowGroupRows > 0
            ? sizes.rowGroupRows() == pinnedRowGroupRows
            : rowGroupSizes.contains(sizes.rowGroupBytes());
    return sized
        && executor.builds(layout.order().kind())
        && (maxPartitions > 1 || layout.partitioning().fields().isEmpty());
  }
}
