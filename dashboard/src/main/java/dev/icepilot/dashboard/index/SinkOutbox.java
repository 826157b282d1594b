package dev.icepilot.dashboard.index;

import dev.icepilot.api.ErrorMessages;
import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.message.Message;
import dev.icepilot.api.message.MessageMasking;
import dev.icepilot.api.message.SerializedMessage;
import dev.icepilot.lake.sink.SinkTable;
import dev.icepilot.lake.sink.SinkTableClient;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The dashboard's own records. Each is shown at once, and appended to its sink table as soon as the
 * catalog allows.
 */
public final class SinkOutbox {
  private static final Logger LOG = LoggerFactory.getLogger(SinkOutbox.class);

  private record Entry(SinkTable sink, SerializedMessage message) {}

  private final SinkTableClient store;
  private final SinkIndex index;
  private final boolean masked;
  private final Queue<Entry> unsent = new ConcurrentLinkedQueue<>();
  private volatile @Nullable String problem;

  public SinkOutbox(SinkTableClient store, SinkIndex index, boolean masked) {
    this.store = store;
    this.index = index;
    this.masked = masked;
  }

  public void add(SinkTable sink, String table, Message message) {
    SerializedMessage plain = SerializedMessage.of(table, message);
    Entry entry = new Entry(sink, masked ? MessageMasking.ofMessage(plain) : plain);
    unsent.add(entry);
    index.add(sink, entry.message);
  }

  /** Appends what is waiting, in order. What fails waits for the next call. */
  public synchronized void flush() {
    try {
      for (Entry next = unsent.peek(); next != null; next = unsent.peek()) {
        store.append(next.sink, List.of(next.message));
        unsent.remove();
      }
      problem = null;
    } catch (RuntimeException e) {
      String cause =
          "%s of this dashboard cannot be stored yet, and will be tried again: %s"
              .formatted(HumanReadable.count(unsent.size(), "record"), ErrorMessages.describe(e));
      if (problem == null) {
        LOG.warn(cause);
      }
      problem = cause;
      // The index forgets them when it is rebuilt from the sink tables.
      unsent.forEach(entry -> index.add(entry.sink, entry.message));
    }
  }

  /** Why records are waiting; null if none is. */
  public @Nullable String problem() {
    return problem;
  }
}
