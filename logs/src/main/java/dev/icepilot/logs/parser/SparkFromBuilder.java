package dev.icepilot.logs.parser;

import static java.util.Objects.requireNonNull;

import dev.icepilot.logs.tree.SqlRelation;
import dev.icepilot.logs.tree.SqlRelation.Aliased;
import dev.icepilot.logs.tree.SqlRelation.Criteria;
import dev.icepilot.logs.tree.SqlRelation.Grouping;
import dev.icepilot.logs.tree.SqlRelation.Join;
import dev.icepilot.logs.tree.SqlRelation.JoinType;
import dev.icepilot.logs.tree.SqlRelation.Opaque;
import dev.icepilot.logs.tree.SqlRelation.Ordered;
import dev.icepilot.logs.tree.SqlRelation.Select;
import dev.icepilot.logs.tree.SqlRelation.Table;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Builds the FROM clauses of Spark's grammar. */
final class SparkFromBuilder {
  private SparkFromBuilder() {}

  /** A comma binds as tightly as a join does. */
  static SqlRelation of(ParseNode clause) {
    SqlRelation from = null;
    for (ParseNode relation : clause.children("Relation")) {
      SqlRelation first = primary(relation.child(0));
      from =
          extended(
              from == null
                  ? first
                  : new Join(JoinType.INNER, from, first, Criteria.NONE, relation.has("LATERAL")),
              relation.children("RelationExtension"));
    }
    return extended(withLateralViews(requireNonNull(from), clause), clause.children());
  }

  static SqlRelation withLateralViews(SqlRelation source, ParseNode clause) {
    SqlRelation from = source;
    for (ParseNode view : clause.children("LateralView")) {
      List<String> names = view.children("Identifier").stream().map(ParseNode::name).toList();
      SqlRelation rows = new Opaque(List.of(), SparkQueryBuilder.EXPRESSIONS.within(view));
      from = Join.cross(from, new Aliased(rows, names.get(0), names.subList(1, names.size())));
    }
    return from;
  }

  /** Applies the joins, samples and pivots among some nodes. */
  static SqlRelation extended(SqlRelation source, List<ParseNode> steps) {
    SqlRelation from = source;
    for (ParseNode step : steps) {
      from =
          switch (step.rule()) {
            case "RelationExtension" -> extended(from, step.children());
            case "JoinRelation" -> join(from, step);
            case "PivotClause", "UnpivotClause", "BinByClause" ->
                SharedClauses.aliased(
                    new Opaque(List.of(from), SparkQueryBuilder.EXPRESSIONS.within(step)), step);
            case "Sample" ->
                step.children().stream().anyMatch(method -> method.kind().equals("SampleByRows"))
                    ? Ordered.someRowsOf(from)
                    : from;
            default -> from;
          };
    }
    return from;
  }

  private static SqlRelation join(SqlRelation left, ParseNode node) {
    Optional<ParseNode> postfix =
        node.find("JoinPostfix")
            .map(found -> found.child(0))
            .or(() -> node.find("AsofJoinCriteria"));
    Optional<ParseNode> byNearness =
        postfix.filter(clause -> !clause.rule().equals("JoinCriteria"));
    SqlRelation right = primary(node.child("RelationPrimary"));
    SqlRelation joined =
        new Join(
            // Snowflake's ASOF JOIN keeps the rows that find no match.
            byNearness.isPresent() ? JoinType.LEFT : SharedClauses.joinType(node),
            left,
            // Which row is the nearest depends on all of them.
            byNearness.isPresent() ? Ordered.someRowsOf(right) : right,
            SharedClauses.criteria(node, postfix, SparkQueryBuilder.EXPRESSIONS),
            node.has("LATERAL"));
    return byNearness.isEmpty()
        ? joined
        : new Select(
            joined,
            null,
            List.of(),
            Grouping.NONE,
            null,
            List.of(SparkQueryBuilder.EXPRESSIONS.within(byNearness.get()).get(0)));
  }

  private static SqlRelation primary(ParseNode node) {
    ParseNode first = node.child(0);
    SqlRelation relation =
        switch (node.kind()) {
          case "TableName" -> new Table(first.child(0).nameParts());
          case "AliasedQuery" -> SparkQueryBuilder.relation(first);
          case "AliasedRelation" ->
              extended(primary(first.child(0)), first.children("RelationExtension"));
          // A stream or a changelog reads new snapshots, whatever the layout.
          case "StreamRelation", "ChangelogTableName" -> new Opaque(List.of(), List.of());
          default -> tableFunction(first);
        };
    return SharedClauses.aliased(
        extended(relation, node.children("Sample")),
        node.find("TableAlias").or(() -> first.find("TableAlias")).orElse(node));
  }

  /** So too VALUES and UNNEST. A query among the arguments is found with the expressions. */
  private static SqlRelation tableFunction(ParseNode node) {
    List<SqlRelation> tables =
        node.outermost(Set.of("IdentifierReference", "Expression", "Query")).stream()
            .filter(argument -> argument.rule().equals("IdentifierReference"))
            .<SqlRelation>map(argument -> new Table(argument.nameParts()))
            .toList();
    return new Opaque(tables, SparkQueryBuilder.EXPRESSIONS.within(node));
  }
}
