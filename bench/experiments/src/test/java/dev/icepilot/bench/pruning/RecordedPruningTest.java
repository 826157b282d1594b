package dev.icepilot.bench.pruning;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Resources;
import dev.icepilot.api.engine.EngineProfile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Holds the profiles to what {@code bench/pruning} recorded of the real engines. */
class RecordedPruningTest {
  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(names = {"SPARK", "SPARK4", "TRINO"})
  void aProfileCreditsOnlyWhatItsEngineSkipsAndNearlyAllOfThat(EngineProfile engine)
      throws IOException {
    List<String> recorded =
        Resources.readLines(Resources.getResource("pruning/" + engine.label() + ".tsv"), UTF_8);
    try (TypedTable table = new TypedTable(folder, engine)) {
      PruningComparison comparison = PruningComparison.of(table, recorded);
      comparison.print(System.out);

      assertThat(comparison.conditions()).isGreaterThan(1000);
      assertThat(comparison.overCredited()).isEmpty();
      assertThat(comparison.unlisted()).isEmpty();
      assertThat(comparison.missedShare()).isLessThan(0.02);
    }
  }
}
