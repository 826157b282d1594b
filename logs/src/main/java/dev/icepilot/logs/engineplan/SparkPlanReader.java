package dev.icepilot.logs.engineplan;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.icepilot.api.InputException;
import dev.icepilot.api.scan.ScanPurpose;
import dev.icepilot.logs.constant.SqlConstant;
import dev.icepilot.logs.filter.QueryTemplate;
import dev.icepilot.logs.plan.Conjuncts;
import dev.icepilot.logs.plan.Expr;
import dev.icepilot.logs.plan.Expr.Call;
import dev.icepilot.logs.plan.NamedRelation;
import dev.icepilot.logs.plan.PlanNode;
import dev.icepilot.logs.plan.QueryTableResolver;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Builds a query template from the {@code sparkPlanInfo} of a Spark execution. Each scan lists the
 * filters that Iceberg was given, and an attribute such as {@code id#6L} is unique in the plan.
 */
public final class SparkPlanReader {
  private static final Pattern SCAN =
      Pattern.compile(
          "BatchScan (\\S+?)\\[([^\\]]*+)] (?:\\S+ \\(branch=[^)]*\\) \\[filters=(.*?), groupedBy=|Iceberg\\w*Scan\\(table=.*?filters=(.*?)(?:, (?:runtimeFilters|groupedBy|caseSensitive)=|\\) RuntimeFilters)|\\S+ \\[filters=(.*?)(?:, groupedBy=|] RuntimeFilters)).*",
          Pattern.DOTALL);
  private static final Pattern ATTRIBUTE = Pattern.compile("([^\\s,(\\[#][^,(\\[#]*)#(\\d+)");
  private static final Pattern JOIN =
      Pattern.compile(
          "\\w+Join(?:\\(skew=true\\))? \\[([^\\]]*+)], \\[([^\\]]*+)], (\\w+).*", Pattern.DOTALL);
  private static final Pattern AGGREGATE = Pattern.compile("\\w*Aggregate\\(keys?=\\[([^\\]]*+)]");
  private static final Pattern LIMIT =
      Pattern.compile(
          "(?:Collect|Local)Limit (\\d{1,18})$|TakeOrderedAndProject\\(limit=(\\d{1,18}), orderBy=\\[(?:[^()#]+#(\\d+)L? (ASC|DESC))?");
  private static final Pattern WRITE =
      Pattern.compile(
          "AppendData|Overwrite.*|ReplaceData|WriteDelta|.*TableAsSelect|.*InsertInto.*|WriteFiles");
  private static final Pattern KEY =
      Pattern.compile("(?:cast\\()?[^()#]+#(\\d+)L?(?: as bigint\\))?");
  private static final Pattern RENAMING =
      Pattern.compile("[\\[ ][^\\s()#]+#(\\d+)L? AS [^#]+#(\\d+)");
  private static final Pattern TRANSPARENT =
      Pattern.compile(
          "Project|Filter|Sort|\\w*Aggregate|\\w*Exchange|\\w+QueryStage|AQEShuffleRead|AdaptiveSparkPlan|InputAdapter|ColumnarToRow|WholeStageCodegen.*");
  private static final Pattern FUNCTION_OF_ATTRIBUTE =
      Pattern.compile(
          "\\b(?!isnotnull|isnull|StartsWith|dynamicpruning|might_contain|xxhash64)(\\w++)\\([^()#]*+#(\\d+)[^()#]*+\\)");

  private final QueryTableResolver catalog;
  private final PlanExpressionParser expressions;
  private final List<PlanNode.Table> tables = new ArrayList<>();
  private final List<PlanNode> roots = new ArrayList<>();
  private final Map<String, Expr> attributes = new HashMap<>();
  private List<String> nodeNames = List.of();

  private SparkPlanReader(QueryTableResolver catalog, PlanExpressionParser expressions) {
    this.catalog = catalog;
    this.expressions = expressions;
  }

  public static QueryTemplate read(
      JsonNode root, QueryTableResolver catalog, PlanExpressionParser expressions) {
    SparkPlanReader plan = new SparkPlanReader(catalog, expressions);
    plan.nodeNames = root.findValuesAsText("nodeName");
    plan.roots.add(plan.node(root));
    return new QueryTemplate(plan.tables, plan.roots, true);
  }

  private PlanNode node(JsonNode node) {
    String name = node.path("nodeName").asText();
    String text = node.path("simpleString").asText();
    List<PlanNode> inputs = new ArrayList<>();
    for (JsonNode child : node.path("children")) {
      String kind = child.path("nodeName").asText();
      // Pruning subqueries and reused steps repeat another scan, and a cached table needs none.
      if (kind.equals("Subquery")) {
        roots.add(node(child));
      } else if (!kind.matches("Subquery.*Broadcast|Reused.*|InMemoryTableScan")) {
        inputs.add(node(child));
      }
    }
    Matcher scan = SCAN.matcher(text);
    if (scan.matches()) {
      return scan(scan);
    }
    Matcher join = JOIN.matcher(text);
    if (join.matches() && inputs.size() == 2) {
      return join(join, inputs);
    }
    if (inputs.size() != 1) {
      // A union's columns have the attributes of its first branch, but are more than those.
      if (name.equals("Union")) {
        inputs.forEach(input -> attributes.values().removeIf(input::provides));
      }
      return new PlanNode.Union(inputs, List.of());
    }
    Matcher aggregate = AGGREGATE.matcher(text);
    if (aggregate.lookingAt()) {
      PlanNode.group(keys(aggregate.group(1)));
    }
    if (name.matches("\\w*Aggregate|Sort")) {
      inputs.get(0).needAllRows();
    }
    Matcher limit = LIMIT.matcher(text);
    if (limit.lookingAt()) {
      boolean ordered = limit.group(1) == null;
      inputs
          .get(0)
          .limit(
              new Expr.Constant(SqlConstant.number(limit.group(ordered ? 2 : 1))),
              ordered ? attribute(String.valueOf(limit.group(3))) : null,
              "DESC".equals(limit.group(4)));
    }
    if (name.equals("Project")) {
      RENAMING
          .matcher(text)
          .results()
          .forEach(renaming -> attributes.put(renaming.group(2), attribute(renaming.group(1))));
    }
    if (name.equals("Filter")
        && node.findValuesAsText("nodeName").stream().noneMatch(below -> below.endsWith("Join"))) {
      noteUnpushed(text);
    }
    return TRANSPARENT.matcher(name).matches()
        ? inputs.get(0)
        : PlanNode.Barrier.closed(inputs.get(0));
  }

  /** A function of a column in a filter above a scan is one that Iceberg was not given. */
  private void noteUnpushed(String filter) {
    for (Matcher call = FUNCTION_OF_ATTRIBUTE.matcher(filter); call.find(); ) {
      if (attribute(call.group(2)) instanceof Expr.ColumnRef column) {
        String function = call.group(1).toLowerCase(Locale.ROOT);
        column.table().planned.addAll(Conjuncts.of(Expr.call(function, column)));
      }
    }
  }

  private PlanNode join(Matcher join, List<PlanNode> inputs) {
    List<Expr> left = keys(join.group(1));
    List<Expr> right = keys(join.group(2));
    List<Expr> equalities =
        IntStream.range(0, left.size() == right.size() ? left.size() : 0)
            .<Expr>mapToObj(i -> Expr.call("=", left.get(i), right.get(i)))
            .toList();
    String type = join.group(3);
    boolean inner = type.equals("Inner") || type.equals("LeftSemi") || type.equals("Cross");
    // NOT IN is an anti join for which a null on the right matters too.
    return new PlanNode.Join(
        inputs.get(0),
        inputs.get(1),
        new Call(Call.AND, equalities),
        !inner && !type.equals("RightOuter"),
        !inner && !type.equals("LeftOuter"));
  }

  private List<Expr> keys(String list) {
    return Splitter.on(", ")
        .splitToStream(list)
        .map(KEY::matcher)
        .map(key -> key.matches() ? attribute(key.group(1)) : Call.UNKNOWN)
        .toList();
  }

  private PlanNode scan(Matcher scan) {
    PlanNode.Table table = catalog.findInPlan(scan.group(1)).map(PlanNode.Table::new).orElse(null);
    if (table == null) {
      return PlanNode.Union.NOTHING;
    }
    tables.add(table);
    table.purpose = purpose(scan.group(2));
    NamedRelation relation = NamedRelation.of(table);
    Function<List<String>, Expr> names = path -> relation.resolve(path).orElse(Call.UNKNOWN);
    for (Matcher column = ATTRIBUTE.matcher(scan.group(2)); column.find(); ) {
      attributes.put(column.group(2), names.apply(List.of(column.group(1))).markRead());
    }
    String filters =
        Stream.of(scan.group(3), scan.group(4), scan.group(5))
            .filter(Objects::nonNull)
            .findFirst()
            .orElseThrow();
    for (Expr filter : filters(filters, names)) {
      // Spark adds NOT NULL to whatever it compares, and the plan does not tell those from the
      // user's.
      Conjuncts.of(filter.markRead()).stream()
          .filter(conjunct -> !(conjunct instanceof Call call && call.is("is not null")))
          .map(SparkPlanReader::withPrefixes)
          .forEach(table.planned::add);
    }
    return table;
  }

  /**
   * Spark reads the file of each row that it changes. Its plan does not tell UPDATE from DELETE.
   */
  private ScanPurpose purpose(String columns) {
    if (nodeNames.stream().noneMatch(WRITE.asMatchPredicate())) {
      return ScanPurpose.QUERY;
    }
    if (!columns.contains("_file#")
        || Collections.disjoint(nodeNames, List.of("ReplaceData", "WriteDelta"))) {
      return ScanPurpose.WRITE_SOURCE;
    }
    return nodeNames.contains("MergeRows") ? ScanPurpose.MERGE : ScanPurpose.UPDATE;
  }

  /** Iceberg does not escape a quote in a string, so that one filter may have to be left out. */
  private List<Expr> filters(String list, Function<List<String>, Expr> names) {
    try {
      return list.isBlank()
          ? List.of()
          : ((Call) expressions.read("filters(" + list + ")", names)).args();
    } catch (InputException e) {
      List<Expr> filters = new ArrayList<>();

      for (String filter :
          Splitter.onPattern("(?<=[\\w')]), (?=[(\\w.]+ (?:[=<>!]|IS |IN |LIKE |NOT ))")
              .split(list)) {
        if (CharMatcher.is('\'').countIn(filter) % 2 == 0) {
          try {
            filters.add(expressions.read(filter, names));
          } catch (InputException unreadable) {
            // Leaving a filter out only widens the scan.
          }
        }
      }
      return filters;
    }
  }

  /** Here LIKE is only ever a prefix, in which no character is special. */
  private static Expr withPrefixes(Expr expr) {
    if (!(expr instanceof Call call)) {
      return expr;
    }
    if (call.name().endsWith("like")
        && call.args().size() == 2
        && call.args().get(1) instanceof Expr.Constant known
        && known.value() instanceof SqlConstant.Text pattern
        && pattern.value().endsWith("%")) {
      SqlConstant prefix =
          new SqlConstant.Text(pattern.value().substring(0, pattern.value().length() - 1));
      String name = call.name().replace("like", "starts_with");
      return Expr.call(name, call.args().get(0), new Expr.Constant(prefix));
    }
    return call.isJunction()
        ? new Call(call.name(), call.args().stream().map(SparkPlanReader::withPrefixes).toList())
        : expr;
  }

  private Expr attribute(String id) {
    return attributes.getOrDefault(id, Call.UNKNOWN);
  }
}
