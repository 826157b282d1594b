package dev.icepilot.advisor.explain;

import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import dev.icepilot.advisor.collect.ReviewContext;
import dev.icepilot.advisor.cost.LayoutEvaluator;
import dev.icepilot.advisor.prune.PreparedScans;
import dev.icepilot.advisor.settings.SearchSettings;
import dev.icepilot.advisor.simulate.TableMeasurement;
import dev.icepilot.advisor.simulate.TableStatistics;
import dev.icepilot.advisor.snapshot.RowGroupPlotter;
import dev.icepilot.advisor.snapshot.WhatIfSnapshot;
import dev.icepilot.advisor.snapshot.WhatIfSnapshotCodec;
import dev.icepilot.api.ProgressListener;
import dev.icepilot.api.filter.Filter;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.message.TableProfile;
import dev.icepilot.api.sample.RankEncodedSample;
import dev.icepilot.api.sample.Sample;
import dev.icepilot.api.scan.Scan;
import dev.icepilot.api.schema.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Makes a table's profile: its size, its workload and, where one is due, a snapshot for the
 * dashboard's What if.
 */
public final class TableProfileBuilder {
  private static final int MAX_SCANS = 500;
  private static final long MAX_LITERAL_BYTES = 512 << 10;
  private static final int MAX_FILTERED_COLUMNS = 40;

  /** Columns that nothing filters or lays out by are added only up to so many in all. */
  private static final int FILLED_COLUMNS = 10;

  private TableProfileBuilder() {}

  /**
   * Builds the profile that goes with a recommendation.
   *
   * @param snapshotValues the most sampled values in the snapshot; 0 for no snapshot
   */
  public static TableProfile build(
      ReviewContext review, Recommendation advice, int snapshotValues, ProgressListener progress) {
    TableProfile.Packed snapshot = null;
    if (snapshotValues > 0) {
      List<Layout> layouts = new ArrayList<>(List.of(advice.currentLayout()));
      Stream.ofNullable(advice.repartition()).forEach(offer -> layouts.add(offer.layout()));
      advice.shortlist().forEach(alternative -> layouts.add(alternative.layout()));
      snapshot = WhatIfSnapshotCodec.pack(snapshot(review, layouts, snapshotValues, progress));
    }
    TableStatistics stats = review.today().stats();
    return new TableProfile(
        advice.time(),
        advice.table(),
        advice.snapshotId(),
        stats.rows(),
        stats.bytes(),
        stats.files(),
        advice.evidence().sampleRows(),
        advice.evidence().workload(),
        snapshot);
  }

  /** Takes a snapshot that can simulate the given layouts. It reads the table's footers. */
  private static WhatIfSnapshot snapshot(
      ReviewContext review, List<Layout> layouts, int maxValues, ProgressListener progress) {
    SearchSettings settings = review.settings().search();
    PreparedScans all = review.scans();
    Set<Integer> columns = columns(all, review.sample().columns().keySet(), layouts);
    Sample sample =
        review.sample().reduced(columns, Math.max(1, maxValues / Math.max(1, columns.size())));
    List<Scan> kept = new ArrayList<>();
    long bytes = 0;
    for (int i = 0; i < Math.min(MAX_SCANS, all.scans().size()) && bytes < MAX_LITERAL_BYTES; i++) {
      Scan scan = all.scans().get(i);
      Filter filter = scan.filter().keeping(condition -> columns.contains(condition.fieldId()));
      kept.add(scan.withFilter(filter));
      bytes += filter.literalBytes();
    }
    PreparedScans scans = all.replacedBy(kept);
    RowGroupPlotter plot = new RowGroupPlotter(scans, new RankEncodedSample(sample));
    TableMeasurement files = review.table().measure(plot.scans(), progress);
    LayoutEvaluator evaluator =
        new LayoutEvaluator(plot.scans(), files.stats(), settings.charges());
    return new WhatIfSnapshot(
        scans,
        review.forecast().maskedShare(),
        sample,
        files.stats(),
        settings.objective(),
        settings.charges(),
        evaluator.costOf(files.files()),
        plot.draw(files.files(), evaluator),
        null);
  }

  private static Set<Integer> columns(
      PreparedScans scans, Set<Integer> sampled, List<Layout> layouts) {
    Multiset<Integer> uses = LinkedHashMultiset.create();
    scans.scans().forEach(scan -> uses.addAll(scan.filter().fieldIds()));
    Set<Integer> columns = new TreeSet<>();
    Multisets.copyHighestCountFirst(uses).elementSet().stream()
        .limit(MAX_FILTERED_COLUMNS)
        .forEach(columns::add);
    layouts.stream().flatMap(Layout::columns).forEach(column -> columns.add(column.id()));

    columns.retainAll(sampled);
    // The keys of joins and groupings come first, since a layout is charged for parting them.
    Stream<Integer> keys =
        scans.scans().stream().flatMap(scan -> scan.keys().stream()).flatMap(List::stream);
    for (int id :
        Stream.concat(keys, Column.allOf(scans.schema()).stream().map(Column::id)).toList()) {
      if (columns.size() < FILLED_COLUMNS && sampled.contains(id)) {
        columns.add(id);
      }
    }
    return columns;
  }
}
