package dev.icepilot.logs.parser;

import dev.icepilot.api.scan.ScanPurpose;
import dev.icepilot.logs.tree.SqlRelation;
import dev.icepilot.logs.tree.SqlRelation.Criteria;
import dev.icepilot.logs.tree.SqlRelation.Join;
import dev.icepilot.logs.tree.SqlRelation.Table;
import dev.icepilot.logs.tree.SqlStatement;
import java.util.List;

/** Builds statements from the parse trees of Spark's grammar. */
final class SparkStatementBuilder {
  private static final AntlrExpressionBuilder EXPRESSIONS = SparkQueryBuilder.EXPRESSIONS;

  private SparkStatementBuilder() {}

  static SqlStatement of(ParseNode root) {
    ParseNode node = root.child(0);
    if (node.kind().equals("StatementDefault")) {
      return new SqlStatement(SparkQueryBuilder.relation(node.child(0)), false);
    }
    if (!node.kind().equals("DmlStatement")) {
      throw new SyntaxException(0);
    }
    SqlStatement write = write(node.child("DmlStatementNoWith"));
    return write.with(
        SharedClauses.with(node.children("Ctes"), write.query(), SparkQueryBuilder::relation));
  }

  private static SqlStatement write(ParseNode node) {
    return switch (node.kind()) {
      case "SingleInsertQuery" ->
          new SqlStatement(SparkQueryBuilder.relation(node.child("Query")), true);
      case "MultiInsertQuery" ->
          new SqlStatement(
              SparkQueryBuilder.fromFirst(
                  node,
                  node.children("MultiInsertQueryBody").stream()
                      .map(body -> body.child(1))
                      .toList()),
              true);
      case "DeleteFromTable" -> change(node, ScanPurpose.DELETE);
      case "UpdateTable" -> change(node, ScanPurpose.UPDATE);
      default -> merge(node);
    };
  }

  private static SqlRelation target(ParseNode node, ScanPurpose purpose) {
    return SharedClauses.aliased(
        new Table(node.child(0).nameParts(), purpose), node.child("TableAlias"));
  }

  private static SqlStatement change(ParseNode node, ScanPurpose purpose) {
    return SqlStatement.changing(
        purpose,
        target(node, purpose),
        SparkQueryBuilder.condition(node, "WhereClause"),
        node.find("SetClause").map(EXPRESSIONS::within).orElse(List.of()));
  }

  private static SqlStatement merge(ParseNode node) {
    SqlRelation source =
        node.find("Query")
            .map(SparkQueryBuilder::relation)
            .orElseGet(() -> new Table(node.children("IdentifierReference").get(1).nameParts()));
    SqlRelation joined =
        new Join(
            SqlStatement.mergeJoin(
                node.find("NotMatchedBySourceClause").isPresent(),
                node.find("NotMatchedClause").isPresent()),
            target(node, ScanPurpose.MERGE),
            SharedClauses.aliased(source, node.children("TableAlias").get(1)),
            Criteria.on(EXPRESSIONS.of(node.child("BooleanExpression"))),
            false);
    List<ParseNode> clauses =
        node.children().stream().filter(clause -> clause.rule().contains("Matched")).toList();
    return SqlStatement.merging(
        joined,
        EXPRESSIONS.all(
            clauses.stream()
                .flatMap(clause -> clause.children("BooleanExpression").stream())
                .toList()),
        clauses.stream()
            .flatMap(clause -> EXPRESSIONS.within(clause.lastChild()).stream())
            .toList());
  }
}
