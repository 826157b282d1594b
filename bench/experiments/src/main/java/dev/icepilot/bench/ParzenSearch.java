package dev.icepilot.bench;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.ToDoubleFunction;

/** A tree-structured Parzen estimator: tries what is commonest among the good against the bad. */
final class ParzenSearch {
  private static final double GOOD = 0.25;
  private static final int PROPOSALS = 100;

  /** How many trials a forest scores for each one that is simulated. */
  private static final int FREE_TRIALS = 8;

  private ParzenSearch() {}

  static void run(Labels labels, Random random) {
    labels.explore(Math.max(2, labels.left() / 3), random);
    while (labels.left() > 0) {
      labels.label(next(labels.ranked(), labels.unlabelled(), random));
    }
  }

  static void runWithSurrogate(Labels labels, Random random) {
    labels.explore(Math.max(2, labels.left() / 3), random);
    while (labels.left() > 0) {
      List<Point> open = new ArrayList<>(labels.unlabelled());
      Map<Point, Double> scores = new LinkedHashMap<>(Maps.toMap(labels.ranked(), labels::label));
      Map<Point, Double> guesses = Forest.predict(scores, open, random.nextInt(Integer.MAX_VALUE));
      Comparator<Point> byScore =
          Comparator.comparingDouble(point -> requireNonNull(scores.get(point)));
      List<Point> tried = new ArrayList<>();
      while (tried.size() < FREE_TRIALS && !open.isEmpty()) {
        Point point = next(scores.keySet().stream().sorted(byScore).toList(), open, random);
        scores.put(point, requireNonNull(guesses.get(point)));
        open.remove(point);
        tried.add(point);
      }
      labels.label(Collections.min(tried, byScore));
    }
  }

  private static Point next(List<Point> ranked, List<Point> open, Random random) {
    int split = (int) Math.ceil(GOOD * ranked.size());
    ToDoubleFunction<Point> good = logDensity(ranked.subList(0, split));
    ToDoubleFunction<Point> bad = logDensity(ranked.subList(split, ranked.size()));
    return Collections.max(
        Labels.draw(open, PROPOSALS, random),
        Comparator.comparingDouble(point -> good.applyAsDouble(point) - bad.applyAsDouble(point)));
  }

  private static ToDoubleFunction<Point> logDensity(List<Point> points) {
    Multiset<String> traits = HashMultiset.create();
    points.forEach(point -> traits.addAll(point.traits()));
    return point ->
        point.traits().stream()
            .mapToDouble(trait -> Math.log((traits.count(trait) + 0.25) / (points.size() + 1)))
            .average()
            .orElseThrow();
  }
}
