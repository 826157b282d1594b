package dev.icepilot.udfs.notify;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import dev.icepilot.api.ErrorMessages;
import dev.icepilot.api.InputException;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.api.message.MessageType;
import dev.icepilot.api.message.SerializedMessage;
import dev.icepilot.api.options.MaintenanceOptions.Event;
import dev.icepilot.udfs.BackgroundThreads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.ThreadSafeSimpleCounter;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Posts each table's events to the webhook, on a thread of its own. An event is posted only once a
 * checkpoint has recorded it as seen, and never after a restore, so it is posted at most once. The
 * operator is in every job, so that a savepoint fits whether or not a webhook is set.
 */
public final class PostNotifications extends AbstractStreamOperator<SerializedMessage>
    implements OneInputStreamOperator<SerializedMessage, SerializedMessage> {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(PostNotifications.class);
  private static final int MAX_WAITING = 1000;
  private static final int KEYS_KEPT = 16;

  /** A job without state reads all past results again. */
  private static final Duration OLDEST_FAILURE = Duration.ofDays(1);

  private final @Nullable Webhook webhook;

  /** The table's latest events, and its last advice. */
  private transient ListState<String> seen;

  private transient List<Notification> sinceCheckpoint;
  private transient NavigableMap<Long, List<Notification>> byCheckpoint;
  private transient ThreadPoolExecutor sender;
  private transient Counter posted;
  private transient Counter lost;

  public PostNotifications(@Nullable Webhook webhook) {
    this.webhook = webhook;
  }

  /** Whether a message is of a type that can be posted. */
  public static boolean concerns(SerializedMessage message) {
    return message.type() == MessageType.DRIFT
        || message.type() == MessageType.RECOMMENDATION
        || message.type() == MessageType.COMPACTION_RESULT;
  }

  @Override
  public void initializeState(StateInitializationContext context) {
    seen =
        context
            .getKeyedStateStore()
            .getListState(new ListStateDescriptor<>("notified", Types.STRING));
    sinceCheckpoint = new ArrayList<>();
    byCheckpoint = new TreeMap<>();
    posted =
        getMetricGroup().addGroup("notifications").counter("posted", new ThreadSafeSimpleCounter());
    lost =
        getMetricGroup().addGroup("notifications").counter("lost", new ThreadSafeSimpleCounter());
    sender =
        new ThreadPoolExecutor(
            0,
            1,
            1,
            TimeUnit.MINUTES,
            new ArrayBlockingQueue<>(MAX_WAITING),
            BackgroundThreads.named("icepilot-notify"),
            (task, full) -> lose("too many are waiting"));
  }

  @Override
  public void processElement(StreamRecord<SerializedMessage> record) throws Exception {
    Notification notification =
        webhook == null ? null : webhook.notificationOf(record.getValue()).orElse(null);
    if (notification == null || isOldFailure(record.getValue())) {
      return;
    }
    List<String> keys = Lists.newArrayList(seen.get());
    String kind = notification.event().name() + " ";
    if (keys.contains(kind + notification.key())) {
      return;
    }
    // Advice that comes back after other advice is news again.
    int kept = notification.event() == Event.ADVICE ? 1 : KEYS_KEPT;
    List<String> ofKind = keys.stream().filter(key -> key.startsWith(kind)).toList();
    keys.removeAll(ofKind.subList(0, Math.max(0, ofKind.size() + 1 - kept)));
    keys.add(kind + notification.key());
    seen.update(keys);
    sinceCheckpoint.add(notification);
  }

  private boolean isOldFailure(SerializedMessage message) {
    return message.type() == MessageType.COMPACTION_RESULT
        && ((CompactionResult) MessageJson.read(message)).time().plus(OLDEST_FAILURE).toEpochMilli()
            < getProcessingTimeService().getCurrentProcessingTime();
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    super.snapshotState(context);
    byCheckpoint.put(context.getCheckpointId(), sinceCheckpoint);
    sinceCheckpoint = new ArrayList<>();
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) throws Exception {
    super.notifyCheckpointComplete(checkpointId);
    Map<Long, List<Notification>> recorded = byCheckpoint.headMap(checkpointId, true);
    recorded
        .values()
        .forEach(
            notifications ->
                notifications.forEach(notification -> sender.execute(() -> post(notification))));
    recorded.clear();
  }

  private void post(Notification notification) {
    try {
      requireNonNull(webhook).post(notification).ifPresentOrElse(this::lose, posted::inc);
    } catch (InputException e) {
      lose(ErrorMessages.describe(e));
    }
  }

  private void lose(String cause) {
    lost.inc();
    LOG.warn("A message to notify.webhook is lost: {}", cause);
  }

  /** What is waiting is still posted, as long as the process lives. */
  @Override
  public void close() throws Exception {
    if (sender != null) {
      sender.shutdown();
    }
    super.close();
  }
}
