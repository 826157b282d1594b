package dev.icepilot.bench.tpc;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.message.RepartitionOffer;
import dev.icepilot.api.scan.Scan;
import dev.icepilot.bench.storage.S3Lake;
import dev.icepilot.bench.storage.TimedEngine;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * Loads a suite, logs its queries, lays it out and times it on S3. Each step is skipped once it is
 * done.
 */
public final class TpcBench {
  private static final int ROUNDS_IN_DOUBT = 3;

  private final Plan plan;
  private final Suite suite;
  private final S3Lake lake;
  private final TimedEngine engine;
  private final Warehouse warehouse;
  private final List<Contender> contenders;
  private final PrintStream progress;

  private TpcBench(Plan plan, Suite suite, S3Lake lake, Warehouse warehouse, PrintStream progress)
      throws IOException, InterruptedException {
    this.plan = plan;
    this.suite = suite;
    this.lake = lake;
    this.warehouse = warehouse;
    this.progress = progress;
    engine = lake.engine(plan.engine());
    contenders =
        plan.contenders().stream().filter(contender -> contender.entersFor(suite)).toList();
  }

  public static void run(List<String> args, PrintStream out, PrintStream progress)
      throws IOException, InterruptedException {
    Plan plan = Plan.of(args);
    for (Suite suite : plan.suites()) {
      String name =
          String.join(
              "-",
              suite.label(),
              "sf" + plan.scale(),
              Path.of(plan.engine()).getFileName().toString());
      try (S3Lake lake = new S3Lake(plan.checkout(), plan.folder().resolve(name));
          Warehouse warehouse = new Warehouse(lake)) {
        new TpcBench(plan, suite, lake, warehouse, progress).run(out);
      }
    }
  }

  private void run(PrintStream out) throws IOException, InterruptedException {
    suite.tables(plan.scale()).parallelStream().forEach(warehouse::load);
    analyse();
    log();
    QueryLog learned = new QueryLog(logs("learn"), warehouse, Map.of());
    Map<String, Recommendation> advice =
        contenders.contains(Contender.ICEPILOT) ? advice() : Map.of();
    layOut(new Rivals(suite, warehouse, learned, engine.profile()), advice);
    Results results =
        new Results(
            new Journal<>(lake.folder().resolve("runs.jsonl"), Run.class),
            Maps.toMap(contenders, contender -> warehouse.version(contender.namespace())));
    List<Query> queries =
        Query.toMeasure(suite, plan.workloads()).stream()
            .filter(query -> plan.queries().matcher(query.name()).matches())
            .toList();
    for (Query query : queries) {
      measure(query, results);
    }

    out.println("\n### " + suite.title() + "\n");
    Set<String> warned =
        advice.entrySet().stream()
            .flatMap(table -> warned(table.getKey(), table.getValue(), learned))
            .map(id -> Query.template(learned.query(id)))
            .collect(Collectors.toSet());
    new Scoreboard(results, contenders, Lists.transform(queries, Query::name)).print(warned, out);
    if (plan.variants()) {
      new Variants(warehouse, suite, engine.profile(), logs("learn"), logs("measured")).print(out);
    }
    out.println(
        "| Tables | MB | Files | Row groups | Rewrite's CPU, s | Its wall time, s |\n|---|---|---|---|---|---|");
    contenders.forEach(
        contender ->
            out.println(
                "| "
                    + contender.title()
                    + " | "
                    + warehouse.describe(contender.namespace())
                    + " |"));
  }

  private Path logs(String set) throws IOException {
    return Files.createDirectories(lake.folder().resolve(set));
  }

  /** Trino orders joins by these statistics. The copies inherit them. */
  private void analyse() throws IOException, InterruptedException {
    for (String name : warehouse.tables()) {
      if (engine.profile() == EngineProfile.TRINO
          && warehouse.table(Warehouse.LOADED, name).statisticsFiles().isEmpty()) {
        progress.println("analysing " + name);
        engine.time(Warehouse.LOADED, "ANALYZE " + name);
      }
    }
  }

  private void log() throws IOException, InterruptedException {
    for (Query query : Query.toLearn(suite, plan.workloads())) {
      Path file = query.logIn(logs("learn"));
      if (Files.notExists(file)) {
        progress.println("logging " + query.name());
        Files.writeString(
            file, lake.time(engine, Warehouse.LOADED, query.sqlFor(engine.profile())).log() + "\n");
      }
    }
  }

  private void layOut(Rivals rivals, Map<String, Recommendation> advice) throws IOException {
    for (Contender contender : contenders) {
      String namespace = contender.namespace();
      for (String name : warehouse.tables()) {
        if (contender == Contender.ICEPILOT) {
          warehouse.layOut(
              namespace,
              name,
              Optional.ofNullable(advice.get(name)).flatMap(TpcBench::advised),
              progress);
        } else if (contender != Contender.LOADED && !warehouse.isBuilt(namespace, name)) {
          warehouse.layOut(namespace, name, rivals.layout(contender, name), progress);
        }
      }
    }
  }

  /** The rivals partition as they please, so an offer of another partition spec is taken. */
  private static Optional<Layout> advised(Recommendation advice) {
    RepartitionOffer offer = advice.repartition();
    if (offer != null) {
      return Optional.of(offer.layout());
    }
    return advice.action() == Recommendation.Action.REWRITE
        ? Optional.of(advice.layout())
        : Optional.empty();
  }

  /** What the command advises from the log, by table. Delete its file to have it asked again. */
  private Map<String, Recommendation> advice() throws IOException {
    Path file = lake.folder().resolve("advice.jsonl");
    if (Files.notExists(file)) {
      Path unfinished = lake.folder().resolve("advice.tmp");
      lake.icepilot(
          List.of("advise", "--json", "--workload", logs("learn").toString()), unfinished);
      Files.move(unfinished, file);
    }
    return Files.readAllLines(file).stream()
        .map(line -> (Recommendation) MessageJson.readChecked(line))
        .collect(
            Collectors.toMap(
                advice -> TableIdentifier.parse(advice.table()).name(), advice -> advice));
  }

  /** The contenders take turns on each query, so that they share whatever else the machine does. */
  private void measure(Query query, Results results) throws IOException, InterruptedException {
    if (contenders.stream().anyMatch(one -> results.of(one, query.name()).size() < plan.rounds())) {
      progress.println("timing " + query.name());
      // The first run of a query also compiles it, and is not counted.
      Files.writeString(
          query.logIn(logs("measured")),
          engine.time(Warehouse.LOADED, query.sqlFor(engine.profile())).log() + "\n");
    }
    List<Contender> turns = new ArrayList<>(contenders);
    for (int round = 1; round <= plan.rounds() || isInDoubt(query, round, results); round++) {
      Collections.shuffle(turns, new Random(Objects.hash(query.name(), round)));
      for (Contender contender : turns) {
        runOnce(contender, query, round, results);
      }
    }
    for (Contender contender : turns) {
      if (results.needsUnlimited(contender, query.name())) {
        runOnce(Contender.LOADED, query.withoutLimit(), Run.UNLIMITED, results);
        runOnce(contender, query.withoutLimit(), Run.UNLIMITED, results);
      }
    }
  }

  /**
   * Noise alone can make a query seem slower, so such a one gets more rounds, on all contenders.
   */
  private boolean isInDoubt(Query query, int round, Results results) {
    return contenders.contains(Contender.ICEPILOT)
        && round <= ROUNDS_IN_DOUBT
        && (round > plan.rounds() + 1
            || results.slowdown(Contender.ICEPILOT, query.name()) > Scoreboard.SLOWER);
  }

  private void runOnce(Contender contender, Query query, int round, Results results)
      throws IOException, InterruptedException {
    if (results.answer(contender, query.name(), round).isEmpty()) {
      results.add(
          contender,
          query.name(),
          round,
          lake.time(engine, contender.namespace(), query.sqlFor(engine.profile())));
    }
  }

  /** The queries that it lists as slower, and those with a key that it says would be parted. */
  private Stream<String> warned(String table, Recommendation advice, QueryLog log) {
    Schema schema = warehouse.table(Warehouse.LOADED, table).schema();
    String warnings = String.join("\n", advice.warnings());
    Predicate<List<Integer>> parted =
        key ->
            warnings.contains(
                "the same "
                    + String.join(" and ", Lists.transform(key, schema::findColumnName))
                    + ",");
    return Stream.concat(
        advice.evidence().slower().stream().map(Recommendation.SlowerQuery::queryId),
        log.logged(table).stream()
            .filter(scan -> scan.keys().stream().anyMatch(parted))
            .map(Scan::queryId));
  }
}
