package dev.icepilot.logs.format;

import com.google.common.collect.Iterables;
import dev.icepilot.api.ErrorMessages;
import dev.icepilot.api.InputException;
import dev.icepilot.api.TextDecoder;
import dev.icepilot.logs.entry.LogJsonParser;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.FilterReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.util.List;
import java.util.function.Consumer;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BoundedReader;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a log file into JSON events. Each row of a query history, and each statement of an SQL
 * script, becomes a plain event.
 */
public final class LogFileSplitter {
  /** A script is read whole, since its end decides how it is separated. */
  private static final int MAX_SCRIPT = 256 << 20;

  /** An event's JSON, and the file and line at which it starts. */
  public record Event(String origin, String json) {}

  private LogFileSplitter() {}

  /**
   * Reads to the end or to the first fault, which becomes an event that says what is wrong.
   *
   * @param maxCharacters past which the rest is refused
   */
  public static void read(
      String name, InputStream bytes, long maxCharacters, Consumer<Event> events) {
    try (StopAtFaultReader text = new StopAtFaultReader(TextDecoder.open(bytes), maxCharacters)) {
      try {
        split(name, new BufferedReader(text), event -> events.accept(checked(event)));
      } catch (InputException e) {
        events.accept(refusal(name, ErrorMessages.describe(e)));
      }
      if (text.fault != null) {
        throw text.fault;
      }
    } catch (IOException e) {
      String cause = e instanceof EOFException ? "it is cut short" : ErrorMessages.describe(e);
      events.accept(refusal(name, name + " could not be read to its end: " + cause));
    }
  }

  /** A Kafka record has no file name, so the content decides the format before the name does. */
  private static void split(String name, BufferedReader text, Consumer<Event> events)
      throws IOException {
    List<String> lines =
        TextDecoder.peek(name, text)
            .lines()
            .map(String::strip)
            .filter(line -> !line.isEmpty() && !JsonRecordSplitter.isComment(line))
            .limit(50)
            .toList();
    String first = lines.isEmpty() ? "" : lines.get(0);
    String unpackedName = name.replaceFirst("(?i)\\.(gz|gzip|zst|zstd)$", "");
    boolean array = first.matches("(?s)\\[\\s*([{\\]].*)?");
    boolean jsonLines =
        !array
            && 2 * lines.stream().filter(line -> line.matches("(?s)\\{.+")).count() > lines.size();
    try (SparkEventDecoder.Executions executions =
        new SparkEventDecoder.Executions(record -> HistoryRowDecoder.unbatch(record, events))) {
      if (!jsonLines && (array || first.startsWith("{"))) {
        JsonRecordSplitter.splitValues(name, text, executions);
      } else if (!jsonLines
          && (startsAsHistory(lines) || unpackedName.matches("(?i).*\\.[ct]sv"))) {
        QueryHistoryReader.split(name, text, events);
      } else if (jsonLines || unpackedName.matches("(?i).*\\.(nd)?jsonl?")) {
        JsonRecordSplitter.splitLines(name, text, executions);
      } else {
        splitScript(name, IOUtils.toString(new BoundedReader(text, MAX_SCRIPT + 1)), events);
      }
    }
  }

  /** Titles may stand above a query history's header, and SQL may not. */
  private static boolean startsAsHistory(List<String> lines) {
    for (String line : Iterables.limit(lines, 5)) {
      if (QueryHistoryReader.isHeader(line)) {
        return true;
      }
      if (line.contains("/*") || SqlScriptSplitter.looksLikeSql(line)) {
        return false;
      }
    }
    return false;
  }

  private static void splitScript(String name, String script, Consumer<Event> events) {
    if (script.length() > MAX_SCRIPT) {
      throw new InputException(
          "the script is longer than " + (MAX_SCRIPT >> 20) + " MiB; split it into files");
    }
    SqlScriptSession session = SqlScriptSession.NEW;
    for (SqlScriptSplitter.Statement statement :
        SqlScriptSplitter.split(script.replace("\r\n", "\n").replace('\r', '\n'))) {
      String origin = name + ":" + (1 + statement.linesBefore());
      events.accept(
          new Event(
              origin,
              session.describe(PlainEventDecoder.event(origin, statement.sql())).toString()));
      session = session.after(statement.sql());
    }
  }

  private static Event checked(Event event) {
    try {
      TextDecoder.check(event.origin, event.json);
      return event;
    } catch (InputException e) {
      return refusal(event.origin, ErrorMessages.describe(e));
    }
  }

  private static Event refusal(String origin, String reason) {
    return new Event(origin, PlainEventDecoder.refusal(reason, ""));
  }

  /** Ends where its source fails, so that the records before the fault are still used. */
  private static final class StopAtFaultReader extends FilterReader {
    /** A read that fails loses what it had decoded, so each is kept short. */
    private static final int STEP = 1024;

    private long left;
    private @Nullable IOException fault;

    StopAtFaultReader(Reader source, long maxCharacters) {
      super(source);
      left = maxCharacters;
    }

    @Override
    public int read(char[] buffer, int from, int length) {
      try {
        int read = fault == null ? in.read(buffer, from, Math.min(length, STEP)) : -1;
        left -= Math.max(0, read);
        if (left < 0) {
          throw new IOException(LogJsonParser.tooLong());
        }
        return read;
      } catch (IOException e) {
        fault = e;
        return -1;
      }
    }
  }
}
