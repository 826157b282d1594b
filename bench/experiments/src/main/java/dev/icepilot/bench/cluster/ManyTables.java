package dev.icepilot.bench.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.message.DeadLetter;
import dev.icepilot.lake.sink.SinkTable;
import dev.icepilot.sandbox.DataFileWriter;
import dev.icepilot.testing.RandomOrdersTable;
import dev.icepilot.testing.ServerProcess;
import java.io.PrintStream;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.commons.math3.distribution.ZipfDistribution;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;

/** Skewed traffic over many tables, on one TaskManager, for some short windows; then silence. */
final class ManyTables {
  private static final int EVENTS_PER_TABLE = 5000;
  private static final int MINUTES = 10;
  private static final int TICKS_A_MINUTE = 600;
  private static final Duration WINDOW = Duration.ofMinutes(2);
  private static final int LARGE_ONE_IN = 50;

  private final Rig rig;
  private final int tables;
  private final PrintStream out;
  private Duration cpu = Duration.ZERO;

  ManyTables(Rig rig, int tables, PrintStream out) {
    this.rig = rig;
    this.tables = tables;
    this.out = out;
  }

  void run() throws Exception {
    Table source = rig.create("source", RandomOrdersTable.SCHEMA);
    DataFile small = RandomOrdersTable.write(source, 0, 2000);
    DataFile large = DataFileWriter.write(source, RandomOrdersTable.records(0, 200_000), 10_000);
    IntStream.range(0, tables)
        .forEach(
            table ->
                rig.create("t" + table, RandomOrdersTable.SCHEMA)
                    .newAppend()
                    .appendFile(table % LARGE_ONE_IN == 0 ? large : small)
                    .commit());
    rig.submit(
        Map.of(
            "workload.window",
            WINDOW.toSeconds() + "s",
            "advisor.interval",
            "1m",
            "layout.objective",
            "rows",
            "layout.row-group-rows",
            "200",
            "sink.upkeep-interval",
            "2m"),
        1,
        Optional.empty());
    rig.flink.awaitRunning();

    out.println(
        HumanReadable.count(tables, "table")
            + "\nminute  events sent  tables advised  state MB  memory MB  CPU s");
    ExecutorService sender = Executors.newSingleThreadExecutor();
    Instant start = Instant.now();
    Future<?> sending = sender.submit(() -> send(start));
    sender.shutdown();
    int quiet = 0;
    for (int minute = 1; quiet < 2; minute++) {
      Thread.sleep(
          Math.max(
              0,
              Duration.between(Instant.now(), start.plus(Duration.ofMinutes(minute))).toMillis()));
      quiet =
          report(minute).toSeconds() < 15 && minute > MINUTES + WINDOW.toMinutes() ? quiet + 1 : 0;
    }
    sending.get();
    JsonNode checkpoints = rig.flink.ofJob("/checkpoints");
    out.println(
        "records in the log summaries: "
            + rig.column(SinkTable.LOG, "records", Long.class).stream()
                .mapToLong(Long::longValue)
                .sum()
            + "; dead letters: "
            + rig.heard(DeadLetter.class).size()
            + "\nreviews: "
            + rig.column(SinkTable.RECOMMENDATIONS, "id", String.class).size()
            + "; the busiest table had "
            + HumanReadable.percent((double) rig.sent().count("shop.t0") / rig.sent().size())
            + " of the events"
            + "\ncheckpoints: "
            + checkpoints.at("/counts/completed")
            + " complete, "
            + rig.flink.failedCheckpoints()
            + " failed, the longest "
            + checkpoints.at("/summary/end_to_end_duration/max")
            + " ms; restarts: "
            + rig.flink.restarts()
            + "\npeak memory: "
            + rig.flink.peakMegabytes()
            + " MB; CPU: "
            + cpu.toSeconds()
            + " s");
  }

  private void send(Instant start) {
    ZipfDistribution ranks = new ZipfDistribution(tables, 1);
    ranks.reseedRandomGenerator(1);
    Random random = new Random(1);
    long events = (long) tables * EVENTS_PER_TABLE;
    long sent = 0;
    for (int tick = 1; tick <= MINUTES * TICKS_A_MINUTE; tick++) {
      for (; sent < events * tick / (MINUTES * TICKS_A_MINUTE); sent++) {
        int key = random.nextInt(RandomOrdersTable.KEYS);
        rig.query(
            "t" + (ranks.sample() - 1),
            "id, note",
            random.nextInt(5) == 0
                ? "product = " + key
                : "customer BETWEEN " + key + " AND " + (key + 100));
      }
      Uninterruptibles.sleepUninterruptibly(
          Duration.between(
              Instant.now(), start.plus(Duration.ofMinutes(tick).dividedBy(TICKS_A_MINUTE))));
    }
  }

  /** Returns the CPU time since the last report. */
  private Duration report(int minute) throws Exception {
    ServerProcess worker = rig.flink.busiest();
    Duration used = FlinkCluster.cpu(worker).minus(cpu);
    cpu = cpu.plus(used);
    out.printf(
        Locale.ROOT,
        "%6d %12d %15d %9.1f %10d %6d%n",
        minute,
        rig.sent().size(),
        rig.counted().size(),
        rig.flink.stateBytes() / 1e6,
        FlinkCluster.counter(worker, "status", "VmRSS") / 1024,
        used.toSeconds());
    return used;
  }
}
