package dev.icepilot.dashboard.state;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Multiset;
import com.google.common.collect.Streams;
import dev.icepilot.api.FailureKind;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.dashboard.index.RewriteRecords;
import dev.icepilot.dashboard.index.TableVersion;
import dev.icepilot.lake.metadata.RewriteTrace;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Joins a table's requests, results, reviews and snapshots into one list of its rewrites. */
final class RewriteLog {
  private final String table;
  private final RewriteRecords records;
  private final @Nullable RewriteTrace trace;
  private final ListMultimap<String, JoinedRecords> byId =
      MultimapBuilder.linkedHashKeys().arrayListValues().build();

  private RewriteLog(String table, RewriteRecords records, @Nullable RewriteTrace trace) {
    this.table = table;
    this.records = records;
    this.trace = trace;
  }

  /**
   * Lists the rewrites, the oldest first.
   *
   * @param trace null if the table has not been looked at
   */
  static List<Rewrite> of(String table, RewriteRecords records, @Nullable RewriteTrace trace) {
    return new RewriteLog(table, records, trace).join();
  }

  private List<Rewrite> join() {
    if (trace != null) {
      trace.rewrites().forEach(commits -> start(commits.requestId()).commits = commits);
    }
    records.results().forEach(this::addResult);
    records.requests().forEach(this::addRequest);
    records.openings().forEach(opening -> first(opening.id()).opening = opening);
    records.followUps().forEach(followUp -> first(followUp.id()).followUp = followUp);
    byId.values()
        .removeIf(
            attempt ->
                attempt.requestedAt() == null
                    && attempt.result == null
                    && attempt.commits == null
                    && requireNonNull(attempt.followUp).state().equals("open"));
    addUnrecordedUndo();
    List<JoinedRecords> attempts = new ArrayList<>(byId.values());
    attempts.sort(Comparator.comparing(attempt -> view(attempt).time()));
    for (JoinedRecords attempt : List.copyOf(attempts)) {
      if (attempt.requestedAt() != null
          && !attempt.isApproved()
          && view(attempt).commit() == null) {
        settle(attempt, attempts);
      }
    }
    records.comparisons().forEach(comparison -> addComparison(comparison, attempts));
    Multiset<String> ids = HashMultiset.create();
    List<Rewrite> rewrites = new ArrayList<>();
    for (JoinedRecords attempt : attempts) {
      String id = Objects.requireNonNullElse(attempt.fulfilled, attempt).id;
      int earlier = ids.add(id, 1);
      rewrites.add(
          attempt.toRewrite(table, earlier == 0 ? id : id + "#" + (earlier + 1), this::describe));
    }
    return rewrites;
  }

  private JoinedRecords start(String id) {
    JoinedRecords attempt = new JoinedRecords(id);
    byId.put(id, attempt);
    return attempt;
  }

  private JoinedRecords first(String id) {
    return byId.containsKey(id) ? byId.get(id).get(0) : start(id);
  }

  /**
   * A result ends the latest commits before it that have its id. A request may be handled twice,
   * and a later result replaces an earlier one unless that was done; then it counts only if it
   * rewrote files again.
   */
  private void addResult(RewriteRecords.Result result) {
    if (result.status().equals("planned")) {
      return;
    }
    JoinedRecords attempt =
        Streams.findLast(
                byId.get(result.id()).stream()
                    .filter(
                        other ->
                            other.commits == null
                                || !other.commits.started().isAfter(result.time())))
            .orElseGet(() -> result.bytes() > 0 ? start(result.id()) : first(result.id()));
    RewriteRecords.Result earlier = attempt.result;
    if (earlier == null || !earlier.status().equals("done")) {
      attempt.result = result;
    } else if (result.bytes() > 0) {
      (earlier.bytes() > 0 ? start(result.id()) : attempt).result = result;
    }
  }

  private void addRequest(RewriteRecords.Request request) {
    byId.get(request.id()).stream()
            .filter(attempt -> attempt.request == null)
            .findFirst()
            .orElseGet(() -> first(request.id()))
            .request =
        request;
  }

  /** An undo that moves no file leaves no snapshot, but the table keeps the time of the last. */
  private void addUnrecordedUndo() {
    Instant undone = trace == null ? null : trace.undone();
    if (undone == null) {
      return;
    }
    List<JoinedRecords> undos =
        byId.values().stream().filter(attempt -> view(attempt).isUndo()).toList();
    if (undos.stream()
        .anyMatch(
            undo ->
                undo.commits != null
                    ? !undo.commits.time().isBefore(undone)
                    : undo.result != null
                        && !isInterrupted(undo)
                        && !undo.result.time().isBefore(undone))) {
      return;
    }
    JoinedRecords attempt =
        Streams.findLast(
                undos.stream()
                    .filter(
                        undo ->
                            undo.commits == null
                                && undo.request != null
                                && !undo.request.version().time().isAfter(undone)
                                && (undo.result == null || isInterrupted(undo))))
            .orElseGet(() -> start(CompactionRequest.UNDO));
    if (!requireNonNull(trace).undoUnfinished()) {
      attempt.result =
          new RewriteRecords.Result(
              attempt.id, undone, "done", Rewrite.UNRECORDED, "", 0, null, null);
    }
  }

  private static boolean isInterrupted(JoinedRecords attempt) {
    return attempt.result != null
        && attempt.result.reason().equals(FailureKind.INTERRUPTED.maskedReason());
  }

  /**
   * A request of the job that has rewritten nothing is carried out by the next rewrite to its
   * layout, whoever makes that. A rewrite to another layout, or a newer request, replaces it.
   */
  private void settle(JoinedRecords waiting, List<JoinedRecords> attempts) {
    TableVersion requested = requireNonNull(waiting.requestedAt());
    Rewrite own = view(waiting);
    boolean superseded = false;
    for (JoinedRecords other : attempts) {
      Rewrite later = view(other);
      TableVersion newer = other.requestedAt();
      boolean ofJob = newer != null && !other.isApproved();
      if (ofJob && requireNonNull(newer).time().isAfter(requested.time())) {
        superseded = true;
        waiting.replaced = true;
      } else if (!ofJob && later.isDone() && !later.precedes(requested, trace)) {
        // The job learns of such a rewrite from the files, and then ends or withdraws its request.
        boolean wasOpen =
            own.isPending()
                || own.is("done")
                || own.is("unchanged")
                || own.time().isAfter(later.time());
        if (wasOpen
            && (!superseded || own.is("done"))
            && other.fulfilled == null
            && Objects.equals(later.layoutId(), waiting.layoutId())) {
          other.fulfilled = waiting;
          attempts.remove(waiting);
          return;
        }
        waiting.replaced = true;
      }
    }
  }

  private void addComparison(RewriteRecords.Comparison comparison, List<JoinedRecords> attempts) {
    Streams.findLast(
            attempts.stream()
                .filter(
                    attempt ->
                        view(attempt).isDone()
                            && view(attempt).precedes(comparison.review(), trace)))
        .ifPresent(attempt -> attempt.queries = comparison.change());
  }

  private Rewrite view(JoinedRecords attempt) {
    return attempt.toRewrite(table, attempt.id, unused -> Optional.empty());
  }

  private Optional<String> describe(String layoutId) {
    return records
        .description(layoutId)
        .or(
            () ->
                Optional.ofNullable(trace)
                    .map(RewriteTrace::layout)
                    .filter(layout -> layout.id().equals(layoutId))
                    .map(Layout::describe));
  }
}
