package dev.icepilot.advisor.backtest;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.icepilot.advisor.Advisor;
import dev.icepilot.advisor.Review;
import dev.icepilot.advisor.collect.ReviewInput;
import dev.icepilot.advisor.collect.TableView;
import dev.icepilot.advisor.cost.LayoutEvaluator;
import dev.icepilot.advisor.prune.PreparedScans;
import dev.icepilot.advisor.settings.AdvisorSettings;
import dev.icepilot.advisor.settings.RewritePolicy;
import dev.icepilot.advisor.simulate.RewritableFileInfo;
import dev.icepilot.advisor.simulate.SortedRunMergePolicy;
import dev.icepilot.advisor.simulate.TableMeasurement;
import dev.icepilot.advisor.simulate.TableStatistics;
import dev.icepilot.advisor.workload.SteadyStateWorkload;
import dev.icepilot.advisor.workload.Workload;
import dev.icepilot.api.ProgressListener;
import dev.icepilot.api.codec.Codec;
import dev.icepilot.api.cost.LayoutCost;
import dev.icepilot.api.cost.Objective;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.message.BacktestResult;
import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.api.message.RewriteFileFilter;
import dev.icepilot.api.options.MaintenanceWindows;
import dev.icepilot.api.sample.Sample;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * One table's back-test so far.
 *
 * @param earlier the simulated rewrites before the last one
 * @param waiting a request whose maintenance window has yet to open
 * @param result of the last rewrite
 * @param total the scans and rewrites that have been costed so far
 */
public record BacktestState(
    @JsonProperty("overlay") BacktestRewrites rewrites,
    @JsonProperty("earlier") BacktestRewrites earlier,
    @JsonProperty("waiting") @Nullable CompactionRequest waiting,
    @JsonProperty("result") @Nullable CompactionResult result,
    @JsonProperty("total") @Nullable BacktestResult total) {
  public static final BacktestState START =
      new BacktestState(BacktestRewrites.NONE, BacktestRewrites.NONE, null, null, null);
  public static final Codec<BacktestState> CODEC = MessageJson.codec(BacktestState.class);

  /** A review, and the back-test after it. */
  public record Step(Review review, BacktestState next) {}

  /**
   * Costs the scans since the last review, reviews the table as the simulated rewrites have left
   * it, and simulates the rewrite that the review requests.
   *
   * @param latest the part of the window that has those scans
   */
  public Step review(TableView real, ReviewInput input, Workload latest, Advisor advisor) {
    AdvisorSettings settings = advisor.settings();
    Inputs in = new Inputs(real, input.time(), new AtomicReference<>(input.sample()), settings);
    BacktestState before = plusScans(latest, in).rewriteIfDue(in);
    Review review =
        advisor.review(before.table(in), input.withResult(before.result), ProgressListener.SILENT);
    CompactionRequest request =
        review.request().orElse(review.withdrawal().isPresent() ? null : before.waiting);
    BacktestState next =
        new BacktestState(before.rewrites, before.earlier, request, before.result, before.total);
    return new Step(review, next.rewriteIfDue(in));
  }

  private record Inputs(
      TableView real,
      long time,
      AtomicReference<Optional<Sample>> sample,
      AdvisorSettings settings) {}

  private BacktestTableView table(Inputs in) {
    return new BacktestTableView(in.real, rewrites, earlier, in.sample);
  }

  private BacktestState plusScans(Workload latest, Inputs in) {
    AdvisorSettings settings = in.settings;
    BacktestResult sum = total;
    if (sum == null) {
      sum =
          new BacktestResult(
              Instant.EPOCH, in.real.table().name(), 0, 0, 0, 0, 0, 0, 0, null, null);
    }
    SteadyStateWorkload period =
        SteadyStateWorkload.of(latest, true).since(sum.time().toEpochMilli());
    long realBytes = 0;
    long simulatedBytes = 0;
    if (!period.scans().isEmpty()) {
      BacktestTableView table = table(in);
      BiFunction<Set<Integer>, TableStatistics, Sample> sampling =
          (ids, stats) -> table.sample(Optional.empty(), ids, stats, ProgressListener.SILENT);
      PreparedScans scans = in.real.forecast(period.scans(), settings.reader(), sampling).scans();
      TableMeasurement files = in.real.measure(scans, ProgressListener.SILENT);
      LayoutEvaluator evaluator =
          new LayoutEvaluator(scans, files.stats(), settings.search().charges());
      Objective objective = settings.search().objective();
      LayoutCost realCost = evaluator.costOf(files.files());
      LayoutCost simulatedCost = evaluator.costOf(table.rewritten(files, scans).files());
      realBytes = Math.round(period.count() * evaluator.bytesOf(realCost, objective));
      simulatedBytes = Math.round(period.count() * evaluator.bytesOf(simulatedCost, objective));
    }
    Instant time = Instant.ofEpochMilli(in.time);
    sum = sum.plusScans(time, Math.round(period.count()), realBytes, simulatedBytes);
    return new BacktestState(rewrites, earlier, waiting, result, priced(sum, settings.policy()));
  }

  private BacktestState rewriteIfDue(Inputs in) {
    if (waiting == null
        || total == null
        || new MaintenanceWindows(waiting.windows()).nextOpen(waiting.time().toEpochMilli())
            > in.time) {
      return this;
    }
    RewritePolicy policy = in.settings.policy();
    boolean consents = policy.consentsToRepartition(in.real.table().name(), in.real.properties());
    Layout offer = consents ? waiting.repartition() : null;
    Layout layout = offer == null ? waiting.layout() : offer;
    RewriteFileFilter only =
        offer == null ? RewriteFileFilter.orAny(waiting.only()) : RewriteFileFilter.ANY;
    PreparedScans none = new PreparedScans(List.of(), in.real.schema(), in.settings.reader());
    TableMeasurement files = in.real.measure(none, ProgressListener.SILENT);
    List<RewritableFileInfo> units = table(in).rewritten(files, none).units();
    Set<RewritableFileInfo> chosen =
        SortedRunMergePolicy.taken(units, layout, only, policy.rewrite());
    List<RewritableFileInfo> taken = units.stream().filter(chosen::contains).toList();
    long bytes = RewritableFileInfo.bytesOf(taken);
    long sequence = units.stream().mapToLong(RewritableFileInfo::sequence).max().orElse(0);
    boolean sameSpec = layout.partitioning().isSameAs(files.layout().partitioning());
    return new BacktestState(
        rewrites.plus(waiting.id(), layout, taken, sequence, sameSpec),
        rewrites,
        null,
        new CompactionResult(
            Instant.ofEpochMilli(in.time),
            waiting.table(),
            waiting.id(),
            CompactionResult.Status.DONE,
            "assumed",
            layout.id(),
            BacktestTableView.BEFORE,
            null,
            bytes,
            taken.size(),
            bytes,
            taken.size(),
            List.of(),
            List.of(),
            null,
            null,
            null),
        priced(total.plusRewrite(bytes, Math.round(policy.costFactor() * bytes)), policy));
  }

  private static BacktestResult priced(BacktestResult sum, RewritePolicy policy) {
    return sum.priced(policy::money, policy.currency());
  }
}
