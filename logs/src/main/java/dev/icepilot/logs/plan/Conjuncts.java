package dev.icepilot.logs.plan;

import com.google.common.collect.ImmutableBiMap;
import dev.icepilot.logs.constant.SqlConstant;
import dev.icepilot.logs.plan.Expr.Call;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * Splits a condition into conjuncts, with NOT pushed down to the leaves. Only then may an unknown
 * leaf be widened to true: a NOT above it would turn that true into false and lose rows.
 */
public final class Conjuncts {
  private static final int MAX_DEPTH = 100;

  private static final ImmutableBiMap<String, String> OPPOSITES =
      ImmutableBiMap.<String, String>builder()
          .put("=", "<>")
          .put("<", ">=")
          .put(">", "<=")
          .put("<=>", "is distinct from")
          .put("in", "not in")
          .put("is null", "is not null")
          .put("like", "not like")
          .put("starts_with", "not starts_with")
          .put(Call.AND, Call.OR)
          .buildOrThrow();

  private static final Set<String> PASS_NULLS = Set.of("is null", "<=>", "is distinct from");

  private static final Set<Type.TypeID> FLOATING = Set.of(Type.TypeID.FLOAT, Type.TypeID.DOUBLE);

  private Conjuncts() {}

  /** Also adds two semi joins for each column equality, and what all sides of an OR share. */
  public static List<Expr> of(Expr condition) {
    Set<Expr> all = new LinkedHashSet<>();
    for (Expr conjunct : split(normalize(condition, false, 0))) {
      all.add(conjunct);
      if (conjunct instanceof Call or && or.is(Call.OR) && !or.args().isEmpty()) {
        Set<Expr> shared = new LinkedHashSet<>(split(or.args().get(0)));
        or.args().forEach(side -> shared.retainAll(new HashSet<>(split(side))));
        all.addAll(shared);
      }
    }
    for (Expr conjunct : List.copyOf(all)) {
      if (conjunct instanceof Call equality
          && equality.is("=")
          && equality.args().stream().allMatch(Expr::isColumn)) {
        all.add(new Expr.SemiJoin(equality.args().get(0), equality.args().get(1)));
        all.add(new Expr.SemiJoin(equality.args().get(1), equality.args().get(0)));
      }
    }
    return List.copyOf(all);
  }

  /** Whether a conjunct fails in a row where all the given columns are null. */
  static boolean rejectsNulls(Expr conjunct, Predicate<Expr> isNull) {
    if (conjunct instanceof Expr.SemiJoin semiJoin) {
      return semiJoin.probe().isColumn() && isNull.test(semiJoin.probe());
    }
    if (!(conjunct instanceof Call call)
        || PASS_NULLS.contains(call.name())
        || opposite(call.name()) == null) {
      return false;
    }
    // A null is not in a list that turns out empty.
    if (call.is("not in") && (call.has(Call.SUBQUERY) || call.has("unnest"))) {
      return false;
    }
    if (call.isJunction()) {
      return call.is(Call.AND)
          ? call.args().stream().anyMatch(part -> rejectsNulls(part, isNull))
          : call.args().stream().allMatch(part -> rejectsNulls(part, isNull));
    }
    return call.args().stream()
        .limit(call.is("in") ? 1 : 2)
        .anyMatch(arg -> arg.isColumn() && isNull.test(arg));
  }

  /** Returns what a conjunct implies about one table alone. */
  public static Expr restrictTo(PlanNode.Table table, Expr conjunct) {
    if (conjunct instanceof Call call && call.isJunction()) {
      List<Expr> parts = call.args().stream().map(part -> restrictTo(table, part)).toList();
      List<Expr> restricting = parts.stream().filter(part -> !part.equals(Call.TRUE)).toList();
      return call.is(Call.OR) && restricting.size() < parts.size()
          ? Call.TRUE
          : new Call(call.name(), restricting);
    }
    for (Expr part : conjunct.parts()) {
      if ((part instanceof Expr.ColumnRef ref && !ref.table().equals(table))
          || part instanceof Expr.UnionColumn
          || part instanceof Expr.SemiJoin
          || (part instanceof Call call && call.isOpaque())) {
        return Call.TRUE;
      }
    }
    return conjunct;
  }

  private static List<Expr> split(Expr expr) {
    return expr instanceof Call and && and.is(Call.AND) ? and.args() : List.of(expr);
  }

  private static Expr normalize(Expr expr, boolean negated, int depth) {
    if (depth > MAX_DEPTH) {
      return expr.opaque();
    }
    if (expr instanceof Call not && not.is(Call.NOT)) {
      return normalize(not.args().get(0), !negated, depth + 1);
    }
    String opposite = expr instanceof Call call ? opposite(call.name()) : null;
    if (opposite == null) {
      return Expr.call("=", expr, new Expr.Constant(new SqlConstant.Bool(!negated)));
    }
    Call call = (Call) expr;
    String name = negated ? opposite : call.name();
    if (!call.isJunction()) {
      boolean passesNaN =
          negated
              && name.matches("[<>]=?")
              && call.parts().stream().anyMatch(Conjuncts::isFloating);
      return passesNaN
          ? Expr.call(name, call.args().get(0), call.args().get(1), Call.WAS_NEGATED)
          : new Call(name, call.args());
    }
    List<Expr> parts = new ArrayList<>();
    for (Expr arg : call.args()) {
      Expr part = normalize(arg, negated, depth + 1);
      parts.addAll(part instanceof Call same && same.is(name) ? same.args() : List.of(part));
    }
    return new Call(name, parts);
  }

  private static boolean isFloating(Expr expr) {
    return expr instanceof Expr.ColumnRef ref
        ? FLOATING.contains(ref.field().type().typeId())
        : expr instanceof Call cast
            && cast.name().matches("cast (double|real|float)")
            && !cast.columns().isEmpty();
  }

  private static @Nullable String opposite(String name) {
    return OPPOSITES.containsKey(name) ? OPPOSITES.get(name) : OPPOSITES.inverse().get(name);
  }
}
