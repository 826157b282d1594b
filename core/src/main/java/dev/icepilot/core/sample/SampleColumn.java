package dev.icepilot.core.sample;

import dev.icepilot.core.codec.Codec;
import dev.icepilot.core.value.Value;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** One column of a sample: its values, end to end in one array. Immutable. */
public final class SampleColumn {
  public static final Codec<SampleColumn> CODEC =
      new Codec<>() {
        @Override
        public int version() {
          return 1;
        }

        @Override
        public void write(SampleColumn column, DataOutput out) throws IOException {
          out.writeInt(column.size());
          for (int row = 0; row < column.size(); row++) {
            out.writeShort(
                column.nulls.get(row) ? -1 : column.starts[row + 1] - column.starts[row]);
          }
          out.write(column.data);
        }

        @Override
        public SampleColumn read(int version, DataInput in) throws IOException {
          int[] starts = new int[in.readInt() + 1];
          BitSet nulls = new BitSet();
          for (int row = 0; row + 1 < starts.length; row++) {
            int length = in.readShort();
            nulls.set(row, length < 0);
            starts[row + 1] = starts[row] + Math.max(0, length);
          }
          byte[] data = new byte[starts[starts.length - 1]];
          in.readFully(data);
          return new SampleColumn(data, starts, nulls);
        }
      };

  private final byte[] data;
  private final int[] starts;
  private final BitSet nulls;

  private SampleColumn(byte[] data, int[] starts, BitSet nulls) {
    this.data = data;
    this.starts = starts;
    this.nulls = nulls;
  }

  public static SampleColumn of(int size, IntFunction<@Nullable Value> values) {
    ByteArrayOutputStream data = new ByteArrayOutputStream();
    int[] starts = new int[size + 1];
    BitSet nulls = new BitSet();
    for (int row = 0; row < size; row++) {
      Value value = values.apply(row);
      if (value == null) {
        nulls.set(row);
      } else {
        data.writeBytes(value.bytes());
      }
      starts[row + 1] = data.size();
    }
    return new SampleColumn(data.toByteArray(), starts, nulls);
  }

  public int size() {
    return starts.length - 1;
  }

  public @Nullable Value get(int row) {
    return nulls.get(row)
        ? null
        : Value.wrap(Arrays.copyOfRange(data, starts[row], starts[row + 1]));
  }
}
