package dev.icepilot.core.search;

import dev.icepilot.core.Amounts;
import dev.icepilot.core.Progress;
import dev.icepilot.core.cost.CostModel;
import dev.icepilot.core.cost.LayoutCost;
import dev.icepilot.core.cost.Objective;
import dev.icepilot.core.cost.Reads;
import dev.icepilot.core.cost.ScanSet;
import dev.icepilot.core.cost.Simulator;
import dev.icepilot.core.cost.TableFacts;
import dev.icepilot.core.layout.Layout;
import dev.icepilot.core.layout.Partitioning;
import dev.icepilot.core.sample.RankedSample;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Ranks every candidate with the model, then simulates the best few on the sample. */
public final class LayoutSearch {
  /**
   * Each part of a layout has to earn this share of the cost, which is within the sample's noise.
   */
  private static final double COMPLEXITY_CHARGE = 0.005;

  /** A layout and its simulated cost. */
  public record Scored(Layout layout, LayoutCost cost) {}

  /**
   * What a search found.
   *
   * @param best the best first, with one entry for each partitioning and order
   */
  public record Result(List<Scored> best, int ranked, int simulated) {}

  private record Trial(Candidate candidate, Scored scored) {}

  private record Cut(Candidate.Shape shape, long zones) {}

  private final SearchSettings settings;
  private final RankedSample sample;
  private final CandidateSpace space;
  private final Simulator simulator;
  private final CostModel costs;

  public LayoutSearch(
      ScanSet scans,
      RankedSample sample,
      TableFacts facts,
      SearchSettings settings,
      Optional<Partitioning> fixed) {
    this.settings = settings;
    this.sample = sample;
    space = new CandidateSpace(scans, sample, facts, settings, fixed);
    simulator = new Simulator(scans, sample, facts);
    costs = new CostModel(scans, facts, settings.charges());
  }

  public Result run(RankingModel model, Progress progress) {
    progress.report("ranking " + Amounts.count(space.candidates().size(), "layout"));
    Map<Candidate.Shape, Candidate> favourites = new LinkedHashMap<>();
    rank(model).forEach(candidate -> favourites.putIfAbsent(candidate.shape(), candidate));
    Stream<Candidate> buildable =
        Arrays.stream(Rewriter.values())
            .flatMap(
                engine ->
                    favourites.values().stream()
                        .filter(candidate -> engine.builds(candidate.shape().kind()))
                        .limit(1));
    List<Candidate> shortlist =
        Stream.concat(favourites.values().stream().limit(settings.shortlist()), buildable)
            .distinct()
            .toList();

    List<Trial> trials = new ArrayList<>();
    for (Candidate candidate : shortlist) {
      progress.report("simulating layout " + (trials.size() + 1) + " of " + shortlist.size());
      trials.add(trial(candidate));
    }
    Comparator<Trial> byMerit =
        Comparator.<Trial>comparingDouble(
                trial -> charged(trial.candidate, settings.objective().of(trial.scored.cost)))
            .thenComparingDouble(trial -> trial.scored.cost.bytes());
    trials.sort(byMerit);

    // The winner's rows are already sorted, so trying its other sizes costs little.
    Trial winner = trials.get(0);
    List<Trial> resized =
        space.candidates().stream()
            .filter(
                candidate ->
                    candidate.shape().equals(winner.candidate.shape())
                        && !candidate.equals(winner.candidate))
            .map(this::trial)
            .toList();
    trials.set(0, Stream.concat(Stream.of(winner), resized.stream()).min(byMerit).orElseThrow());
    return new Result(
        trials.stream().map(Trial::scored).toList(),
        space.candidates().size(),
        trials.size() + resized.size());
  }

  public Scored simulate(Layout layout) {
    return new Scored(layout, costs.costOf(simulator.simulate(layout)));
  }

  private Trial trial(Candidate candidate) {
    return new Trial(candidate, simulate(candidate.toLayout(sample)));
  }

  private List<Candidate> rank(RankingModel model) {
    Map<Cut, Double> rowShares = new HashMap<>();
    Map<Cut, Double> fileShares = new HashMap<>();
    ToDoubleFunction<Reads> price = costs.meanPrice();
    long rows = space.tableRows();
    record Ranked(Candidate candidate, double objective, double bytes) {}
    List<Ranked> ranked = new ArrayList<>();
    for (Candidate candidate : space.candidates()) {
      Candidate.Shape shape = candidate.shape();
      long groups = candidate.rowGroups(rows);
      long files = shape.split().files(rows, candidate.sizes());
      double share =
          rowShares.computeIfAbsent(
              new Cut(shape, groups),
              cut -> {
                Features features = space.features(candidate);
                return features.corrected(model.correction(features));
              });
      double opened =
          Math.max(
              share,
              fileShares.computeIfAbsent(
                  new Cut(shape, files), cut -> space.estimate(shape, files)));
      double bytes =
          price.applyAsDouble(
              new Reads(
                  share * rows, share * rows, share * groups, opened * files, opened * groups));
      ranked.add(
          new Ranked(
              candidate,
              charged(candidate, settings.objective() == Objective.ROWS ? share : bytes),
              bytes));
    }
    ranked.sort(Comparator.comparingDouble(Ranked::objective).thenComparingDouble(Ranked::bytes));
    return ranked.stream().map(Ranked::candidate).toList();
  }

  private static double charged(Candidate candidate, double cost) {
    return cost * (1 + COMPLEXITY_CHARGE * candidate.shape().complexity());
  }
}
