package dev.icepilot.dashboard.task;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import dev.icepilot.advisor.cost.ScoredLayout;
import dev.icepilot.advisor.snapshot.WhatIfSnapshot;
import dev.icepilot.api.ErrorMessages;
import dev.icepilot.api.FailureKind;
import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.InputException;
import dev.icepilot.api.ProgressListener;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.options.DashboardOptions;
import dev.icepilot.api.options.Settings;
import dev.icepilot.dashboard.index.SinkOutbox;
import dev.icepilot.dashboard.state.Rewrite;
import dev.icepilot.dashboard.state.TableState;
import dev.icepilot.dashboard.state.TableStates;
import dev.icepilot.dashboard.view.AdvisedTable;
import dev.icepilot.dashboard.view.RequestParameters;
import dev.icepilot.lake.LakeCatalog;
import dev.icepilot.lake.RewriteService;
import dev.icepilot.lake.metadata.RewriteTrace;
import dev.icepilot.lake.rewrite.copy.FileGroupWriter;
import dev.icepilot.lake.sink.SinkTable;
import dev.icepilot.lake.verify.ShadowTableBenchmark;
import io.javalin.http.ConflictResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs verifications, and approved rewrites and undos, and records each approval and its outcome.
 */
public final class DashboardTaskRunner implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(DashboardTaskRunner.class);
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  /**
   * What an undo would do.
   *
   * @param status {@code planned}, or else why it would not run
   * @param bytes of the files that it would move
   * @param revision the table's, to be sent back with the approval
   */
  public record UndoPlan(
      String status, String reason, List<String> notes, long bytes, @Nullable String revision) {}

  private final Settings settings;
  private final LakeCatalog lake;
  private final FileGroupWriter.Factory writers;
  private final SinkOutbox outbox;
  private final TableStates states;
  private final boolean masked;
  private final TaskQueue verifying;
  private final TaskQueue rewriting;

  public DashboardTaskRunner(
      Settings settings,
      LakeCatalog lake,
      FileGroupWriter.Factory writers,
      SinkOutbox outbox,
      TableStates states) {
    this.settings = settings;
    this.lake = lake;
    this.writers = writers;
    this.outbox = outbox;
    this.states = states;
    masked = settings.get(DashboardOptions.MASK);
    verifying = new TaskQueue("icepilot-verify", masked, outbox::flush);
    rewriting = new TaskQueue("icepilot-rewrite", masked, outbox::flush);
  }

  /** Returns a table's tasks, the newest first. */
  public List<Task> of(String table) {
    return Stream.concat(verifying.of(table).stream(), rewriting.of(table).stream())
        .sorted(Comparator.comparing(Task::time).reversed())
        .toList();
  }

  /**
   * Ends the approvals that an earlier dashboard left open. If one is in fact running in another
   * dashboard, its own result replaces this one.
   */
  public void endInterrupted() {
    Supplier<List<Rewrite>> open =
        () ->
            states.all((history, state) -> state.rewrites()).stream()
                .flatMap(List::stream)
                .filter(rewrite -> rewrite.is("running") && rewrite.approvedBy() != null)
                .toList();
    states.observer().observe(Lists.transform(open.get(), Rewrite::table), PATIENCE);
    for (Rewrite rewrite : open.get()) {
      outbox.add(
          SinkTable.RESULTS,
          rewrite.table(),
          CompactionResult.untouched(
                  Instant.now(),
                  rewrite.table(),
                  rewrite.id(),
                  CompactionResult.Status.FAILED,
                  "",
                  Strings.nullToEmpty(rewrite.layoutId()),
                  null)
              .failedBy(FailureKind.INTERRUPTED, FailureKind.INTERRUPTED.maskedReason()));
    }
  }

  /** Verifies the layout that the parameters name, or else the whole shortlist. */
  public Task verify(AdvisedTable advised, RequestParameters params) {
    String table = advised.advice().table();
    WhatIfSnapshot study = advised.whatIf().snapshot();
    List<Layout> layouts =
        advised.isPicked(params)
            ? advised.pick(params).map(ScoredLayout::layout).stream().toList()
            : advised.shortlist().toList();
    if (layouts.isEmpty()) {
      throw new InputException(table + " has no layout to verify: " + advised.advice().reason());
    }
    return verifying.submit(
        Task.waiting(UUID.randomUUID().toString(), table, "verification", layouts),
        () -> {},
        (task, progress) -> {
          outbox.add(
              SinkTable.VERIFICATIONS,
              table,
              new ShadowTableBenchmark(settings, lake, writers, Map.of(), progress)
                  .verify(study, layouts));
          return task.with(
              "done",
              "measured " + HumanReadable.count(layouts.size(), "layout") + " on a shadow table");
        });
  }

  public Task rewrite(AdvisedTable advised, RequestParameters params, String approver) {
    CompactionRequest request = RewriteApproval.request(advised, params, approver);
    return carryOut(
        advised,
        request,
        Task.waiting(request.id(), request.table(), "rewrite", List.of(request.layout())),
        service -> service.approved(request));
  }

  public UndoPlan planUndo(AdvisedTable advised, RequestParameters params) {
    TableState state = requireNonNull(advised.state());
    RewriteApproval.checkUndo(advised, params);
    CompactionResult plan =
        visible(
            new RewriteService(settings, lake, writers, true, ProgressListener.SILENT)
                .undo(
                    advised.advice().table(), CompactionRequest.newUndoId(), OptionalInt.empty()));
    return new UndoPlan(
        plan.status().label(),
        plan.reason(),
        plan.notes(),
        plan.plan().stream().mapToLong(CompactionResult.PlannedGroup::bytes).sum(),
        state.status().revision());
  }

  public Task undo(AdvisedTable advised, RequestParameters params, String approver) {
    UndoPlan plan = planUndo(advised, params);
    if (!plan.status.equals(CompactionResult.Status.PLANNED.label())) {
      throw new ConflictResponse("it cannot be undone now: " + plan.reason);
    }
    CompactionRequest request = RewriteApproval.undo(advised, plan.bytes, approver);
    return carryOut(
        advised,
        request,
        Task.waiting(request.id(), request.table(), CompactionRequest.UNDO, List.of()),
        service -> service.undo(request.table(), request.id(), OptionalInt.empty()));
  }

  /**
   * The request is stored before the table is touched, so that a crash cannot lose who approved it.
   */
  private Task carryOut(
      AdvisedTable advised,
      CompactionRequest request,
      Task waiting,
      Function<RewriteService, CompactionResult> action) {
    Optional<String> approved =
        Optional.ofNullable(requireNonNull(advised.state()).status().revision());
    return rewriting.submit(
        waiting,
        () -> outbox.add(SinkTable.REQUESTS, request.table(), request),
        (task, progress) -> {
          outbox.flush();
          CompactionResult result =
              attempt(
                  request,
                  () ->
                      states
                              .observer()
                              .observeNow(request.table())
                              .map(RewriteTrace::revision)
                              .equals(approved)
                          ? action.apply(
                              new RewriteService(settings, lake, writers, false, progress))
                          : request.ended(
                              Instant.now(),
                              CompactionResult.Status.STALE,
                              "the table was changed while it waited for its turn"));
          outbox.add(SinkTable.RESULTS, request.table(), result);
          states.look(request.table());
          return ended(task, result);
        });
  }

  private static CompactionResult attempt(
      CompactionRequest request, Supplier<CompactionResult> action) {
    try {
      return action.get();
    } catch (RuntimeException | LinkageError | OutOfMemoryError e) {
      LOG.debug("Request {} failed", request.id(), e);
      return request
          .ended(Instant.now(), CompactionResult.Status.FAILED, "")
          .failedBy(FailureKind.of(e), ErrorMessages.describe(e));
    }
  }

  private Task ended(Task task, CompactionResult result) {
    if (result.status() != CompactionResult.Status.DONE) {
      String status = result.status().label();
      LOG.warn(
          "The {} of {} ended as {}: {}", task.kind(), result.table(), status, result.reason());
      return task.with("failed", status + ": " + visible(result).reason());
    }
    String done =
        task.kind().equals(CompactionRequest.UNDO)
            ? result.reason()
            : "rewrote %s (%s); the snapshot before it was %s"
                .formatted(
                    HumanReadable.count(result.rewrittenFiles(), "file"),
                    HumanReadable.bytes(result.rewrittenBytes()),
                    result.previousSnapshotId());
    return task.with(
        "done",
        done + visible(result).notes().stream().map(note -> "; " + note).collect(joining()));
  }

  private CompactionResult visible(CompactionResult result) {
    return masked ? result.withoutValues() : result;
  }

  @Override
  public void close() {
    verifying.close();
    rewriting.close();
  }
}
