package dev.icepilot.logs.sql;

import com.google.common.base.Ascii;
import dev.icepilot.logs.constant.SqlConstant;
import dev.icepilot.logs.plan.Expr;
import dev.icepilot.logs.plan.Expr.Call;
import dev.icepilot.logs.plan.NamedRelation;
import dev.icepilot.logs.plan.NamedRelation.Output;
import dev.icepilot.logs.plan.PlanNode;
import dev.icepilot.logs.tree.SqlRelation.SetOperation;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Builds the plan of a UNION, INTERSECT or EXCEPT, by lining up the columns of its branches. */
final class SetOperationPlanner {
  private final SqlQueryPlanner planner;
  private final SetOperation operation;
  private final List<NamedRelation> branches;

  SetOperationPlanner(SqlQueryPlanner planner, SetOperation operation, NameScope scope) {
    this.planner = planner;
    this.operation = operation;
    branches =
        operation.branches().stream().map(branch -> planner.relation(branch, scope)).toList();
  }

  /** A branch whose columns are not all known is read whole. */
  NamedRelation read() {
    if (branches.isEmpty()) {
      return new NamedRelation(PlanNode.Union.NOTHING, List.of(), false);
    }
    List<String> names = names();
    List<Expr.UnionColumn> merged = new ArrayList<>();
    List<Output> outputs = new ArrayList<>();
    for (String name : names) {
      int i = merged.size();
      merged.add(
          new Expr.UnionColumn(branches.stream().map(branch -> column(branch, i, name)).toList()));
      outputs.add(Output.of(name, merged.get(i)));
    }
    if (operation.comparesRows()) {
      merged.forEach(Expr::markRead);
    }
    branches.stream().filter(branch -> !linesUp(branch)).forEach(planner::addRoot);
    List<PlanNode> inputs =
        branches.stream()
            .map(branch -> linesUp(branch) ? branch.node() : PlanNode.Union.NOTHING)
            .toList();
    return new NamedRelation(
        new PlanNode.Union(inputs, merged),
        outputs,
        operation.byName()
            ? branches.stream().anyMatch(NamedRelation::open)
            : branches.get(0).open());
  }

  private List<String> names() {
    Stream<String> names =
        branches.stream()
            .limit(operation.byName() ? branches.size() : 1)
            .flatMap(branch -> branch.outputs().stream().map(Output::name));
    return operation.byName() ? names.map(Ascii::toLowerCase).distinct().toList() : names.toList();
  }

  private boolean linesUp(NamedRelation branch) {
    NamedRelation first = branches.get(0);
    return !branch.open()
        && (operation.byName()
            || (!first.open() && branch.outputs().size() == first.outputs().size()));
  }

  private Expr column(NamedRelation branch, int position, String name) {
    if (!linesUp(branch)) {
      return Call.UNKNOWN_COLUMN;
    }
    return operation.byName()
        ? branch.resolve(List.of(name)).orElse(new Expr.Constant(SqlConstant.Absent.NULL))
        : branch.outputs().get(position).expr();
  }
}
