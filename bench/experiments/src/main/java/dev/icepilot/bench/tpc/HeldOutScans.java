package dev.icepilot.bench.tpc;

import com.google.common.collect.Streams;
import dev.icepilot.core.Progress;
import dev.icepilot.core.cost.FileZone;
import dev.icepilot.core.cost.Measurement;
import dev.icepilot.core.cost.Pruner;
import dev.icepilot.core.cost.QueryEngine;
import dev.icepilot.core.cost.ScanSet;
import dev.icepilot.core.cost.Simulator;
import dev.icepilot.core.decide.TableView;
import dev.icepilot.core.layout.Layout;
import dev.icepilot.core.sample.RankedSample;
import dev.icepilot.core.value.Column;
import dev.icepilot.core.workload.Filter;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** The filtered scans of a table in a log, on which layouts are simulated. */
final class HeldOutScans {
  /** The rows that the scans read in all; and the same, and all rows, times the scans' weights. */
  record Rows(double read, double weightedRead, double weightedAll) {
    static final Rows NONE = new Rows(0, 0, 0);

    Rows plus(Rows other) {
      return new Rows(
          read + other.read, weightedRead + other.weightedRead, weightedAll + other.weightedAll);
    }
  }

  private final TableView table;
  private final ScanSet scans;
  private final Measurement today;
  private final Simulator simulator;

  HeldOutScans(TableView table, QueryLog log, QueryEngine engine) {
    this.table = table;
    ScanSet all = log.scans(table, engine);
    scans =
        all.only(
            all.scans().stream().filter(scan -> !scan.filter().equals(Filter.always())).toList());
    today = table.measure(scans, Progress.SILENT);
    simulator =
        new Simulator(
            scans,
            new RankedSample(
                table.sample(
                    Optional.empty(),
                    Column.allOf(table.schema()).stream()
                        .map(Column::id)
                        .collect(Collectors.toSet()),
                    today.facts(),
                    Progress.SILENT)),
            today.facts());
  }

  TableView table() {
    return table;
  }

  Rows today() {
    return of(today.files());
  }

  Rows under(Layout layout) {
    return of(simulator.simulate(layout));
  }

  private Rows of(List<FileZone> files) {
    return Streams.zip(
            scans.scans().stream(),
            Pruner.readsOf(scans, files).stream(),
            (scan, reads) ->
                new Rows(
                    reads.rows(),
                    scan.weight() * reads.rows(),
                    scan.weight() * today.facts().rows()))
        .reduce(Rows.NONE, Rows::plus);
  }
}
