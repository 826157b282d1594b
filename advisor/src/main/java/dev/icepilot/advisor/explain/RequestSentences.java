package dev.icepilot.advisor.explain;

import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.cost.QueryTimeChange;
import dev.icepilot.api.message.CompactionResult;
import org.jspecify.annotations.Nullable;

/** Describes a rewrite request's state in words. */
public final class RequestSentences {
  public static final String OPEN = "no result has come yet";
  public static final String WITHDRAWN = "it is no longer wanted";
  public static final String EXPIRED = "no result came within compact.max-age";

  private RequestSentences() {}

  public static String notDone(CompactionResult result) {
    return result.status().label() + ": " + result.reason();
  }

  public static String done(@Nullable Double realisedGain, double predictedGain) {
    return realisedGain == null
        ? "its gain cannot be measured, since the snapshot before it has expired"
        : "it gained %s, where %s was predicted"
            .formatted(HumanReadable.percent(realisedGain), HumanReadable.percent(predictedGain));
  }

  public static String logged(QueryTimeChange change) {
    return "%s since then took %s %s time than before, give or take %s"
        .formatted(
            HumanReadable.count(change.scansAfter(), "logged scan"),
            HumanReadable.percent(Math.abs(change.gain())),
            change.gain() < 0 ? "more" : "less",
            HumanReadable.percent(change.margin()));
  }
}
