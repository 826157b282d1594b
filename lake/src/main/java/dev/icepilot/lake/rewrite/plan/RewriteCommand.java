package dev.icepilot.lake.rewrite.plan;

import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.message.RewriteFileFilter;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An instruction to put a table in a layout, from a request or a recommendation.
 *
 * @param tableUuid null if the message, being written by hand, names none
 * @param snapshotId the snapshot that was judged, if its rollback makes the command stale
 * @param specDependents what the query log showed of jobs that rely on the partition spec
 */
public record RewriteCommand(
    String id,
    Instant time,
    String table,
    @Nullable String tableUuid,
    @Nullable Long snapshotId,
    Layout layout,
    RewriteFileFilter only,
    List<String> specDependents) {
  public RewriteCommand(
      String id,
      Instant time,
      String table,
      @Nullable String tableUuid,
      @Nullable Long snapshotId,
      Layout layout) {
    this(id, time, table, tableUuid, snapshotId, layout, RewriteFileFilter.ANY, List.of());
  }

  public static RewriteCommand of(CompactionRequest request) {
    return new RewriteCommand(
        request.id(),
        request.time(),
        request.table(),
        request.tableUuid(),
        request.snapshotId(),
        request.layout(),
        RewriteFileFilter.orAny(request.only()),
        Objects.requireNonNullElse(request.specDependents(), List.of()));
  }

  /** The command has the present time, since the user means it whatever has happened since. */
  public static RewriteCommand of(Recommendation advice, Instant now) {
    return new RewriteCommand(
        advice.id(),
        now,
        advice.table(),
        advice.tableUuid(),
        null,
        advice.layout(),
        RewriteFileFilter.orAny(advice.only()),
        Objects.requireNonNullElse(advice.specDependents(), List.of()));
  }

  public RewriteCommand with(Layout other, RewriteFileFilter files) {
    return new RewriteCommand(id, time, table, tableUuid, snapshotId, other, files, specDependents);
  }

  /** Returns a result which says that nothing was rewritten. */
  public CompactionResult untouched(
      CompactionResult.Status status, String reason, @Nullable Long snapshot) {
    return CompactionResult.untouched(
        Instant.now(), table, id, status, reason, layout.id(), snapshot);
  }
}
