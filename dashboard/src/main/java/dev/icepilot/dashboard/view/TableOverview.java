package dev.icepilot.dashboard.view;

import com.google.common.collect.Lists;
import dev.icepilot.api.message.TableHealth;
import dev.icepilot.api.message.TableStatus;
import dev.icepilot.dashboard.index.TableHistory;
import dev.icepilot.dashboard.state.Rewrite;
import dev.icepilot.dashboard.state.TableState;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What stands at the head of each of a table's views.
 *
 * @param rewrites the newest first
 * @param maintenance the last that was run
 */
public record TableOverview(
    TableStatus state,
    List<Rewrite> rewrites,
    @Nullable TableHealth health,
    @Nullable Maintenance maintenance) {
  record Maintenance(Instant time, String status, String reason) {}

  public static TableOverview of(TableHistory history, TableState state) {
    return new TableOverview(
        state.status(),
        Lists.reverse(state.rewrites()),
        history.health().orElse(null),
        history
            .maintenance()
            .map(result -> new Maintenance(result.time(), result.status(), result.reason()))
            .orElse(null));
  }
}
