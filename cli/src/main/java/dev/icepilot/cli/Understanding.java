package dev.icepilot.cli;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import dev.icepilot.core.Amounts;
import dev.icepilot.core.InputException;
import dev.icepilot.core.logs.Outcome;
import dev.icepilot.core.logs.ScanExtractor;
import dev.icepilot.core.message.DeadLetter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Counts how much of a log was understood, and remembers why the rest was not. */
final class Understanding {
  private static final int REASONS_SHOWN = 3;

  private final List<DeadLetter> firstFailures = new ArrayList<>();
  private final Multiset<Outcome> outcomes = EnumMultiset.create(Outcome.class);
  private long entries;
  private long unpushed;
  private long scans;
  private long failures;

  void add(ScanExtractor.Result result) {
    entries++;
    outcomes.add(result.outcome());
    unpushed +=
        result.scans().stream().filter(scan -> !scan.details().unpushed().isEmpty()).count();
    scans += result.scans().size();
    result
        .deadLetter()
        .ifPresent(
            letter -> {
              failures++;
              if (firstFailures.size() < REASONS_SHOWN
                  && firstFailures.stream()
                      .noneMatch(seen -> seen.reason().equals(letter.reason()))) {
                firstFailures.add(letter);
              }
            });
  }

  /** A log of which nothing could be used is bad input, and its first failure says why. */
  void requireScans(String of, Terminal terminal) {
    if (scans > 0) {
      return;
    }
    if (firstFailures.isEmpty()) {
      throw new InputException(
          "none of the "
              + Amounts.count(entries, "query")
              + " reads "
              + of
              + (outcomes.count(Outcome.NO_SCAN) == entries
                  ? ""
                  : " (" + String.join(", ", counts()) + ")")
              + "; check workload.default-namespace, workload.catalog-aliases, tables.include and tables.exclude");
    }
    DeadLetter first = firstFailures.get(0);
    throw new InputException(
        "no query gave a scan of "
            + of
            + "; the first to fail is "
            + first.source()
            + ": "
            + terminal.visible(first.reason()));
  }

  boolean hasFailures() {
    return failures > 0;
  }

  List<DeadLetter> firstFailures() {
    return firstFailures;
  }

  String summary() {
    return Amounts.count(entries, "query")
        + " gave "
        + Amounts.count(scans, "scan")
        + (failures == 0
            ? ""
            : String.format(Locale.ROOT, "; %,d could not be used in full", failures));
  }

  /** What became of the records, unless all were understood. */
  List<String> breakdown() {
    List<String> lines =
        new ArrayList<>(outcomes.count(Outcome.UNDERSTOOD) == entries ? List.of() : counts());
    if (unpushed > 0) {
      lines.add(
          Amounts.count(unpushed, "scan") + " with a condition by which the reader cannot prune");
    }
    return lines.stream().map(line -> "  " + line).toList();
  }

  private List<String> counts() {
    return outcomes.elementSet().stream()
        .map(
            outcome ->
                String.format(Locale.ROOT, "%,d %s", outcomes.count(outcome), outcome.words()))
        .toList();
  }
}
