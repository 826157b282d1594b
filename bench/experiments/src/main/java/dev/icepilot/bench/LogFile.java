package dev.icepilot.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.icepilot.core.logs.LogEntry;
import dev.icepilot.core.logs.LogEvents;
import dev.icepilot.core.logs.LogText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Reads a query log in any format. */
public final class LogFile {
  private LogFile() {}

  public static List<LogEntry> read(Path file) throws IOException {
    List<LogEntry> entries = new ArrayList<>();
    LogText.read(
        file.getFileName().toString(),
        Files.newInputStream(file),
        Long.MAX_VALUE,
        event ->
            entries.add(
                LogEvents.decode(event.json().getBytes(UTF_8), event.origin(), Long.MAX_VALUE, 0)));
    return entries;
  }
}
