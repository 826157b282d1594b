package dev.icepilot.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.icepilot.advisor.settings.RewritePolicy;
import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.catalog.CatalogUnavailableException;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.api.message.MessageMasking;
import dev.icepilot.api.options.DashboardOptions;
import dev.icepilot.api.options.Option;
import dev.icepilot.api.options.Options;
import dev.icepilot.api.options.Settings;
import dev.icepilot.dashboard.index.SinkIndex;
import dev.icepilot.dashboard.index.SinkOutbox;
import dev.icepilot.dashboard.state.TableStates;
import dev.icepilot.dashboard.task.DashboardTaskRunner;
import dev.icepilot.dashboard.task.Task;
import dev.icepilot.dashboard.view.AdvisedTable;
import dev.icepilot.dashboard.view.AdvisedTableCache;
import dev.icepilot.dashboard.view.RequestParameters;
import dev.icepilot.dashboard.view.TableListView;
import dev.icepilot.dashboard.view.TableOverview;
import dev.icepilot.dashboard.view.TablePage;
import dev.icepilot.dashboard.view.TableRow;
import dev.icepilot.dashboard.view.TableTimeline;
import dev.icepilot.dashboard.view.WhatIfResponses;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.ForbiddenResponse;
import io.javalin.http.Handler;
import io.javalin.http.HttpStatus;
import io.javalin.http.ServiceUnavailableResponse;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Serves /api, as docs/api.md describes it. {@link #toVisibleJson} masks every answer. */
final class ApiRoutes {
  private static final int PAGE = 50;

  /**
   * What a page needs to know of the server.
   *
   * @param scanPrice of a TiB
   * @param token the name of the one that the request came with
   * @param viewer whether that can only read
   */
  record Status(
      SinkIndex.Health sink,
      String namespace,
      boolean actions,
      boolean verification,
      boolean masked,
      long refreshMillis,
      @Nullable Double scanPrice,
      String currency,
      @Nullable String token,
      boolean viewer) {}

  /** A hold can depend on the time of day, so a list is kept for a minute at most. */
  private record CachedTableList(long version, Instant minute, TableListView view) {}

  private interface Action {
    Task start(AdvisedTable table, RequestParameters params, String approver);
  }

  private final Settings settings;
  private final AccessGuard guard;
  private final SinkIndex index;
  private final SinkOutbox outbox;
  private final TableStates states;
  private final AdvisedTableCache advisedTables;
  private final DashboardTaskRunner tasks;
  private @Nullable CachedTableList fleet;

  ApiRoutes(
      Settings settings,
      AccessGuard guard,
      SinkIndex index,
      SinkOutbox outbox,
      TableStates states,
      DashboardTaskRunner tasks) {
    this.guard = guard;
    this.settings = settings;
    this.index = index;
    this.outbox = outbox;
    this.states = states;
    this.tasks = tasks;
    advisedTables = new AdvisedTableCache(states);
  }

  void addTo(RoutesConfig routes) {
    routes.get(
        "/api/status", request -> send(request, HttpStatus.OK, status(guard.tokenOf(request))));
    routes.get("/api/fleet", json(params -> fleet().page(TableListView.Query.of(params, PAGE))));
    routes.get("/api/fleet.csv", csv("fleet", TableRow.class, this::allRows));
    routes.get("/api/state", json(this::overview));
    routes.get("/api/table", json(this::table));
    routes.get("/api/timeline", json(this::timeline));
    routes.get(
        "/api/timeline.csv",
        csv("timeline", TableTimeline.Event.class, params -> timeline(params).events()));
    routes.get("/api/row-groups", json(params -> WhatIfResponses.draw(advised(params), params)));
    routes.get("/api/what-if", json(this::whatIf));
    routes.get("/api/tasks", json(params -> Map.of("tasks", tasks.of(params.text("table")))));
    routes.post(
        "/api/verifications",
        task(
            DashboardOptions.VERIFICATION,
            (table, params, approver) -> tasks.verify(table, params)));
    routes.post("/api/rewrites", task(DashboardOptions.ACTIONS, tasks::rewrite));
    routes.post("/api/undo", task(DashboardOptions.ACTIONS, tasks::undo));
    routes.get(
        "/api/undo",
        request -> {
          approver(DashboardOptions.ACTIONS, request);
          json(params -> tasks.planUndo(justSeen(params), params)).handle(request);
        });
  }

  private Status status(Optional<AccessTokens.Token> token) {
    RewritePolicy policy = RewritePolicy.from(settings);
    SinkIndex.Health health = index.health();
    return new Status(
        new SinkIndex.Health(states.version(), health.exists(), health.written(), problem()),
        settings.get(Options.SINK_NAMESPACE),
        settings.get(DashboardOptions.ACTIONS),
        settings.get(DashboardOptions.VERIFICATION),
        settings.get(DashboardOptions.MASK),
        settings.get(DashboardOptions.REFRESH).toMillis(),
        policy.scanPrice() > 0 ? policy.scanPrice() : null,
        policy.currency(),
        token.map(AccessTokens.Token::name).orElse(null),
        token.filter(found -> !found.approves()).isPresent());
  }

  private @Nullable String problem() {
    Duration unread = Duration.between(index.refreshed(), Instant.now());
    if (unread.compareTo(settings.get(DashboardOptions.REFRESH).plusMinutes(2)) > 0) {
      return "the sink tables were last read at "
          + HumanReadable.time(index.refreshed())
          + ", so what you see may be out of date; the catalog or the storage is slow";
    }
    String problem = index.health().problem();
    return problem != null ? problem : outbox.problem();
  }

  private synchronized TableListView fleet() {
    checkReadable();
    long version = states.version();
    Instant minute = Instant.now().truncatedTo(ChronoUnit.MINUTES);
    if (fleet == null || fleet.version != version || !fleet.minute.equals(minute)) {
      fleet =
          new CachedTableList(
              version,
              minute,
              new TableListView(
                  states,
                  index.read(SinkIndex.Contents::log).orElse(null),
                  settings.get(Options.WINDOW)));
    }
    return fleet.view;
  }

  /** Sink tables that cannot be read must not pass for empty ones. */
  private void checkReadable() {
    String problem = index.health().problem();
    if (problem != null && index.read(contents -> contents.newestReview().equals(Instant.EPOCH))) {
      throw new ServiceUnavailableResponse(problem);
    }
  }

  private String tableName(RequestParameters params) {
    checkReadable();
    return params.text("table");
  }

  private AdvisedTable advised(RequestParameters params) {
    return advisedTables.of(tableName(params));
  }

  /** What is approved must be judged against the table as it is, and not as it was last seen. */
  private AdvisedTable justSeen(RequestParameters params) {
    String table = advised(params).advice().table();
    try {
      states.observer().observeNow(table);
    } catch (CatalogUnavailableException e) {
      throw new ServiceUnavailableResponse(
          "the catalog does not answer, so nothing was started; try again when it does");
    }
    return advised(params);
  }

  private List<TableRow> allRows(RequestParameters params) {
    return fleet().page(TableListView.Query.of(params, Integer.MAX_VALUE)).tables();
  }

  private WhatIfResponses.Outcome whatIf(RequestParameters params) {
    return WhatIfResponses.predict(
        advised(params), params, RewritePolicy.from(settings).costFactor());
  }

  private TableOverview overview(RequestParameters params) {
    states.look(tableName(params));
    return advisedTables.history(tableName(params), TableOverview::of);
  }

  private TablePage table(RequestParameters params) {
    String name = tableName(params);
    return TablePage.of(
        advisedTables.of(name),
        advisedTables
            .history(name, (history, state) -> history.profile())
            .map(TablePage.Size::of)
            .orElse(null),
        advisedTables.history(name, (history, state) -> history.trials()));
  }

  private TableTimeline timeline(RequestParameters params) {
    return advisedTables.history(tableName(params), TableTimeline::of);
  }

  private Handler json(Function<RequestParameters, Object> answer) {
    return request ->
        send(request, HttpStatus.OK, answer.apply(new RequestParameters(request.queryParamMap())));
  }

  private Handler csv(
      String name,
      Class<? extends java.lang.Record> type,
      Function<RequestParameters, List<?>> rows) {
    return request -> {
      JsonNode json = toVisibleJson(rows.apply(new RequestParameters(request.queryParamMap())));
      request
          .result(CsvExport.of(type, json).getBytes(UTF_8))
          .contentType("text/csv; charset=utf-8");
      request.header("Content-Disposition", "attachment; filename=\"icepilot-" + name + ".csv\"");
    };
  }

  private Handler task(Option<Boolean> enabled, Action action) {
    return request -> {
      String approver = approver(enabled, request);
      RequestParameters params = RequestParameters.ofJson(request.body());
      send(request, HttpStatus.ACCEPTED, action.start(justSeen(params), params, approver));
    };
  }

  private String approver(Option<Boolean> enabled, Context request) {
    if (!settings.get(enabled)) {
      throw new ForbiddenResponse(
          "this is switched off; the operator can set " + enabled.key() + "=true");
    }
    return guard.checkApprover(request);
  }

  void send(Context request, HttpStatus status, Object answer) {
    request
        .status(status)
        .contentType("application/json")
        .result(toVisibleJson(answer).toString().getBytes(UTF_8));
  }

  private JsonNode toVisibleJson(Object answer) {
    JsonNode json = MessageJson.treeOf(answer);
    return settings.get(DashboardOptions.MASK) ? MessageMasking.forPages(json) : json;
  }
}
