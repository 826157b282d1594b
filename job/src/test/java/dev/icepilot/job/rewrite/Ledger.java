package dev.icepilot.job.rewrite;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.icepilot.sandbox.DataFileWriter;
import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.ReplacePartitions;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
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
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;

/** A real table, and beside it a plain map of the rows that it must hold. */
final class Ledger {
  static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(1, "id", Types.LongType.get()),
              Types.NestedField.optional(2, "region", Types.IntegerType.get()),
          Types.NestedField.optional(3, "customer", Types.LongType.get()),
              Types.NestedField.optional(4, "version", Types.LongType.get()));
  static final int REGIONS = 3;

  private final Table table;
  private final Random random;
  private final Map<Long, List<Object>> rows = new HashMap<>();
  private long nextId;
  private long changes;
  private boolean bounded = true;

  Ledger(Table table, Random random) {
    this.table = table;
    this.random = random;
  }

  Table table() {
    table.refresh();
    return table;
  }

  void append(int count) {
    AppendFiles append = table().newAppend();
    write(LongStream.range(nextId, nextId + count).boxed().toList()).forEach(append::appendFile);
    nextId += count;
    append.commit();
  }

  /** Deletes a share of the rows of one file, by position. */
  void deleteByPosition(double share) throws IOException {
    deleteByPosition(anyFile().file(), share);
  }

  /** The same, in a delete file that does not say which data file it is for. */
  void deleteByPositionWithoutBounds(double share) throws IOException {
    bounded = false;
    deleteByPosition(share);
    bounded = true;
  }

  void deleteByPosition(DataFile file, double share) throws IOException {
    FileScanTask task =
        files().stream()
            .filter(live -> live.file().path().toString().contentEquals(file.path()))
            .findFirst()
            .orElseThrow();
    List<Long> ids = idsIn(task.file());
    PositionDeleteWriter<Record> writer =
        writers(task.spec())
            .set("write.metadata.metrics.default", "full")
            .newPosDeleteWriter(output(), FileFormat.PARQUET, task.file().partition());
    Set<Long> live = liveIdsIn(task);
    try (writer) {
      for (int position = 0; position < ids.size(); position++) {
        if (position == 0 || random.nextDouble() < share) {
          writer.write(PositionDelete.<Record>create().set(task.file().path(), position, null));
          if (live.contains(ids.get(position))) {
            rows.remove(ids.get(position));
          }
        }
      }
    }
    DeleteFile deletes = writer.toDeleteFile();
    table
        .newRowDelta()
        .addDeletes(
            bounded
                ? deletes
                : org.apache.iceberg.FileMetadata.deleteFileBuilder(task.spec())
                    .copy(deletes)
                    .withMetrics(new Metrics(deletes.recordCount(), null, null, null, null))
                    .build())
        .commit();
  }

  /** Deletes some rows by key and writes half of them anew, as a change-data writer does. */
  void upsert() throws IOException {
    // Such a writer must not start while rows are in another spec: its deletes would miss them.
    if (files().stream().anyMatch(task -> task.file().specId() != table.spec().specId())) {
      return;
    }
    List<Long> ids = someKeys();
    RowDelta delta = table().newRowDelta().addDeletes(keyDeletes(ids, table.spec()));
    write(ids.subList(0, ids.size() / 2)).forEach(delta::addRows);
    delta.commit();
  }

  /** Deletes some rows by key, as a writer does that knows only the given spec. */
  void deleteByKey(PartitionSpec spec) throws IOException {
    table().newRowDelta().addDeletes(keyDeletes(someKeys(), spec)).commit();
  }

  private List<Long> someKeys() {
    int region = random.nextInt(REGIONS);
    return random
        .longs(20, 0, nextId / REGIONS)
        .map(base -> base * REGIONS + region)
        .distinct()
        .boxed()
        .toList();
  }

  private DeleteFile keyDeletes(List<Long> ids, PartitionSpec spec) throws IOException {
    PartitionKey partition = new PartitionKey(spec, table.schema());
    partition.partition(record(ids.get(0)));
    EqualityDeleteWriter<Record> writer =
        writers(spec)
            .newEqDeleteWriter(
                output(), FileFormat.PARQUET, spec.isPartitioned() ? partition : null);
    try (writer) {
      ids.forEach(
          id -> writer.write(GenericRecord.create(table.schema().select("id")).copy("id", id)));
    }
    ids.forEach(rows::remove);
    return writer.toDeleteFile();
  }

  /** Replaces a file by new versions of half of its rows, as a copy-on-write engine does. */
  void overwrite() throws IOException {
    FileScanTask task = anyFile();
    List<Long> ids = List.copyOf(liveIdsIn(task));
    ids.forEach(rows::remove);
    OverwriteFiles overwrite = table.newOverwrite().deleteFile(task.file());
    write(ids.subList(0, ids.size() / 2)).forEach(overwrite::addFile);
    overwrite.commit();
  }

  void changeSchema() {
    table()
        .updateSchema()
        .renameColumn(table.schema().findColumnName(3), "customer_" + ++changes)
        .addColumn("extra_" + changes, Types.StringType.get())
        .commit();
  }

  void expireSnapshots() {
    append(5);
    table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).retainLast(1).commit();
  }

  /** Reads the table with Iceberg's own reader. */
  void assertIntact() throws IOException {
    try (CloseableIterable<Record> records = IcebergGenerics.read(table()).build()) {
      List<List<Object>> found = Streams.stream(records).map(Ledger::values).toList();
      assertThat(found).hasSameSizeAs(rows.values());
      assertThat(new HashSet<>(found)).isEqualTo(new HashSet<>(rows.values()));
    }
  }

  List<FileScanTask> files() {
    return Streams.stream(table().newScan().includeColumnStats().planFiles())
        .sorted(Comparator.comparing(task -> task.file().lowerBounds().get(4)))
        .toList();
  }

  private FileScanTask anyFile() {
    List<FileScanTask> files = files();
    return files.get(random.nextInt(files.size()));
  }

  private List<DataFile> write(List<Long> ids) {
    Map<Object, List<Record>> partitions =
        ids.stream()
            .map(this::record)
            .collect(
                Collectors.groupingBy(record -> table.spec().isPartitioned() ? record.get(1) : 0));
    partitions
        .values()
        .forEach(
            records -> records.forEach(record -> rows.put((Long) record.get(0), values(record))));
    return partitions.values().stream()
        .map(records -> DataFileWriter.write(table, records, 50))
        .toList();
  }

  /** A row's region follows from its id, and each write of it has a version of its own. */
  private Record record(long id) {
    Record record = GenericRecord.create(table.schema());
    record.set(0, id);
    record.set(1, (int) (id % REGIONS));
    record.set(2, random.nextInt(10) == 0 ? null : Long.valueOf(random.nextInt(1000)));
    record.set(3, ++changes);
    return record;
  }

  private List<Long> idsIn(DataFile file) throws IOException {
    return recordsIn(file).stream().map(record -> (Long) record.get(0)).toList();
  }

  private Set<Long> liveIdsIn(FileScanTask task) throws IOException {
    return recordsIn(task.file()).stream()
        .filter(record -> values(record).equals(rows.get(record.get(0))))
        .map(record -> (Long) record.get(0))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  List<Record> recordsIn(DataFile file) throws IOException {
    try (CloseableIterable<Record> records =
        Parquet.read(table.io().newInputFile(file))
            .project(SCHEMA)
            .createReaderFunc(type -> GenericParquetReaders.buildReader(SCHEMA, type))
            .build()) {
      return Lists.newArrayList(records);
    }
  }

  private static List<Object> values(Record record) {
    return Arrays.asList(record.get(0), record.get(1), record.get(2), record.get(3));
  }

  private GenericAppenderFactory writers(PartitionSpec spec) {
    return new GenericAppenderFactory(
        table.schema(), spec, new int[] {1}, table.schema().select("id"), null);
  }

  private EncryptedOutputFile output() {
    return EncryptedFiles.plainAsEncryptedOutput(
        table
            .io()
            .newOutputFile(
                table.locationProvider().newDataLocation(UUID.randomUUID() + ".parquet")));
  }

  /** Writes one region anew, as a dynamic INSERT OVERWRITE of its partition does. */
  void overwriteRegion(int region) {
    ReplacePartitions overwrite = table().newReplacePartitions();
    writeRegion(region).forEach(overwrite::addFile);
    overwrite.commit();
  }

  /** The same by a filter, as a static one does. */
  void overwriteRegionByFilter(int region) {
    OverwriteFiles overwrite =
        table().newOverwrite().overwriteByRowFilter(Expressions.equal("region", region));
    writeRegion(region).forEach(overwrite::addFile);
    overwrite.commit();
  }

  void appendRegion(int region) {
    AppendFiles append = table().newAppend();
    write(regionIds(region)).forEach(append::appendFile);
    append.commit();
  }

  private List<DataFile> writeRegion(int region) {
    rows.values().removeIf(row -> row.get(1).equals(region));
    return write(regionIds(region));
  }

  private List<Long> regionIds(int region) {
    List<Long> ids =
        LongStream.range(nextId, nextId + 600)
            .filter(id -> id % REGIONS == region)
            .boxed()
            .toList();
    nextId += 600;
    return ids;
  }

  /** New files whose rows the table must hold, for the caller to commit. */
  List<DataFile> newFiles(int count) {
    nextId += count;
    return write(LongStream.range(nextId - count, nextId).boxed().toList());
  }

  /** Reads and writes as a copy-on-write MERGE does, and gives its commit. */
  Runnable beginMerge(FileScanTask task) throws IOException {
    List<Long> ids = List.copyOf(liveIdsIn(task));
    OverwriteFiles merge =
        table()
            .newOverwrite()
            .validateFromSnapshot(table.currentSnapshot().snapshotId())
            .validateNoConflictingDeletes()
            .deleteFile(task.file());
    write(ids).forEach(merge::addFile);
    return merge::commit;
  }
}
