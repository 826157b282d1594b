package dev.icepilot.bench.storage;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.icepilot.api.message.MessageJson;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Times icepilot's layout for one table beside its rivals, on S3. */
public final class StorageBench {

  private StorageBench() {}

  /**
   * Builds the contenders that are missing, and times all.
   *
   * @param args the checkout, a folder, {@code spark} or Trino's home, a {@linkplain Dataset#parse
   *     dataset}, and the contenders
   */
  public static void run(List<String> args, PrintStream out)
      throws IOException, InterruptedException {
    Dataset data = Dataset.parse(args.get(3));
    List<String> names =
        Stream.concat(Stream.of(Contenders.LOADED), args.stream().skip(4)).distinct().toList();
    try (S3Lake lake = new S3Lake(Path.of(args.get(0)), Path.of(args.get(1)))) {
      Contenders contenders = new Contenders(lake, data);
      contenders.buildAndCompare(names);
      Map<String, List<Reading>> runs =
          new QueryTimer(lake.engine(args.get(2)), lake).time(names, data);
      for (String name : names) {
        report(
            name, requireNonNull(runs.get(name)), requireNonNull(runs.get(Contenders.LOADED)), out);
        if (Files.exists(contenders.advice(name))) {
          reportAdvice(MessageJson.tree(Files.readString(contenders.advice(name))), out);
        }
      }
    }
  }

  private static void report(
      String name, List<Reading> runs, List<Reading> loaded, PrintStream out) {
    Reading sum = Reading.sum(runs);
    double worst =
        IntStream.range(0, runs.size())
            .mapToDouble(i -> runs.get(i).taskSeconds() / loaded.get(i).taskSeconds())
            .max()
            .orElseThrow();
    out.printf(
        Locale.ROOT,
        "%s%n  task time %.1f s (%.2f s a query), tasks' CPU %.1f s, wall %.1f s, %d requests (%.1f a query), %.2f GB, %.1f M rows; the worst query %.1f times as loaded%n",
        name,
        sum.taskSeconds(),
        sum.taskSeconds() / runs.size(),
        sum.cpuSeconds(),
        sum.wallSeconds(),
        sum.requests(),
        (double) sum.requests() / runs.size(),
        sum.bytes() / 1e9,
        sum.rows() / 1e6,
        worst);
  }

  private static void reportAdvice(JsonNode advice, PrintStream out) {
    out.printf(
        Locale.ROOT,
        "  %s: %s%n  predicted %.2f s and %.1f requests a query, and as loaded %.2f s and %.1f%n",
        advice.path("action").asText(),
        advice.at("/layout/description").asText(),
        advice.at("/predicted/scan_seconds").asDouble(),
        advice.at("/predicted/requests").asDouble(),
        advice.at("/current/scan_seconds").asDouble(),
        advice.at("/current/requests").asDouble());
  }
}
