package dev.icepilot.core.reads;

import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Carries conditions down a query to its tables, as far as that cannot change its result. */
final class Pushdown {
  private Pushdown() {}

  static void through(Rel root) {
    push(root, List.of());
  }

  private static void push(Rel rel, List<Term> conjuncts) {
    if (rel instanceof Rel.Table table) {
      table.conjuncts.addAll(conjuncts);
    } else if (rel instanceof Rel.Where where) {
      push(where.input(), both(conjuncts, Conjuncts.of(where.condition())));
    } else if (rel instanceof Rel.Join join) {
      pushIntoSides(join, conjuncts);
    } else if (rel instanceof Rel.Fence fence) {
      push(
          fence.input(),
          replaced(
              conjuncts, column -> fence.open().contains(column) ? column : Term.Call.UNKNOWN));
    } else if (rel instanceof Rel.Union union) {
      for (int i = 0; i < union.inputs().size(); i++) {
        int branch = i;
        push(
            union.inputs().get(branch),
            conjuncts.stream().map(conjunct -> inBranch(conjunct, union, branch)).toList());
      }
    }
  }

  /** A membership holds only between columns of one type, whatever the union makes of them. */
  private static Term inBranch(Term conjunct, Rel.Union union, int branch) {
    return conjunct.withColumns(
        column ->
            column instanceof Term.Merged merged && union.outputs().contains(merged)
                ? (conjunct instanceof Term.Member
                    ? merged.branches.get(branch)
                    : UnionTypes.inBranch(merged, branch))
                : column);
  }

  /**
   * ON does not filter a side whose every row is kept, and WHERE does not filter one that is padded
   * with nulls. But a WHERE that rejects the padding makes the join an inner one.
   */
  private static void pushIntoSides(Rel.Join join, List<Term> conjuncts) {
    Predicate<Rel> mayBePadded =
        side ->
            conjuncts.stream()
                .noneMatch(conjunct -> Conjuncts.rejectsNulls(conjunct, side::provides));
    boolean keepsLeft = join.keepsLeft() && mayBePadded.test(join.right());
    boolean keepsRight = join.keepsRight() && mayBePadded.test(join.left());
    List<Term> on = Conjuncts.of(join.on());
    push(join.left(), both(keepsRight ? List.of() : conjuncts, keepsLeft ? List.of() : on));
    push(join.right(), both(keepsLeft ? List.of() : conjuncts, keepsRight ? List.of() : on));
  }

  private static List<Term> replaced(List<Term> conjuncts, UnaryOperator<Term> replacement) {
    return conjuncts.stream().map(conjunct -> conjunct.withColumns(replacement)).toList();
  }

  private static List<Term> both(List<Term> first, List<Term> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
