package dev.icepilot.logs.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.icepilot.api.scan.QueryUsage;
import dev.icepilot.logs.entry.LogEntry;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlainEventDecoderTest {
  private static final long NOW = Instant.parse("2026-06-01T00:00:00Z").toEpochMilli();

  @Test
  void readsAWholeEvent() {
    assertThat(
            decode(
                "{\"query_id\": \"q1\", \"time\": \"2026-01-05T11:00:00+01:00\", \"sql\": \"SELECT 1\", \"namespace\": \"tpch\", \"duration_ms\": 12, \"task_ms\": 90, \"scanned_bytes\": 7, \"user\": {}}"))
        .isEqualTo(
            new LogEntry.Query(
                "here",
                Instant.parse("2026-01-05T10:00:00Z").toEpochMilli(),
                "q1",
                "SELECT 1",
                "tpch",
                new QueryUsage(12, 90, 7),
                LogEntry.Context.NONE));
  }

  @Test
  void needsOnlySql() {
    assertThat(decode("{\"sql\": \"SELECT 1\", \"time\": null}"))
        .isEqualTo(new LogEntry.Query("here", 5, "here", "SELECT 1", ""));
  }

  @Test
  void clampsATimeThatAZoneExplainsAndRefusesALaterOne() {
    String event = "{\"sql\": \"SELECT 1\", \"time\": \"%s\"}";
    Instant dayAhead = Instant.ofEpochMilli(NOW).plus(Duration.ofDays(1));

    assertThat(decode(event.formatted(dayAhead)))
        .isInstanceOf(LogEntry.Query.class)
        .extracting(LogEntry::time)
        .isEqualTo(NOW);
    assertThat(((LogEntry.Unreadable) decode(event.formatted(dayAhead.plusSeconds(1)))).reason())
        .contains("over a day after its arrival");
  }

  @ParameterizedTest
  @CsvSource({
    "not json, false",
    "404, false",
    "<html></html>, false",
    "SELECT FROM, true",
    "/* dbt */ select 1, true",
    "(SELECT 1), true",
    "USE shop, true"
  })
  void aRecordOfBareTextIsAQueryOnlyIfItLooksLikeSql(String record, boolean query) {
    List<LogEntry> entries = new ArrayList<>();
    LogRecordDecoder.decodeAll(record.getBytes(UTF_8), "here", NOW, entries::add);

    assertThat(entries)
        .singleElement()
        .isInstanceOf(query ? LogEntry.Query.class : LogEntry.Unreadable.class);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '~',
      textBlock =
          """
      ~~                                   => the record is empty
      SELECT 1                             => not valid JSON
      {"sql": "SELECT 1"                   => not valid JSON
      {"sql": "a"} {"sql": "b"}            => not valid JSON
      [1]                                  => not a JSON object
      {"text": "SELECT 1"}                 => has no "sql"
      {"sql": 1}                           => "sql" must be a string
      {"sql": "x", "time": "05/01/2026"}   => "time" must look like
      {"sql": "x", "time": 1767607200}     => "time" must be a string
      """)
  void keepsWhatItCannotReadAndSaysWhy(String record, String reason) {
    LogEntry.Unreadable entry = (LogEntry.Unreadable) decode(record);

    assertThat(entry.reason()).contains(reason);
    assertThat(entry.input()).isEqualTo(record);
  }

  @Test
  void survivesRandomBytesAndTombstones() {
    Random random = new Random(3);
    for (int round = 0; round < 2000; round++) {
      byte[] bytes = new byte[random.nextInt(12)];
      for (int i = 0; i < bytes.length; i++) {
        bytes[i] = random.nextBoolean() ? 0 : (byte) random.nextInt();
      }
      assertThat(LogRecordDecoder.decode(bytes, "here", NOW, 5))
          .isInstanceOf(LogEntry.Unreadable.class);
    }
    assertThat(LogRecordDecoder.decode(null, "here", NOW, 5))
        .isInstanceOf(LogEntry.Unreadable.class);
  }

  private static LogEntry decode(String json) {
    return LogRecordDecoder.decode(json.getBytes(UTF_8), "here", NOW, 5);
  }

  @ParameterizedTest
  @CsvSource({"NaN", "Infinity", "null"})
  void aDurationThatIsNoNumberIsUnknown(String duration) {
    assertThat(decode("{\"sql\": \"SELECT 1\", \"duration_ms\": " + duration + "}"))
        .isEqualTo(new LogEntry.Query("here", 5, "here", "SELECT 1", ""));
  }
}
