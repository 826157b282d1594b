package dev.icepilot.core.decide;

import dev.icepilot.core.layout.Layout;
import dev.icepilot.core.message.FileFilter;
import dev.icepilot.core.message.Payback;
import dev.icepilot.core.search.Scored;

/**
 * A rewrite that could be made.
 *
 * @param outcome the layout, and what scans would cost with those files rewritten to it
 * @param gain the part of today's cost that it saves
 */
record Plan(Scored outcome, FileFilter only, double gain, Payback payback) {
  Layout layout() {
    return outcome.layout();
  }
}
