package dev.icepilot.lake.rewrite.guard;

import dev.icepilot.lake.metadata.ExpiredEvidence;
import dev.icepilot.lake.metadata.TableConsent;
import dev.icepilot.lake.snapshot.LiveFiles;
import dev.icepilot.lake.snapshot.SnapshotManifests;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;

/** Finds the jobs that a change of a table's partition spec would harm. */
public final class RepartitionGuard {
  public static final String OVERRIDE =
      "if those jobs have been changed, set the table property "
          + TableConsent.REPARTITION
          + "=force";

  private RepartitionGuard() {}

  /**
   * Why the spec must stay as it is, even with consent.
   *
   * @param logged what the query log shows of such jobs
   */
  public static Optional<String> obstacle(Table table, List<String> logged) {
    if (!TableConsent.toRepartition(table).orElse(true)) {
      return Optional.of(TableConsent.optedOut(table, TableConsent.REPARTITION));
    }
    if (TableConsent.isForced(table)) {
      return Optional.empty();
    }
    List<String> evidence = new ArrayList<>();
    upsertSign(table)
        .map(
            "it is an upsert table (%s), whose deletes would miss the rows that they replace"
                ::formatted)
        .ifPresent(evidence::add);
    OverwriteSnapshotFinder.byPartition(table, spec -> true)
        .map("%s is an overwrite by partition, and the next would replace other rows"::formatted)
        .ifPresent(evidence::add);
    logged.forEach(sentence -> evidence.add(sentence.replaceFirst("\\.$", "")));
    return evidence.isEmpty()
        ? Optional.empty()
        : Optional.of(String.join("; ", evidence) + "; " + OVERRIDE);
  }

  /** Finds a sign that writers replace rows by key. Their deletes reach only one partition. */
  private static Optional<String> upsertSign(Table table) {
    if (!table.schema().identifierFieldIds().isEmpty()) {
      return Optional.of("it has identifier fields");
    }
    if (Boolean.parseBoolean(table.properties().get(TableProperties.UPSERT_ENABLED))) {
      return Optional.of("it has " + TableProperties.UPSERT_ENABLED);
    }
    return equalityDeletes(table).map(snapshot -> snapshot + " has equality deletes");
  }

  private static Optional<String> equalityDeletes(Table table) {
    Set<Long> heads =
        table.refs().values().stream().map(SnapshotRef::snapshotId).collect(Collectors.toSet());
    for (Snapshot snapshot : table.snapshots()) {
      // The counts in a summary are optional, so each ref's own manifests are read too.
      if (SnapshotManifests.count(snapshot, SnapshotSummary.ADDED_EQ_DELETES_PROP) > 0
          || SnapshotManifests.count(snapshot, SnapshotSummary.TOTAL_EQ_DELETES_PROP) > 0
          || (heads.contains(snapshot.snapshotId())
              && LiveFiles.equalityDeletes(table, snapshot).findAny().isPresent())) {
        return Optional.of(SnapshotManifests.describe(snapshot));
      }
    }
    return Optional.ofNullable(ExpiredEvidence.of(table).equalityDeletes());
  }

  /** All that a table's snapshots show of its writers, and that expiring them would erase. */
  public static ExpiredEvidence evidence(Table table) {
    Map<Integer, String> overwrites = new TreeMap<>();
    for (int spec : table.specs().keySet()) {
      OverwriteSnapshotFinder.byPartition(table, id -> id == spec)
          .ifPresent(snapshot -> overwrites.put(spec, snapshot));
    }
    return ExpiredEvidence.of(table)
        .plus(
            new ExpiredEvidence(
                overwrites,
                equalityDeletes(table).orElse(null),
                FilterOverwriteDetector.rowsPerValue(table),
                PredictedConcurrentWriter.statementTimes(table),
                OtherCompactorDetector.unacknowledged(table).orElse(null)));
  }
}
