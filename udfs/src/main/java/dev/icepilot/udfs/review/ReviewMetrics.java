package dev.icepilot.udfs.review;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.icepilot.advisor.Review;
import dev.icepilot.api.cost.Payback;
import dev.icepilot.api.message.DriftEvent;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.message.RequestStatus;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;

/** Counts what reviews conclude. Like all Flink counters, these restart with their task. */
final class ReviewMetrics {
  private final Counter done;
  private final Counter failed;
  private final Counter millis;
  private final Map<DriftEvent.Kind, Counter> drifts;
  private final Counter requested;
  private final Counter rewritten;
  private final Counter unsuccessful;
  private final Counter predicted;
  private final Counter realised;

  ReviewMetrics(MetricGroup operator, Gauge<Integer> waiting) {
    MetricGroup reviews = operator.addGroup("reviews");
    reviews.gauge("waiting", waiting);
    done = reviews.counter("done");
    failed = reviews.counter("failed");
    millis = reviews.counter("millis");
    MetricGroup drift = operator.addGroup("drift");
    drifts =
        Maps.toMap(
            List.of(DriftEvent.Kind.values()),
            kind -> drift.counter(kind.name().toLowerCase(Locale.ROOT)));
    MetricGroup rewrites = operator.addGroup("rewrites");
    requested = rewrites.counter("requested");
    rewritten = rewrites.counter("done");
    unsuccessful = rewrites.counter("failed");
    MetricGroup savings = operator.addGroup("savings");
    predicted = savings.counter("predicted_bytes_per_day");
    realised = savings.counter("realised_bytes_per_day");
  }

  void reviewed(Review review, long tookMillis) {
    done.inc();
    millis.inc(tookMillis);
    review.drifts().forEach(this::drifted);
    Recommendation advice = review.recommendation();
    Payback payback = advice.payback();
    if (review.request().isPresent() && payback != null) {
      requested.inc();
      predicted.inc(Objects.requireNonNullElse(payback.savingBytesPerDay(), 0L));
    }
    RequestStatus last = advice.lastRequest();
    if (last != null && last.time().equals(advice.time())) {
      switch (last.state()) {
        case DONE -> {
          rewritten.inc();
          realised.inc(saving(advice, Objects.requireNonNullElse(last.realisedGain(), 0.0)));
        }
        case FAILED, EXPIRED -> unsuccessful.inc();
        case OPEN, WITHDRAWN -> {}
      }
    }
  }

  /** Returns how many more bytes a day today's scans would cost without the gain. */
  private static long saving(Recommendation advice, double gain) {
    Double scansPerDay = advice.payback() == null ? null : advice.payback().scansPerDay();
    return scansPerDay == null || gain <= 0 || gain >= 1
        ? 0
        : Math.round(scansPerDay * advice.current().costBytes() * gain / (1 - gain));
  }

  void drifted(DriftEvent drift) {
    requireNonNull(drifts.get(drift.kind())).inc();
  }

  void failed() {
    failed.inc();
  }
}
