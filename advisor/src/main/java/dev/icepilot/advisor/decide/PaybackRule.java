package dev.icepilot.advisor.decide;

import dev.icepilot.api.cost.Payback;
import java.util.Optional;

/**
 * A rewrite must save more than it costs within the horizon. One that is already requested may take
 * twice as long, so that the request does not flap.
 */
final class PaybackRule implements DecisionRule {

  @Override
  public Stage stage() {
    return Stage.TIMING;
  }

  @Override
  public Optional<Reason> check(RewriteCandidate candidate, DecisionContext context) {
    if (!context.knowsScanRate()) {
      return Optional.empty();
    }
    Payback payback = candidate.proposal().payback();
    double allowance =
        candidate.requested() ? payback.costBytes() * DecisionContext.REQUESTED_FACTOR : 0;
    RewriteCandidate.Rival rival = candidate.rival();
    boolean pays =
        candidate.kind() == RewriteCandidate.Kind.REPARTITION
            ? payback.netBytes() + allowance > (rival == null ? 0 : rival.netBytes())
            : payback.pays() || (candidate.requested() && payback.netBytes() + allowance > 0);
    return pays ? Optional.empty() : Reason.failure("no_payback", "{gain}{payback}");
  }
}
