package dev.icepilot.core.decide;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.icepilot.core.cost.FileZone;
import dev.icepilot.core.cost.LayoutCost;
import dev.icepilot.core.cost.Part;
import dev.icepilot.core.cost.Pruner;
import dev.icepilot.core.cost.ScanSet;
import dev.icepilot.core.message.FileFilter;
import dev.icepilot.core.rewrite.RewriteSettings;
import dev.icepilot.core.rewrite.Runs;
import dev.icepilot.core.search.Scored;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the cheapest set of files whose rewrite brings most of what a layout can. */
final class Scopes {
  /** The parts of today's reads that a narrower scope is made to cover. */
  private static final List<Double> COVERS = List.of(0.97, 0.8);

  /** A scope is no narrower unless it has at most this part of the bytes. */
  private static final double NARROW = 0.6;

  private static final double MOST = 0.85;
  private static final int HEAT_SCANS = 200;
  private static final int MAX_PARTITIONS = 1000;

  private final Appraisal now;
  private final Economy economy;
  private final RewriteSettings rewrite;
  private final List<Part> parts;

  Scopes(Appraisal now, AdvisorSettings settings) {
    this.now = now;
    economy = new Economy(now, settings);
    rewrite = settings.policy().rewrite();
    parts = now.today().parts();
  }

  Plan whole(Scored layout) {
    return economy.plan(layout, "all", FileFilter.ANY, now.today().facts().bytes());
  }

  /** Empty if every file follows the layout already. */
  Optional<Plan> cheapest(Scored layout) {
    if (parts.isEmpty()) {
      return Optional.of(whole(layout));
    }
    List<Part> unsettled = Runs.unsettled(parts, layout.layout(), FileFilter.ANY, rewrite);
    if (unsettled.isEmpty()) {
      return Optional.empty();
    }
    Plan widest = plan(layout, unsettled.size() == parts.size() ? "all" : "new", FileFilter.ANY);
    List<Plan> plans =
        Stream.concat(
                Stream.of(widest),
                narrower(unsettled).stream()
                    .filter(
                        only ->
                            Part.bytesOf(Runs.taken(parts, layout.layout(), only, rewrite))
                                <= NARROW * widest.payback().rewriteBytes())
                    .map(
                        only ->
                            plan(layout, only.partitions() == null ? "new" : "partitions", only)))
            .toList();
    double best =
        plans.stream().mapToDouble(plan -> Economy.net(plan.payback())).max().orElseThrow();
    return Optional.of(
        plans.stream()
            .filter(plan -> best > 0 && Economy.net(plan.payback()) >= MOST * best)
            .min(Comparator.comparingLong(plan -> plan.payback().rewriteBytes()))
            .orElse(widest));
  }

  private Plan plan(Scored layout, String scope, FileFilter only) {
    Set<Part> taken = Runs.taken(parts, layout.layout(), only, rewrite);
    if (taken.size() == parts.size()) {
      return economy.plan(layout, scope, only, Part.bytesOf(taken));
    }
    List<FileZone> files =
        new ArrayList<>(
            Part.zonesOf(parts.stream().filter(part -> !taken.contains(part)).toList()));
    files.addAll(
        Part.rewritten(
            parts.stream().filter(taken::contains).toList(),
            layout.layout(),
            now.scans(),
            now.sample(),
            now.ranked(),
            now.today().facts()));
    LayoutCost cost =
        now.costs().costOf(files, layout.layout().skipping()).withAllowanceOf(layout.cost());
    return economy.plan(new Scored(layout.layout(), cost), scope, only, Part.bytesOf(taken));
  }

  private Set<FileFilter> narrower(List<Part> unsettled) {
    Map<Long, List<Part>> commits =
        unsettled.stream().collect(Collectors.groupingBy(Part::sequence));
    Map<String, List<Part>> partitions =
        unsettled.stream().collect(Collectors.groupingBy(Part::partition));
    Set<FileFilter> filters = new LinkedHashSet<>();
    if (commits.size() == 1 && partitions.size() == 1) {
      return filters;
    }
    ToDoubleFunction<List<Part>> read = bytesRead();
    List<Long> newest = commits.keySet().stream().sorted(Comparator.reverseOrder()).toList();
    Map<String, Double> heat =
        Maps.toMap(
            partitions.keySet(),
            name ->
                read.applyAsDouble(partitions.get(name))
                    / Part.bytesOf(requireNonNull(partitions.get(name))));
    List<String> hottest =
        partitions.keySet().stream()
            .sorted(
                Comparator.<String>comparingDouble(name -> -requireNonNull(heat.get(name)))
                    .thenComparing(Comparator.naturalOrder()))
            .toList();
    for (double cover : COVERS) {
      double needed = cover * read.applyAsDouble(unsettled);
      List<String> hot =
          covering(hottest, name -> read.applyAsDouble(partitions.get(name)), needed);
      if (hot.size() <= MAX_PARTITIONS) {
        filters.add(new FileFilter(null, hot.stream().sorted().toList()));
      }
      filters.add(
          new FileFilter(
              Collections.min(
                      covering(newest, commit -> read.applyAsDouble(commits.get(commit)), needed))
                  - 1,
              null));
    }
    return filters;
  }

  private static <T> List<T> covering(List<T> keys, ToDoubleFunction<T> read, double needed) {
    int count = 0;
    double sum = 0;
    do {
      sum += read.applyAsDouble(keys.get(count++));
    } while (count < keys.size() && sum < needed);
    return keys.subList(0, count);
  }

  /**
   * How much of some parts the mean scan reads. One whose footer was not read is like its
   * neighbour.
   */
  private ToDoubleFunction<List<Part>> bytesRead() {
    ScanSet scans = now.scans().first(HEAT_SCANS);
    List<Pruner> pruners =
        scans.scans().stream().map(scan -> new Pruner(scan.filter(), scans)).toList();
    IdentityHashMap<Part, Double> bytes = new IdentityHashMap<>();
    double share = 1;
    for (Part part : Lists.reverse(parts)) {
      double rows = part.zones().stream().mapToDouble(FileZone::rows).sum();
      if (rows > 0) {
        share =
            IntStream.range(0, pruners.size())
                    .mapToDouble(scan -> scans.share(scan) * rowsRead(pruners.get(scan), part))
                    .sum()
                / rows;
      }
      bytes.put(part, share * part.bytes());
    }
    return some -> some.stream().mapToDouble(part -> bytes.getOrDefault(part, 0.0)).sum();
  }

  private static double rowsRead(Pruner pruner, Part part) {
    double rows = 0;
    for (FileZone file : part.zones()) {
      for (FileZone.RowGroup group : file.rowGroups()) {
        rows += pruner.keeps(file, group) ? group.rows() : 0;
      }
    }
    return rows;
  }
}
