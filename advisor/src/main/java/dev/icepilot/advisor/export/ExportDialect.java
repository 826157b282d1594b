package dev.icepilot.advisor.export;

import static java.util.stream.Collectors.joining;

import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.LinearOrder;
import dev.icepilot.api.layout.OrderKind;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.layout.RowOrder;
import dev.icepilot.api.layout.SkippingIndexes;
import dev.icepilot.api.schema.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;

/** Expresses a layout in one platform's terms. A line in {@link ExportPlatform} registers it. */
interface ExportDialect {
  /** Why the platform cannot build a layout, if it cannot. */
  Optional<String> obstacle(Layout layout);

  /** Whether its statements rewrite the Iceberg table itself, and not a copy in another format. */
  default boolean rewritesIceberg() {
    return false;
  }

  /** Whether its statements are SQL, and not the lines of a properties file. */
  default boolean isSql() {
    return true;
  }

  /** What to know of {@link #statements}. By default, a new spec takes a new table. */
  default List<String> notes(Layout layout, Layout today) {
    List<String> notes =
        new ArrayList<>(
            repartitions(layout, today) ? creationNotes(layout) : skippingIndexNotes(layout));
    notes.addAll(leadingKeyNotes(layout));
    return notes;
  }

  /** What to know of {@link #creation}. */
  default List<String> creationNotes(Layout layout) {
    return List.of();
  }

  /** What to know of files and row groups, in a new table and an existing one alike. */
  default List<String> fileNotes(String catalog, List<String> table, Layout layout) {
    return List.of();
  }

  /** Rewrites a table. Nothing but a change of its partition spec outlasts the session. */
  List<String> statements(String catalog, List<String> table, Layout layout, Layout today);

  /** Creates the table, empty, for data that has none yet. */
  List<String> creation(String catalog, List<String> table, Schema schema, Layout layout);

  /** Quotes each part of a dotted name, leaving out empty ones. */
  static String quoted(char mark, Stream<String> parts) {
    String quote = String.valueOf(mark);
    return parts
        .filter(part -> !part.isEmpty())
        .map(part -> quote + part.replace(quote, quote + quote) + quote)
        .collect(joining("."));
  }

  static String quoted(char mark, String catalog, List<String> table) {
    return quoted(mark, Stream.concat(Stream.of(catalog), table.stream()));
  }

  static Optional<String> lacks(OrderKind kind) {
    return Optional.of(
        kind.isLearned()
            ? "it has no order that is learned from queries"
            : "it has no " + kind.label() + " order");
  }

  static boolean hasNoBucketOrTruncate(Layout layout) {
    return layout.partitioning().fields().stream().noneMatch(field -> field.width().isPresent());
  }

  static List<String> skippingIndexNotes(Layout layout) {
    SkippingIndexes skipping = layout.skipping();
    String indexes =
        layout.hasBloomFilters()
            ? "Bloom filters"
            : skipping.bounds().isEmpty() ? "how icepilot stores columns" : "longer bounds";
    return skipping.needsOwnFiles()
        ? List.of("the prediction counts on " + indexes + ", which these settings leave out")
        : List.of();
  }

  static boolean repartitions(Layout layout, Layout today) {
    return !layout.partitioning().isSameAs(today.partitioning());
  }

  static List<String> leadingKeyNotes(Layout layout) {
    return layout.leadingKeys().fields().isEmpty()
        ? List.of()
        : List.of(
            "rows are sorted by "
                + layout.leadingKeys().fieldNames()
                + " first, but files are not cut where that changes, so scans may read more than predicted");
  }

  /**
   * The leading keys and the order as one order of plain columns, if there is one. A key's own
   * column sorts finer than its transform, and so would leave nothing to a later column.
   */
  static Optional<RowOrder> plainOrder(Layout layout) {
    List<Partitioning.Field> keys = layout.leadingKeys().fields();
    RowOrder order = layout.order();
    if (keys.isEmpty()) {
      return Optional.of(order);
    }
    if (!order.kind().isLexicographic()) {
      return Optional.empty();
    }
    List<Column> columns =
        Stream.concat(layout.leadingKeys().columns(), order.columns().stream()).toList();
    for (int key = 0; key < keys.size() && key + 1 < columns.size(); key++) {
      if (!keys.get(key).isIdentity() && !columns.get(key + 1).equals(columns.get(key))) {
        return Optional.empty();
      }
    }
    return Optional.of(new LinearOrder(columns.stream().distinct().toList()));
  }
}
