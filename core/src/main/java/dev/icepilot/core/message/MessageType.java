package dev.icepilot.core.message;

import java.util.Locale;

/** The values of a message's {@code type} field. */
public enum MessageType {
  RECOMMENDATION,
  COMPACTION_REQUEST,
  COMPACTION_RESULT,
  PROFILE,
  DEAD_LETTER,
  SCAN,
  SENT,
  TRAINED,
  VERIFICATION,
  EXPORT,
  DRIFT,
  BACKTEST,
  LOG_SUMMARY,
  CHECK;

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  Class<? extends Message> javaType() {
    return switch (this) {
      case RECOMMENDATION -> Recommendation.class;
      case COMPACTION_REQUEST -> CompactionRequest.class;
      case COMPACTION_RESULT -> CompactionResult.class;
      case PROFILE -> Profile.class;
      case DEAD_LETTER -> DeadLetter.class;
      case SCAN -> ScanReport.class;
      case SENT -> Sent.class;
      case TRAINED -> Trained.class;
      case VERIFICATION -> Verification.class;
      case EXPORT -> Export.class;
      case DRIFT -> Drift.class;
      case BACKTEST -> Backtest.class;
      case LOG_SUMMARY -> LogSummary.class;
      case CHECK -> Check.class;
    };
  }
}
