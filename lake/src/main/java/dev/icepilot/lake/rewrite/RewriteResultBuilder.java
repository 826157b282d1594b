package dev.icepilot.lake.rewrite;

import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.layout.TargetSizes;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.message.CompactionResult.PlannedGroup;
import dev.icepilot.api.message.CompactionResult.Status;
import dev.icepilot.lake.rewrite.guard.PredictedConcurrentWriter;
import dev.icepilot.lake.rewrite.guard.WriteAuditPublishGuard;
import dev.icepilot.lake.rewrite.plan.FooterCheckingPlanner;
import dev.icepilot.lake.rewrite.plan.RewritePlan;
import dev.icepilot.lake.snapshot.LiveFiles;
import dev.icepilot.lake.snapshot.SnapshotManifests;
import java.time.Clock;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** Collects what a rewrite has done and left undone, and builds its result. */
public final class RewriteResultBuilder {
  private final Table table;
  private final String name;
  private final String requestId;
  private final String layoutId;
  private final Clock clock;
  private final @Nullable Long before;
  private final List<DataFile> replaced = new ArrayList<>();
  private final List<DataFile> written = new ArrayList<>();
  private final Set<String> notes = new LinkedHashSet<>();

  private @Nullable Long committed;
  private CompactionResult.@Nullable Estimate estimate;
  private CompactionResult.@Nullable Maintenance maintenance;

  public RewriteResultBuilder(
      Table table, String name, String requestId, String layoutId, Clock clock) {
    this.table = table;
    this.name = name;
    this.requestId = requestId;
    this.layoutId = layoutId;
    this.clock = clock;
    before = SnapshotManifests.currentId(table);
  }

  public String table() {
    return name;
  }

  void add(RewritePlan.Group group, List<DataFile> files, long snapshotId) {
    committed = snapshotId;
    group.files().forEach(task -> replaced.add(task.file()));
    written.addAll(files);
  }

  void estimate(CompactionResult.Estimate cost) {
    estimate = cost;
  }

  public void maintenance(CompactionResult.Maintenance done) {
    maintenance = done;
  }

  public void note(String note) {
    notes.add(note);
  }

  /** Says why files were left, if there are any. */
  void noteLeft(List<FileScanTask> files, String why) {
    if (!files.isEmpty()) {
      String size = HumanReadable.bytes(LiveFiles.bytes(files));
      note("left %s (%s) %s".formatted(HumanReadable.count(files.size(), "file"), size, why));
    }
  }

  void noteSizes(TargetSizes target) {
    if (!written.isEmpty()) {
      long rowGroups = written.stream().mapToLong(file -> file.splitOffsets().size()).sum();
      note(
          "files average %s (target %s), and row groups %s (target %s)"
              .formatted(
                  HumanReadable.bytes(bytes(written) / written.size()),
                  HumanReadable.bytes(target.fileBytes()),
                  HumanReadable.bytes(bytes(written) / rowGroups),
                  HumanReadable.bytes(target.rowGroupBytes())));
    }
  }

  public boolean hasCommitted() {
    return !replaced.isEmpty();
  }

  long replacedBytes() {
    return bytes(replaced);
  }

  List<DataFile> written() {
    return written;
  }

  public CompactionResult build(Status status, String reason) {
    return build(status, reason, List.of());
  }

  public CompactionResult build(Status status, String reason, List<RewritePlan.Group> planned) {
    List<PlannedGroup> groups =
        planned.stream()
            .map(group -> new PlannedGroup(group.files().size(), group.bytes(), group.rows()))
            .toList();
    return new CompactionResult(
        clock.instant(),
        name,
        requestId,
        status,
        reason,
        layoutId,
        before,
        currentSnapshot(),
        bytes(replaced),
        replaced.size(),
        bytes(written),
        written.size(),
        groups,
        List.copyOf(notes),
        null,
        estimate,
        maintenance);
  }

  /** The catalog may be away, and what was committed must be reported all the same. */
  private @Nullable Long currentSnapshot() {
    try {
      return SnapshotManifests.currentId(table);
    } catch (RuntimeException e) {
      return committed != null ? committed : before;
    }
  }

  boolean hasReplacedAll(List<FileScanTask> files) {
    return hasCommitted()
        && replaced.stream()
            .map(file -> file.path().toString())
            .collect(Collectors.toSet())
            .containsAll(LiveFiles.paths(files));
  }

  private static long bytes(List<DataFile> files) {
    return files.stream().mapToLong(DataFile::fileSizeInBytes).sum();
  }

  /** Notes the writers that a rewrite of these files would wait for, in a dry run. */
  public void noteWaits(List<FileScanTask> files, FooterCheckingPlanner planner) {
    if (files.isEmpty()) {
      return;
    }
    WriteAuditPublishGuard.unpublished(table)
        .ifPresent(reason -> note("it would wait, since " + reason));
    Optional<PredictedConcurrentWriter> writer =
        PredictedConcurrentWriter.expectedAt(table, clock.instant());
    if (writer.isPresent()) {
      Predicate<FileScanTask> isBusy = writer.get().mayRead(table, planner.liveFiles());
      noteLeft(files.stream().filter(isBusy).toList(), "until later: " + writer.get().reason());
    }
  }
}
