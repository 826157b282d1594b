package dev.icepilot.core.decide;

import dev.icepilot.core.Progress;
import dev.icepilot.core.cost.Measurement;
import dev.icepilot.core.cost.ScanSet;
import dev.icepilot.core.cost.TableFacts;
import dev.icepilot.core.layout.Layout;
import dev.icepilot.core.sample.Sample;
import dev.icepilot.core.workload.TableRef;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.iceberg.Schema;

/** A table, held at one snapshot. All that the advisor reads, it reads through this. */
public interface TableView {
  TableRef table();

  Schema schema();

  /** False for loose files, whose table has yet to be created. */
  default boolean exists() {
    return true;
  }

  /** Empty for a table that was never written to. */
  OptionalLong snapshotId();

  /** The layout that the table was last rewritten to, which a new one has to beat. */
  Optional<Layout> storedLayout();

  /** Whether writers replace its rows by key, so that its partitioning must stay as it is. */
  boolean isUpserted();

  /** Reads the real files' statistics for the columns that the scans filter on. */
  Measurement measure(ScanSet scans, Progress progress);

  /**
   * Brings a sample up to this snapshot, reading only the files that changed. Takes a new one if
   * there is none, or if it lacks one of the columns.
   *
   * @param facts tell how many bytes those columns take
   */
  Sample sample(
      Optional<Sample> previous, Set<Integer> fieldIds, TableFacts facts, Progress progress);
}
