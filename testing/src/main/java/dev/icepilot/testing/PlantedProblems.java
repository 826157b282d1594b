package dev.icepilot.testing;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;

/**
 * Makes tables that have one known problem each, and healthy ones that come close to having one.
 * Only their metadata is written, so whatever opens one of their data files fails.
 */
public final class PlantedProblems {
  /** The codes of the problems that can be planted. */
  public static final List<String> CODES =
      List.of(
          "small-files",
          "delete-files",
          "dead-delete-files",
          "old-snapshots",
          "many-manifests",
          "skewed-partitions",
          "tiny-partitions",
          "missing-bounds",
          "unsorted-files",
          "other-compactor");

  public static final int HEALTHY_KINDS = 8;

  private static final long LARGE = 256 << 20;
  private static final long TINY = 4 << 10;
  private static final long ROW_BYTES = 64;
  private static final String LAYOUT =
      """
      {"format": 2, "time": "2026-01-01T00:00:00Z", "layout": {"partition": [], "order": {"kind": "none", "keys": []},
      "target_file_bytes": 134217728, "row_group_bytes": 33554432, "row_group_rows": 500000}}""";

  private final Table table;
  private int files;

  /**
   * @param table an empty, unpartitioned one of {@link RandomOrdersTable#SCHEMA}
   */
  public PlantedProblems(Table table) {
    this.table = table;
  }

  public void plant(String code) {
    switch (code) {
      case "small-files" -> append(300, file -> file(TINY, 0));
      case "delete-files" -> {
        append(4, file -> file(LARGE, 0));
        deleteKeys(12);
      }
      case "dead-delete-files" -> {
        // Deletes that are older than all data stay, until a commit that filters manifests.
        deleteKeys(6);
        append(4, file -> file(LARGE, 0));
      }
      case "old-snapshots" -> {
        table.updateProperties().set(TableProperties.MAX_SNAPSHOT_AGE_MS, "1").commit();
        overwrite(8);
      }
      case "many-manifests" ->
          IntStream.range(0, 60).forEach(commit -> append(1, file -> file(LARGE, 0)));
      case "skewed-partitions" -> partitions(20, partition -> partition == 7 ? 100 * LARGE : LARGE);
      case "tiny-partitions" -> partitions(400, partition -> TINY);
      case "missing-bounds" -> append(20, file -> unbounded(LARGE, 0).build());
      case "unsorted-files" -> {
        table.replaceSortOrder().asc("id").commit();
        append(20, file -> bounded(unbounded(LARGE, 0), LARGE, file, 1_000_000 - file));
      }
      case "other-compactor" -> {
        table.updateProperties().set("icepilot.layout", LAYOUT).commit();
        compact("icepilot-0123456789ab-01234567-0.parquet");
      }
      default -> throw new IllegalArgumentException("cannot plant " + code);
    }
  }

  public void fillHealthy(int kind) {
    switch (kind % HEALTHY_KINDS) {
      case 0 -> append(40, file -> file(LARGE, 0));
      case 1 -> append(3, file -> file(TINY, 0));
      case 2 -> partitions(200, partition -> LARGE / 8 + partition * (1L << 20));
      case 3 -> {
        table.replaceSortOrder().desc("id").commit();
        append(20, file -> file(LARGE, 0));
      }
      case 4 -> {
        append(4, file -> file(LARGE, 0));
        deleteKeys(2);
      }
      case 5 -> overwrite(4);
      case 6 -> compact("loaded.parquet");
      default -> {}
    }
  }

  /** Commits some files in one manifest. */
  public void append(int count, IntFunction<DataFile> file) {
    AppendFiles append = table.newFastAppend();
    IntStream.range(0, count).mapToObj(file).forEach(append::appendFile);
    append.commit();
  }

  /** A file whose ids follow those of the one before. */
  public DataFile file(long bytes, int partition) {
    return bounded(unbounded(bytes, partition), bytes, 100L * files, 100L * files + 100);
  }

  private void partitions(int count, IntToLongFunction bytes) {
    table.updateSpec().addField("product").commit();
    append(count, partition -> file(bytes.applyAsLong(partition), partition));
  }

  private void overwrite(int times) {
    for (int time = 0; time < times; time++) {
      table
          .newOverwrite()
          .overwriteByRowFilter(Expressions.alwaysTrue())
          .addFile(file(LARGE, 0))
          .commit();
    }
  }

  private void compact(String name) {
    DataFile old =
        DataFiles.builder(table.spec()).copy(file(LARGE, 0)).withPath(path(name)).build();
    append(1, file -> old);
    table
        .newRewrite()
        .deleteFile(old)
        .addFile(file(LARGE, 0))
        .set("trino_query_id", "optimize")
        .commit();
  }

  private void deleteKeys(int deleteFiles) {
    RowDelta delta = table.newRowDelta();
    for (int file = 0; file < deleteFiles; file++) {
      delta.addDeletes(
          FileMetadata.deleteFileBuilder(table.spec())
              .ofEqualityDeletes(1)
              .withPath(path("deletes-" + file + ".parquet"))
              .withFileSizeInBytes(TINY)
              .withRecordCount(100)
              .build());
    }
    delta.commit();
  }

  private DataFiles.Builder unbounded(long bytes, int partition) {
    DataFiles.Builder file =
        DataFiles.builder(table.spec())
            .withPath(path(files++ + "-" + UUID.randomUUID() + ".parquet"))
            .withFileSizeInBytes(bytes)
            .withRecordCount(bytes / ROW_BYTES);
    return table.spec().isPartitioned() ? file.withPartitionPath("product=" + partition) : file;
  }

  private static DataFile bounded(DataFiles.Builder file, long bytes, long firstId, long lastId) {
    return file.withMetrics(
            new Metrics(bytes / ROW_BYTES, null, null, null, null, bounds(firstId), bounds(lastId)))
        .build();
  }

  private static Map<Integer, ByteBuffer> bounds(long id) {
    ByteBuffer number = Conversions.toByteBuffer(Types.LongType.get(), id);
    return Map.of(
        1, number, 2, number, 4, Conversions.toByteBuffer(Types.StringType.get(), "note " + id));
  }

  private String path(String name) {
    return table.location() + "/data/" + name;
  }
}
