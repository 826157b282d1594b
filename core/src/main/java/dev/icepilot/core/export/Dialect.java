package dev.icepilot.core.export;

import static java.util.stream.Collectors.joining;

import dev.icepilot.core.layout.Layout;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;

/** One platform's way of being told a layout. */
interface Dialect {
  /** Why the platform cannot build a layout, if it cannot. */
  Optional<String> obstacle(Layout layout);

  List<String> notes(Layout layout, Layout today);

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

  static boolean hasOnlyPlainPartitions(Layout layout) {
    return layout.partitioning().fields().stream().noneMatch(field -> field.width().isPresent());
  }

  static List<String> withoutSkipping(Layout layout) {
    return layout.hasBloomFilters()
        ? List.of("the prediction counts on Bloom filters, which these settings leave out")
        : List.of();
  }

  static List<String> repartitionWarning(Layout layout, Layout today) {
    return layout.partitioning().isSameAs(today.partitioning())
        ? List.of()
        : List.of(
            "this changes the partitioning: do not run it on an upsert table, whose deletes would then miss their rows");
  }
}
