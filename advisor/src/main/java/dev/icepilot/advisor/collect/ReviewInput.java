package dev.icepilot.advisor.collect;

import com.google.common.collect.Streams;
import dev.icepilot.advisor.drift.WorkloadDriftSummary;
import dev.icepilot.advisor.settings.AdvisorSettings;
import dev.icepilot.advisor.state.RequestState;
import dev.icepilot.advisor.state.ReviewState;
import dev.icepilot.advisor.workload.SteadyStateWorkload;
import dev.icepilot.advisor.workload.Workload;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.sample.Sample;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a table when its review falls due. Immutable, so any thread may have it.
 *
 * @param time the event time of the trigger
 */
public record ReviewInput(
    long time,
    Workload workload,
    Optional<Sample> sample,
    Optional<RequestState> requestState,
    History history) {
  /** For a workload without times, which is judged on gain alone. */
  public ReviewInput(
      long time, Workload workload, Optional<Sample> sample, Optional<RequestState> requestState) {
    this(time, workload, sample, requestState, History.none(false));
  }

  /**
   * What earlier reviews and the drift detector know of the table.
   *
   * @param timed whether the scans have times of their own
   * @param recent the part of the window that has the scans since the last lasting change, sampled
   *     more densely
   * @param alarming the scans among which the last shift was detected
   * @param result the latest result of the table's last request
   */
  public record History(
      boolean timed,
      WorkloadDriftSummary driftSummary,
      Workload recent,
      Workload alarming,
      Optional<CompactionResult> result,
      ReviewState reviewState) {
    public static History none(boolean timed) {
      return new History(
          timed,
          WorkloadDriftSummary.NONE,
          Workload.EMPTY,
          Workload.EMPTY,
          Optional.empty(),
          ReviewState.NONE);
    }
  }

  public ReviewInput withResult(@Nullable CompactionResult result) {
    History past =
        new History(
            history.timed,
            history.driftSummary,
            history.recent,
            history.alarming,
            Optional.ofNullable(result),
            history.reviewState);
    return new ReviewInput(time, workload, sample, requestState, past);
  }

  /**
   * The scans since the last lasting change if there are enough, or else the whole window; without
   * bursts.
   */
  SteadyStateWorkload expectedScans(AdvisorSettings settings) {
    SteadyStateWorkload scans =
        SteadyStateWorkload.of(history.recent, history.timed).since(history.driftSummary.since());
    if (scans.scans().isEmpty() || scans.scans().size() < settings.minScans()) {
      scans = SteadyStateWorkload.of(workload, history.timed);
    }
    scans = scans.withoutBursts(settings.policy().drift().burst());
    Long weekend = history.driftSummary.weekendSince();
    return weekend == null ? scans : scans.withWholeWeekend(weekend, time);
  }

  /** The layouts of the last request and the last search, which may have to be simulated again. */
  Stream<Layout> earlierLayouts() {
    return Streams.concat(
        requestState.map(RequestState::layout).stream(),
        requestState.map(last -> last.request().repartition()).stream(),
        Stream.ofNullable(history.reviewState.search()).flatMap(ReviewState.Search::layouts));
  }
}
