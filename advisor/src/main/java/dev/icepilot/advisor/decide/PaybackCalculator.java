package dev.icepilot.advisor.decide;

import dev.icepilot.advisor.collect.ReviewContext;
import dev.icepilot.advisor.cost.LayoutEvaluator;
import dev.icepilot.advisor.cost.ScoredLayout;
import dev.icepilot.advisor.drift.WorkloadDriftSummary;
import dev.icepilot.advisor.settings.RewritePolicy;
import dev.icepilot.advisor.workload.SteadyStateWorkload;
import dev.icepilot.api.cost.Objective;
import dev.icepilot.api.cost.Payback;
import dev.icepilot.api.message.RewriteFileFilter;
import dev.icepilot.api.scan.Scan;
import org.jspecify.annotations.Nullable;

/** Compares what a rewrite saves with what it costs. */
record PaybackCalculator(ReviewContext context, Objective objective, RewritePolicy policy) {
  /** A workload is expected to last at most so many times as long as it has been seen. */
  private static final double PERSISTENCE = 10;

  /** What Spark takes longer to write a row to a table that declares a sort order. */
  private static final double SECONDS_TO_SORT_A_ROW = 1.5e-6;

  PaybackCalculator(ReviewContext context) {
    this(context, context.objective(), context.settings().policy());
  }

  RewriteProposal propose(ScoredLayout outcome, String scope, RewriteFileFilter only, long bytes) {
    double today = objective.of(context.current());
    LayoutEvaluator evaluator = context.evaluator();
    double saving =
        evaluator.saving(context.current(), outcome.cost(), objective, policy.scanPrice() > 0);
    double cost = policy.costFactor(context.table().rewriteSpeed(), evaluator.storage()) * bytes;
    SteadyStateWorkload expected = context.expected();
    Double scansPerDay = expected.span() > 0 ? expected.count() * RewritePolicy.DAY / span() : null;
    Long sortOrderCost = sortOrderBytesPerDay();
    Double savingPerDay =
        scansPerDay == null
            ? null
            : scansPerDay * saving - Payback.writersLoss(outcome.layout(), sortOrderCost);
    Payback.Money money =
        money(cost, savingPerDay == null ? null : policy.money(savingPerDay).orElse(null));
    Payback payback =
        new Payback(
            scope,
            bytes,
            Math.round(cost),
            Math.round(saving),
            scansPerDay,
            savingPerDay == null ? null : Math.round(savingPerDay),
            savingPerDay != null && savingPerDay > 0 ? cost / savingPerDay : null,
            scansPerDay == null ? null : horizon() / RewritePolicy.DAY,
            money,
            sortOrderCost,
            Payback.Savings.of(
                context.current(),
                outcome.cost(),
                cost * evaluator.storage().secondsPerByte(),
                money,
                cost > 0 ? saving / cost : 0));
    return new RewriteProposal(
        outcome, only, today == 0 ? 0 : 1 - objective.of(outcome.cost()) / today, payback);
  }

  private Payback.@Nullable Money money(double costBytes, @Nullable Double savingPerDay) {
    return policy
        .money(costBytes)
        .map(cost -> new Payback.Money(policy.currency(), cost, savingPerDay))
        .orElse(null);
  }

  /** The scan rate of a few minutes must not be taken for that of a whole day. */
  private long span() {
    return Math.max(1, Math.max(context.expected().span(), 2 * policy.drift().burst()));
  }

  private double horizon() {
    double horizon = Math.min((double) policy.horizon(), PERSISTENCE * span());
    long since = context.driftSummary().since();
    long newest = context.expected().scans().stream().mapToLong(Scan::time).max().orElse(since);
    // A workload that has replaced another may soon be replaced in turn, above all if that one was
    // short-lived.
    long age = Math.max(newest - since, context.driftSummary().formerAge());
    return since == WorkloadDriftSummary.NONE.since()
        ? horizon
        : Math.min(horizon, Math.max((double) policy.drift().period(), age / 2.0));
  }

  /** Like all waiting, the writers' does not count where only bytes are billed. */
  private @Nullable Long sortOrderBytesPerDay() {
    LayoutEvaluator evaluator = context.evaluator();
    double seconds = context.table().rowsToSortPerDay() * SECONDS_TO_SORT_A_ROW;
    return seconds > 0 && evaluator.savesTime(objective, policy.scanPrice() > 0)
        ? Math.round(seconds / evaluator.storage().secondsPerByte())
        : null;
  }
}
