package dev.icepilot.lake.health;

import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.schema.Column;
import dev.icepilot.api.schema.Value;
import dev.icepilot.lake.metadata.StoredLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.SortField;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * Estimates how well files follow a table's sort order: how often two files of a partition overlap
 * in its first key. Each file is compared with a small random sample of those before it.
 */
final class SortOverlap {
  private static final int SAMPLED_FILES = 4;

  /** Bounds are cut at 16 characters by default, and the upper one is then raised. */
  private static final int COMPARED_BYTES = 15;

  private record Bounds(Value lower, Value upper) {}

  /** The sampled files of one partition. */
  static final class Partition {
    private final List<Bounds> sample = new ArrayList<>(0);
    private long seen;
  }

  private final Partitioning.Field key;
  private final SplittableRandom random = new SplittableRandom(0);
  private long pairs;
  private long overlapping;

  private SortOverlap(Partitioning.Field key) {
    this.key = key;
  }

  /**
   * Null unless bounds can show the order. icepilot's layout takes the place of a declared order.
   */
  static @Nullable SortOverlap of(Table table) {
    if (table.sortOrder().isUnsorted() || table.properties().containsKey(StoredLayout.PROPERTY)) {
      return null;
    }
    for (SortField field : table.sortOrder().fields()) {
      boolean isConstant =
          table.spec().getFieldsBySourceId(field.sourceId()).stream()
              .anyMatch(
                  partition ->
                      partition.transform().isIdentity()
                          || partition.transform().toString().equals(field.transform().toString()));
      if (!isConstant) {
        Column column = Column.of(table.schema(), field.sourceId());
        return field.transform().preservesOrder() && column.type().typeId() != Type.TypeID.UUID
            ? new SortOverlap(new Partitioning.Field(column, field.transform().toString()))
            : null;
      }
    }
    return null;
  }

  void add(ContentFile<?> file, Partition partition) {
    Value lower = key.ofBound(file.lowerBounds()).orElse(null);
    Value upper = key.ofBound(file.upperBounds()).orElse(null);
    if (lower == null || upper == null || areAlikeUpToTruncation(lower, upper)) {
      return;
    }
    for (Bounds other : partition.sample) {
      pairs++;
      // Sorted files may share the value at which one ends and the next begins.
      overlapping += lower.compareTo(other.upper) < 0 && other.lower.compareTo(upper) < 0 ? 1 : 0;
    }
    long slot = random.nextLong(++partition.seen);
    if (partition.sample.size() < SAMPLED_FILES) {
      partition.sample.add(new Bounds(lower, upper));
    } else if (slot < SAMPLED_FILES) {
      partition.sample.set((int) slot, new Bounds(lower, upper));
    }
  }

  private boolean areAlikeUpToTruncation(Value lower, Value upper) {
    return key.column().isVariableWidth()
        && Arrays.mismatch(lower.bytes(), upper.bytes()) >= COMPARED_BYTES;
  }

  String column() {
    return key.column().name();
  }

  long pairs() {
    return pairs;
  }

  double share() {
    return (double) overlapping / (double) Math.max(1, pairs);
  }
}
