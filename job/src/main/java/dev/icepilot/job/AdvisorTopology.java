package dev.icepilot.job;

import com.google.common.collect.Comparators;
import dev.icepilot.advisor.fleet.RewriteRequestQueue;
import dev.icepilot.advisor.workload.SlidingWindow;
import dev.icepilot.api.message.MessageType;
import dev.icepilot.api.message.SerializedMessage;
import dev.icepilot.api.options.Options;
import dev.icepilot.api.options.Settings;
import dev.icepilot.api.scan.Scan;
import dev.icepilot.lake.catalog.CatalogSettings;
import dev.icepilot.logs.ScanExtractor;
import dev.icepilot.logs.entry.LogEntry;
import dev.icepilot.udfs.LiveOrReplayMode;
import dev.icepilot.udfs.dispatch.DispatchRequests;
import dev.icepilot.udfs.dispatch.ReplayOutputOperator;
import dev.icepilot.udfs.ingest.CombineScans;
import dev.icepilot.udfs.ingest.DropDuplicates;
import dev.icepilot.udfs.ingest.ExtractScans;
import dev.icepilot.udfs.ingest.QueryLogPause;
import dev.icepilot.udfs.maintain.InspectTables;
import dev.icepilot.udfs.maintain.RequestMaintenance;
import dev.icepilot.udfs.review.AdviseTables;
import dev.icepilot.udfs.review.ReviewSettings;
import dev.icepilot.udfs.review.TableViewSource;
import dev.icepilot.udfs.state.StateTypeInfo;
import java.time.Duration;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.jspecify.annotations.Nullable;

/** The advisor's dataflow, from log entries to messages. The live job and a replay both run it. */
public final class AdvisorTopology {
  private static final Duration LONGEST_SUMMARY = Duration.ofMinutes(5);

  private AdvisorTopology() {}

  static DataStream<SerializedMessage> live(
      DataStream<LogEntry> log,
      QueryLogPause pause,
      DataStream<SerializedMessage> results,
      Settings settings) {
    ReviewSettings review = ReviewSettings.from(settings);
    DispatchRequests dispatch = new DispatchRequests(RewriteRequestQueue.Limits.from(settings));
    DataStream<SerializedMessage> reviews =
        advise(withoutDuplicates(log), pause, results, settings, review, LiveOrReplayMode.LIVE);
    DataStream<SerializedMessage> advice = reviews.union(maintain(reviews, results, settings));
    DataStream<SerializedMessage> requests =
        advice
            .filter(SerializedMessage::isForTheFleet)
            .name("select requests")
            .uid("select-requests")
            .connect(results)
            .transform("dispatch requests", StateTypeInfo.MESSAGE, dispatch)
            .uid("dispatch-requests")
            .forceNonParallel();
    return advice
        .filter(message -> !message.isForTheFleet())
        .name("select advice")
        .uid("select-advice")
        .union(requests);
  }

  /** Watches every included table, whether or not it is queried. */
  private static DataStream<SerializedMessage> maintain(
      DataStream<SerializedMessage> reviews,
      DataStream<SerializedMessage> results,
      Settings settings) {
    DataStream<SerializedMessage> recommendations =
        reviews
            .filter(message -> message.type() == MessageType.RECOMMENDATION)
            .name("select recommendations")
            .uid("select-recommendations");
    // Its input only gives it a place in the graph.
    return results
        .transform("inspect tables", StateTypeInfo.INSPECTED, new InspectTables(settings))
        .uid("inspect-tables")
        .connect(results.union(recommendations))
        .keyBy(found -> found.health().table(), SerializedMessage::table, Types.STRING)
        .process(new RequestMaintenance(settings), StateTypeInfo.MESSAGE)
        .name("request maintenance")
        .uid("request-maintenance");
  }

  /** Builds the dataflow over a finite log, and assumes that each request is carried out. */
  public static DataStream<SerializedMessage> backtest(
      DataStream<LogEntry> log, Settings settings, TableViewSource tables, long logEnd) {
    long until = SlidingWindow.from(settings).tickAfter(logEnd);
    ReviewSettings review = ReviewSettings.from(settings).backtesting(tables, until);
    var output = new ReplayOutputOperator(RewriteRequestQueue.Limits.from(settings), until);
    return advise(log, new QueryLogPause(), null, settings, review, LiveOrReplayMode.REPLAY)
        .transform("conclude", StateTypeInfo.MESSAGE, output)
        .forceNonParallel();
  }

  /** With one subtask, which sees every record anyway, the shuffle is left out. */
  public static DataStream<LogEntry> withoutDuplicates(DataStream<LogEntry> log) {
    return (log.getExecutionEnvironment().getParallelism() == 1
            ? log
            : log.partitionCustom(DropDuplicates.ROUTE, DropDuplicates.IDENTITY))
        .map(new DropDuplicates(), StateTypeInfo.LOG_ENTRY)
        .name("drop duplicates")
        .uid("drop-duplicates");
  }

  private static DataStream<SerializedMessage> advise(
      DataStream<LogEntry> log,
      QueryLogPause pause,
      @Nullable DataStream<SerializedMessage> results,
      Settings settings,
      ReviewSettings review,
      LiveOrReplayMode timeMode) {
    ExtractScans extract =
        new ExtractScans(
            CatalogSettings.from(settings),
            ScanExtractor.Config.from(settings),
            timeMode,
            Comparators.min(LONGEST_SUMMARY, settings.get(Options.INTERVAL)),
            pause);
    SingleOutputStreamOperator<Scan> scans =
        log.transform("extract scans", StateTypeInfo.SCAN, extract).uid("extract-scans");
    DataStream<SerializedMessage> deadLetters = scans.getSideOutput(ExtractScans.DEAD_LETTERS);
    SlidingWindow window = SlidingWindow.from(settings);
    AdviseTables advise = new AdviseTables(window, review, timeMode);
    return scans
        .transform("combine scans", StateTypeInfo.WORKLOAD, new CombineScans(window))
        .uid("combine-scans")
        .connect(results != null ? results : deadLetters.filter(unused -> false).name("no results"))
        .keyBy(workload -> workload.table().name(), SerializedMessage::table, Types.STRING)
        .transform("advise tables", StateTypeInfo.MESSAGE, advise.operator())
        .uid("advise-tables")
        .union(deadLetters);
  }
}
