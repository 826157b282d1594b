package dev.icepilot.lake;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.icepilot.core.Causes;
import dev.icepilot.core.InputException;
import dev.icepilot.core.Progress;
import dev.icepilot.core.cost.TableFacts;
import dev.icepilot.core.forecast.JoinedTables;
import dev.icepilot.core.sample.Sample;
import dev.icepilot.core.workload.TableRef;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.NotFoundException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads small tables whole, for the keys of joins, and keeps each until its snapshot changes. */
final class WholeTables implements JoinedTables {
  private static final Logger LOG = LoggerFactory.getLogger(WholeTables.class);
  private static final long MAX_VALUES_KEPT = 8_000_000;

  private final Function<TableRef, Optional<Table>> tables;
  private final Cache<TableRef, Sample> kept;
  private final ReadBudget budget;

  WholeTables(
      Function<TableRef, Optional<Table>> tables, Cache<TableRef, Sample> kept, ReadBudget budget) {
    this.tables = tables;
    this.kept = kept;
    this.budget = budget;
  }

  static Cache<TableRef, Sample> newCache() {
    return Caffeine.newBuilder()
        .maximumWeight(MAX_VALUES_KEPT)
        .<TableRef, Sample>weigher((table, rows) -> rows.size() * rows.columns().size())
        .build();
  }

  /** The rows in a table's data files, deleted ones included. */
  static long rowsOf(Table table) {
    Snapshot snapshot = table.currentSnapshot();
    String total =
        snapshot == null || snapshot.summary() == null
            ? null
            : snapshot.summary().get(SnapshotSummary.TOTAL_RECORDS_PROP);
    return total != null
        ? Long.parseLong(total)
        : LiveFiles.of(table.newScan()).stream().mapToLong(task -> task.file().recordCount()).sum();
  }

  /** A joined table that is broken costs only its credit. */
  @Override
  public Optional<Whole> read(TableRef reference, Set<Integer> fieldIds) {
    try {
      return tables
          .apply(reference)
          .filter(table -> rowsOf(table) <= budget.joinedRows())
          .flatMap(table -> read(reference, table, fieldIds));
    } catch (InputException | UncheckedIOException | NotFoundException e) {
      LOG.warn(
          "Cannot read {} for the keys of its joins: {}", reference.name(), Causes.describe(e));
      return Optional.empty();
    }
  }

  private Optional<Whole> read(TableRef reference, Table table, Set<Integer> fieldIds) {
    Set<Integer> excluded = budget.excluded(reference, table);
    if (!Collections.disjoint(fieldIds, excluded)) {
      return Optional.empty();
    }
    Set<Integer> present =
        fieldIds.stream()
            .filter(id -> table.schema().findField(id) != null)
            .collect(Collectors.toSet());
    Sample rows =
        new TableSampler(
                table,
                new ReadBudget(
                    Integer.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE, Integer.MAX_VALUE),
                new TableFacts(rowsOf(table), 0, 0, 0, Map.of()),
                excluded)
            .sample(Optional.ofNullable(kept.getIfPresent(reference)), present, Progress.SILENT);
    kept.put(reference, rows);
    return Optional.of(new Whole(table.schema(), rows));
  }
}
