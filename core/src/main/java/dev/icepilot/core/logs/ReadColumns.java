package dev.icepilot.core.logs;

import io.trino.sql.tree.AllColumns;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.GroupingElement;
import io.trino.sql.tree.Join;
import io.trino.sql.tree.JoinUsing;
import io.trino.sql.tree.Node;
import io.trino.sql.tree.QuerySpecification;
import io.trino.sql.tree.SelectItem;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import org.apache.iceberg.types.Types;

/** The columns of a table that a SELECT mentions, and so reads. A list or a map is one column. */
final class ReadColumns {
  private final Source source;
  private final SortedSet<Integer> ids = new TreeSet<>();

  private ReadColumns(Source source) {
    this.source = source;
  }

  static List<Integer> of(Source source, QuerySpecification select) {
    ReadColumns columns = new ReadColumns(source);
    for (SelectItem item : select.getSelect().getSelectItems()) {
      if (item instanceof AllColumns star
          && star.getTarget().map(target -> source.isCalled(Source.path(target))).orElse(true)) {
        return all(source);
      }
    }
    columns.visit(select);
    return List.copyOf(columns.ids);
  }

  static List<Integer> all(Source source) {
    ReadColumns columns = new ReadColumns(source);
    source.table().schema().columns().forEach(columns::add);
    return List.copyOf(columns.ids);
  }

  private void visit(Node node) {
    if (node instanceof AllColumns star) {
      star.getTarget()
          .flatMap(source::field)
          .filter(field -> field.type().isStructType())
          .ifPresent(this::add);
      return;
    }
    if (node instanceof Expression expression && !Source.path(expression).isEmpty()) {
      source.field(expression).ifPresent(this::add);
      return;
    }
    if (node instanceof Join join && join.getCriteria().orElse(null) instanceof JoinUsing using) {
      using.getColumns().forEach(this::visit);
    }
    // A plain GROUP BY does not list its columns among its children.
    if (node instanceof GroupingElement grouping) {
      grouping.getExpressions().forEach(this::visit);
    }
    node.getChildren().forEach(this::visit);
  }

  private void add(Types.NestedField field) {
    if (field.type().isStructType()) {
      field.type().asStructType().fields().forEach(this::add);
    } else {
      ids.add(field.fieldId());
    }
  }
}
