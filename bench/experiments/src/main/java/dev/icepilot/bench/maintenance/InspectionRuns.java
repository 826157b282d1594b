package dev.icepilot.bench.maintenance;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Preconditions;
import com.google.common.base.Stopwatch;
import com.google.common.collect.Maps;
import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.message.TableHealth;
import dev.icepilot.testing.PlantedProblems;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Table;

/** Times {@code inspect} on many tables, and on tables of many files. */
record InspectionRuns(MaintenanceBench bench, PrintStream out) {
  private static final int NAMESPACES = 10;
  private static final int FILES_IN_A_MANIFEST = 10_000;
  private static final int FILES_IN_A_PARTITION = 100;

  /** The JVM's default on a machine of 24 GB, so that the limit does not make the figure. */
  private static final String HEAP = "6g";

  /** The first tables have one planted problem each, and the others are healthy. */
  void manyTables(int count) throws Exception {
    Map<String, List<String>> expected = new HashMap<>();
    for (int table = 0; table < count; table++) {
      PlantedProblems filler =
          new PlantedProblems(bench.create("n" + table % NAMESPACES, "t" + table));
      List<String> codes = PlantedProblems.CODES.stream().skip(table).limit(1).toList();
      codes.forEach(filler::plant);
      if (codes.isEmpty()) {
        filler.fillHealthy(table);
      }
      expected.put("n" + table % NAMESPACES + ".t" + table, codes);
    }
    String took = inspect();
    Map<String, List<String>> found = new HashMap<>();
    bench
        .output("inspect", TableHealth.class)
        .forEach(
            health ->
                found.put(
                    health.table(),
                    health.findings().stream().map(finding -> finding.code().label()).toList()));
    Preconditions.checkState(
        found.equals(expected), "the findings differ: %s", Maps.difference(expected, found));
    out.println(
        HumanReadable.count(count, "table")
            + ": "
            + took
            + "; the "
            + PlantedProblems.CODES.size()
            + " planted problems, and no other finding");
  }

  /** A sorted, partitioned table grows to so many files, and is inspected at each quarter. */
  void manyFiles(int count) throws Exception {
    Table table = bench.create("large", "orders");
    table.updateSpec().addField("product").commit();
    table.replaceSortOrder().asc("id").commit();
    PlantedProblems filler = new PlantedProblems(table);
    for (int files = FILES_IN_A_MANIFEST; files <= count; files += FILES_IN_A_MANIFEST) {
      int first = files - FILES_IN_A_MANIFEST;
      filler.append(
          FILES_IN_A_MANIFEST,
          file -> filler.file(128 << 20, (first + file) / FILES_IN_A_PARTITION));
      if (files % (count / 4) == 0) {
        String took = inspect();
        TableHealth.Statistics found =
            requireNonNull(bench.output("inspect", TableHealth.class).get(0).statistics());
        long bytes =
            table.currentSnapshot().allManifests(table.io()).stream()
                .mapToLong(ManifestFile::length)
                .sum();
        out.println(
            HumanReadable.count(found.dataFiles(), "file")
                + " in "
                + HumanReadable.bytes(bytes)
                + " of manifests: "
                + took);
      }
    }
  }

  /** Returns the wall time and the peak resident memory of the whole process. */
  private String inspect() throws Exception {
    Stopwatch wall = Stopwatch.createStarted();
    Process process = bench.start(Map.of(), HEAP, "inspect", "--json");
    long peak = 0;
    while (!process.waitFor(20, TimeUnit.MILLISECONDS)) {
      peak = Math.max(peak, peakKilobytes(process));
    }
    Preconditions.checkState(process.exitValue() == 0, "inspect failed; see inspect.err");
    return String.format(
        Locale.ROOT, "%.1f s, %d MB", (double) wall.elapsed().toMillis() / 1000, peak / 1024);
  }

  /** 0 once the process has ended. */
  private static long peakKilobytes(Process process) {
    try {
      Matcher peak =
          Pattern.compile("VmHWM:\\s*(\\d+)")
              .matcher(Files.readString(Path.of("/proc", Long.toString(process.pid()), "status")));
      return peak.find() ? Long.parseLong(peak.group(1)) : 0;
    } catch (IOException e) {
      return 0;
    }
  }
}
