package dev.icepilot.api.message;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icepilot.api.ErrorMessages;
import dev.icepilot.api.FailureKind;
import dev.icepilot.api.RewriteFailedException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.NotFoundException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class MessageMaskingTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          filter  | a1 = 'it''s' AND "b = 2" IN (-1.5E3, 7)      | a1 = ? AND "b = 2" IN (?, ?)
          filter  | day >= DATE '2026-01-05' OR ok = true        | day >= ? OR ok = ?
          filter  | name = 'cut sho                              | name = ?
          filter  | (s.x LIKE 'a\\_%' ESCAPE '\\') OR d < -Infinity | (s.x LIKE ? ESCAPE ?) OR d < ?
          filter  | s NOT IN (' AND x', X'0f') AND s IS NOT NULL | s NOT IN (?, ?) AND s IS NOT NULL
          max     | 17                                           | ?
          table   | shop.t1                                      | shop.t1
          """)
  void valuesGoAndNamesStay(String field, String text, String masked) {
    assertThat(MessageMasking.forPages(MessageJson.treeOf(Map.of(field, text))).get(field).asText())
        .isEqualTo(masked);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          mismatched input ''bob@example.org''   | mismatched input ?
          the table's file d/region=EU/1.parquet | the table's file d/region=?/1.parquet
          "EU" is no date                        | ? is no date
          the text 'cut sho                      | the text ?
          """)
  void aCallerSeesAnErrorWithoutWhatItQuotes(String error, String masked) {
    assertThat(MessageMasking.ofError(error)).isEqualTo(masked);
  }

  static Stream<Arguments> errors() {
    return Stream.of(
        Arguments.of(
            new RewriteFailedException(FailureKind.VALUES_DIFFER, "4711"),
            "the new files differ from the old"),
        Arguments.of(
            new UncheckedIOException(new AccessDeniedException("t/id=4711")), "access was denied"),
        Arguments.of(
            new RuntimeException(new NotFoundException("t/id=4711")),
            "a file or table does not exist"),
        Arguments.of(
            new IOException("t/id=4711: No space left on device"), "a disk has no space left"),
        Arguments.of(
            new IllegalArgumentException("Cannot convert 4711 to a date"), "it met an error"));
  }

  @ParameterizedTest
  @MethodSource("errors")
  void ofAnErrorOnlyItsKindIsPublished(Exception error, String published) {
    CompactionResult result =
        new CompactionResult(
                Instant.EPOCH,
                "t",
                "r",
                CompactionResult.Status.DONE,
                "",
                "",
                null,
                null,
                0,
                0,
                0,
                0,
                List.of(),
                List.of(),
                null,
                null,
                null)
            .failedBy(FailureKind.of(error), ErrorMessages.describe(error));

    SerializedMessage masked = MessageMasking.ofMessage(SerializedMessage.of("t", result));

    assertThat(MessageJson.tree(masked.json()).get("reason").asText()).startsWith(published);
    assertThat(masked.json()).doesNotContain("4711");
    assertThat(MessageMasking.ofMessage(masked)).isEqualTo(masked);
  }

  @Test
  void aFailedRequestKeepsItsReasonOnlyIfThatQuotesNoError() {
    UnaryOperator<String> shown =
        reason ->
            MessageMasking.forPages(MessageJson.treeOf(Map.of("state", "failed", "reason", reason)))
                .get("reason")
                .asText();
    String diskFull = "failed: " + FailureKind.DISK_FULL.maskedReason();

    assertThat(shown.apply(diskFull)).isEqualTo(diskFull);
    assertThat(shown.apply("refused: the table has opted out"))
        .isEqualTo("refused: the table has opted out");
    assertThat(shown.apply(diskFull + " 4711"))
        .isEqualTo("failed: " + FailureKind.OTHER.maskedReason());
  }

  @Test
  void aDriftLosesItsValueAndAnIdThatDependsOnIt() {
    DriftEvent one = drift("4711", "n passed 4711", "n passed ?").withoutValues();

    assertThat(one.summary()).isEqualTo("n passed ?");
    assertThat(one)
        .isEqualTo(drift("4712", "n passed 4712", "n passed ?").withoutValues())
        .isEqualTo(one.withoutValues());
  }

  @Test
  void aDriftThatTheFirstReleaseStoredIsMaskedToo() {
    assertThat(
            drift("id", "values above 'M x' rose; values of n up to 17 fell", null)
                .withoutValues()
                .summary())
        .isEqualTo("values above ? rose; values of n up to ? fell");
  }

  private static DriftEvent drift(String id, String summary, String masked) {
    return new DriftEvent(
        id,
        Instant.EPOCH,
        "t",
        DriftEvent.Kind.DATA,
        List.of("n"),
        summary,
        masked,
        null,
        null,
        "");
  }

  @Test
  void anotherExecutorsResultLosesThePartitionValuesInItsPaths() {
    String json =
        """
        {"type": "compaction_result", "time": "2026-01-01T00:00:00Z", "table": "t", "request_id": "r", "status": "skipped",
         "reason": "busy: s3://w/email=bob/1.parquet", "notes": ["left s3://w/email=bob/1.parquet"]}""";

    assertThat(MessageMasking.ofMessage(SerializedMessage.parse(json).orElseThrow()).json())
        .contains("email=?/1.parquet")
        .doesNotContain("bob");
  }
}
