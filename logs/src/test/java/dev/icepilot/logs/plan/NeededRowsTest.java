package dev.icepilot.logs.plan;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.icepilot.advisor.forecast.JoinedTables;
import dev.icepilot.advisor.forecast.ScanForecast;
import dev.icepilot.api.catalog.TableResolver;
import dev.icepilot.api.engine.EngineCapability;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.filter.Filter;
import dev.icepilot.api.sample.Sample;
import dev.icepilot.api.scan.QueryUsage;
import dev.icepilot.api.scan.Scan;
import dev.icepilot.api.schema.TableRef;
import dev.icepilot.api.schema.Value;
import dev.icepilot.logs.ScanExtractor;
import dev.icepilot.logs.TestingCatalog;
import dev.icepilot.logs.entry.LogEntry;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Deletes every row that a scan's filter or its joins' keys rule out, and asks a real engine
 * whether it can tell.
 */
class NeededRowsTest {
  private static final Schema SCHEMA = TestingCatalog.schema("a long, b long, s string");
  private static final int ROWS = 14;

  private final Random random = new Random();
  private final Map<String, List<Value[]>> tables = new HashMap<>();

  @ParameterizedTest
  @EnumSource(names = {"TRINO", "PRESTO", "SPARK", "SNOWFLAKE", "BIGQUERY"})
  void noRowThatAQueryNeedsIsExcluded(EngineProfile engine) throws SQLException {
    ScanExtractor extractor =
        new ScanExtractor(
            new TableNameRules("n", List.of(), List.of("*"), List.of()),
            name -> new TableResolver.Found(TableRef.of(name, "uuid"), SCHEMA));
    random.setSeed(Long.getLong("seed", 5) + engine.label().length());
    int rounds = Integer.getInteger("rounds", 400);
    int telling = 0;
    int joined = 0;
    try (Connection sqlite = DriverManager.getConnection("jdbc:sqlite::memory:");
        Statement sql = sqlite.createStatement()) {
      sql.execute("PRAGMA case_sensitive_like = ON");
      for (int round = 0; round < rounds; round++) {
        RandomSql generator = new RandomSql(random);
        String query = generator.query(2);
        fill(sql, generator.tables());
        Multiset<String> expected;
        try {
          expected = run(sql, query);
        } catch (SQLException e) {
          // SQLite cannot plan some right joins of subqueries.
          assertThat(e.getMessage()).contains("references tables to its right");
          continue;
        }
        ScanExtractor.Result result =
            extractor.extract(
                new LogEntry.Query(
                    "test",
                    0,
                    "q",
                    dividingAsSqlite(query, engine),
                    "",
                    QueryUsage.UNKNOWN,
                    new LogEntry.Context("", engine, null, null, Map.of())));
        assertThat(result.deadLetter()).as(query).isEmpty();

        int deleted = 0;
        for (String table : tables.keySet()) {
          Scan scan =
              result.scans().stream()
                  .filter(one -> one.table().name().equals("n." + table))
                  .findAny()
                  .orElse(null);
          deleted += deleteOthers(sql, table, scan == null ? Filter.never() : withKeys(scan));
          joined +=
              scan != null && !withKeys(scan).equals(scan.filter()) && !expected.isEmpty() ? 1 : 0;
        }

        assertThat(run(sql, query)).as(query).isEqualTo(expected);
        telling += deleted > 0 && !expected.isEmpty() ? 1 : 0;
      }
    }
    assertThat(telling).isGreaterThan(rounds / 3);
    if (engine.supports(EngineCapability.DYNAMIC_PARTITION_PRUNING)) {
      assertThat(joined).isGreaterThan(rounds / 15);
    }
  }

  /** SQLite divides integers as Trino does. */
  private static String dividingAsSqlite(String query, EngineProfile engine) {
    return engine == EngineProfile.TRINO || engine == EngineProfile.PRESTO
        ? query
        : query.replace("5 / 2", "floor(5 / 2)");
  }

  private Filter withKeys(Scan scan) {
    JoinedTables others =
        (table, ids) ->
            Optional.of(
                new JoinedTables.Whole(
                    SCHEMA,
                    Sample.of(
                        1,
                        1,
                        List.of(1, 2, 3),
                        tables.get(table.identifier().name()).stream()
                            .map(row -> new Sample.Row(0, 0, Arrays.copyOfRange(row, 1, 4)))
                            .toList())));
    return ScanForecast.of(
            List.of(scan),
            new ScanForecast.Subject(SCHEMA, Long.MAX_VALUE, others, ids -> null),
            EngineProfile.SPARK)
        .scans()
        .scans()
        .get(0)
        .filter();
  }

  private void fill(Statement sql, int count) throws SQLException {
    tables.clear();
    List<String> texts = Arrays.asList(null, "", "a", "ab", "b", "ba");
    for (int table = 0; table < count; table++) {
      List<Value[]> rows = new ArrayList<>();
      List<String> tuples = new ArrayList<>();
      for (int row = 0; row < ROWS; row++) {
        Integer a = random.nextInt(6) == 0 ? null : random.nextInt(5);
        Integer b = random.nextInt(6) == 0 ? null : random.nextInt(5);
        String s = texts.get(random.nextInt(texts.size()));
        rows.add(
            new Value[] {
              null,
              a == null ? null : Value.ofLong(a),
              b == null ? null : Value.ofLong(b),
              s == null ? null : Value.ofText(s)
            });
        tuples.add("(" + a + ", " + b + ", " + (s == null ? null : "'" + s + "'") + ")");
      }
      tables.put("t" + table, rows);
      sql.execute("DROP TABLE IF EXISTS t" + table);
      sql.execute("CREATE TABLE t" + table + " (a integer, b integer, s text)");
      sql.execute("INSERT INTO t" + table + " VALUES " + String.join(", ", tuples));
    }
  }

  private int deleteOthers(Statement sql, String table, Filter filter) throws SQLException {
    return sql.executeUpdate(
        "DELETE FROM "
            + table
            + " WHERE rowid IN ("
            + IntStream.range(0, ROWS)
                .filter(row -> !filter.passes(tables.get(table).get(row)))
                .mapToObj(row -> Integer.toString(row + 1))
                .collect(joining(", "))
            + ")");
  }

  private static Multiset<String> run(Statement sql, String query) throws SQLException {
    Multiset<String> rows = HashMultiset.create();
    try (ResultSet found = sql.executeQuery(query)) {
      while (found.next()) {
        rows.add(found.getObject(1) + "," + found.getObject(2) + "," + found.getObject(3));
      }
    }
    return rows;
  }
}
