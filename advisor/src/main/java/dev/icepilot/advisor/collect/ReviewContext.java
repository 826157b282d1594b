package dev.icepilot.advisor.collect;

import com.google.common.collect.Streams;
import dev.icepilot.advisor.cost.CostCalibration;
import dev.icepilot.advisor.cost.CostCalibrator;
import dev.icepilot.advisor.cost.LayoutEvaluator;
import dev.icepilot.advisor.drift.WorkloadDriftSummary;
import dev.icepilot.advisor.forecast.ScanForecast;
import dev.icepilot.advisor.prune.PreparedScans;
import dev.icepilot.advisor.search.LayoutSearch;
import dev.icepilot.advisor.settings.AdvisorSettings;
import dev.icepilot.advisor.settings.LayoutConstraints;
import dev.icepilot.advisor.settings.PartitionSpecConstraint;
import dev.icepilot.advisor.settings.RewritePolicy;
import dev.icepilot.advisor.simulate.TableMeasurement;
import dev.icepilot.advisor.simulate.TableStatistics;
import dev.icepilot.advisor.workload.SteadyStateWorkload;
import dev.icepilot.api.ProgressListener;
import dev.icepilot.api.cost.LayoutCost;
import dev.icepilot.api.cost.Objective;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.sample.RankEncodedSample;
import dev.icepilot.api.sample.Sample;
import dev.icepilot.api.scan.SpecDependentQuery;
import dev.icepilot.api.schema.Column;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a review has collected about one table: the scans to expect, what they cost today, and the
 * sample on which other layouts are simulated.
 */
public final class ReviewContext {
  /** Wider columns that no scan filters on would use up the sample's budget. */
  private static final double MAX_UNFILTERED_BYTES = 32;

  private static final long SMALL_TABLE_BYTES = 4 << 20;

  private final TableView table;
  private final ReviewInput input;
  private final SteadyStateWorkload expected;
  private final TableMeasurement today;
  private final LayoutEvaluator evaluator;
  private final LayoutCost current;
  private final PartitionSpecConstraint given;
  private final List<SpecDependentQuery> specDependents;
  private final Optional<PartitionSpecConstraint> otherSpecs;
  private final Sample sample;
  private final RankEncodedSample ranked;
  private @Nullable LayoutSearch search;

  // The constructor refines these two once it has the sample.
  private AdvisorSettings settings;
  private ScanForecast forecast;

  /** Measures the table, and brings its sample up to date. */
  public static ReviewContext collect(
      TableView table, ReviewInput input, AdvisorSettings settings, ProgressListener progress) {
    return new ReviewContext(table, input, input.expectedScans(settings), true, settings, progress);
  }

  /** The same table and sample under other scans, with its partition spec kept. */
  public ReviewContext withScans(SteadyStateWorkload scans) {
    ReviewInput sampleOnly =
        new ReviewInput(input.time(), input.workload(), Optional.of(sample), Optional.empty());
    return new ReviewContext(table, sampleOnly, scans, false, settings, ProgressListener.SILENT);
  }

  private ReviewContext(
      TableView table,
      ReviewInput input,
      SteadyStateWorkload expected,
      boolean fullReview,
      AdvisorSettings settings,
      ProgressListener progress) {
    this.table = table;
    this.input = input;

    this.expected = expected;
    this.settings = settings;
    AtomicReference<Optional<Sample>> latest = new AtomicReference<>(input.sample());
    BiFunction<Set<Integer>, TableStatistics, Sample> sampling =
        (ids, stats) ->
            latest
                .updateAndGet(before -> Optional.of(table.sample(before, ids, stats, progress)))
                .orElseThrow();
    forecast = table.forecast(expected.scans(), settings.reader(), sampling);
    today = table.measure(forecast.scans(), progress);
    Partitioning spec = today.layout().partitioning();
    given =
        table.exists()
            ? PartitionSpecConstraint.keeping(
                spec, table.fileKeys(), settings.search(), table.schema())
            : PartitionSpecConstraint.creating(settings.search(), table.schema());
    specDependents = table.exists() ? dependentsOf(spec) : List.of();
    otherSpecs =
        fullReview && mayOfferOtherSpecs()
            ? PartitionSpecConstraint.changing(spec, settings.search(), table.schema())
            : Optional.empty();
    Optional<Layout> stored = fullReview ? table.storedLayout() : Optional.empty();
    sample =
        sampling.apply(
            columnsToSample(Stream.concat(input.earlierLayouts(), stored.stream())), today.stats());
    ranked = new RankEncodedSample(sample);
    forecast =
        new ScanForecast(scans().sampledBy(ranked), forecast.maskedShare(), forecast.unread());
    this.settings = fullReview ? settings.with(calibration()) : settings;
    evaluator = new LayoutEvaluator(scans(), today.stats(), this.settings.search().charges());
    current = evaluator.costOf(today.files());
  }

  private CostCalibration calibration() {
    // Without times, scans of the present layout cannot be told from those of an earlier one.
    long since =
        input.history().timed() || table.layoutSince() == Long.MIN_VALUE
            ? table.layoutSince()
            : Long.MAX_VALUE;
    return CostCalibrator.fit(
        scans(),
        today,
        settings.search().charges(),
        since,
        Objects.requireNonNullElse(input.history().reviewState().calibration(), Map.of()));
  }

  /** A join by a field that the spec has since lost relies on nothing. */
  private List<SpecDependentQuery> dependentsOf(Partitioning spec) {
    Map<SpecDependentQuery.Kind, SpecDependentQuery> first =
        new EnumMap<>(SpecDependentQuery.Kind.class);
    for (SpecDependentQuery use : input.workload().specUses()) {
      boolean relies =
          use.kind() != SpecDependentQuery.Kind.JOIN
              || spec.fields().stream().anyMatch(field -> field.identity().equals(use.field()));
      if (relies && use.table().equals(table.table())) {
        first.putIfAbsent(use.kind(), use);
      }
    }
    return List.copyOf(first.values());
  }

  private boolean mayOfferOtherSpecs() {
    return table.exists()
        && settings.search().repartition()
        && table.repartitionObstacle().isEmpty()
        && (specDependents.isEmpty() || RewritePolicy.forcesRepartition(table.properties()));
  }

  /** The layout under today's schema; empty if that or the settings no longer allow it. */
  public Optional<Layout> allowed(Layout layout) {
    return permitted(layout, given);
  }

  /** The same for a layout with another partition spec. */
  public Optional<Layout> offerable(Layout layout) {
    return otherSpecs.flatMap(specs -> permitted(layout, specs));
  }

  private Stream<Column> givenColumns() {
    return Stream.concat(
        given.columns(), otherSpecs.stream().flatMap(PartitionSpecConstraint::columns));
  }

  private Optional<Layout> permitted(Layout layout, PartitionSpecConstraint specs) {
    return layout
        .under(table.schema())
        .filter(renamed -> renamed.columns().noneMatch(this::isExcluded))
        .filter(renamed -> renamed.skipping().bounds().stream().noneMatch(today.stats()::forbids))
        .filter(renamed -> settings.search().permits(renamed, table.schema(), specs));
  }

  /** Returns the filtered columns, those that a layout has or must have, and some others. */
  private Set<Integer> columnsToSample(Stream<Layout> earlier) {
    LayoutConstraints constraints = settings.search().constraints();
    List<Column> columns = new ArrayList<>(scans().columns());
    earlier
        .flatMap(layout -> allowed(layout).or(() -> offerable(layout)).stream())
        .flatMap(Layout::columns)
        .forEach(columns::add);
    givenColumns().forEach(columns::add);
    columns.addAll(constraints.pinnedColumns(table.schema()));
    // The sample shows what a rewritten condition would rule out.
    scans().scans().stream()
        .flatMap(scan -> scan.details().unpushed().stream())
        .flatMap(note -> note.rewritten().fieldIds().stream())
        .distinct()
        .filter(id -> table.schema().findField(id) != null)
        .forEach(id -> columns.add(Column.of(table.schema(), id)));
    Column.allOf(table.schema()).stream()
        .filter(column -> !scans().has(column.id()) && constraints.allows(column))
        .filter(column -> !isExcluded(column) && isCheapToSample(column))
        .limit(settings.unfilteredColumns())
        .forEach(columns::add);
    columns.removeIf(this::isExcluded);
    return columns.stream().map(Column::id).collect(Collectors.toSet());
  }

  private boolean isCheapToSample(Column column) {
    return today.stats().bytes() <= SMALL_TABLE_BYTES
        || today.stats().column(column.id()).bytesPerRow() <= MAX_UNFILTERED_BYTES;
  }

  private boolean isExcluded(Column column) {
    return table.excluded().contains(column.id());
  }

  /** A column that the table's layout has, or must have, and that may not be read. */
  public Optional<Column> excludedLayoutColumn() {
    Stream<Column> pinned = settings.search().constraints().pinnedColumns(table.schema()).stream();
    return Streams.concat(today.layout().columns(), pinned, givenColumns())
        .filter(this::isExcluded)
        .findFirst();
  }

  public LayoutSearch search() {
    if (search == null) {
      search = new LayoutSearch(scans(), ranked, today.stats(), settings.search(), given, current);
    }
    return search;
  }

  public LayoutEvaluator evaluator() {
    return evaluator;
  }

  public SteadyStateWorkload expected() {
    return expected;
  }

  public WorkloadDriftSummary driftSummary() {
    return input.history().driftSummary();
  }

  public TableView table() {
    return table;
  }

  public ReviewInput input() {
    return input;
  }

  public AdvisorSettings settings() {
    return settings;
  }

  public Objective objective() {
    return settings.search().objective();
  }

  /** The review's event time. */
  public long time() {
    return input.time();
  }

  /** The jobs in the query log that rely on today's partition spec, the first of each kind. */
  public List<SpecDependentQuery> specDependents() {
    return specDependents;
  }

  public ScanForecast forecast() {
    return forecast;
  }

  public PreparedScans scans() {
    return forecast.scans();
  }

  public TableMeasurement today() {
    return today;
  }

  /** What the expected scans cost on the files as they are. */
  public LayoutCost current() {
    return current;
  }

  /** The partition specs that may be offered, if any may. */
  public Optional<PartitionSpecConstraint> otherSpecs() {
    return otherSpecs;
  }

  public Sample sample() {
    return sample;
  }

  public RankEncodedSample ranked() {
    return ranked;
  }
}
