package dev.icepilot.bench.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Preconditions;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.api.message.DeadLetter;
import dev.icepilot.lake.sink.SinkTable;
import dev.icepilot.sandbox.DataFileWriter;
import dev.icepilot.testing.RandomOrdersTable;
import java.io.PrintStream;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;

/**
 * One job on both TaskManagers holds a whole catalog. Every table is queried, inspected and
 * reviewed, and stays in state, while a few stay busy.
 */
final class WholeCatalog {
  private static final int PARALLELISM = 4;
  private static final int EVENTS_PER_TABLE = 30;
  private static final int BUSY_TABLES = 20;
  private static final int BUSY_EVENTS_A_SECOND = 100;

  /** One table in so many is large, and the next one has small files. */
  private static final int ODD_ONE_IN = 100;

  private final Rig rig;
  private final int tables;
  private final PrintStream out;
  private final Random random = new Random(1);

  WholeCatalog(Rig rig, int tables, PrintStream out) {
    this.rig = rig;
    this.tables = tables;
    this.out = out;
  }

  void run() throws Exception {
    createTables();
    rig.submit(
        Map.of(
            "advisor.interval",
            "2m",
            "layout.objective",
            "rows",
            "layout.row-group-rows",
            "200",
            "compact.tables",
            "*",
            "sink.upkeep-interval",
            "10m"),
        PARALLELISM,
        Optional.empty());
    rig.flink.awaitRunning();
    Instant start = Instant.now();
    for (int table = 0; table < tables; table++) {
      for (int event = 0; event < EVENTS_PER_TABLE; event++) {
        query(table);
      }
    }
    out.println(
        HumanReadable.count(tables, "table")
            + "\nminute  events sent  tables advised  longest checkpoint ms");
    for (int minute = 1; rig.counted().size() < tables; minute++) {
      while (Instant.now().isBefore(start.plus(Duration.ofMinutes(minute)))) {
        IntStream.range(0, BUSY_EVENTS_A_SECOND)
            .forEach(event -> query(random.nextInt(BUSY_TABLES)));
        Thread.sleep(1000);
      }
      out.printf(
          Locale.ROOT,
          "%6d %12d %15d %22s%n",
          minute,
          rig.sent().size(),
          rig.counted().size(),
          longestCheckpoint());
      Preconditions.checkState(rig.flink.restarts() == 0, "the job has restarted");
    }
    Rig.until(
        "each table's last review has counted all its events",
        () -> {
          Multiset<String> sent = rig.sent();
          return rig.counted()
              .equals(Maps.toMap(sent.elementSet(), table -> (long) sent.count(table)));
        });
    report();
  }

  private void createTables() {
    Table source = rig.create("source", RandomOrdersTable.SCHEMA);
    List<DataFile> usual = List.of(RandomOrdersTable.write(source, 0, 2000));
    List<DataFile> large =
        List.of(DataFileWriter.write(source, RandomOrdersTable.records(0, 200_000), 10_000));
    List<DataFile> small =
        IntStream.range(0, 20)
            .mapToObj(file -> RandomOrdersTable.write(source, 100L * file, 100L * file + 100))
            .toList();
    IntStream.range(0, tables)
        .parallel()
        .forEach(
            table -> {
              AppendFiles append =
                  rig.create("t" + table, RandomOrdersTable.SCHEMA).newFastAppend();
              (table % ODD_ONE_IN == 0 ? large : table % ODD_ONE_IN == 1 ? small : usual)
                  .forEach(append::appendFile);
              append.commit();
            });
  }

  private void query(int table) {
    int key = random.nextInt(RandomOrdersTable.KEYS);
    rig.query("t" + table, "id, note", "customer BETWEEN " + key + " AND " + (key + 100));
  }

  private JsonNode longestCheckpoint() throws Exception {
    return rig.flink.ofJob("/checkpoints").at("/summary/end_to_end_duration/max");
  }

  private void report() throws Exception {
    out.println(
        "events sent: "
            + rig.sent().size()
            + "; in the last reviews: "
            + rig.counted().values().stream().mapToLong(Long::longValue).sum()
            + "; dead letters: "
            + rig.heard(DeadLetter.class).size());
    out.println(
        "tables inspected: "
            + Set.copyOf(rig.column(SinkTable.HEALTH, "table_name", String.class)).size()
            + "; requests for maintenance: "
            + rig.heard(CompactionRequest.class).stream()
                .filter(CompactionRequest::isMaintenance)
                .count());
    out.println(
        "checkpoints: "
            + rig.flink.ofJob("/checkpoints").at("/counts/completed")
            + " complete, "
            + rig.flink.failedCheckpoints()
            + " failed, the longest "
            + longestCheckpoint()
            + " ms; restarts: "
            + rig.flink.restarts());
    out.println(
        "peak memory of a TaskManager: "
            + rig.flink.peakMegabytes()
            + " MB; a savepoint: "
            + HumanReadable.bytes(rig.flink.stateBytes()));
  }
}
