package dev.icepilot.core.search;

import dev.icepilot.core.cost.LayoutCost;
import dev.icepilot.core.layout.Layout;

/** A layout and its cost. */
public record Scored(Layout layout, LayoutCost cost) {}
