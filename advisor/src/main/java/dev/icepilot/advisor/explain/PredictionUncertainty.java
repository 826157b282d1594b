package dev.icepilot.advisor.explain;

import dev.icepilot.advisor.collect.ReviewContext;
import dev.icepilot.advisor.forecast.ScanForecast;
import dev.icepilot.advisor.search.candidate.MissingBoundsFinder;
import dev.icepilot.advisor.simulate.TableStatistics;
import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.cost.LayoutCost;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.SkippingIndexes;
import dev.icepilot.api.message.Recommendation;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.MetricsModes;
import org.apache.iceberg.TableProperties;

/** Works out a prediction's confidence interval, the fixes for its queries, and its warnings. */
public final class PredictionUncertainty {

  /** A two-sided 90% of the normal distribution. */
  private static final double Z = 1.645;

  /** The simulation's own relative error on a sample, as a standard deviation. */
  private static final double SIMULATION_ERROR = 0.05;

  /** The part of a gain that is in doubt where the literals are guesses. */
  private static final double GUESSED = 0.5;

  private PredictionUncertainty() {}

  public static Recommendation.Interval interval(
      LayoutCost cost, LayoutCost today, double maskedShare) {
    double samplingError = cost.standardError(scan -> cost.scans().get(scan).rowsShare());
    double margin =
        Z * Math.hypot(samplingError, SIMULATION_ERROR * cost.rowsShare())
            + maskedShare * GUESSED * Math.abs(today.rowsShare() - cost.rowsShare());
    return new Recommendation.Interval(
        Math.max(0, cost.rowsShare() - margin), Math.min(1, cost.rowsShare() + margin));
  }

  static List<String> warnings(ReviewContext review, Layout advised) {
    ScanForecast forecast = review.forecast();
    TableStatistics stats = review.today().stats();
    List<String> warnings = new ArrayList<>();
    if (forecast.maskedShare() > 0) {
      warnings.add(
          "this advice is less certain: the log masks the literals of %s of the scans, so values from the table stand in for them"
              .formatted(HumanReadable.percent(forecast.maskedShare())));
    }
    if (!forecast.unread().isEmpty()) {
      warnings.add(
          "join filters from %s were ignored, since a joined table is used only if it can be read and has at most joins.max-rows rows"
              .formatted(String.join(", ", forecast.unread())));
    }
    for (SkippingIndexes.Bounds missing :
        MissingBoundsFinder.wanting(review.scans(), review.ranked(), stats)) {
      boolean added = advised.skipping().bounds().contains(missing);
      if (!added || !review.today().layout().skipping().bounds().contains(missing)) {
        warnings.add(missingBounds(missing, stats.column(missing.column().id()).metrics(), added));
      }
    }
    for (String name :
        review.settings().search().constraints().unmatched(review.scans().schema())) {
      warnings.add(name + " is pinned or forbidden, but does not fit this table's columns");
    }
    return warnings;
  }

  private static String missingBounds(
      SkippingIndexes.Bounds missing, MetricsModes.MetricsMode today, boolean added) {
    String name = missing.column().name();
    String where = today instanceof MetricsModes.Truncate ? " where its values start alike" : "";
    String property = TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX + name + "=" + missing.mode();
    String fix =
        added
            ? "the new layout mends that"
            : "to mend that for new files, set the table property " + property;
    return "no file can be skipped by %s%s, since its metrics mode is %s; %s"
        .formatted(name, where, today, fix);
  }
}
