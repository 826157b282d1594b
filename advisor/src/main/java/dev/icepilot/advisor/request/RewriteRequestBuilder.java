package dev.icepilot.advisor.request;

import com.google.common.base.Strings;
import dev.icepilot.advisor.collect.ReviewContext;
import dev.icepilot.advisor.collect.TableView;
import dev.icepilot.advisor.decide.Decision;
import dev.icepilot.advisor.decide.RewriteProposal;
import dev.icepilot.advisor.explain.MessageIds;
import dev.icepilot.advisor.explain.RequestSentences;
import dev.icepilot.advisor.explain.SpecDependentJobs;
import dev.icepilot.advisor.settings.RewritePolicy;
import dev.icepilot.advisor.simulate.RewritableFileInfo;
import dev.icepilot.advisor.simulate.SortedRunMergePolicy;
import dev.icepilot.advisor.state.RequestState;
import dev.icepilot.advisor.state.RewriteHistory;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.api.message.RequestStatus;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Makes the request that carries out a recommendation, with what is needed to follow it up. */
final class RewriteRequestBuilder {
  private RewriteRequestBuilder() {}

  static RequestState build(ReviewContext review, Decision decision) {
    RewriteProposal proposal =
        decision.rewrite() ? decision.proposal() : decision.repartition().orElseThrow();
    TableView table = review.table();
    RewritePolicy policy = review.settings().policy();
    String advisedId = decision.outcome(review).layout().id();
    String id = MessageIds.of("request", table, review.time(), advisedId);
    Instant time = Instant.ofEpochMilli(review.time());
    CompactionRequest request =
        new CompactionRequest(
            id,
            time,
            table.table().name(),
            table.table().uuid(),
            MessageIds.of("recommendation", table, review.time(), advisedId),
            review.sample().index().snapshotId(),
            proposal.payback().scope(),
            proposal.payback().rewriteBytes(),
            proposal.layout(),
            decision.only(),
            proposal.payback().paybackDays(),
            Strings.emptyToNull(policy.windows()),
            decision.repartition().map(RewriteProposal::layout).orElse(null),
            SpecDependentJobs.describe(review),
            table.keptApart().orNull(),
            null);
    List<RewritableFileInfo> units = review.today().units();
    RequestState.Basis basis =
        new RequestState.Basis(
            RewritableFileInfo.bytesOf(
                SortedRunMergePolicy.needingRewrite(
                    units, proposal.layout(), proposal.only(), policy.rewrite())),
            units.stream().mapToLong(RewritableFileInfo::sequence).max().orElse(0),
            !table.storedLayout().map(Layout::id).equals(Optional.of(proposal.layout().id())),
            review.expected().scans().size(),
            review.driftSummary().since(),
            decision
                .repartition()
                .map(offer -> new RequestState.Offer(offer.gain(), offer.payback().rewriteBytes()))
                .orElse(null));
    RequestStatus status =
        RequestStatus.unjudged(
            id,
            proposal.layout().id(),
            RequestStatus.State.OPEN,
            time,
            RequestSentences.OPEN,
            proposal.gain(),
            null);
    return new RequestState(request, basis, status, RewriteHistory.NONE);
  }
}
