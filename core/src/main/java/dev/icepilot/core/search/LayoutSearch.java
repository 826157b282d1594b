package dev.icepilot.core.search;

import static java.util.Objects.requireNonNull;

import dev.icepilot.core.Amounts;
import dev.icepilot.core.Progress;
import dev.icepilot.core.cost.LayoutCost;
import dev.icepilot.core.cost.ScanSet;
import dev.icepilot.core.cost.TableFacts;
import dev.icepilot.core.layout.Layout;
import dev.icepilot.core.layout.Partitioning;
import dev.icepilot.core.layout.Sizes;
import dev.icepilot.core.sample.RankedSample;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Ranks every candidate with the model and simulates the best few, learns the orders that follow
 * from the workload, and settles the sizes and statistics of those that lead.
 */
public final class LayoutSearch {
  private static final int FINALISTS = 2;

  /**
   * What a search found.
   *
   * @param best the best first, with one entry for each partitioning and order, and another if only
   *     that can be built by Trino; empty if the constraints allow none
   * @param tooSmall whether the table can gain only from bin-packing
   * @param capped whether some layout was left out for slowing a scan too much
   */
  public record Result(
      List<Scored> best, int ranked, int simulated, boolean tooSmall, boolean capped) {
    public static final Result NOTHING = new Result(List.of(), 0, 0, false, false);

    public Result without(Predicate<Layout> barred) {
      return new Result(
          best.stream().filter(scored -> !barred.test(scored.layout())).toList(),
          ranked,
          simulated,
          tooSmall,
          capped);
    }
  }

  private final ScanSet scans;
  private final RankedSample sample;
  private final TableFacts facts;
  private final SearchSettings settings;
  private final Optional<Partitioning> fixed;
  private final Locality locality;
  private final CandidateSpace space;

  private final SkippingChoice skipping;
  private final Trials trials;

  /**
   * @param today the cost of the table as it lies, against which scans must not slow too much
   */
  public LayoutSearch(
      ScanSet filtered,
      RankedSample sample,
      TableFacts facts,
      SearchSettings settings,
      Optional<Partitioning> fixed,
      LayoutCost today) {
    this.sample = sample;
    this.facts = facts;
    this.settings = settings;
    this.fixed = fixed;
    locality = new Locality(sample);
    scans = KeyColumns.withUnfiltered(filtered, sample, locality, settings);
    space = new CandidateSpace(scans, sample, facts, settings, fixed, locality);

    trials = new Trials(scans, sample, facts, settings, today);
    skipping =
        new SkippingChoice(
            new BloomPlan(scans, sample, facts, settings),
            FileBounds.wanting(scans, sample, facts).stream()
                .filter(
                    kept ->
                        settings.allows(Family.METRICS)
                            && settings.constraints().allows(kept.column()))
                .toList(),
            locality,
            trials);
  }

  public CandidateSpace space() {
    return space;
  }

  public Result run(RankingModel model, Progress progress) {
    if (fixed.equals(settings.constraints().pinnedPartitioning(scans.schema()))
        && fixed
            .filter(
                pinned ->
                    space.generator().split(pinned).shares().size() > settings.maxPartitions()
                        || !pinned.fields().stream().allMatch(settings.constraints()::allows))
            .isPresent()) {
      return Result.NOTHING;
    }
    List<Scored> found = enumerated(model, progress);
    List<Scored> all = new ArrayList<>(HeldOut.repicked(found, settings.objective()));
    progress.report("learning orders from the workload");
    all.addAll(
        new LearnedOrders(scans, sample, facts, settings, space, skipping, trials)
            .learn(found.stream().findFirst().map(Scored::layout), fixed));
    all.sort(trials.byMerit());
    Map<List<Object>, Scored> best = new LinkedHashMap<>();
    all.stream()
        .filter(trials::isWithinCap)
        .forEach(
            scored ->
                best.putIfAbsent(
                    List.of(
                        scored.layout().partitioning(),
                        scored.layout().order(),
                        Rewriter.TRINO.builds(scored.layout())),
                    scored));
    return new Result(
        List.copyOf(best.values()),
        space.candidates().size(),
        trials.count(),
        space.generator().isTooSmall(),
        !all.stream().allMatch(trials::isWithinCap));
  }

  /** The finalists among the space's candidates, simulated, with the best first. */
  private List<Scored> enumerated(RankingModel model, Progress progress) {
    progress.report("ranking " + Amounts.count(space.candidates().size(), "layout"));
    RankingModel fitted =
        model.fittedTo(
            space, candidate -> trials.roughly(candidate.toLayout(sample)).cost().rowsShare());
    Map<Layout, Candidate> shortlist = shortlist(fitted);
    List<Scored> rough = new ArrayList<>();
    for (Layout layout : shortlist.keySet()) {
      progress.report("simulating layout " + (rough.size() + 1) + " of " + shortlist.size());
      rough.add(trials.roughly(layout));
    }
    rough.sort(trials.byMerit());
    if (fixed.isEmpty() && !rough.isEmpty()) {
      Layout leader = rough.get(0).layout();
      new PartitionWidths(
              space,
              sample,
              new Ranking(space, trials.costs(), settings.objective()),
              skipping,
              trials)
          .improve(leader, fitted)
          .ifPresent(
              candidate -> {
                Layout layout =
                    skipping.dressed(candidate.toLayout(sample), leader.hasBloomFilters());
                shortlist.put(layout, candidate);
                rough.add(0, trials.roughly(layout));
              });
    }
    List<Scored> found =
        new ArrayList<>(
            Stream.concat(
                    rough.stream().limit(FINALISTS),
                    Arrays.stream(Rewriter.values())
                        .flatMap(
                            engine ->
                                rough.stream()
                                    .filter(scored -> engine.builds(scored.layout()))
                                    .limit(1)))
                .map(Scored::layout)
                .distinct()
                .map(trials::simulate)
                .sorted(trials.byMerit())
                .toList());
    if (!found.isEmpty()) {
      found.set(0, resized(found.get(0), requireNonNull(shortlist.get(found.get(0).layout()))));
    }
    return found;
  }

  /** Simulates what an earlier search found, in place of searching. */
  public Result again(List<Layout> layouts, int ranked) {
    List<Scored> all = layouts.stream().map(trials::simulate).sorted(trials.byMerit()).toList();
    return new Result(
        all.stream().filter(trials::isWithinCap).toList(),
        ranked,
        all.size(),
        space.generator().isTooSmall(),
        !all.stream().allMatch(trials::isWithinCap));
  }

  /** A layout's cost, unless it slows a scan by more than the user allows. */
  public Optional<Scored> simulate(Layout layout) {
    return Optional.of(trials.simulate(layout)).filter(trials::isWithinCap);
  }

  /** The favourites without Bloom filters, and those for what filters would leave of the scans. */
  private Map<Layout, Candidate> shortlist(RankingModel model) {
    List<Candidate> plain =
        new Ranking(space, trials.costs(), settings.objective())
            .favourites(space.candidates(), model);
    BloomPlan blooms = skipping.blooms();
    List<Candidate> filtered =
        space.candidates().stream()
            .map(Candidate::sizes)
            .filter(sizes -> !blooms.at(sizes).blooms().isEmpty())
            .min(Comparator.comparingLong(Sizes::rowGroupRows))
            .map(
                sizes ->
                    new Ranking(
                            new CandidateSpace(
                                blooms.remaining(sizes), sample, facts, settings, fixed, locality),
                            trials.costs(),
                            settings.objective())
                        .favourites(space.candidates(), model))
            .orElse(List.of());
    int withFilters = Math.min(filtered.size(), settings.shortlist() / 2);
    Map<Layout, Candidate> shortlist = new LinkedHashMap<>();
    plain.stream()
        .limit(settings.shortlist() - (long) withFilters)
        .forEach(
            candidate ->
                shortlist.put(skipping.dressed(candidate.toLayout(sample), false), candidate));
    filtered.stream()
        .limit(withFilters)
        .forEach(
            candidate ->
                shortlist.put(skipping.dressed(candidate.toLayout(sample), true), candidate));
    // For exporting, and because leaving rows as they arrived is least likely to slow a scan.
    for (Rewriter engine : List.of(Rewriter.SPARK, Rewriter.TRINO)) {
      plain.stream()
          .filter(candidate -> engine.builds(candidate.shape().kind()))
          .findFirst()
          .ifPresent(candidate -> shortlist.put(candidate.toLayout(sample), candidate));
    }
    plain.stream()
        .filter(
            candidate ->
                settings.constraints().maxSlowdown() > 0
                    && candidate.shape().complexity()
                        == fixed.map(given -> given.fields().size()).orElse(0))
        .findFirst()
        .ifPresent(
            candidate ->
                shortlist.put(skipping.dressed(candidate.toLayout(sample), true), candidate));
    return shortlist;
  }

  /** The rows are sorted already, so trying the other sizes costs little. */
  private Scored resized(Scored leader, Candidate outline) {
    boolean filters = leader.layout().hasBloomFilters();

    Layout best =
        trials.bestOf(
            space.generator().sizes(outline.shape().split(), fixed.isPresent()).stream()
                .map(
                    sizes ->
                        trials.roughly(skipping.dressed(leader.layout().with(sizes), filters))));
    return trials.simulate(
        trials.bestOf(
            Stream.of(
                    leader.layout(),
                    skipping.stripped(best),
                    skipping.stripped(skipping.dressed(best, true)))
                .map(trials::simulate)));
  }
}
