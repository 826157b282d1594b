package dev.icepilot.bench.tpc;

import com.google.common.base.Preconditions;
import com.google.common.base.Splitter;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.regex.Pattern;

/**
 * What to run.
 *
 * @param engine {@code spark}, or Trino's home
 * @param queries a pattern for the names of those to measure
 * @param variants whether to compare the advice under other settings
 */
record Plan(
    Path checkout,
    Path folder,
    String engine,
    Path workloads,
    double scale,
    int rounds,
    List<Suite> suites,
    List<Contender> contenders,
    Pattern queries,
    boolean variants) {
  /** The first four parts, and then any of the others as {@code name=value}. */
  static Plan of(List<String> args) {
    Preconditions.checkArgument(args.size() >= 4, "give a folder, an engine and the workloads");
    Map<String, String> given =
        new HashMap<>(
            Splitter.on(' ')
                .omitEmptyStrings()
                .withKeyValueSeparator('=')
                .split(String.join(" ", args.subList(4, args.size()))));
    BinaryOperator<String> take =
        (name, usual) -> Objects.requireNonNullElse(given.remove(name), usual);
    Plan plan =
        new Plan(
            Path.of(args.get(0)),
            Path.of(args.get(1)),
            args.get(2),
            Path.of(args.get(3)),
            Double.parseDouble(take.apply("scale", "1")),
            Integer.parseInt(take.apply("rounds", "1")),
            listed(take.apply("suites", "tpch,tpcds"), Suite.class),
            listed(take.apply("contenders", "loaded,monthly,sorted,icepilot"), Contender.class),
            Pattern.compile(take.apply("queries", ".*")),
            Boolean.parseBoolean(take.apply("variants", "false")));
    Preconditions.checkArgument(given.isEmpty(), "there is no setting %s", given.keySet());
    Preconditions.checkArgument(
        plan.contenders.contains(Contender.LOADED), "loaded must be a contender");
    return plan;
  }

  private static <E extends Enum<E>> List<E> listed(String names, Class<E> type) {
    return Splitter.on(',')
        .splitToStream(names.toUpperCase(Locale.ROOT))
        .map(name -> Enum.valueOf(type, name))
        .toList();
  }
}
