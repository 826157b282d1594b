package dev.icepilot.advisor.decide;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Range;
import dev.icepilot.advisor.collect.ReviewContext;
import dev.icepilot.advisor.cost.ScoredLayout;
import dev.icepilot.advisor.decide.DecisionRule.Stage;
import dev.icepilot.advisor.search.LayoutSearch;
import dev.icepilot.api.cost.Payback;
import java.util.List;
import java.util.Optional;

/** Checks each candidate rewrite against the rules, and chooses among those that pass. */
public final class RewriteDecider {
  /** The first rule that a candidate fails gives the reason. */
  private static final List<DecisionRule> RULES =
      List.of(
          new EvidenceRule(),
          new UnhelpfulLayoutRule(),
          new MarginRule(),
          new GainRule(),
          new NothingToRewriteRule(),
          new CoolDownRule(),
          new PaybackRule(),
          new WriterSafetyRule());

  private static final Reason KEEPS_LOADED_ORDER =
      Reason.of(
          "keeps_loaded_order",
          "the files are about as good as the best layout found, which keeps a table so");
  private static final Reason SLOWS_SCANS =
      Reason.of(
          "slows_scans",
          "every layout found would slow some query by more than layout.max-slowdown allows");
  private static final Reason NO_LAYOUT_ALLOWED =
      Reason.of(
          "no_layout_allowed",
          "no layout has all that is pinned, nothing that is forbidden, and at most layout.max-partitions");

  private final DecisionContext context;
  private final ReviewContext review;
  private final RewriteScopeSelector scopes;
  private final LayoutSearch.Result found;
  private final RewriteProposal noChange;

  private RewriteDecider(DecisionContext context) {
    this.context = context;
    review = context.review();
    scopes = new RewriteScopeSelector(review);
    found = context.searchResult().without(context::isBarred);
    noChange = scopes.whole(new ScoredLayout(review.today().layout(), review.current()));
  }

  public static Decision decide(DecisionContext context) {
    return new RewriteDecider(context).decide();
  }

  private Decision decide() {
    Optional<Decision> unjudged =
        firstFailure(RewriteCandidate.of(noChange), Stage.EVIDENCE, Stage.EVIDENCE);
    if (unjudged.isPresent()) {
      return unjudged.get();
    }
    RewriteCandidateFinder candidates = new RewriteCandidateFinder(context, found, scopes);
    Decision decision = candidates.newLayout().map(this::check).orElseGet(this::nothingFound);
    decision = orWithoutSortOrder(decision);
    Optional<Decision> upkeep = candidates.upkeep().map(this::check);
    if (upkeep.isPresent() && isPreferred(upkeep.get(), decision)) {
      decision = upkeep.get();
    }
    if (decision.rewrite()) {
      RewriteCandidate winner = requireNonNull(decision.candidate());
      decision = firstFailure(winner, Stage.SAFETY, Stage.SAFETY).orElse(decision);
    } else if (!review.table().exists() && !found.best().isEmpty()) {
      // Loading the files into a table could lose the order that makes them good.
      decision = new Decision(true, KEEPS_LOADED_ORDER, bestFound(), null);
    }
    return decision.offering(
        candidates.repartitions(decision).stream()
            .filter(offer -> firstFailure(offer, Stage.BENEFIT, Stage.SAFETY).isEmpty())
            .findFirst()
            .map(RewriteCandidate::proposal));
  }

  /**
   * If the best layout would cost the writers too much, the best that costs them nothing may still
   * pay.
   */
  private Decision orWithoutSortOrder(Decision best) {
    RewriteProposal proposal = best.proposal();
    if (best.rewrite()
        || proposal.payback().pays()
        || Payback.writersLoss(proposal.layout(), proposal.payback().sortOrderBytesPerDay()) == 0) {
      return best;
    }
    return new RewriteCandidateFinder(
            context, found.without(layout -> !layout.sortColumns().isEmpty()), scopes)
        .newLayout()
        .map(this::check)
        .filter(Decision::rewrite)
        .orElse(best);
  }

  private Decision check(RewriteCandidate candidate) {
    Optional<Decision> keep = firstFailure(candidate, Stage.BENEFIT, Stage.TIMING);
    if (keep.isPresent()) {
      return keep.get();
    }
    String change = context.searchResult().tooSmall() ? "bin_pack" : "new_layout";
    String code = candidate.kind() == RewriteCandidate.Kind.UPKEEP ? "upkeep" : change;
    return new Decision(true, Reason.of(code, "{gain}{payback}"), candidate.proposal(), candidate);
  }

  /** Runs the rules of some stages. If one fails, the decision is to keep the table as it is. */
  private Optional<Decision> firstFailure(RewriteCandidate candidate, Stage first, Stage last) {
    for (DecisionRule rule : RULES) {
      Stage stage = rule.stage();
      Optional<Reason> failure =
          Range.closed(first, last).contains(stage)
              ? rule.check(candidate, context)
              : Optional.empty();
      if (failure.isPresent()) {
        RewriteProposal turnedDown =
            stage == Stage.BENEFIT ? bestFound() : candidate.scoped().get().orElse(noChange);
        return Optional.of(
            new Decision(
                false,
                failure.get(),
                turnedDown,
                candidate,
                stage == Stage.TIMING,
                Optional.empty()));
      }
    }
    return Optional.empty();
  }

  /**
   * A new layout sorts the new files too, and must not be credited with what upkeep alone would
   * save.
   */
  private boolean isPreferred(Decision upkeep, Decision newLayout) {
    if (!newLayout.rewrite()) {
      return upkeep.rewrite() || (upkeep.deferred() && !newLayout.deferred());
    }
    return upkeep.rewrite()
        && !context.isRequested(newLayout.proposal().layout())
        && upkeep.proposal().payback().netBytes() >= newLayout.proposal().payback().netBytes();
  }

  private Decision nothingFound() {
    Reason reason = context.searchResult().capped() ? SLOWS_SCANS : NO_LAYOUT_ALLOWED;
    return new Decision(false, reason, noChange, null);
  }

  private RewriteProposal bestFound() {
    return found.best().isEmpty() ? noChange : scopes.whole(found.best().get(0));
  }
}
