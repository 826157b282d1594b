package dev.icepilot.logs.parser;

import dev.icepilot.api.scan.ScanPurpose;
import dev.icepilot.logs.tree.SelectItem;
import dev.icepilot.logs.tree.SqlExpression;
import dev.icepilot.logs.tree.SqlRelation;
import dev.icepilot.logs.tree.SqlRelation.Criteria;
import dev.icepilot.logs.tree.SqlRelation.Grouping;
import dev.icepilot.logs.tree.SqlRelation.Join;
import dev.icepilot.logs.tree.SqlRelation.JoinType;
import dev.icepilot.logs.tree.SqlRelation.Opaque;
import dev.icepilot.logs.tree.SqlRelation.Ordered;
import dev.icepilot.logs.tree.SqlRelation.Select;
import dev.icepilot.logs.tree.SqlRelation.SortKey;
import dev.icepilot.logs.tree.SqlRelation.Table;
import dev.icepilot.logs.tree.SqlStatement;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Builds statements from the parse trees of Trino's grammar, and of Presto's. */
final class TrinoTreeBuilder {
  static final AntlrExpressionBuilder EXPRESSIONS =
      new AntlrExpressionBuilder(TrinoTreeBuilder::relation);

  private TrinoTreeBuilder() {}

  static SqlStatement statement(ParseNode root) {
    ParseNode node = root.child(0);
    return switch (node.kind()) {
      case "StatementDefault" -> new SqlStatement(relation(node.child(0)), false);
      case "InsertInto" -> new SqlStatement(relation(node.lastChild()), true);
      case "Delete" -> change(node, ScanPurpose.DELETE);
      case "Update" -> change(node, ScanPurpose.UPDATE);
      case "Merge", "MergeInto" -> merge(node);
      default -> throw new SyntaxException(0);
    };
  }

  private static SqlStatement change(ParseNode node, ScanPurpose purpose) {
    return SqlStatement.changing(
        purpose,
        new Table(node.child(0).nameParts(), purpose),
        EXPRESSIONS.first(node.after("WHERE")),
        within(node.children("UpdateAssignment")));
  }

  private static SqlStatement merge(ParseNode node) {
    List<ParseNode> cases = node.children("MergeCase");
    SqlRelation joined =
        new Join(
            SqlStatement.mergeJoin(false, cases.stream().anyMatch(one -> one.has("NOT"))),
            SharedClauses.aliased(new Table(node.child(0).nameParts(), ScanPurpose.MERGE), node),
            relation(node.child("Relation")),
            Criteria.on(EXPRESSIONS.first(node.after("ON"))),
            false);
    return SqlStatement.merging(
        joined,
        EXPRESSIONS.all(cases.stream().flatMap(one -> one.after("AND").stream()).toList()),
        EXPRESSIONS.all(
            cases.stream()
                .flatMap(one -> one.children("Expression").stream().skip(one.has("AND") ? 1 : 0))
                .toList()));
  }

  private static List<SqlExpression> within(List<ParseNode> nodes) {
    return nodes.stream().flatMap(node -> EXPRESSIONS.within(node).stream()).toList();
  }

  private static SqlRelation relation(ParseNode node) {
    return switch (node.kind()) {
      case "RootQuery", "SubqueryRelation", "Lateral" -> relation(node.child("Query"));
      case "Query" ->
          SharedClauses.with(
              node.children("With"),
              relation(node.child("QueryNoWith")),
              TrinoTreeBuilder::relation);
      case "QueryNoWith" -> ordered(node);
      case "QueryTermDefault",
          "QueryPrimaryDefault",
          "Subquery",
          "RelationDefault",
          "SampledRelation",
          "ParenthesizedRelation" ->
          relation(node.child(0));
      case "SetOperation" -> SharedClauses.setOperation(node, TrinoTreeBuilder::relation);
      case "QuerySpecification" -> select(node);
      case "Table", "TableName" -> new Table(node.child(0).nameParts());
      case "AliasedRelation" -> SharedClauses.aliased(relation(node.child(0)), node);
      case "PatternRecognition" ->
          node.has("MATCH_RECOGNIZE")
              ? SharedClauses.aliased(
                  new Opaque(List.of(relation(node.child(0))), withinAllButFirst(node)), node)
              : relation(node.child(0));
      case "JoinRelation" -> join(node);
      default -> tableFunction(node);
    };
  }

  private static List<SqlExpression> withinAllButFirst(ParseNode node) {
    List<ParseNode> rest = node.children().subList(1, node.children().size());
    return Stream.concat(
            EXPRESSIONS.all(node.children("Expression")).stream(),
            within(rest.stream().filter(child -> !child.rule().equals("Expression")).toList())
                .stream())
        .toList();
  }

  /** So too VALUES and UNNEST. A query among the arguments is found with the expressions. */
  private static SqlRelation tableFunction(ParseNode node) {
    List<SqlRelation> tables =
        node.outermost(Set.of("TableArgumentRelation", "Expression")).stream()
            .filter(argument -> argument.kind().equals("TableArgumentTable"))
            .<SqlRelation>map(argument -> new Table(argument.child(0).nameParts()))
            .toList();
    return new Opaque(tables, EXPRESSIONS.within(node));
  }

  private static SqlRelation ordered(ParseNode node) {
    SqlRelation input = relation(node.child(0));
    List<SortKey> keys = EXPRESSIONS.sortKeys(node.children("SortItem"));
    SqlExpression limit = null;
    if (node.has("OFFSET") || node.has("FETCH")) {
      limit = SqlExpression.Constant.UNKNOWN;
    } else if (node.has("LIMIT")) {
      String count =
          node.find("LimitRowCount")
              .map(ParseNode::firstWord)
              .orElseGet(() -> node.words().get(node.words().size() - 1));
      limit = count.equals("ALL") ? null : SqlExpression.Literal.of(count);
    }
    return keys.isEmpty() && limit == null ? input : new Ordered(input, keys, limit);
  }

  private static SqlRelation select(ParseNode node) {
    SqlRelation from = null;
    for (ParseNode source : node.children("Relation")) {
      from =
          from == null
              ? relation(source)
              : new Join(JoinType.INNER, from, relation(source), Criteria.NONE, isLateral(source));
    }
    List<ParseNode> groups =
        node.find("GroupBy").map(clause -> clause.children("GroupingElement")).orElse(List.of());
    return new Select(
        from == null ? SqlRelation.SetOperation.NO_TABLE : from,
        EXPRESSIONS.first(node.after("WHERE")),
        node.children("SelectItem").stream().map(TrinoTreeBuilder::item).toList(),
        new Grouping(
            SharedClauses.hasQuantifier(node, "DISTINCT"),
            within(groups),
            groups.stream()
                .anyMatch(
                    group ->
                        !group.kind().equals("SingleGroupingSet")
                            || group.child(0).children().isEmpty()),
            EXPRESSIONS.first(node.after("HAVING"))),
        null,
        within(node.children("WindowDefinition")));
  }

  private static SelectItem item(ParseNode node) {
    if (node.kind().equals("SelectSingle")) {
      return new SelectItem.Value(
          EXPRESSIONS.of(node.child(0)),
          node.children("Identifier").stream().map(ParseNode::name).toList());
    }
    if (node.children().isEmpty()) {
      return SelectItem.Star.ALL;
    }
    ParseNode target = node.child(0);
    SqlExpression of =
        target.rule().equals("QualifiedName")
            ? new SqlExpression.Name(target.nameParts())
            : EXPRESSIONS.of(target);
    return of instanceof SqlExpression.Name name
        ? new SelectItem.Star(name.path(), List.of(), List.of(), SharedClauses.columnAliases(node))
        : new SelectItem.Value(new SqlExpression.FunctionCall("inline", List.of(of)), List.of());
  }

  private static SqlRelation join(ParseNode node) {
    ParseNode right =
        node.find("SampledRelation").orElseGet(() -> node.children("Relation").get(1));
    return new Join(
        SharedClauses.joinType(node),
        relation(node.child(0)),
        relation(right),
        SharedClauses.criteria(node, node.find("JoinCriteria"), EXPRESSIONS),
        isLateral(right));
  }

  private static boolean isLateral(ParseNode relation) {
    return relation.firstWord().equals("LATERAL");
  }
}
