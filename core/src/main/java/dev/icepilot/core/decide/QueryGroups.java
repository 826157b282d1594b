package dev.icepilot.core.decide;

import dev.icepilot.core.cost.LayoutCost;
import dev.icepilot.core.cost.Objective;
import dev.icepilot.core.cost.ScanSet;
import dev.icepilot.core.message.Recommendation;
import dev.icepilot.core.workload.Filter;
import dev.icepilot.core.workload.FilterCounts;
import dev.icepilot.core.workload.FilterText;
import dev.icepilot.core.workload.Scan;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Picks the queries that explain a recommendation. */
final class QueryGroups {
  private static final int GROUPS = 5;

  private static final double NOTABLE_SAVING = 0.05;

  private QueryGroups() {}

  /** The groups that save most; where none saves anything, those that cost most. */
  static List<Recommendation.QueryGroup> explaining(
      ScanSet scans, LayoutCost before, LayoutCost after, Objective objective) {
    Map<Set<FilterCounts.Use>, List<Integer>> groups =
        IntStream.range(0, scans.scans().size())
            .boxed()
            .collect(
                Collectors.groupingBy(
                    scan -> uses(scans.scans().get(scan).filter()),
                    LinkedHashMap::new,
                    Collectors.toList()));
    IntToDoubleFunction cost = scan -> objective.of(before.scans().get(scan));
    IntToDoubleFunction saving =
        scan -> cost.applyAsDouble(scan) - objective.of(after.scans().get(scan));
    IntToDoubleFunction skipped =
        scan ->
            before.scans().get(scan).rowsShare()
                - after.scans().get(scan).rowsShare()
                - NOTABLE_SAVING * before.scans().get(scan).rowsShare();
    boolean skipsMore = after.rowsShare() < (1 - NOTABLE_SAVING) * before.rowsShare();
    boolean anySaves = objective.of(after) < objective.of(before);
    IntToDoubleFunction measure = anySaves ? saving : cost;
    return groups.values().stream()
        .filter(
            group ->
                !anySaves
                    || total(scans, group, saving) > NOTABLE_SAVING * total(scans, group, cost))
        .filter(group -> !skipsMore || total(scans, group, skipped) > 0)
        .sorted(Comparator.comparingDouble(group -> -total(scans, group, measure)))
        .limit(GROUPS)
        .map(group -> describe(scans, group, before, after))
        .toList();
  }

  private static Recommendation.QueryGroup describe(
      ScanSet scans, List<Integer> group, LayoutCost before, LayoutCost after) {
    Scan example = scans.scans().get(group.get(0));
    double share = total(scans, group, scan -> 1);
    return new Recommendation.QueryGroup(
        example.queryId(),
        FilterText.brief(example.filter(), scans.schema()),
        Math.min(1, share),
        total(scans, group, scan -> before.scans().get(scan).rowsShare()) / share,
        total(scans, group, scan -> after.scans().get(scan).rowsShare()) / share);
  }

  private static Set<FilterCounts.Use> uses(Filter filter) {
    return filter.conditions().stream()
        .map(condition -> new FilterCounts.Use(condition.fieldId(), condition.kind()))
        .collect(Collectors.toSet());
  }

  private static double total(ScanSet scans, List<Integer> group, IntToDoubleFunction value) {
    return group.stream().mapToDouble(scan -> scans.share(scan) * value.applyAsDouble(scan)).sum();
  }
}
