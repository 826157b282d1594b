package dev.icepilot.advisor.whatif;

import com.google.common.base.Ascii;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.icepilot.advisor.cost.LayoutEvaluator;
import dev.icepilot.advisor.cost.ScoredLayout;
import dev.icepilot.advisor.explain.ExampleQueries;
import dev.icepilot.advisor.explain.PredictionUncertainty;
import dev.icepilot.advisor.prune.FilePruner;
import dev.icepilot.advisor.prune.FileZoneMap;
import dev.icepilot.advisor.search.ManualLayoutBuilder;
import dev.icepilot.advisor.search.ManualLayoutSpec;
import dev.icepilot.advisor.search.candidate.BloomFilterPlan;
import dev.icepilot.advisor.simulate.LayoutSimulator;
import dev.icepilot.advisor.snapshot.RowGroupPlotBoxes;
import dev.icepilot.advisor.snapshot.RowGroupPlotter;
import dev.icepilot.advisor.snapshot.WhatIfSnapshot;
import dev.icepilot.advisor.snapshot.WhatIfSnapshotMasking;
import dev.icepilot.api.InputException;
import dev.icepilot.api.cost.LayoutCost;
import dev.icepilot.api.cost.Objective;
import dev.icepilot.api.cost.Payback;
import dev.icepilot.api.filter.FilterFormatter;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.LayoutValueMasker;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.sample.RankEncodedSample;
import dev.icepilot.api.scan.Scan;
import dev.icepilot.api.schema.Column;
import dev.icepilot.api.schema.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/** Tries layouts on a snapshot, with the simulator and the cost model that made the advice. */
public final class WhatIfAnalyzer {
  private static final int TOP_QUERIES = 10;
  private static final int TICKS = 4;
  private static final int MAX_LABEL = 40;
  private static final int CHOICES_REMEMBERED = 32;

  /** Below so many sampled rows to a row group, a prediction is rough. */
  private static final int FEW_ROWS = 10;

  /**
   * A layout beside today's, on the snapshot's scans.
   *
   * @param gain the part of today's cost that it saves; negative if it costs more
   */
  public record Prediction(
      Recommendation.Reading current,
      Recommendation.Reading predicted,
      Recommendation.Interval interval,
      double gain,
      List<Recommendation.QueryGroup> winners,
      List<Recommendation.SlowerQuery> losers,
      double slowerShare,
      List<String> warnings) {}

  /** A column of the snapshot, and what a layout can do with it. */
  public record Key(
      String name, String type, boolean filtered, List<String> transforms, boolean bloom) {}

  /** A scan that can be drawn. */
  public record Example(String queryId, String filter, List<String> columns) {}

  /** The value at a share of an axis. */
  public record Tick(double at, String value) {}

  /** A column by the rank of its values, from 0 to 1, with the stretches that a scan asks for. */
  public record Axis(String column, List<Tick> ticks, List<List<Double>> ranges) {}

  /** A row group's bounds on two axes, whether a scan reads it and, if not, what rules it out. */
  public record Rectangle(
      List<Double> x, List<Double> y, boolean read, @Nullable String skippedBy) {}

  /** One layout's row groups, and what a scan takes there. It makes no requests on a local disk. */
  public record Panel(
      long rowGroups,
      double rowsShare,
      double seconds,
      @Nullable Double requests,
      List<Rectangle> rectangles) {}

  /** Today's row groups, and perhaps another layout's. */
  public record Picture(Axis x, Axis y, Panel today, @Nullable Panel proposed) {}

  private final WhatIfSnapshot snapshot;
  private final RankEncodedSample sample;
  private final RowGroupPlotter plot;
  private final ManualLayoutBuilder builder;
  private final LayoutSimulator simulator;
  private final LayoutEvaluator evaluator;
  private final Cache<ManualLayoutSpec, ScoredLayout> made =
      CacheBuilder.newBuilder().maximumSize(CHOICES_REMEMBERED).build();

  private final Cache<Layout, LayoutCost> shortlistCosts =
      CacheBuilder.newBuilder().maximumSize(CHOICES_REMEMBERED).build();

  public WhatIfAnalyzer(WhatIfSnapshot snapshot) {
    this.snapshot = snapshot;
    sample = new RankEncodedSample(snapshot.sample());
    plot = new RowGroupPlotter(snapshot.scans(), sample);
    builder = new ManualLayoutBuilder(snapshot, sample);
    simulator = new LayoutSimulator(snapshot.scans(), sample, snapshot.stats());
    evaluator =
        new LayoutEvaluator(
            snapshot.scans().sampledBy(sample), snapshot.stats(), snapshot.charges());
  }

  public WhatIfSnapshot snapshot() {
    return snapshot;
  }

  public List<Key> keys() {
    return plot.columns().stream().map(this::key).toList();
  }

  private Key key(Column column) {
    List<String> transforms = new ArrayList<>(ManualLayoutBuilder.transforms(column));
    if (snapshot.masking() != null && !column.isVariableWidth()) {
      transforms.remove("truncate");
    }
    boolean filtered = snapshot.scans().has(column.id());
    boolean bloom = BloomFilterPlan.fits(column);
    return new Key(column.name(), column.type().toString(), filtered, transforms, bloom);
  }

  public List<Recommendation.QueryGroup> topQueries() {
    return new ExampleQueries(
            snapshot.scans(), snapshot.today(), snapshot.today(), snapshot.objective())
        .costliest(TOP_QUERIES);
  }

  public List<Example> examples() {
    Schema schema = snapshot.scans().schema();
    List<Example> examples = new ArrayList<>();
    for (int number : plot.examples()) {
      Scan scan = snapshot.scans().scans().get(number);
      List<String> columns = scan.filter().fieldIds().stream().map(schema::findColumnName).toList();
      examples.add(
          new Example(scan.queryId(), FilterFormatter.brief(scan.filter(), schema), columns));
    }
    return examples;
  }

  /** Throws an {@link InputException} for a choice that is no layout. */
  public synchronized ScoredLayout make(ManualLayoutSpec choice) {
    ScoredLayout scored = made.asMap().computeIfAbsent(choice, builder::make);
    WhatIfSnapshotMasking masking = snapshot.masking();
    if (masking == null) {
      return scored;
    }
    if (!scored.layout().fileBoundaries().fields().stream().allMatch(masking::keeps)) {
      throw new InputException(
          "the study holds ranks, which do not show what truncating a number does; choose another transform, or run the job with privacy.mask-values=false");
    }
    return new ScoredLayout(
        LayoutValueMasker.of(scored.layout(), sample, masking.snapshotId()), scored.cost());
  }

  /**
   * A layout with the values that the snapshot's sample has; empty if it cannot be tried on that.
   */
  private Optional<Layout> local(Layout layout) {
    WhatIfSnapshotMasking masking = snapshot.masking();
    if (!layout.columns().allMatch(column -> sample.has(column.id()))
        || (masking != null
            && !layout.fileBoundaries().fields().stream().allMatch(masking::keeps))) {
      return Optional.empty();
    }
    if (masking != null) {
      Stream<Layout> manual = made.asMap().values().stream().map(ScoredLayout::layout);
      Optional<Layout> known =
          masking
              .find(layout.id())
              .or(() -> manual.filter(own -> own.id().equals(layout.id())).findFirst());
      if (known.isPresent() || layout.holdsValues()) {
        return known;
      }
    }
    return layout.holdsRanks()
        ? layout.rankedAt().map(unused -> LayoutValueMasker.resolve(layout, sample))
        : Optional.of(layout);
  }

  /** Empty if the snapshot lacks one of the layout's columns, or cannot tell its values. */
  public synchronized Optional<ScoredLayout> simulate(Recommendation.Alternative shortlisted) {
    Layout layout = shortlisted.layout();
    Layout local = local(layout).orElse(null);
    if (local == null) {
      return Optional.empty();
    }
    LayoutCost cost =
        shortlistCosts
            .asMap()
            .computeIfAbsent(
                layout, unused -> evaluator.costOf(simulator.simulate(local), layout.skipping()));
    Recommendation.Reading review = shortlisted.predicted();
    if (layout.order().kind().isLearned()) {
      // A learned order was fitted to these scans, and only its review allowed for others.
      double moreRows = Math.max(0, review.rowsShare() - cost.rowsShare());
      cost = cost.plus(moreRows, Math.max(0, review.costBytes() - cost.bytes()));
    }
    return Optional.of(new ScoredLayout(layout, cost));
  }

  /**
   * The analyzer for the table after a rewrite, as if all its files followed the new layout. Empty
   * if that cannot be tried on the snapshot.
   */
  public synchronized Optional<WhatIfAnalyzer> after(Layout rewritten) {
    Layout local = local(rewritten).orElse(null);
    if (local == null) {
      return Optional.empty();
    }
    LayoutCost cost = evaluator.costOf(simulator.simulate(local), rewritten.skipping());
    RowGroupPlotBoxes boxes =
        plot.draw(
            new LayoutSimulator(plot.scans(), sample, snapshot.stats()).simulate(local),
            evaluator.forScans(plot.scans()));
    return Optional.of(
        new WhatIfAnalyzer(
            new WhatIfSnapshot(
                snapshot.scans(),
                snapshot.maskedShare(),
                snapshot.sample(),
                snapshot.stats(),
                snapshot.objective(),
                snapshot.charges(),
                cost,
                boxes,
                snapshot.masking())));
  }

  /**
   * What a rewrite of the whole table to a layout would save and cost.
   *
   * @param advised the payback of the table's advice, whose pace, prices and speed of rewriting it
   *     takes
   * @param usualFactor {@code cost.rewrite}, for when the advice does not show the table's own
   */
  public Payback payback(ScoredLayout scored, @Nullable Payback advised, double usualFactor) {
    boolean showsCost = advised != null && advised.rewriteBytes() > 0 && advised.costBytes() > 0;
    long bytes = snapshot.stats().bytes();
    double cost =
        (double) bytes
            * (advised != null && showsCost
                ? (double) advised.costBytes() / (double) advised.rewriteBytes()
                : usualFactor);
    Payback.Money priced = advised == null ? null : advised.money();
    Payback.Money money =
        advised != null && priced != null && showsCost
            ? new Payback.Money(
                priced.currency(), priced.cost() * cost / (double) advised.costBytes(), null)
            : null;
    double saving =
        evaluator.saving(snapshot.today(), scored.cost(), snapshot.objective(), priced != null);
    Double scansPerDay = advised == null ? null : advised.scansPerDay();
    Long sortOrderCost = advised == null ? null : advised.sortOrderBytesPerDay();
    double daily =
        Objects.requireNonNullElse(scansPerDay, 0.0) * saving
            - (double) Payback.writersLoss(scored.layout(), sortOrderCost);
    return new Payback(
        "all",
        bytes,
        Math.round(cost),
        Math.round(saving),
        scansPerDay,
        null,
        daily > 0 ? cost / daily : null,
        null,
        money,
        sortOrderCost,
        Payback.Savings.of(
            snapshot.today(),
            scored.cost(),
            cost * evaluator.storage().secondsPerByte(),
            money,
            cost > 0 ? saving / cost : 0));
  }

  public Prediction predict(ScoredLayout scored) {
    LayoutCost today = snapshot.today();
    LayoutCost cost = scored.cost();
    Objective objective = snapshot.objective();
    double rows = (double) sample.size() / Math.max(1, cost.rowGroups());
    ExampleQueries queries = new ExampleQueries(snapshot.scans(), today, cost, objective);
    String rough =
        "the study has fewer than %s sampled rows to a row group, so this is rough; verify it, or raise profile.max-values"
            .formatted(FEW_ROWS);
    return new Prediction(
        Recommendation.Reading.of(today),
        Recommendation.Reading.of(cost),
        PredictionUncertainty.interval(cost, today, snapshot.maskedShare()),
        objective.of(today) == 0 ? 0 : 1 - objective.of(cost) / objective.of(today),
        queries.gaining(),
        queries.slower(),
        queries.slowerShare(),
        sample.isComplete() || rows >= FEW_ROWS ? List.of() : List.of(rough));
  }

  /**
   * Draws row groups over two columns.
   *
   * @param example the number of one of {@link #examples}
   */
  public synchronized Picture draw(
      String x, String y, int example, Optional<ScoredLayout> proposed) {
    if (example < 0 || example >= plot.examples().size()) {
      throw new InputException(
          "there is no query %s; choose one from 0 to %s"
              .formatted(example, plot.examples().size() - 1));
    }
    Column across = builder.column(x);
    Column up = builder.column(y);
    int scan = plot.examples().get(example);
    Layout layout = proposed.flatMap(scored -> local(scored.layout())).orElse(null);
    Panel after = null;
    if (layout != null) {
      List<FileZoneMap> files =
          new LayoutSimulator(plot.scans(), sample, snapshot.stats()).simulate(layout);
      LayoutEvaluator costs = evaluator.forScans(plot.scans());
      after = panel(plot.draw(files, costs), costs.costOf(files), across, up, example);
    }
    Panel today = panel(snapshot.boxes(), snapshot.today(), across, up, example);
    return new Picture(axis(across, scan), axis(up, scan), today, after);
  }

  private Panel panel(RowGroupPlotBoxes bounds, LayoutCost cost, Column x, Column y, int example) {
    List<Rectangle> rectangles = new ArrayList<>();
    for (RowGroupPlotBoxes.Box box : bounds.boxes()) {
      FilePruner.Stage stage = box.ruledOutBy(example);
      rectangles.add(
          new Rectangle(
              span(box, x),
              span(box, y),
              box.isReadBy(example),
              stage == null ? null : stage.name().toLowerCase(Locale.ROOT)));
    }
    int scan = plot.examples().get(example);
    Double requests =
        bounds.requests() != null && evaluator.storage().isRemote()
            ? bounds.requests().get(example)
            : null;
    return new Panel(
        bounds.rowGroups(),
        cost.scans().get(scan).rowsShare(),
        cost.secondsOf(scan),
        requests,
        rectangles);
  }

  private Axis axis(Column column, int scan) {
    List<Tick> ticks = new ArrayList<>();
    for (int tick = 0; tick <= TICKS; tick++) {
      double at = (double) tick / TICKS;
      plot.valueAt(column, at).ifPresent(value -> ticks.add(new Tick(at, label(value, column))));
    }
    return new Axis(
        column.name(),
        ticks,
        plot.ranges(scan, column).stream().map(range -> shares(range[0], range[1])).toList());
  }

  private String label(Value value, Column column) {
    return snapshot.masking() != null
        ? "?"
        : Ascii.truncate(FilterFormatter.literal(value, column.type()), MAX_LABEL, "...");
  }

  private List<Double> span(RowGroupPlotBoxes.Box box, Column column) {
    int place = 2 * plot.columns().indexOf(column);
    return shares(box.edges()[place], box.edges()[place + 1]);
  }

  private static List<Double> shares(int from, int to) {
    return List.of((double) from / RowGroupPlotBoxes.STEPS, (double) to / RowGroupPlotBoxes.STEPS);
  }
}
