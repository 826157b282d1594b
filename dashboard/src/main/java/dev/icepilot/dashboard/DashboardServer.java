package dev.icepilot.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import com.google.common.net.HostAndPort;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.icepilot.api.ErrorMessages;
import dev.icepilot.api.FailureKind;
import dev.icepilot.api.InputException;
import dev.icepilot.api.ProgressListener;
import dev.icepilot.api.options.DashboardOptions;
import dev.icepilot.api.options.Settings;
import dev.icepilot.dashboard.index.SinkIndex;
import dev.icepilot.dashboard.index.SinkOutbox;
import dev.icepilot.dashboard.state.TableStates;
import dev.icepilot.dashboard.task.DashboardTaskRunner;
import dev.icepilot.dashboard.view.RequestParameters;
import dev.icepilot.lake.LakeCatalog;
import dev.icepilot.lake.catalog.CatalogSettings;
import dev.icepilot.lake.rewrite.copy.FileGroupWriter;
import dev.icepilot.lake.sink.SinkTableClient;
import io.javalin.Javalin;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import io.javalin.http.HttpResponseException;
import io.javalin.http.HttpStatus;
import io.javalin.http.NotFoundResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The web server, and the thread that keeps its index fresh. */
public final class DashboardServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(DashboardServer.class);

  /** For so long after a reader's last request, the tables themselves are looked at too. */
  private static final Duration ATTENTION = Duration.ofMinutes(1);

  private static final Map<String, String> HEADERS =
      Map.of(
          "Content-Security-Policy",
              "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
          "X-Content-Type-Options", "nosniff",
          "Referrer-Policy", "same-origin",
          "Cross-Origin-Resource-Policy", "same-origin",
          "Cache-Control", "no-store");

  private final Settings settings;
  private final AccessGuard guard;
  private final LakeCatalog lake;
  private final SinkIndex index;
  private final SinkOutbox outbox;
  private final TableStates states;
  private final DashboardTaskRunner tasks;
  private final ApiRoutes api;
  private final Javalin server;
  private final ScheduledExecutorService refresher =
      Executors.newSingleThreadScheduledExecutor(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("icepilot-dashboard").build());

  private volatile Instant lastRead = Instant.EPOCH;

  private DashboardServer(
      Settings settings, AccessGuard guard, LakeCatalog lake, FileGroupWriter.Factory writers) {
    this.settings = settings;
    this.guard = guard;
    this.lake = lake;
    SinkTableClient store = new SinkTableClient(lake.catalog(), settings);
    index = new SinkIndex(store, settings.get(DashboardOptions.MASK));
    outbox = new SinkOutbox(store, index, settings.get(DashboardOptions.MASK));
    states = new TableStates(settings, index, lake);
    tasks = new DashboardTaskRunner(settings, lake, writers, outbox, states);
    api = new ApiRoutes(settings, guard, index, outbox, states, tasks);
    server =
        Javalin.create(
            config -> {
              config.startup.showJavalinBanner = false;
              config.startup.startupWatcherEnabled = false;
              route(config.routes);
            });
  }

  /** Throws an {@link InputException} for options with which no dashboard would start. */
  public static void check(Settings settings) {
    AccessGuard.check(settings);
  }

  /** Reads the sink tables, and then listens. Port 0 takes a free one. */
  @SuppressWarnings("FutureReturnValueIgnored") // A refresh reports its own failures.
  public static DashboardServer start(
      Settings settings, FileGroupWriter.Factory writers, int port, ProgressListener progress) {
    DashboardServer dashboard =
        new DashboardServer(
            settings,
            new AccessGuard(settings),
            LakeCatalog.connect(CatalogSettings.from(settings)),
            writers);
    String host = settings.get(DashboardOptions.HOST);
    dashboard.index.refresh(progress);
    dashboard.states.sweep();
    try {
      dashboard.server.start(host, port);
    } catch (RuntimeException e) {
      dashboard.close();
      throw new InputException(
          "cannot listen on %s, port %s (%s); choose another with --port or dashboard.host"
              .formatted(host, port, ErrorMessages.describe(Throwables.getRootCause(e))),
          e);
    }
    if (settings.get(DashboardOptions.ACTIONS)) {
      dashboard.tasks.endInterrupted();
    }
    long period = settings.get(DashboardOptions.REFRESH).toMillis();
    dashboard.refresher.scheduleWithFixedDelay(
        dashboard::refreshInTurn, period, period, TimeUnit.MILLISECONDS);
    return dashboard;
  }

  private void route(RoutesConfig routes) {
    routes.before(
        request -> {
          HEADERS.forEach(request::header);
          guard.checkHost(request);
          if (!request.method().equals(HandlerType.GET)
              && !request.method().equals(HandlerType.HEAD)) {
            guard.checkOrigin(request);
          }
        });
    // The check goes by the matched route, so that no other spelling of a path gets past it.
    routes.beforeMatched(
        "/api/*",
        request -> {
          guard.checkReader(request);
          lastRead = Instant.now();
        });
    api.addTo(routes);
    routes.post(
        "/session",
        request ->
            guard.signIn(
                request.status(HttpStatus.NO_CONTENT),
                RequestParameters.ofJson(request.body()).text("token")));
    routes.post("/sign-out", request -> guard.signOut(request.status(HttpStatus.NO_CONTENT)));
    routes.get("/health", request -> request.result("ok"));
    routes.get("/", request -> serve(request, "index.html"));
    routes.get("/assets/{name}", request -> serve(request, request.pathParam("name")));

    routes.exception(
        InputException.class, (e, request) -> refuse(request, HttpStatus.BAD_REQUEST, e));
    routes.exception(
        HttpResponseException.class,
        (e, request) -> refuse(request, HttpStatus.forStatus(e.getStatus()), e));
    routes.exception(Exception.class, this::fail);
  }

  private void refuse(Context request, HttpStatus status, Exception reason) {
    api.send(request, status, Map.of("error", ErrorMessages.describe(reason)));
  }

  private void fail(Exception e, Context request) {
    String cause = ErrorMessages.describe(e);
    LOG.warn("Could not answer {}: {}", request.path(), cause);
    LOG.debug("The failure in full", e);
    String shown = settings.get(DashboardOptions.MASK) ? FailureKind.of(e).maskedReason() : cause;
    api.send(request, HttpStatus.INTERNAL_SERVER_ERROR, Map.of("error", shown));
  }

  private static void serve(Context request, String name) {
    StaticAssets.Asset asset = StaticAssets.find(name);
    if (asset == null) {
      throw new NotFoundResponse("there is no such file");
    }
    request.contentType(asset.type()).result(asset.text().getBytes(UTF_8));
  }

  /**
   * Reads what is new in the sink tables, stores the dashboard's own records, and looks at some
   * tables.
   */
  public void refresh() {
    index.refresh(ProgressListener.SILENT);
    outbox.flush();
    if (lastRead.isAfter(Instant.now().minus(ATTENTION))) {
      states.sweep();
    }
  }

  /** An exception would end the schedule, and the pages would freeze without a word. */
  private void refreshInTurn() {
    try {
      refresh();
    } catch (RuntimeException e) {
      LOG.warn("Could not refresh: {}", ErrorMessages.describe(e));
      LOG.debug("The failure in full", e);
    }
  }

  public String address() {
    return "http://" + HostAndPort.fromParts(settings.get(DashboardOptions.HOST), server.port());
  }

  /**
   * Returns the address, with the token if it was generated. The token is in the fragment, which a
   * browser sends to no server.
   */
  public String link() {
    return address() + guard.generatedToken().map(token -> "/#token=" + token).orElse("");
  }

  /** Why some of the sink tables could not be read at the last look. */
  public Optional<String> problem() {
    return Optional.ofNullable(index.health().problem());
  }

  @Override
  public void close() {
    try (lake;
        states;
        tasks) {
      server.stop();
      outbox.flush();
      refresher.shutdownNow();
    }
  }
}
