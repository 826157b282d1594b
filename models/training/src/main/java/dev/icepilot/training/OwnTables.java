package dev.icepilot.training;

import dev.icepilot.core.layout.Layout;
import dev.icepilot.core.search.Candidate;
import dev.icepilot.core.search.CandidateSpace;
import dev.icepilot.core.search.Features;
import dev.icepilot.core.search.RankingModel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.ToDoubleFunction;

/**
 * Gathers training examples from a user's tables. It stands in for the model in their reviews,
 * which hand it each table's candidates.
 */
public final class OwnTables {
  // Against one generated example: the user's own tables are the ones that will be ranked.
  private static final double SIMULATED_WEIGHT = 5;
  private static final double MEASURED_WEIGHT = 20;

  private final List<LabelledCase.Example> examples = new ArrayList<>();
  private int measured;

  /**
   * A model for one table's review, given layouts of it with the share of rows that each was
   * measured to read
   */
  public RankingModel collecting(Map<Layout, Double> measurements) {
    return new RankingModel() {
      @Override
      public double correction(Features features) {
        return 0;
      }

      @Override
      public RankingModel fittedTo(CandidateSpace space, ToDoubleFunction<Candidate> simulation) {
        LabelledCase.label(space, simulation, new Random(0))
            .examples()
            .forEach(
                example ->
                    examples.add(
                        new LabelledCase.Example(
                            example.features(), example.share(), SIMULATED_WEIGHT)));
        // The model ranks layouts as they are before Bloom filters are added.
        measurements.forEach(
            (layout, share) ->
                space
                    .outline(layout)
                    .filter(unused -> !layout.hasBloomFilters())
                    .ifPresent(
                        candidate -> {
                          examples.add(
                              new LabelledCase.Example(
                                  space.features(candidate), share, MEASURED_WEIGHT));
                          measured++;
                        }));
        return this;
      }
    };
  }

  public List<LabelledCase.Example> examples() {
    return List.copyOf(examples);
  }

  /** How many of the examples are measurements. */
  public int measured() {
    return measured;
  }
}
