package dev.icepilot.job.rewrite;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.api.message.TableHealth;
import dev.icepilot.api.options.Settings;
import dev.icepilot.api.schema.TableRef;
import dev.icepilot.lake.health.HealthSettings;
import dev.icepilot.lake.health.TableInspection;
import dev.icepilot.lake.maintain.MaintenanceScope;
import dev.icepilot.lake.maintain.TableMaintenance;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.IcebergGenerics;

/** Inspects and maintains the tables of {@link WithRewrites}. */
abstract class WithMaintenance extends WithRewrites {
  static final MaintenanceScope COMPACT = new MaintenanceScope(true, false, false, false);
  static final MaintenanceScope EXPIRE = new MaintenanceScope(false, false, true, false);
  static final MaintenanceScope EVERYTHING = new MaintenanceScope(true, false, true, true);

  private static final TableRef NAME = new TableRef(List.of("shop", "t"), "");

  CompactionResult maintain(Table table, MaintenanceScope scope) {
    return maintain(table, scope, false);
  }

  CompactionResult maintain(Table table, MaintenanceScope scope, boolean dryRun) {
    Table loaded = intercepted(table);
    TableRef reference = new TableRef(NAME.nameParts(), loaded.uuid().toString());
    CompactionResult result =
        new TableMaintenance(
                loaded,
                reference,
                CompactionRequest.newMaintenanceId(),
                HealthSettings.of(loaded, new Settings(options)),
                scope,
                context(),
                dryRun)
            .run();
    table.refresh();
    return result;
  }

  List<TableHealth.Code> findings(Table table) {
    table.refresh();
    return new TableInspection(table, NAME, HealthSettings.of(table, new Settings(options)))
        .health(Instant.now()).findings().stream().map(TableHealth.Finding::code).toList();
  }

  /** Every snapshot that is no longer current is then past the table's retention. */
  static void retainNothing(Table table) {
    table.refresh();
    table.updateProperties().set(TableProperties.MAX_SNAPSHOT_AGE_MS, "0").commit();
  }

  static List<Long> snapshotIds(Table table) {
    table.refresh();
    return Streams.stream(table.snapshots()).map(Snapshot::snapshotId).toList();
  }

  /** Reads each snapshot whole, and returns its rows' number. */
  static Map<Long, Long> rowsOfSnapshots(Table table) {
    return Maps.toMap(
        snapshotIds(table),
        id -> (long) Iterables.size(IcebergGenerics.read(table).useSnapshot(id).build()));
  }

  /** Moves every snapshot and every entry of the history into the past. */
  void age(Table table, Duration by) throws IOException {
    Path file = Path.of(version(table));
    JsonNode metadata = MessageJson.tree(Files.readString(file));
    metadata
        .findParents("timestamp-ms")
        .forEach(
            entry ->
                ((ObjectNode) entry)
                    .put("timestamp-ms", entry.path("timestamp-ms").asLong() - by.toMillis()));
    TableOperations operations = ((HasTableOperations) table).operations();
    operations.commit(operations.current(), TableMetadataParser.fromJson(metadata.toString()));
    table.refresh();
  }
}
