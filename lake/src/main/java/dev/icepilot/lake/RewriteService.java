package dev.icepilot.lake;

import dev.icepilot.api.ErrorMessages;
import dev.icepilot.api.FailureKind;
import dev.icepilot.api.ProgressListener;
import dev.icepilot.api.catalog.CatalogUnavailableException;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.message.CompactionResult.Status;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.message.RepartitionOffer;
import dev.icepilot.api.message.RewriteFileFilter;
import dev.icepilot.api.options.Option;
import dev.icepilot.api.options.Options;
import dev.icepilot.api.options.RewriteSettings;
import dev.icepilot.api.options.Settings;
import dev.icepilot.api.schema.TablePatterns;
import dev.icepilot.api.schema.TableRef;
import dev.icepilot.lake.health.HealthSettings;
import dev.icepilot.lake.maintain.MaintenanceScope;
import dev.icepilot.lake.maintain.TableMaintenance;
import dev.icepilot.lake.metadata.TableConsent;
import dev.icepilot.lake.metadata.UndoneLayouts;
import dev.icepilot.lake.rewrite.RewriteContext;
import dev.icepilot.lake.rewrite.TableRewrite;
import dev.icepilot.lake.rewrite.copy.FileGroupWriter;
import dev.icepilot.lake.rewrite.guard.RepartitionGuard;
import dev.icepilot.lake.rewrite.plan.RewriteCommand;
import dev.icepilot.lake.rewrite.undo.TableUndo;
import dev.icepilot.lake.snapshot.SnapshotManifests;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs rewrites and maintenance on the tables of a catalog: whatever a user asks for, and the
 * requests for tables that have opted in.
 */
public record RewriteService(
    Settings settings,
    LakeCatalog lake,
    FileGroupWriter.Factory writers,
    boolean dryRun,
    ProgressListener progress) {
  private static final Logger LOG = LoggerFactory.getLogger(RewriteService.class);
  private static final Duration BACK_OFF = Duration.ofSeconds(1);

  public RewritePauseSwitch pauseSwitch() {
    return new RewritePauseSwitch(lake.catalog(), settings.get(Options.SINK_NAMESPACE));
  }

  /**
   * A user who applies advice thereby consents to the rewrite, unless the table has opted out.
   *
   * @param repartition whether they also take the advice's offer of another partition spec
   */
  public CompactionResult apply(Recommendation advice, boolean repartition) {
    RewriteCommand command = RewriteCommand.of(advice, Instant.now());
    Table table = load(command.table());
    RepartitionOffer offer = advice.repartition();
    if (repartition && offer != null) {
      return execute(rewrite(table, command.with(offer.layout(), RewriteFileFilter.ANY)), true);
    }
    Optional<String> obstacle =
        repartition ? RepartitionGuard.obstacle(table, command.specDependents()) : Optional.empty();
    String specStays = "the partition spec stays: " + obstacle.orElse("the advice offers no other");
    if (advice.action() == Recommendation.Action.KEEP) {
      String reason =
          "the advice is to keep today's layout" + (repartition ? ", and " + specStays : "");
      return command.untouched(Status.DONE, reason, SnapshotManifests.currentId(table));
    }
    TableRewrite rewrite = rewrite(table, command);
    boolean keepsSpec =
        Partitioning.of(table.spec(), table.schema()).isSameAs(command.layout().partitioning());
    return execute(repartition && keepsSpec ? rewrite.withNote(specStays) : rewrite, repartition);
  }

  /** The pause switch does not stop an undo, since a user may need one during a pause. */
  public CompactionResult undo(String name, String id, OptionalInt specId) {
    TableUndo undo = new TableUndo(load(name), name, id, specId, context(() -> false));
    return dryRun ? undo.dryRun() : undo.run();
  }

  /** Runs the routine maintenance that a user has asked for. */
  public CompactionResult maintain(ConfiguredTable target, boolean rewritesAll, boolean expires) {
    MaintenanceScope scope =
        MaintenanceScope.ofCommand(
            target.table(), target.reference().name(), settings, rewritesAll, expires);
    return maintain(target, CompactionRequest.newMaintenanceId(), scope);
  }

  private CompactionResult maintain(ConfiguredTable target, String id, MaintenanceScope scope) {
    HealthSettings health = HealthSettings.of(target.table(), target.settings());
    return new TableMaintenance(
            target.table(),
            target.reference(),
            id,
            health,
            scope,
            context(() -> pauseSwitch().isOn()),
            dryRun)
        .run();
  }

  /** The table is judged anew, since it has changed while the request waited. */
  private CompactionResult maintainIfAllowed(CompactionRequest request, Table table) {
    ConfiguredTable target =
        new ConfiguredTable(
            table,
            referenceOf(request),
            settings.tableOverrides().of(request.table(), table.properties()));
    MaintenanceScope scope = target.consent();
    return scope.compacts() || scope.expires()
        ? maintain(target, request.id(), scope)
        : skipped(RewriteCommand.of(request), table);
  }

  private Table load(String name) {
    return lake.table(lake.resolve(TableIdentifier.parse(name)).table()).orElseThrow();
  }

  /**
   * Handles a request from the topic.
   *
   * @param gate gives a reason not to rewrite, if it has one
   * @throws CatalogUnavailableException if the request should be tried again later
   */
  public CompactionResult compact(
      CompactionRequest request, Function<RewriteCommand, Optional<String>> gate) {
    RewriteCommand command = RewriteCommand.of(request);
    CompactionResult result;
    try {
      result = compactIfAllowed(request, gate);
    } catch (CatalogUnavailableException e) {
      throw e;
    } catch (RuntimeException e) {
      LOG.debug("Could not handle request {}", request.id(), e);
      CompactionResult failed = command.untouched(Status.FAILED, "", null);
      result = failed.failedBy(FailureKind.of(e), ErrorMessages.describe(e));
    }
    if (result.status() == Status.FAILED) {
      lake.checkPresent();
    }
    return result;
  }

  /**
   * Runs a request that a person has approved. The pause switch and the table's properties still
   * apply. The approval covers another partition spec only if the request names one.
   */
  public CompactionResult approved(CompactionRequest request) {
    RewriteCommand command = RewriteCommand.of(request);
    Optional<Table> table = tableOf(request);
    if (table.isEmpty()) {
      return dropped(command);
    }
    Layout repartitioned = request.repartition();
    return repartitioned == null
        ? execute(rewrite(table.get(), command), false)
        : execute(rewrite(table.get(), command.with(repartitioned, RewriteFileFilter.ANY)), true);
  }

  private CompactionResult compactIfAllowed(
      CompactionRequest request, Function<RewriteCommand, Optional<String>> gate) {
    RewriteCommand requested = RewriteCommand.of(request);
    if (!dryRun && pauseSwitch().isOn()) {
      return requested.untouched(Status.PAUSED, "rewrites are paused", null);
    }
    Optional<Table> found = tableOf(request);
    if (found.isEmpty()) {
      return dropped(requested);
    }
    Table table = found.get();
    if (request.isMaintenance()) {
      return maintainIfAllowed(request, table);
    }
    if (!hasOptedIn(table, request)) {
      return skipped(requested, table);
    }
    boolean mayRepartition =
        TableConsent.toRepartition(table).orElse(isListed(Options.COMPACT_REPARTITION, request));
    RewriteCommand command = mayRepartition ? withOffer(table, request) : requested;
    Optional<String> undone = UndoneLayouts.of(table).obstacle(command.layout());
    if (undone.isPresent()) {
      return command.untouched(Status.STALE, undone.get(), SnapshotManifests.currentId(table));
    }
    CompactionResult plan = rewrite(table, command).dryRun(mayRepartition);
    if (dryRun || plan.status() != Status.PLANNED) {
      return plan;
    }
    Optional<String> objection = plan.plan().isEmpty() ? Optional.empty() : gate.apply(command);
    if (objection.isPresent()) {
      return command.untouched(Status.REFUSED, objection.get(), plan.snapshotId());
    }
    // The gate can take minutes, so the table is loaded and judged again after it.
    Optional<Table> reloaded = tableOf(request);
    if (reloaded.isEmpty()) {
      return dropped(command);
    }
    return hasOptedIn(reloaded.get(), request)
        ? rewrite(reloaded.get(), command).run(mayRepartition)
        : skipped(command, reloaded.get());
  }

  private boolean hasOptedIn(Table table, CompactionRequest request) {
    return TableConsent.toCompact(table).orElse(isListed(Options.COMPACT_TABLES, request));
  }

  private static CompactionResult skipped(RewriteCommand command, Table table) {
    return command.untouched(
        Status.SKIPPED,
        "the table has not opted in; add it to compact.tables, or set its property icepilot.compact=true",
        SnapshotManifests.currentId(table));
  }

  /** Takes the offer of another partition spec, unless a rewrite to it would be refused. */
  private RewriteCommand withOffer(Table table, CompactionRequest request) {
    RewriteCommand requested = RewriteCommand.of(request);
    Layout offered = request.repartition();
    if (offered == null || UndoneLayouts.of(table).obstacle(offered).isPresent()) {
      return requested;
    }
    RewriteCommand offer = requested.with(offered, RewriteFileFilter.ANY);
    return rewrite(table, offer).dryRun(true).status() == Status.PLANNED ? offer : requested;
  }

  private Optional<Table> tableOf(CompactionRequest request) {
    return lake.table(referenceOf(request));
  }

  private static TableRef referenceOf(CompactionRequest request) {
    return TableRef.of(TableIdentifier.parse(request.table()), request.tableUuid());
  }

  private static CompactionResult dropped(RewriteCommand command) {
    return command.untouched(
        Status.STALE, "the table was dropped, or dropped and created again", null);
  }

  private boolean isListed(Option<List<String>> patterns, CompactionRequest request) {
    return TablePatterns.matchesAny(settings.get(patterns), request.table());
  }

  private CompactionResult execute(TableRewrite rewrite, boolean mayRepartition) {
    return dryRun ? rewrite.dryRun(mayRepartition) : rewrite.run(mayRepartition);
  }

  private TableRewrite rewrite(Table table, RewriteCommand command) {
    return new TableRewrite(table, command, context(() -> pauseSwitch().isOn()));
  }

  private RewriteContext context(BooleanSupplier paused) {
    return new RewriteContext(
        RewriteSettings.from(settings),
        writers.create(settings),
        paused,
        Clock.systemUTC(),
        BACK_OFF,
        settings.get(Options.REWRITE_MAX_WAIT),
        progress);
  }
}
