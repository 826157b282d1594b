package dev.icepilot.core.cost;

import dev.icepilot.core.layout.Layout;
import dev.icepilot.core.sample.RankedSample;
import dev.icepilot.core.sample.Sample;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Files that a rewrite takes or leaves together; in a real table, one data file.
 *
 * @param sources as the sample names the files
 * @param deletedRows an estimate
 * @param sequence Iceberg's data sequence number
 * @param partition the id of its spec, a slash, and its path
 * @param layoutId of the layout that icepilot wrote it in; empty for another writer's
 * @param run the group that icepilot wrote it in
 * @param zones empty if its footer was not among those read
 */
public record Part(
    List<Long> sources,
    long rows,
    long bytes,
    long deletedRows,
    long sequence,
    String partition,
    String layoutId,
    String run,
    List<FileZone> zones) {
  public static long bytesOf(Collection<Part> parts) {
    return parts.stream().mapToLong(Part::bytes).sum();
  }

  public static List<FileZone> zonesOf(Collection<Part> parts) {
    return parts.stream().flatMap(part -> part.zones.stream()).toList();
  }

  /** The files that some parts would become, were they rewritten together. */
  public static List<FileZone> rewritten(
      Collection<Part> parts,
      Layout layout,
      ScanSet scans,
      Sample sample,
      RankedSample ranked,
      TableFacts facts) {
    int[] rows =
        sample.rowsFrom(
            parts.stream().flatMap(part -> part.sources.stream()).collect(Collectors.toSet()));
    return rows.length == 0
        ? zonesOf(parts)
        : new Simulator(
                scans, ranked.only(rows), facts.forRows(parts.stream().mapToLong(Part::rows).sum()))
            .simulate(layout);
  }
}
