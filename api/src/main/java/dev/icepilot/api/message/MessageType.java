package dev.icepilot.api.message;

import java.util.Locale;

/** The values of a message's {@code type} field. */
public enum MessageType {
  RECOMMENDATION(Recommendation.class),
  COMPACTION_REQUEST(CompactionRequest.class),
  COMPACTION_RESULT(CompactionResult.class),
  PROFILE(TableProfile.class),
  DEAD_LETTER(DeadLetter.class),
  SCAN(ExtractedScanMessage.class),
  SENT(LogSendResult.class),
  TRAINED(TrainingResult.class),
  VERIFICATION(VerificationResult.class),
  EXPORT(ExportedScript.class),
  DRIFT(DriftEvent.class),
  BACKTEST(BacktestResult.class),
  LOG_SUMMARY(LogSummary.class),
  CHECK(DoctorCheck.class),
  TABLE_HEALTH(TableHealth.class),
  TABLE_STATUS(TableStatus.class);

  final Class<? extends Message> javaType;

  MessageType(Class<? extends Message> javaType) {
    this.javaType = javaType;
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
