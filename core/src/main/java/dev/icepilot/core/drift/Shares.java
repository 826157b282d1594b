package dev.icepilot.core.drift;

import dev.icepilot.core.codec.Wire;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** How many of some scans have each trait. */
final class Shares {
  /** Bounds the state of a table that is filtered in thousands of ways. */
  private static final int MAX_TRAITS = 1024;

  private final Map<Trait, Integer> counts = new HashMap<>();
  private long scans;
  private long start = Long.MAX_VALUE;

  static Shares sum(Iterable<Shares> parts) {
    Shares sum = new Shares();
    parts.forEach(part -> sum.add(part, 1));
    return sum;
  }

  void add(long time, List<Trait> traits) {
    scans++;
    start = Math.min(start, time);
    traits.forEach(trait -> counts.merge(trait, 1, Integer::sum));
  }

  /** Adds other scans, or with a sign of -1 takes them out. */
  void add(Shares other, int sign) {
    scans += sign * other.scans;
    start = Math.min(start, other.start);
    other.counts.forEach((trait, count) -> counts.merge(trait, sign * count, Integer::sum));
  }

  /** Forgets the rarest traits, if there are too many. */
  void trim() {
    if (counts.size() > MAX_TRAITS) {
      counts
          .keySet()
          .removeAll(
              counts.keySet().stream()
                  .sorted(
                      Comparator.<Trait>comparingInt(trait -> -count(trait))
                          .thenComparing(Comparator.naturalOrder()))
                  .skip(MAX_TRAITS)
                  .collect(Collectors.toSet()));
    }
  }

  long scans() {
    return scans;
  }

  /** The time of the earliest scan. */
  long start() {
    return start;
  }

  Set<Trait> traits() {
    return counts.keySet();
  }

  int count(Trait trait) {
    return counts.getOrDefault(trait, 0);
  }

  double share(Trait trait) {
    return scans <= 0 ? 0 : Math.max(0, Math.min(1, (double) count(trait) / scans));
  }

  void write(DataOutput out) throws IOException {
    out.writeLong(scans);
    out.writeLong(start);
    Wire.writeList(
        new TreeMap<>(counts).entrySet(),
        out,
        entry -> {
          entry.getKey().write(out);
          out.writeInt(entry.getValue());
        });
  }

  static Shares read(DataInput in) throws IOException {
    Shares shares = new Shares();
    shares.scans = in.readLong();
    shares.start = in.readLong();
    Wire.readList(in, () -> Map.entry(Trait.read(in), in.readInt()))
        .forEach(entry -> shares.counts.put(entry.getKey(), entry.getValue()));
    return shares;
  }
}
