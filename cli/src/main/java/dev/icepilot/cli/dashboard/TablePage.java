package dev.icepilot.cli.dashboard;

import com.google.common.collect.Lists;
import dev.icepilot.core.decide.WhatIf;
import dev.icepilot.core.export.Platform;
import dev.icepilot.core.message.Export;
import dev.icepilot.core.message.Recommendation;
import dev.icepilot.core.search.Choice;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * All that the table view shows.
 *
 * @param rewritten when a rewrite ended that the review has not seen
 * @param repartitions whether the advice changes the partitioning
 * @param studyProblem why the stored study cannot be read
 * @param candidates the shortlist, the best first
 */
record TablePage(
    String table,
    Recommendation recommendation,
    @Nullable Instant rewritten,
    boolean repartitions,
    @Nullable Size size,
    @Nullable Studied study,
    @Nullable String studyProblem,
    List<Recommendation.QueryGroup> topQueries,
    List<Candidate> candidates,
    List<TableHistory.Trial> verifications,
    List<Script> exports) {
  record Size(long rows, long bytes, long files) {}

  /** What layouts can be tried on. */
  record Studied(Instant time, int rows, int scans, List<WhatIf.Key> columns) {}

  /**
   * A layout of the shortlist.
   *
   * @param predicted by the review, on its whole sample
   * @param comparison on the study, if that has the layout's columns
   */
  record Candidate(
      String layoutId,
      String layout,
      Choice choice,
      boolean advised,
      Recommendation.Reading predicted,
      WhatIf.@Nullable Prediction comparison) {}

  /** A layout in one platform's terms. */
  record Script(String platform, boolean buildable, String text) {
    static List<Script> of(Function<Platform, Export> export) {
      return Arrays.stream(Platform.values())
          .map(export)
          .map(
              one ->
                  new Script(
                      one.platform(), !one.statements().isEmpty(), String.join("\n", one.script())))
          .toList();
    }
  }

  static TablePage of(
      Subject subject,
      @Nullable Size size,
      List<TableHistory.Trial> verifications,
      @Nullable Instant rewritten) {
    Recommendation advice = subject.advice();
    Optional<WhatIf> study = subject.study();
    return new TablePage(
        advice.table(),
        advice,
        rewritten,
        subject.isRepartitionedBy(advice.layout()),
        size,
        study
            .map(
                whatIf ->
                    new Studied(
                        subject.studied(),
                        whatIf.study().sample().size(),
                        whatIf.study().scans().scans().size(),
                        whatIf.keys()))
            .orElse(null),
        subject.unreadable().orElse(null),
        study.map(WhatIf::topQueries).orElse(advice.evidence().queries()),
        advice.shortlist().stream()
            .map(
                next ->
                    new Candidate(
                        next.layout().id(),
                        next.layout().describe(),
                        Choice.of(next.layout()),
                        advice.action() == Recommendation.Action.REWRITE
                            && next.layout().equals(advice.layout()),
                        next.predicted(),
                        study
                            .flatMap(whatIf -> whatIf.simulate(next).map(whatIf::predict))
                            .orElse(null)))
            .toList(),
        Lists.reverse(verifications),
        Script.of(platform -> platform.export(advice, "")));
  }
}
