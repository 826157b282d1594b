package dev.icepilot.core.logs;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import dev.icepilot.core.codec.Codec;
import dev.icepilot.core.codec.Wire;
import dev.icepilot.core.cost.QueryEngine;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.time.ZoneId;
import java.util.Map;

final class LogEntryCodec implements Codec<LogEntry> {
  private static final int UNREADABLE = 0;
  private static final int QUERY = 1;
  private static final int LEFT_OUT = 2;

  @Override
  public int version() {
    return 3;
  }

  @Override
  public void write(LogEntry entry, DataOutput out) throws IOException {
    out.writeByte(
        entry instanceof LogEntry.Query
            ? QUERY
            : entry instanceof LogEntry.LeftOut ? LEFT_OUT : UNREADABLE);
    Wire.writeText(entry.origin(), out);
    out.writeLong(entry.time());
    if (entry instanceof LogEntry.Query query) {
      Wire.writeText(query.queryId(), out);
      Wire.writeText(query.sql(), out);
      Wire.writeText(query.namespace(), out);
      out.writeLong(query.durationMillis());
      writeContext(query.context(), out);
    } else if (entry instanceof LogEntry.Unreadable unreadable) {
      Wire.writeText(unreadable.reason(), out);
      Wire.writeText(unreadable.input(), out);
    } else if (entry instanceof LogEntry.LeftOut left) {
      Wire.writeName(left.why(), out);
    }
  }

  @Override
  public LogEntry read(int version, DataInput in) throws IOException {
    int kind = in.readByte();
    String origin = Wire.readText(in);
    long time = in.readLong();
    return switch (kind) {
      case QUERY ->
          new LogEntry.Query(
              origin,
              time,
              Wire.readText(in),
              Wire.readText(in),
              Wire.readText(in),
              version < 2 ? -1 : in.readLong(),
              version < 3 ? LogEntry.Context.NONE : readContext(in));
      case LEFT_OUT ->
          new LogEntry.LeftOut(origin, time, requireNonNull(Wire.readName(Outcome.class, in)));
      default -> new LogEntry.Unreadable(origin, time, Wire.readText(in), Wire.readText(in));
    };
  }

  private static void writeContext(LogEntry.Context context, DataOutput out) throws IOException {
    Wire.writeText(context.catalog(), out);
    Wire.writeName(context.engine(), out);
    ZoneId zone = context.zone();
    Wire.writeText(zone == null ? "" : zone.getId(), out);
    LogEntry.Plan plan = context.plan();
    Wire.writeName(plan == null ? null : plan.kind(), out);
    Wire.writeText(plan == null ? "" : plan.json(), out);
    Wire.writeList(
        context.views().entrySet(),
        out,
        entry -> {
          TableResolver.View view = entry.getValue();
          Wire.writeText(entry.getKey(), out);
          Wire.writeText(view.sql(), out);
          out.writeBoolean(view.spark());
          Wire.writeText(view.namespace(), out);
          Wire.writeList(view.columns(), out, column -> Wire.writeText(column, out));
        });
  }

  private static LogEntry.Context readContext(DataInput in) throws IOException {
    String catalog = Wire.readText(in);
    QueryEngine engine = Wire.readName(QueryEngine.class, in);
    String zone = Wire.readText(in);
    LogEntry.Plan.Kind kind = Wire.readName(LogEntry.Plan.Kind.class, in);
    String plan = Wire.readText(in);
    return new LogEntry.Context(
        catalog,
        engine,
        zone.isEmpty() ? null : ZoneId.of(zone),
        kind == null ? null : new LogEntry.Plan(kind, plan),
        ImmutableMap.copyOf(
            Wire.readList(
                in,
                () ->
                    Map.entry(
                        Wire.readText(in),
                        new TableResolver.View(
                            Wire.readText(in),
                            in.readBoolean(),
                            Wire.readText(in),
                            Wire.readList(in, () -> Wire.readText(in)))))));
  }
}
