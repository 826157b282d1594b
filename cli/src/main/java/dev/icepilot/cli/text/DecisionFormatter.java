package dev.icepilot.cli.text;

import static dev.icepilot.api.HumanReadable.bytes;
import static dev.icepilot.api.HumanReadable.count;
import static dev.icepilot.api.HumanReadable.money;
import static dev.icepilot.api.HumanReadable.percent;
import static java.util.Objects.requireNonNull;

import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.cost.CalibrationFactors;
import dev.icepilot.api.cost.Payback;
import dev.icepilot.api.message.BacktestResult;
import dev.icepilot.api.message.DriftEvent;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.message.RepartitionOffer;
import dev.icepilot.api.message.RequestStatus;
import dev.icepilot.api.message.WorkloadStatistics;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Formats drift events, paybacks and back-tests for a terminal. */
final class DecisionFormatter {
  private DecisionFormatter() {}

  static List<String> of(DriftEvent drift) {
    var time = drift.time().truncatedTo(ChronoUnit.SECONDS);
    return List.of(
        "%s at %s: %s DRIFT: %s".formatted(drift.table(), time, drift.kind(), drift.summary()), "");
  }

  static List<String> of(BacktestResult total) {
    String money =
        total.savedMoney() == null
            ? ""
            : ", or " + money(Math.abs(total.savedMoney()), requireNonNull(total.currency()));
    return List.of(
        total.table() + ", had each request been carried out:",
        "  %s would have cost %s in place of %s"
            .formatted(
                count(total.scans(), "scan"),
                bytes(total.scanCostBytes()),
                bytes(total.costBytes())),
        "  %s of %s would have cost as much as scanning %s"
            .formatted(
                count(total.rewrites(), "rewrite"),
                bytes(total.rewrittenBytes()),
                bytes(total.rewriteCostBytes())),
        "  "
            + (total.savedBytes() < 0 ? "not yet paid back: " : "saved: ")
            + bytes(Math.abs(total.savedBytes()))
            + money,
        "");
  }

  static String of(Payback payback, WorkloadStatistics workload) {
    Payback.Money money = payback.money();
    Long daily = WorkloadStatistics.tellsPace(workload.span()) ? payback.savingBytesPerDay() : null;
    long saving = Math.max(0, daily == null ? payback.savingBytesPerScan() : daily);
    return "saves %s%s a %s, and costs as much as scanning %s%s"
        .formatted(
            bytes(saving),
            money == null || daily == null || money.savingPerDay() == null
                ? ""
                : " (" + money(Math.max(0, money.savingPerDay()), money.currency()) + ")",
            daily == null ? "scan" : "day",
            bytes(payback.costBytes()),
            money == null ? "" : " (" + money(money.cost(), money.currency()) + ")");
  }

  static String furtherGain(RepartitionOffer offer, Recommendation advice) {
    String gain = "changing the partition spec saves " + percent(offer.gain()) + " of today's cost";
    if (advice.action() == Recommendation.Action.KEEP) {
      return gain;
    }
    gain += ", against " + percent(advice.gain()) + " with the spec kept";
    if (offer.gain() > advice.gain()) {
      double further = (offer.gain() - advice.gain()) / (1 - advice.gain());
      gain += ", and so a further " + percent(further) + " of what that leaves";
    }
    return gain;
  }

  static String of(RequestStatus status) {
    return status.state().name().toLowerCase(Locale.ROOT)
        + ": "
        + status.reason()
        + (status.retryAt() == null ? "" : "; no other before " + status.retryAt());
  }

  static String of(String engine, CalibrationFactors factors) {
    List<String> parts = new ArrayList<>();
    if (factors.timedScans() > 0) {
      parts.add(
          String.format(
              Locale.ROOT,
              "requests take %.2f times as long as modelled, and data %.2f (%s)",
              factors.requests(),
              factors.data(),
              HumanReadable.count(factors.timedScans(), "scan")));
    }
    if (factors.meteredScans() > 0) {
      parts.add(
          String.format(
              Locale.ROOT,
              "%.2f times the modelled bytes are scanned (%s)",
              factors.scannedBytes(),
              HumanReadable.count(factors.meteredScans(), "scan")));
    }
    return "costs follow the log of " + engine + ": " + String.join("; ", parts);
  }

  /** The bills must be for the same scans. */
  static String of(List<Recommendation.Bill> bills) {
    Recommendation.Bill first = bills.get(0);
    String scans = HumanReadable.count(first.scans(), "scan") + (first.monthly() ? " a month" : "");
    return bills.stream()
        .map(
            bill ->
                "%s %s%s"
                    .formatted(
                        bill.preset(),
                        dollars(bill.current()),
                        bill.predicted() == bill.current()
                            ? ""
                            : ", then " + dollars(bill.predicted())))
        .collect(Collectors.joining("; ", scans + " at list prices: ", ""));
  }

  private static String dollars(double amount) {
    return String.format(Locale.ROOT, amount < 0.1 ? "$%.3f" : "$%,.2f", amount);
  }
}
