package dev.icepilot.core.reads;

import com.google.common.collect.ImmutableBiMap;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Puts a condition in the form that is pushed around: conjuncts with NOT carried down to the
 * leaves. Only then may a leaf that is not understood widen to true. The other way round, NOT would
 * turn that true into false and lose rows.
 */
final class Conjuncts {
  private static final int MAX_DEPTH = 100;

  private static final ImmutableBiMap<String, String> OPPOSITES =
      ImmutableBiMap.<String, String>builder()
          .put("=", "<>")
          .put("<", ">=")
          .put(">", "<=")
          .put("in", "not in")
          .put("is null", "is not null")
          .put("like", "not like")
          .put("starts_with", "not starts_with")
          .put(Term.Call.AND, Term.Call.OR)
          .buildOrThrow();

  private Conjuncts() {}

  /** With two memberships for each equality of columns, and what all sides of an OR share. */
  static List<Term> of(Term condition) {
    Set<Term> all = new LinkedHashSet<>();
    for (Term conjunct : split(normal(condition, false, 0))) {
      all.add(conjunct);
      if (conjunct instanceof Term.Call or && or.is(Term.Call.OR) && !or.args().isEmpty()) {
        Set<Term> shared = new LinkedHashSet<>(split(or.args().get(0)));
        or.args().forEach(side -> shared.retainAll(new HashSet<>(split(side))));
        all.addAll(shared);
      }
    }
    for (Term conjunct : List.copyOf(all)) {
      if (conjunct instanceof Term.Call equality
          && equality.is("=")
          && equality.args().stream().allMatch(Term::isColumn)) {
        all.add(new Term.Member(equality.args().get(0), equality.args().get(1)));
        all.add(new Term.Member(equality.args().get(1), equality.args().get(0)));
      }
    }
    return List.copyOf(all);
  }

  /** Whether a conjunct fails in a row where all the given columns are null. */
  static boolean rejectsNulls(Term conjunct, Predicate<Term> isNull) {
    if (conjunct instanceof Term.Member member) {
      return member.needle().isColumn() && isNull.test(member.needle());
    }
    if (!(conjunct instanceof Term.Call call)
        || call.is("is null")
        || opposite(call.name()) == null) {
      return false;
    }
    if (call.isJunction()) {
      return call.is(Term.Call.AND)
          ? call.args().stream().anyMatch(part -> rejectsNulls(part, isNull))
          : call.args().stream().allMatch(part -> rejectsNulls(part, isNull));
    }
    return call.args().stream()
        .limit(call.is("in") ? 1 : 2)
        .anyMatch(arg -> arg.isColumn() && isNull.test(arg));
  }

  /** What a conjunct says of one table alone. */
  static Term about(Rel.Table table, Term conjunct) {
    if (conjunct instanceof Term.Call call && call.isJunction()) {
      List<Term> parts = call.args().stream().map(part -> about(table, part)).toList();
      List<Term> telling = parts.stream().filter(part -> !part.equals(Term.Call.TRUE)).toList();
      return call.is(Term.Call.OR) && telling.size() < parts.size()
          ? Term.Call.TRUE
          : new Term.Call(call.name(), telling);
    }
    boolean own =
        conjunct.parts().stream()
            .allMatch(
                part ->
                    part instanceof Term.Ref ref
                        ? ref.table().equals(table)
                        : !(part instanceof Term.Merged
                            || part instanceof Term.Member
                            || (part instanceof Term.Call call && call.is(Term.Call.OPAQUE))));
    return own ? conjunct : Term.Call.TRUE;
  }

  private static List<Term> split(Term term) {
    return term instanceof Term.Call and && and.is(Term.Call.AND) ? and.args() : List.of(term);
  }

  private static Term normal(Term term, boolean negated, int depth) {
    if (depth > MAX_DEPTH) {
      return Term.Call.UNKNOWN;
    }
    if (term instanceof Term.Call not && not.is(Term.Call.NOT)) {
      return normal(not.args().get(0), !negated, depth + 1);
    }
    String opposite = term instanceof Term.Call call ? opposite(call.name()) : null;
    if (opposite == null) {
      return Term.call("=", term, new Term.Known(new Constant.Truth(!negated)));
    }
    Term.Call call = (Term.Call) term;
    String name = negated ? opposite : call.name();
    if (!call.isJunction()) {
      return new Term.Call(name, call.args());
    }
    List<Term> parts = new ArrayList<>();
    for (Term arg : call.args()) {
      Term part = normal(arg, negated, depth + 1);
      parts.addAll(part instanceof Term.Call same && same.is(name) ? same.args() : List.of(part));
    }
    return new Term.Call(name, parts);
  }

  private static @Nullable String opposite(String name) {
    return OPPOSITES.containsKey(name) ? OPPOSITES.get(name) : OPPOSITES.inverse().get(name);
  }
}
