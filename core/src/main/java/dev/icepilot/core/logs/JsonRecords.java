package dev.icepilot.core.logs;

import java.io.IOException;
import java.io.Reader;
import java.util.function.Consumer;

/**
 * Cuts a stream of JSON objects into records, whether they are one to a line, pretty-printed or in
 * an array. It does not parse them, so that a broken one costs only itself.
 */
public final class JsonRecords {
  private final String name;
  private final Consumer<LogText.Event> records;
  private final StringBuilder record = new StringBuilder();

  private int line = 1;
  private long column;
  private boolean lineIsBlank = true;
  private char previous;
  private int startLine;
  private long startColumn;

  /** How many elements of the array have been seen; negative outside one. */
  private int element = -1;

  private int depth;
  private boolean quoted;
  private boolean escaped;

  private JsonRecords(String name, Consumer<LogText.Event> records) {
    this.name = name;
    this.records = records;
  }

  public static void split(String name, Reader text, Consumer<LogText.Event> records)
      throws IOException {
    JsonRecords splitter = new JsonRecords(name, records);
    char[] buffer = new char[8192];
    for (int read = 0; read >= 0; read = text.read(buffer)) {
      for (int i = 0; i < read; i++) {
        splitter.accept(buffer[i]);
      }
    }
    splitter.emit();
  }

  private void accept(char c) {
    if (c == '\n' || c == '\r') {
      endLine(c);
    } else if (!record.isEmpty() || !(Character.isWhitespace(c) || c == '\ufeff')) {
      // A brace that starts a line, no further in than the record's own, shows that it was cut
      // short.
      if (c == '{' && lineIsBlank && column <= startColumn && (column == 0 || element >= 0)) {
        emit();
      }
      if (!record.isEmpty() || !isPunctuation(c)) {
        append(c);
      }
    }
    previous = c;
    lineIsBlank = c == '\n' || c == '\r' || (lineIsBlank && Character.isWhitespace(c));
    column = c == '\n' || c == '\r' ? 0 : column + 1;
  }

  private void endLine(char c) {
    if (depth <= 0 || (quoted && startLine == line)) {
      emit();
    } else if (record.length() <= LogJson.MAX_RECORD) {
      record.append(c);
    }
    quoted = false;
    escaped = false;
    line += c == '\n' && previous == '\r' ? 0 : 1;
  }

  /** Whether it is the array's own, between records. */
  private boolean isPunctuation(char c) {
    element = c == '[' ? Math.max(element, 0) : element;
    return c == '[' || c == ',' || (c == ']' && element >= 0);
  }

  private void append(char c) {
    if (record.isEmpty()) {
      startLine = line;
      startColumn = column;
    }
    if (record.length() <= LogJson.MAX_RECORD) {
      record.append(c);
    }
    if (escaped || (quoted && c == '\\')) {
      escaped = !escaped;
    } else if (c == '"') {
      quoted = !quoted;
    } else if (!quoted && record.charAt(0) == '{' && (c == '{' || c == '}')) {
      depth += c == '{' ? 1 : -1;
      if (depth == 0) {
        emit();
      }
    }
  }

  private void emit() {
    boolean comment = !record.isEmpty() && "#/-".indexOf(record.charAt(0)) >= 0;
    if (!record.isEmpty() && !comment) {
      records.accept(
          new LogText.Event(
              name + ":" + startLine + (element < 0 ? "" : "#" + ++element),
              record.length() > LogJson.MAX_RECORD
                  ? PlainEvents.refusal(LogJson.tooLong(), record)
                  : record.toString().strip()));
    }
    record.setLength(0);
    depth = 0;
    quoted = false;
  }
}
