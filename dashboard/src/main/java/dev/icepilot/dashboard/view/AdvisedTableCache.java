package dev.icepilot.dashboard.view;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import com.google.common.util.concurrent.UncheckedExecutionException;
import dev.icepilot.advisor.snapshot.WhatIfSnapshotCodec;
import dev.icepilot.advisor.whatif.WhatIfAnalyzer;
import dev.icepilot.api.ErrorMessages;
import dev.icepilot.api.InputException;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.RowOrder;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.message.RepartitionOffer;
import dev.icepilot.api.message.TableProfile;
import dev.icepilot.dashboard.index.TableHistory;
import dev.icepilot.dashboard.index.TableVersion;
import dev.icepilot.dashboard.state.Rewrite;
import dev.icepilot.dashboard.state.TableState;
import dev.icepilot.dashboard.state.TableStates;
import dev.icepilot.lake.metadata.RewriteTrace;
import dev.icepilot.scoring.PmmlScanTimeModel;
import io.javalin.http.NotFoundResponse;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Fetches tables' whole messages, and keeps the last few unpacked. */
public final class AdvisedTableCache {
  private static final int CAPACITY = 8;

  private record Rows(
      Optional<TableHistory.StoredMessage> review,
      Optional<TableHistory.StoredMessage> study,
      TableState state) {}

  private record Rewritten(WhatIfAnalyzer study, String layoutId) {}

  private final TableStates states;
  private final Function<TableHistory.StoredMessage, Recommendation> advice =
      cached(row -> (Recommendation) MessageJson.readChecked(row.message()));
  private final Function<TableHistory.StoredMessage, WhatIfAnalyzer> studies =
      cached(AdvisedTableCache::readStudy);
  private final Cache<Rewritten, Optional<WhatIfAnalyzer>> simulations =
      CacheBuilder.newBuilder().maximumSize(CAPACITY).build();

  public AdvisedTableCache(TableStates states) {
    this.states = states;
  }

  public <T> T history(String table, BiFunction<TableHistory, TableState, T> function) {
    states.glance(table);
    return states.of(table, function).orElseThrow(() -> notReviewed(table));
  }

  private static NotFoundResponse notReviewed(String table) {
    return new NotFoundResponse("no table called " + table + " has been reviewed");
  }

  /** A study of a table that has since been replaced, under the same name, is left out. */
  public AdvisedTable of(String table) {
    Rows rows =
        history(table, (history, state) -> new Rows(history.review(), history.study(), state));
    Recommendation latest = advice.apply(rows.review.orElseThrow(() -> notReviewed(table)));
    Instant studied = rows.study.map(stored -> stored.row().time()).orElse(latest.time());
    Layout today = today(latest, rows.state);
    WhatIfAnalyzer study;
    try {
      study =
          rows.study
              .map(studies)
              .filter(found -> tableUuid(found).equals(latest.tableUuid()))
              .orElse(null);
    } catch (InputException e) {
      return new AdvisedTable(
          latest, null, studied, ErrorMessages.describe(e), false, today, rows.state);
    }
    Rewrite change =
        study == null
            ? null
            : Streams.findLast(
                    rows.state.changesSince(rows.study.orElseThrow().row().version()).stream()
                        .filter(one -> !one.isUndo() || one.commit() != null))
                .orElse(null);
    if (study == null || change == null) {
      return new AdvisedTable(latest, study, studied, null, false, today, rows.state);
    }
    WhatIfAnalyzer after =
        change.isDone() ? simulate(study, known(latest, rows.state, change.layoutId())) : null;
    String problem =
        "the table's files have changed since its study was made; the job's next review makes a new one";
    return new AdvisedTable(
        latest, after, studied, after == null ? problem : null, after != null, today, rows.state);
  }

  private @Nullable WhatIfAnalyzer simulate(WhatIfAnalyzer study, Optional<Layout> rewritten) {
    return rewritten
        .flatMap(
            layout ->
                simulations
                    .asMap()
                    .computeIfAbsent(
                        new Rewritten(study, layout.id()), unused -> study.after(layout)))
        .orElse(null);
  }

  /**
   * The partition spec is the table's own wherever that has been seen, since anyone may have
   * changed it.
   */
  private static Layout today(Recommendation advice, TableState state) {
    RewriteTrace trace = state.trace();
    Layout layout = advice.currentLayout();
    if (state.status().outdated()) {
      Layout declared =
          trace != null
              ? trace.layout()
              : known(
                      advice,
                      state,
                      Lists.reverse(
                              state.changesSince(
                                  new TableVersion(advice.time(), advice.snapshotId())))
                          .get(0)
                          .layoutId())
                  .orElse(null);
      layout =
          Objects.requireNonNullElse(
              declared, new Layout(layout.partitioning(), RowOrder.none(), layout.sizes()));
    }
    return trace == null || trace.spec().isSameAs(layout.partitioning())
        ? layout
        : new Layout(
            trace.spec(), layout.leadingKeys(), layout.order(), layout.sizes(), layout.skipping());
  }

  private static Optional<Layout> known(
      Recommendation advice, TableState state, @Nullable String id) {
    return Streams.concat(
            advice.proposals().stream().map(Recommendation.Alternative::layout),
            Stream.ofNullable(advice.repartition()).map(RepartitionOffer::layout),
            Stream.ofNullable(state.trace()).flatMap(trace -> Stream.ofNullable(trace.layout())))
        .filter(layout -> layout.id().equals(id))
        .findFirst();
  }

  private static String tableUuid(WhatIfAnalyzer whatIf) {
    return whatIf.snapshot().scans().scans().get(0).table().uuid();
  }

  private static WhatIfAnalyzer readStudy(TableHistory.StoredMessage row) {
    TableProfile profile = (TableProfile) MessageJson.readChecked(row.message());
    return new WhatIfAnalyzer(
        WhatIfSnapshotCodec.unpack(requireNonNull(profile.study()), PmmlScanTimeModel.SHIPPED));
  }

  private static <T> Function<TableHistory.StoredMessage, T> cached(
      Function<TableHistory.StoredMessage, T> unpack) {
    LoadingCache<TableHistory.StoredMessage, T> cache =
        CacheBuilder.newBuilder().maximumSize(CAPACITY).build(CacheLoader.from(unpack::apply));
    return row -> {
      try {
        return cache.getUnchecked(row);
      } catch (UncheckedExecutionException e) {
        Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
        throw e;
      }
    };
  }
}
