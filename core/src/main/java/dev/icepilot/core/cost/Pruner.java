package dev.icepilot.core.cost;

import dev.icepilot.core.workload.Condition;
import dev.icepilot.core.workload.Filter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.PartitionSpec;
import org.jspecify.annotations.Nullable;

/**
 * Skips files and row groups for one scan as Iceberg's reader does: by partition, by the file's
 * bounds, by each row group's bounds, then by its dictionaries and Bloom filters. Each stage judges
 * the whole filter on its own evidence, and the last three see only what the partition has left
 * undecided.
 */
public final class Pruner {
  private enum Stage {
    PARTITION,
    FILE_BOUNDS,
    GROUP_BOUNDS,
    DICTIONARY,
    BLOOM
  }

  private final List<Leaf> leaves = new ArrayList<>();
  private final Step root;
  private final int[] lookups;
  private FileZone.@Nullable Partition partition;
  private boolean partitionAllowed;

  public Pruner(Filter filter, ScanSet scans) {
    root = compile(filter, scans);
    lookups =
        leaves.stream()
            .filter(leaf -> leaf.condition.isLookup() && !leaf.condition.partitionsOnly())
            .mapToInt(leaf -> leaf.slot)
            .distinct()
            .toArray();
  }

  /** What each of the scans reads of the files. */
  public static List<Reads> readsOf(ScanSet scans, List<FileZone> files) {
    double[] rows = files.stream().mapToDouble(FileZone::rows).toArray();
    double[] rowGroups = files.stream().mapToDouble(FileZone::rowGroupCount).toArray();
    Map<Filter, Reads> known = new HashMap<>();
    return scans.scans().stream()
        .map(
            scan ->
                known.computeIfAbsent(
                    scan.filter(),
                    filter -> new Pruner(filter, scans).reads(files, rows, rowGroups)))
        .toList();
  }

  /** Whether the scan reads this row group of this file. */
  public boolean keeps(FileZone file, FileZone.RowGroup group) {
    return opens(file)
        && root.allows(Stage.GROUP_BOUNDS, group.columns())
        && root.allows(Stage.DICTIONARY, group.columns())
        && root.allows(Stage.BLOOM, group.columns());
  }

  private Reads reads(List<FileZone> files, double[] rowsByFile, double[] groupsByFile) {
    double rows = 0;
    double probedRows = 0;
    double groups = 0;
    double opened = 0;
    double openedRows = 0;
    double openedGroups = 0;
    double blooms = 0;
    for (int i = 0; i < files.size(); i++) {
      FileZone file = files.get(i);
      if (!opens(file)) {
        continue;
      }
      opened += file.files();
      openedRows += rowsByFile[i];
      openedGroups += groupsByFile[i];
      for (FileZone.RowGroup group : file.rowGroups()) {
        if (root.allows(Stage.GROUP_BOUNDS, group.columns())) {
          probedRows += group.rows();
          if (root.allows(Stage.DICTIONARY, group.columns())) {
            long probed = bloomBytes(group);
            blooms += probed * group.count();
            if (probed == 0 || root.allows(Stage.BLOOM, group.columns())) {
              rows += group.rows();
              groups += group.count();
            }
          }
        }
      }
    }
    return new Reads(rows, probedRows, groups, opened, openedRows, openedGroups, blooms);
  }

  private long bloomBytes(FileZone.RowGroup group) {
    long bytes = 0;
    for (int slot : lookups) {
      ColumnZone.Bloom bloom = group.columns()[slot].bloom();
      bytes += bloom == null ? 0 : bloom.bytes();
    }
    return bytes;
  }

  @SuppressWarnings("ReferenceEquality") // Files of one partition share the object.
  private boolean opens(FileZone file) {
    if (file.partition() != partition) {
      partition = file.partition();
      leaves.forEach(leaf -> leaf.enter(file.partition()));
      partitionAllowed = root.allows(Stage.PARTITION, file.columns());
    }
    return partitionAllowed && root.allows(Stage.FILE_BOUNDS, file.columns());
  }

  private Step compile(Filter filter, ScanSet scans) {
    if (filter instanceof Condition condition) {
      Leaf leaf = new Leaf(condition, scans);
      leaves.add(leaf);
      return leaf;
    }
    return new Junction(
        filter instanceof Filter.And,
        filter.parts().stream().map(part -> compile(part, scans)).toArray(Step[]::new));
  }

  private interface Step {
    boolean allows(Stage stage, ColumnZone[] zones);
  }

  private record Junction(boolean all, Step[] parts) implements Step {
    @Override
    public boolean allows(Stage stage, ColumnZone[] zones) {
      for (Step part : parts) {
        if (part.allows(stage, zones) != all) {
          return !all;
        }
      }
      return all;
    }
  }

  private static final class Leaf implements Step {
    private final Condition condition;
    private final int slot;
    private final ZoneTest test;
    private final Map<PartitionSpec, PartitionTest> testsBySpec = new HashMap<>();
    private PartitionTest.Verdict inPartition = PartitionTest.Verdict.SOME_ROWS;

    Leaf(Condition condition, ScanSet scans) {
      this.condition = condition;
      slot = scans.slot(condition.fieldId());
      test = new ZoneTest(condition, scans.scales().get(slot));
    }

    /** A simulated spec has the id of a table's first, so ids do not tell specs apart. */
    void enter(FileZone.Partition partition) {
      PartitionSpec spec = partition.spec();
      inPartition =
          spec.getFieldsBySourceId(condition.fieldId()).isEmpty()
              ? PartitionTest.Verdict.SOME_ROWS
              : testsBySpec
                  .computeIfAbsent(spec, unused -> new PartitionTest(condition, spec))
                  .verdict(partition.values());
    }

    @Override
    public boolean allows(Stage stage, ColumnZone[] zones) {
      if (stage == Stage.FILE_BOUNDS && !condition.partitionsOnly()) {
        return test.boundsAllow(zones[slot]);
      }
      if (stage == Stage.PARTITION
          || condition.partitionsOnly()
          || inPartition != PartitionTest.Verdict.SOME_ROWS) {
        return inPartition != PartitionTest.Verdict.NO_ROW;
      }
      return stage == Stage.GROUP_BOUNDS
          ? test.boundsAllow(zones[slot])
          : stage == Stage.DICTIONARY
              ? test.dictionaryAllows(zones[slot])
              : test.bloomAllows(zones[slot]);
    }
  }
}
