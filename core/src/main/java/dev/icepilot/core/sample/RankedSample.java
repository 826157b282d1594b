package dev.icepilot.core.sample;

import java.util.HashMap;
import java.util.Map;

/** A sample made ready for one scoring. Columns are ranked when first asked for. */
public final class RankedSample {
  private final Sample sample;
  private final Map<Integer, RankedColumn> columns = new HashMap<>();

  public RankedSample(Sample sample) {
    this.sample = sample;
  }

  public int size() {
    return sample.size();
  }

  public boolean isComplete() {
    return sample.isComplete();
  }

  public RankedColumn column(int fieldId) {
    return columns.computeIfAbsent(fieldId, id -> new RankedColumn(sample.column(id)));
  }
}
