package dev.icepilot.core.logs;

import com.google.common.collect.ImmutableList;
import dev.icepilot.core.value.Column;
import io.trino.sql.tree.DereferenceExpression;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.Identifier;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** A catalog table in a FROM clause, under the name by which the query knows it. */
final class Source {
  private final TableResolver.Found table;
  private final @Nullable String alias;

  Source(TableResolver.Found table, @Nullable String alias) {
    this.table = table;
    this.alias = alias;
  }

  TableResolver.Found table() {
    return table;
  }

  /** The primitive column that an expression names, if it names one of this table's. */
  Optional<Column> column(Expression expression) {
    return field(expression)
        .filter(field -> field.type().isPrimitiveType())
        .map(field -> Column.of(table.schema(), field.fieldId()));
  }

  /** The field, of any type, that an expression names. */
  Optional<Types.NestedField> field(Expression expression) {
    List<String> path = path(expression);
    for (int prefix = Math.min(path.size() - 1, table.table().nameParts().size() + 1);
        prefix > 0;
        prefix--) {
      if (isCalled(path.subList(0, prefix))) {
        return find(path.subList(prefix, path.size()));
      }
    }
    return find(path);
  }

  /** Whether a qualifier means this source: its alias, or else the end of its full name. */
  boolean isCalled(List<String> name) {
    if (alias != null) {
      return name.size() == 1 && name.get(0).equalsIgnoreCase(alias);
    }
    List<String> qualifier = table.table().nameParts();
    int shared = Math.min(name.size(), qualifier.size());
    return IntStream.rangeClosed(1, shared)
        .allMatch(
            back ->
                name.get(name.size() - back)
                    .equalsIgnoreCase(qualifier.get(qualifier.size() - back)));
  }

  /** The parts of a dotted name; none if the expression is not one. */
  static List<String> path(Expression expression) {
    if (expression instanceof Identifier name) {
      return List.of(name.getValue());
    }
    if (expression instanceof DereferenceExpression dotted && dotted.getField().isPresent()) {
      List<String> base = path(dotted.getBase());
      return base.isEmpty()
          ? base
          : ImmutableList.<String>builder()
              .addAll(base)
              .add(dotted.getField().get().getValue())
              .build();
    }
    return List.of();
  }

  private Optional<Types.NestedField> find(List<String> path) {
    Type type = table.schema().asStruct();
    Types.NestedField field = null;
    for (String name : path) {
      if (!type.isStructType()) {
        return Optional.empty();
      }
      field = type.asStructType().field(name);
      if (field == null) {
        field = type.asStructType().caseInsensitiveField(name);
      }
      if (field == null) {
        return Optional.empty();
      }
      type = field.type();
    }
    return Optional.ofNullable(field);
  }
}
