package dev.icepilot.core.cost;

import dev.icepilot.core.layout.Layout;
import java.util.List;

/**
 * A table as it lies today, read from its own metadata.
 *
 * @param layout the declared partitioning and sort order, with the mean sizes really found
 * @param parts all its files, partition by partition; empty if it can be rewritten only as a whole
 */
public record Measurement(TableFacts facts, Layout layout, List<FileZone> files, List<Part> parts) {
  public Measurement(TableFacts facts, Layout layout, List<FileZone> files) {
    this(facts, layout, files, List.of());
  }
}
