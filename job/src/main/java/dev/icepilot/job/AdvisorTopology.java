package dev.icepilot.job;

import com.google.common.collect.Comparators;
import dev.icepilot.core.logs.LogEntry;
import dev.icepilot.core.message.Envelope;
import dev.icepilot.core.workload.Scan;
import dev.icepilot.job.config.Options;
import dev.icepilot.job.config.Settings;
import dev.icepilot.udfs.AdviseTables;
import dev.icepilot.udfs.CombineScans;
import dev.icepilot.udfs.ConcludeReplay;
import dev.icepilot.udfs.DispatchRequests;
import dev.icepilot.udfs.DropDuplicates;
import dev.icepilot.udfs.ExtractScans;
import dev.icepilot.udfs.Pace;
import dev.icepilot.udfs.ReviewSettings;
import dev.icepilot.udfs.SummariseLog;
import dev.icepilot.udfs.TableSource;
import dev.icepilot.udfs.state.StoredType;
import java.time.Duration;
import java.util.Optional;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.operators.ProcessOperator;

/** The advisor's dataflow, from log entries to messages. The live job and a replay both run it. */
public final class AdvisorTopology {
  private static final Duration LONGEST_SUMMARY = Duration.ofMinutes(5);

  private AdvisorTopology() {}

  static DataStream<Envelope> live(
      DataStream<LogEntry> log, DataStream<Envelope> results, Settings settings) {
    DataStream<Envelope> advice =
        advise(
            withoutDuplicates(log), Optional.of(results), settings, settings.review(), Pace.LIVE);
    DataStream<Envelope> requests =
        advice
            .filter(Envelope::isForTheFleet)
            .name("select requests")
            .uid("select-requests")
            .connect(results)
            .transform(
                "dispatch requests", StoredType.ENVELOPE, new DispatchRequests(settings.fleet()))
            .uid("dispatch-requests")
            .forceNonParallel();
    return advice
        .filter(message -> !message.isForTheFleet())
        .name("select advice")
        .uid("select-advice")
        .union(requests);
  }

  /** The same over a finite log, with each request taken to be carried out. */
  public static DataStream<Envelope> backtest(
      DataStream<LogEntry> log, Settings settings, TableSource tables, long logEnd) {
    long until = settings.window().tickAfter(logEnd);
    return advise(
            log,
            Optional.empty(),
            settings,
            settings.review().backtesting(tables, until),
            Pace.REPLAY)
        .transform("conclude", StoredType.ENVELOPE, new ConcludeReplay(settings.fleet(), until))
        .forceNonParallel();
  }

  /** One subtask sees every record anyway, and is spared the shuffle. */
  public static DataStream<LogEntry> withoutDuplicates(DataStream<LogEntry> log) {
    return (log.getExecutionEnvironment().getParallelism() == 1
            ? log
            : log.partitionCustom(DropDuplicates.ROUTE, DropDuplicates.IDENTITY))
        .map(new DropDuplicates(), StoredType.LOG_ENTRY)
        .name("drop duplicates")
        .uid("drop-duplicates");
  }

  private static DataStream<Envelope> advise(
      DataStream<LogEntry> log,
      Optional<DataStream<Envelope>> results,
      Settings settings,
      ReviewSettings review,
      Pace pace) {
    ExtractScans extract = new ExtractScans(settings.catalog(), settings.extraction(), pace);
    SingleOutputStreamOperator<Scan> scans =
        log.transform(
                "extract scans",
                StoredType.SCAN,
                pace == Pace.LIVE
                    ? new SummariseLog(
                        extract, Comparators.min(LONGEST_SUMMARY, settings.get(Options.INTERVAL)))
                    : new ProcessOperator<>(extract))
            .uid("extract-scans");
    DataStream<Envelope> deadLetters = scans.getSideOutput(ExtractScans.DEAD_LETTERS);
    return scans
        .transform("combine scans", StoredType.WORKLOAD, new CombineScans(settings.window()))
        .uid("combine-scans")
        .connect(results.orElseGet(() -> deadLetters.filter(unused -> false).name("no results")))
        .keyBy(workload -> workload.table().name(), Envelope::table, Types.STRING)
        .transform(
            "advise tables",
            StoredType.ENVELOPE,
            new AdviseTables(settings.window(), review, pace).operator())
        .uid("advise-tables")
        .union(deadLetters);
  }
}
