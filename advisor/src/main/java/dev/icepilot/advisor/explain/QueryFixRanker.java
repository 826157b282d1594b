package dev.icepilot.advisor.explain;

import static java.util.Objects.requireNonNull;

import dev.icepilot.advisor.collect.ReviewContext;
import dev.icepilot.advisor.prune.PreparedScans;
import dev.icepilot.advisor.prune.SelectivityEstimator;
import dev.icepilot.api.message.Recommendation.QueryFix;
import dev.icepilot.api.scan.Scan;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Ranks the conditions that skip nothing by what a fix would save. */
final class QueryFixRanker {
  private static final int SHOWN = 10;

  private QueryFixRanker() {}

  /**
   * A fix saves at most the cost of the rows that its condition rules out, once the table is
   * ordered for it. Where no rewritten condition says how many those are, it may be all.
   */
  static List<QueryFix> rank(ReviewContext review) {
    PreparedScans scans = review.scans();
    List<Scan> logged = review.expected().scans();
    SelectivityEstimator selectivity = new SelectivityEstimator(review.ranked(), scans.schema());
    Map<String, QueryFix> fixes = new LinkedHashMap<>();
    for (int i = 0; i < logged.size(); i++) {
      Scan scan = logged.get(i);
      double cost =
          scans.share(i)
              * review.current().scans().get(i).bytes()
              / Math.max(1, review.current().bytes());
      for (Scan.Unpushed note : scan.unpushed(scans.schema(), scans.reader())) {
        boolean estimated =
            !note.rewritten().fieldIds().isEmpty() && review.ranked().has(note.fieldId());
        double ruledOut =
            estimated ? 1 - selectivity.of(note.rewritten()) : note.reason().isFixable() ? 1 : 0;
        QueryFix fix =
            new QueryFix(
                scan.queryId(),
                note.condition(),
                scans.share(i),
                note.reason(),
                note.reason().words(),
                note.rewrite(scans.schema(), false),
                cost * ruledOut);
        fixes.merge(note.condition(), fix, QueryFixRanker::sum);
      }
    }
    return fixes.values().stream()
        .sorted(
            Comparator.comparingDouble(QueryFixRanker::saving)
                .thenComparingDouble(QueryFix::scansShare)
                .reversed())
        .limit(SHOWN)
        .toList();
  }

  private static QueryFix sum(QueryFix first, QueryFix other) {
    return new QueryFix(
        first.queryId(),
        first.condition(),
        Math.min(1, first.scansShare() + other.scansShare()),
        first.reasonCode(),
        first.reason(),
        first.rewrite(),
        Math.min(1, saving(first) + saving(other)));
  }

  private static double saving(QueryFix fix) {
    return requireNonNull(fix.maxSaving());
  }
}
