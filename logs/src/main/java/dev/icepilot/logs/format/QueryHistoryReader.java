package dev.icepilot.logs.format;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import dev.icepilot.api.ErrorMessages;
import dev.icepilot.api.InputException;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.function.Consumer;

/** Turns each row of a query history in CSV into a plain event. */
final class QueryHistoryReader {
  /** Rows wait in memory until one shows how dates are written, and so their number is limited. */
  private static final int MAX_WAITING_ROWS = 100_000;

  private QueryHistoryReader() {}

  /**
   * Whether a line names the SQL column and one more that is known. The start of a script does not.
   */
  static boolean isHeader(String line) {
    Map<HistoryColumn, Integer> known =
        HistoryColumn.in(Splitter.on(CsvReader.separatorOf(line)).splitToList(line));
    return !line.matches("(?is)(/\\*|\\(|(select|with|insert|merge|create|update|explain)\\s).*")
        && known.containsKey(HistoryColumn.SQL)
        && known.size() > 1;
  }

  static void split(String name, BufferedReader text, Consumer<LogFileSplitter.Event> events)
      throws IOException {
    CsvReader rows = new CsvReader(name, text, QueryHistoryReader::isHeader);
    HistoryRowConverter history = new HistoryRowConverter(rows.header().cells());
    if (!HistoryColumn.in(rows.header().cells()).containsKey(HistoryColumn.SQL)) {
      throw new InputException(
          rows.header().origin()
              + " names no column of SQL: "
              + Ascii.truncate(rows.header().cells().toString(), 80, "...")
              + "; start the file with its header, and call that column query, query_text or sql");
    }
    Deque<CsvReader.Row> waiting = new ArrayDeque<>();
    try {
      while (rows.hasNext()) {
        waiting.add(requireNonNull(rows.next()));
        history.learnDateFormat(waiting.getLast());
        while (!waiting.isEmpty()
            && (waiting.size() > MAX_WAITING_ROWS || !history.isAmbiguous(waiting.getFirst()))) {
          events.accept(eventOrRefusal(history, rows, waiting.remove()));
        }
      }
    } finally {
      waiting.forEach(row -> events.accept(eventOrRefusal(history, rows, row)));
    }
  }

  private static LogFileSplitter.Event eventOrRefusal(
      HistoryRowConverter history, CsvReader rows, CsvReader.Row row) {
    try {
      rows.checkWidth(row);
      return new LogFileSplitter.Event(row.origin(), history.event(row).toString());
    } catch (InputException e) {
      String line = String.join(String.valueOf(rows.separator()), row.cells());
      return new LogFileSplitter.Event(
          row.origin(), PlainEventDecoder.refusal(ErrorMessages.describe(e), line));
    }
  }
}
