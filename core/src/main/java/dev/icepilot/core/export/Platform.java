package dev.icepilot.core.export;

import com.google.common.base.Splitter;
import dev.icepilot.core.Amounts;
import dev.icepilot.core.layout.Layout;
import dev.icepilot.core.message.Export;
import dev.icepilot.core.message.Recommendation;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** A platform that can be told to lay out a table. */
public enum Platform {
  SPARK,
  TRINO,
  DELTA,
  HUDI;

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /**
   * The advised layout, or else the best that this platform can build.
   *
   * @param catalog the engine's name for the catalog; empty to use the session's
   */
  public Export export(Recommendation advice, String catalog) {
    if (advice.action() == Recommendation.Action.KEEP) {
      return new Export(
          advice.table(), label(), null, List.of("nothing to do: " + advice.reason()), List.of());
    }
    Dialect dialect =
        switch (this) {
          case SPARK -> new SparkDialect();
          case TRINO -> new TrinoDialect();
          case DELTA -> new DeltaDialect();
          case HUDI -> new HudiDialect();
        };
    List<String> notes = new ArrayList<>();
    Layout layout = advice.layout();
    Optional<String> obstacle = dialect.obstacle(layout);
    if (obstacle.isPresent()) {
      Optional<Recommendation.Alternative> next =
          advice.runnersUp().stream()
              .filter(other -> dialect.obstacle(other.layout()).isEmpty())
              .findFirst();
      notes.add(
          label()
              + " cannot build the advised layout ("
              + layout.describe()
              + "): "
              + obstacle.get());
      if (next.isEmpty() || next.get().predicted().rowsShare() >= advice.current().rowsShare()) {
        notes.add(
            "no layout that it can build was found to read less than today's; use \"icepilot apply\"");
        return new Export(advice.table(), label(), null, notes, List.of());
      }
      layout = next.get().layout();
      notes.add(
          "this is the best found that it can build; it would read "
              + Amounts.percent(next.get().predicted().rowsShare())
              + " of rows, against "
              + Amounts.percent(advice.predicted().rowsShare())
              + " as advised and "
              + Amounts.percent(advice.current().rowsShare())
              + " today");
    }
    notes.addAll(dialect.notes(layout, advice.currentLayout()));
    return new Export(
        advice.table(),
        label(),
        layout,
        notes,
        dialect.statements(
            catalog, Splitter.on('.').splitToList(advice.table()), layout, advice.currentLayout()));
  }
}
