package dev.icepilot.logs.engineplan;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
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
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.types.Types;

/**
 * Builds a query template from the {@code jsonPlan} of a Trino event. Trino has pushed its filters
 * to the scans already, so the nodes above them only show which columns are joined.
 */
public final class TrinoPlanReader {
  private static final Pattern ICEBERG_TABLE =
      Pattern.compile("([^:]+):(.+?)\\$data(@-?\\d+)?( .*)?", Pattern.DOTALL);
  private static final Pattern COLUMN = Pattern.compile("(?:(.+?) := )?(\\d{1,9}):([^:]+):.+");
  private static final Pattern RENAMING =
      Pattern.compile("(\\S+) := (?:CAST\\()?\"?([^\\s\"()]+?)\"?(?: AS bigint\\))?");
  private static final Pattern EQUALITY =
      Pattern.compile("\"?([^\\s\"(){},]+)\"? (=|->) \"?([^\\s\"(){},]+)");
  private static final Pattern TRANSPARENT =
      Pattern.compile(
          "Output|Aggregate|AssignUniqueId|MarkDistinct|Project|(Local|Remote)\\w+|(Partial)?Sort");

  private final JsonNode fragments;
  private final QueryTableResolver catalog;
  private final PlanExpressionParser expressions;
  private final List<PlanNode.Table> tables = new ArrayList<>();
  private final Map<String, Expr> symbols = new HashMap<>();
  private final Set<String> entered = new HashSet<>();

  /** By the id of a dynamic filter: the columns that it restricts, and the one that feeds it. */
  private final ListMultimap<String, Expr> probes = ArrayListMultimap.create();

  private final Map<String, Expr> builds = new LinkedHashMap<>();

  private TrinoPlanReader(
      JsonNode fragments, QueryTableResolver catalog, PlanExpressionParser expressions) {
    this.fragments = fragments;
    this.catalog = catalog;
    this.expressions = expressions;
  }

  /**
   * Throws an {@link InputException} for a plan that is anonymised, or in a form that is not known.
   */
  public static QueryTemplate read(
      JsonNode fragments, QueryTableResolver catalog, PlanExpressionParser expressions) {
    TrinoPlanReader plan = new TrinoPlanReader(fragments, catalog, expressions);
    PlanNode root = plan.fragment("0");
    for (Map.Entry<String, Expr> build : plan.builds.entrySet()) {
      for (Expr.ColumnRef probe :
          Iterables.filter(plan.probes.get(build.getKey()), Expr.ColumnRef.class)) {
        probe.table().conjuncts.add(new Expr.SemiJoin(probe, build.getValue()));
      }
    }
    return new QueryTemplate(plan.tables, List.of(root), true);
  }

  private PlanNode fragment(String id) {
    if (!fragments.has(id) || !entered.add(id)) {
      throw new InputException("the plan lacks its fragment " + id);
    }
    return node(fragments.get(id));
  }

  private PlanNode node(JsonNode node) {
    JsonNode descriptor = node.path("descriptor");
    if (!descriptor.isObject()) {
      throw new InputException("the plan is not in Trino's form");
    }
    String name = node.path("name").asText();
    List<PlanNode> inputs = new ArrayList<>();
    node.path("children").forEach(child -> inputs.add(node(child)));
    listed(descriptor.path("sourceFragmentIds")).forEach(id -> inputs.add(fragment(id)));
    if (name.equals("Aggregate")) {
      PlanNode.group(symbols(descriptor.path("keys")));
    }
    if (inputs.size() == 1) {
      noteUse(name, descriptor, inputs.get(0));
    }
    PlanNode plan;
    if (name.startsWith("Scan") || name.equals("TableScan")) {
      plan = scan(node);
    } else if (name.endsWith("Join") && inputs.size() == 2) {
      plan = join(node, name, inputs);
    } else if (name.startsWith("Filter") && inputs.size() == 1) {
      plan = new PlanNode.Where(inputs.get(0), conditionOrTrue(descriptor.path("filterPredicate")));
    } else if (inputs.size() == 1) {
      Set<Expr> partitionBy = new HashSet<>(symbols(descriptor.path("partitionBy")));
      plan =
          TRANSPARENT.matcher(name).matches()
              ? inputs.get(0)
              : new PlanNode.Barrier(inputs.get(0), partitionBy);
    } else {
      // The plan does not say which columns of a union's branches line up; its dynamic filters do.
      for (JsonNode output : node.path("outputs")) {
        symbols.remove(output.path("symbol").asText(output.path("name").asText()));
      }
      plan = new PlanNode.Union(inputs, List.of());
    }
    for (JsonNode detail : node.path("details")) {
      Matcher renaming = RENAMING.matcher(name.endsWith("Project") ? detail.asText() : "");
      if (renaming.matches() && symbols.containsKey(renaming.group(2))) {
        symbols.put(renaming.group(1), symbol(renaming.group(2)));
      }
    }
    return plan;
  }

  private void noteUse(String name, JsonNode descriptor, PlanNode input) {
    if (name.matches("Aggregate|(Partial)?Sort")) {
      input.needAllRows();
    } else if (name.matches("(Limit|TopN)(Partial)?")) {
      List<String> order = listed(descriptor.path("orderBy"));
      input.limit(
          new Expr.Constant(SqlConstant.number(descriptor.path("count").asText())),
          order.isEmpty() ? null : symbol(order.get(0)),
          order.indexOf("DESC") == 1);
    } else if (name.matches("TableWriter|MergeWriter")) {
      tables.stream()
          .filter(table -> !table.purpose.changesRows())
          .forEach(table -> table.purpose = ScanPurpose.WRITE_SOURCE);
    }
  }

  private PlanNode join(JsonNode node, String name, List<PlanNode> inputs) {
    List<Expr> equalities =
        pairs(node.path("descriptor").path("criteria").asText()).entries().stream()
            .<Expr>map(pair -> Expr.call("=", symbol(pair.getKey()), symbol(pair.getValue())))
            .toList();
    for (JsonNode detail : node.path("details")) {
      if (detail.asText().startsWith("dynamicFilterAssignments")) {
        pairs(detail.asText().substring(detail.asText().indexOf('{') + 1))
            .forEach((build, id) -> builds.put(id, symbol(build)));
      }
    }
    Expr criteria = new Call(Call.AND, equalities);
    if (name.equals("SemiJoin")) {
      // It only marks rows, unless it feeds a dynamic filter.
      boolean filters = node.path("details").toString().contains("dynamicFilterId");
      return PlanNode.Join.inner(inputs.get(0), inputs.get(1), filters ? criteria : Call.TRUE);
    }
    boolean inner = name.equals("InnerJoin") || name.equals("CrossJoin");
    Expr on =
        Expr.call(Call.AND, criteria, conditionOrTrue(node.path("descriptor").path("filter")));
    return new PlanNode.Join(
        inputs.get(0),
        inputs.get(1),
        on,
        !inner && !name.equals("RightJoin"),
        !inner && !name.equals("LeftJoin"));
  }

  private PlanNode scan(JsonNode node) {
    String handle = node.path("descriptor").path("table").asText();
    Matcher iceberg = ICEBERG_TABLE.matcher(handle);
    if (!iceberg.matches()) {
      if (handle.startsWith("[") || handle.matches("catalog_\\d.*") || !handle.contains(":")) {
        throw new InputException("the plan is anonymised");
      }
      return PlanNode.Union.NOTHING;
    }
    String name = iceberg.group(1) + "." + iceberg.group(2);
    PlanNode.Table table = catalog.findInPlan(name).map(PlanNode.Table::new).orElse(null);
    if (table == null) {
      return PlanNode.Union.NOTHING;
    }
    tables.add(table);
    List<Expr> conditions = new ArrayList<>();
    Expr column = Call.UNKNOWN;
    for (JsonNode detail : node.path("details")) {
      String line = detail.asText().strip();
      Matcher assignment = COLUMN.matcher(line);
      // Trino carries out DELETE and UPDATE as a MERGE too.
      if (line.matches(".*:\\$(merge_)?row_id:.*")) {
        table.purpose = ScanPurpose.MERGE;
      }
      if (line.startsWith(":: ")) {
        conditions.add(TrinoDomainParser.read(column.markRead(), line.substring(3)));
      } else if (assignment.matches()) {
        column =
            column(table, Integer.parseInt(assignment.group(2)), assignment.group(3)).markRead();
        if (assignment.group(1) != null) {
          symbols.put(assignment.group(1), column);
        }
      }
    }
    conditions.add(condition(node.path("descriptor").path("filterPredicate")));
    pairs(node.path("descriptor").path("dynamicFilters").asText())
        .forEach((probe, id) -> probes.put(id, symbol(probe)));
    table.planned.addAll(Conjuncts.of(new Call(Call.AND, conditions)));
    return table;
  }

  /** By name, since the table may have been made anew; by id if the column has been renamed. */
  private static Expr column(PlanNode.Table table, int id, String name) {
    Types.NestedField byId = table.schema().findField(id);
    if (byId != null && byId.name().equals(name) && table.schema().asStruct().field(id) != null) {
      return new Expr.ColumnRef(table, byId);
    }
    return NamedRelation.of(table)
        .resolve(List.of(name))
        .or(() -> NamedRelation.of(table).resolve(Splitter.on('.').splitToList(name)))
        .orElse(byId == null ? Call.UNKNOWN : new Expr.ColumnRef(table, byId));
  }

  private Expr condition(JsonNode text) {
    return text.asText().isBlank() ? Call.TRUE : expressions.read(text.asText(), this::field);
  }

  /** A condition above the scans only shows which tables are filtered, so a bad one is skipped. */
  private Expr conditionOrTrue(JsonNode text) {
    try {
      return condition(text);
    } catch (InputException e) {
      return Call.TRUE;
    }
  }

  private Expr field(List<String> path) {
    return path.size() == 1 ? symbol(path.get(0)) : Call.UNKNOWN;
  }

  private List<Expr> symbols(JsonNode list) {
    return listed(list).stream().map(this::symbol).toList();
  }

  private Expr symbol(String name) {
    return symbols.getOrDefault(name, Call.UNKNOWN);
  }

  private static ListMultimap<String, String> pairs(String text) {
    ListMultimap<String, String> pairs = LinkedListMultimap.create();
    EQUALITY.matcher(text).results().forEach(pair -> pairs.put(pair.group(1), pair.group(3)));
    return pairs;
  }

  private static List<String> listed(JsonNode text) {
    return Splitter.on(CharMatcher.anyOf("[], ")).omitEmptyStrings().splitToList(text.asText());
  }
}
