package dev.icepilot.advisor.prune;

import dev.icepilot.api.engine.EngineCapability;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.filter.Condition;
import dev.icepilot.api.filter.Filter;
import dev.icepilot.api.scan.Scan;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.PartitionSpec;
import org.jspecify.annotations.Nullable;

/**
 * Skips files and row groups for one scan as Iceberg's reader does: by partition, by the file's
 * bounds, by each row group's bounds, then by its dictionaries and Bloom filters if the engine
 * reads them. Each stage judges the whole filter on its own evidence, and the last three see only
 * what the partition has left undecided.
 */
public final class FilePruner {
  /** The steps at which a reader can rule out a row group. Studies store their order. */
  public enum Stage {
    PARTITION,
    FILE_BOUNDS,
    GROUP_BOUNDS,
    DICTIONARY,
    BLOOM;

    /** The digit by which a study stores it. */
    public char code() {
      return (char) ('0' + List.of(values()).indexOf(this));
    }

    public static Stage of(char code) {
      return List.of(values()).get(code - '0');
    }
  }

  private final List<Leaf> leaves = new ArrayList<>();
  private final Step root;
  private final boolean readsDictionaries;
  private final EngineProfile reader;
  private final int[] lookups;
  private FileZoneMap.@Nullable Partition partition;
  private boolean partitionAllowed;

  /** The slots whose dictionaries have been fetched for the row group at hand. */
  private final BitSet probed = new BitSet();

  public FilePruner(Scan scan, PreparedScans scans) {
    reader = scan.reader(scans.reader());
    readsDictionaries = reader.supports(EngineCapability.DICTIONARY_PRUNING);

    root = compile(scan.filter(), scans);
    lookups =
        leaves.stream()
            .filter(leaf -> leaf.readsBloom && leaf.condition.isLookup())
            .filter(leaf -> !leaf.condition.partitionsOnly())
            .mapToInt(leaf -> leaf.slot)
            .distinct()
            .toArray();
  }

  /** What each of the scans reads of the files. */
  public static List<ScanReads> readsOf(PreparedScans scans, List<FileZoneMap> files) {
    double[] rows = files.stream().mapToDouble(FileZoneMap::rows).toArray();
    double[] rowGroups = files.stream().mapToDouble(FileZoneMap::rowGroupCount).toArray();
    Map<List<Object>, ScanReads> known = new HashMap<>();
    List<ScanReads> reads = new ArrayList<>();
    for (Scan scan : scans.scans()) {
      List<Object> key = List.of(scan.filter(), scan.reader(scans.reader()));
      reads.add(
          known.computeIfAbsent(
              key, unused -> new FilePruner(scan, scans).reads(files, rows, rowGroups)));
    }
    return reads;
  }

  /** Whether the scan reads this row group of this file. */
  public boolean keeps(FileZoneMap file, FileZoneMap.RowGroup group) {
    return ruledOutBy(file, group) == null;
  }

  /** The first step at which the scan skips this row group of this file; null if it reads it. */
  public @Nullable Stage ruledOutBy(FileZoneMap file, FileZoneMap.RowGroup group) {
    if (!opens(file)) {
      return partitionAllowed ? Stage.FILE_BOUNDS : Stage.PARTITION;
    }
    if (!root.allows(Stage.GROUP_BOUNDS, group.columns())) {
      return Stage.GROUP_BOUNDS;
    }
    if (readsDictionaries && !root.allows(Stage.DICTIONARY, group.columns())) {
      return Stage.DICTIONARY;
    }
    return root.allows(Stage.BLOOM, group.columns()) ? null : Stage.BLOOM;
  }

  private ScanReads reads(List<FileZoneMap> files, double[] rowsByFile, double[] groupsByFile) {
    Tally sum = new Tally();
    for (int i = 0; i < files.size(); i++) {
      FileZoneMap file = files.get(i);
      boolean opens = opens(file);
      sum.listed += partitionAllowed ? file.files() : 0;
      if (!opens) {
        continue;
      }
      sum.opened += file.files();
      sum.openedRows += rowsByFile[i];
      sum.openedGroups += groupsByFile[i];
      sum.deleteFiles += file.deletes().files();
      sum.deleteBytes += file.deletes().bytes();
      boolean keptLast = false;
      for (FileZoneMap.RowGroup group : file.rowGroups()) {
        boolean kept = root.allows(Stage.GROUP_BOUNDS, group.columns()) && passesProbes(group, sum);
        if (kept) {
          sum.rows += group.rows();
          sum.groups += group.count();
          sum.stretches += keptLast ? 0 : Math.min(file.files(), group.count());
        }
        keptLast = kept;
      }
    }
    return sum.reads();
  }

  private boolean passesProbes(FileZoneMap.RowGroup group, Tally sum) {
    if (readsDictionaries) {
      probed.clear();
      boolean allows = root.allows(Stage.DICTIONARY, group.columns());
      sum.probedRows += group.rows();
      sum.probedGroups += probed.isEmpty() ? 0 : group.count();
      sum.dictionaries += probed.cardinality() * group.count();
      if (!allows) {
        return false;
      }
    }
    boolean hasFilter = false;
    for (int slot : lookups) {
      ColumnZoneMap.Bloom bloom = group.columns()[slot].bloom();
      if (bloom != null) {
        hasFilter = true;
        sum.blooms += group.count();
        sum.bloomBytes += bloom.bytes() * group.count();
      }
    }
    return !hasFilter || root.allows(Stage.BLOOM, group.columns());
  }

  private static final class Tally {
    double listed;
    double opened;
    double openedGroups;
    double openedRows;
    double probedGroups;
    double probedRows;
    double dictionaries;
    double blooms;
    double bloomBytes;
    double stretches;
    double groups;
    double rows;
    double deleteFiles;
    double deleteBytes;

    ScanReads reads() {
      return new ScanReads(
          listed,
          new ScanReads.Opened(opened, openedGroups, openedRows),
          new ScanReads.Probes(probedGroups, probedRows, dictionaries, blooms, bloomBytes),
          new ScanReads.Kept(stretches, groups, rows),
          new FileZoneMap.Deletes(deleteFiles, deleteBytes));
    }
  }

  @SuppressWarnings("ReferenceEquality") // Files of one partition share the object.
  private boolean opens(FileZoneMap file) {
    if (file.partition() != partition) {
      partition = file.partition();
      leaves.forEach(leaf -> leaf.enter(file.partition()));
      partitionAllowed = root.allows(Stage.PARTITION, file.columns());
    }
    return partitionAllowed && root.allows(Stage.FILE_BOUNDS, file.columns());
  }

  private Step compile(Filter filter, PreparedScans scans) {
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
    boolean allows(Stage stage, ColumnZoneMap[] zoneMaps);
  }

  private record Junction(boolean all, Step[] parts) implements Step {
    @Override
    public boolean allows(Stage stage, ColumnZoneMap[] zoneMaps) {
      for (Step part : parts) {
        if (part.allows(stage, zoneMaps) != all) {
          return !all;
        }
      }
      return all;
    }
  }

  private final class Leaf implements Step {
    private final Condition condition;
    private final int slot;
    private final MetricsEvaluator metrics;
    private final boolean readsDictionary;
    private final boolean readsBloom;
    private final Map<PartitionSpec, PartitionEvaluator> evaluatorsBySpec = new HashMap<>();
    private PartitionEvaluator.Verdict inPartition = PartitionEvaluator.Verdict.SOME_ROWS;

    Leaf(Condition condition, PreparedScans scans) {
      this.condition = condition;
      slot = scans.slot(condition.fieldId());
      metrics = new MetricsEvaluator(condition, scans.encoders().get(slot), reader);
      readsDictionary = reader.readsDictionaryOf(scans.encoders().get(slot).column());
      readsBloom = reader.readsBloomFilterOf(scans.encoders().get(slot).column());
    }

    /** A simulated spec has the id of a table's first, so ids do not tell specs apart. */
    void enter(FileZoneMap.Partition partition) {
      PartitionSpec spec = partition.spec();
      inPartition =
          spec.getFieldsBySourceId(condition.fieldId()).isEmpty()
              ? PartitionEvaluator.Verdict.SOME_ROWS
              : evaluatorsBySpec
                  .computeIfAbsent(spec, unused -> new PartitionEvaluator(condition, spec))
                  .verdict(partition.values());
    }

    @Override
    public boolean allows(Stage stage, ColumnZoneMap[] zoneMaps) {
      if (stage == Stage.FILE_BOUNDS && !condition.partitionsOnly()) {
        return metrics.boundsAllow(zoneMaps[slot]);
      }
      if (stage == Stage.PARTITION
          || condition.partitionsOnly()
          || inPartition != PartitionEvaluator.Verdict.SOME_ROWS) {
        return inPartition != PartitionEvaluator.Verdict.NO_ROW;
      }
      if (stage == Stage.GROUP_BOUNDS) {
        return metrics.boundsAllow(zoneMaps[slot]);
      }
      if (stage == Stage.BLOOM) {
        return !readsBloom || metrics.bloomAllows(zoneMaps[slot]);
      }
      if (!readsDictionary) {
        return true;
      }
      if (metrics.probes(zoneMaps[slot])) {
        probed.set(slot);
      }
      return metrics.dictionaryAllows(zoneMaps[slot]);
    }
  }
}
