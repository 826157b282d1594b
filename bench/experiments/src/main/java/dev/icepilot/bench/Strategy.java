package dev.icepilot.bench;

import java.util.Random;
import java.util.function.BiConsumer;

/**
 * The searches that PTO compares itself with. Each spends a budget of labels, and picks the best
 * that it saw.
 */
enum Strategy {
  GENETIC(GeneticSearch::run),
  TPE(ParzenSearch::run),
  HIERARCHICAL(ClusterSearch::run),
  SURROGATE_TPE(ParzenSearch::runWithSurrogate),
  RANDOM((labels, random) -> labels.explore(labels.left(), random));

  @SuppressWarnings("ImmutableEnumChecker") // None of them has state.
  private final BiConsumer<Labels, Random> search;

  Strategy(BiConsumer<Labels, Random> search) {
    this.search = search;
  }

  void spend(Labels labels, Random random) {
    search.accept(labels, random);
  }
}
