package dev.icepilot.core.decide;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Suppliers;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import dev.icepilot.core.Amounts;
import dev.icepilot.core.cost.Nearness;
import dev.icepilot.core.layout.Layout;
import dev.icepilot.core.workload.Scan;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.iceberg.Schema;

/**
 * Warns of the keys whose rows a rewrite would part. The cost of scans does not show that: a query
 * that groups or joins by one reads no more, and takes longer over it.
 */
final class Scattering {
  private static final int KEYS_EXAMINED = 16;
  private static final int QUERIES_NAMED = 3;
  private static final double MIN_LOSS = 0.5;

  private Scattering() {}

  static List<String> warnings(Appraisal now, Layout advised) {
    List<Scan> scans = now.expected().scans();
    Schema schema = now.scans().schema();
    long rows = now.today().facts().rows();
    Nearness today = Nearness.today(now.ranked(), advised.sizes().rowGroupRows(), rows);
    Supplier<Nearness> after =
        Suppliers.memoize(() -> Nearness.under(advised, now.ranked(), schema, rows));
    List<String> warnings = new ArrayList<>();
    for (Map.Entry<List<Integer>, Collection<Scan>> use : commonest(now, scans)) {
      List<Integer> key = use.getKey();
      Collection<Scan> alike = use.getValue();
      double nearness = today.of(key);
      if (nearness >= MIN_LOSS && nearness - after.get().of(key) >= MIN_LOSS) {
        warnings.add(
            "the new layout parts the rows with the same "
                + key.stream().map(schema::findColumnName).collect(joining(" and "))
                + ", which lie together today; grouping or joining by that may take more CPU, in "
                + Amounts.percent(weight(alike) / weight(scans))
                + " of the scans, such as "
                + alike.stream()
                    .map(Scan::queryId)
                    .distinct()
                    .limit(QUERIES_NAMED)
                    .collect(joining(", ")));
      }
    }
    return warnings;
  }

  /** The keys that the sample has, each with its scans. */
  private static List<Map.Entry<List<Integer>, Collection<Scan>>> commonest(
      Appraisal now, List<Scan> scans) {
    ListMultimap<List<Integer>, Scan> uses =
        MultimapBuilder.linkedHashKeys().arrayListValues().build();
    scans.forEach(scan -> scan.keys().forEach(key -> uses.put(key, scan)));
    return uses.asMap().entrySet().stream()
        .filter(use -> use.getKey().stream().allMatch(now.ranked()::has))
        .sorted(Comparator.comparingDouble(use -> -weight(use.getValue())))
        .limit(KEYS_EXAMINED)
        .toList();
  }

  private static double weight(Collection<Scan> scans) {
    return scans.stream().mapToDouble(Scan::weight).sum();
  }
}
