package dev.icepilot.bench.tpc;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import dev.icepilot.sandbox.TpchTables;
import io.trino.tpch.TpchTable;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.iceberg.Schema;

/** A benchmark's tables. Its queries are not part of this project, and are read from a folder. */
enum Suite {
  TPCH(
      ImmutableMap.of(
          "lineitem", "month(l_shipdate)", "orders", "month(o_orderdate)", "partsupp", "")),
  TPCDS(
      ImmutableMap.of(
          "store_sales", "truncate[30](ss_sold_date_sk)",
          "catalog_sales", "truncate[30](cs_sold_date_sk)",
          "web_sales", "truncate[30](ws_sold_date_sk)",
          "store_returns", "truncate[30](sr_returned_date_sk)",
          "catalog_returns", "truncate[30](cr_returned_date_sk)",
          "web_returns", "truncate[30](wr_returned_date_sk)",
          "inventory", "truncate[30](inv_date_sk)"));

  private final ImmutableMap<String, String> monthly;

  Suite(ImmutableMap<String, String> monthly) {
    this.monthly = monthly;
  }

  String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  String title() {
    return this == TPCH ? "TPC-H" : "TPC-DS";
  }

  Set<String> facts() {
    return monthly.keySet();
  }

  /** A fact table's partitioning by the month of its main date; empty if it has no date. */
  String byMonth(String fact) {
    return requireNonNull(monthly.get(fact));
  }

  List<Generated> tables(double scale) {
    return this == TPCH
        ? TpchTable.getTables().stream()
            .map(
                table ->
                    new Generated(
                        table.getTableName(),
                        TpchTables.schema(table),
                        TpchTables.records(table, scale, 1, 1)))
            .toList()
        : TpcdsTables.all(scale);
  }

  /** A table's rows, in the order in which the benchmark's generator makes them. */
  record Generated(String name, Schema schema, Iterable<org.apache.iceberg.data.Record> rows) {}
}
