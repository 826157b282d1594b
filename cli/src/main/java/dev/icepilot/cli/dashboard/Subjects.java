package dev.icepilot.cli.dashboard;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.icepilot.core.Causes;
import dev.icepilot.core.InputException;
import dev.icepilot.core.decide.WhatIf;
import dev.icepilot.core.message.MessageJson;
import dev.icepilot.core.message.Profile;
import dev.icepilot.core.message.Recommendation;
import dev.icepilot.core.study.StudyCodec;
import io.javalin.http.HttpStatus;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Function;

/** Fetches tables' whole messages, and keeps the last few unpacked. */
final class Subjects {
  private static final int REMEMBERED = 8;

  private record Rows(TableHistory.Stored review, Optional<TableHistory.Stored> study) {}

  private final SinkIndex index;
  private final LoadingCache<TableHistory.Stored, Recommendation> advice =
      Caffeine.newBuilder()
          .maximumSize(REMEMBERED)
          .build(row -> (Recommendation) MessageJson.readChecked(row.message()));
  private final LoadingCache<TableHistory.Stored, WhatIf> studies =
      Caffeine.newBuilder()
          .maximumSize(REMEMBERED)
          .build(
              row ->
                  new WhatIf(
                      StudyCodec.unpack(
                          requireNonNull(
                              ((Profile) MessageJson.readChecked(row.message())).study()))));

  Subjects(SinkIndex index) {
    this.index = index;
  }

  <T> T history(String table, Function<TableHistory, T> function) {
    return index.read(
        contents ->
            function.apply(
                contents
                    .table(table)
                    .filter(history -> history.review().isPresent())
                    .orElseThrow(
                        () ->
                            new Refusal(
                                HttpStatus.NOT_FOUND,
                                "no table called " + table + " has been reviewed"))));
  }

  /** A study of a table that has since been replaced, under the same name, is left out. */
  Subject of(String table) {
    Rows rows =
        history(table, history -> new Rows(history.review().orElseThrow(), history.study()));
    Recommendation latest = advice.get(rows.review);
    Instant studied = rows.study.map(stored -> stored.row().time()).orElse(latest.time());
    try {
      return new Subject(
          latest,
          rows.study
              .map(studies::get)
              .filter(
                  whatIf ->
                      whatIf
                          .study()
                          .scans()
                          .scans()
                          .get(0)
                          .table()
                          .uuid()
                          .equals(latest.tableUuid())),
          studied,
          Optional.empty());
    } catch (InputException e) {
      return new Subject(latest, Optional.empty(), studied, Optional.of(Causes.describe(e)));
    }
  }
}
