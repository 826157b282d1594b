package dev.icepilot.core.message;

import dev.icepilot.core.layout.Layout;
import java.time.Instant;

/**
 * Asks for a table to be rewritten in a layout.
 *
 * @param scope which files: {@code all}
 * @param bytes the size of those files at {@code snapshotId}
 */
public record CompactionRequest(
    String id,
    Instant time,
    String table,
    String tableUuid,
    String recommendationId,
    long snapshotId,
    String scope,
    long bytes,
    Layout layout)
    implements Message {
  @Override
  public MessageType type() {
    return MessageType.COMPACTION_REQUEST;
  }
}
