package dev.icepilot.core.message;

/** Something published. Components are written in snake case, after the version and the type. */
public sealed interface Message
    permits Recommendation,
        CompactionRequest,
        Profile,
        DeadLetter,
        ScanReport,
        Sent,
        Trained,
        CompactionResult,
        Verification,
        Export,
        Drift,
        Backtest,
        LogSummary,
        Check {
  /** Fields are only ever added within a version. */
  int SCHEMA_VERSION = 1;

  MessageType type();

  default String toJson() {
    return MessageJson.write(this);
  }
}
