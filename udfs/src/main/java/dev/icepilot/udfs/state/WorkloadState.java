package dev.icepilot.udfs.state;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import dev.icepilot.core.workload.Scan;
import dev.icepilot.core.workload.Window;
import dev.icepilot.core.workload.Workload;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;

/**
 * One table's sliding window. A scan passes through three stages, each of bounded size: an inbox,
 * which RocksDB can append to without reading; a slice for its interval, which keeps it from
 * reviews that are earlier in event time; and, once that interval's tick has passed, a pane.
 */
public final class WorkloadState {
  static final int MAX_INBOX = 512;

  /** When the watermark lags by more intervals than this, the oldest slices close early. */
  static final int MAX_SLICES = 256;

  private final Window window;
  private final ListState<Scan> inbox;
  private final ValueState<Integer> inboxSize;
  private final MapState<Long, Workload> slices;
  private final MapState<Long, Workload> panes;
  private final ValueState<Long> newestScan;
  private final ValueState<Boolean> grown;

  public WorkloadState(RuntimeContext context, Window window) {
    this.window = window;
    inbox = context.getListState(new ListStateDescriptor<>("inbox", StoredType.SCAN));
    inboxSize = context.getState(new ValueStateDescriptor<>("inbox-size", Types.INT));
    slices =
        context.getMapState(new MapStateDescriptor<>("slices", Types.LONG, StoredType.WORKLOAD));
    panes = context.getMapState(new MapStateDescriptor<>("panes", Types.LONG, StoredType.WORKLOAD));
    newestScan = context.getState(new ValueStateDescriptor<>("newest-scan", Types.LONG));
    grown = context.getState(new ValueStateDescriptor<>("grown", Types.BOOLEAN));
  }

  public void add(Scan scan) throws Exception {
    inbox.add(scan);
    int size = Objects.requireNonNullElse(inboxSize.value(), 0) + 1;
    inboxSize.update(size);
    if (size >= MAX_INBOX) {
      emptyInbox();
      List<Long> ticks = List.copyOf(openTicks());
      close(ticks.subList(0, Math.max(0, ticks.size() - MAX_SLICES)));
    }
  }

  /** Moves the scans from before a tick into the window, and tells whether it has gained any. */
  public boolean advanceTo(long tick) throws Exception {
    emptyInbox();
    close(openTicks().headSet(tick, true));
    boolean gained = grown.value() != null;
    grown.clear();
    return gained;
  }

  /** The earliest tick that has scans waiting for it, straight after {@link #advanceTo}. */
  public OptionalLong nextTick() throws Exception {
    return openTicks().stream().mapToLong(Long::longValue).min();
  }

  public Workload window() throws Exception {
    Workload sum = Workload.EMPTY;
    for (Workload pane : panes.values()) {
      sum = sum.plus(pane, window.maxScans());
    }
    return sum;
  }

  public void clear() {
    List.of(inbox, inboxSize, slices, panes, newestScan, grown).forEach(State::clear);
  }

  private NavigableSet<Long> openTicks() throws Exception {
    return Sets.newTreeSet(slices.keys());
  }

  private void emptyInbox() throws Exception {
    Map<Long, List<Scan>> byTick =
        Streams.stream(inbox.get())
            .collect(Collectors.groupingBy(scan -> window.tickAfter(scan.time())));
    for (Map.Entry<Long, List<Scan>> entry : byTick.entrySet()) {
      Workload slice = Objects.requireNonNullElse(slices.get(entry.getKey()), Workload.EMPTY);
      slices.put(entry.getKey(), slice.plus(entry.getValue(), window.maxScans()));
    }
    inbox.clear();
    inboxSize.clear();
  }

  private void close(Collection<Long> ticks) throws Exception {
    if (ticks.isEmpty()) {
      return;
    }
    Map<Long, Workload> additions = new HashMap<>();
    long newest = Objects.requireNonNullElse(newestScan.value(), 0L);
    for (long tick : ticks) {
      Workload slice = slices.get(tick);
      slices.remove(tick);
      additions.merge(
          window.paneOf(tick), slice, (left, right) -> left.plus(right, window.maxScans()));
      newest = Math.max(newest, slice.to());
    }
    newestScan.update(newest);
    for (Map.Entry<Long, Workload> entry : additions.entrySet()) {
      if (!window.hasDropped(entry.getKey(), newest)) {
        Workload pane = Objects.requireNonNullElse(panes.get(entry.getKey()), Workload.EMPTY);
        panes.put(entry.getKey(), pane.plus(entry.getValue(), window.maxScans()));
        grown.update(true);
      }
    }
    for (long pane : ImmutableList.copyOf(panes.keys())) {
      if (window.hasDropped(pane, newest)) {
        panes.remove(pane);
      }
    }
  }
}
