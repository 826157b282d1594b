package dev.icepilot.logs.parser;

import static java.util.Objects.requireNonNull;

import dev.icepilot.logs.tree.SelectItem;
import dev.icepilot.logs.tree.SqlExpression;
import dev.icepilot.logs.tree.SqlRelation;
import dev.icepilot.logs.tree.SqlRelation.Grouping;
import dev.icepilot.logs.tree.SqlRelation.Opaque;
import dev.icepilot.logs.tree.SqlRelation.Ordered;
import dev.icepilot.logs.tree.SqlRelation.Select;
import dev.icepilot.logs.tree.SqlRelation.SetOperation;
import dev.icepilot.logs.tree.SqlRelation.SortKey;
import dev.icepilot.logs.tree.SqlRelation.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds queries from the parse trees of Spark's grammar. */
final class SparkQueryBuilder {
  static final AntlrExpressionBuilder EXPRESSIONS =
      new AntlrExpressionBuilder(SparkQueryBuilder::relation);

  private SparkQueryBuilder() {}

  static SqlRelation relation(ParseNode node) {
    return switch (node.kind()) {
      case "Query" ->
          SharedClauses.with(
              node.children("Ctes"),
              ordered(relation(node.child("QueryTerm")), node.child("QueryOrganization")),
              SparkQueryBuilder::relation);
      case "QueryTermDefault",
          "QueryPrimaryDefault",
          "Subquery",
          "FromStmt",
          "InlineTableDefault1" ->
          relation(node.child(0));
      case "SetOperation" -> SharedClauses.setOperation(node, SparkQueryBuilder::relation);
      case "OperatorPipeStatement" -> pipe(relation(node.child(0)), node.child(1));
      case "RegularQuerySpecification", "TransformQuerySpecification" ->
          select(
              node.find("FromClause")
                  .map(SparkFromBuilder::of)
                  .orElse(SqlRelation.SetOperation.NO_TABLE),
              node);
      case "FromStatement" -> fromFirst(node, node.children("FromStatementBody"));
      case "Table" -> new Table(node.child(0).nameParts());
      default -> new Opaque(List.of(), EXPRESSIONS.within(node));
    };
  }

  /** Hive's form, in which one FROM serves each SELECT after it. */
  static SqlRelation fromFirst(ParseNode node, List<ParseNode> bodies) {
    SqlRelation from = SparkFromBuilder.of(node.child("FromClause"));
    List<SqlRelation> selects =
        bodies.stream()
            .map(body -> ordered(select(from, body), body.child("QueryOrganization")))
            .toList();
    return selects.isEmpty()
        ? from
        : selects.size() == 1 ? selects.get(0) : new Opaque(selects, List.of());
  }

  static @Nullable SqlExpression condition(ParseNode node, String clause) {
    return node.find(clause).map(found -> EXPRESSIONS.of(found.child(0))).orElse(null);
  }

  private static SqlRelation ordered(SqlRelation input, ParseNode clauses) {
    if (clauses.words().isEmpty() && clauses.children().isEmpty()) {
      return input;
    }
    List<SortKey> keys = new ArrayList<>(EXPRESSIONS.sortKeys(clauses.children("SortItem")));
    Stream.of("CLUSTER", "DISTRIBUTE")
        .flatMap(word -> clauses.after(word).stream())
        .filter(key -> key.rule().equals("Expression"))
        .forEach(key -> keys.add(new SortKey(EXPRESSIONS.of(key), false)));
    clauses.find("WindowClause").stream()
        .flatMap(windows -> EXPRESSIONS.within(windows).stream())
        .forEach(key -> keys.add(new SortKey(key, false)));
    return new Ordered(
        input,
        keys,
        clauses.has("OFFSET")
            ? SqlExpression.Constant.UNKNOWN
            : EXPRESSIONS.first(clauses.after("LIMIT")));
  }

  /** Reads the clauses among a node's children. */
  private static SqlRelation select(SqlRelation source, ParseNode node) {
    SqlRelation from = SparkFromBuilder.withLateralViews(source, node);
    ParseNode list = node.find("SelectClause").orElse(null);
    Select select =
        new Select(
            from,
            condition(node, "WhereClause"),
            list == null
                ? EXPRESSIONS.within(node.child("TransformClause")).stream()
                    .<SelectItem>map(value -> new SelectItem.Value(value, List.of()))
                    .toList()
                : items(list),
            grouping(node, list != null && SharedClauses.hasQuantifier(list, "DISTINCT")),
            condition(node, "QualifyClause"),
            node.find("WindowClause").map(EXPRESSIONS::within).orElse(List.of()));
    return list == null ? new Opaque(List.of(select), List.of()) : select;
  }

  private static Grouping grouping(ParseNode node, boolean distinct) {
    ParseNode clause = node.find("AggregationClause").orElse(null);
    boolean subtotals =
        clause != null
            && (clause.has("WITH")
                || clause.has("SETS")
                || clause.children().stream()
                    .anyMatch(key -> key.find("GroupingAnalytics").isPresent()));
    return new Grouping(
        distinct,
        clause == null ? List.of() : EXPRESSIONS.within(clause),
        subtotals,
        condition(node, "HavingClause"));
  }

  private static List<SelectItem> items(ParseNode clause) {
    return clause.children("NamedExpressionSeq").stream()
        .flatMap(list -> list.children().stream())
        .map(SparkQueryBuilder::item)
        .toList();
  }

  private static SelectItem item(ParseNode named) {
    ParseNode value = AntlrExpressionBuilder.unwrapped(named.child(0));
    if (value.kind().equals("Star")) {
      return star(
          value.find("QualifiedName").map(ParseNode::nameParts).orElse(List.of()),
          value.find("ExceptClause").map(except -> except.child(0).children()).orElse(List.of()));
    }
    return new SelectItem.Value(
        EXPRESSIONS.of(value),
        named
            .find("ErrorCapturingIdentifier")
            .map(alias -> List.of(alias.name()))
            .orElseGet(() -> SharedClauses.columnAliases(named)));
  }

  /**
   * Leaving out a struct's field changes its column. A table's name before a column is not told
   * from that.
   */
  private static SelectItem star(List<String> of, List<ParseNode> leftOut) {
    List<List<String>> paths = leftOut.stream().map(ParseNode::nameParts).toList();
    return paths.stream().allMatch(path -> path.size() == 1)
        ? new SelectItem.Star(
            of, paths.stream().map(path -> path.get(0)).toList(), List.of(), List.of())
        : new SelectItem.Value(new SqlExpression.FunctionCall("inline", List.of()), List.of());
  }

  private static SqlRelation pipe(SqlRelation input, ParseNode step) {
    List<String> words = step.words();
    return switch (words.isEmpty() ? step.child(0).rule() : words.get(0)) {
      case "SelectClause" -> select(input, step);
      case "WhereClause" -> Select.of(input, condition(step, "WhereClause"), List.of());
      case "EXTEND" ->
          Select.of(
              input,
              null,
              Stream.concat(Stream.of(SelectItem.Star.ALL), items(step).stream()).toList());
      case "DROP" -> Select.of(input, null, List.of(star(List.of(), step.child(0).children())));
      case "SET" -> {
        List<SelectItem.Value> values = new ArrayList<>();
        String column = null;
        for (ParseNode part : step.child(0).children()) {
          if (part.rule().equals("Expression")) {
            values.add(new SelectItem.Value(EXPRESSIONS.of(part), List.of(requireNonNull(column))));
          }
          column = part.name();
        }
        yield Select.of(
            input, null, List.of(new SelectItem.Star(List.of(), List.of(), values, List.of())));
      }
      case "AS" -> SharedClauses.aliased(input, step);
      case "AGGREGATE" -> {
        List<SelectItem> keys =
            step.find("AggregationClause").stream()
                .flatMap(clause -> clause.children().stream())
                .filter(key -> key.find("Expression").isPresent())
                .map(SparkQueryBuilder::item)
                .toList();
        List<SelectItem> all = Stream.concat(keys.stream(), items(step).stream()).toList();
        yield new Select(
            input,
            null,
            all.isEmpty() ? List.of(SelectItem.Star.ALL) : all,
            grouping(step, false),
            null,
            List.of());
      }
      case "UNION", "INTERSECT", "EXCEPT", "MINUS" ->
          new SetOperation(
              List.of(input, relation(step.child("QueryPrimary"))),
              SharedClauses.comparesRows(step));
      case "QueryOrganization" -> ordered(input, step.child(0));
      default -> SparkFromBuilder.extended(input, step.children());
    };
  }
}
