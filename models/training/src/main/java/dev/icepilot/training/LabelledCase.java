package dev.icepilot.training;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.icepilot.core.cost.CostModel;
import dev.icepilot.core.cost.Objective;
import dev.icepilot.core.cost.QueryEngine;
import dev.icepilot.core.cost.ScanSet;
import dev.icepilot.core.cost.Simulator;
import dev.icepilot.core.sample.RankedSample;
import dev.icepilot.core.search.Candidate;
import dev.icepilot.core.search.CandidateSpace;
import dev.icepilot.core.search.Feature;
import dev.icepilot.core.search.Features;
import dev.icepilot.core.search.Rewriter;
import dev.icepilot.core.search.SearchSettings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;

/** One generated table and workload, with some of its candidates simulated. */
record LabelledCase(List<Example> examples) {
  private static final int FAVOURITES = 40;
  private static final int OTHERS = 20;

  /** A candidate's features, and the share of rows that its simulation read. */
  record Example(Features features, double share) {}

  /**
   * Labels the candidates that the estimate likes best, where ranking matters, and a few others.
   */
  static LabelledCase generate(long seed) {
    Random random = new Random(seed);
    GeneratedTable table = GeneratedTable.generate(random);
    RankedSample sample = new RankedSample(table.sample());
    ScanSet scans =
        new ScanSet(
            GeneratedWorkload.generate(table, sample, random), table.schema(), QueryEngine.SPARK);
    long rowGroupRows =
        Math.round(table.facts().rows() / GeneratedTable.logUniform(random, 8, 1000));
    CostModel.Charges free = new CostModel.Charges(0, 0);
    SearchSettings settings =
        new SearchSettings(
            Objective.ROWS,
            Rewriter.FLINK,
            List.of(512L << 20),
            List.of(),
            rowGroupRows,
            true,
            1000,
            FAVOURITES,
            free);
    CandidateSpace space =
        new CandidateSpace(scans, sample, table.facts(), settings, Optional.empty());

    Map<Candidate, Features> features = Maps.toMap(space.candidates(), space::features);
    List<Candidate> candidates = new ArrayList<>(space.candidates());
    candidates.sort(
        Comparator.comparingDouble(
            candidate -> requireNonNull(features.get(candidate)).get(Feature.LOG_ESTIMATE)));
    Collections.shuffle(
        candidates.subList(Math.min(FAVOURITES, candidates.size()), candidates.size()), random);

    Simulator simulator = new Simulator(scans, sample, table.facts());
    CostModel costs = new CostModel(scans, table.facts(), free);
    return new LabelledCase(
        candidates.stream()
            .limit(FAVOURITES + OTHERS)
            .map(
                candidate ->
                    new Example(
                        requireNonNull(features.get(candidate)),
                        costs.costOf(simulator.simulate(candidate.toLayout(sample))).rowsShare()))
            .toList());
  }
}
