package dev.icepilot.core.logs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class LogTextTest {
  @Test
  void splitsSqlAtSemicolonsOutsideQuotesAndComments() {
    assertThat(
            split(
                "a.sql",
                "\n-- it's; a note\nSELECT ';'\nFROM t; /* ; */\n\nSELECT \"a;b\" FROM t;;\n-- the end"))
        .containsExactly("a.sql:3 SELECT ';'\nFROM t", "a.sql:6 SELECT \"a;b\" FROM t");
  }

  @Test
  void splitsAListOfQueriesAtLineEnds() {
    assertThat(split("a.txt", "SELECT 1 FROM t\noops\nSELECT 2 FROM t\n"))
        .containsExactly("a.txt:1 SELECT 1 FROM t", "a.txt:2 oops", "a.txt:3 SELECT 2 FROM t");
  }

  @Test
  void keepsOneStatementOfSeveralLinesWhole() {
    assertThat(split("a.sql", "SELECT 1 FROM t\nUNION ALL\nSELECT 2 FROM t")).hasSize(1);
  }

  @Test
  void anUnclosedQuoteInAListCostsOnlyItsLine() {
    assertThat(split("a.sql", "SELECT 'a FROM t;\nSELECT 'b' FROM t;\nSELECT 'c' FROM t;"))
        .containsExactly(
            "a.sql:1 SELECT 'a FROM t", "a.sql:2 SELECT 'b' FROM t", "a.sql:3 SELECT 'c' FROM t");
  }

  @Test
  void anUnclosedQuoteInAScriptCostsOnlyItsStatement() {
    assertThat(split("a.sql", "SELECT 'a\nFROM t;\nSELECT 'b'\nFROM t;\nSELECT 'c'\nFROM t;"))
        .containsExactly(
            "a.sql:1 SELECT 'a\nFROM t",
            "a.sql:3 SELECT 'b'\nFROM t",
            "a.sql:5 SELECT 'c'\nFROM t");
  }

  @Test
  void aBrokenRowCostsOnlyItself() {
    assertThat(
            split(
                "a.csv",
                "id,query,state\n1,\"cut\nshort\n2,\"b,\nc\",OK\n3,d,e,f,OK\n4,\"g\",OK\n5,,OK\n6,\"h"))
        .containsExactly(
            "a.csv:2 unreadable",
            "a.csv:4 b,\nc",
            "a.csv:6 unreadable",
            "a.csv:7 g",
            "a.csv:8 unreadable",
            "a.csv:9 unreadable");
  }

  @Test
  void aBrokenJsonRecordCostsOnlyItself() {
    assertThat(
            split(
                "a.log",
                "{\"sql\": \"a }\"}\n{\"sql\": \"cut\n{\n  \"sql\": \"b\"\n}\nnoise\n\n{\"sql\": \"c\"}"))
        .containsExactly(
            "a.log:1 a }", "a.log:2 unreadable", "a.log:3 b", "a.log:6 unreadable", "a.log:8 c");
  }

  @Test
  void readsAJsonArrayAsFarAsItIsOne() {
    assertThat(split("a.json", "[{\"sql\": \"a\"}, {\"sql\": \"b\", \"duration_ms\": NaN,}]\n"))
        .containsExactly("a.json:1#1 a", "a.json:1#2 b");
    assertThat(split("a.json", "[\n{\"sql\": \"a\"},\n{\"sql\": \"cut"))
        .containsExactly("a.json:2#1 a", "a.json:3#2 unreadable");
  }

  @Test
  void findsNothingInAnEmptyFile() {
    assertThat(split("a.sql", "")).isEmpty();
    assertThat(split("a.jsonl", "\n \n")).isEmpty();
  }

  private static List<String> split(String name, String text) {
    List<String> found = new ArrayList<>();
    LogText.read(
        name,
        new ByteArrayInputStream(text.getBytes(UTF_8)),
        Long.MAX_VALUE,
        event -> {
          LogEntry entry = LogEvents.decode(event.json().getBytes(UTF_8), event.origin(), 0, 0);
          found.add(
              entry.origin()
                  + " "
                  + (entry instanceof LogEntry.Query query ? query.sql() : "unreadable"));
        });
    return found;
  }
}
