package dev.icepilot.udfs.maintain;

import dev.icepilot.advisor.fleet.MaintenanceState;
import dev.icepilot.advisor.settings.RewritePolicy;
import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.message.Message;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.message.SerializedMessage;
import dev.icepilot.api.message.TableHealth;
import dev.icepilot.api.options.MaintenanceOptions;
import dev.icepilot.api.options.Settings;
import dev.icepilot.lake.InspectedTable;
import dev.icepilot.udfs.state.StateTypeInfo;
import java.io.IOException;
import java.time.Instant;
import java.util.Objects;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.Counter;
import org.apache.flink.streaming.api.TimerService;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.util.Collector;

/**
 * Publishes each table's health, and has at most one request for its maintenance open. The second
 * input is the results of requests, and the recommendations, which tell how often it is scanned.
 */
public final class RequestMaintenance
    extends KeyedCoProcessFunction<String, InspectedTable, SerializedMessage, SerializedMessage> {
  private static final long serialVersionUID = 1L;

  /** A table is forgotten once it has been missing from so many rounds, and for a day. */
  private static final int MISSED_ROUNDS = 3;

  private final RewritePolicy policy;
  private final long forgetAfterMillis;
  private transient ValueState<MaintenanceState> stored;
  private transient Counter requested;

  public RequestMaintenance(Settings settings) {
    policy = RewritePolicy.from(settings);
    forgetAfterMillis =
        Math.max(
            RewritePolicy.DAY,
            MISSED_ROUNDS * settings.get(MaintenanceOptions.INTERVAL).toMillis());
  }

  @Override
  public void open(Configuration unused) {
    stored =
        getRuntimeContext()
            .getState(new ValueStateDescriptor<>("maintenance", StateTypeInfo.MAINTENANCE));
    requested = getRuntimeContext().getMetricGroup().addGroup("maintenance").counter("requested");
  }

  @Override
  public void processElement1(
      InspectedTable found, Context context, Collector<SerializedMessage> out) throws IOException {
    TableHealth health = found.health();
    long time = health.time().toEpochMilli();
    MaintenanceState state = load(context.timerService());
    if (state.isNews(health)) {
      out.collect(SerializedMessage.of(health.table(), health));
    }
    state = state.afterInspection(health);
    CompactionRequest needed = found.request();
    CompactionRequest open = state.open();
    if (open != null
        && (needed == null
            || state.hasTimedOut(time, policy.timeout())
            || !needed.tableUuid().equals(open.tableUuid())
            || !Objects.equals(needed.windows(), open.windows()))) {
      withdraw(open, time, out);
      state = state.withOpen(null);
    }
    if (needed != null
        && state.open() == null
        && time >= state.notBefore() + found.pauseMillis(state.scansPerDay())) {
      CompactionRequest request =
          needed.renewed(health.time(), found.paybackDays(state.scansPerDay()));
      out.collect(SerializedMessage.of(request.table(), request));
      requested.inc();
      state = state.withOpen(request);
    }
    stored.update(state);
  }

  @Override
  public void processElement2(
      SerializedMessage serialized, Context context, Collector<SerializedMessage> out)
      throws IOException {
    MaintenanceState state = load(context.timerService());
    Message message = MessageJson.read(serialized);
    CompactionRequest open = state.open();
    if (message instanceof Recommendation advice && advice.payback() != null) {
      state = state.withScans(Objects.requireNonNullElse(advice.payback().scansPerDay(), 0.0));
    } else if (message instanceof CompactionResult result
        && open != null
        && result.requestId().equals(open.id())
        && result.status().isFinal()) {
      state =
          state.afterResult(
              result, context.timerService().currentProcessingTime(), policy.backOff());
    }
    stored.update(state);
  }

  @Override
  public void onTimer(long now, OnTimerContext context, Collector<SerializedMessage> out)
      throws IOException {
    MaintenanceState state = stored.value();
    if (now - state.inspected() < forgetAfterMillis) {
      context.timerService().registerProcessingTimeTimer(now + forgetAfterMillis);
      return;
    }
    if (state.open() != null) {
      withdraw(state.open(), now, out);
    }
    stored.clear();
  }

  /** A table has one timer for as long as it has state. */
  private MaintenanceState load(TimerService timers) throws IOException {
    MaintenanceState state = stored.value();
    if (state == null) {
      timers.registerProcessingTimeTimer(timers.currentProcessingTime() + forgetAfterMillis);
    }
    return Objects.requireNonNullElse(state, MaintenanceState.NONE);
  }

  private static void withdraw(
      CompactionRequest request, long time, Collector<SerializedMessage> out) {
    out.collect(
        SerializedMessage.of(
            request.table(),
            request.ended(
                Instant.ofEpochMilli(time),
                CompactionResult.Status.STALE,
                "the request was withdrawn")));
  }
}
