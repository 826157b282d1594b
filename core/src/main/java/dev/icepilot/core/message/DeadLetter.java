package dev.icepilot.core.message;

import com.google.common.base.Ascii;
import dev.icepilot.core.Causes;
import dev.icepilot.core.logs.LogEntry;
import dev.icepilot.core.workload.TableRef;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Input that could not be used, with the reason.
 *
 * @param source where the input is to be found whole
 * @param input its start
 */
public record DeadLetter(
    Instant time,
    String reason,
    String source,
    @Nullable String table,
    @Nullable String queryId,
    @Nullable String input)
    implements Message {
  /** Even fully escaped, a letter stays well below Kafka's default limit on a record. */
  private static final int MAX_INPUT = 32_768;

  private static final int MAX_REASON = 2_000;

  public DeadLetter {
    reason = Ascii.truncate(reason, MAX_REASON, "...");
    input = input == null ? null : Ascii.truncate(input, MAX_INPUT, "...");
  }

  public static DeadLetter of(LogEntry.Unreadable entry) {
    return new DeadLetter(
        Instant.ofEpochMilli(entry.time()),
        entry.reason(),
        entry.origin(),
        null,
        null,
        entry.input());
  }

  public static DeadLetter of(LogEntry.Query query, String reason) {
    return new DeadLetter(
        Instant.ofEpochMilli(query.time()),
        reason,
        query.origin(),
        null,
        query.queryId(),
        query.sql().isEmpty()
            ? Optional.ofNullable(query.context().plan()).map(LogEntry.Plan::json).orElse("")
            : query.sql());
  }

  public static DeadLetter ofReview(TableRef table, long time, Throwable failure) {
    return new DeadLetter(
        Instant.ofEpochMilli(time),
        "could not review " + table.name() + ": " + Causes.describe(failure),
        "review",
        table.name(),
        null,
        null);
  }

  @Override
  public MessageType type() {
    return MessageType.DEAD_LETTER;
  }
}
