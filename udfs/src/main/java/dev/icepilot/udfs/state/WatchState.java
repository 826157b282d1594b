package dev.icepilot.udfs.state;

import com.google.common.collect.ImmutableList;
import dev.icepilot.core.drift.DriftSettings;
import dev.icepilot.core.drift.Outlook;
import dev.icepilot.core.drift.Shift;
import dev.icepilot.core.drift.WorkloadWatch;
import dev.icepilot.core.workload.Scan;
import dev.icepilot.core.workload.Window;
import dev.icepilot.core.workload.Workload;
import java.io.IOException;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;

/**
 * Puts one table's scans in order of time and shows them to its {@link WorkloadWatch}. They wait
 * here until their beat has passed, so the order in which they arrived decides nothing.
 */
public final class WatchState {
  private final Window window;
  private final DriftSettings settings;
  private final WorkloadsByTime beats;
  private final ListState<Scan> unwatched;
  private final ValueState<Integer> patience;
  private final ValueState<WorkloadWatch> watch;
  private final ValueState<Workload> alarming;

  public WatchState(RuntimeContext context, Window window, DriftSettings settings) {
    this.window = window;
    this.settings = settings;
    beats = new WorkloadsByTime(context, "beats");
    unwatched = context.getListState(new ListStateDescriptor<>("unwatched", StoredType.SCAN));
    patience = context.getState(new ValueStateDescriptor<>("patience", Types.INT));
    watch = context.getState(new ValueStateDescriptor<>("workload-watch", StoredType.WATCH));
    alarming = context.getState(new ValueStateDescriptor<>("alarming", StoredType.WORKLOAD));
  }

  /** Takes scans from before one beat. */
  public void add(Workload scans) throws Exception {
    long beat = window.beatAfter(scans.to());
    beats.put(beat, beats.get(beat).plus(scans, window.maxScans()));
  }

  /** The beats that scans are waiting for. */
  public NavigableSet<Long> waiting() throws IOException {
    return beats.times();
  }

  /** Passes the scans of some beats on to the window, and tells whether they call for a review. */
  public boolean release(Collection<Long> passed, WorkloadState to) throws Exception {
    boolean alarmed = false;
    for (long beat : passed) {
      Workload scans = beats.get(beat);
      to.add(scans);
      List<Scan> watched =
          scans.kept().stream()
              .limit(WorkloadWatch.SCANS_PER_BEAT)
              .sorted(Comparator.comparingLong(Scan::time))
              .toList();
      unwatched.addAll(watched);
      int left = Objects.requireNonNullElse(patience.value(), 0) - watched.size();
      patience.update(left);
      alarmed |= left <= 0 && observe();
    }
    if (!passed.isEmpty()) {
      beats.remove(passed);
    }
    return alarmed;
  }

  /** The watch is read and written only when it may conclude something. */
  private boolean observe() throws Exception {
    List<Scan> scans = ImmutableList.copyOf(unwatched.get());
    unwatched.clear();
    WorkloadWatch current = Objects.requireNonNullElseGet(watch.value(), WorkloadWatch::new);
    boolean alarmed = current.observe(scans, settings);
    watch.update(current);
    patience.update(current.patience());
    if (alarmed) {
      alarming.update(Workload.EMPTY.plus(scans, window.maxScans()));
    }
    return alarmed;
  }

  public Outlook outlook() throws IOException {
    WorkloadWatch current = watch.value();
    return current == null ? Outlook.NONE : current.outlook();
  }

  /** The scans among which the last shift was detected, until it has been reported. */
  public Workload alarming() throws IOException {
    return Objects.requireNonNullElse(alarming.value(), Workload.EMPTY);
  }

  public void reported(List<Shift> shifts) throws IOException {
    if (!shifts.isEmpty() && watch.value() != null) {
      WorkloadWatch current = watch.value();
      current.reported(shifts);
      watch.update(current);
      alarming.clear();
    }
  }

  public void clear() throws Exception {
    List.of(unwatched, patience, watch, alarming).forEach(State::clear);
    beats.clear();
  }
}
