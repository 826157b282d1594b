package dev.icepilot.dashboard.state;

import com.google.common.collect.Lists;
import dev.icepilot.api.message.TableStatus;
import dev.icepilot.dashboard.index.TableVersion;
import dev.icepilot.lake.metadata.RewriteTrace;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that is known of what has happened to a table. Every view is drawn from this.
 *
 * @param rewrites the oldest first
 * @param trace null if the table itself has not been seen
 */
public record TableState(TableStatus status, List<Rewrite> rewrites, @Nullable RewriteTrace trace) {
  /**
   * The rewrites and undos that have changed the table since it was in some version, the oldest
   * first.
   */
  public List<Rewrite> changesSince(TableVersion version) {
    return changesSince(version, rewrites, trace);
  }

  static List<Rewrite> changesSince(
      TableVersion version, List<Rewrite> rewrites, @Nullable RewriteTrace trace) {
    return Lists.reverse(
        Lists.reverse(rewrites).stream()
            .filter(Rewrite::hasChangedTable)
            .takeWhile(change -> !change.precedes(version, trace))
            .toList());
  }
}
