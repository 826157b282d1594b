package dev.icepilot.bench.drift;

import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.LongStream;

/**
 * A course of thirty days. The seed picks the weekday on which it starts, the rate of queries, the
 * columns, the widths of ranges, and when things change.
 */
enum Scenario {
  STEADY,
  SLIDING,
  CYCLE,
  ABRUPT,
  GRADUAL,
  BURST,
  PHASES;

  static final long HOUR = Duration.ofHours(1).toMillis();
  static final long DAY = 24 * HOUR;
  static final int DAYS = 30;

  private static final long FIRST_START = Instant.parse("2026-01-05T00:00:00Z").toEpochMilli();
  private static final List<String> COLUMNS = List.of("customer", "product", "store", "price");

  record Query(long time, String condition) {}

  /**
   * One seed's queries.
   *
   * @param changes when each shift or burst begins; for a gradual shift, its start and its end
   */
  record Log(Scenario scenario, int seed, long start, List<Long> changes, List<Query> queries) {
    String table() {
      return "shop.t" + seed;
    }

    /** Where there are appends, one comes at each midnight. */
    int appendsBefore(long time) {
      return scenario == SLIDING || scenario == PHASES
          ? (int) Math.min(DAYS - 1, Math.max(0, (time - 1 - start) / DAY))
          : 0;
    }
  }

  /** Ranges on a leading column, some on a second, and a few on any. */
  private record Mix(String first, String second, double firstShare, double width) {
    static Mix random(List<String> columns, int lead, SplittableRandom random) {
      return new Mix(
          columns.get(lead % columns.size()),
          columns.get((lead + 1 + random.nextInt(3)) % columns.size()),
          random.nextDouble(0.7, 0.9),
          random.nextDouble(0.005, 0.05));
    }

    String draw(SplittableRandom random) {
      double lot = random.nextDouble();
      int length = (int) (width * random.nextDouble(0.5, 1.5) * GrowingTable.VALUES);
      int from = random.nextInt(GrowingTable.VALUES - length);
      return (lot < firstShare
              ? first
              : lot < 0.97 ? second : COLUMNS.get(random.nextInt(COLUMNS.size())))
          + " BETWEEN "
          + from
          + " AND "
          + (from + length);
    }
  }

  Log log(int seed) {
    SplittableRandom random = new SplittableRandom(1000L * List.of(values()).indexOf(this) + seed);
    long start = FIRST_START + seed % 7 * DAY;
    double perDay = 100 * Math.pow(6, random.nextDouble());
    List<String> columns = new ArrayList<>(COLUMNS);
    Collections.shuffle(columns, new Random(random.nextLong()));
    List<Long> changes = changes(start, random);
    List<Mix> mixes = new ArrayList<>();
    for (int lead = 0;
        mixes.size() < Math.max(3, changes.size() + 1);
        lead += this == PHASES ? 1 + random.nextInt(3) : 1) {
      mixes.add(Mix.random(columns, lead, random));
    }
    List<Query> queries = new ArrayList<>();
    for (long time = start;
        time < start + DAYS * DAY;
        time += 1 + (long) (random.nextExponential() * DAY / (perDay * pace(time)))) {
      String condition = mixes.get(mixAt(time, changes, random)).draw(random);
      queries.add(
          new Query(
              time,
              this == SLIDING && random.nextDouble() < 0.9
                  ? "sold >= DATE '"
                      + LocalDate.ofEpochDay(time / DAY - 7)
                      + "'"
                      + (seed % 2 == 0 ? " AND " + condition : "")
                  : condition));
    }
    if (this == BURST) {
      Mix burst = new Mix(mixes.get(1).first, mixes.get(1).first, 1, mixes.get(1).width);
      random
          .longs((long) (perDay * random.nextDouble(1, 10)), 0, HOUR)
          .forEach(after -> queries.add(new Query(changes.get(0) + after, burst.draw(random))));
      queries.sort(Comparator.comparingLong(Query::time));
    }
    return new Log(this, seed, start, changes, queries);
  }

  private List<Long> changes(long start, SplittableRandom random) {
    long first = start + random.nextLong(8 * DAY, 14 * DAY);
    return switch (this) {
      case ABRUPT, BURST -> List.of(first);
      case GRADUAL -> List.of(first, first + random.nextLong(6 * DAY, 14 * DAY));
      case PHASES ->
          LongStream.iterate(
                  start,
                  time -> time < start + (DAYS - 2) * DAY,
                  time -> time + random.nextLong(5 * DAY, 11 * DAY))
              .skip(1)
              .boxed()
              .toList();
      default -> List.of();
    };
  }

  private int mixAt(long time, List<Long> changes, SplittableRandom random) {
    return switch (this) {
      case CYCLE -> shift(time);
      case GRADUAL -> random.nextLong(changes.get(0), changes.get(1)) < time ? 1 : 0;
      case ABRUPT, PHASES -> (int) changes.stream().filter(change -> change <= time).count();
      default -> 0;
    };
  }

  private double pace(long time) {
    return this == CYCLE ? List.of(1.8, 0.7, 0.5).get(shift(time)) : 1;
  }

  /** A working day, a night, or the weekend. */
  private static int shift(long time) {
    ZonedDateTime local = Instant.ofEpochMilli(time).atZone(ZoneOffset.UTC);
    return local.getDayOfWeek().compareTo(DayOfWeek.SATURDAY) >= 0
        ? 2
        : local.getHour() >= 8 && local.getHour() < 20 ? 0 : 1;
  }
}
