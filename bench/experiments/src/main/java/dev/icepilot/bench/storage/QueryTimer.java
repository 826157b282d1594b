package dev.icepilot.bench.storage;

import com.google.common.base.Joiner;
import com.google.common.base.Preconditions;
import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import dev.icepilot.api.engine.EngineProfile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Runs each query on every contender in turn, while the S3 server is as slow as S3. */
final class QueryTimer {

  private final TimedEngine engine;
  private final S3Lake lake;

  /** Queries run uncounted for so long, to warm the JVM; on further tables, one a contender. */
  private Duration warmUp = Duration.ofSeconds(45);

  QueryTimer(TimedEngine engine, S3Lake lake) {
    this.engine = engine;
    this.lake = lake;
  }

  EngineProfile engine() {
    return engine.profile();
  }

  /** Where each run on a table is listed. */
  private Path csv(Dataset data) {
    return lake.folder()
        .resolve(data.table() + "-" + engine().name().toLowerCase(Locale.ROOT) + ".csv");
  }

  /**
   * Takes the runs from the table's list if they are all there, so that a long benchmark can be
   * resumed.
   */
  Map<String, List<Reading>> timeOnce(List<String> names, Dataset data)
      throws IOException, InterruptedException {
    Map<String, List<Reading>> runs = new HashMap<>();
    List<String> lines = Files.exists(csv(data)) ? Files.readAllLines(csv(data)) : List.of();
    for (String name : names) {
      List<Reading> listed =
          lines.stream()
              .map(Splitter.on(',')::splitToList)
              .filter(cells -> cells.get(1).equals(Contenders.namespace(name)))
              .map(QueryTimer::parse)
              .toList();
      if (listed.size() < data.test().size()) {
        return time(names, data);
      }
      runs.put(name, listed.subList(0, data.test().size()));
    }
    return runs;
  }

  /** Returns each contender's runs. */
  Map<String, List<Reading>> time(List<String> names, Dataset data)
      throws IOException, InterruptedException {
    List<String> queries = data.test();
    Instant warm = Instant.now().plus(warmUp);
    for (int i = 0; i < names.size() || Instant.now().isBefore(warm); i++) {
      engine.time(
          Contenders.namespace(names.get(i % names.size())), queries.get(i % queries.size()));
    }
    warmUp = Duration.ZERO;
    Map<String, List<Reading>> runs = new HashMap<>();
    List<String> lines =
        Lists.newArrayList("query,contender,task_s,cpu_s,wall_s,requests,bytes,rows");
    List<String> turns = new ArrayList<>(names);
    for (int query = 0; query < queries.size(); query++) {
      Set<Integer> resultSizes = new HashSet<>();
      // The first to run a query also compiles it.
      Collections.rotate(turns, 1);
      for (String name : turns) {
        S3Lake.Answer answer = lake.time(engine, Contenders.namespace(name), queries.get(query));
        Reading run = answer.reading();
        runs.computeIfAbsent(name, unused -> new ArrayList<>()).add(run);
        resultSizes.add(answer.rows().size());
        lines.add(
            Joiner.on(',')
                .join(
                    query + 1,
                    Contenders.namespace(name),
                    run.taskSeconds(),
                    run.cpuSeconds(),
                    run.wallSeconds(),
                    run.requests(),
                    run.bytes(),
                    run.rows()));
      }
      Preconditions.checkState(
          resultSizes.size() == 1, "the contenders' answers to query %s differ", query + 1);
    }
    Files.write(csv(data), lines);
    return runs;
  }

  private static Reading parse(List<String> cells) {
    return new Reading(
        Double.parseDouble(cells.get(2)),
        Double.parseDouble(cells.get(3)),
        Double.parseDouble(cells.get(4)),
        Long.parseLong(cells.get(5)),
        Long.parseLong(cells.get(6)),
        Long.parseLong(cells.get(7)));
  }
}
