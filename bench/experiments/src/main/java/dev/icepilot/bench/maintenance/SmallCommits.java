package dev.icepilot.bench.maintenance;

import com.google.common.base.Preconditions;
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.lake.metadata.TableConsent;
import dev.icepilot.lake.snapshot.LiveFiles;
import dev.icepilot.lake.snapshot.SnapshotManifests;
import dev.icepilot.sandbox.DataFileWriter;
import dev.icepilot.sandbox.EmbeddedKafka;
import dev.icepilot.testing.RandomOrdersTable;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericAppenderFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.parquet.Parquet;

/**
 * A change-data writer commits to a table five times a second, while the job and {@code compact}
 * maintain it. Each commit upserts and deletes some keys. Now and then a DELETE statement removes
 * rows by position, and is run again if it meets a conflict.
 */
final class SmallCommits {
  private static final long ROUND_MILLIS = 200;
  private static final int NEW_ROWS = 20;
  private static final int CHANGED_ROWS = 10;
  private static final int ROUNDS_PER_STATEMENT = 250;
  private static final int STATEMENT_TRIES = 5;
  private static final int REPORTS = 10;

  private final MaintenanceBench bench;
  private final PrintStream out;
  private final Table table;
  private final Random random = new Random(1);
  private final Map<Long, Record> rows = new HashMap<>();
  private long nextId;
  private int statementsRepeated;

  SmallCommits(MaintenanceBench bench, PrintStream out) {
    this.bench = bench;
    this.out = out;
    table = bench.create("shop", "orders");
    table
        .updateProperties()
        .set(TableProperties.MAX_SNAPSHOT_AGE_MS, "20000")
        .set(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true")
        .set(TableConsent.WRITERS_RETRY, "true")
        .commit();
  }

  /** A commit that fails for good ends the run with its exception. */
  void run(int rounds) throws Exception {
    try (EmbeddedKafka kafka = EmbeddedKafka.start(bench.folder().resolve("kafka"))) {
      Map<String, String> options =
          Map.of(
              "kafka.bootstrap.servers",
              kafka.bootstrapServers(),
              "state.dir",
              "state",
              "state.checkpoint-interval",
              "2s",
              "maintenance.interval",
              "10s",
              "advisor.back-off",
              "5s",
              "compact.tables",
              "*",
              "compact.expire-snapshots",
              "*");
      List<Process> processes =
          List.of(
              bench.start(options, "2g", "run"), bench.start(options, "1g", "compact", "--json"));
      Thread.sleep(Duration.ofSeconds(30).toMillis());
      out.println(
          "The most since the line before:\nround  data files  delete files  manifests  snapshots  files in storage");
      long[] most = new long[5];
      for (int round = 1; round <= rounds; round++) {
        long end = System.currentTimeMillis() + ROUND_MILLIS;
        upsert();
        if (round % ROUNDS_PER_STATEMENT == 0) {
          deleteByPosition();
        }
        long[] now = counts(round % 10 == 0);
        Arrays.setAll(most, i -> Math.max(most[i], now[i]));
        if (round % (rounds / REPORTS) == 0) {
          out.printf(
              Locale.ROOT,
              "%5d %11d %13d %10d %10d %17d%n",
              round,
              most[0],
              most[1],
              most[2],
              most[3],
              most[4]);
          Arrays.fill(most, 0);
          checkRows();
        }
        Thread.sleep(Math.max(0, end - System.currentTimeMillis()));
      }
      Preconditions.checkState(
          processes.stream().allMatch(Process::isAlive), "the job or compact has ended");
    }
    out.println(
        "the rows were right at each line: "
            + rows.size()
            + " at the end; DELETE statements that were run again: "
            + statementsRepeated);
    out.println(
        "results: "
            + bench.output("compact", CompactionResult.class).stream()
                .collect(Collectors.groupingBy(CompactionResult::status, Collectors.counting())));
  }

  private void upsert() throws IOException {
    List<Long> changed =
        nextId == 0 ? List.of() : random.longs(CHANGED_ROWS, 0, nextId).distinct().boxed().toList();
    List<Record> written = new ArrayList<>(RandomOrdersTable.records(nextId, nextId + NEW_ROWS));
    nextId += NEW_ROWS;
    changed.stream()
        .skip(2)
        .map(id -> RandomOrdersTable.records(id, id + 1).get(0).copy("customer", nextId))
        .forEach(written::add);
    RowDelta delta =
        table.newRowDelta().addRows(DataFileWriter.write(table, written, written.size()));
    if (!changed.isEmpty()) {
      EqualityDeleteWriter<Record> deletes =
          writers().newEqDeleteWriter(newFile(), FileFormat.PARQUET, null);
      try (deletes) {
        changed.forEach(
            id -> deletes.write(GenericRecord.create(table.schema().select("id")).copy("id", id)));
      }
      delta.addDeletes(deletes.toDeleteFile());
    }
    delta.commit();
    changed.forEach(rows::remove);
    written.forEach(row -> rows.put((Long) row.getField("id"), row));
  }

  /** Deletes the first row of the largest file, and validates as Spark's DELETE does. */
  private void deleteByPosition() throws IOException {
    for (int tries = 1; ; tries++) {
      table.refresh();
      long snapshot = table.currentSnapshot().snapshotId();
      DataFile file =
          Collections.max(
                  LiveFiles.of(table.newScan()),
                  Comparator.comparing(task -> task.file().recordCount()))
              .file();
      Record first = firstRow(file);
      PositionDeleteWriter<Record> deletes =
          writers().newPosDeleteWriter(newFile(), FileFormat.PARQUET, null);
      try (deletes) {
        deletes.write(PositionDelete.<Record>create().set(file.path(), 0, null));
      }
      try {
        table
            .newRowDelta()
            .addDeletes(deletes.toDeleteFile())
            .validateFromSnapshot(snapshot)
            .validateDataFilesExist(List.of(file.path()))
            .commit();
        rows.remove((Long) first.getField("id"), first);
        return;
      } catch (ValidationException e) {
        Preconditions.checkState(tries < STATEMENT_TRIES, "a DELETE has failed for good");
        statementsRepeated++;
      }
    }
  }

  private Record firstRow(DataFile file) throws IOException {
    try (CloseableIterable<Record> records =
        Parquet.read(table.io().newInputFile(file))
            .project(table.schema())
            .createReaderFunc(type -> GenericParquetReaders.buildReader(table.schema(), type))
            .build()) {
      return records.iterator().next();
    }
  }

  private long[] counts(boolean listsStorage) {
    Snapshot current = table.currentSnapshot();
    return new long[] {
      SnapshotManifests.count(current, SnapshotSummary.TOTAL_DATA_FILES_PROP),
      SnapshotManifests.count(current, SnapshotSummary.TOTAL_DELETE_FILES_PROP),
      current.allManifests(table.io()).size(),
      Iterables.size(table.snapshots()),
      listsStorage ? filesUnder(new File(table.location())) : 0
    };
  }

  /** Files come and go meanwhile. Hadoop's checksum files are hidden. */
  private static long filesUnder(File folder) {
    return Arrays.stream(Objects.requireNonNullElse(folder.listFiles(), new File[0]))
        .mapToLong(file -> file.isDirectory() ? filesUnder(file) : file.isHidden() ? 0 : 1)
        .sum();
  }

  private void checkRows() throws IOException {
    table.refresh();
    try (CloseableIterable<Record> read = IcebergGenerics.read(table).build()) {
      List<String> found = Streams.stream(read).map(this::values).sorted().toList();
      Preconditions.checkState(
          found.equals(rows.values().stream().map(this::values).sorted().toList()),
          "the table's rows are wrong");
    }
  }

  /** Iceberg's reader adds a row's position where a position delete applies to its file. */
  private String values(Record row) {
    return table.schema().columns().stream()
        .map(column -> row.getField(column.name()))
        .toList()
        .toString();
  }

  private GenericAppenderFactory writers() {
    return new GenericAppenderFactory(
        table.schema(), table.spec(), new int[] {1}, table.schema().select("id"), null);
  }

  private EncryptedOutputFile newFile() {
    return EncryptedFiles.plainAsEncryptedOutput(
        table
            .io()
            .newOutputFile(
                table.locationProvider().newDataLocation(UUID.randomUUID() + ".parquet")));
  }
}
