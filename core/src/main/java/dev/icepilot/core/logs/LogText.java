package dev.icepilot.core.logs;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.base.Joiner;
import com.google.common.collect.Iterators;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;

/**
 * Cuts the text of a log file into plain events. A file whose first record opens with a brace holds
 * JSON events; any other holds SQL statements, each of which becomes an event.
 */
public final class LogText {
  /** An event's JSON, and the file and line at which it starts. */
  public record Event(String origin, String json) {}

  private LogText() {}

  /** JSON is read as a stream. SQL is read whole, since its end decides how it is separated. */
  public static void split(String name, Iterator<String> lines, Consumer<Event> events) {
    int line = 0;
    String first = "";
    for (; first.isBlank() && lines.hasNext(); line++) {
      first = lines.next();
    }
    Iterator<String> rest = Iterators.concat(List.of(first).iterator(), lines);
    if (first.strip().matches("\\[(\\s*\\{.*)?")) {
      splitArray(name, line, Joiner.on('\n').join(rest), events);
      return;
    }
    if (name.matches("(?i).*\\.(nd)?jsonl?") || first.strip().startsWith("{")) {
      splitJson(name, line, rest, events);
      return;
    }
    for (SqlScript.Statement statement : SqlScript.split(Joiner.on('\n').join(rest))) {
      String origin = name + ":" + (line + statement.linesBefore());
      events.accept(new Event(origin, PlainEvents.encode(origin, statement.sql())));
    }
  }

  /**
   * A record ends with the line that closes its brace. A brace at the very start of a line always
   * opens a new one, so that a record that was cut short does not swallow its neighbours.
   */
  public static void splitJson(String name, Iterator<String> lines, Consumer<Event> events) {
    splitJson(name, 1, lines, events);
  }

  private static void splitJson(
      String name, int firstLine, Iterator<String> lines, Consumer<Event> events) {
    StringBuilder record = new StringBuilder();
    int start = firstLine;
    int depth = 0;
    for (int number = firstLine; lines.hasNext(); number++) {
      String line = lines.next();
      if (depth <= 0 || line.startsWith("{")) {
        emit(name, start, record, events);
        start = number;
        depth = 0;
      }
      record.append(line).append('\n');
      depth += openedBraces(line);
    }
    emit(name, start, record, events);
  }

  /** Where an array stops being JSON, all that follows is one bad record. */
  private static void splitArray(String name, int firstLine, String text, Consumer<Event> events) {
    int done = 0;
    int line = firstLine;
    try (JsonParser parser = PlainEvents.JSON.createParser(text.toCharArray())) {
      parser.nextToken();
      for (int number = 1; parser.nextToken() != JsonToken.END_ARRAY; number++) {
        line = firstLine + parser.currentTokenLocation().getLineNr() - 1;
        int start = (int) parser.currentTokenLocation().getCharOffset();
        parser.skipChildren().finishToken();
        done = (int) parser.currentLocation().getCharOffset();
        events.accept(new Event(name + ":" + line + "#" + number, text.substring(start, done)));
      }
      done = (int) parser.currentLocation().getCharOffset();
    } catch (IOException e) {
      // The rest goes on below, and decoding it gives the reason.
    }
    emit(name, line, new StringBuilder(text.substring(done)), events);
  }

  private static void emit(String name, int line, StringBuilder record, Consumer<Event> events) {
    String json = record.toString().strip();
    if (!json.isEmpty()) {
      events.accept(new Event(name + ":" + line, json));
    }
    record.setLength(0);
  }

  private static int openedBraces(String line) {
    int depth = 0;
    boolean quoted = false;
    for (int i = 0; i < line.length(); i++) {
      switch (line.charAt(i)) {
        case '\\' -> i++;
        case '"' -> quoted = !quoted;
        case '{' -> depth += quoted ? 0 : 1;
        case '}' -> depth -= quoted ? 0 : 1;
        default -> {}
      }
    }
    return depth;
  }
}
