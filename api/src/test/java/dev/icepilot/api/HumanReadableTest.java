package dev.icepilot.api;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HumanReadableTest {
  @ParameterizedTest
  @CsvSource({
    "0.0002, under 1 ms",
    "0.16, 160 ms",
    "0.9996, 1.0 s",
    "181.3, 3 minutes",
    "-181.3, -3 minutes",
    "-0.0002, 0 ms"
  })
  void writesATimeInTheUnitThatSuitsIt(double seconds, String text) {
    assertThat(HumanReadable.taskTime(seconds)).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource({"0.001, under $0.01", "-0.001, $0.00", "-2.5, -$2.50", "1234.5, '$1,235'"})
  void neverWritesALossAsASaving(double amount, String text) {
    assertThat(HumanReadable.money(amount, "USD")).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource({"query, 2 queries", "day, 2 days"})
  void formsPlurals(String noun, String text) {
    assertThat(HumanReadable.count(2, noun)).isEqualTo(text);
  }
}
