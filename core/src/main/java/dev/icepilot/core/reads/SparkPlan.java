package dev.icepilot.core.reads;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.icepilot.core.InputException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Lowers the {@code sparkPlanInfo} of a Spark execution. Each scan lists the filters that Iceberg
 * was given, and an attribute such as {@code id#6L} is unique in the plan.
 */
final class SparkPlan {
  private static final Pattern SCAN =
      Pattern.compile(
          "BatchScan (\\S+?)\\[([^\\]]*+)] (?:\\S+ \\(branch=[^)]*\\) \\[filters=(.*?), groupedBy=|IcebergScan\\(table=.*?filters=(.*?), runtimeFilters=|\\S+ \\[filters=(.*?)(?:, groupedBy=|] RuntimeFilters)).*",
          Pattern.DOTALL);
  private static final Pattern ATTRIBUTE = Pattern.compile("([^\\s,(\\[#][^,(\\[#]*)#(\\d+)");
  private static final Pattern JOIN =
      Pattern.compile(
          "\\w+Join(?:\\(skew=true\\))? \\[([^\\]]*+)], \\[([^\\]]*+)], (\\w+).*", Pattern.DOTALL);
  private static final Pattern AGGREGATE = Pattern.compile("\\w*Aggregate\\(keys?=\\[([^\\]]*+)]");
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

  private final Tables catalog;
  private final PlanExpressions expressions;
  private final List<Rel.Table> tables = new ArrayList<>();
  private final List<Rel> roots = new ArrayList<>();
  private final Map<String, Term> attributes = new HashMap<>();

  private SparkPlan(Tables catalog, PlanExpressions expressions) {
    this.catalog = catalog;
    this.expressions = expressions;
  }

  static Template read(JsonNode root, Tables catalog, PlanExpressions expressions) {
    SparkPlan plan = new SparkPlan(catalog, expressions);
    Rel rel = plan.node(root);
    plan.roots.add(rel);
    return new Template(plan.tables, plan.roots, true);
  }

  private Rel node(JsonNode node) {
    String name = node.path("nodeName").asText();
    String text = node.path("simpleString").asText();
    List<Rel> inputs = new ArrayList<>();
    for (JsonNode child : node.path("children")) {
      String kind = child.path("nodeName").asText();
      // Pruning subqueries and reused steps repeat another scan, and a cache spares one.
      if (kind.equals("Subquery")) {
        Rel subquery = node(child);
        roots.add(subquery);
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
      attributes
          .values()
          .removeIf(
              term ->
                  name.equals("Union") && inputs.stream().anyMatch(input -> input.provides(term)));
      return new Rel.Union(inputs, List.of());
    }
    Matcher aggregate = AGGREGATE.matcher(text);
    if (aggregate.lookingAt()) {
      Rel.group(keys(aggregate.group(1)));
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
    return TRANSPARENT.matcher(name).matches() ? inputs.get(0) : Rel.Fence.closed(inputs.get(0));
  }

  /** A function of a column in a filter above a scan is one that Iceberg was not given. */
  private void noteUnpushed(String filter) {
    FUNCTION_OF_ATTRIBUTE
        .matcher(filter)
        .results()
        .forEach(
            call -> {
              if (attribute(call.group(2)) instanceof Term.Ref column) {
                column
                    .table()
                    .planned
                    .addAll(
                        Conjuncts.of(Term.call(call.group(1).toLowerCase(Locale.ROOT), column)));
              }
            });
  }

  private Rel join(Matcher join, List<Rel> inputs) {
    List<Term> left = keys(join.group(1));
    List<Term> right = keys(join.group(2));
    List<Term> equalities =
        IntStream.range(0, left.size() == right.size() ? left.size() : 0)
            .<Term>mapToObj(i -> Term.call("=", left.get(i), right.get(i)))
            .toList();
    String type = join.group(3);
    boolean inner = type.equals("Inner") || type.equals("LeftSemi") || type.equals("Cross");
    // NOT IN is an anti join for which a null on the right matters too.
    return new Rel.Join(
        inputs.get(0),
        inputs.get(1),
        new Term.Call(Term.Call.AND, equalities),
        !inner && !type.equals("RightOuter"),
        !inner && !type.equals("LeftOuter"));
  }

  private List<Term> keys(String list) {
    return Splitter.on(", ")
        .splitToStream(list)
        .map(KEY::matcher)
        .map(key -> key.matches() ? attribute(key.group(1)) : Term.Call.UNKNOWN)
        .toList();
  }

  private Rel scan(Matcher scan) {
    Rel.Table table = catalog.findInPlan(scan.group(1)).map(Rel.Table::new).orElse(null);
    if (table == null) {
      return Rel.Union.NOTHING;
    }
    tables.add(table);
    Relation relation = Relation.of(table);
    Function<List<String>, Term> names = path -> relation.resolve(path).orElse(Term.Call.UNKNOWN);
    ATTRIBUTE
        .matcher(scan.group(2))
        .results()
        .forEach(
            column ->
                attributes.put(column.group(2), names.apply(List.of(column.group(1))).used()));
    String filters =
        Stream.of(scan.group(3), scan.group(4), scan.group(5))
            .filter(Objects::nonNull)
            .findFirst()
            .orElseThrow();
    for (Term filter : filters(filters, names)) {
      // Spark adds NOT NULL to whatever it compares, and the plan does not tell those from the
      // user's.
      Conjuncts.of(filter.used()).stream()
          .filter(conjunct -> !(conjunct instanceof Term.Call call && call.is("is not null")))
          .map(SparkPlan::withPrefixes)
          .forEach(table.planned::add);
    }
    return table;
  }

  /** Iceberg does not escape a quote in a string, so that one filter may have to be left out. */
  private List<Term> filters(String list, Function<List<String>, Term> names) {
    try {
      return list.isBlank()
          ? List.of()
          : ((Term.Call) expressions.read("filters(" + list + ")", names)).args();
    } catch (InputException e) {
      List<Term> filters = new ArrayList<>();

      for (String filter :
          Splitter.onPattern("(?<=[\\w')]), (?=[(\\w.]+ (?:[=<>!]|IS |IN |LIKE |NOT ))")
              .split(list)) {
        if (CharMatcher.is('\'').countIn(filter) % 2 == 0) {
          readOne(filter, names).ifPresent(filters::add);
        }
      }
      return filters;
    }
  }

  private Optional<Term> readOne(String filter, Function<List<String>, Term> names) {
    try {
      return Optional.of(expressions.read(filter, names));
    } catch (InputException e) {
      return Optional.empty();
    }
  }

  /** Here LIKE is only ever a prefix, in which no character is special. */
  private static Term withPrefixes(Term term) {
    if (!(term instanceof Term.Call call)) {
      return term;
    }
    if (call.name().endsWith("like")
        && call.args().size() == 2
        && call.args().get(1) instanceof Term.Known known
        && known.value() instanceof Constant.Text pattern
        && pattern.value().endsWith("%")) {
      return Term.call(
          call.name().replace("like", "starts_with"),
          call.args().get(0),
          new Term.Known(
              new Constant.Text(pattern.value().substring(0, pattern.value().length() - 1))));
    }
    return call.isJunction()
        ? new Term.Call(call.name(), call.args().stream().map(SparkPlan::withPrefixes).toList())
        : term;
  }

  private Term attribute(String id) {
    return attributes.getOrDefault(id, Term.Call.UNKNOWN);
  }
}
