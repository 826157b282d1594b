package dev.icepilot.core.reads;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import dev.icepilot.core.InputException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.iceberg.types.Types;

/**
 * Lowers the {@code jsonPlan} of a Trino event. The engine has pushed its filters to the scans
 * already, so the nodes above them matter only for which columns are joined to which.
 */
final class TrinoPlan {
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
  private final Tables catalog;
  private final PlanExpressions expressions;
  private final List<Rel.Table> tables = new ArrayList<>();
  private final Map<String, Term> symbols = new HashMap<>();
  private final Set<String> entered = new HashSet<>();

  /** By the id of a dynamic filter: the columns that it restricts, and the one that feeds it. */
  private final ListMultimap<String, Term> probes = ArrayListMultimap.create();

  private final Map<String, Term> builds = new LinkedHashMap<>();

  private TrinoPlan(JsonNode fragments, Tables catalog, PlanExpressions expressions) {
    this.fragments = fragments;
    this.catalog = catalog;
    this.expressions = expressions;
  }

  /**
   * Throws an {@link InputException} for a plan that is anonymised, or in a form that is not known.
   */
  static Template read(JsonNode fragments, Tables catalog, PlanExpressions expressions) {
    TrinoPlan plan = new TrinoPlan(fragments, catalog, expressions);
    Rel root = plan.fragment("0");
    plan.builds.forEach(
        (id, build) ->
            plan.probes
                .get(id)
                .forEach(
                    probe -> {
                      if (probe instanceof Term.Ref ref) {
                        ref.table().conjuncts.add(new Term.Member(probe, build));
                      }
                    }));
    return new Template(plan.tables, List.of(root), true);
  }

  private Rel fragment(String id) {
    if (!fragments.has(id) || !entered.add(id)) {
      throw new InputException("the plan lacks its fragment " + id);
    }
    return node(fragments.get(id));
  }

  private Rel node(JsonNode node) {
    JsonNode descriptor = node.path("descriptor");
    if (!descriptor.isObject()) {
      throw new InputException("the plan is not in Trino's form");
    }
    String name = node.path("name").asText();
    List<Rel> inputs = new ArrayList<>();
    node.path("children").forEach(child -> inputs.add(node(child)));
    listed(descriptor.path("sourceFragmentIds")).forEach(id -> inputs.add(fragment(id)));
    if (name.equals("Aggregate")) {
      Rel.group(listed(descriptor.path("keys")).stream().map(this::symbol).toList());
    }
    Rel rel;
    if (name.startsWith("Scan") || name.equals("TableScan")) {
      rel = scan(node);
    } else if (name.endsWith("Join") && inputs.size() == 2) {
      rel = join(node, name, inputs);
    } else if (name.startsWith("Filter") && inputs.size() == 1) {
      rel = new Rel.Where(inputs.get(0), hint(descriptor.path("filterPredicate")));
    } else if (inputs.size() == 1) {
      rel =
          TRANSPARENT.matcher(name).matches()
              ? inputs.get(0)
              : new Rel.Fence(
                  inputs.get(0),
                  listed(descriptor.path("partitionBy")).stream()
                      .map(this::symbol)
                      .collect(Collectors.toSet()));
    } else {
      // The plan does not say which columns of a union's branches line up; its dynamic filters do.
      node.path("outputs")
          .forEach(
              output -> symbols.remove(output.path("symbol").asText(output.path("name").asText())));
      rel = new Rel.Union(inputs, List.of());
    }
    for (JsonNode detail : node.path("details")) {
      Matcher renaming = RENAMING.matcher(name.endsWith("Project") ? detail.asText() : "");
      if (renaming.matches() && symbols.containsKey(renaming.group(2))) {
        symbols.put(renaming.group(1), symbol(renaming.group(2)));
      }
    }
    return rel;
  }

  private Rel join(JsonNode node, String name, List<Rel> inputs) {
    List<Term> equalities =
        pairs(node.path("descriptor").path("criteria").asText()).entries().stream()
            .<Term>map(pair -> Term.call("=", symbol(pair.getKey()), symbol(pair.getValue())))
            .toList();
    for (JsonNode detail : node.path("details")) {
      if (detail.asText().startsWith("dynamicFilterAssignments")) {
        pairs(detail.asText().substring(detail.asText().indexOf('{') + 1))
            .forEach((build, id) -> builds.put(id, symbol(build)));
      }
    }
    if (name.equals("SemiJoin")) {
      // It only marks rows, unless it feeds a dynamic filter.
      boolean filters = node.path("details").toString().contains("dynamicFilterId");
      return Rel.Join.inner(
          inputs.get(0),
          inputs.get(1),
          filters ? new Term.Call(Term.Call.AND, equalities) : Term.Call.TRUE);
    }
    boolean inner = name.equals("InnerJoin") || name.equals("CrossJoin");
    return new Rel.Join(
        inputs.get(0),
        inputs.get(1),
        Term.call(
            Term.Call.AND,
            new Term.Call(Term.Call.AND, equalities),
            hint(node.path("descriptor").path("filter"))),
        !inner && !name.equals("RightJoin"),
        !inner && !name.equals("LeftJoin"));
  }

  private Rel scan(JsonNode node) {
    String handle = node.path("descriptor").path("table").asText();
    Matcher iceberg = ICEBERG_TABLE.matcher(handle);
    if (!iceberg.matches()) {
      if (handle.startsWith("[") || handle.matches("catalog_\\d.*") || !handle.contains(":")) {
        throw new InputException("the plan is anonymised");
      }
      return Rel.Union.NOTHING;
    }
    Rel.Table table =
        catalog
            .findInPlan(iceberg.group(1) + "." + iceberg.group(2))
            .map(Rel.Table::new)
            .orElse(null);
    if (table == null) {
      return Rel.Union.NOTHING;
    }
    tables.add(table);
    List<Term> conditions = new ArrayList<>();
    Term column = Term.Call.UNKNOWN;
    for (JsonNode detail : node.path("details")) {
      String line = detail.asText().strip();
      Matcher assignment = COLUMN.matcher(line);
      if (line.startsWith(":: ")) {
        conditions.add(TrinoDomains.read(column.used(), line.substring(3)));
      } else if (assignment.matches()) {
        column = column(table, Integer.parseInt(assignment.group(2)), assignment.group(3)).used();
        if (assignment.group(1) != null) {
          symbols.put(assignment.group(1), column);
        }
      }
    }
    conditions.add(condition(node.path("descriptor").path("filterPredicate")));
    pairs(node.path("descriptor").path("dynamicFilters").asText())
        .forEach((probe, id) -> probes.put(id, symbol(probe)));
    table.planned.addAll(Conjuncts.of(new Term.Call(Term.Call.AND, conditions)));
    return table;
  }

  /** By name, since the table may have been made anew; by id if the column has been renamed. */
  private static Term column(Rel.Table table, int id, String name) {
    Types.NestedField byId = table.schema().findField(id);
    if (byId != null && byId.name().equals(name) && table.schema().asStruct().field(id) != null) {
      return new Term.Ref(table, byId);
    }
    return Relation.of(table)
        .resolve(List.of(name))
        .or(() -> Relation.of(table).resolve(Splitter.on('.').splitToList(name)))
        .orElse(byId == null ? Term.Call.UNKNOWN : new Term.Ref(table, byId));
  }

  private Term condition(JsonNode text) {
    return text.asText().isBlank() ? Term.Call.TRUE : expressions.read(text.asText(), this::field);
  }

  /** A condition above the scans only tells which tables are filtered, and can be done without. */
  private Term hint(JsonNode text) {
    try {
      return condition(text);
    } catch (InputException e) {
      return Term.Call.TRUE;
    }
  }

  private Term field(List<String> path) {
    return path.size() == 1 ? symbol(path.get(0)) : Term.Call.UNKNOWN;
  }

  private Term symbol(String name) {
    return symbols.getOrDefault(name, Term.Call.UNKNOWN);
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
