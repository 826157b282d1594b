package dev.icepilot.bench.tpc;

import dev.icepilot.bench.storage.Reading;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.BiPredicate;

/** The results of the queries that every contender has run. A query counts at its median round. */
final class Scoreboard {
  static final double SLOWER = 1.3;

  private final Results results;
  private final List<Contender> contenders;
  private final List<String> queries;

  Scoreboard(Results results, List<Contender> contenders, List<String> queries) {
    this.results = results;
    this.contenders = contenders;
    this.queries =
        queries.stream()
            .filter(
                query ->
                    contenders.stream()
                        .noneMatch(contender -> results.of(contender, query).isEmpty()))
            .toList();
  }

  /**
   * @param warned the queries that icepilot's advice said would get slower
   */
  void print(Set<String> warned, PrintStream out) {
    out.printf(
        "| %d queries | Task time, s | CPU, s | Wall, s | Requests | GB | Rows, M | Over %s times its time as loaded |%n|---|---|---|---|---|---|---|---|%n",
        queries.size(), SLOWER);
    for (Contender contender : contenders) {
      Reading sum =
          Reading.sum(queries.stream().map(query -> results.median(contender, query)).toList());
      out.printf(
          Locale.ROOT,
          "| %s | %.0f | %.0f | %.0f | %,d | %.1f | %.0f | %s |%n",
          contender.title(),
          sum.taskSeconds(),
          sum.cpuSeconds(),
          sum.wallSeconds(),
          sum.requests(),
          sum.bytes() / 1e9,
          sum.rows() / 1e6,
          String.join(
              ", ", slower(contender, contender == Contender.ICEPILOT ? warned : Set.of())));
    }
    out.printf(
        "%nAnswers that agree only without their last LIMIT: %s. Answers that differ: %s.%n%n",
        differing(results::agreesUnlimited),
        differing((contender, query) -> !results.agreesUnlimited(contender, query)));
  }

  private List<String> slower(Contender contender, Set<String> warned) {
    List<String> slower = new ArrayList<>();
    for (String query : queries) {
      double factor = results.slowdown(contender, query);
      if (factor > SLOWER) {
        slower.add(
            String.format(
                Locale.ROOT,
                "%s %.2f%s",
                query,
                factor,
                warned.contains(Query.template(query)) ? " (warned)" : ""));
      }
    }
    return slower;
  }

  private List<String> differing(BiPredicate<Contender, String> kind) {
    return queries.stream()
        .filter(
            query ->
                contenders.stream()
                    .anyMatch(
                        contender ->
                            !results.agrees(contender, query) && kind.test(contender, query)))
        .toList();
  }
}
