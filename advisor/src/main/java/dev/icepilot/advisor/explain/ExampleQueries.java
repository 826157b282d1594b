package dev.icepilot.advisor.explain;

import dev.icepilot.advisor.cost.ScanSlowdowns;
import dev.icepilot.advisor.prune.PreparedScans;
import dev.icepilot.api.cost.LayoutCost;
import dev.icepilot.api.cost.Objective;
import dev.icepilot.api.filter.FilterFormatter;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.scan.Scan;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.IntToDoubleFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Picks the queries that gain or lose most by a change from one layout to another. */
public record ExampleQueries(
    PreparedScans scans, LayoutCost before, LayoutCost after, Objective objective) {
  private static final int GROUPS = 5;
  private static final double NOTABLE_SAVING = 0.05;
  private static final int SLOWER_SHOWN = 10;
  private static final double SLOWER = 1.1;

  /** The groups that save most; where none saves anything, those that cost most. */
  public List<Recommendation.QueryGroup> explaining() {
    boolean skipsMore = after.rowsShare() < (1 - NOTABLE_SAVING) * before.rowsShare();
    boolean anySaves = objective.of(after) < objective.of(before);
    Predicate<List<Integer>> notable =
        group -> (!anySaves || saves(group)) && (!skipsMore || total(group, this::skipped) > 0);
    return top(notable, anySaves ? this::saving : this::cost, GROUPS);
  }

  /** The groups that save most by skipping more rows, whatever the others lose. */
  public List<Recommendation.QueryGroup> gaining() {
    return top(group -> saves(group) && total(group, this::skipped) > 0, this::saving, GROUPS);
  }

  public List<Recommendation.QueryGroup> costliest(int count) {
    return top(group -> true, this::cost, count);
  }

  public double slowerShare() {
    IntStream slower = new ScanSlowdowns(before, objective).beyond(after, SLOWER);
    return Math.min(1, slower.mapToDouble(scan -> after.scans().get(scan).weight()).sum());
  }

  /** The scans that get slower, grouped by the pattern of their filters, the worst first. */
  public List<Recommendation.SlowerQuery> slower() {
    ScanSlowdowns slowdowns = new ScanSlowdowns(before, objective);
    Set<Integer> slowed = slowdowns.beyond(after, SLOWER).boxed().collect(Collectors.toSet());
    List<Recommendation.SlowerQuery> slower = new ArrayList<>();
    for (List<Integer> alike : scans.groups()) {
      List<Integer> group = alike.stream().filter(slowed::contains).toList();
      if (!group.isEmpty()) {
        int worst =
            Collections.max(
                group, Comparator.comparingDouble(scan -> slowdowns.factor(after, scan)));
        Scan scan = scans.scans().get(worst);
        slower.add(
            new Recommendation.SlowerQuery(
                scan.queryId(),
                FilterFormatter.brief(scan.filter(), scans.schema()),
                slowdowns.factor(after, worst),
                before.scans().get(worst).rowsShare(),
                after.scans().get(worst).rowsShare(),
                describe(group)));
      }
    }
    slower.sort(Comparator.comparingDouble(query -> -query.factor()));
    return List.copyOf(slower.subList(0, Math.min(SLOWER_SHOWN, slower.size())));
  }

  private double cost(int scan) {
    return objective.of(before.scans().get(scan));
  }

  private double saving(int scan) {
    return cost(scan) - objective.of(after.scans().get(scan));
  }

  /** Positive if the scan reads notably fewer rows. */
  private double skipped(int scan) {
    double share = before.scans().get(scan).rowsShare();
    return share - after.scans().get(scan).rowsShare() - NOTABLE_SAVING * share;
  }

  private boolean saves(List<Integer> group) {
    return total(group, this::saving) > NOTABLE_SAVING * total(group, this::cost);
  }

  private List<Recommendation.QueryGroup> top(
      Predicate<List<Integer>> wanted, IntToDoubleFunction measure, int count) {
    return scans.groups().stream()
        .filter(wanted)
        .sorted(Comparator.comparingDouble(group -> -total(group, measure)))
        .limit(count)
        .map(this::describe)
        .toList();
  }

  private Recommendation.QueryGroup describe(List<Integer> group) {
    Scan example = scans.scans().get(group.get(0));
    double share = total(group, scan -> 1);
    return new Recommendation.QueryGroup(
        example.queryId(),
        FilterFormatter.brief(example.filter(), scans.schema()),
        Math.min(1, share),
        total(group, scan -> before.scans().get(scan).rowsShare()) / share,
        total(group, scan -> after.scans().get(scan).rowsShare()) / share,
        FilterFormatter.withoutLiterals(example.filter(), scans.schema()),
        total(group, before::secondsOf) / share,
        total(group, after::secondsOf) / share);
  }

  private double total(List<Integer> group, IntToDoubleFunction value) {
    return group.stream().mapToDouble(scan -> scans.share(scan) * value.applyAsDouble(scan)).sum();
  }
}
