package dev.icepilot.cli;

import dev.icepilot.core.Amounts;
import dev.icepilot.core.InputException;
import dev.icepilot.core.logs.ScanExtractor;
import dev.icepilot.core.message.DeadLetter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Counts how much of a log was understood, and remembers why the rest was not. */
final class Understanding {
  private static final int REASONS_SHOWN = 3;

  private final List<DeadLetter> firstFailures = new ArrayList<>();
  private long entries;
  private long scans;
  private long failures;

  void add(ScanExtractor.Result result) {
    entries++;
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
  void requireScans(String of) {
    if (scans > 0) {
      return;
    }
    if (firstFailures.isEmpty()) {
      throw new InputException(
          "none of the "
              + Amounts.count(entries, "query")
              + " reads "
              + of
              + "; check workload.default-namespace, tables.include and tables.exclude");
    }
    DeadLetter first = firstFailures.get(0);
    throw new InputException(
        "no query gave a scan of "
            + of
            + "; the first to fail is "
            + first.source()
            + ": "
            + first.reason());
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
}
