package dev.icepilot.advisor.explain;

import static java.util.stream.Collectors.joining;

import dev.icepilot.advisor.collect.ReviewContext;
import dev.icepilot.advisor.simulate.KeyLocality;
import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.scan.Scan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;

/**
 * Warns of the keys whose rows a rewrite would separate. A query that groups or joins by such a key
 * reads no more, but takes longer.
 */
public final class JoinKeyLocalityWarnings {
  private static final int QUERIES_NAMED = 3;
  private static final double MIN_LOSS = 0.5;

  private JoinKeyLocalityWarnings() {}

  public static List<String> warnings(ReviewContext context, Layout advised) {
    List<Scan> scans = context.expected().scans();
    Schema schema = context.scans().schema();
    long rows = context.today().stats().rows();
    List<String> warnings = new ArrayList<>();
    for (Map.Entry<List<Integer>, Double> loss :
        new KeyLocality(scans, context.ranked(), rows).losses(advised, schema).entrySet()) {
      List<Integer> key = loss.getKey();
      List<Scan> alike = scans.stream().filter(scan -> scan.keys().contains(key)).toList();
      if (loss.getValue() >= MIN_LOSS) {
        Stream<String> queries = alike.stream().map(Scan::queryId).distinct().limit(QUERIES_NAMED);
        warnings.add(
            "rows with the same %s are stored together today and would not be, so joins and GROUP BY on it may get slower; that concerns %s of the scans, such as %s"
                .formatted(
                    key.stream().map(schema::findColumnName).collect(joining(" and ")),
                    HumanReadable.percent(weight(alike) / weight(scans)),
                    queries.collect(joining(", "))));
      }
    }
    return warnings;
  }

  private static double weight(List<Scan> scans) {
    return scans.stream().mapToDouble(Scan::weight).sum();
  }
}
