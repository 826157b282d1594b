package dev.icepilot.bench.tpc;

import static java.util.Objects.requireNonNull;

import dev.icepilot.bench.storage.Reading;
import dev.icepilot.bench.storage.S3Lake;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The runs on the layouts that the contenders have now. */
final class Results {
  private final Journal<Run> runs;
  private final Map<Contender, String> versions;

  Results(Journal<Run> runs, Map<Contender, String> versions) {
    this.runs = runs;
    this.versions = versions;
  }

  private Stream<Run> runs(Contender contender, String query) {
    return runs.stream()
        .filter(
            run ->
                run.contender() == contender
                    && run.query().equals(query)
                    && run.version().equals(versions.get(contender)));
  }

  /** A run for each round. */
  List<Run> of(Contender contender, String query) {
    return runs(contender, query).filter(run -> run.round() != Run.UNLIMITED).toList();
  }

  /** The round of median task time. */
  Reading median(Contender contender, String query) {
    List<Reading> rounds =
        of(contender, query).stream()
            .map(Run::reading)
            .sorted(Comparator.comparingDouble(Reading::taskSeconds))
            .toList();
    return rounds.get((rounds.size() - 1) / 2);
  }

  /** A query's task time over its time on the tables as loaded. */
  double slowdown(Contender contender, String query) {
    return median(contender, query).taskSeconds() / median(Contender.LOADED, query).taskSeconds();
  }

  Optional<String> answer(Contender contender, String query, int round) {
    return runs(contender, query).filter(run -> run.round() == round).map(Run::answer).findAny();
  }

  void add(Contender contender, String query, int round, S3Lake.Answer answer) throws IOException {
    runs.add(
        new Run(
            contender,
            requireNonNull(versions.get(contender)),
            query,
            round,
            answer.reading(),
            Run.digest(answer.rows())));
  }

  /** Whether every answer is the first one on the tables as loaded. */
  boolean agrees(Contender contender, String query) {
    return answer(Contender.LOADED, query, 1).stream()
        .allMatch(
            first -> of(contender, query).stream().allMatch(run -> run.answer().equals(first)));
  }

  boolean needsUnlimited(Contender contender, String query) {
    return !agrees(contender, query) && answer(contender, query, Run.UNLIMITED).isEmpty();
  }

  boolean agreesUnlimited(Contender contender, String query) {
    Optional<String> answer = answer(contender, query, Run.UNLIMITED);
    return answer.isPresent() && answer.equals(answer(Contender.LOADED, query, Run.UNLIMITED));
  }
}
