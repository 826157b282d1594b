package dev.icepilot.core.workload;

import com.google.common.collect.ImmutableMap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * How many scans filter on each column, with each kind of condition, and on each pair of columns.
 * The counts are exact, and their size depends on the schema alone.
 */
public record FilterCounts(
    long scans, Map<Integer, Long> columns, Map<Use, Long> uses, Map<Pair, Long> pairs) {
  public static final FilterCounts NONE = new FilterCounts(0, Map.of(), Map.of(), Map.of());

  /** Pairs grow with the square of the columns; past this many, the rarest are forgotten. */
  static final int MAX_PAIRS = 4096;

  private static final int MAX_PAIRED_COLUMNS = 32;

  /** A kind of condition on a column. */
  public record Use(int fieldId, ConditionKind kind) {}

  /** Two columns in one filter, the lower id first. */
  public record Pair(int first, int second) {}

  static FilterCounts of(List<Scan> scans) {
    Map<Integer, Long> columns = new HashMap<>();
    Map<Use, Long> uses = new HashMap<>();
    Map<Pair, Long> pairs = new HashMap<>();
    // Most scans are of a few kinds, and each kind is taken apart once.
    Map<List<Use>, Long> kinds = new HashMap<>();
    for (Scan scan : scans) {
      List<Use> kind = new ArrayList<>();
      scan.filter()
          .conditions()
          .forEach(condition -> kind.add(new Use(condition.fieldId(), condition.kind())));
      scan.joinColumns().forEach(id -> kind.add(new Use(id, ConditionKind.JOIN)));
      kinds.merge(kind, 1L, Long::sum);
    }
    for (Map.Entry<List<Use>, Long> kind : kinds.entrySet()) {
      long count = kind.getValue();
      List<Integer> ids = kind.getKey().stream().map(Use::fieldId).distinct().sorted().toList();
      ids.forEach(id -> columns.merge(id, count, Long::sum));
      Set.copyOf(kind.getKey()).forEach(use -> uses.merge(use, count, Long::sum));
      for (int second = 1; second < Math.min(ids.size(), MAX_PAIRED_COLUMNS); second++) {
        for (int first = 0; first < second; first++) {
          pairs.merge(new Pair(ids.get(first), ids.get(second)), count, Long::sum);
        }
      }
    }
    return new FilterCounts(scans.size(), columns, uses, commonest(pairs));
  }

  FilterCounts plus(FilterCounts other) {
    return new FilterCounts(
        scans + other.scans,
        sum(columns, other.columns),
        sum(uses, other.uses),
        commonest(sum(pairs, other.pairs)));
  }

  /** The pairs, the commonest first. */
  public List<Map.Entry<Pair, Long>> rankedPairs() {
    return ranked(pairs);
  }

  private static List<Map.Entry<Pair, Long>> ranked(Map<Pair, Long> pairs) {
    return pairs.entrySet().stream()
        .sorted(
            Map.Entry.<Pair, Long>comparingByValue()
                .reversed()
                .thenComparing(entry -> entry.getKey().first())
                .thenComparing(entry -> entry.getKey().second()))
        .toList();
  }

  private static Map<Pair, Long> commonest(Map<Pair, Long> pairs) {
    return pairs.size() <= MAX_PAIRS
        ? pairs
        : ImmutableMap.copyOf(ranked(pairs).subList(0, MAX_PAIRS));
  }

  private static <K> Map<K, Long> sum(Map<K, Long> left, Map<K, Long> right) {
    Map<K, Long> sum = new HashMap<>(left);
    right.forEach((key, count) -> sum.merge(key, count, Long::sum));
    return sum;
  }
}
