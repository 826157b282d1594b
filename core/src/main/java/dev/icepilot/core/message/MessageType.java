package dev.icepilot.core.message;

import java.util.Locale;

/** The values of a message's {@code type} field. */
public enum MessageType {
  RECOMMENDATION,
  COMPACTION_REQUEST,
  PROFILE,
  DEAD_LETTER,
  SCAN,
  SENT,
  TRAINED;

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  Class<? extends Message> javaType() {
    return switch (this) {
      case RECOMMENDATION -> Recommendation.class;
      case COMPACTION_REQUEST -> CompactionRequest.class;
      case PROFILE -> Profile.class;
      case DEAD_LETTER -> DeadLetter.class;
      case SCAN -> ScanReport.class;
      case SENT -> Sent.class;
      case TRAINED -> Trained.class;
    };
  }
}
