package dev.icepilot.udfs;

import com.google.common.collect.Streams;
import dev.icepilot.core.fleet.Fleet;
import dev.icepilot.core.message.CompactionRequest;
import dev.icepilot.core.message.CompactionResult;
import dev.icepilot.core.message.Envelope;
import dev.icepilot.core.message.Message;
import dev.icepilot.core.message.MessageJson;
import dev.icepilot.udfs.state.StoredType;
import java.time.Instant;
import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Runs the {@link Fleet}, by the clock. It must have a parallelism of one. The first input is the
 * tables' requests and their withdrawals, and the second the compactors' results.
 */
public final class DispatchRequests extends AbstractStreamOperator<Envelope>
    implements TwoInputStreamOperator<Envelope, Envelope, Envelope> {
  private static final long serialVersionUID = 1L;

  /** Requests that arrive within this time compete for a budget. */
  private static final long ROUND_MILLIS = 10_000;

  private final Fleet.Limits limits;
  private transient ListState<Fleet.State> stored;
  private transient Fleet fleet;

  public DispatchRequests(Fleet.Limits limits) {
    this.limits = limits;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    stored =
        context
            .getOperatorStateStore()
            .getListState(new ListStateDescriptor<>("fleet", StoredType.FLEET));
    fleet = new Fleet(limits, Streams.stream(stored.get()).findFirst().orElse(Fleet.State.EMPTY));
  }

  @Override
  public void open() {
    scheduleRound();
  }

  @Override
  public void processElement1(StreamRecord<Envelope> element) {
    Message message = MessageJson.read(element.getValue());
    fleet.take(message, now());
    if (!limits.bind() && message instanceof CompactionRequest offered) {
      fleet
          .dispatch(now())
          .forEach(request -> send(request.id().equals(offered.id()) ? request : stamped(request)));
    }
  }

  @Override
  public void processElement2(StreamRecord<Envelope> element) {
    if (MessageJson.read(element.getValue()) instanceof CompactionResult result
        && result.status().isFinal()) {
      // Another executor's result may leave its bytes out.
      fleet.ended(
          result.requestId(),
          result.status() == CompactionResult.Status.DONE && result.rewrittenBytes() == 0
              ? Long.MAX_VALUE
              : result.rewrittenBytes());
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A timer that throws fails the task.
  private void scheduleRound() {
    getProcessingTimeService()
        .registerTimer(
            now() + ROUND_MILLIS,
            due -> {
              fleet.dispatch(now()).forEach(request -> send(stamped(request)));
              scheduleRound();
            });
  }

  private CompactionRequest stamped(CompactionRequest request) {
    return request.sentAt(Instant.ofEpochMilli(now()));
  }

  private void send(CompactionRequest request) {
    output.collect(new StreamRecord<>(Envelope.of(request.table(), request)));
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    stored.update(List.of(fleet.state()));
  }

  private long now() {
    return getProcessingTimeService().getCurrentProcessingTime();
  }
}
