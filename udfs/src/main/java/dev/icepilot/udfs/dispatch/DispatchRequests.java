package dev.icepilot.udfs.dispatch;

import dev.icepilot.advisor.fleet.RewriteRequestQueue;
import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.message.Message;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.api.message.SerializedMessage;
import dev.icepilot.api.options.MaintenanceWindows;
import dev.icepilot.udfs.state.StateTypeInfo;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Runs the {@link RewriteRequestQueue} in processing time, with a parallelism of one. The first
 * input is the tables' requests and their withdrawals, and the second the compactors' results.
 */
public final class DispatchRequests extends AbstractStreamOperator<SerializedMessage>
    implements TwoInputStreamOperator<SerializedMessage, SerializedMessage, SerializedMessage> {
  private static final long serialVersionUID = 1L;

  /** Requests that arrive within this time compete for a budget. */
  private static final long ROUND_MILLIS = 10_000;

  private final RewriteRequestQueue.Limits limits;
  private transient ListState<RewriteRequestQueue.State> stored;
  private transient RewriteRequestQueue queue;

  public DispatchRequests(RewriteRequestQueue.Limits limits) {
    this.limits = limits;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    var descriptor = new ListStateDescriptor<>("fleet", StateTypeInfo.REQUEST_QUEUE);
    stored = context.getOperatorStateStore().getListState(descriptor);
    Iterator<RewriteRequestQueue.State> saved = stored.get().iterator();
    queue =
        new RewriteRequestQueue(
            limits, saved.hasNext() ? saved.next() : RewriteRequestQueue.State.EMPTY);
  }

  @Override
  public void open() {
    scheduleRound();
  }

  @Override
  public void processElement1(StreamRecord<SerializedMessage> element) {
    Message message = MessageJson.read(element.getValue());
    queue.take(message, now());
    if (!limits.areSet()
        && message instanceof CompactionRequest offered
        && new MaintenanceWindows(offered.windows()).isOpen(now())) {
      queue
          .dispatch(now())
          .forEach(request -> send(request.id().equals(offered.id()) ? request : stamped(request)));
    }
  }

  @Override
  public void processElement2(StreamRecord<SerializedMessage> element) {
    if (MessageJson.read(element.getValue()) instanceof CompactionResult result
        && result.status().isFinal()) {
      // Another executor's result may leave its bytes out.
      boolean unknown =
          result.status() == CompactionResult.Status.DONE
              && result.rewrittenBytes() == 0
              && result.maintenance() == null;
      queue.ended(result.requestId(), unknown ? Long.MAX_VALUE : result.rewrittenBytes());
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A timer that throws fails the task.
  private void scheduleRound() {
    getProcessingTimeService().registerTimer(now() + ROUND_MILLIS, due -> runRound());
  }

  private void runRound() {
    queue.dispatch(now()).forEach(request -> send(stamped(request)));
    scheduleRound();
  }

  private CompactionRequest stamped(CompactionRequest request) {
    return request.sentAt(Instant.ofEpochMilli(now()));
  }

  private void send(CompactionRequest request) {
    output.collect(new StreamRecord<>(SerializedMessage.of(request.table(), request)));
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    stored.update(List.of(queue.state()));
  }

  private long now() {
    return getProcessingTimeService().getCurrentProcessingTime();
  }
}
