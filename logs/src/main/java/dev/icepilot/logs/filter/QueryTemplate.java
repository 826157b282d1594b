package dev.icepilot.logs.filter;

import dev.icepilot.api.filter.Filter;
import dev.icepilot.api.scan.JoinFilter;
import dev.icepilot.api.scan.Scan;
import dev.icepilot.api.scan.ScanPurpose;
import dev.icepilot.api.scan.SpecDependentQuery;
import dev.icepilot.api.schema.TableRef;
import dev.icepilot.logs.constant.QueryLiteralBindings;
import dev.icepilot.logs.plan.Expr;
import dev.icepilot.logs.plan.JoinGraph;
import dev.icepilot.logs.plan.PlanNode;
import dev.icepilot.logs.plan.PredicatePushdown;
import dev.icepilot.logs.plan.QueryTableResolver;
import dev.icepilot.logs.plan.StoragePartitionedJoinFinder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a query reads, with its literals still to be filled in. Queries that differ only in those
 * share one.
 */
public final class QueryTemplate {
  private record Source(
      QueryTableResolver.CatalogTable table,
      FilterTranslator filter,
      List<Integer> columns,
      List<Integer> joinColumns,
      List<Integer> groupColumns,
      List<Link> links,
      ScanPurpose purpose,
      PlanNode.@Nullable Limit limit) {}

  private record Link(int fieldId, int source, int keyId, List<Link> through) {}

  private final List<Source> sources = new ArrayList<>();
  private final List<SpecDependentQuery> partitionedJoins;

  /**
   * @param planned whether an engine has said what each scan was given
   */
  public QueryTemplate(List<PlanNode.Table> tables, List<PlanNode> roots, boolean planned) {
    roots.forEach(PredicatePushdown::through);
    partitionedJoins =
        tables.stream().allMatch(table -> table.source.found().spec().fields().isEmpty())
            ? List.of()
            : StoragePartitionedJoinFinder.in(roots, planned);
    JoinGraph joins = new JoinGraph(tables, planned);
    for (PlanNode.Table table : tables) {
      boolean advised = table.source.advised();
      sources.add(
          new Source(
              table.source,
              new FilterTranslator(
                  joins.conditions(table),
                  advised && !planned ? UnpushedConditionFinder.on(table) : List.of()),
              List.copyOf(table.used),
              advised ? joins.joinColumns(table) : List.of(),
              List.copyOf(table.grouped),
              advised ? numbered(joins.links(table), tables) : List.of(),
              table.purpose,
              table.limit));
    }
  }

  public List<SpecDependentQuery> partitionedJoins() {
    return partitionedJoins;
  }

  /** The reads of advised tables, but for those in a branch that the literals rule out. */
  public List<TableRead> bind(QueryLiteralBindings bindings) {
    List<FilterTranslator.Result> filters = new ArrayList<>(sources.size());
    sources.forEach(source -> filters.add(source.filter.translate(bindings)));
    List<TableRead> reads = new ArrayList<>(sources.size());
    for (int i = 0; i < sources.size(); i++) {
      Source source = sources.get(i);
      FilterTranslator.Result own = filters.get(i);
      if (source.table.advised() && own.reachable()) {
        List<JoinFilter> joins = bound(source.links, filters);
        Scan.Details details =
            new Scan.Details(
                    joins, bindings.engine(), own.clocked(), own.unpushed(), source.groupColumns)
                .with(use(source, own, bindings));
        reads.add(
            new TableRead(
                source.table.found(), own.filter(), source.columns, source.joinColumns, details));
      }
    }
    return reads;
  }

  private static Scan.Use use(
      Source source, FilterTranslator.Result own, QueryLiteralBindings bindings) {
    PlanNode.Limit limit = source.limit;
    Long rows =
        limit == null
            ? null
            : new ConstantFolder(bindings).fold(limit.rows()).asLong().orElse(null);
    // A condition that is not in the filter may pass no row, so that the limit is never reached.
    if (limit == null || rows == null || !own.unpushed().isEmpty()) {
      return new Scan.Use(source.purpose, null);
    }
    Expr.ColumnRef order = limit.order();
    return new Scan.Use(
        source.purpose,
        new Scan.Limit(rows, order == null ? null : order.field().fieldId(), limit.descending()));
  }

  private List<JoinFilter> bound(List<Link> links, List<FilterTranslator.Result> filters) {
    List<JoinFilter> joins = new ArrayList<>();
    for (Link link : links) {
      Filter filter = filters.get(link.source).filter();
      List<JoinFilter> through = bound(link.through, filters);
      if (!filter.equals(Filter.always()) || !through.isEmpty()) {
        TableRef table = sources.get(link.source).table.found().table();
        joins.add(new JoinFilter(link.fieldId, table, link.keyId, filter, through));
      }
    }
    return joins;
  }

  private static List<Link> numbered(List<JoinGraph.Link> links, List<PlanNode.Table> tables) {
    List<Link> numbered = new ArrayList<>();
    for (JoinGraph.Link link : links) {
      int source = tables.indexOf(link.table());
      numbered.add(
          new Link(link.fieldId(), source, link.keyId(), numbered(link.through(), tables)));
    }
    return numbered;
  }
}
