package dev.icepilot.advisor.explain;

import static dev.icepilot.api.HumanReadable.percent;
import static java.util.Objects.requireNonNull;

import dev.icepilot.advisor.collect.ReviewContext;
import dev.icepilot.advisor.decide.Decision;
import dev.icepilot.advisor.decide.DecisionContext;
import dev.icepilot.advisor.decide.RewriteCandidate;
import dev.icepilot.advisor.decide.RewriteProposal;
import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.cost.Objective;
import dev.icepilot.api.cost.Payback;
import dev.icepilot.api.layout.Partitioning;
import dev.icepilot.api.message.RewriteFileFilter;
import dev.icepilot.api.message.WorkloadStatistics;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Puts a decision's coded reason, and the risk of a change of partition spec, into words. */
final class DecisionSentences {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{[a-z]*}");

  private final Decision decision;
  private final DecisionContext context;
  private final ReviewContext review;
  private final String measure;

  DecisionSentences(Decision decision, DecisionContext context) {
    this.decision = decision;
    this.context = context;
    review = context.review();
    measure =
        review.objective() == Objective.ROWS ? "the rows that scans read" : "the cost of scans";
  }

  String reason() {
    Iterator<Object> values = decision.reason().values().iterator();
    return PLACEHOLDER
        .matcher(decision.reason().template())
        .replaceAll(slot -> Matcher.quoteReplacement(fill(slot.group(), values)));
  }

  private String fill(String placeholder, Iterator<Object> values) {
    return switch (placeholder) {
      case "{measure}" -> measure;
      case "{gain}" -> gain();
      case "{payback}" -> context.knowsScanRate() ? payback() : "";
      default -> {
        Object value = values.next();
        yield value instanceof Double share
            ? percent(share)
            : value instanceof Instant time ? HumanReadable.time(time) : value.toString();
      }
    };
  }

  private String gain() {
    RewriteProposal proposal = decision.proposal();
    if (candidate().kind() == RewriteCandidate.Kind.UPKEEP) {
      return "bringing files into the table's layout lowers " + measureBy(proposal.gain());
    }
    if (!proposal.only().equals(RewriteFileFilter.ANY)) {
      List<String> partitions = proposal.only().partitions();
      String files =
          partitions == null
              ? "the newest files"
              : HumanReadable.count(partitions.size(), "partition");
      return "rewriting only %s lowers %s".formatted(files, measureBy(proposal.gain()));
    }
    String subject =
        context.searchResult().tooSmall()
                && proposal.layout().partitioning().isSameAs(review.today().layout().partitioning())
            ? "the table is too small to gain from an order, but merging its files"
            : "the new layout";
    return subject + " lowers " + measureBy(candidate().gain());
  }

  private String payback() {
    Payback payback = decision.proposal().payback();
    if (payback.paybackDays() == null) {
      return payback.savingBytesPerScan() > 0
          ? ", but the table's writers would lose more by sorting their rows"
          : ", but it would save no bytes";
    }
    String bytes = HumanReadable.bytes(payback.rewriteBytes());
    if (!WorkloadStatistics.tellsPace(Duration.ofMillis(review.expected().span()))) {
      String scans =
          HumanReadable.count(
              Math.max(
                  1, Math.round(payback.paybackDays() * requireNonNull(payback.scansPerDay()))),
              "scan");
      return payback.pays()
          ? "; rewriting %s pays back after %s".formatted(bytes, scans)
          : ", but rewriting %s would take %s to pay back, and the log so far promises fewer"
              .formatted(bytes, scans);
    }
    String days = HumanReadable.days(payback.paybackDays());
    return payback.pays()
        ? "; rewriting %s pays back in %s".formatted(bytes, days)
        : ", but rewriting %s would take %s to pay back, and the horizon is %s"
            .formatted(bytes, days, HumanReadable.days(requireNonNull(payback.horizonDays())));
  }

  private String measureBy(double gain) {
    return measure + " by " + percent(gain);
  }

  private RewriteCandidate candidate() {
    return requireNonNull(decision.candidate());
  }

  /** What going from today's partition spec to another can do to the table's other jobs. */
  String repartitionRisk(Partitioning offered) {
    Partitioning today = review.today().layout().partitioning();
    List<String> sentences = new ArrayList<>();
    sentences.add("The table is " + today.describe() + " and would be " + offered.describe() + ".");
    if (today.fields().isEmpty()) {
      sentences.add(
          "A dynamic INSERT OVERWRITE would replace only the partitions that it writes, and leave stale rows in the others.");
    } else if (offered.fields().isEmpty()) {
      sentences.add("A dynamic INSERT OVERWRITE of one partition would delete the whole table.");
    } else {
      sentences.add(
          "A dynamic INSERT OVERWRITE would replace other rows than it does today, and can so delete data or leave stale rows.");
    }
    List<String> kept = offered.fields().stream().map(Partitioning.Field::identity).toList();
    Partitioning dropped =
        new Partitioning(
            today.fields().stream().filter(field -> !kept.contains(field.identity())).toList());
    if (!dropped.fields().isEmpty()) {
      sentences.add(
          "Without %s, statements that name that partition can fail, deletes by it rewrite files, and joins on it may need a shuffle."
              .formatted(dropped.fieldNames()));
    }
    sentences.add(
        "An upsert writer's deletes would miss their rows, and running writers must be restarted.");
    sentences.addAll(Objects.requireNonNullElse(SpecDependentJobs.describe(review), List.of()));
    return String.join(" ", sentences);
  }
}
