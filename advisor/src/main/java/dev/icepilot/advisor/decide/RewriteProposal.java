package dev.icepilot.advisor.decide;

import dev.icepilot.advisor.cost.ScoredLayout;
import dev.icepilot.api.cost.Payback;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.message.RewriteFileFilter;

/**
 * A rewrite that could be made.
 *
 * @param outcome the layout, and what scans would cost with those files rewritten to it
 * @param gain the part of today's cost that it saves
 */
public record RewriteProposal(
    ScoredLayout outcome, RewriteFileFilter only, double gain, Payback payback) {
  public Layout layout() {
    return outcome.layout();
  }
}
