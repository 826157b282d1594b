package dev.icepilot.lake.rewrite;

import dev.icepilot.api.layout.Layout;
import dev.icepilot.lake.commit.StagedTable;
import dev.icepilot.lake.metadata.StoredLayout;
import dev.icepilot.lake.rewrite.plan.FooterCheckingPlanner;
import java.util.Map;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;

/** What a {@link FileGroupRunner} works towards: a new layout, or an undo. */
public interface RewriteGoal {
  /** Returns the id that goes into the summaries of its snapshots. */
  String requestId();

  Layout layout();

  FooterCheckingPlanner planner();

  /** The spec that the table has once the goal is declared. */
  PartitionSpec targetSpec(Table table);

  /** Throws a {@code RewriteDeclinedException} if this version of the table forbids the rewrite. */
  void check(Table table);

  /** Makes the changes to the metadata that go into a group's commit. */
  void declare(StagedTable staged);

  /** Returns what the summaries of its snapshots say beside the request's id. */
  default Map<String, String> summary() {
    return Map.of(StoredLayout.PROPERTY, layout().id());
  }

  /** Whether each branch that is level with main moves along, and not only those for audits. */
  default boolean movesAllBranches() {
    return false;
  }

  /** Is called after each group has been committed. */
  default void committed() {}
}
