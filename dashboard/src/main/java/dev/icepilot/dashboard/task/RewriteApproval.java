package dev.icepilot.dashboard.task;

import static java.util.Objects.requireNonNull;

import dev.icepilot.advisor.whatif.WhatIfAnalyzer;
import dev.icepilot.api.InputException;
import dev.icepilot.api.cost.Payback;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.message.RepartitionOffer;
import dev.icepilot.api.message.TableStatus;
import dev.icepilot.dashboard.view.AdvisedTable;
import dev.icepilot.dashboard.view.RequestParameters;
import dev.icepilot.lake.metadata.RewriteTrace;
import io.javalin.http.ConflictResponse;
import io.javalin.http.NotFoundResponse;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.UUID;

/**
 * Makes the request for an approved rewrite or undo, unless things have changed since they were
 * shown.
 */
final class RewriteApproval {
  /** The table may grow by this factor between showing the advice and approving it. */
  private static final double MAX_GROWTH = 1.1;

  private RewriteApproval() {}

  /**
   * The request covers the whole table, unless the parameters approve the advised scope.
   *
   * @param approver the name of the token
   */
  static CompactionRequest request(
      AdvisedTable advised, RequestParameters params, String approver) {
    Recommendation advice = advised.advice();
    Layout layout = advised.confirmed(params);
    String uuid = requireNonNull(advice.tableUuid());
    if (!params.text("table_uuid", uuid).equals(uuid)) {
      throw new ConflictResponse(
          advice.table() + " has been replaced by another table of that name; look again");
    }
    checkUnchanged(advised, params);
    boolean repartitions = advised.isRepartitionedBy(layout);
    if (repartitions
        && !params.oneOf("repartition", List.of("true", "false"), "false").equals("true")) {
      throw new InputException(
          "the layout changes the partition spec of %s, which can break its writers; send repartition=true to consent"
              .formatted(advice.table()));
    }
    Payback scoped =
        params.find("advised_bytes").isPresent()
            ? stillAdvised(advised, layout, params.longValue("advised_bytes", 0, Long.MAX_VALUE))
            : null;
    RewriteTrace trace = requireNonNull(advised.state()).trace();
    return new CompactionRequest(
        UUID.randomUUID().toString(),
        Instant.now(),
        advice.table(),
        uuid,
        advice.id(),
        Objects.requireNonNullElse(advice.snapshotId(), 0L),
        scoped == null ? "all" : scoped.scope(),
        scoped != null ? scoped.rewriteBytes() : trace == null ? 0 : trace.bytes(),
        layout,
        scoped == null ? null : advice.only(),
        null,
        null,
        repartitions ? layout : null,
        advice.specDependents(),
        advice.keptApart(),
        approval(advised, layout, params, approver));
  }

  /** Keeps the prediction that the approver was shown, to be held against what comes of it. */
  private static CompactionRequest.Approval approval(
      AdvisedTable advised, Layout layout, RequestParameters params, String approver) {
    Recommendation advice = advised.advice();
    RepartitionOffer offer = advice.repartition();
    if (advised.advises(layout)) {
      return new CompactionRequest.Approval(
          approver,
          advice.gain(),
          advice.current().scanSeconds(),
          advice.predicted().scanSeconds());
    }
    if (offer != null && offer.layout().id().equals(layout.id()) && !advised.isOutdated()) {
      return new CompactionRequest.Approval(
          approver, offer.gain(), advice.current().scanSeconds(), offer.predicted().scanSeconds());
    }
    try {
      WhatIfAnalyzer.Prediction prediction =
          advised.whatIf().predict(advised.pick(params).orElseThrow());
      return new CompactionRequest.Approval(
          approver,
          prediction.gain(),
          prediction.current().scanSeconds(),
          prediction.predicted().scanSeconds());
    } catch (NotFoundResponse | ConflictResponse cannotBeSimulated) {
      return new CompactionRequest.Approval(approver, null, null, null);
    }
  }

  private static Payback stillAdvised(AdvisedTable advised, Layout layout, long seenBytes) {
    Payback payback = advised.advice().payback();
    if (advised.isOutdated()) {
      throw new ConflictResponse(
          advised.advice().table() + " has been changed since that advice was made; look again");
    }
    if (payback == null
        || !advised.advises(layout)
        || payback.rewriteBytes() > MAX_GROWTH * seenBytes) {
      throw new ConflictResponse(
          "a newer review has changed the advice for " + advised.advice().table() + "; look again");
    }
    return payback;
  }

  private static void checkUnchanged(AdvisedTable advised, RequestParameters params) {
    String table = advised.advice().table();
    RewriteTrace trace = requireNonNull(advised.state()).trace();
    if (trace == null || !trace.tableUuid().equals(advised.advice().tableUuid())) {
      throw new ConflictResponse(
          table + " has been dropped or replaced since its review; look again");
    }
    if (!params.text("revision", trace.revision()).equals(trace.revision())) {
      throw new ConflictResponse(table + " has been changed since that was shown; look again");
    }
  }

  /**
   * Refuses an undo of a table that has nothing to undo, or has changed since the plan was shown.
   */
  static void checkUndo(AdvisedTable advised, RequestParameters params) {
    TableStatus status = requireNonNull(advised.state()).status();
    if (!status.canUndo()) {
      throw new ConflictResponse(
          status.status() == TableStatus.Status.RUNNING
              ? "a rewrite of " + status.table() + " is under way; undo it when it has ended"
              : "icepilot has changed nothing in " + status.table() + " that is left to undo");
    }
    checkUnchanged(advised, params);
  }

  /**
   * The request by which an undo enters the history.
   *
   * @param bytes what it has to move
   */
  static CompactionRequest undo(AdvisedTable advised, long bytes, String approver) {
    Recommendation advice = advised.advice();
    return new CompactionRequest(
        CompactionRequest.newUndoId(),
        Instant.now(),
        advice.table(),
        requireNonNull(advice.tableUuid()),
        advice.id(),
        Objects.requireNonNullElse(advice.snapshotId(), 0L),
        CompactionRequest.UNDO,
        bytes,
        advised.today(),
        null,
        null,
        null,
        null,
        null,
        null,
        new CompactionRequest.Approval(approver, null, null, null));
  }
}
