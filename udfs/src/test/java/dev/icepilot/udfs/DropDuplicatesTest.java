package dev.icepilot.udfs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icepilot.core.logs.LogEntry;
import dev.icepilot.core.logs.Outcome;
import dev.icepilot.udfs.state.StoredType;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.streaming.api.operators.StreamMap;
import org.apache.flink.streaming.util.OneInputStreamOperatorTestHarness;
import org.junit.jupiter.api.Test;

class DropDuplicatesTest {
  private static final LogEntry RUN = new LogEntry.Query("log/0@1", 5, "q", "SELECT 1", "");

  @Test
  void remembersARunAcrossARestoreAndTellsItFromTheNext() throws Exception {
    OperatorSubtaskState checkpoint;
    try (var operator =
        new OneInputStreamOperatorTestHarness<>(new StreamMap<>(new DropDuplicates()))) {
      operator.setup(StoredType.LOG_ENTRY.serializer());
      operator.open();
      operator.processElement(RUN, 5);
      checkpoint = operator.snapshot(1, 1);
    }
    try (var operator =
        new OneInputStreamOperatorTestHarness<>(new StreamMap<>(new DropDuplicates()))) {
      operator.setup(StoredType.LOG_ENTRY.serializer());
      operator.initializeState(checkpoint);
      operator.open();
      LogEntry next = new LogEntry.Query("log/0@3", 6, "q", "SELECT 1", "");

      operator.processElement(new LogEntry.Query("log/1@2", 5, "q", "SELECT 1", ""), 5);
      operator.processElement(next, 6);

      assertThat(operator.extractOutputValues())
          .containsExactly(new LogEntry.LeftOut("log/1@2", 5, Outcome.DUPLICATE), next);
    }
  }
}
