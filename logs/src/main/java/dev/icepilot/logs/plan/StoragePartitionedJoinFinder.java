package dev.icepilot.logs.plan;

import com.google.common.graph.Traverser;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.scan.SpecDependentQuery;
import dev.icepilot.api.schema.TableRef;
import dev.icepilot.logs.plan.Expr.Call;
import dev.icepilot.logs.plan.Expr.ColumnRef;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds the joins on columns by which both tables are partitioned alike. An engine can make those
 * partition by partition, with no shuffle.
 */
public final class StoragePartitionedJoinFinder {
  private final Set<SpecDependentQuery> uses = new LinkedHashSet<>();

  private StoragePartitionedJoinFinder() {}

  /**
   * Finds the joins in some queries.
   *
   * @param planned whether they come from a plan, in which an unknown table's columns are not
   *     marked
   */
  public static List<SpecDependentQuery> in(List<PlanNode> roots, boolean planned) {
    StoragePartitionedJoinFinder finder = new StoragePartitionedJoinFinder();
    for (PlanNode node : Traverser.forTree(PlanNode::inputs).depthFirstPreOrder(roots)) {
      if (node instanceof PlanNode.Join join) {
        finder.visit(join.on(), planned);
      } else if (node instanceof PlanNode.Where where) {
        finder.visit(where.condition(), false);
      }
    }
    return List.copyOf(finder.uses);
  }

  private void visit(Expr condition, boolean unknownIsColumn) {
    for (Expr conjunct : Conjuncts.of(condition)) {
      List<Expr> sides = equated(conjunct);
      for (int side = 0; side < sides.size(); side++) {
        Expr other = sides.get(1 - side);
        for (ColumnRef own : JoinGraph.sources(sides.get(side)).toList()) {
          JoinGraph.sources(other).forEach(theirs -> collect(own, theirs));
          if (other.equals(Call.UNKNOWN_COLUMN)
              || (unknownIsColumn && other.equals(Call.UNKNOWN))) {
            collectBuckets(own);
          }
        }
      }
    }
  }

  /** The two sides of an equality, null-safe or not; nothing for any other conjunct. */
  private static List<Expr> equated(Expr conjunct) {
    if (conjunct instanceof Expr.SemiJoin semiJoin) {
      return List.of(semiJoin.probe(), semiJoin.build());
    }
    return conjunct instanceof Call call && (call.is("=") || call.is("<=>"))
        ? call.args()
        : List.of();
  }

  /** Buckets are mostly made for joins, so a partner whose spec is not known may well have them. */
  private void collectBuckets(ColumnRef own) {
    fieldsOn(own).stream()
        .filter(Partitioning.Field::isBucket)
        .forEach(field -> add(own, field, ""));
  }

  private void collect(ColumnRef own, ColumnRef other) {
    for (Partitioning.Field field : fieldsOn(own)) {
      if (!own.table().equals(other.table())
          && fieldsOn(other).stream().anyMatch(theirs -> matches(field, theirs))) {
        add(own, field, other.table().source.found().table().name());
      }
    }
  }

  private void add(ColumnRef own, Partitioning.Field field, String otherTable) {
    if (own.table().source.advised()) {
      TableRef table = own.table().source.found().table();
      uses.add(
          SpecDependentQuery.of(table, SpecDependentQuery.Kind.JOIN, field.identity(), otherTable));
    }
  }

  private static List<Partitioning.Field> fieldsOn(ColumnRef column) {
    return column.table().source.found().spec().fields().stream()
        .filter(field -> field.column().id() == column.field().fieldId())
        .toList();
  }

  /** Buckets also match where one table's are a whole number of the other's. */
  private static boolean matches(Partitioning.Field one, Partitioning.Field other) {
    if (one.isBucket() && other.isBucket()) {
      int ours = one.width().orElseThrow();
      int theirs = other.width().orElseThrow();
      return ours % theirs == 0 || theirs % ours == 0;
    }
    return one.transform().equals(other.transform());
  }
}
