package dev.icepilot.bench;

import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Clusters the candidates, labels each cluster's medoid, and goes on inside the best. The first
 * level is k-medoids. Deeper ones start from one pass that opens a cluster for each point beyond a
 * radius, as BIRCH builds its leaves.
 */
final class ClusterSearch {
  private static final int ROUNDS = 2;
  private static final int MEDOID_SAMPLE = 40;

  private ClusterSearch() {}

  static void run(Labels labels, Random random) {
    int count = Math.max(2, labels.left() / 3);
    List<Point> region = List.of();
    while (labels.left() > 0) {
      boolean top = region.isEmpty();
      region = Labels.draw(top ? labels.unlabelled() : region, Integer.MAX_VALUE, random);
      int wanted = Math.min(Math.min(count, labels.left()), region.size());
      List<Point> medoids = top ? region.subList(0, wanted) : leaders(region, wanted);
      for (int round = 0; round < ROUNDS; round++) {
        medoids = assign(region, medoids).values().stream().map(ClusterSearch::medoid).toList();
      }
      medoids.forEach(labels::label);
      Point best = Collections.min(medoids, Comparator.comparingDouble(labels::label));
      region =
          assign(region, medoids).getOrDefault(best, List.of()).stream()
              .filter(Set.copyOf(labels.unlabelled())::contains)
              .toList();
    }
  }

  /** The radius grows until the leaders are few enough. */
  private static List<Point> leaders(List<Point> points, int most) {
    for (int step = 0; ; step++) {
      double radius = step / 20.0;
      List<Point> leaders = new ArrayList<>();
      for (int i = 0; i < points.size() && leaders.size() <= most; i++) {
        Point point = points.get(i);
        if (leaders.stream().allMatch(leader -> leader.distance(point) > radius)) {
          leaders.add(point);
        }
      }
      if (leaders.size() <= most) {
        return leaders;
      }
    }
  }

  private static Map<Point, List<Point>> assign(List<Point> points, List<Point> medoids) {
    return points.stream()
        .collect(
            Collectors.groupingBy(
                point -> Collections.min(medoids, Comparator.comparingDouble(point::distance)),
                LinkedHashMap::new,
                Collectors.toList()));
  }

  private static Point medoid(List<Point> cluster) {
    List<Point> some = cluster.subList(0, Math.min(MEDOID_SAMPLE, cluster.size()));
    Map<Point, Double> spread =
        Maps.toMap(some, point -> some.stream().mapToDouble(point::distance).sum());
    return Collections.min(spread.entrySet(), Map.Entry.comparingByValue()).getKey();
  }
}
