package dev.icepilot.lake.rewrite.undo;

import static java.util.Objects.requireNonNull;

import dev.icepilot.api.InputException;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.lake.commit.StagedTable;
import dev.icepilot.lake.metadata.StoredLayout;
import dev.icepilot.lake.metadata.TableConsent;
import dev.icepilot.lake.metadata.UndoneLayouts;
import dev.icepilot.lake.rewrite.declare.UndoRecord;
import dev.icepilot.lake.rewrite.guard.OverwriteSnapshotFinder;
import dev.icepilot.lake.rewrite.guard.RepartitionGuard;
import dev.icepilot.lake.rewrite.guard.RewriteChecks;
import dev.icepilot.lake.rewrite.guard.RewriteDeclinedException;
import dev.icepilot.lake.snapshot.LiveFiles;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.SortOrderParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdateProperties;

/** Gives a table back the spec, sort order and properties that an {@link UndoRecord} names. */
final class MetadataRestore {
  private final StagedTable staged;
  private final Table table;
  private final List<String> changes = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();
  private Optional<String> specWarning = Optional.empty();

  private MetadataRestore(StagedTable staged) {
    this.staged = staged;
    table = staged.table();
  }

  /**
   * Stages the restore, which is idempotent. It keeps what the user has set since icepilot did.
   *
   * @param specId the spec to go back to, in place of the recorded one
   */
  static MetadataRestore stage(StagedTable staged, OptionalInt specId, Instant now) {
    MetadataRestore restore = new MetadataRestore(staged);
    restore.restore(specId, now);
    return restore;
  }

  List<String> changes() {
    return changes;
  }

  List<String> notes() {
    return notes;
  }

  /** Warns that the spec may still be icepilot's, until the user names theirs. */
  Optional<String> specWarning() {
    return specWarning;
  }

  private void restore(OptionalInt specId, Instant now) {
    RewriteChecks.checkConsent(table);
    UndoRecord record = UndoRecord.of(table);
    Optional<Layout> layout = StoredLayout.of(table).map(StoredLayout::layout);
    UndoneLayouts undone = UndoneLayouts.of(table);
    Set<Integer> ourSpecs = new TreeSet<>(record.specIds());
    if (specId.isPresent() && !record.specInDoubt()) {
      throw new InputException(
          "--spec-id is for a table whose metadata no longer shows whether icepilot changed its partition spec, and this one's does; leave it out");
    }
    if (specId.isEmpty() && record.specInDoubt()) {
      specWarning =
          Optional.of(
              "the metadata no longer shows whether icepilot changed the partition spec; name yours with --spec-id: "
                  + describeSpecs());
    }
    Optional<PartitionSpec> spec =
        specId.isPresent() ? Optional.of(namedSpec(specId.getAsInt())) : recordedSpec(record);
    if (spec.isPresent() && !spec.get().compatibleWith(table.spec())) {
      ourSpecs.add(table.spec().specId());
      restoreSpec(spec.get(), specId.isEmpty());
    }
    ourSpecs.remove(table.spec().specId());
    restoreSortOrder(record);
    UpdateProperties properties = table.updateProperties();
    restoreProperties(record, properties);
    notes.addAll(record.gaps());
    if (table.properties().containsKey(StoredLayout.PROPERTY)) {
      changes.add("the layout is no longer declared");
    }
    // The doubt stays in the table, so that each further undo repeats it.
    String left = specWarning.isPresent() ? UndoRecord.ONLY_SPEC_IN_DOUBT.toJson() : null;
    if (!changes.isEmpty() || !Objects.equals(left, table.properties().get(UndoRecord.PROPERTY))) {
      if (left == null) {
        properties.remove(UndoRecord.PROPERTY);
      } else {
        properties.set(UndoRecord.PROPERTY, left);
      }
      properties
          .remove(StoredLayout.PROPERTY)
          .set(UndoneLayouts.PROPERTY, undone.plus(layout, ourSpecs, now).toJson())
          .commit();
    }
  }

  private PartitionSpec namedSpec(int id) {
    PartitionSpec spec = table.specs().get(id);
    if (spec == null) {
      throw new InputException(
          "the table has no partition spec %s; %s".formatted(id, describeSpecs()));
    }
    return spec;
  }

  private String describeSpecs() {
    StringJoiner text = new StringJoiner(", ");
    for (PartitionSpec spec : new TreeMap<>(table.specs()).values()) {
      String mark = spec.equals(table.spec()) ? " (today's)" : "";
      text.add(spec.specId() + " is " + Partitioning.of(spec, table.schema()).describe() + mark);
    }
    return text.toString();
  }

  private Optional<PartitionSpec> recordedSpec(UndoRecord record) {
    UndoRecord.Change change = record.spec();
    if (change == null) {
      return Optional.empty();
    }
    if (!Integer.toString(table.spec().specId()).equals(change.ours())) {
      notes.add("the partition spec stays, since it was changed after icepilot changed it");
      return Optional.empty();
    }
    String json = requireNonNull(change.users());
    if (lacksColumn(json)) {
      notes.add("the partition spec stays, since the table has lost a column of the earlier one");
      return Optional.empty();
    }
    return Optional.of(PartitionSpecParser.fromJson(table.schema(), json));
  }

  private boolean lacksColumn(String json) {
    return MessageJson.tree(json)
        .path("fields")
        .valueStream()
        .anyMatch(field -> table.schema().findField(field.path("source-id").asInt()) == null);
  }

  private void restoreSpec(PartitionSpec spec, boolean isRecorded) {
    if (!TableConsent.toRepartition(table).orElse(true)) {
      throw RewriteDeclinedException.refused(
          TableConsent.optedOut(table, TableConsent.REPARTITION));
    }
    Optional<String> dependentJob =
        TableConsent.isForced(table) ? Optional.empty() : jobOnOurSpec(spec, isRecorded);
    if (dependentJob.isPresent()) {
      throw RewriteDeclinedException.refused(
          "a job may rely on today's partition spec by now: %s; %s"
              .formatted(dependentJob.get(), RepartitionGuard.OVERRIDE));
    }
    String before = Partitioning.of(table.spec(), table.schema()).describe();
    // The spec itself, and not one like it: in format version 1 that would keep void fields.
    staged.update(metadata -> metadata.setDefaultPartitionSpec(spec));
    changes.add(
        "the table is %s again, not %s"
            .formatted(Partitioning.of(spec, table.schema()).describe(), before));
    notes.add(
        "restart writers that were running, so that they use that spec, and run undo again if they wrote meanwhile");
  }

  /** Finds a job that was written for icepilot's spec, and that going back would harm. */
  private Optional<String> jobOnOurSpec(PartitionSpec users, boolean isRecorded) {
    PartitionSpec ours = table.spec();
    if (ours.isPartitioned()
        && LiveFiles.equalityDeletes(table, table.currentSnapshot())
            .anyMatch(delete -> delete.specId() == ours.specId())) {
      return Optional.of(
          "an upsert writer has deleted rows by its partitions, and would miss the rows that move until it is restarted");
    }
    // A job that overwrote the user's partitions before icepilot came was written for those.
    if (!UndoRecord.widensPartitions(ours, users)
        || (isRecorded
            && OverwriteSnapshotFinder.byPartition(table, id -> id == users.specId())
                .isPresent())) {
      return Optional.empty();
    }
    return OverwriteSnapshotFinder.byPartition(table, id -> id == ours.specId())
        .map(
            snapshot ->
                snapshot
                    + " overwrote some of its partitions, and under the earlier spec such an overwrite deletes more");
  }

  private void restoreSortOrder(UndoRecord record) {
    UndoRecord.Change change = record.sortOrder();
    if (change == null) {
      return;
    }
    String json = requireNonNull(change.users());
    if (!Integer.toString(table.sortOrder().orderId()).equals(change.ours())) {
      notes.add("the sort order stays, since it was changed after icepilot changed it");
    } else if (lacksColumn(json)) {
      notes.add("the sort order stays, since the table has lost a column of the earlier one");
    } else {
      SortOrder order = SortOrderParser.fromJson(table.schema(), json);
      if (order.isUnsorted()
          && table.spec().isUnpartitioned()
          && RewriteChecks.isRangeDistributed(table)) {
        notes.add("the sort order stays, since write.distribution-mode=range needs one");
      } else if (!order.sameOrder(table.sortOrder())) {
        staged.update(metadata -> metadata.setDefaultSortOrder(order));
        changes.add(
            order.isUnsorted()
                ? "the table has no sort order again"
                : "the table has its own sort order again");
      }
    }
  }

  private void restoreProperties(UndoRecord record, UpdateProperties properties) {
    for (String key : new TreeSet<>(record.properties().keySet())) {
      String users = requireNonNull(record.properties().get(key)).users();
      if (Objects.equals(users, table.properties().get(key))) {
        continue;
      }
      if (!record.ownsProperty(table, key)) {
        notes.add(key + " stays, since it was changed after icepilot changed it");
      } else if (key.equals(TableProperties.WRITE_DISTRIBUTION_MODE)
          && table.sortOrder().isSorted()) {
        notes.add(key + " stays, since without it Spark would distribute writes by the sort order");
      } else if (users == null) {
        properties.remove(key);
        changes.add(key + " is unset");
      } else {
        properties.set(key, users);
        changes.add(key + " is " + users + " again");
      }
    }
  }
}
