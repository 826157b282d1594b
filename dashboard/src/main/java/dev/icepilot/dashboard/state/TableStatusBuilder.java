package dev.icepilot.dashboard.state;

import static dev.icepilot.api.HumanReadable.sentence;
import static dev.icepilot.api.HumanReadable.time;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import com.google.common.collect.Comparators;
import com.google.common.collect.Streams;
import dev.icepilot.advisor.explain.AdviceExplanation;
import dev.icepilot.advisor.fleet.RewriteRequestQueue;
import dev.icepilot.advisor.settings.RewritePolicy;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.message.TableHealth;
import dev.icepilot.api.message.TableStatus;
import dev.icepilot.api.message.TableStatus.Hold;
import dev.icepilot.api.message.TableStatus.Status;
import dev.icepilot.api.options.MaintenanceWindows;
import dev.icepilot.api.options.Options;
import dev.icepilot.api.options.Settings;
import dev.icepilot.dashboard.index.SinkRow;
import dev.icepilot.dashboard.index.TableHistory;
import dev.icepilot.lake.metadata.RewriteTrace;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Decides a table's one status, and says what holds its rewrite back. */
final class TableStatusBuilder {
  private static final Duration SHORTEST_IDLE = Duration.ofDays(1);

  /**
   * What bears on every table.
   *
   * @param idleBefore a table whose last review is older is idle
   * @param windows for a table whose own have not been seen
   */
  record Fleet(
      Instant idleBefore,
      RewriteRequestQueue.Limits limits,
      String windows,
      boolean paused,
      Instant now) {
    static Fleet of(Settings settings, Instant newestReview, boolean paused) {
      // Nothing marks the end of reviews when a table is dropped, opts out or is not read any more.
      return new Fleet(
          newestReview.minus(Comparators.max(settings.get(Options.WINDOW), SHORTEST_IDLE)),
          RewriteRequestQueue.Limits.from(settings),
          RewritePolicy.from(settings).windows(),
          paused,
          Instant.now());
    }
  }

  private final TableHistory history;
  private final Fleet fleet;
  private final TableObserver.@Nullable Observation seen;
  private final @Nullable RewriteTrace trace;
  private final @Nullable SinkRow review;
  private final boolean idle;
  private final List<Rewrite> rewrites;
  private final boolean rewritten;
  private final boolean respecified;

  TableStatusBuilder(TableHistory history, TableObserver.@Nullable Observation seen, Fleet fleet) {
    this.history = history;
    this.fleet = fleet;
    this.seen = seen;
    trace = seen == null ? null : seen.trace();
    review = history.review().map(TableHistory.StoredMessage::row).orElse(null);
    idle = review != null && review.time().isBefore(fleet.idleBefore);
    rewrites = RewriteLog.of(history.name(), history.rewrites(), trace);
    rewritten =
        review != null && !TableState.changesSince(review.version(), rewrites, trace).isEmpty();
    respecified =
        review != null
            && trace != null
            && !review.text("current_layout").startsWith(trace.spec().describe() + ",");
  }

  TableState build() {
    Rewrite running = last(rewrite -> rewrite.is("running"));
    Rewrite latest = last(rewrite -> !rewrite.is("replaced"));
    Rewrite pending = last(Rewrite::isPending);
    Rewrite change = lastChange();
    if (running != null) {
      return state(
          Status.RUNNING, running.time(), sentence(subject(running) + " is under way"), null);
    }
    if (trace != null && trace.undoUnfinished()) {
      String failure = latest != null && latest.isUndo() && !latest.is("done") ? cause(latest) : "";
      return state(
          Status.FAILED,
          requireNonNull(trace.undone()),
          sentence("an undo has not ended" + failure)
              + " Files are still in icepilot's partition spec, and overwrites by partition will miss them.",
          new Hold(
              "failed",
              "The undo has files left to move.",
              "Unless it is still running, undo again.",
              null));
    }
    if (latest != null
        && latest.is("failed")
        && (review == null || advisesRewrite() || review.time().isBefore(latest.time()))) {
      String summary =
          sentence(
              "%s failed at %s%s".formatted(subject(latest), time(latest.time()), cause(latest)));
      return state(
          Status.FAILED,
          latest.time(),
          summary + (latest.commit() == null ? "" : " It had rewritten some files, which stay."),
          afterFailure(latest, pending));
    }
    if (change != null && rewritten && !change.isPending()) {
      String ended =
          Rewrite.UNRECORDED.equals(change.reason())
              ? "%s last committed at %s, and its end is not recorded"
              : change.is("done") || change.is("unchanged")
                  ? "%s was done at %s"
                  : "%s was done in part, until %s";
      String summary = sentence(ended.formatted(subject(change), time(change.time())));
      return state(
          change.isUndo() ? Status.UNDONE : Status.REWRITTEN,
          change.time(),
          summary + " The last review is from before that." + declined(latest, change),
          null);
    }
    return byReview(
        latest,
        pending,
        (respecified
                ? " Its partition spec has been changed since the last review, so that advice no longer fits."
                : "")
            + declined(latest, change));
  }

  /** The state where no rewrite has ended since the review. */
  private TableState byReview(
      @Nullable Rewrite latest, @Nullable Rewrite pending, String declined) {
    if (review == null) {
      return state(
          Status.UNQUERIED,
          history.health().map(TableHealth::time).orElse(fleet.now),
          "No query of this table has been reviewed, so there is no advice on its layout.",
          new Hold(
              "unqueried",
              "A layout is chosen for the queries that read it.",
              "Its first review comes within advisor.interval of its first logged query.",
              null));
    }
    if (idle) {
      return state(
          Status.IDLE,
          review.time(),
          "It has not been reviewed since "
              + time(review.time())
              + ", so its advice may no longer hold.",
          new Hold(
              "idle",
              "It is no longer queried, or was dropped, or has opted out.",
              "It is reviewed again once queries read it.",
              null));
    }
    if (pending != null) {
      return state(
          Status.PENDING,
          pending.time(),
          sentence(
                  "%s has been pending since %s"
                      .formatted(
                          advisesRewrite() && review.text("layout_id").equals(pending.layoutId())
                              ? "the advised rewrite"
                              : subject(pending),
                          time(pending.time())))
              + declined,
          waitOf(pending));
    }
    if (advisesRewrite()) {
      return state(
          Status.REWRITE,
          review.time(),
          "A rewrite is advised, and none is pending." + declined,
          unrequested(latest));
    }
    String code = review.text("reason_code");
    return state(
        Status.KEEP,
        review.time(),
        "The advice is to keep the layout." + declined,
        new Hold(
            code.isEmpty() ? "keep" : code,
            sentence(review.text("reason")),
            AdviceExplanation.whatWouldChange(code),
            null));
  }

  private TableState state(Status status, Instant since, String summary, @Nullable Hold hold) {
    Rewrite change = lastChange();
    boolean outdated = rewritten || respecified;
    String layout = review == null || outdated ? null : review.text("current_layout");
    if (rewritten && change != null) {
      layout = change.layout();
    }
    if (outdated && trace != null) {
      layout =
          Optional.ofNullable(trace.layout())
              .filter(declared -> declared.partitioning().isSameAs(trace.spec()))
              .map(Layout::describe)
              .orElse(null);
    }
    boolean undoLeft =
        trace != null
            ? trace.undoUnfinished()
            : change != null && change.isUndo() && !change.is("done");
    boolean declares = trace != null ? trace.layout() != null : change != null && !change.isUndo();
    List<Rewrite> shown =
        rewrites.stream().filter(rewrite -> !(idle && rewrite.isPending())).toList();
    return new TableState(
        new TableStatus(
            since,
            history.name(),
            status,
            summary,
            layout,
            review == null ? null : review.time(),
            outdated,
            hold,
            (int) rewrites.stream().filter(Rewrite::isDone).count(),
            status != Status.RUNNING && (declares || undoLeft),
            trace == null ? null : trace.revision()),
        shown,
        trace);
  }

  /** An approval that had no file to rewrite has still declared its layout. */
  private @Nullable Rewrite lastChange() {
    return last(rewrite -> rewrite.hasChangedTable() || rewrite.is("unchanged"));
  }

  private @Nullable Rewrite last(Predicate<Rewrite> wanted) {
    return Streams.findLast(rewrites.stream().filter(wanted)).orElse(null);
  }

  private boolean advisesRewrite() {
    return review != null && review.text("action").equals("rewrite");
  }

  private static String subject(Rewrite rewrite) {
    String what =
        rewrite.isUndo()
            ? "an undo"
            : rewrite.layout() == null ? "a rewrite" : "a rewrite to “" + rewrite.layout() + "”";
    return what
        + (rewrite.approvedBy() == null
            ? ""
            : ", approved with the token “" + rewrite.approvedBy() + "”,");
  }

  private static String cause(Rewrite rewrite) {
    return Strings.isNullOrEmpty(rewrite.reason()) ? "" : ": " + rewrite.reason();
  }

  /** Whoever has approved something must learn that nothing came of it. */
  private String declined(@Nullable Rewrite latest, @Nullable Rewrite change) {
    if (latest == null
        || latest.approvedBy() == null
        || latest.equals(change)
        || latest.hasChangedTable()
        || latest.is("unchanged")
        || (review != null && review.time().isAfter(latest.time()))) {
      return "";
    }
    return " " + sentence("%s was not carried out%s".formatted(subject(latest), cause(latest)));
  }

  private Hold afterFailure(Rewrite failed, @Nullable Rewrite pending) {
    if (failed.isUndo()) {
      return new Hold("failed", "The undo did not end.", "Mend the cause, and undo again.", null);
    }
    if (pending != null) {
      return waitOf(pending);
    }
    return backOff()
        .orElse(
            new Hold(
                "failed",
                "The last rewrite failed.",
                failed.requested() != null && failed.approvedBy() == null
                    ? "The job requests it again after advisor.back-off."
                    : "Mend the cause, and approve or apply it again.",
                null));
  }

  private Hold waitOf(Rewrite pending) {
    if (fleet.paused) {
      return new Hold(
          "paused",
          "All rewrites are paused.",
          "They go on after icepilot compact --resume.",
          null);
    }
    if (seen != null && !seen.optedIn()) {
      return notOptedIn();
    }
    if (pending.is("queued")) {
      String windows = seen != null ? seen.windows() : fleet.windows;
      if (!new MaintenanceWindows(windows).isOpen(fleet.now.toEpochMilli())) {
        Instant opens =
            Instant.ofEpochMilli(
                new MaintenanceWindows(windows)
                    .nextOpen(fleet.now.truncatedTo(ChronoUnit.MINUTES).toEpochMilli()));
        return new Hold(
            "maintenance_window",
            "It is outside the table's maintenance windows (" + windows + ").",
            "The next one opens at " + time(opens) + ".",
            opens);
      }
      if (fleet.limits.areSet()) {
        Instant first = pending.time().plusMillis(fleet.limits.maxWait());
        return new Hold(
            "fleet_limits",
            "Rewrites that pay back sooner use up fleet.daily-bytes or fleet.max-concurrent.",
            "From " + time(first) + " it goes before those that have waited less.",
            first);
      }
    }
    Instant expires = pending.time().plusMillis(fleet.limits.timeout());
    return new Hold(
        "waiting_for_compact",
        "No compactor has taken the request yet.",
        expires.isAfter(fleet.now)
            ? "It starts when a running icepilot compact gets to it. At "
                + time(expires)
                + " it expires."
            : "It is older than compact.max-age, so the job must review the table and request it again.",
        null);
  }

  private Hold unrequested(@Nullable Rewrite latest) {
    if (seen != null ? !seen.optedIn() : latest != null && latest.is("skipped")) {
      return notOptedIn();
    }
    return backOff()
        .orElse(
            new Hold(
                "not_requested",
                "The job has no open request for it.",
                "The job's next review requests it, if it still pays. It can be approved or applied now.",
                null));
  }

  private static Hold notOptedIn() {
    return new Hold(
        "not_opted_in",
        "The table has not opted in to automatic rewrites.",
        "That changes when it is added to compact.tables, or gets the property icepilot.compact=true.",
        null);
  }

  private Optional<Hold> backOff() {
    if (review == null || !review.time("request_retry_at").isAfter(review.time())) {
      return Optional.empty();
    }
    Instant retry = review.time("request_retry_at");
    String ended =
        switch (review.text("request_state")) {
          case "done" -> "The last rewrite did not help";
          case "expired" -> "No compactor answered the last request";
          default -> "The last request was not carried out";
        };
    return Optional.of(
        new Hold(
            "back_off",
            ended + ", so the job waits for advisor.back-off.",
            "The first review after " + time(retry) + " requests it again.",
            retry));
  }
}
