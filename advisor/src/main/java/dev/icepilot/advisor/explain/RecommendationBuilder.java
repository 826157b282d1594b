package dev.icepilot.advisor.explain;

import dev.icepilot.advisor.collect.ReviewContext;
import dev.icepilot.advisor.collect.TableView;
import dev.icepilot.advisor.cost.ScoredLayout;
import dev.icepilot.advisor.decide.Decision;
import dev.icepilot.advisor.decide.DecisionContext;
import dev.icepilot.advisor.decide.RewriteProposal;
import dev.icepilot.advisor.prune.PreparedScans;
import dev.icepilot.api.cost.CalibrationFactors;
import dev.icepilot.api.cost.PricePreset;
import dev.icepilot.api.cost.QueryTimeChange;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.message.RepartitionOffer;
import dev.icepilot.api.message.RequestStatus;
import dev.icepilot.api.message.WorkloadStatistics;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.iceberg.SchemaParser;
import org.jspecify.annotations.Nullable;

/** Writes a decision up as a recommendation, with its reason, evidence and warnings. */
public final class RecommendationBuilder {

  private static final int SCANS_WITHOUT_TIMES = 1000;

  private final Decision decision;
  private final DecisionContext context;
  private final ReviewContext review;
  private final TableView table;
  private final ScoredLayout outcome;
  private final DecisionSentences sentences;

  public RecommendationBuilder(Decision decision, DecisionContext context) {
    this.decision = decision;
    this.context = context;
    review = context.review();
    table = review.table();
    outcome = decision.outcome(review);
    sentences = new DecisionSentences(decision, context);
  }

  public Recommendation build(
      @Nullable String model,
      @Nullable RequestStatus lastRequest,
      @Nullable QueryTimeChange sinceRewrite) {
    boolean rewrite = decision.rewrite();

    return new Recommendation(
        MessageIds.of("recommendation", table, review.time(), outcome.layout().id()),
        Instant.ofEpochMilli(review.time()),
        table.table().name(),
        table.exists() ? table.table().uuid() : null,
        table.exists() && table.snapshotId().isPresent() ? table.snapshotId().getAsLong() : null,
        rewrite ? Recommendation.Action.REWRITE : Recommendation.Action.KEEP,
        decision.reason().code(),
        sentences.reason(),
        review.objective().name().toLowerCase(Locale.ROOT),
        rewrite ? Math.max(0, decision.proposal().gain()) : 0,
        outcome.layout(),
        review.today().layout(),
        Recommendation.Reading.of(review.current()),
        Recommendation.Reading.of(outcome.cost()),
        rewrite
            ? PredictionUncertainty.interval(
                outcome.cost(), review.current(), review.forecast().maskedShare())
            : null,
        runnersUp(),
        warnings(),
        evidence(model, sinceRewrite),
        table.exists() ? null : MessageJson.tree(SchemaParser.toJson(table.schema())),
        decision.proposal().payback(),
        decision.only(),
        lastRequest,
        decision.repartition().map(this::offer).orElse(null),
        SpecDependentJobs.describe(review),
        table.keptApart().orNull(),
        review.evaluator().storage().isRemote() ? bills() : null);
  }

  private List<Recommendation.Bill> bills() {
    Double daily =
        WorkloadStatistics.tellsPace(Duration.ofMillis(review.expected().span()))
            ? decision.proposal().payback().scansPerDay()
            : null;
    double scans = daily == null ? SCANS_WITHOUT_TIMES : PricePreset.DAYS_IN_MONTH * daily;
    return Arrays.stream(PricePreset.values())
        .map(
            preset ->
                new Recommendation.Bill(
                    preset.label(),
                    Math.round(scans),
                    daily != null,
                    scans * preset.dollars(review.current()),
                    scans * preset.dollars(outcome.cost())))
        .toList();
  }

  private RepartitionOffer offer(RewriteProposal proposal) {
    return new RepartitionOffer(
        proposal.layout(),
        proposal.gain(),
        Recommendation.Reading.of(proposal.outcome().cost()),
        sentences.repartitionRisk(proposal.layout().partitioning()));
  }

  private List<String> warnings() {
    Layout advised = outcome.layout();
    List<String> warnings = PredictionUncertainty.warnings(review, advised);
    Optional<Partitioning> pinned =
        review.settings().search().constraints().pinnedPartitioning(table.schema());
    if (table.exists()
        && decision.repartition().isEmpty()
        && pinned.isPresent()
        && !pinned.get().isSameAs(advised.partitioning())) {
      warnings.add(
          "layout.pin-partitions is not offered as the partition spec, because "
              + (review.otherSpecs().isEmpty()
                  ? "this table must keep its partitioning"
                  : "a rewrite to it is not worth making now"));
    }
    if (!table.fileKeys().fields().isEmpty()) {
      warnings.add(
          "only layouts whose files are cut by %s were tried, since a job may overwrite whole files by that; if none does, set the table property icepilot.overwritten-by-filter=false"
              .formatted(table.fileKeys().fieldNames()));
    }
    if (decision.rewrite()) {
      warnings.addAll(JoinKeyLocalityWarnings.warnings(review, advised));
    }
    return warnings;
  }

  private Recommendation.Evidence evidence(
      @Nullable String model, @Nullable QueryTimeChange sinceRewrite) {
    PreparedScans scans = review.scans();
    ExampleQueries queries =
        new ExampleQueries(scans, review.current(), outcome.cost(), review.objective());
    return new Recommendation.Evidence(
        WorkloadSummary.of(review.input().workload(), scans.schema(), review.time()),
        review.ranked().size(),
        context.searchResult().ranked(),
        context.searchResult().simulated(),
        model,
        queries.explaining(),
        queries.slowerShare(),
        queries.slower(),
        QueryFixRanker.rank(review),
        review.forecast().maskedShare(),
        review.ranked().size() == 0
            ? null
            : new TableAnalyzer(scans, review.ranked(), review.today().stats().rows()).analyse(),
        calibration(),
        table.takesSortOrder(),
        sinceRewrite);
  }

  private @Nullable Map<String, CalibrationFactors> calibration() {
    Map<String, CalibrationFactors> byName = new TreeMap<>();
    review
        .settings()
        .search()
        .charges()
        .calibration()
        .factors()
        .forEach((engine, factors) -> byName.put(engine.name().toLowerCase(Locale.ROOT), factors));
    return byName.isEmpty() ? null : byName;
  }

  private List<Recommendation.Alternative> runnersUp() {
    List<ScoredLayout> others =
        context.searchResult().best().stream()
            .filter(scored -> !scored.layout().equals(outcome.layout()))
            .toList();
    return ScoredLayout.shortlist(others).stream()
        .map(
            one ->
                new Recommendation.Alternative(one.layout(), Recommendation.Reading.of(one.cost())))
        .toList();
  }
}
