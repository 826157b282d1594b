package dev.icepilot.api.message;

/** A message that icepilot publishes. Its JSON has the version, the type, then its components. */
public sealed interface Message
    permits Recommendation,
        CompactionRequest,
        TableProfile,
        DeadLetter,
        ExtractedScanMessage,
        LogSendResult,
        TrainingResult,
        CompactionResult,
        VerificationResult,
        ExportedScript,
        DriftEvent,
        BacktestResult,
        LogSummary,
        DoctorCheck,
        TableHealth,
        TableStatus {
  /** Fields are only ever added within a version. */
  int SCHEMA_VERSION = 1;

  default MessageType type() {
    for (MessageType type : MessageType.values()) {
      if (type.javaType.isInstance(this)) {
        return type;
      }
    }
    throw new IllegalStateException("MessageType does not list " + getClass());
  }

  default String toJson() {
    return MessageJson.write(this);
  }

  /** This message without the values that its sentences quote. */
  default Message withoutValues() {
    return this;
  }
}
