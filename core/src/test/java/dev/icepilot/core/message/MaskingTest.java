package dev.icepilot.core.message;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MaskingTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          filter  | a1 = 'it''s' AND "b = 2" IN (-1.5E3, 7)      | a1 = ? AND "b = 2" IN (?, ?)
          filter  | day >= DATE '2026-01-05' OR ok = true        | day >= ? OR ok = ?
          filter  | name = 'cut sho                              | name = ?
          reason  | mismatched input ''bob@example.org''         | mismatched input ?
          reason  | the table's file d/region=EU/1.parquet       | the table's file d/region=?/1.parquet
          reason  | "EU" is no date                              | ? is no date
          reason  | the event has no "sql", but "x"              | the event has no "sql", but ?
          reason  | "icepilot compact --resume" lifts that       | "icepilot compact --resume" lifts that
          summary | 40% of rows have values above 'M x' of name  | 40% of rows have values above ? of name
          max     | 17                                           | ?
          table   | shop.t1                                      | shop.t1
          """)
  void valuesGoAndNamesStay(String field, String text, String masked) {
    assertThat(Masking.forPeople(MessageJson.treeOf(Map.of(field, text))).get(field).asText())
        .isEqualTo(masked);
  }
}
