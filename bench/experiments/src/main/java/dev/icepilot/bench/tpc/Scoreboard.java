package dev.icepilot.bench.tpc;

import com.google.common.collect.SetMultimap;
import com.google.common.math.Quantiles;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/**
 * One engine's results, on the queries that every contender has run. A query counts at its median.
 */
final class Scoreboard {
  private static final double SLOWER = 1.2;

  private final Results results;
  private final List<Contender> contenders;
  private final List<String> queries;
  private final SetMultimap<String, String> prunable;

  /**
   * @param prunable for each query, the fact tables that it filters, by itself or through a join
   */
  Scoreboard(
      Results results,
      List<Contender> contenders,
      List<String> queries,
      SetMultimap<String, String> prunable) {
    this.results = results;
    this.contenders = contenders;
    this.queries =
        queries.stream()
            .filter(
                query ->
                    contenders.stream()
                        .noneMatch(contender -> results.of(contender, query).isEmpty()))
            .toList();
    this.prunable = prunable;
  }

  List<Contender> contenders() {
    return contenders;
  }

  List<String> queries() {
    return queries;
  }

  double median(Contender contender, String query, ToDoubleFunction<Engine.Reading> figure) {
    return Quantiles.median()
        .compute(results.of(contender, query).stream().mapToDouble(figure).toArray());
  }

  double total(Contender contender, ToDoubleFunction<Engine.Reading> figure) {
    return queries.stream().mapToDouble(query -> median(contender, query, figure)).sum();
  }

  double prunableRows(Contender contender) {
    return queries.stream()
        .mapToDouble(
            query ->
                median(
                    contender,
                    query,
                    reading ->
                        prunable.get(query).stream()
                            .mapToLong(table -> reading.rows().getOrDefault(table, 0L))
                            .sum()))
        .sum();
  }

  /**
   * @param warned the queries that icepilot's advice said would get slower
   */
  void print(Set<String> warned, PrintStream out) {
    out.println(
        "| "
            + queries.size()
            + " queries | Prunable rows, M | All rows, M | MB read | CPU, s | Wall, s |\n|---|---|---|---|---|---|");
    for (Contender contender : contenders) {
      out.printf(
          Locale.ROOT,
          "| %s | %.1f | %.1f | %.0f | %s | %s |%n",
          contender.title(),
          prunableRows(contender) / 1e6,
          total(
                  contender,
                  reading -> reading.rows().values().stream().mapToLong(Long::longValue).sum())
              / 1e6,
          total(contender, Engine.Reading::bytes) / 1e6,
          seconds(contender, Engine.Reading::cpuMillis),
          seconds(contender, Engine.Reading::wallMillis));
    }
    out.println("\nOver " + SLOWER + " times the CPU time as loaded:\n");
    for (Contender contender : contenders) {
      if (contender != Contender.LOADED && contenders.contains(Contender.LOADED)) {
        out.println(
            "- "
                + contender.title()
                + ": "
                + slower(contender, contender == Contender.ICEPILOT ? warned : Set.of()));
      }
    }
    out.println(
        "\nAnswers that agree only without their last LIMIT: "
            + differing((contender, query) -> results.agreesUnlimited(contender, query))
            + ". Answers that differ: "
            + differing((contender, query) -> !results.agreesUnlimited(contender, query))
            + ".\n");
  }

  /** With the least and the most that a round took, if there were several. */
  private String seconds(Contender contender, ToDoubleFunction<Engine.Reading> millis) {
    DoubleSummaryStatistics rounds =
        IntStream.range(
                0,
                queries.stream()
                    .mapToInt(query -> results.of(contender, query).size())
                    .min()
                    .orElse(0))
            .mapToDouble(
                round ->
                    queries.stream()
                            .mapToDouble(
                                query ->
                                    millis.applyAsDouble(results.of(contender, query).get(round)))
                            .sum()
                        / 1000)
            .summaryStatistics();
    return String.format(Locale.ROOT, "%.1f", total(contender, millis) / 1000)
        + (rounds.getCount() < 2
            ? ""
            : String.format(Locale.ROOT, " (%.1f to %.1f)", rounds.getMin(), rounds.getMax()));
  }

  private List<String> slower(Contender contender, Set<String> warned) {
    List<String> slower = new ArrayList<>();
    for (String query : queries) {
      double factor =
          median(contender, query, Engine.Reading::cpuMillis)
              / median(Contender.LOADED, query, Engine.Reading::cpuMillis);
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
