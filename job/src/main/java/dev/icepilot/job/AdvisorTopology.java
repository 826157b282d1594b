package dev.icepilot.job;

import dev.icepilot.core.logs.LogEntry;
import dev.icepilot.core.message.Envelope;
import dev.icepilot.core.workload.Scan;
import dev.icepilot.job.config.Settings;
import dev.icepilot.udfs.AdviseTables;
import dev.icepilot.udfs.CombineScans;
import dev.icepilot.udfs.ExtractScans;
import dev.icepilot.udfs.Pace;
import dev.icepilot.udfs.state.StoredType;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;

/** The advisor's dataflow, from log entries to messages. The live job and a replay both run it. */
final class AdvisorTopology {
  private AdvisorTopology() {}

  static DataStream<Envelope> advise(DataStream<LogEntry> log, Settings settings, Pace pace) {
    SingleOutputStreamOperator<Scan> scans =
        log.process(
                new ExtractScans(settings.catalog(), settings.extraction(), pace), StoredType.SCAN)
            .name("extract scans")
            .uid("extract-scans");
    return scans
        .transform("combine scans", StoredType.WORKLOAD, new CombineScans(settings.window()))
        .uid("combine-scans")
        .keyBy(workload -> workload.table().name(), Types.STRING)
        .process(new AdviseTables(settings.window(), settings.review(), pace), StoredType.ENVELOPE)
        .name("advise tables")
        .uid("advise-tables")
        .union(scans.getSideOutput(ExtractScans.DEAD_LETTERS));
  }
}
