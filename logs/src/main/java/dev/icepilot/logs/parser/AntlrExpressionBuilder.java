package dev.icepilot.logs.parser;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.icepilot.logs.constant.SqlConstant;
import dev.icepilot.logs.tree.SqlExpression;
import dev.icepilot.logs.tree.SqlExpression.Aggregate;
import dev.icepilot.logs.tree.SqlExpression.Constant;
import dev.icepilot.logs.tree.SqlExpression.FunctionCall;
import dev.icepilot.logs.tree.SqlExpression.Interval;
import dev.icepilot.logs.tree.SqlExpression.Literal;
import dev.icepilot.logs.tree.SqlExpression.Name;
import dev.icepilot.logs.tree.SqlExpression.Operator;
import dev.icepilot.logs.tree.SqlExpression.Subquery;
import dev.icepilot.logs.tree.SqlExpression.Window;
import dev.icepilot.logs.tree.SqlRelation;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Builds expressions from the parse trees of Trino, Presto and Spark. A form that is not listed
 * becomes an operator over all that is inside it, so that no column or subquery is lost.
 */
final class AntlrExpressionBuilder {
  private static final Set<String> OPERANDS =
      Set.of("Expression", "BooleanExpression", "ValueExpression", "PrimaryExpression", "Query");
  private static final Set<String> WRAPPERS =
      Set.of(
          "Expression",
          "ValueExpressionDefault",
          "ConstantDefault",
          "ParenthesizedExpression",
          "Predicated");
  private static final Map<String, String> COMPARISONS =
      Map.of("==", "=", "!=", "<>", "!>", "<=", "!<", ">=");

  private final Function<ParseNode, SqlRelation> queries;

  AntlrExpressionBuilder(Function<ParseNode, SqlRelation> queries) {
    this.queries = queries;
  }

  /** Steps down through the nodes that only hold another. */
  static ParseNode unwrapped(ParseNode outer) {
    ParseNode node = outer;
    while (WRAPPERS.contains(node.kind()) && node.children().size() == 1) {
      node = node.child(0);
    }
    return node;
  }

  /** The outermost expressions and subqueries below a node. */
  List<SqlExpression> within(ParseNode node) {
    return all(node.outermost(OPERANDS));
  }

  List<SqlExpression> all(List<ParseNode> nodes) {
    List<SqlExpression> expressions = new ArrayList<>(nodes.size());
    nodes.forEach(node -> expressions.add(of(node)));
    return expressions;
  }

  /** The first of some expressions, as of a clause that may be missing. */
  @Nullable SqlExpression first(List<ParseNode> nodes) {
    return nodes.isEmpty() ? null : of(nodes.get(0));
  }

  List<SqlRelation.SortKey> sortKeys(List<ParseNode> items) {
    return items.stream()
        .map(item -> new SqlRelation.SortKey(within(item).get(0), item.has("DESC")))
        .toList();
  }

  SqlExpression of(ParseNode outer) {
    ParseNode node = unwrapped(outer);
    return switch (node.kind()) {
      case "Query" -> new Subquery(queries.apply(node));
      case "SubqueryExpression" -> of(node.child(0));
      case "ColumnReference" -> new Name(node.nameParts());
      case "Dereference" ->
          of(node.child(0)) instanceof Name base
              ? new Name(
                  Stream.concat(base.path().stream(), node.child(1).nameParts().stream()).toList())
              : new Operator("field", within(node));
      case "And", "Or", "LogicalBinary" -> junction(node);
      case "LogicalNot" -> new Operator("not", within(node));
      case "Exists" -> new Operator("exists", within(node));
      case "Predicated" -> predicate(of(node.child(0)), node.child(1));
      case "Comparison" -> comparison(node, within(node));
      case "ArithmeticBinary", "Concatenation" ->
          new Operator(lower(node.words().get(0)), within(node));
      case "ShiftExpression" -> new Operator(node.child(1).text(), within(node));
      case "ArithmeticUnary" ->
          node.has("+")
              ? of(node.child(0))
              : new Operator(node.has("-") ? "negate" : "~", within(node));
      case "AtTimeZone" ->
          new FunctionCall(
              "at_timezone", List.of(of(node.child(0)), literal(node.child(1).child(0))));
      case "Cast", "CastByColon" -> cast(of(node.child(0)), node.child(1));
      case "FunctionCall" -> call(node);
      case "Measure" -> new Window(within(node), List.of());
      case "First", "Last", "Any_value", "Listagg", "GroupingOperation" ->
          new Aggregate(within(node));
      case "CurrentLike", "SpecialDateTimeFunction" ->
          new FunctionCall(lower(node.firstWord()), List.of());
      case "Extract" -> withUnit("extract", node);
      case "Timestampadd", "Timestampdiff" -> withUnit(lower(node.firstWord()), node);
      case "Trim" -> new FunctionCall(node.has("FROM") ? "function" : "trim", within(node));
      case "Substring", "Position", "Overlay", "Normalize" ->
          new FunctionCall(lower(node.kind()), within(node));
      case "Parameter" -> SqlExpression.Constant.UNKNOWN;
      case "SearchedCase", "SimpleCase" -> new Operator("case", within(node));
      default ->
          node.kind().endsWith("Literal") || node.kind().equals("TypeConstructor")
              ? literal(node)
              : new Operator(lower(node.kind()), within(node));
    };
  }

  /** The parser nests a chain to the left, as deep as it is long. */
  private SqlExpression junction(ParseNode node) {
    Deque<SqlExpression> terms = new ArrayDeque<>();
    ParseNode left = node;
    for (;
        left.kind().equals(node.kind()) && left.words().equals(node.words());
        left = left.child(0)) {
      terms.addFirst(of(left.child(1)));
    }
    terms.addFirst(of(left));
    return new Operator(lower(node.words().get(0)), List.copyOf(terms));
  }

  private static SqlExpression comparison(ParseNode node, List<SqlExpression> operands) {
    String operator = node.child("ComparisonOperator").text();
    return new Operator(COMPARISONS.getOrDefault(operator, operator), operands);
  }

  private SqlExpression predicate(SqlExpression value, ParseNode test) {
    List<SqlExpression> operands = Lists.newArrayList(value);
    operands.addAll(within(test));
    test.find("StringLit").ifPresent(escape -> operands.add(literal(escape)));
    if (test.kind().equals("Comparison")) {
      return comparison(test, operands);
    }
    if (test.kind().equals("QuantifiedComparison")) {
      boolean in = test.child(0).has("=") && !test.child(1).has("ALL");
      return new Operator(in ? "in" : "quantified", operands);
    }
    List<String> words = test.words();
    boolean negated = words.remove("NOT") || test.find("ErrorCapturingNot").isPresent();
    String name = lower(words.get(0).equals("IS") ? words.get(1) : words.get(0));
    return (switch (name) {
          case "null", "unknown" -> new Operator("is null", operands);
          case "true", "false" ->
              SqlExpression.operator("<=>", value, SqlExpression.truth(name.equals("true")));
          case "distinct" -> new Operator("<=>", operands).negatedIf(true);
          case "like", "ilike" -> {
            if (!words.contains("(")) {
              yield new Operator(name, operands);
            }
            // The NOT of LIKE ANY belongs to each pattern.
            yield new Operator(
                words.contains("ALL") == negated ? "or" : "and",
                operands.stream()
                    .skip(1)
                    .map(pattern -> SqlExpression.operator(name, value, pattern))
                    .toList());
          }
          default -> new Operator(name, operands);
        })
        .negatedIf(negated);
  }

  private SqlExpression call(ParseNode node) {
    List<SqlExpression> operands = within(node);
    ParseNode window = node.find("Over").or(() -> node.find("WindowSpec")).orElse(null);
    if (window != null) {
      ParseNode specification = window.find("WindowSpecification").orElse(window);
      return new Window(operands, all(specification.after("PARTITION")));
    }
    if (node.has("FILTER")
        || node.has("BY")
        || node.has("*")
        || node.find("Filter").or(() -> node.find("SetQuantifier")).isPresent()) {
      return new Aggregate(operands);
    }
    ParseNode name = node.find("QualifiedName").orElseGet(() -> node.child("FunctionName"));
    if (name.has("(")) {
      return new Operator("function", operands);
    }
    return new FunctionCall(lower(name.name()), operands);
  }

  /** The unit is a keyword, or in Spark perhaps a string. */
  private SqlExpression withUnit(String function, ParseNode node) {
    ParseNode unit = node.child(0);
    List<SqlExpression> arguments = within(node);
    arguments.add(
        0, unit.rule().equals("StringLit") ? literal(unit) : SqlExpression.text(unit.name()));
    return new FunctionCall(function, arguments);
  }

  private static SqlExpression cast(SqlExpression value, ParseNode type) {
    return TypeNames.cast(value, type.text(), false);
  }

  private SqlExpression literal(ParseNode node) {
    return switch (node.kind()) {
      case "NullLiteral" -> new Constant(SqlConstant.Absent.NULL);
      case "BooleanLiteral" -> SqlExpression.truth(node.firstWord().equals("TRUE"));
      case "NumericLiteral", "IntervalValue" -> signed(node.text(), Literal.of(node.text()));
      case "StringLiteral", "IntervalLiteral" -> literal(node.child(0));
      case "StringLit" -> {
        List<SqlExpression> parts = node.children().stream().map(this::literal).toList();
        yield parts.size() == 1 ? parts.get(0) : new FunctionCall("concat", parts);
      }
      case "SingleStringLit" -> literal(node.child(0));
      case "BasicStringLiteral", "UnicodeStringLiteral", "SingleStringLiteralValue" ->
          Literal.of(node.firstWord());
      case "TypeConstructor" -> {
        SqlExpression text = literal(node.lastChild());
        yield node.firstWord().equals("INTERVAL")
            ? new Interval(text, "")
            : TypeNames.cast(text, node.firstWord(), true);
      }
      case "Interval" -> interval(node);
      default -> SqlExpression.Constant.UNKNOWN;
    };
  }

  private static SqlExpression signed(String text, SqlExpression value) {
    return text.startsWith("-") ? SqlExpression.operator("negate", value) : value;
  }

  private SqlExpression interval(ParseNode node) {
    if (node.find("String").isPresent()) {
      return new Interval(signed(node.has("-") ? "-" : "", literal(node.child(0))), units(node));
    }
    ParseNode body = node.child(0).child(0);
    List<SqlExpression> amounts =
        body.children("IntervalValue").stream().map(this::literal).toList();
    if (body.has("TO")) {
      return new Interval(amounts.get(0), units(body));
    }
    return Streams.zip(
            amounts.stream(),
            body.children("UnitInMultiUnits").stream(),
            (amount, unit) -> (SqlExpression) new Interval(amount, lower(unit.text())))
        .reduce((sum, next) -> SqlExpression.operator("+", sum, next))
        .orElseThrow();
  }

  private static String units(ParseNode interval) {
    return interval.children().stream()
        .skip(1)
        .map(unit -> lower(unit.text()))
        .collect(Collectors.joining(" to "));
  }

  private static String lower(String text) {
    return text.toLowerCase(Locale.ROOT);
  }
}
