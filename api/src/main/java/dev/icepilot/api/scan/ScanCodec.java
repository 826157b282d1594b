package dev.icepilot.api.scan;

import static dev.icepilot.api.codec.LengthPrefixedFields.readBytes;
import static dev.icepilot.api.codec.LengthPrefixedFields.readList;
import static dev.icepilot.api.codec.LengthPrefixedFields.readName;
import static dev.icepilot.api.codec.LengthPrefixedFields.readText;
import static dev.icepilot.api.codec.LengthPrefixedFields.writeBytes;
import static dev.icepilot.api.codec.LengthPrefixedFields.writeList;
import static dev.icepilot.api.codec.LengthPrefixedFields.writeName;
import static dev.icepilot.api.codec.LengthPrefixedFields.writeText;
import static java.util.Objects.requireNonNull;

import dev.icepilot.api.codec.Codec;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.filter.Condition;
import dev.icepilot.api.filter.Filter;
import dev.icepilot.api.schema.TableRef;
import dev.icepilot.api.schema.Value;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.Objects;

/** Stores a scan. Format 2 is in what-if snapshots, and in the savepoint of release 0.1.0. */
final class ScanCodec implements Codec<Scan> {
  private static final int AND = -1;
  private static final int OR = -2;
  private static final int NO_ORDER = -1;

  @Override
  public int version() {
    return 5;
  }

  @Override
  public int oldestVersion() {
    return 2;
  }

  @Override
  public void write(Scan scan, DataOutput out) throws IOException {
    TableRef.CODEC.write(scan.table(), out);
    writeText(scan.queryId(), out);
    out.writeLong(scan.time());
    writeFilter(scan.filter(), out);
    writeList(scan.columns(), out, out::writeInt);
    writeList(scan.joinColumns(), out, out::writeInt);
    out.writeDouble(scan.weight());
    out.writeLong(scan.draw());
    Scan.Details details = scan.details();
    writeJoins(details.joins(), out);
    writeName(details.engine(), out);
    writeList(details.clocked(), out, out::writeInt);
    writeList(
        details.unpushed(),
        out,
        note -> {
          out.writeInt(note.fieldId());
          writeText(note.condition(), out);
          writeName(note.reason(), out);
          writeFilter(note.rewritten(), out);
          out.writeBoolean(note.rejectsNulls());
        });
    writeList(details.groupColumns(), out, out::writeInt);
    SpecDependentQuery use = details.specUse();
    out.writeBoolean(use != null);
    if (use != null) {
      use.write(out);
    }
    details.usage().write(out);
    writeUse(details.use(), out);
  }

  @Override
  public Scan read(int version, DataInput in) throws IOException {
    return new Scan(
        TableRef.CODEC.read(1, in),
        readText(in),
        in.readLong(),
        readFilter(in),
        readList(in, in::readInt),
        readList(in, in::readInt),
        in.readDouble(),
        in.readLong(),
        new Scan.Details(
            readJoins(in),
            readName(EngineProfile.class, in),
            readList(in, in::readInt),
            readList(in, () -> readUnpushed(version, in)),
            version < 3 ? List.of() : readList(in, in::readInt),
            version > 3 && in.readBoolean() ? SpecDependentQuery.read(in) : null,
            version > 4 ? QueryUsage.read(in) : QueryUsage.UNKNOWN,
            version > 4 ? readUse(in) : Scan.Use.WHOLE_QUERY));
  }

  private static Scan.Unpushed readUnpushed(int version, DataInput in) throws IOException {
    int fieldId = in.readInt();
    String condition = readText(in);
    return version > 4
        ? new Scan.Unpushed(
            fieldId,
            condition,
            requireNonNull(readName(UnpushedReason.class, in)),
            readFilter(in),
            in.readBoolean())
        : new Scan.Unpushed(
            fieldId,
            condition,
            condition.contains(" LIKE ") ? UnpushedReason.PATTERN : UnpushedReason.FUNCTION);
  }

  private static void writeUse(Scan.Use use, DataOutput out) throws IOException {
    writeName(use.purpose() == ScanPurpose.QUERY ? null : use.purpose(), out);
    Scan.Limit limit = use.limit();
    out.writeBoolean(limit != null);
    if (limit != null) {
      out.writeLong(limit.rows());
      out.writeInt(Objects.requireNonNullElse(limit.orderFieldId(), NO_ORDER));
      out.writeBoolean(limit.descending());
    }
  }

  private static Scan.Use readUse(DataInput in) throws IOException {
    ScanPurpose purpose =
        Objects.requireNonNullElse(readName(ScanPurpose.class, in), ScanPurpose.QUERY);
    if (!in.readBoolean()) {
      return new Scan.Use(purpose, null);
    }
    long rows = in.readLong();
    int order = in.readInt();
    return new Scan.Use(
        purpose, new Scan.Limit(rows, order == NO_ORDER ? null : order, in.readBoolean()));
  }

  private static void writeJoins(List<JoinFilter> joins, DataOutput out) throws IOException {
    writeList(
        joins,
        out,
        join -> {
          out.writeInt(join.fieldId());
          TableRef.CODEC.write(join.table(), out);
          out.writeInt(join.keyId());
          writeFilter(join.filter(), out);
          writeJoins(join.through(), out);
        });
  }

  private static List<JoinFilter> readJoins(DataInput in) throws IOException {
    return readList(
        in,
        () ->
            new JoinFilter(
                in.readInt(),
                TableRef.CODEC.read(1, in),
                in.readInt(),
                readFilter(in),
                readJoins(in)));
  }

  private static void writeFilter(Filter filter, DataOutput out) throws IOException {
    if (filter instanceof Condition condition) {
      out.writeByte(Condition.OPERATIONS.indexOf(condition.operation()));
      out.writeInt(condition.fieldId());
      writeList(condition.values(), out, value -> writeBytes(value.bytes(), out));
    } else {
      out.writeByte(filter instanceof Filter.And ? AND : OR);
      writeList(filter.parts(), out, part -> writeFilter(part, out));
    }
  }

  private static Filter readFilter(DataInput in) throws IOException {
    int tag = in.readByte();
    return switch (tag) {
      case AND -> new Filter.And(readList(in, () -> readFilter(in)));
      case OR -> new Filter.Or(readList(in, () -> readFilter(in)));
      default ->
          new Condition(
              in.readInt(),
              Condition.OPERATIONS.get(tag),
              readList(in, () -> Value.wrap(readBytes(in))));
    };
  }
}
