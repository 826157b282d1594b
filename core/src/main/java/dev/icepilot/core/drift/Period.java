package dev.icepilot.core.drift;

import com.google.common.primitives.Ints;
import dev.icepilot.core.codec.Wire;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** A period's scans, and for each length of stretch the fewest and the most that had each trait. */
final class Period {
  final long number;
  final Shares total;

  private final Map<Trait, int[]> extremes = new HashMap<>();
  private final BitSet lengths = new BitSet();

  Period(long number, Shares total) {
    this.number = number;
    this.total = total;
  }

  void note(int length, Shares stretch) {
    boolean first = !lengths.get(length);
    lengths.set(length);
    stretch
        .traits()
        .forEach(
            trait ->
                extremes.computeIfAbsent(trait, unused -> new int[2 * ShareWatch.LENGTHS.size()]));
    extremes.forEach(
        (trait, range) -> {
          int count = stretch.count(trait);
          range[2 * length] = first ? count : Math.min(range[2 * length], count);
          range[2 * length + 1] = Math.max(range[2 * length + 1], count);
        });
  }

  void trim() {
    total.trim();
    if (extremes.size() > 2 * total.traits().size() + ShareWatch.BLOCK) {
      // One that a stretch can be alarmed by is far commoner.
      extremes
          .entrySet()
          .removeIf(entry -> total.count(entry.getKey()) == 0 && Ints.max(entry.getValue()) <= 2);
    }
  }

  void forgetStretches() {
    extremes.clear();
    lengths.clear();
  }

  boolean has(int length) {
    return lengths.get(length);
  }

  int extreme(Trait trait, int length, boolean most) {
    int[] range = extremes.get(trait);
    return range == null ? 0 : range[2 * length + (most ? 1 : 0)];
  }

  void write(DataOutput out) throws IOException {
    out.writeLong(number);
    total.write(out);
    Wire.writeBytes(lengths.toByteArray(), out);
    Wire.writeList(
        new TreeMap<>(extremes).entrySet(),
        out,
        entry -> {
          entry.getKey().write(out);
          for (int count : entry.getValue()) {
            out.writeByte(count);
          }
        });
  }

  static Period read(DataInput in) throws IOException {
    Period period = new Period(in.readLong(), Shares.read(in));
    period.lengths.or(BitSet.valueOf(Wire.readBytes(in)));
    for (int left = in.readInt(); left > 0; left--) {
      int[] range = new int[2 * ShareWatch.LENGTHS.size()];
      period.extremes.put(Trait.read(in), range);
      for (int i = 0; i < range.length; i++) {
        range[i] = in.readUnsignedByte();
      }
    }
    return period;
  }
}
