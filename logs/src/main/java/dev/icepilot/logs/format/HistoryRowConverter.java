package dev.icepilot.logs.format;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Streams;
import com.google.common.primitives.Doubles;
import dev.icepilot.api.InputException;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.schema.TimestampParser;
import dev.icepilot.logs.entry.LogJsonParser;
import dev.icepilot.logs.syntax.ParameterInliner;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the rows of a query history into plain events. */
final class HistoryRowConverter {
  private static final Pattern EPOCH = Pattern.compile("\\d{9,10}(\\.\\d+)?|\\d{12,13}(\\.0+)?");

  /** In 1.234 the dot may group thousands, so three decimals are refused. */
  private static final Pattern MILLISECONDS =
      Pattern.compile("-?\\d+(\\.(?!\\d{3}$)\\d+)?([eE]\\+?\\d{1,2})?");

  /** Counts are whole, so three digits after any mark are a group of thousands. */
  private static final Pattern GROUPED = Pattern.compile("\\d{1,3}([.,'\\h]\\d{3})+");

  private static final Map<HistoryColumn, EngineProfile> ENGINES =
      ImmutableMap.of(
          HistoryColumn.OF_TRINO, EngineProfile.TRINO,
          HistoryColumn.OF_ATHENA, EngineProfile.ATHENA,
          HistoryColumn.OF_DATABRICKS, EngineProfile.DATABRICKS,
          HistoryColumn.OF_SNOWFLAKE, EngineProfile.SNOWFLAKE,
          HistoryColumn.OF_BIGQUERY, EngineProfile.BIGQUERY);

  private final Map<HistoryColumn, Integer> places;
  private final int width;

  /** Empty if the header does not show it. */
  private final String engine;

  /** The ways of writing dates that fit every row so far. */
  private final List<DateTimeFormatter> dateFormats = new ArrayList<>(TimestampParser.WITH_SLASHES);

  HistoryRowConverter(List<String> header) {
    places = HistoryColumn.in(header);
    width = header.size();
    engine =
        ENGINES.entrySet().stream()
            .filter(sign -> places.containsKey(sign.getKey()))
            .map(sign -> sign.getValue().label())
            .findFirst()
            .orElse("");
  }

  /** A row with too many cells may have anything in the place of its times. */
  void learnDateFormat(CsvReader.Row row) {
    for (String time : List.of(cell(row, HistoryColumn.TIME), cell(row, HistoryColumn.END))) {
      if (time.contains("/") && row.cells().size() <= width && !readings(time).isEmpty()) {
        dateFormats.removeIf(format -> TimestampParser.read(time, format).isEmpty());
      }
    }
  }

  boolean isAmbiguous(CsvReader.Row row) {
    return Stream.of(cell(row, HistoryColumn.TIME), cell(row, HistoryColumn.END))
        .anyMatch(time -> time.contains("/") && readings(time).size() > 1);
  }

  /** What a time can mean: nothing, one instant, or several if its day could be the month. */
  private List<Instant> readings(String time) {
    return dateFormats.stream()
        .flatMap(format -> TimestampParser.read(time, format).stream())
        .map(written -> written.zoned().toInstant())
        .distinct()
        .toList();
  }

  /** Throws an {@link InputException} for a row that cannot be read. */
  ObjectNode event(CsvReader.Row row) {
    String sql = cell(row, HistoryColumn.SQL).replace("\r\n", "\n").replace('\r', '\n');
    if (sql.isEmpty()) {
      throw new InputException("the row has no SQL");
    }
    sql = ParameterInliner.filled(sql, parameters(cell(row, HistoryColumn.PARAMETERS)));
    SqlScriptSession session = SqlScriptSession.NEW;
    List<SqlScriptSplitter.Statement> statements =
        SqlScriptSession.isSetting(sql) ? SqlScriptSplitter.split(sql) : List.of();
    int settings =
        (int)
            statements.stream()
                .takeWhile(statement -> SqlScriptSession.isSetting(statement.sql()))
                .count();
    if (statements.size() == settings + 1) {
      for (SqlScriptSplitter.Statement setting : statements.subList(0, settings)) {
        session = session.after(setting.sql());
      }
      sql = statements.get(settings).sql();
    }
    ObjectNode event =
        PlainEventDecoder.event(
                cell(row, HistoryColumn.ID).isEmpty() ? row.origin() : cell(row, HistoryColumn.ID),
                sql)
            .put("status", status(row))
            .put("namespace", cell(row, HistoryColumn.NAMESPACE))
            .put("catalog", cell(row, HistoryColumn.CATALOG))
            .put(
                "engine",
                cell(row, HistoryColumn.ENGINE).isEmpty()
                    ? engine
                    : cell(row, HistoryColumn.ENGINE));
    if (places.containsKey(HistoryColumn.OF_BIGQUERY)) {
      event.put("time_zone", "UTC");
    }

    String start = cell(row, HistoryColumn.TIME);
    String end = cell(row, HistoryColumn.END);
    String millis = cell(row, HistoryColumn.MILLIS);
    if (!start.isEmpty()) {
      event.put("time", time(start).toString());
    }
    if (MILLISECONDS.matcher(millis).matches()) {
      event.put("duration_ms", (long) Double.parseDouble(millis));
    } else if (CharMatcher.inRange('0', '9').matchesAnyOf(millis)) {
      throw new InputException(
          "the duration \""
              + millis
              + "\" cannot be read; save it as whole milliseconds, as in 1234");
    } else if (!start.isEmpty() && !end.isEmpty()) {
      event.put("duration_ms", Duration.between(time(start), time(end)).toMillis());
    }
    event.put("scanned_bytes", count(cell(row, HistoryColumn.BYTES)));
    event.put("task_ms", count(cell(row, HistoryColumn.TASK_MILLIS)));
    return session.describe(event);
  }

  /** BigQuery calls a job that has failed done. */
  private String status(CsvReader.Row row) {
    if (!cell(row, HistoryColumn.ERROR).isEmpty()) {
      return "failed";
    }
    return Boolean.parseBoolean(cell(row, HistoryColumn.CACHED))
        ? PlainEventDecoder.CACHED
        : cell(row, HistoryColumn.STATUS);
  }

  private static @Nullable Double count(String cell) {
    return Doubles.tryParse(
        GROUPED.matcher(cell).matches()
            ? CharMatcher.inRange('0', '9').retainFrom(cell)
            : cell.replace(',', '.'));
  }

  /** Reads a time, in UTC unless it has a zone, or seconds or milliseconds since 1970. */
  private Instant time(String text) {
    if (EPOCH.matcher(text).matches()) {
      double number = Double.parseDouble(text);
      return Instant.ofEpochMilli(Math.round(number < 1e11 ? 1000 * number : number));
    }
    List<Instant> readings = readings(text);
    if (readings.size() != 1) {
      String fault =
          readings.isEmpty()
              ? "the time \"%s\" cannot be read"
              : "no row shows whether \"%s\" starts with the day, the month or the year";
      throw new InputException(fault.formatted(text) + "; save times as 2026-01-05 10:00:00");
    }
    return readings.get(0);
  }

  /** Athena's values are SQL literals, in a JSON array. */
  private static List<String> parameters(String cell) {
    return cell.startsWith("[\"")
        ? Streams.stream(LogJsonParser.tree(cell)).map(value -> "(" + value.asText() + ")").toList()
        : List.of();
  }

  private String cell(CsvReader.Row row, HistoryColumn column) {
    String cell = row.cell(places.getOrDefault(column, -1)).strip();
    return cell.equalsIgnoreCase("null") || cell.equals("\\N") ? "" : cell;
  }
}
