package dev.icepilot.core.message;

import dev.icepilot.core.cost.TableFacts;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A table's size and its window's statistics at one review. */
public record Profile(
    Instant time,
    String table,
    @Nullable Long snapshotId,
    long rows,
    long bytes,
    long files,
    int sampleRows,
    WindowStatistics workload)
    implements Message {
  public static Profile of(Recommendation advice, TableFacts facts) {
    return new Profile(
        advice.time(),
        advice.table(),
        advice.snapshotId(),
        facts.rows(),
        facts.bytes(),
        facts.files(),
        advice.evidence().sampleRows(),
        advice.evidence().workload());
  }

  @Override
  public MessageType type() {
    return MessageType.PROFILE;
  }
}
