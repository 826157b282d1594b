package dev.icepilot.core.workload;

import dev.icepilot.core.codec.Codec;
import dev.icepilot.core.codec.Wire;
import dev.icepilot.core.value.Value;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import org.apache.iceberg.expressions.Expression.Operation;

final class ScanCodec implements Codec<Scan> {
  private static final int AND = -1;
  private static final int OR = -2;

  /** A condition is stored as its operation's place here, so only append to this list. */
  private static final List<Operation> OPERATIONS =
      List.of(
          Operation.IS_NULL,
          Operation.NOT_NULL,
          Operation.LT,
          Operation.LT_EQ,
          Operation.GT,
          Operation.GT_EQ,
          Operation.EQ,
          Operation.NOT_EQ,
          Operation.IN,
          Operation.NOT_IN,
          Operation.STARTS_WITH,
          Operation.NOT_STARTS_WITH);

  @Override
  public int version() {
    return 1;
  }

  @Override
  public void write(Scan scan, DataOutput out) throws IOException {
    TableRef.CODEC.write(scan.table(), out);
    Wire.writeText(scan.queryId(), out);
    out.writeLong(scan.time());
    writeFilter(scan.filter(), out);
    Wire.writeList(scan.columns(), out, out::writeInt);
    Wire.writeList(scan.joinColumns(), out, out::writeInt);
    out.writeDouble(scan.weight());
    out.writeLong(scan.draw());
  }

  @Override
  public Scan read(int version, DataInput in) throws IOException {
    return new Scan(
        TableRef.CODEC.read(1, in),
        Wire.readText(in),
        in.readLong(),
        readFilter(in),
        Wire.readList(in, in::readInt),
        Wire.readList(in, in::readInt),
        in.readDouble(),
        in.readLong());
  }

  private static void writeFilter(Filter filter, DataOutput out) throws IOException {
    if (filter instanceof Condition condition) {
      out.writeByte(OPERATIONS.indexOf(condition.operation()));
      out.writeInt(condition.fieldId());
      Wire.writeList(condition.values(), out, value -> Wire.writeBytes(value.bytes(), out));
    } else if (filter instanceof Filter.And and) {
      out.writeByte(AND);
      Wire.writeList(and.parts(), out, part -> writeFilter(part, out));
    } else {
      out.writeByte(OR);
      Wire.writeList(((Filter.Or) filter).parts(), out, part -> writeFilter(part, out));
    }
  }

  private static Filter readFilter(DataInput in) throws IOException {
    int tag = in.readByte();
    return switch (tag) {
      case AND -> new Filter.And(Wire.readList(in, () -> readFilter(in)));
      case OR -> new Filter.Or(Wire.readList(in, () -> readFilter(in)));
      default ->
          new Condition(
              in.readInt(),
              OPERATIONS.get(tag),
              Wire.readList(in, () -> Value.wrap(Wire.readBytes(in))));
    };
  }
}
