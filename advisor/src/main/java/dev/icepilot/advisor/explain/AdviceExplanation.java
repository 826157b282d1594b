package dev.icepilot.advisor.explain;

import static dev.icepilot.api.HumanReadable.bytes;
import static dev.icepilot.api.HumanReadable.count;
import static dev.icepilot.api.HumanReadable.roughPercent;
import static dev.icepilot.api.HumanReadable.sentence;
import static dev.icepilot.api.HumanReadable.taskTime;

import com.google.common.base.Ascii;
import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.cost.Payback;
import dev.icepilot.api.cost.PricePreset;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.message.RewriteFileFilter;
import dev.icepilot.api.message.WorkloadStatistics;
import dev.icepilot.api.schema.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Advice in plain words, the same in the terminal, the report, the dashboard and a webhook. It is
 * made from the message alone, and holds no value of a row or a query.
 *
 * @param change what to do
 * @param why the reason for that
 * @param saving what it saves and costs or, for advice to keep, what would change that advice
 * @param slower who gets slower; null for advice to keep, as is the next
 * @param writers what it means for the table's writers
 * @param basis how much log the figures rest on, and at what prices
 */
public record AdviceExplanation(
    String change,
    String why,
    String saving,
    @Nullable String slower,
    @Nullable String writers,
    String basis) {
  /** Where the log does not tell a month's scans, money is given for so many. */
  private static final int SOME_SCANS = 1_000_000;

  private static final int COLUMNS_NAMED = 3;

  /** A rewrite to explain: the advised one, or one that a user tries. */
  public record Rewrite(
      Layout today,
      Layout layout,
      Recommendation.Reading current,
      Recommendation.Reading predicted,
      double slowerShare,
      List<Recommendation.SlowerQuery> slower,
      @Nullable Payback payback) {}

  public static AdviceExplanation of(Recommendation advice) {
    Recommendation.Evidence evidence = advice.evidence();
    if (advice.action() == Recommendation.Action.KEEP) {
      return new AdviceExplanation(
          "Keep the layout as it is.",
          sentence(advice.reason()),
          whatWouldChange(advice.reasonCode()),
          null,
          null,
          basis(advice, null));
    }
    Rewrite rewrite =
        new Rewrite(
            advice.currentLayout(),
            advice.layout(),
            advice.current(),
            advice.predicted(),
            evidence.slowerShare(),
            Objects.requireNonNullElse(evidence.slower(), List.of()),
            advice.payback());
    String change = LayoutChangeSentences.of(rewrite.today, rewrite.layout);
    if ("upkeep".equals(advice.reasonCode())) {
      change = "bring the files that were added or changed into the table's layout: " + change;
    } else if (advice.only() != null) {
      change += ", in " + extent(advice.only());
    }
    return explain(change, rewrite, advice);
  }

  /** Explains another rewrite of the table that some advice is about. */
  public static AdviceExplanation of(Rewrite rewrite, Recommendation advice) {
    return explain(LayoutChangeSentences.of(rewrite.today, rewrite.layout), rewrite, advice);
  }

  private static AdviceExplanation explain(String change, Rewrite rewrite, Recommendation advice) {
    return new AdviceExplanation(
        sentence(change),
        why(rewrite, advice.evidence().workload()),
        saving(rewrite, monthlyScans(advice)),
        slower(rewrite),
        writers(rewrite, advice),
        basis(advice, rewrite.payback));
  }

  /** The three sentences with which advice opens. */
  public String opening() {
    return change + " " + why + " " + saving;
  }

  private static String extent(RewriteFileFilter only) {
    List<?> partitions =
        only.partitionRanks() != null ? only.partitionRanks().ranks() : only.partitions();
    return partitions == null
        ? "only the newest files"
        : "only the " + count(partitions.size(), "partition") + " that queries read most";
  }

  private static String why(Rewrite rewrite, WorkloadStatistics workload) {
    Set<String> keys = rewrite.layout.columns().map(Column::name).collect(Collectors.toSet());
    List<WorkloadStatistics.ColumnUse> uses =
        workload.columns().stream()
            .filter(use -> keys.contains(use.column()))
            .limit(COLUMNS_NAMED)
            .toList();
    Recommendation.Reading current = rewrite.current;
    String reads =
        current.rowsShare() > 0.995
            ? "the whole table"
            : roughPercent(current.rowsShare()) + " of the rows";
    if (rewrite.predicted.rowsShare() > 1.1 * current.rowsShare()) {
      return "A query would read %s of the rows, where today it reads %s."
          .formatted(
              roughPercent(rewrite.predicted.rowsShare()), roughPercent(current.rowsShare()));
    }
    if (rewrite.predicted.rowsShare() > 0.95 * current.rowsShare()) {
      return "Each file and row group takes time to open, and a query reads %s; the table would have %s and %s in place of %s and %s."
          .formatted(
              reads,
              count(rewrite.predicted.files(), "file"),
              count(rewrite.predicted.rowGroups(), "row group"),
              count(current.files(), "file"),
              count(current.rowGroups(), "row group"));
    }
    String today =
        "today a query reads %s, where it would then read %s"
            .formatted(reads, roughPercent(rewrite.predicted.rowsShare()));
    List<String> filters = new ArrayList<>();
    for (WorkloadStatistics.ColumnUse use : uses) {
      String share = roughPercent((double) use.scans() / (double) workload.scans());
      if (!filters.isEmpty()) {
        filters.add(share + " on " + use.column());
      } else {
        filters.add(
            (use.scans() == workload.scans() ? "every query filters" : share + " of queries filter")
                + " on "
                + use.column());
      }
    }
    return sentence(
        filters.isEmpty() ? today : HumanReadable.allOf(filters.stream()) + ", and " + today);
  }

  private static String saving(Rewrite rewrite, @Nullable Double monthlyScans) {
    Double before = rewrite.current.scanSeconds();
    Double after = rewrite.predicted.scanSeconds();
    Payback payback = rewrite.payback;
    Payback.Savings savings = payback == null ? null : payback.savings();
    if (before == null || after == null || payback == null || savings == null) {
      return "A query should cost as much as reading %s, in place of %s."
          .formatted(bytes(rewrite.predicted.costBytes()), bytes(rewrite.current.costBytes()));
    }
    double money =
        savings.moneyPerScan() * Objects.requireNonNullElse(monthlyScans, (double) SOME_SCANS);
    String saves =
        "The average query should take %s in place of %s, which %s %s %s"
            .formatted(
                taskTime(after),
                taskTime(before),
                money < 0 ? "adds" : "saves",
                HumanReadable.money(Math.abs(money), savings.currency()),
                monthlyScans == null ? "over a million queries" : "a month");
    String costs =
        "; rewriting %s takes %s (%s)"
            .formatted(
                bytes(payback.rewriteBytes()),
                taskTime(savings.rewriteSeconds()),
                HumanReadable.money(savings.rewriteMoney(), savings.currency()));
    // Under another objective than time, a layout can gain by its measure and still lose time.
    if (payback.savingBytesPerScan() <= 0 || savings.moneyPerScan() <= 0) {
      return saves + costs + ", and never pays back.";
    }
    if (payback.scansPerDay() != null && payback.paybackDays() == null) {
      return saves
          + costs
          + ", and never pays back, since the table's writers would lose more by sorting their rows.";
    }
    return saves
        + costs
        + ", and pays back "
        + (monthlyScans != null && payback.paybackDays() != null
            ? "in " + HumanReadable.days(payback.paybackDays())
            : "after "
                + count(
                    Math.max(
                        1,
                        Math.round(
                            (double) payback.costBytes() / (double) payback.savingBytesPerScan())),
                    "query"))
        + ".";
  }

  private static String slower(Rewrite rewrite) {
    if (rewrite.slower.isEmpty()) {
      double before = Objects.requireNonNullElse(rewrite.current.scanSeconds(), 0.0);
      return Objects.requireNonNullElse(rewrite.predicted.scanSeconds(), 0.0) > 1.1 * before
          ? "Queries would get slower on average."
          : "No query in the log should get more than 10% slower.";
    }
    Recommendation.SlowerQuery worst = rewrite.slower.get(0);
    Recommendation.QueryGroup group = worst.group();
    String pattern = group == null ? null : group.pattern();
    String share = roughPercent(rewrite.slowerShare) + " of queries would get slower";
    if (group == null
        || pattern == null
        || group.currentSeconds() == null
        || group.predictedSeconds() == null) {
      return sentence(String.format(Locale.ROOT, "%s, by up to %.1f times", share, worst.factor()));
    }
    return sentence(
        "%s; worst are those %s, which would take %s in place of %s"
            .formatted(
                share,
                pattern.equals("true")
                    ? "without a filter"
                    : "that filter by " + Ascii.truncate(pattern, 120, "..."),
                taskTime(group.predictedSeconds()),
                taskTime(group.currentSeconds())));
  }

  private static String writers(Rewrite rewrite, Recommendation advice) {
    if (advice.newTable() != null) {
      return "There is no table yet, so no writer is affected.";
    }
    if (!rewrite.layout.partitioning().isSameAs(rewrite.today.partitioning())) {
      return "The partition spec changes: an overwrite by partition will replace other rows than today, upserts can miss theirs, and running writers must be restarted.";
    }
    String stays = "The partition spec stays, and writers can go on during the rewrite. ";
    if (Boolean.TRUE.equals(advice.evidence().takesSortOrder())
        && !rewrite.layout.sortColumns().isEmpty()) {
      return stays
          + "The order becomes the table's sort order, so Spark and Trino will take a little longer to write, since they sort each new file.";
    }
    return stays
        + "They write as they do today, so the gain fades as they add files, until icepilot rewrites those too.";
  }

  private static @Nullable Double monthlyScans(Recommendation advice) {
    Double daily = advice.payback() == null ? null : advice.payback().scansPerDay();
    return daily != null && WorkloadStatistics.tellsPace(advice.evidence().workload().span())
        ? PricePreset.DAYS_IN_MONTH * daily
        : null;
  }

  private static String basis(Recommendation advice, @Nullable Payback payback) {
    WorkloadStatistics workload = advice.evidence().workload();
    Double monthly = monthlyScans(advice);
    String log = "This rests on " + count(workload.scans(), "scan");
    if (advice.payback() == null || advice.payback().scansPerDay() == null) {
      log += ", which tell no pace.";
    } else {
      log +=
          " in "
              + HumanReadable.seconds((double) workload.span().toSeconds())
              + (monthly == null
                  ? ", too short a time to tell a pace."
                  : String.format(
                      Locale.ROOT,
                      ", taken as about %,.0f a day.",
                      monthly / PricePreset.DAYS_IN_MONTH));
    }
    Payback.Savings savings = payback == null ? null : payback.savings();
    return savings == null
        ? log
        : log
            + " Times are predicted, and summed over the tasks that read this table. Money is at "
            + (savings.atListPrices() ? "$0.05 per core-hour." : "your price.scan.");
  }

  /** When advice to keep a table, for the reason with this code, would change. */
  public static String whatWouldChange(@Nullable String reasonCode) {
    return switch (Objects.requireNonNullElse(reasonCode, "")) {
      case "too_few_scans" -> "It is judged at the first review with enough scans.";
      case "empty_table" -> "It is judged once it has rows.";
      case "excluded_column" ->
          "That changes only if the column is taken out of privacy.exclude-columns.";
      case "cooling_down" ->
          "The first review after that time requests the rewrite, if it still pays.";
      case "no_payback" ->
          "That changes if the table is queried more often, or advisor.horizon is raised.";
      case "did_not_help_before" ->
          "Such a layout is tried again when the queries change, or once advisor.horizon has passed.";
      case "slows_scans" -> "That changes if those queries stop, or layout.max-slowdown is raised.";
      case "no_layout_allowed" -> "That changes only if the layout.* options allow more.";
      case "rewriter_declines" ->
          "The first review after that obstacle is gone requests the rewrite.";
      case "table_too_small" -> "That changes when the table has grown.";
      case "nothing_to_rewrite" ->
          "That changes when writers add enough files, or the queries change.";
      default -> "That changes if the queries or the data change enough.";
    };
  }
}
