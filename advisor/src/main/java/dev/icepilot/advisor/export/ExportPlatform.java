package dev.icepilot.advisor.export;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.InputException;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.layout.RowOrder;
import dev.icepilot.api.message.ExportedScript;
import dev.icepilot.api.message.FileMergeRestrictions;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.message.RepartitionOffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.jspecify.annotations.Nullable;

/** A platform that can be told to lay out a table. */
@SuppressWarnings("ImmutableEnumChecker") // Dialects hold no state.
public enum ExportPlatform {
  SPARK(new SparkDialect()),
  TRINO(new TrinoDialect()),
  DELTA(new DeltaDialect()),
  HUDI(new HudiDialect()),
  ;

  private static final String REFUSED = "refused: ";

  private final ExportDialect dialect;

  ExportPlatform(ExportDialect dialect) {
    this.dialect = dialect;
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /**
   * The advised layout, or else the best that this platform can build. The partition spec stays.
   *
   * @param catalog the engine's name for the catalog; empty to use the session's
   */
  public ExportedScript export(Recommendation advice, String catalog, ExportRestrictions guard) {
    if (needsNoChange(advice)) {
      return noteOnly(advice.table(), "nothing to do: " + advice.reason());
    }
    Optional<String> obstacle = obstacle(guard, false);
    if (obstacle.isPresent()) {
      return refusal(advice.table(), obstacle.get());
    }
    if (changesSpec(advice, advice.layout())) {
      return refusal(
          advice.table(),
          "this advice changes the partition spec, which can break the table's other jobs; advise again, or consent with export --repartition");
    }
    return advised(advice, catalog, false);
  }

  /** The same where only the advice can be asked about the table. */
  public ExportedScript export(Recommendation advice, String catalog) {
    return export(advice, catalog, ExportRestrictions.of(advice));
  }

  /** The same with the user's consent to another partition spec: the offer, if there is one. */
  public ExportedScript exportRepartition(
      Recommendation advice, String catalog, ExportRestrictions guard) {
    RepartitionOffer offer = advice.repartition();
    if (guard.specObstacle() != null) {
      return refusal(advice.table(), "the partition spec must stay: " + guard.specObstacle());
    }
    if (offer == null && needsNoChange(advice)) {
      return export(advice, catalog, guard);
    }
    Optional<String> obstacle = obstacle(guard, true);
    if (obstacle.isPresent()) {
      return refusal(advice.table(), obstacle.get());
    }
    if (offer == null) {
      return advised(advice, catalog, changesSpec(advice, advice.layout()));
    }
    ExportedScript export = change(advice.table(), offer.layout(), advice.currentLayout(), catalog);
    List<String> notes = new ArrayList<>(export.notes());
    notes.add(
        export.statements().isEmpty()
            ? "use \"icepilot apply --repartition\", or advise with layout.executor set to an engine that is to build the offer"
            : offer.risk());
    return new ExportedScript(advice.table(), label(), export.layout(), notes, export.statements());
  }

  /** Whether it lacks statements because they would do harm, or are not allowed. */
  public static boolean isRefusal(ExportedScript export) {
    return export.notes().stream().anyMatch(note -> note.startsWith(REFUSED));
  }

  private static boolean needsNoChange(Recommendation advice) {
    return advice.action() == Recommendation.Action.KEEP && advice.newTable() == null;
  }

  private Optional<String> obstacle(ExportRestrictions guard, boolean mayMoveRows) {
    if (guard.optOut() != null) {
      return Optional.of(guard.optOut());
    }
    return dialect.rewritesIceberg() ? guard.rewriteObstacle(mayMoveRows) : Optional.empty();
  }

  private static boolean changesSpec(Recommendation advice, Layout layout) {
    return advice.newTable() == null && ExportDialect.repartitions(layout, advice.currentLayout());
  }

  private ExportedScript refusal(String table, String reason) {
    return noteOnly(table, REFUSED + reason);
  }

  private ExportedScript noteOnly(String table, String note) {
    return new ExportedScript(table, label(), null, List.of(note), List.of());
  }

  private ExportedScript advised(Recommendation advice, String catalog, boolean consent) {
    JsonNode newTable = advice.newTable();
    List<String> notes = new ArrayList<>();
    Optional<Layout> buildable = buildable(advice, consent, notes);
    List<String> table = Splitter.on('.').splitToList(advice.table());
    if (newTable != null) {
      Layout layout =
          buildable.orElse(new Layout(Partitioning.NONE, RowOrder.none(), advice.layout().sizes()));
      notes.addAll(dialect.creationNotes(layout));
      notes.addAll(dialect.fileNotes(catalog, table, layout));
      Schema schema = SchemaParser.fromJson(newTable.toString());
      List<String> statements = dialect.creation(catalog, table, schema, layout);
      return new ExportedScript(advice.table(), label(), layout, notes, statements);
    }
    if (buildable.isEmpty()) {
      return new ExportedScript(advice.table(), label(), null, notes, List.of());
    }
    Layout layout = buildable.get();
    if (changesSpec(advice, layout)) {
      notes.add(
          "this changes the partition spec: do not run it on a table that is overwritten by partition, upserted into, or joined by its buckets");
    }
    notes.addAll(dialect.notes(layout, advice.currentLayout()));
    notes.addAll(dialect.fileNotes(catalog, table, layout));
    List<String> statements = dialect.statements(catalog, table, layout, advice.currentLayout());
    return new ExportedScript(advice.table(), label(), layout, notes, statements);
  }

  /**
   * A table's change from one layout to another; it has no statements if this platform cannot build
   * that, if the partition spec would change, or if it would merge what must be kept apart.
   */
  public ExportedScript export(
      String table,
      Layout layout,
      Layout today,
      @Nullable FileMergeRestrictions keptApart,
      String catalog) {
    if (ExportDialect.repartitions(layout, today)) {
      return refusal(
          table,
          "this layout changes the partition spec; name its fields in layout.pin-partitions, advise again, and run export --repartition");
    }
    FileMergeRestrictions apart =
        Objects.requireNonNullElse(keptApart, FileMergeRestrictions.NOTHING);
    Optional<String> obstacle = obstacle(new ExportRestrictions(apart, null, null), false);
    return obstacle.isPresent()
        ? refusal(table, obstacle.get())
        : change(table, layout, today, catalog);
  }

  private ExportedScript change(String table, Layout layout, Layout today, String catalog) {
    Optional<String> obstacle = dialect.obstacle(layout);
    if (obstacle.isPresent()) {
      return noteOnly(table, cannotBuild("this layout", layout, obstacle.get()));
    }
    List<String> name = Splitter.on('.').splitToList(table);
    List<String> notes = new ArrayList<>(dialect.notes(layout, today));
    notes.addAll(dialect.fileNotes(catalog, name, layout));
    return new ExportedScript(
        table, label(), layout, notes, dialect.statements(catalog, name, layout, today));
  }

  private String cannotBuild(String what, Layout layout, String obstacle) {
    return label() + " cannot build " + what + " (" + layout.describe() + "): " + obstacle;
  }

  public static ExportPlatform named(String label) {
    for (ExportPlatform target : values()) {
      if (target.label().equalsIgnoreCase(label)) {
        return target;
      }
    }
    String known = HumanReadable.anyOf(Arrays.stream(values()).map(ExportPlatform::label));
    throw new InputException("there is no platform \"" + label + "\"; choose " + known);
  }

  /**
   * The lines of a runnable script. Notes become comments, which no line break in a name can end.
   */
  public static List<String> script(ExportedScript export) {
    boolean sql = named(export.platform()).dialect.isSql();
    Layout layout = export.layout();
    String title = export.table() + (layout == null ? "" : ": " + layout.describe());
    return Stream.concat(
            Stream.concat(Stream.of(title), export.notes().stream())
                .map(note -> (sql ? "-- " : "# ") + note.replaceAll("\\R|\\p{Cc}|\\\\$", " ")),
            export.statements().stream().map(statement -> statement + (sql ? ";" : "")))
        .toList();
  }

  /** The advised layout, or else the best runner-up that the platform builds. Notes say which. */
  private Optional<Layout> buildable(Recommendation advice, boolean consent, List<String> notes) {
    Optional<String> obstacle = dialect.obstacle(advice.layout());
    if (obstacle.isEmpty()) {
      return Optional.of(advice.layout());
    }
    notes.add(cannotBuild("the advised layout", advice.layout(), obstacle.get()));
    Recommendation.Alternative next =
        advice.runnersUp().stream()
            .filter(other -> consent || !changesSpec(advice, other.layout()))
            .filter(other -> dialect.obstacle(other.layout()).isEmpty())
            .findFirst()
            .orElse(null);
    if (next == null || next.predicted().rowsShare() >= advice.current().rowsShare()) {
      notes.add(
          "no layout that it can build was found to read less than today's; use \"icepilot apply\"");
      return Optional.empty();
    }
    notes.add(
        "this is the best found that it can build; it would read %s of rows, against %s as advised and %s today"
            .formatted(
                HumanReadable.percent(next.predicted().rowsShare()),
                HumanReadable.percent(advice.predicted().rowsShare()),
                HumanReadable.percent(advice.current().rowsShare())));
    return Optional.of(next.layout());
  }

  /** Says so if a script builds another layout than the advised one, with what each would give. */
  public static Optional<String> substitution(ExportedScript export, Recommendation advice) {
    Layout built = export.layout();
    return advice.runnersUp().stream()
        .filter(
            other ->
                built != null
                    && other.layout().id().equals(built.id())
                    && !built.id().equals(advice.layout().id()))
        .findFirst()
        .map(
            other ->
                "%s cannot build the advised layout, so this script builds another: %s. A query would then %s, where as advised it would %s. Only icepilot's own rewrite builds the advised one"
                    .formatted(
                        export.platform(),
                        other.layout().describe(),
                        effect(other.predicted()),
                        effect(advice.predicted())));
  }

  private static String effect(Recommendation.Reading reading) {
    Double seconds = reading.scanSeconds();
    return "read "
        + HumanReadable.roughPercent(reading.rowsShare())
        + " of the rows"
        + (seconds == null ? "" : " in " + HumanReadable.taskTime(seconds));
  }
}
