package dev.icepilot.bench.tpc;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import com.google.common.collect.TreeMultiset;
import dev.icepilot.advisor.collect.TableView;
import dev.icepilot.advisor.prune.PreparedScans;
import dev.icepilot.advisor.settings.LayoutConstraints;
import dev.icepilot.advisor.simulate.TableStatistics;
import dev.icepilot.api.ProgressListener;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.LinearOrder;
import dev.icepilot.api.layout.OrderKind;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.layout.RowOrder;
import dev.icepilot.api.layout.TargetSizes;
import dev.icepilot.api.sample.RankEncodedSample;
import dev.icepilot.api.schema.Column;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.iceberg.TableProperties;

/**
 * The layouts of the other contenders. Those that need a workload get the log that icepilot gets.
 */
final class Rivals {
  // Iceberg's default sizes.
  private static final long FILE_BYTES = TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT;
  private static final long ROW_GROUP_BYTES = TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES_DEFAULT;

  /** Near the best size for a sort of {@code lineitem} by its ship date. */
  private static final long SORTED_ROW_GROUP_BYTES = 16 << 20;

  /**
   * From Table 3 of PTO's appendix, and for web_sales from Table 1. It bin-packs the other tables.
   */
  private static final Map<String, Published> PTO =
      Map.of(
          "catalog_returns",
              new Published("cr_returned_date_sk", OrderKind.LINEAR, "cr_item_sk cr_return_amount"),
          "catalog_sales",
              new Published(
                  "cs_sold_date_sk",
                  OrderKind.ZORDER,
                  "cs_bill_cdemo_sk cs_bill_addr_sk cs_sold_time_sk cs_bill_customer_sk"),
          "inventory", new Published("inv_date_sk", OrderKind.LINEAR, "inv_quantity_on_hand"),
          "store_returns", new Published("sr_returned_date_sk", OrderKind.LINEAR, "sr_reason_sk"),
          "store_sales", new Published("ss_sold_date_sk", OrderKind.LINEAR, "ss_store_sk"),
          "web_returns",
              new Published("wr_returned_date_sk", OrderKind.LINEAR, "wr_refunded_addr_sk"),
          "web_sales",
              new Published(
                  "ws_sold_date_sk",
                  OrderKind.ZORDER,
                  "ws_sold_time_sk ws_bill_addr_sk ws_ship_addr_sk ws_ship_hdemo_sk"),
          "customer_address", new Published("", OrderKind.LINEAR, "ca_state ca_gmt_offset"),
          "customer_demographics",
              new Published(
                  "", OrderKind.ZORDER, "cd_education_status cd_marital_status cd_gender"),
          "date_dim", new Published("", OrderKind.LINEAR, "d_moy"));

  private record Published(String partition, OrderKind order, String columns) {}

  private final Suite suite;
  private final Warehouse warehouse;
  private final QueryLog log;
  private final EngineProfile engine;

  Rivals(Suite suite, Warehouse warehouse, QueryLog log, EngineProfile engine) {
    this.engine = engine;
    this.suite = suite;
    this.warehouse = warehouse;
    this.log = log;
  }

  /** Empty where the contender leaves the table as it was loaded. */
  Optional<Layout> layout(Contender contender, String name) {
    if (contender == Contender.PTO ? !PTO.containsKey(name) : !suite.facts().contains(name)) {
      return Optional.empty();
    }
    TableView table = warehouse.view(Warehouse.LOADED, name);
    TableStatistics stats =
        table
            .measure(new PreparedScans(List.of(), table.schema(), engine), ProgressListener.SILENT)
            .stats();
    long rowGroupBytes = contender == Contender.SORTED ? SORTED_ROW_GROUP_BYTES : ROW_GROUP_BYTES;
    TargetSizes sizes =
        new TargetSizes(FILE_BYTES, rowGroupBytes, Math.round(rowGroupBytes / stats.bytesPerRow()));
    return switch (contender) {
      case MONTHLY ->
          partitioning(suite.byMonth(name), table)
              .map(months -> new Layout(months, RowOrder.none(), sizes));
      case SORTED ->
          mostFiltered(log.scans(table, engine))
              .map(
                  column -> new Layout(Partitioning.NONE, new LinearOrder(List.of(column)), sizes));
      case PTO -> Optional.of(published(requireNonNull(PTO.get(name)), table, stats, sizes));
      case MDDL ->
          log.best(
              table,
              warehouse.settings(
                  Map.of(
                      "layout.pin-orders",
                      "predicate-bits",
                      "layout.max-partitions",
                      "1",
                      "layout.repartition",
                      "false",
                      "layout.forbid",
                      "bloom,metrics")));
      case LOADED, ICEPILOT -> throw new IllegalArgumentException(contender + " is no rival");
    };
  }

  private static Layout published(
      Published choice, TableView table, TableStatistics stats, TargetSizes sizes) {
    List<Column> columns =
        Splitter.on(' ')
            .splitToStream(choice.columns)
            .map(name -> Column.of(table.schema(), table.schema().findField(name).fieldId()))
            .toList();
    return new Layout(
        partitioning(choice.partition, table).orElse(Partitioning.NONE),
        choice.order == OrderKind.LINEAR
            ? new LinearOrder(columns)
            : choice.order.build(
                columns,
                new RankEncodedSample(
                    table.sample(
                        Optional.empty(),
                        columns.stream().map(Column::id).collect(Collectors.toSet()),
                        stats,
                        ProgressListener.SILENT))),
        sizes);
  }

  private static Optional<Partitioning> partitioning(String field, TableView table) {
    return new LayoutConstraints(
            List.of(), List.of(), List.of(), List.of(), List.of(field), 0, 0, 0, 0)
        .pinnedPartitioning(table.schema());
  }

  private static Optional<Column> mostFiltered(PreparedScans scans) {
    Multiset<Integer> uses = TreeMultiset.create();
    scans.scans().forEach(scan -> uses.addAll(scan.filter().fieldIds()));
    return Multisets.copyHighestCountFirst(uses).stream()
        .findFirst()
        .map(id -> Column.of(scans.schema(), id));
  }
}
