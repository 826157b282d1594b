package dev.icepilot.logs.parser;

import com.google.common.collect.Lists;
import dev.icepilot.logs.tree.SqlRelation;
import dev.icepilot.logs.tree.SqlRelation.Aliased;
import dev.icepilot.logs.tree.SqlRelation.Criteria;
import dev.icepilot.logs.tree.SqlRelation.JoinType;
import dev.icepilot.logs.tree.SqlRelation.SetOperation;
import dev.icepilot.logs.tree.SqlRelation.With;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Builds the clauses that have one shape in the grammars of Trino, Presto and Spark. */
final class SharedClauses {
  private SharedClauses() {}

  /** The parser nests a chain to the left, as deep as it is long. */
  static SqlRelation setOperation(ParseNode node, Function<ParseNode, SqlRelation> relations) {
    Deque<SqlRelation> branches = new ArrayDeque<>();
    boolean comparesRows = false;
    ParseNode left = node;
    for (; left.kind().equals("SetOperation"); left = left.child(0)) {
      branches.addFirst(relations.apply(left.lastChild()));
      comparesRows |= comparesRows(left);
    }
    branches.addFirst(relations.apply(left));
    return new SetOperation(List.copyOf(branches), comparesRows);
  }

  static boolean comparesRows(ParseNode operation) {
    return !operation.has("UNION") || !hasQuantifier(operation, "ALL");
  }

  static boolean hasQuantifier(ParseNode node, String word) {
    return node.find("SetQuantifier").filter(quantifier -> quantifier.has(word)).isPresent();
  }

  /** A body under a WITH clause, which may be missing. */
  static SqlRelation with(
      List<ParseNode> clause, SqlRelation body, Function<ParseNode, SqlRelation> relations) {
    if (clause.isEmpty()) {
      return body;
    }
    List<Aliased> definitions = new ArrayList<>();
    for (ParseNode named : clause.get(0).children("NamedQuery")) {
      definitions.add(
          new Aliased(
              relations.apply(named.child("Query")), named.child(0).name(), columnAliases(named)));
    }
    return new With(definitions, clause.get(0).has("RECURSIVE"), body);
  }

  static List<String> columnAliases(ParseNode node) {
    return node.find("ColumnAliases")
        .or(() -> node.find("IdentifierList"))
        .map(ParseNode::names)
        .orElse(List.of());
  }

  /** A relation under the alias among a node's children, if there is one. */
  static SqlRelation aliased(SqlRelation relation, ParseNode node) {
    return node.find("Identifier")
        .or(() -> node.find("StrictIdentifier"))
        .or(() -> node.find("ErrorCapturingIdentifier"))
        .<SqlRelation>map(alias -> new Aliased(relation, alias.name(), columnAliases(node)))
        .orElse(relation);
  }

  static JoinType joinType(ParseNode join) {
    List<String> words =
        join.find("JoinType")
            .or(() -> join.find("AsofJoinType"))
            .map(ParseNode::words)
            .orElse(List.of());
    // LEFT SEMI is a semi join.
    return Lists.reverse(List.of(JoinType.values())).stream()
        .filter(type -> words.contains(type.name()))
        .findFirst()
        .orElse(JoinType.INNER);
  }

  /**
   * @param clause that has ON or USING; missing in a cross or natural join
   */
  static Criteria criteria(
      ParseNode join, Optional<ParseNode> clause, AntlrExpressionBuilder expressions) {
    if (clause.isEmpty()) {
      return new Criteria(null, List.of(), join.has("NATURAL"));
    }
    ParseNode criteria = clause.get();
    return criteria.has("USING")
        ? new Criteria(null, criteria.find("IdentifierList").orElse(criteria).names(), false)
        : Criteria.on(expressions.first(criteria.after("ON")));
  }
}
