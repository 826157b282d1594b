package dev.icepilot.job;

import dev.icepilot.core.Causes;
import dev.icepilot.core.Progress;
import dev.icepilot.core.logs.CatalogAwayException;
import dev.icepilot.core.logs.TableNames;
import dev.icepilot.core.message.CompactionRequest;
import dev.icepilot.core.message.CompactionResult;
import dev.icepilot.core.message.CompactionResult.Status;
import dev.icepilot.core.message.Recommendation;
import dev.icepilot.core.rewrite.RewriteOrder;
import dev.icepilot.core.workload.TableRef;
import dev.icepilot.job.config.Option;
import dev.icepilot.job.config.Options;
import dev.icepilot.job.config.Settings;
import dev.icepilot.lake.Lake;
import dev.icepilot.lake.PauseSwitch;
import dev.icepilot.lake.TableRewrite;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out orders on the tables of a catalog: all that a user applies, and requests by consent.
 */
public final class Rewrites {
  private static final Logger LOG = LoggerFactory.getLogger(Rewrites.class);
  private static final Duration BACK_OFF = Duration.ofSeconds(1);

  private final Settings settings;
  private final Lake lake;
  private final boolean dryRun;
  private final Progress progress;

  public Rewrites(Settings settings, Lake lake, boolean dryRun, Progress progress) {
    this.settings = settings;
    this.lake = lake;
    this.dryRun = dryRun;
    this.progress = progress;
  }

  public PauseSwitch pauseSwitch() {
    return new PauseSwitch(lake.catalog(), settings.get(Options.SINK_NAMESPACE));
  }

  /** The user's own word is consent enough, also to a change of partitioning. */
  public CompactionResult apply(Recommendation advice) {
    RewriteOrder order = RewriteOrder.of(advice, Instant.now());
    Table table =
        lake.table(lake.resolve(TableIdentifier.parse(order.table())).table()).orElseThrow();
    return advice.action() == Recommendation.Action.KEEP
        ? order.untouched(Status.DONE, "the advice is to keep today's layout", snapshotId(table))
        : execute(rewrite(table, order, () -> false), true);
  }

  /**
   * Handles a request from the topic.
   *
   * @param gate gives a reason not to rewrite, if it has one
   * @throws CatalogAwayException if the request should be tried again later
   */
  public CompactionResult compact(
      CompactionRequest request, Function<RewriteOrder, Optional<String>> gate) {
    RewriteOrder order = RewriteOrder.of(request);
    CompactionResult result;
    try {
      result = attempt(request, gate);
    } catch (CatalogAwayException e) {
      throw e;
    } catch (RuntimeException e) {
      LOG.debug("Could not handle request {}", request.id(), e);
      result = order.untouched(Status.FAILED, Causes.describe(e), null);
    }
    if (result.status() == Status.FAILED) {
      lake.checkPresent();
    }
    return result;
  }

  /** A request that a person has approved. That is consent, but the pause switch still holds. */
  public CompactionResult approved(CompactionRequest request) {
    RewriteOrder order = RewriteOrder.of(request);
    return lake.table(TableRef.of(TableIdentifier.parse(request.table()), request.tableUuid()))
        .map(table -> execute(rewrite(table, order, () -> false), true))
        .orElseGet(
            () ->
                order.untouched(
                    Status.STALE, "the table was dropped, or dropped and created again", null));
  }

  private CompactionResult attempt(
      CompactionRequest request, Function<RewriteOrder, Optional<String>> gate) {
    RewriteOrder order = RewriteOrder.of(request);
    if (!dryRun && pauseSwitch().isOn()) {
      return order.untouched(Status.PAUSED, "rewrites are paused", null);
    }
    CompactionResult plan = withConsent(request, TableRewrite::dryRun);
    if (dryRun || plan.status() != Status.PLANNED) {
      return plan;
    }
    // The gate can take minutes, so the table is loaded and judged again after it.
    return (plan.plan().isEmpty() ? Optional.<String>empty() : gate.apply(order))
        .map(reason -> order.untouched(Status.REFUSED, reason, plan.snapshotId()))
        .orElseGet(() -> withConsent(request, TableRewrite::run));
  }

  private CompactionResult withConsent(
      CompactionRequest request, BiFunction<TableRewrite, Boolean, CompactionResult> action) {
    RewriteOrder order = RewriteOrder.of(request);
    Optional<Table> found =
        lake.table(TableRef.of(TableIdentifier.parse(request.table()), request.tableUuid()));
    if (found.isEmpty()) {
      return order.untouched(
          Status.STALE, "the table was dropped, or dropped and created again", null);
    }
    Table table = found.get();
    BooleanSupplier optedOut =
        () -> !consents(table, order, "icepilot.compact", Options.COMPACT_TABLES);
    if (optedOut.getAsBoolean()) {
      return order.untouched(
          Status.SKIPPED,
          "the table has not opted in; add it to compact.tables, or set its property icepilot.compact=true",
          snapshotId(table));
    }
    boolean mayRepartition =
        consents(table, order, "icepilot.repartition", Options.COMPACT_REPARTITION);
    return action.apply(rewrite(table, order, optedOut), mayRepartition);
  }

  /** A table's own property wins over the configuration, either way. */
  private boolean consents(
      Table table, RewriteOrder order, String property, Option<List<String>> patterns) {
    String own = table.properties().get(property);
    return own != null
        ? Boolean.parseBoolean(own)
        : TableNames.matchesAny(settings.get(patterns), order.table());
  }

  private CompactionResult execute(TableRewrite rewrite, boolean mayRepartition) {
    return dryRun ? rewrite.dryRun(mayRepartition) : rewrite.run(mayRepartition);
  }

  private TableRewrite rewrite(Table table, RewriteOrder order, BooleanSupplier optedOut) {
    return new TableRewrite(
        table,
        order,
        new TableRewrite.Context(
            settings.rewrite(),
            new FlinkGroupWriter(settings),
            () -> pauseSwitch().isOn() || optedOut.getAsBoolean(),
            Clock.systemUTC(),
            BACK_OFF),
        progress);
  }

  private static @Nullable Long snapshotId(Table table) {
    return table.currentSnapshot() == null ? null : table.currentSnapshot().snapshotId();
  }
}
