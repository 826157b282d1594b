package dev.icepilot.logs.filter;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.engine.EngineCapability;
import dev.icepilot.api.filter.Condition;
import dev.icepilot.api.filter.Filter;
import dev.icepilot.api.scan.Scan;
import dev.icepilot.api.scan.UnpushedReason;
import dev.icepilot.api.schema.Column;
import dev.icepilot.api.schema.Value;
import dev.icepilot.logs.constant.QueryLiteralBindings;
import dev.icepilot.logs.constant.SqlConstant;
import dev.icepilot.logs.constant.SqlConstant.Text;
import dev.icepilot.logs.plan.Expr;
import dev.icepilot.logs.plan.Expr.Call;
import dev.icepilot.logs.plan.UnionCoercion;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Turns the conditions on one table into its filter, once their literals are known, and lists those
 * that it leaves out.
 */
final class FilterTranslator {
  /** Filters are walked recursively wherever they go, so their size is limited once, here. */
  private static final int MAX_PARTS = 2000;

  /**
   * A filter, and what was noticed on the way.
   *
   * @param reachable false if literals alone rule the table out, so that no engine would open it
   * @param clocked the columns that are compared with the time of the query
   */
  record Result(
      Filter filter, boolean reachable, List<Integer> clocked, List<Scan.Unpushed> unpushed) {}

  private sealed interface Step {}

  private record Junction(boolean all, List<Step> parts, Call source) implements Step {}

  private record Implied(Step step, Call source) implements Step {}

  private record Leaf(ColumnTest test, Supplier<String> text) implements Step {}

  private final List<Step> constants = new ArrayList<>();
  private final List<Step> conjuncts = new ArrayList<>();
  private final List<Scan.Unpushed> alwaysUnpushed;

  /**
   * @param alwaysUnpushed the table's other conditions
   */
  FilterTranslator(List<Expr> conditions, List<Scan.Unpushed> alwaysUnpushed) {
    this.alwaysUnpushed = alwaysUnpushed;
    Set<Expr> seen = new HashSet<>();
    for (Expr condition : conditions) {
      if (condition.columns().isEmpty()) {
        constants.add(compile(condition));
      } else if (seen.add(condition)) {
        conjuncts.add(compile(condition));
      }
    }
  }

  Result translate(QueryLiteralBindings bindings) {
    Translation translation = new Translation(bindings);
    boolean reachable =
        constants.isEmpty()
            || !Filter.and(translation.filters(constants, true)).equals(Filter.never());
    Filter filter =
        reachable
            ? translation.bounded(Filter.and(translation.filters(conjuncts, true)))
            : Filter.never();
    if (translation.unpushed.isEmpty() && alwaysUnpushed.isEmpty()) {
      return new Result(filter, reachable, translation.clocked, List.of());
    }
    translation.unpushed.removeIf(
        note -> translation.encoded.contains(note) && filter.fieldIds().contains(note.fieldId()));
    Map<String, Scan.Unpushed> notes = new LinkedHashMap<>();
    Iterables.concat(translation.unpushed, alwaysUnpushed)
        .forEach(note -> notes.putIfAbsent(note.condition(), note));
    return new Result(filter, reachable, translation.clocked, limited(List.copyOf(notes.values())));
  }

  private static List<Scan.Unpushed> limited(List<Scan.Unpushed> notes) {
    int kept = Scan.Unpushed.MAX_NOTES - 1;
    if (notes.size() <= kept + 1) {
      return notes;
    }
    Scan.Unpushed rest =
        new Scan.Unpushed(
            notes.get(kept).fieldId(),
            (notes.size() - kept) + " further conditions",
            UnpushedReason.TOO_LARGE);
    return Stream.concat(notes.stream().limit(kept), Stream.of(rest)).toList();
  }

  private static Step compile(Expr expr) {
    Call call = (Call) expr;
    if (call.is(Call.IMPLIED)) {
      return new Implied(compile(call.args().get(0)), call);
    }
    if (call.isJunction()) {
      return new Junction(
          call.is(Call.AND), call.args().stream().map(FilterTranslator::compile).toList(), call);
    }
    ColumnTest test = ColumnTest.of(call);
    return new Leaf(test, Suppliers.memoize(() -> ExprFormatter.of(test.test())));
  }

  private static int size(Filter filter) {
    int size = 0;
    for (Condition condition : filter.conditions()) {
      size += Math.max(1, condition.values().size());
    }
    return size;
  }

  /** One translation. */
  private static final class Translation {
    private final QueryLiteralBindings bindings;
    private final ConstantFolder folder;
    private final List<Integer> clocked = new ArrayList<>();
    private final List<Scan.Unpushed> unpushed = new ArrayList<>();

    /** Trino's plan keeps a LIKE, with its pattern encoded, beside the range that it made of it. */
    private final List<Scan.Unpushed> encoded = new ArrayList<>();

    private int orDepth;

    Translation(QueryLiteralBindings bindings) {
      this.bindings = bindings;
      folder = new ConstantFolder(bindings);
    }

    List<Filter> filters(List<Step> steps, boolean all) {
      List<Filter> parts = new ArrayList<>(steps.size());
      steps.forEach(step -> parts.add(filter(step, all)));
      return parts;
    }

    private Filter filter(Step step, boolean underAnd) {
      if (step instanceof Junction junction) {
        // A dashboard's filter that is not set reads: 'All' = 'All' OR region = 'All'.
        if (!junction.all
            && junction.parts.stream()
                .anyMatch(
                    part ->
                        part instanceof Leaf leaf
                            && leaf.test.column() == null
                            && leaf.test.isTrue(folder))) {
          return Filter.always();
        }
        orDepth += junction.all ? 0 : 1;
        List<Filter> parts = filters(junction.parts, junction.all);
        orDepth -= junction.all ? 0 : 1;
        if (junction.all && isInWholeOr() && hasUnpushedTest(junction, parts)) {
          return Filter.always();
        }
        if (!junction.all
            && parts.contains(Filter.always())
            && parts.stream().anyMatch(part -> !part.fieldIds().isEmpty())) {
          note(junction.source, UnpushedReason.OR);
        }
        return junction.all ? Filter.and(parts) : Filter.or(parts);
      }
      if (step instanceof Implied implied) {
        Filter whole = filter(implied.step, underAnd);
        Filter used =
            bindings.reader().supports(EngineCapability.OR_ACROSS_TABLES) ? whole : shared(whole);
        if (!used.equals(whole)) {
          note(implied.source, UnpushedReason.OR);
        }
        return used;
      }
      return leaf((Leaf) step, underAnd);
    }

    private boolean isInWholeOr() {
      return orDepth > 0 && bindings.reader().supports(EngineCapability.WHOLE_ORS_ONLY);
    }

    /** A test of literals alone is gone before the engine pushes anything down. */
    private static boolean hasUnpushedTest(Junction junction, List<Filter> parts) {
      return IntStream.range(0, parts.size())
          .anyMatch(
              i ->
                  parts.get(i).equals(Filter.always())
                      && !junction.source.args().get(i).columns().isEmpty());
    }

    private Filter leaf(Leaf leaf, boolean underAnd) {
      ColumnTest test = leaf.test;
      Column column = test.column();
      if (column == null) {
        List<Expr> columns = test.test().columns();
        if (!columns.isEmpty()) {
          note(
              test.test(),
              columns.size() > 1 ? UnpushedReason.OTHER_COLUMN : UnpushedReason.NOT_SUPPORTED);
        }
        return test.isFalse(folder) ? Filter.never() : Filter.always();
      }
      int readings = folder.clockReadings();
      Filter filter =
          test.isBeyond(bindings.reader()) || (isInWholeOr() && test.isMoreThanAPrefix(folder))
              ? Filter.always()
              : test.filter(
                  new CastUnwrapper(
                      column,
                      folder,
                      bindings,
                      test.usable(bindings.reader(), orDepth > 0, underAnd)),
                  folder,
                  bindings);

      if (folder.clockReadings() > readings && !clocked.contains(column.id())) {
        clocked.add(column.id());
      }
      if (filter.equals(Filter.always())) {
        UnpushedReason reason = reason(test);
        Filter rewritten =
            reason.isFixable()
                ? test.filter(new ConditionRewriter(column, folder, bindings), folder, bindings)
                : Filter.always();
        unpushed.add(
            new Scan.Unpushed(
                column.id(),
                reason == UnpushedReason.UNKNOWN_VALUE
                    ? ExprFormatter.withConstants(test.test())
                    : leaf.text.get(),
                reason,
                size(rewritten) > MAX_PARTS / Scan.Unpushed.MAX_NOTES ? Filter.always() : rewritten,
                orDepth == 0
                    && bindings.reader().supports(EngineCapability.INFERRED_NOT_NULL)
                    && test.rejectsNulls()));
        if (test.test().is("like") && !(folder.fold(test.operands().get(0)) instanceof Text)) {
          encoded.add(unpushed.get(unpushed.size() - 1));
        }
      }
      return filter;
    }

    private UnpushedReason reason(ColumnTest test) {
      Expr subject = CastChain.withoutIdleCasts(test.subject(), bindings, folder);
      if (subject instanceof Call call) {
        return call.name().matches("[ir]like|regexp.*|contains|ends_?with")
            ? UnpushedReason.PATTERN
            : UnionCoercion.isRetyped(call)
                ? UnpushedReason.TYPE_MISMATCH
                : UnpushedReason.FUNCTION;
      }
      List<SqlConstant> values = Lists.transform(test.operands(), folder::fold);
      if (values.stream()
          .anyMatch(
              value ->
                  value instanceof Text text
                      && text.value().getBytes(UTF_8).length > Value.MAX_BYTES)) {
        return UnpushedReason.TOO_LARGE;
      }
      if (test.test().name().endsWith("like")) {
        return UnpushedReason.PATTERN;
      }
      if (test.isBeyond(bindings.reader())) {
        return UnpushedReason.NOT_SUPPORTED;
      }
      return values.contains(SqlConstant.Absent.UNKNOWN)
          ? UnpushedReason.UNKNOWN_VALUE
          : UnpushedReason.TYPE_MISMATCH;
    }

    private void note(Expr condition, UnpushedReason reason) {
      if (Iterables.getFirst(condition.columns(), null) instanceof Expr.ColumnRef column) {
        unpushed.add(
            new Scan.Unpushed(column.field().fieldId(), ExprFormatter.of(condition), reason));
      }
    }

    /**
     * Drops the largest conjuncts, which only widens the filter, until it is small enough to keep.
     */
    Filter bounded(Filter filter) {
      if (size(filter) <= MAX_PARTS) {
        return filter;
      }
      List<Filter> kept = new ArrayList<>();
      int total = 0;
      for (Filter part :
          conjunctsOf(filter).stream()
              .sorted(Comparator.comparingInt(FilterTranslator::size))
              .toList()) {
        total += size(part);
        if (total <= MAX_PARTS) {
          kept.add(part);
        } else {
          unpushed.add(
              new Scan.Unpushed(
                  part.fieldIds().get(0),
                  "a condition past the first " + HumanReadable.count(MAX_PARTS, "literal"),
                  UnpushedReason.TOO_LARGE));
        }
      }
      return Filter.and(kept);
    }

    /** Returns the conjuncts that all sides of an OR share. Every engine pushes those down. */
    private static Filter shared(Filter filter) {
      if (!(filter instanceof Filter.Or or) || or.parts().isEmpty()) {
        return filter;
      }
      List<Filter> shared = new ArrayList<>(conjunctsOf(or.parts().get(0)));
      or.parts().forEach(side -> shared.retainAll(conjunctsOf(side)));
      return Filter.and(shared);
    }

    private static List<Filter> conjunctsOf(Filter filter) {
      return filter instanceof Filter.And ? filter.parts() : List.of(filter);
    }
  }
}
