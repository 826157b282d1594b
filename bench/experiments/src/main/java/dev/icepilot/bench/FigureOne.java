package dev.icepilot.bench;

import com.google.common.base.Splitter;
import dev.icepilot.core.Amounts;
import dev.icepilot.core.Progress;
import dev.icepilot.core.cost.CostModel;
import dev.icepilot.core.cost.QueryEngine;
import dev.icepilot.core.cost.ScanSet;
import dev.icepilot.core.cost.Simulator;
import dev.icepilot.core.cost.TableFacts;
import dev.icepilot.core.decide.TableView;
import dev.icepilot.core.layout.CurveOrder;
import dev.icepilot.core.layout.Layout;
import dev.icepilot.core.layout.LinearOrder;
import dev.icepilot.core.layout.OrderKind;
import dev.icepilot.core.layout.Partitioning;
import dev.icepilot.core.layout.Sizes;
import dev.icepilot.core.sample.RankedSample;
import dev.icepilot.core.value.Column;
import dev.icepilot.job.config.Settings;
import dev.icepilot.sandbox.TpchTables;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;

/**
 * LayoutPilot's Figure 1: ten range queries on two columns of lineitem, under six pairs of columns.
 */
final class FigureOne {
  private static final String TABLE = "tpch.lineitem";
  private static final double SCALE = 0.1;
  private static final int SUPPLIERS = 1000;
  private static final int ROW_GROUP_ROWS = 2000;
  private static final List<String> PAIRS =
      List.of(
          "commitdate suppkey",
          "suppkey commitdate",
          "orderkey suppkey",
          "suppkey orderkey",
          "shipdate suppkey",
          "receiptdate shipdate");

  private FigureOne() {}

  static void run(Path folder, PrintStream out) throws IOException {
    try (Workshop shop = new Workshop(folder)) {
      Schema schema =
          TpchTables.loadLineitem(shop.catalog(), SCALE, 1, ROW_GROUP_ROWS, files -> {}).schema();
      Settings settings = shop.settings(Map.of());
      Random random = new Random(1);
      ScanSet scans =
          new ScanSet(
              Workshop.workload(
                      shop.lake(),
                      settings,
                      Stream.generate(() -> query(random)).limit(10).toList())
                  .weightedScans(),
              schema,
              QueryEngine.SPARK);
      TableView view = shop.view(TABLE, settings);
      TableFacts facts = view.measure(scans, Progress.SILENT).facts();
      RankedSample sample =
          new RankedSample(
              view.sample(
                  Optional.empty(),
                  Column.allOf(schema).stream().map(Column::id).collect(Collectors.toSet()),
                  facts,
                  Progress.SILENT));
      Simulator simulator = new Simulator(scans, sample, facts);
      CostModel costs = new CostModel(scans, facts, settings.advisor().search().charges());
      out.printf(
          "share of rows read, measured (predicted); as loaded %s%n",
          Amounts.percent(shop.measure(TABLE, scans).rowsShare()));
      for (String pair : PAIRS) {
        List<Column> columns =
            Splitter.on(' ')
                .splitToStream(pair)
                .map(name -> Column.of(schema, schema.findField("l_" + name).fieldId()))
                .toList();
        out.printf("%-22s", pair);
        for (OrderKind kind : List.of(OrderKind.LINEAR, OrderKind.ZORDER, OrderKind.HILBERT)) {
          Layout layout =
              new Layout(
                  Partitioning.NONE,
                  kind.isCurve()
                      ? CurveOrder.learn(kind, columns, sample)
                      : new LinearOrder(columns),
                  new Sizes(1 << 30, 1 << 16, ROW_GROUP_ROWS));
          out.printf(
              "  %s %6s (%6s)",
              kind.label(),
              Amounts.percent(shop.measureUnder(TABLE, layout, List.of(scans)).get(0).rowsShare()),
              Amounts.percent(costs.costOf(simulator.simulate(layout)).rowsShare()));
        }
        out.println();
      }
    }
  }

  /** A year of commit dates, and a twentieth of the suppliers. The paper gives no widths. */
  private static String query(Random random) {
    LocalDate from = LocalDate.of(1992, 3, 1).plusDays(random.nextInt(2000));
    int supplier = 1 + random.nextInt(SUPPLIERS - SUPPLIERS / 20);
    return String.format(
        Locale.ROOT,
        "SELECT l_orderkey FROM lineitem WHERE l_commitdate BETWEEN DATE '%s' AND DATE '%s' AND l_suppkey BETWEEN %d AND %d",
        from,
        from.plusYears(1),
        supplier,
        supplier + SUPPLIERS / 20 - 1);
  }
}
