package dev.icepilot.lake.rewrite.plan;

import dev.icepilot.advisor.simulate.SortedRunMergePolicy;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.OrderKind;
import dev.icepilot.api.options.RewriteSettings;
import dev.icepilot.api.schema.Value;
import dev.icepilot.lake.snapshot.DataFileName;
import dev.icepilot.lake.snapshot.DeletedRowEstimator;
import dev.icepilot.lake.snapshot.FileKeyRanges;
import dev.icepilot.lake.snapshot.LiveFiles;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntPredicate;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.util.StructLikeWrapper;

/**
 * Picks the files whose rewrite helps. Those that do not follow the layout, or are heavy with
 * deletes, become a new sorted run in their partition, and runs of like size are merged. A
 * partition so keeps a logarithmic number of runs, a small append costs a small rewrite, and a
 * table that needs nothing gets nothing.
 *
 * @param leavesSpec the ids of the specs whose rows move to the layout's. All other rows stay in
 *     their partitions, where their writers' overwrites and deletes look for them.
 * @param olderSpecs the ids of the specs that the table's writers no longer use
 * @param obstacles further reasons to leave a file alone
 */
record RewritePlanner(
    Layout layout,
    IntPredicate leavesSpec,
    Set<Integer> olderSpecs,
    Function<FileScanTask, Optional<String>> obstacles,
    DeletedRowEstimator deleted,
    RewriteSettings settings) {

  /** When the work is ranked, one file fewer is worth as much as sorting this many bytes. */
  private static final long BYTES_PER_FILE_SAVED = 4 << 20;

  /**
   * Plans over the given files alone.
   *
   * @param live in the order in which their rows arrived, with the bounds of the layout's columns
   */
  RewritePlan plan(List<FileScanTask> live) {
    Map<String, Integer> declined = new TreeMap<>();
    Map<Object, List<FileScanTask>> buckets = new LinkedHashMap<>();
    long considered = 0;
    for (FileScanTask task : live) {
      Optional<String> obstacle = obstacle(task);
      if (obstacle.isPresent() && followsLayout(task.file()) && !isDeleteHeavy(task)) {
        considered += task.file().fileSizeInBytes();
      } else if (obstacle.isPresent()) {
        declined.merge(obstacle.get(), 1, Integer::sum);
      } else {
        considered += task.file().fileSizeInBytes();
        buckets.computeIfAbsent(bucket(task), unused -> new ArrayList<>()).add(task);
      }
    }
    List<List<FileScanTask>> work =
        buckets.values().stream()
            .map(this::worthRewriting)
            .filter(files -> !files.isEmpty())
            .sorted(
                Comparator.comparing((List<FileScanTask> files) -> keepsSpec(files.get(0).file()))
                    .thenComparingDouble(files -> -benefitPerByte(files)))
            .toList();
    List<RewritePlan.Group> groups = pack(work);
    return new RewritePlan(
        groups, declined, considered - groups.stream().mapToLong(RewritePlan.Group::bytes).sum());
  }

  private Optional<String> obstacle(FileScanTask task) {
    List<DeleteFile> equality =
        task.deletes().stream()
            .filter(delete -> delete.content() == FileContent.EQUALITY_DELETES)
            .toList();
    if (task.file().format() != FileFormat.PARQUET
        || equality.stream().anyMatch(delete -> delete.format() != FileFormat.PARQUET)) {
      return Optional.of("they or their equality deletes are not Parquet");
    }
    if (task.file().keyMetadata() != null) {
      return Optional.of("they are encrypted");
    }
    if (equality.stream().mapToLong(DeleteFile::recordCount).sum()
        > settings.maxEqualityDeletes()) {
      return Optional.of("they have more equality deletes than rewrite.max-equality-deletes");
    }
    if (keepsSpec(task.file()) && LiveFiles.hasLostSource(task.spec(), task.spec().schema())) {
      return Optional.of(
          "their partition spec has lost its source column; consent to repartitioning moves them to today's spec");
    }
    if (staysInOlderSpec(task.file()) && !settings.all() && !isWorthRewritingAlone(task)) {
      return Optional.of(
          "they are in an older partition spec, where no files are merged, and one alone gains nothing; consent to repartitioning moves and merges them");
    }
    return obstacles.apply(task);
  }

  /**
   * Upserts and overwrites by partition miss the rows in an older spec, and a copy-on-write
   * statement moves each file that it touches out of that spec. Which rows survive thus depends on
   * which rows share a file, so each such file is replaced by one with the same rows.
   */
  private boolean staysInOlderSpec(DataFile file) {
    return keepsSpec(file) && olderSpecs.contains(file.specId());
  }

  private boolean isWorthRewritingAlone(FileScanTask task) {
    boolean isOneRowGroup = layout.sizes().rowGroups((double) task.file().recordCount()) == 1;
    return isDeleteHeavy(task)
        || (!gainsNothingAlone(task) && (!isOneRowGroup || layout.skipping().needsOwnFiles()));
  }

  /**
   * Files that leave their spec may hold rows of any partition, and so share one bucket. Our own
   * files each hold one value of the leading keys, and are merged only with others of that value.
   */
  private Object bucket(FileScanTask task) {
    DataFile file = task.file();
    if (!keepsSpec(file)) {
      return List.of();
    }
    if (staysInOlderSpec(file)) {
      return file.path().toString();
    }
    return List.of(
        file.specId(),
        StructLikeWrapper.forType(task.spec().partitionType()).set(file.partition()),
        nameInLayout(file).isPresent() ? leadingValues(file) : List.of());
  }

  private List<Optional<Value>> leadingValues(DataFile file) {
    return layout.leadingKeys().fields().stream()
        .map(key -> key.ofBound(file.lowerBounds()))
        .toList();
  }

  private boolean keepsSpec(DataFile file) {
    return !leavesSpec.test(file.specId());
  }

  private List<FileScanTask> worthRewriting(List<FileScanTask> bucket) {
    if (settings.all()) {
      return bucket;
    }
    List<SortedRunMergePolicy.File<FileScanTask>> candidates = new ArrayList<>();
    for (FileScanTask task : bucket) {
      Optional<DataFileName> name = nameInLayout(task.file());
      boolean pending = isDeleteHeavy(task) || !followsLayout(task.file());
      if (pending || (name.isPresent() && !isFullAndUnordered(task.file()))) {
        candidates.add(
            new SortedRunMergePolicy.File<>(
                task,
                task.file().fileSizeInBytes(),
                pending ? null : name.orElseThrow().run(),
                FileKeyRanges.of(task.file(), layout)));
      }
    }
    Set<FileScanTask> chosen =
        new HashSet<>(SortedRunMergePolicy.select(candidates, layout, settings));
    List<FileScanTask> files = bucket.stream().filter(chosen::contains).toList();
    return files.size() == 1 && gainsNothingAlone(files.get(0)) ? List.of() : files;
  }

  private Optional<DataFileName> nameInLayout(DataFile file) {
    return DataFileName.of(file)
        .filter(name -> name.layoutId().equals(layout.id()) && keepsSpec(file));
  }

  /** Nothing says whether another writer's file is in order, unless the layout asks for none. */
  private boolean followsLayout(DataFile file) {
    return nameInLayout(file).isPresent()
        || (isAsGoodAsOurs(file)
            && file.fileSizeInBytes() >= SortedRunMergePolicy.fullFileBytes(layout));
  }

  private boolean isFullAndUnordered(DataFile file) {
    return layout.order().kind() == OrderKind.NONE
        && file.fileSizeInBytes() >= SortedRunMergePolicy.fullFileBytes(layout);
  }

  private boolean gainsNothingAlone(FileScanTask task) {
    return !isDeleteHeavy(task) && isAsGoodAsOurs(task.file());
  }

  private boolean isAsGoodAsOurs(DataFile file) {
    long wanted = layout.sizes().rowGroups((double) file.recordCount());
    long found = file.splitOffsets() == null ? 1 : file.splitOffsets().size();
    boolean orderIsIrrelevant = layout.order().kind() == OrderKind.NONE || wanted == 1;
    return keepsSpec(file)
        && layout.leadingKeys().fields().isEmpty()
        && !layout.skipping().needsOwnFiles()
        && orderIsIrrelevant
        && found < 2 * wanted
        && wanted < 2 * found;
  }

  private boolean isDeleteHeavy(FileScanTask task) {
    return deleted.isDeleteHeavy(task, settings.deleteRatio());
  }

  private double benefitPerByte(List<FileScanTask> files) {
    return files.stream().mapToDouble(this::benefit).sum() / LiveFiles.bytes(files);
  }

  private double benefit(FileScanTask task) {
    return task.file().fileSizeInBytes()
            * (deleted.shareOf(task) + (followsLayout(task.file()) ? 0 : 1))
        + (double) BYTES_PER_FILE_SAVED * (1 + LiveFiles.deletes(task).size());
  }

  /**
   * A bucket that is larger than a group gets a group of its own, so that it is sorted whole and
   * written once. It is split only if there is nothing to sort, or if it passes the limit for that.
   */
  private List<RewritePlan.Group> pack(List<List<FileScanTask>> buckets) {
    List<RewritePlan.Group> groups = new ArrayList<>();
    // A commit writes files of one spec, so each spec fills groups of its own.
    Map<Integer, OpenGroup> open = new HashMap<>();
    for (List<FileScanTask> bucket : buckets) {
      DataFile first = bucket.get(0).file();
      boolean changesSpec = !keepsSpec(first);
      int spec = changesSpec ? -1 : first.specId();
      boolean sorts =
          changesSpec
              || layout.order().kind() != OrderKind.NONE
              || !layout.leadingKeys().fields().isEmpty();
      long limit = sorts ? settings.sortBytes() : settings.groupBytes();
      long needed = LiveFiles.bytes(bucket);
      for (FileScanTask task : bucket) {
        long size = task.file().fileSizeInBytes();
        OpenGroup group = open.get(spec);
        if (group == null
            || (needed > 0
                ? group.bytes + needed > settings.commitBytes()
                : group.bytes + size > limit)) {
          group = new OpenGroup();
          open.put(spec, group);
          groups.add(new RewritePlan.Group(group.files, changesSpec, staysInOlderSpec(first)));
        }
        group.files.add(task);
        group.bytes += size;
        needed = 0;
      }
    }
    return groups;
  }

  private static final class OpenGroup {
    final List<FileScanTask> files = new ArrayList<>();
    long bytes;
  }
}
