package dev.icepilot.lake.verify;

import dev.icepilot.advisor.collect.TableView;
import dev.icepilot.advisor.cost.LayoutEvaluator;
import dev.icepilot.advisor.forecast.ScanForecast;
import dev.icepilot.advisor.prune.LiteralOrdinalEncoder;
import dev.icepilot.advisor.prune.PreparedScans;
import dev.icepilot.advisor.settings.AdvisorSettings;
import dev.icepilot.advisor.settings.AdvisorSettingsResolver;
import dev.icepilot.advisor.simulate.LayoutSimulator;
import dev.icepilot.advisor.simulate.TableMeasurement;
import dev.icepilot.advisor.snapshot.WhatIfSnapshot;
import dev.icepilot.advisor.snapshot.WhatIfSnapshotMasking;
import dev.icepilot.advisor.workload.Workload;
import dev.icepilot.api.FailureKind;
import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.InputException;
import dev.icepilot.api.ProgressListener;
import dev.icepilot.api.cost.LayoutCost;
import dev.icepilot.api.cost.Objective;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.LayoutValueMasker;
import dev.icepilot.api.message.VerificationResult;
import dev.icepilot.api.options.Options;
import dev.icepilot.api.options.Settings;
import dev.icepilot.api.sample.RankEncodedSample;
import dev.icepilot.api.sample.Sample;
import dev.icepilot.api.scan.Scan;
import dev.icepilot.api.schema.Column;
import dev.icepilot.api.schema.TableRef;
import dev.icepilot.lake.LakeCatalog;
import dev.icepilot.lake.inspect.MaskedValueSampler;
import dev.icepilot.lake.inspect.ReadBudget;
import dev.icepilot.lake.rewrite.copy.FileGroupWriter;
import dev.icepilot.lake.rewrite.plan.RewriteCommand;
import dev.icepilot.lake.rewrite.plan.RewriteCommandResolver;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.slf4j.LoggerFactory;

/** Checks predictions: it writes a sample in each layout, and runs the scans on it. */
public record ShadowTableBenchmark(
    Settings settings,
    LakeCatalog lake,
    FileGroupWriter.Factory writers,
    Map<TableRef, Workload> workloads,
    ProgressListener progress) {

  /** A verification, with the modelled costs of today's files and of each layout. */
  private record Costed(VerificationResult result, LayoutCost today, List<LayoutCost> layouts) {}

  public VerificationResult verify(
      String name, List<Layout> shortlist, Optional<JdbcQueryTimer> engine) {
    return costed(name, shortlist, engine).result;
  }

  private Costed costed(String name, List<Layout> shortlist, Optional<JdbcQueryTimer> engine) {
    TableRef reference = lake.resolve(TableIdentifier.parse(name)).table();
    Workload workload = workloads.get(reference);
    if (workload == null) {
      throw new InputException(
          "no query of the workload reads " + name + "; give the workload that it was advised for");
    }
    TableView table = view(reference);
    ScanForecast forecast =
        table.forecast(
            workload.weightedScans(),
            settings.get(Options.READER),
            (ids, stats) -> table.sample(Optional.empty(), ids, stats, progress));
    return verify(table, forecast.scans(), shortlist, engine);
  }

  /** Verifies layouts on the scans of a what-if snapshot, which have been forecast already. */
  public VerificationResult verify(WhatIfSnapshot whatIf, List<Layout> shortlist) {
    PreparedScans forecast = whatIf.scans();
    TableView table = view(forecast.scans().get(0).table());
    PreparedScans scans =
        new PreparedScans(table.readable(forecast.scans()), table.schema(), forecast.reader());
    WhatIfSnapshotMasking masking = whatIf.masking();
    if (masking != null && !scans.encoders().isEmpty()) {
      RankEncodedSample masked = new RankEncodedSample(whatIf.sample());
      List<Column> columns = scans.encoders().stream().map(LiteralOrdinalEncoder::column).toList();
      RankEncodedSample real =
          MaskedValueSampler.sample(load(table), masking.snapshotId(), columns, progress);
      UnaryOperator<Scan> unmask =
          scan ->
              scan.withFilter(
                  LayoutValueMasker.translate(scan.filter(), table.schema(), masked, real));
      scans = scans.replacedBy(scans.scans().stream().map(unmask).toList());
    }
    return verify(table, scans, shortlist, Optional.empty()).result;
  }

  private Table load(TableView table) {
    return lake.table(table.table()).orElseThrow(() -> dropped(table.table()));
  }

  private static InputException dropped(TableRef table) {
    return new InputException(
        table.name() + " was dropped, or dropped and created again; advise again");
  }

  private TableView view(TableRef reference) {
    ReadBudget budget = ReadBudget.from(settings).withSampleRows(settings.get(Options.VERIFY_ROWS));
    return lake.view(reference, budget).orElseThrow(() -> dropped(reference));
  }

  private Costed verify(
      TableView table,
      PreparedScans forecast,
      List<Layout> shortlist,
      Optional<JdbcQueryTimer> engine) {
    String name = table.table().name();
    Table source = load(table);
    List<Layout> layouts =
        shortlist.stream()
            .map(layout -> RewriteCommandResolver.resolve(source, under(table, layout), progress))
            .toList();
    PreparedScans scans = forecast.narrowedTo(settings.get(Options.VERIFY_SCANS));
    TableMeasurement current = table.measure(scans, progress);
    Set<Integer> columns =
        Stream.concat(
                scans.encoders().stream().map(LiteralOrdinalEncoder::column),
                layouts.stream().flatMap(Layout::columns))
            .map(Column::id)
            .collect(Collectors.toSet());
    Sample sample = table.sample(Optional.empty(), columns, current.stats(), progress);
    if (sample.size() == 0) {
      throw new InputException(name + " has no rows to verify a layout on; load it first");
    }

    LayoutEvaluator evaluator =
        new LayoutEvaluator(scans, current.stats(), settingsOf(table).search().charges());
    LayoutSimulator simulator =
        new LayoutSimulator(scans, new RankEncodedSample(sample), current.stats());

    FileGroupWriter writer = writers.create(engine.isPresent() ? settings : settings.inProcess());

    List<LayoutCost> costs =
        layouts.stream()
            .map(layout -> evaluator.costOf(simulator.simulate(layout), layout.skipping()))
            .toList();
    List<VerificationResult.Trial> trials = new ArrayList<>();
    try (ShadowTable shadow =
        engine.isEmpty()
            ? ShadowTable.createLocally(table.schema(), sample)
            : ShadowTable.create(
                lake.catalog(),
                Namespace.of(settings.get(Options.SINK_NAMESPACE)),
                table.schema(),
                sample)) {
      for (Layout layout : layouts) {
        String stage = name + ", layout " + (trials.size() + 1) + " of " + layouts.size() + ": ";
        ProgressListener steps = step -> progress.report(stage + step);
        shadow.layOut(layout, writer, steps);
        trials.add(
            new VerificationResult.Trial(
                layout.id(),
                layout.describe(),
                costs.get(trials.size()).rowsShare(),
                shadow.rowsShare(scans, steps),
                engine.map(timer -> timer.meanMillis(shadow.name(), scans, steps)).orElse(null)));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    LayoutCost today = evaluator.costOf(current.files());
    return new Costed(
        new VerificationResult(
            Instant.now(),
            name,
            scans.scans().size(),
            sample.size(),
            today.rowsShare(),
            trials,
            VerificationResult.rankAgreement(trials)),
        today,
        costs);
  }

  private AdvisorSettings settingsOf(TableView table) {
    return AdvisorSettingsResolver.from(settings).of(table.table().name(), table.properties());
  }

  /**
   * Objects to a command, unless its layout saves enough rows, or enough time, with the rows that
   * it is measured to read.
   */
  public Optional<String> objection(RewriteCommand command) {
    Costed found;
    AdvisorSettings wanted;
    try {
      TableView table = view(lake.resolve(TableIdentifier.parse(command.table())).table());
      wanted = settingsOf(table);
      found = costed(command.table(), List.of(command.layout()), Optional.empty());
    } catch (InputException e) {
      // A refusal is published whole, so it must not repeat a library's error.
      LoggerFactory.getLogger(ShadowTableBenchmark.class)
          .warn("Could not verify the layout of {}: {}", command.table(), e.getMessage());
      return Optional.of(
          "it could not be verified: "
              + (e.getCause() == null ? e.getMessage() : FailureKind.of(e).maskedReason()));
    }
    double measured = found.result.layouts().get(0).measuredRowsShare();
    LayoutCost predicted = found.layouts.get(0);
    Objective objective = wanted.search().objective();
    double shortfall = measured > predicted.rowsShare() ? measured / predicted.rowsShare() : 1;
    double mayRemain = 1 - wanted.minGain();
    return measured <= mayRemain * found.today.rowsShare()
            || shortfall * objective.of(predicted) <= mayRemain * objective.of(found.today)
        ? Optional.empty()
        : Optional.of(
            "on a shadow table the layout read %s of rows against today's %s, so it saves neither advisor.min-gain of the rows nor of the cost"
                .formatted(
                    HumanReadable.percent(measured),
                    HumanReadable.percent(found.today.rowsShare())));
  }

  private static Layout under(TableView table, Layout layout) {
    Optional<Layout> current = layout.under(table.schema());
    if (current.isEmpty()) {
      throw new InputException(
          "%s has lost a column of the layout %s; advise again"
              .formatted(table.table().name(), layout.describe()));
    }
    return current.get();
  }
}
