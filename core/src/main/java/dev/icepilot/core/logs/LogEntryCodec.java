package dev.icepilot.core.logs;

import dev.icepilot.core.codec.Codec;
import dev.icepilot.core.codec.Wire;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

final class LogEntryCodec implements Codec<LogEntry> {
  @Override
  public int version() {
    return 2;
  }

  @Override
  public void write(LogEntry entry, DataOutput out) throws IOException {
    out.writeBoolean(entry instanceof LogEntry.Query);
    Wire.writeText(entry.origin(), out);
    out.writeLong(entry.time());
    if (entry instanceof LogEntry.Query query) {
      Wire.writeText(query.queryId(), out);
      Wire.writeText(query.sql(), out);
      Wire.writeText(query.namespace(), out);
      out.writeLong(query.durationMillis());
    } else if (entry instanceof LogEntry.Unreadable unreadable) {
      Wire.writeText(unreadable.reason(), out);
      Wire.writeText(unreadable.input(), out);
    }
  }

  @Override
  public LogEntry read(int version, DataInput in) throws IOException {
    return in.readBoolean()
        ? new LogEntry.Query(
            Wire.readText(in),
            in.readLong(),
            Wire.readText(in),
            Wire.readText(in),
            Wire.readText(in),
            version < 2 ? -1 : in.readLong())
        : new LogEntry.Unreadable(
            Wire.readText(in), in.readLong(), Wire.readText(in), Wire.readText(in));
  }
}
