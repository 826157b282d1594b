package dev.icepilot.udfs;

import dev.icepilot.core.workload.Scan;
import dev.icepilot.core.workload.TableRef;
import dev.icepilot.core.workload.Tally;
import dev.icepilot.core.workload.Window;
import dev.icepilot.core.workload.Workload;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Sums each table's scans into workloads before they are keyed. A table's operator then gets counts
 * and a sample where it would get every scan, and one busy table cannot hold the job back. All is
 * passed on before a watermark that reaches a tick, and before a checkpoint, so nothing here is
 * state.
 */
public final class CombineScans extends AbstractStreamOperator<Workload>
    implements OneInputStreamOperator<Scan, Workload>, BoundedOneInput {
  private static final long serialVersionUID = 1L;

  /** Bounds the memory: over all tables, no more scans than this are held. */
  private static final int MAX_HELD = 100_000;

  private record Slice(TableRef table, long tick) {}

  private final Window window;
  private transient Map<Slice, Tally> sums;
  private transient int held;
  private transient long nextTick;

  public CombineScans(Window window) {
    this.window = window;
    chainingStrategy = ChainingStrategy.ALWAYS;
  }

  @Override
  public void open() {
    sums = new LinkedHashMap<>();
    nextTick = Long.MIN_VALUE;
  }

  @Override
  public void processElement(StreamRecord<Scan> element) {
    Scan scan = element.getValue();
    Tally sum =
        sums.computeIfAbsent(
            new Slice(scan.table(), window.tickAfter(scan.time())),
            unused -> new Tally(window.maxScans(), window.maxScans(), 0));
    held -= sum.size();
    sum.add(scan);
    held += sum.size();
    if (held >= MAX_HELD + window.maxScans()) {
      flush();
    }
  }

  @Override
  public void processWatermark(Watermark mark) throws Exception {
    long time = mark.getTimestamp();
    if (time == Long.MAX_VALUE || time + 1 >= nextTick) {
      flush();
      nextTick = time == Long.MAX_VALUE ? time : window.tickAfter(time + 1);
    }
    super.processWatermark(mark);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    flush();
  }

  @Override
  public void endInput() {
    flush();
  }

  private void flush() {
    for (Tally sum : sums.values()) {
      Workload workload = sum.workload();
      output.collect(new StreamRecord<>(workload, workload.to()));
    }
    sums.clear();
    held = 0;
  }
}
