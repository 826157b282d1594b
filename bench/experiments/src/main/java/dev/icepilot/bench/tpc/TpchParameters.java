package dev.icepilot.bench.tpc;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Preconditions;
import com.google.common.collect.Streams;
import io.trino.tpch.Distributions;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Replaces the validation parameters of TPC-H's queries by others from the specification's ranges.
 */
final class TpchParameters {
  private static final Distributions WORDS = Distributions.getDefaultDistributions();

  private final Random random;

  TpchParameters(Random random) {
    this.random = random;
  }

  String redraw(int query, String sql) {
    Map<String, String> replacements = draw(query);
    replacements
        .keySet()
        .forEach(
            old ->
                Preconditions.checkArgument(
                    sql.contains(old),
                    "TPC-H query %s lacks its validation parameter %s",
                    query,
                    old));
    return Pattern.compile(replacements.keySet().stream().map(Pattern::quote).collect(joining("|")))
        .matcher(sql)
        .replaceAll(
            match -> Matcher.quoteReplacement(requireNonNull(replacements.get(match.group()))));
  }

  private Map<String, String> draw(int query) {
    List<String> nations = shuffled(WORDS.getNations().getValues());
    String nation = nations.get(0);
    String region = regionOf(nation);
    String type = any(WORDS.getPartTypes().getValues());
    String colour = any(WORDS.getPartColors().getValues());
    String year = between(1993, 1997) + "-01-01";
    List<String> modes = shuffled(WORDS.getShipModes().getValues());
    return switch (query) {
      case 1 -> Map.of("'90'", "'" + between(60, 120) + "'");
      case 2 ->
          Map.of(
              "= 15",
              "= " + between(1, 50),
              "BRASS",
              type.replaceFirst(".* ", ""),
              "EUROPE",
              region);
      case 3 ->
          Map.of(
              "BUILDING",
              any(WORDS.getMarketSegments().getValues()),
              "1995-03-15",
              LocalDate.of(1995, 3, between(1, 31)).toString());
      case 4 -> Map.of("1993-07-01", month(0, 57));
      case 5 -> Map.of("ASIA", region, "1994-01-01", year);
      case 6 ->
          Map.of("1994-01-01", year, ".06", ".0" + between(2, 9), "< 24", "< " + between(24, 25));
      case 7 -> Map.of("FRANCE", nation, "GERMANY", nations.get(1));
      case 8 -> Map.of("BRAZIL", nation, "AMERICA", region, "ECONOMY ANODIZED STEEL", type);
      case 9 -> Map.of("green", colour);
      case 10 -> Map.of("1993-10-01", month(1, 24));
      case 11 -> Map.of("GERMANY", nation);
      case 12 ->
          Map.of(
              "'MAIL', 'SHIP'",
              "'" + modes.get(0) + "', '" + modes.get(1) + "'",
              "1994-01-01",
              year);
      case 13 ->
          Map.of(
              "special",
              any(List.of("special", "pending", "unusual", "express")),
              "requests",
              any(List.of("packages", "requests", "accounts", "deposits")));
      case 14 -> Map.of("1995-09-01", month(0, 59));
      case 15 -> Map.of("1996-01-01", month(0, 57));
      case 16 ->
          Map.of(
              "Brand#45",
              brand(),
              "MEDIUM POLISHED",
              type.replaceFirst(" \\w+$", ""),
              "49, 14, 23, 45, 19, 3, 36, 9",
              some(8, 1, 50, ""));
      case 17 -> Map.of("Brand#23", brand(), "MED BOX", any(WORDS.getPartContainers().getValues()));
      case 18 -> Map.of("> 300", "> " + between(312, 315));
      case 19 -> quantities();
      case 20 -> Map.of("forest", colour, "1994-01-01", year, "CANADA", nation);
      case 21 -> Map.of("SAUDI ARABIA", nation);
      case 22 -> Map.of("'13', '31', '23', '29', '30', '18', '17'", some(7, 10, 34, "'"));
      default -> throw new IllegalArgumentException("TPC-H has no query " + query);
    };
  }

  private Map<String, String> quantities() {
    Map<String, String> replacements =
        new HashMap<>(Map.of("Brand#12", brand(), "Brand#23", brand(), "Brand#34", brand()));
    for (int least : List.of(1, 10, 20)) {
      int drawn = between(least, least / 10 * 10 + 10);
      replacements.put("l_quantity >= " + least + " ", "l_quantity >= " + drawn + " ");
      replacements.put("l_quantity <= " + least + " ", "l_quantity <= " + drawn + " ");
    }
    return replacements;
  }

  private static String regionOf(String nation) {
    return Streams.stream(new io.trino.tpch.NationGenerator())
        .filter(row -> row.getName().equals(nation))
        .map(row -> WORDS.getRegions().getValue((int) row.getRegionKey()))
        .findAny()
        .orElseThrow();
  }

  private String month(int first, int last) {
    return LocalDate.of(1993, 1, 1).plusMonths(between(first, last)).toString();
  }

  private String brand() {
    return "Brand#" + between(1, 5) + between(1, 5);
  }

  private String some(int count, int least, int most, String quote) {
    return random
        .ints(least, most + 1)
        .distinct()
        .limit(count)
        .mapToObj(number -> quote + number + quote)
        .collect(joining(", "));
  }

  private int between(int least, int most) {
    return random.nextInt(least, most + 1);
  }

  private String any(List<String> words) {
    return words.get(random.nextInt(words.size()));
  }

  private List<String> shuffled(List<String> words) {
    List<String> copy = new ArrayList<>(words);
    Collections.shuffle(copy, random);
    return copy;
  }
}
