package dev.icepilot.core.export;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import dev.icepilot.core.Amounts;
import dev.icepilot.core.InputException;
import dev.icepilot.core.layout.Layout;
import dev.icepilot.core.layout.Order;
import dev.icepilot.core.layout.Partitioning;
import dev.icepilot.core.message.Export;
import dev.icepilot.core.message.Recommendation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.iceberg.SchemaParser;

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
    JsonNode newTable = advice.newTable();
    if (advice.action() == Recommendation.Action.KEEP && newTable == null) {
      return new Export(
          advice.table(), label(), null, List.of("nothing to do: " + advice.reason()), List.of());
    }
    Dialect dialect = dialect();
    List<String> notes = new ArrayList<>();
    Optional<Layout> buildable = buildable(advice, dialect, notes);
    List<String> table = Splitter.on('.').splitToList(advice.table());
    if (newTable != null) {
      Layout layout =
          buildable.orElse(new Layout(Partitioning.NONE, Order.none(), advice.layout().sizes()));
      notes.addAll(dialect.notes(layout, layout));
      return new Export(
          advice.table(),
          label(),
          layout,
          notes,
          dialect.creation(catalog, table, SchemaParser.fromJson(newTable.toString()), layout));
    }
    buildable.ifPresent(layout -> notes.addAll(dialect.notes(layout, advice.currentLayout())));
    return new Export(
        advice.table(),
        label(),
        buildable.orElse(null),
        notes,
        buildable
            .map(layout -> dialect.statements(catalog, table, layout, advice.currentLayout()))
            .orElse(List.of()));
  }

  /**
   * A table's change from one layout to another; it has no statements if this platform cannot build
   * that.
   */
  public Export export(String table, Layout layout, Layout today, String catalog) {
    Dialect dialect = dialect();
    return dialect
        .obstacle(layout)
        .map(
            obstacle ->
                new Export(
                    table,
                    label(),
                    null,
                    List.of(
                        label()
                            + " cannot build this layout ("
                            + layout.describe()
                            + "): "
                            + obstacle),
                    List.of()))
        .orElseGet(
            () ->
                new Export(
                    table,
                    label(),
                    layout,
                    dialect.notes(layout, today),
                    dialect.statements(
                        catalog, Splitter.on('.').splitToList(table), layout, today)));
  }

  public static Platform named(String label) {
    return Arrays.stream(values())
        .filter(platform -> platform.label().equalsIgnoreCase(label))
        .findFirst()
        .orElseThrow(
            () ->
                new InputException(
                    "there is no platform \"" + label + "\"; choose spark, trino, delta or hudi"));
  }

  private Dialect dialect() {
    return switch (this) {
      case SPARK -> new SparkDialect();
      case TRINO -> new TrinoDialect();
      case DELTA -> new DeltaDialect();
      case HUDI -> new HudiDialect();
    };
  }

  private Optional<Layout> buildable(Recommendation advice, Dialect dialect, List<String> notes) {
    Optional<String> obstacle = dialect.obstacle(advice.layout());
    if (obstacle.isEmpty()) {
      return Optional.of(advice.layout());
    }
    notes.add(
        label()
            + " cannot build the advised layout ("
            + advice.layout().describe()
            + "): "
            + obstacle.get());
    Optional<Recommendation.Alternative> next =
        advice.runnersUp().stream()
            .filter(other -> dialect.obstacle(other.layout()).isEmpty())
            .findFirst()
            .filter(other -> other.predicted().rowsShare() < advice.current().rowsShare());
    notes.add(
        next.map(
                other ->
                    "this is the best found that it can build; it would read "
                        + Amounts.percent(other.predicted().rowsShare())
                        + " of rows, against "
                        + Amounts.percent(advice.predicted().rowsShare())
                        + " as advised and "
                        + Amounts.percent(advice.current().rowsShare())
                        + " today")
            .orElse(
                "no layout that it can build was found to read less than today's; use \"icepilot apply\""));
    return next.map(Recommendation.Alternative::layout);
  }
}
