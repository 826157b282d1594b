package dev.icepilot.core.rewrite;

import com.google.common.collect.Sets;
import dev.icepilot.core.cost.Part;
import dev.icepilot.core.layout.Layout;
import dev.icepilot.core.message.FileFilter;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** When sorted runs are merged, and so which files a rewrite can be expected to take. */
public final class Runs {
  private static final int GROWTH = 2;

  private Runs() {}

  /** How many of a partition's runs, the smallest first, are merged with so many fresh bytes. */
  static int merged(long fresh, List<Long> runs, RewriteSettings settings) {
    long bytes = fresh;
    int merged = 0;
    for (int run = 0; run < runs.size(); run++) {
      long size = runs.get(run);
      if (size <= GROWTH * bytes && bytes + size <= settings.groupBytes()) {
        merged = run + 1;
      }
      bytes += size;
    }
    return merged;
  }

  /** The parts that do not follow a layout, or are heavy with deletes. */
  public static List<Part> unsettled(
      List<Part> parts, Layout layout, FileFilter only, RewriteSettings settings) {
    String id = layout.id();
    return parts.stream()
        .filter(part -> only.admits(part.sequence(), part.partition()))
        .filter(
            part ->
                !part.layoutId().equals(id)
                    || (part.deletedRows() > 0
                        && part.deletedRows() >= settings.deleteRatio() * part.rows()))
        .toList();
  }

  /**
   * Those, and the runs that {@link RewritePlanner} would merge with them. It counts too the full
   * files that an unsorted layout would leave alone, which errs towards not rewriting.
   */
  public static Set<Part> taken(
      List<Part> parts, Layout layout, FileFilter only, RewriteSettings settings) {
    Set<Part> taken = Sets.newIdentityHashSet();
    taken.addAll(unsettled(parts, layout, only, settings));
    Map<String, Long> fresh =
        taken.stream()
            .collect(Collectors.groupingBy(Part::partition, Collectors.summingLong(Part::bytes)));
    parts.stream()
        .filter(part -> only.admits(part.sequence(), part.partition()) && !taken.contains(part))
        .collect(
            Collectors.groupingBy(
                Part::partition,
                Collectors.groupingBy(Part::run, TreeMap::new, Collectors.toList())))
        .forEach(
            (partition, byRun) -> {
              List<List<Part>> runs =
                  byRun.values().stream().sorted(Comparator.comparingLong(Part::bytesOf)).toList();
              runs.subList(
                      0,
                      merged(
                          fresh.getOrDefault(partition, 0L),
                          runs.stream().map(Part::bytesOf).toList(),
                          settings))
                  .forEach(taken::addAll);
            });
    return taken;
  }
}
