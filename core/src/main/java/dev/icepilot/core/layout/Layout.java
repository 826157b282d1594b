package dev.icepilot.core.layout;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.icepilot.core.Amounts;
import dev.icepilot.core.value.Column;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;

/** How a table's rows are arranged. It holds all that is needed to arrange them so again. */
public record Layout(Partitioning partitioning, Order order, Sizes sizes) {

  /** A hash of all that decides where a row goes. Renaming or widening a column keeps it. */
  public String id() {
    StringBuilder identity = new StringBuilder();
    partitioning
        .fields()
        .forEach(
            field -> identity.append(field.transform()).append(field.column().id()).append(';'));
    identity.append(order.kind().label());
    order.columns().forEach(column -> identity.append(';').append(column.id()));
    if (order instanceof CurveOrder curve) {
      curve.axes().forEach(axis -> identity.append(axis.boundaries()));
    }
    identity
        .append('/')
        .append(sizes.fileBytes())
        .append('/')
        .append(sizes.rowGroupBytes())
        .append('/')
        .append(sizes.rowGroupRows());
    return Hashing.sha256().hashString(identity, UTF_8).toString().substring(0, 12);
  }

  /** The columns that it partitions or orders by. */
  public Stream<Column> columns() {
    return Stream.concat(partitioning.columns(), order.columns().stream());
  }

  /** The same layout under the schema's names and types; empty if it has lost a column. */
  public Optional<Layout> under(Schema schema) {
    return columns().anyMatch(column -> schema.findField(column.id()) == null)
        ? Optional.empty()
        : Optional.of(withColumns(column -> Column.of(schema, column.id())));
  }

  /** The same layout on other columns. */
  public Layout withColumns(UnaryOperator<Column> current) {
    Order renamed = order;
    if (order instanceof CurveOrder curve) {
      renamed =
          CurveOrder.of(
              curve.kind(),
              curve.axes().stream()
                  .map(axis -> new CurveAxis(current.apply(axis.column()), axis.boundaries()))
                  .toList());
    } else if (order instanceof LinearOrder) {
      renamed = new LinearOrder(order.columns().stream().map(current).toList());
    }
    List<Partitioning.Field> fields =
        partitioning.fields().stream()
            .map(field -> new Partitioning.Field(current.apply(field.column()), field.transform()))
            .toList();
    return new Layout(new Partitioning(fields), renamed, sizes);
  }

  public String describe() {
    return String.format(
        Locale.ROOT,
        "%s, %s, %s files, %s row groups",
        partitioning.describe(),
        order.describe(),
        Amounts.bytes(sizes.fileBytes()),
        Amounts.bytes(sizes.rowGroupBytes()));
  }
}
