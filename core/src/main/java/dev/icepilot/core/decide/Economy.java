package dev.icepilot.core.decide;

import static java.util.Objects.requireNonNull;

import dev.icepilot.core.Amounts;
import dev.icepilot.core.cost.CostModel;
import dev.icepilot.core.cost.Objective;
import dev.icepilot.core.drift.Outlook;
import dev.icepilot.core.message.FileFilter;
import dev.icepilot.core.message.Payback;
import dev.icepilot.core.search.Scored;
import dev.icepilot.core.workload.Scan;
import java.util.Objects;
import java.util.Optional;

/** Weighs what a rewrite saves against what it costs. */
final class Economy {
  /** A workload is expected to last at most so many times as long as it has been seen. */
  private static final double PERSISTENCE = 10;

  private final Appraisal now;
  private final Objective objective;
  private final Policy policy;

  Economy(Appraisal now, AdvisorSettings settings) {
    this.now = now;
    objective = settings.search().objective();
    policy = settings.policy();
  }

  Plan plan(Scored outcome, String scope, FileFilter only, long bytes) {
    double today = objective.of(now.current());
    CostModel costs = now.costs();
    double saving =
        costs.bytesOf(now.current(), objective) - costs.bytesOf(outcome.cost(), objective);
    double cost = policy.costFactor() * bytes;
    Expected expected = now.expected();
    Optional<Double> scansPerDay =
        Optional.of(expected.count() * Policy.DAY / span()).filter(unused -> expected.span() > 0);
    Optional<Double> perDay = scansPerDay.map(scans -> scans * saving);
    return new Plan(
        outcome,
        only,
        today == 0 ? 0 : 1 - objective.of(outcome.cost()) / today,
        new Payback(
            scope,
            bytes,
            Math.round(cost),
            Math.round(saving),
            scansPerDay.orElse(null),
            perDay.map(Math::round).orElse(null),
            perDay.filter(daily -> daily > 0).map(daily -> cost / daily).orElse(null),
            scansPerDay.map(unused -> horizon() / Policy.DAY).orElse(null),
            policy
                .money(cost)
                .map(
                    price ->
                        new Payback.Money(
                            policy.currency(), price, perDay.flatMap(policy::money).orElse(null)))
                .orElse(null)));
  }

  /** The pace of a few minutes is not that of a day. */
  private long span() {
    return Math.max(1, Math.max(now.expected().span(), 2 * policy.drift().burst()));
  }

  private double horizon() {
    double horizon = Math.min((double) policy.horizon(), PERSISTENCE * span());
    long since = now.outlook().since();
    long newest = now.expected().scans().stream().mapToLong(Scan::time).max().orElse(since);
    // One that has replaced another may be replaced in turn, the sooner if that one was
    // short-lived.
    long age = Math.max(newest - since, now.outlook().formerAge());
    return since == Outlook.NONE.since()
        ? horizon
        : Math.min(horizon, Math.max((double) policy.drift().period(), age / 2.0));
  }

  /** What is left over at the horizon. */
  static double net(Payback payback) {
    return Objects.requireNonNullElse(payback.savingBytesPerDay(), 0L)
            * Objects.requireNonNullElse(payback.horizonDays(), 0.0)
        - payback.costBytes();
  }

  /** In words that follow those for the gain. */
  static String words(Payback payback) {
    Double days = payback.paybackDays();
    return days == null
        ? "it would save no bytes"
        : "rewriting "
            + Amounts.bytes(payback.rewriteBytes())
            + (payback.pays() ? " pays back in " : " would take ")
            + Amounts.days(days)
            + (payback.pays()
                ? ""
                : " to pay back, and the horizon is "
                    + Amounts.days(requireNonNull(payback.horizonDays())));
  }
}
