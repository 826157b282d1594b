package dev.icepilot.advisor.explain;

import static dev.icepilot.api.HumanReadable.bytes;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.layout.RowOrder;
import dev.icepilot.api.layout.SkippingIndexes;
import dev.icepilot.api.layout.TargetSizes;
import dev.icepilot.api.schema.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Says in plain words how one layout differs from another. It names columns, and no value. */
final class LayoutChangeSentences {
  /** Sizes that differ by less are not worth a mention. */
  private static final double NOTABLE_FACTOR = 1.5;

  private LayoutChangeSentences() {}

  static String of(Layout today, Layout next) {
    List<String> steps = new ArrayList<>();
    if (!next.partitioning().isSameAs(today.partitioning())) {
      steps.add(repartition(today.partitioning(), next.partitioning()));
    }
    if (!next.leadingKeys().fields().isEmpty()) {
      steps.add(
          "keep each "
              + HumanReadable.allOf(
                  next.leadingKeys().fields().stream().map(LayoutChangeSentences::key))
              + " in files of its own");
    }
    if (!next.order().columns().isEmpty()) {
      steps.add(order(next.order()));
    }
    if (next.hasBloomFilters()) {
      steps.add("add Bloom filters on " + names(next.skipping().blooms()));
    }
    if (!next.skipping().bounds().isEmpty()) {
      steps.add(
          "keep longer bounds for "
              + names(Lists.transform(next.skipping().bounds(), SkippingIndexes.Bounds::column)));
    }
    if (next.order().columns().isEmpty() && !today.order().columns().isEmpty()) {
      steps.add("give up the order by " + names(today.order().columns()));
    }
    if (steps.isEmpty() || today.family().equals(next.family())) {
      sizes(today.sizes(), next.sizes()).ifPresent(steps::add);
    }
    if (steps.isEmpty()) {
      steps.add("write the files anew, at about the sizes that they have");
    }
    if (next.order().columns().isEmpty() && !next.skipping().columnOrder().isEmpty()) {
      steps.add("store the columns that are read together side by side");
    }
    int last = steps.size() - 1;
    return last == 0
        ? steps.get(0)
        : String.join(", ", steps.subList(0, last)) + ", and " + steps.get(last);
  }

  private static Optional<String> sizes(TargetSizes from, TargetSizes to) {
    if ((double) to.fileBytes() > NOTABLE_FACTOR * (double) from.fileBytes()
        && to.rowGroupBytes() >= from.rowGroupBytes()) {
      return Optional.of(
          "merge files of %s into files of up to %s"
              .formatted(bytes(from.fileBytes()), bytes(to.fileBytes())));
    }
    if (differ(from.rowGroupBytes(), to.rowGroupBytes())) {
      return Optional.of(
          "write row groups of %s in place of %s"
              .formatted(bytes(to.rowGroupBytes()), bytes(from.rowGroupBytes())));
    }
    return differ(from.fileBytes(), to.fileBytes())
        ? Optional.of(
            "write files of %s in place of %s"
                .formatted(bytes(to.fileBytes()), bytes(from.fileBytes())))
        : Optional.empty();
  }

  private static boolean differ(long one, long other) {
    return (double) Math.max(one, other) > NOTABLE_FACTOR * (double) Math.min(one, other);
  }

  private static String repartition(Partitioning today, Partitioning next) {
    if (next.fields().isEmpty()) {
      return "drop the partitioning by " + today.fieldNames();
    }
    return "partition by "
        + next.fieldNames()
        + (today.fields().isEmpty() ? "" : " in place of " + today.fieldNames());
  }

  private static String key(Partitioning.Field field) {
    String column = field.column().name();
    return (field.isIdentity() ? "value" : field.width().isPresent() ? "range" : field.kind())
        + " of "
        + column;
  }

  private static String order(RowOrder order) {
    String columns = names(order.columns());
    return switch (order.kind()) {
      case NONE, LINEAR ->
          "sort by " + order.columns().stream().map(Column::name).collect(joining(", then by "));
      case ZORDER -> "cluster by " + columns + " along a z-order";
      case HILBERT -> "cluster by " + columns + " along a Hilbert curve";
      case PREDICATE_BITS ->
          "group the rows by which of your commonest filters on " + columns + " they pass";
      default ->
          "group the rows by %s into %s of values, which were learned from your queries"
              .formatted(columns, HumanReadable.count(order.cells(), "range"));
    };
  }

  private static String names(List<Column> columns) {
    return HumanReadable.allOf(columns.stream().map(Column::name));
  }
}
