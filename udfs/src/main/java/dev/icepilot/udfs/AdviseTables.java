package dev.icepilot.udfs;

import static java.util.Objects.requireNonNull;

import dev.icepilot.core.decide.Advisor;
import dev.icepilot.core.decide.Agenda;
import dev.icepilot.core.decide.Review;
import dev.icepilot.core.decide.Standing;
import dev.icepilot.core.logs.CatalogAwayException;
import dev.icepilot.core.message.DeadLetter;
import dev.icepilot.core.message.Envelope;
import dev.icepilot.core.workload.TableRef;
import dev.icepilot.core.workload.Window;
import dev.icepilot.core.workload.Workload;
import dev.icepilot.udfs.state.SampleState;
import dev.icepilot.udfs.state.StoredType;
import dev.icepilot.udfs.state.WorkloadState;
import java.io.IOException;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.TimeDomain;
import org.apache.flink.streaming.api.TimerService;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps each table's workload and sample, and has the table reviewed at every tick of event time at
 * which its scans or its snapshot have changed. A processing-time timer polls for the result.
 */
public final class AdviseTables extends KeyedProcessFunction<String, Workload, Envelope> {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(AdviseTables.class);
  private static final long POLL_MILLIS = 200;

  private final Window window;
  private final ReviewSettings settings;
  private final Pace pace;

  private transient WorkloadState workload;
  private transient SampleState sample;
  private transient ValueState<Agenda> agendas;
  private transient ValueState<Standing> standing;
  private transient @Nullable Reviewer reviewer;

  public AdviseTables(Window window, ReviewSettings settings, Pace pace) {
    this.window = window;
    this.settings = settings;
    this.pace = pace;
  }

  @Override
  public void open(Configuration unused) {
    workload = new WorkloadState(getRuntimeContext(), window);
    sample = new SampleState(getRuntimeContext());
    agendas = getRuntimeContext().getState(new ValueStateDescriptor<>("agenda", StoredType.AGENDA));
    standing =
        getRuntimeContext().getState(new ValueStateDescriptor<>("standing", StoredType.STANDING));
    reviewer = new Reviewer(settings);
  }

  /** Takes scans of one table, all from before the same tick. */
  @Override
  public void processElement(Workload scans, Context context, Collector<Envelope> out)
      throws Exception {
    TimerService timers = context.timerService();
    Agenda agenda = agendas.value();
    if (agenda != null && !agenda.table().equals(scans.table())) {
      discard(agenda, timers);
      standing.clear();
      agenda = null;
    }
    agenda = agenda == null ? Agenda.start(scans.table()) : agenda;
    workload.add(scans);
    // A late scan still counts; it is first seen at the next tick that is yet to pass.
    long passed = Math.max(agenda.last(), timers.currentWatermark() + 1);
    schedule(agenda, window.tickAfter(Math.max(scans.to(), passed)), timers);
  }

  @Override
  public void onTimer(long timestamp, OnTimerContext context, Collector<Envelope> out)
      throws Exception {
    TimerService timers = context.timerService();
    if (context.timeDomain() == TimeDomain.EVENT_TIME) {
      tick(timestamp + 1, timers);
    }
    if (pace == Pace.REPLAY) {
      while (isDue()) {
        work(true, timers, out);
      }
      return;
    }
    // Starting from the poll, not the tick, lets a burst of ticks from a backlog share one review.
    if (context.timeDomain() == TimeDomain.PROCESSING_TIME && isDue()) {
      work(false, timers, out);
    }
    if (isDue()) {
      timers.registerProcessingTimeTimer(
          (timers.currentProcessingTime() / POLL_MILLIS + 1) * POLL_MILLIS);
    }
  }

  private void tick(long tick, TimerService timers) throws Exception {
    Agenda before = agendas.value();
    Agenda agenda = before.passed(tick);
    if (workload.advanceTo(tick)) {
      // The clock counts too, or an old log that is sent now would expire at the next heartbeat.
      agenda =
          agenda
              .withNews()
              .activeAt(pace == Pace.LIVE ? Math.max(tick, timers.currentProcessingTime()) : tick);
    }
    OptionalLong waiting = workload.nextTick();
    if (waiting.isEmpty() && !before.isDue() && agenda.active() < tick - window.length()) {
      // The agenda and the standing request stay, so that the same request is not made again.
      workload.clear();
      sample.clear();
      agendas.update(agenda.reviewedAt(tick));
      return;
    }
    agendas.update(agenda);
    long watermark = timers.currentWatermark();
    long renewal =
        watermark == Long.MAX_VALUE
            ? Long.MAX_VALUE
            : window.tickAfter(Math.max(tick, watermark + 1));
    long next = Math.min(waiting.orElse(Long.MAX_VALUE), renewal);
    if (next != Long.MAX_VALUE) {
      schedule(agenda, next, timers);
    }
  }

  /** A table has one event-time timer, for the earliest tick that it needs. */
  private void schedule(Agenda agenda, long tick, TimerService timers) throws IOException {
    if (agenda.next() == Agenda.NEVER || tick < agenda.next()) {
      cancelTick(agenda, timers);
      timers.registerEventTimeTimer(tick - 1);
      agendas.update(agenda.withNext(tick));
    }
  }

  private static void cancelTick(Agenda agenda, TimerService timers) {
    if (agenda.next() != Agenda.NEVER) {
      timers.deleteEventTimeTimer(agenda.next() - 1);
    }
  }

  private boolean isDue() throws IOException {
    Agenda agenda = agendas.value();
    return agenda != null && agenda.isDue();
  }

  /** Takes one step towards answering the latest tick: starts a task, or applies its outcome. */
  private void work(boolean wait, TimerService timers, Collector<Envelope> out) throws Exception {
    Reviewer tasks = requireNonNull(reviewer);
    Agenda agenda = agendas.value();
    TableRef table = agenda.table();
    if (tasks.canStart(table) && agenda.hasNews()) {
      tasks.startReview(
          table,
          new Advisor.Input(
              agenda.last(),
              workload.window(),
              sample.read(),
              Optional.ofNullable(standing.value())));
    } else if (tasks.canStart(table)) {
      tasks.startCheck(table, agenda.last(), sample.snapshotId());
    }
    Optional<Reviewer.Finished> finished = tasks.collect(table, wait);
    if (finished.isPresent()) {
      apply(agenda, finished.get().tick(), finished.get().outcome(), timers, out);
    }
  }

  private void apply(
      Agenda agenda,
      long tick,
      Reviewer.Outcome outcome,
      TimerService timers,
      Collector<Envelope> out)
      throws Exception {
    TableRef table = agenda.table();
    if (outcome instanceof Reviewer.Reviewed reviewed) {
      Review review = reviewed.review();
      if (reviewed.resampled()) {
        sample.write(review.sample());
      }
      standing.update(review.standing().orElse(null));
      agendas.update(agenda.reviewedAt(tick));
      review.messages().forEach(message -> out.collect(Envelope.of(table.name(), message)));
    } else if (outcome instanceof Reviewer.Checked checked) {
      agendas.update(checked.changed() ? agenda.withNews() : agenda.settledAt(tick));
    } else if (outcome instanceof Reviewer.Failed failed) {
      agendas.update(agenda.settledAt(tick));
      report(table, tick, failed.cause(), out);
    } else {
      LOG.warn("Table {} was dropped or replaced; its statistics are discarded", table.name());
      // The request is remembered until another table takes the name, in case this one is back.
      discard(agenda, timers);
      agendas.update(agenda.withNext(Agenda.NEVER).reviewedAt(agenda.last()));
    }
  }

  private void report(TableRef table, long tick, Throwable failure, Collector<Envelope> out) {
    LOG.warn("Could not review {}; trying again at the next tick", table.name(), failure);
    if (!(failure instanceof CatalogAwayException away)) {
      out.collect(Envelope.of(table.name(), DeadLetter.ofReview(table, tick, failure)));
    } else if (pace == Pace.REPLAY) {
      throw away;
    }
  }

  private void discard(Agenda agenda, TimerService timers) throws Exception {
    requireNonNull(reviewer).abandon(agenda.table());
    cancelTick(agenda, timers);
    workload.clear();
    sample.clear();
  }

  @Override
  public void close() {
    if (reviewer != null) {
      reviewer.close();
    }
  }
}
