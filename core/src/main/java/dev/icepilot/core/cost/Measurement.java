package dev.icepilot.core.cost;

import dev.icepilot.core.layout.Layout;
import java.util.List;

/**
 * A table as it lies today, read from its own metadata.
 *
 * @param layout the declared partitioning and sort order, with the mean sizes really found
 */
public record Measurement(TableFacts facts, Layout layout, List<FileZone> files) {}
