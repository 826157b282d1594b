package dev.icepilot.logs.sql;

import dev.icepilot.logs.plan.Expr;
import dev.icepilot.logs.plan.NamedRelation;
import dev.icepilot.logs.tree.SqlRelation;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The names that a part of a query can see.
 *
 * @param relations those of its own FROM clause, then those of the queries around it
 * @param literal gives the expression for a literal of the text that it is part of, which may be a
 *     view's
 * @param namespace where its unqualified tables resolve
 */
record NameScope(
    List<NamedRelation> relations,
    Map<String, Cte> ctes,
    IntFunction<Expr> literal,
    String namespace) {
  /** A CTE is read anew wherever it is named, in the scope where it was defined. */
  record Cte(SqlRelation.@Nullable Aliased definition, NameScope scope, boolean recursive) {}

  NameScope inside(NamedRelation relation) {
    List<NamedRelation> visible = Stream.concat(Stream.of(relation), relations.stream()).toList();
    return new NameScope(visible, ctes, literal, namespace);
  }

  /** Adds names that count only where no other relation has them. */
  NameScope orElse(NamedRelation relation) {
    List<NamedRelation> visible = Stream.concat(relations.stream(), Stream.of(relation)).toList();
    return new NameScope(visible, ctes, literal, namespace);
  }

  /** Each CTE sees those before it. In its own recursion it is a table that is not known. */
  NameScope with(SqlRelation.With clause) {
    NameScope scope = this;
    for (SqlRelation.Aliased definition : clause.definitions()) {
      String name = definition.alias();
      NameScope inner = clause.recursive() ? scope.with(name, new Cte(null, scope, true)) : scope;
      scope = scope.with(name, new Cte(definition, inner, clause.recursive()));
    }
    return scope;
  }

  private NameScope with(String name, Cte cte) {
    Map<String, Cte> visible = new HashMap<>(ctes);
    visible.put(name.toLowerCase(Locale.ROOT), cte);
    return new NameScope(relations, visible, literal, namespace);
  }

  /** A name that an unknown table may have is not looked for further out. */
  Expr resolve(List<String> path) {
    for (NamedRelation relation : relations) {
      Optional<Expr> expr = relation.resolve(path);
      if (expr.isPresent() || relation.open()) {
        return expr.orElse(Expr.Call.UNKNOWN_COLUMN);
      }
    }
    return Expr.Call.UNKNOWN;
  }
}
