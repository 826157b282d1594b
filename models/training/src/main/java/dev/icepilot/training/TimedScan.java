package dev.icepilot.training;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Preconditions;
import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.icepilot.advisor.cost.ScanTimeFeature;
import dev.icepilot.advisor.cost.ScanWork;
import dev.icepilot.api.cost.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;

/** One scan that a real engine ran on S3, beside the cost formula's view of it. */
public record TimedScan(
    String table,
    double formulaSeconds,
    double measuredSeconds,
    Map<ScanTimeFeature, Double> features) {
  private static final String HEADER =
      Arrays.stream(ScanTimeFeature.values())
          .map(ScanTimeFeature::label)
          .collect(Collectors.joining(",", "table,formula_seconds,measured_seconds,", ""));

  public static TimedScan of(String table, ScanWork work, double measuredSeconds) {
    return new TimedScan(
        table,
        work.cost() * Storage.S3.secondsPerByte(),
        measuredSeconds,
        Maps.toMap(List.of(ScanTimeFeature.values()), feature -> feature.of(work)));
  }

  /** The measured time over the formula's. */
  double factor() {
    return measuredSeconds / formulaSeconds;
  }

  public double feature(ScanTimeFeature feature) {
    return requireNonNull(features.get(feature));
  }

  public static void write(List<TimedScan> scans, Path file) throws IOException {
    List<String> lines = Lists.newArrayList(HEADER);
    for (TimedScan scan : scans) {
      lines.add(
          DoubleStream.concat(
                  DoubleStream.of(scan.formulaSeconds, scan.measuredSeconds),
                  Arrays.stream(ScanTimeFeature.values()).mapToDouble(scan::feature))
              .mapToObj(value -> String.format(Locale.ROOT, "%.4g", value))
              .collect(Collectors.joining(",", scan.table + ",", "")));
    }
    Files.write(file, lines);
  }

  /** Reads what {@link #write} wrote. */
  public static List<TimedScan> read(Path file) throws IOException {
    List<String> lines = Files.readAllLines(file);
    Preconditions.checkArgument(
        lines.indexOf(HEADER) == 0, "%s has other features than this build", file);
    List<TimedScan> scans = new ArrayList<>();
    for (String line : lines.subList(1, lines.size())) {
      Iterator<String> cells = Splitter.on(',').split(line).iterator();
      scans.add(
          new TimedScan(
              cells.next(),
              Double.parseDouble(cells.next()),
              Double.parseDouble(cells.next()),
              Maps.toMap(
                  List.of(ScanTimeFeature.values()), unused -> Double.valueOf(cells.next()))));
    }
    return scans;
  }
}
