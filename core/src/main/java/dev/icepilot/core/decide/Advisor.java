package dev.icepilot.core.decide;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Streams;
import dev.icepilot.core.Amounts;
import dev.icepilot.core.Progress;
import dev.icepilot.core.analysis.Analyst;
import dev.icepilot.core.cost.CostModel;
import dev.icepilot.core.cost.LayoutCost;
import dev.icepilot.core.cost.Measurement;
import dev.icepilot.core.cost.Objective;
import dev.icepilot.core.cost.Scale;
import dev.icepilot.core.cost.ScanSet;
import dev.icepilot.core.cost.TableFacts;
import dev.icepilot.core.forecast.Forecast;
import dev.icepilot.core.layout.Layout;
import dev.icepilot.core.layout.Partitioning;
import dev.icepilot.core.message.CompactionRequest;
import dev.icepilot.core.message.MessageJson;
import dev.icepilot.core.message.Profile;
import dev.icepilot.core.message.Recommendation;
import dev.icepilot.core.message.WindowStatistics;
import dev.icepilot.core.sample.RankedSample;
import dev.icepilot.core.sample.Sample;
import dev.icepilot.core.search.Constraints;
import dev.icepilot.core.search.LayoutSearch;
import dev.icepilot.core.search.RankingModel;
import dev.icepilot.core.search.Rewriter;
import dev.icepilot.core.search.Scored;
import dev.icepilot.core.value.Column;
import dev.icepilot.core.workload.Workload;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;

/** Reviews one table. The streaming job, its replay and the one-off command all call this. */
public final class Advisor {
  private static final int RUNNERS_UP = 3;

  /** Wider columns that no scan filters on would use up the sample's budget. */
  private static final double MAX_UNFILTERED_BYTES = 32;

  private static final long SMALL_TABLE_BYTES = 4 << 20;

  /**
   * What is known of a table when its review falls due. Immutable, so any thread may have it.
   *
   * @param time the event time of the trigger
   */
  public record Input(
      long time, Workload workload, Optional<Sample> sample, Optional<Standing> standing) {}

  private record Findings(
      Forecast forecast,
      RankedSample sample,
      Measurement today,
      LayoutCost current,
      Optional<Partitioning> fixed,
      LayoutSearch.Result found,
      Verdict verdict) {}

  private final AdvisorSettings settings;
  private final RankingModel model;

  public Advisor(AdvisorSettings settings, RankingModel model) {
    this.settings = settings;
    this.model = model;
  }

  public Review review(TableView table, Input input, Progress progress) {
    Schema schema = table.schema();
    AtomicReference<Optional<Sample>> latest = new AtomicReference<>(input.sample);
    BiFunction<Set<Integer>, TableFacts, Sample> sampling =
        (ids, facts) ->
            latest
                .updateAndGet(before -> Optional.of(table.sample(before, ids, facts, progress)))
                .orElseThrow();
    Forecast forecast = table.forecast(input.workload.weightedScans(), settings.reader(), sampling);
    ScanSet scans = forecast.scans();
    Measurement today = table.measure(scans, progress);
    Optional<Partitioning> fixed = fixedPartitioning(table, today.layout());
    Optional<Layout> requested =
        input
            .standing
            .flatMap(standing -> standing.layout().under(schema))
            .or(table::storedLayout)
            .filter(layout -> settings.search().permits(layout, schema, fixed));
    Sample sample =
        sampling.apply(
            sampled(
                scans,
                today.facts(),
                Stream.concat(
                    requested.stream().flatMap(Layout::columns),
                    fixed.stream().flatMap(Partitioning::columns))),
            today.facts());
    RankedSample ranked = new RankedSample(sample);
    LayoutCost current =
        new CostModel(scans, today.facts(), settings.search().charges()).costOf(today.files());

    LayoutSearch.Result found = LayoutSearch.Result.NOTHING;
    Verdict verdict;
    long seen = input.workload.counts().scans();
    if (sample.size() == 0) {
      verdict = Verdict.keep("the table has no rows");
    } else if (seen < settings.minScans()) {
      verdict =
          Verdict.keep(
              "only "
                  + Amounts.count(seen, "scan")
                  + " so far; advice starts at "
                  + settings.minScans());
    } else {
      LayoutSearch search =
          new LayoutSearch(scans, ranked, today.facts(), settings.search(), fixed, current);
      found = search.run(model, progress);
      verdict =
          Verdict.weigh(
              current,
              found,
              requested.flatMap(search::simulate),
              input.standing.filter(Standing::open).isPresent(),
              settings);
    }

    Recommendation advice =
        recommend(
            table,
            input,
            new Findings(
                forecast,
                ranked,
                today,
                current,
                fixed,
                found,
                table.exists() ? verdict : verdict.orBestOf(found)));
    return conclude(table, input.standing, advice, Profile.of(advice, today.facts()), sample);
  }

  private Optional<Partitioning> fixedPartitioning(TableView table, Layout today) {
    return !settings.search().repartition() || table.isUpserted()
        ? Optional.of(today.partitioning())
        : settings.search().constraints().pinnedPartitioning(table.schema());
  }

  private Recommendation recommend(TableView table, Input input, Findings findings) {
    ScanSet scans = findings.forecast.scans();
    Verdict verdict = findings.verdict;
    LayoutCost current = findings.current;
    Scored outcome = verdict.rewrite().orElse(new Scored(findings.today.layout(), current));
    Objective objective = settings.search().objective();
    Recommendation.Evidence evidence =
        new Recommendation.Evidence(
            WindowStatistics.of(input.workload, scans.schema()),
            findings.sample.size(),
            findings.found.ranked(),
            findings.found.simulated(),
            model.id(),
            QueryGroups.explaining(scans, current, outcome.cost(), objective),
            Caveats.slowerShare(current, outcome.cost(), objective),
            Caveats.slower(scans, current, outcome.cost(), objective),
            Caveats.fixes(input.workload.weightedScans(), scans),
            findings.forecast.maskedShare(),
            findings.sample.size() == 0
                ? null
                : new Analyst(scans, findings.sample, findings.today.facts().rows()).analyse());
    return new Recommendation(
        id("recommendation", table, input.time, outcome.layout()),
        Instant.ofEpochMilli(input.time),
        table.table().name(),
        table.exists() ? table.table().uuid() : null,
        table.snapshotId().stream()
            .filter(unused -> table.exists())
            .boxed()
            .findFirst()
            .orElse(null),
        verdict.rewrite().isPresent() ? Recommendation.Action.REWRITE : Recommendation.Action.KEEP,
        verdict.reason(),
        objective.name().toLowerCase(Locale.ROOT),
        verdict.gain(),
        outcome.layout(),
        findings.today.layout(),
        Recommendation.Reading.of(current),
        Recommendation.Reading.of(outcome.cost()),
        verdict
            .rewrite()
            .map(
                scored -> Caveats.interval(scored.cost(), current, findings.forecast.maskedShare()))
            .orElse(null),
        runnersUp(findings.found, outcome.layout()),
        Caveats.warnings(
            findings.forecast,
            findings.sample,
            findings.today.facts(),
            outcome.layout(),
            settings.search().constraints(),
            findings.fixed),
        evidence,
        table.exists() ? null : MessageJson.tree(SchemaParser.toJson(table.schema())));
  }

  /**
   * The filtered columns, those that must be in a layout, and some others that might follow them.
   */
  private Set<Integer> sampled(ScanSet scans, TableFacts facts, Stream<Column> laidOutBy) {
    Constraints constraints = settings.search().constraints();
    Stream<Column> unfiltered =
        Column.allOf(scans.schema()).stream()
            .filter(
                column ->
                    !scans.has(column.id())
                        && constraints.allows(column)
                        && (facts.bytes() <= SMALL_TABLE_BYTES
                            || facts.column(column.id()).bytesPerRow() <= MAX_UNFILTERED_BYTES))
            .limit(settings.unfilteredColumns());
    return Streams.concat(
            scans.scales().stream().map(Scale::column),
            laidOutBy,
            constraints.pinnedColumns(scans.schema()).stream(),
            unfiltered)
        .map(Column::id)
        .collect(Collectors.toSet());
  }

  /** Adds a request, unless the same rewrite has been asked for already. */
  private static Review conclude(
      TableView table,
      Optional<Standing> before,
      Recommendation advice,
      Profile profile,
      Sample sample) {
    boolean rewrite = advice.action() == Recommendation.Action.REWRITE;
    // A review that weighed nothing, for want of scans, withdraws nothing.
    boolean weighed = advice.evidence().candidatesSimulated() > 0;
    if (!rewrite
        || before
            .filter(standing -> standing.covers(advice.layout(), sample.index().snapshotId()))
            .isPresent()) {
      return new Review(
          advice,
          Optional.empty(),
          profile,
          sample,
          before.map(standing -> weighed ? standing.withOpen(rewrite) : standing));
    }
    long snapshotId = sample.index().snapshotId();
    CompactionRequest request =
        new CompactionRequest(
            id("request", table, advice.time().toEpochMilli(), advice.layout()),
            advice.time(),
            advice.table(),
            table.table().uuid(),
            advice.id(),
            snapshotId,
            "all",
            profile.bytes(),
            advice.layout());
    return new Review(
        advice,
        Optional.of(request),
        profile,
        sample,
        Optional.of(new Standing(advice.layout(), snapshotId, true)));
  }

  private static List<Recommendation.Alternative> runnersUp(
      LayoutSearch.Result found, Layout chosen) {
    List<Scored> others =
        found.best().stream().filter(scored -> !scored.layout().equals(chosen)).toList();
    // The best that each engine can build is kept too, for exporting to it.
    Stream<Scored> buildable =
        Arrays.stream(Rewriter.values())
            .flatMap(
                engine ->
                    others.stream().filter(scored -> engine.builds(scored.layout())).limit(1));
    return Stream.concat(others.stream().limit(RUNNERS_UP), buildable)
        .distinct()
        .map(
            scored ->
                new Recommendation.Alternative(
                    scored.layout(), Recommendation.Reading.of(scored.cost())))
        .toList();
  }

  /** Derived from the conclusion, so that a review redone after a failure gives the same id. */
  private static String id(String kind, TableView table, long time, Layout layout) {
    return UUID.nameUUIDFromBytes(
            (kind
                    + table.table().uuid()
                    + "@"
                    + time
                    + "/"
                    + table.snapshotId().orElse(0)
                    + "/"
                    + layout.id())
                .getBytes(UTF_8))
        .toString();
  }
}
