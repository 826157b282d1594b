package dev.icepilot.dashboard.task;

import com.google.common.collect.Lists;
import dev.icepilot.api.layout.Layout;
import java.time.Instant;
import java.util.List;

/**
 * One piece of work.
 *
 * @param kind {@code verification}, {@code rewrite} or {@code undo}
 * @param layouts in words, in the order of their ids
 * @param state {@code waiting}, {@code running}, {@code done} or {@code failed}
 * @param reason its progress, or how it ended
 */
public record Task(
    String id,
    Instant time,
    String table,
    String kind,
    List<String> layoutIds,
    List<String> layouts,
    String state,
    String reason) {
  static Task waiting(String id, String table, String kind, List<Layout> layouts) {
    return new Task(
        id,
        Instant.now(),
        table,
        kind,
        Lists.transform(layouts, Layout::id),
        Lists.transform(layouts, Layout::describe),
        "waiting",
        "waiting for its turn");
  }

  boolean isOpen() {
    return state.equals("waiting") || state.equals("running");
  }

  Task with(String next, String why) {
    return new Task(id, time, table, kind, layoutIds, layouts, next, why);
  }
}
