package dev.icepilot.logs.plan;

import dev.icepilot.logs.plan.Expr.Call;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Carries conditions down a query to its tables, as far as that cannot change its result. */
public final class PredicatePushdown {
  private PredicatePushdown() {}

  public static void through(PlanNode root) {
    push(root, List.of());
  }

  private static void push(PlanNode node, List<Expr> conjuncts) {
    if (node instanceof PlanNode.Table table) {
      for (Expr conjunct : conjuncts) {
        if (conjunct instanceof Call call && call.is(Call.BLOCKED)) {
          table.blocked.add(call.args().get(0));
        } else {
          table.conjuncts.add(conjunct);
        }
      }
    } else if (node instanceof PlanNode.Where where) {
      push(where.input(), both(conjuncts, Conjuncts.of(where.condition())));
    } else if (node instanceof PlanNode.Join join) {
      pushIntoSides(join, conjuncts);
    } else if (node instanceof PlanNode.Barrier barrier) {
      UnaryOperator<Expr> passing =
          column -> barrier.open().contains(column) ? column : Call.UNKNOWN_COLUMN;
      Predicate<Expr> stopped = column -> !barrier.open().contains(column);
      List<Expr> stopping =
          conjuncts.stream()
              .filter(part -> isBlocked(part) || part.columns().stream().anyMatch(stopped))
              .toList();
      List<Expr> widened =
          conjuncts.stream()
              .filter(part -> !isBlocked(part))
              .map(part -> part.withColumns(passing))
              .toList();
      push(barrier.input(), both(widened, blocked(stopping)));
    } else if (node instanceof PlanNode.Union union) {
      for (int i = 0; i < union.inputs().size(); i++) {
        int branch = i;
        push(
            union.inputs().get(branch),
            conjuncts.stream().map(conjunct -> inBranch(conjunct, union, branch)).toList());
      }
    }
  }

  /** A semi join holds only between columns of one type, so the union's casts are ignored. */
  private static Expr inBranch(Expr conjunct, PlanNode.Union union, int branch) {
    return conjunct.withColumns(
        column ->
            column instanceof Expr.UnionColumn merged && union.outputs().contains(merged)
                ? (conjunct instanceof Expr.SemiJoin
                    ? merged.branches.get(branch)
                    : UnionCoercion.inBranch(merged, branch))
                : column);
  }

  /**
   * ON does not filter a side whose every row is kept, and WHERE does not filter one that is padded
   * with nulls. But a WHERE that rejects the padding makes the join an inner one.
   */
  private static void pushIntoSides(PlanNode.Join join, List<Expr> conjuncts) {
    Predicate<PlanNode> mayBePadded =
        side ->
            conjuncts.stream()
                .noneMatch(conjunct -> Conjuncts.rejectsNulls(conjunct, side::provides));
    boolean keepsLeft = join.keepsLeft() && mayBePadded.test(join.right());
    boolean keepsRight = join.keepsRight() && mayBePadded.test(join.left());
    List<Expr> on = Conjuncts.of(join.on());
    push(
        join.left(),
        both(keepsRight ? blocked(conjuncts) : conjuncts, keepsLeft ? blocked(on) : on));
    push(
        join.right(),
        both(keepsLeft ? blocked(conjuncts) : conjuncts, keepsRight ? blocked(on) : on));
  }

  private static List<Expr> blocked(List<Expr> conjuncts) {
    return conjuncts.stream()
        .filter(conjunct -> !(conjunct instanceof Expr.SemiJoin))
        .map(conjunct -> isBlocked(conjunct) ? conjunct : Expr.call(Call.BLOCKED, conjunct))
        .toList();
  }

  private static boolean isBlocked(Expr conjunct) {
    return conjunct instanceof Call call && call.is(Call.BLOCKED);
  }

  private static List<Expr> both(List<Expr> first, List<Expr> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
