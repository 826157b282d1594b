package dev.icepilot.logs.filter;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.filter.Condition;
import dev.icepilot.api.filter.Filter;
import dev.icepilot.api.filter.FilterFormatter;
import dev.icepilot.logs.ScanExtractor;
import dev.icepilot.logs.TestingCatalog;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Evaluator;
import org.apache.iceberg.expressions.Expression;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FilterTranslatorTest {
  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '~',
      textBlock =
          """
      i = 1                                   => i = 1
      5 < l                                   => l > 5
      l = -9223372036854775808                => l = -9223372036854775808
      i BETWEEN 1 AND 3                       => i >= 1 AND i <= 3
      i NOT BETWEEN 1 AND 3                   => i < 1 OR i > 3
      i IN (3, 1, 3)                          => i IN (1, 3)
      i NOT IN (2, 1)                         => i NOT IN (1, 2)
      i IN (1, NULL)                          => i = 1
      i NOT IN (1, NULL)                      => false
      i IN (1, l)                             => true
      i NOT IN (1, l)                         => i <> 1
      i = NULL                                => false
      NOT (i IS NULL)                         => i IS NOT NULL
      NOT (i < 1 OR s = 'a')                  => i >= 1 AND s <> 'a'
      i = 1 AND (l = 2 OR s = 'x')            => i = 1 AND (l = 2 OR s = 'x')
      i = 1 AND lower(s) = 'a'                => i = 1
      i = 1 OR lower(s) = 'a'                 => true
      NOT (i = 1 AND lower(s) = 'a')          => true
      NOT (i = 1 OR lower(s) = 'a')           => i <> 1
      NOT NOT (i + 1 = 2)                     => true
      i < l                                   => true
      i IS DISTINCT FROM 1                    => i <> 1 OR i IS NULL
      i < 2.5                                 => i <= 2
      i >= -2.5                               => i > -3
      i = 2.5                                 => false
      i <> 2.5                                => i IS NOT NULL
      i < 9999999999                          => i IS NOT NULL
      i > 9999999999                          => false
      i = '7'                                 => i = 7
      i = 'seven'                             => true
      price = 1                               => price = 1.00
      price > 1.005                           => price > 1.00
      price <= DECIMAL '1000'                 => price IS NOT NULL
      d > 1e3                                 => d > 1000.0
      d = 0                                   => d IN (-0.0, 0.0)
      f < 0.1                                 => f <= 0.1
      f < 0.5                                 => f < 0.5
      s = 'it''s'                             => s = 'it''s'
      s = 1                                   => true
      s = 'caf\uFFFD'                         => true
      s LIKE 'ab%'                            => s LIKE 'ab%'
      s NOT LIKE 'ab%%'                       => s NOT LIKE 'ab%'
      s LIKE 'ab'                             => s = 'ab'
      s LIKE '%'                              => s IS NOT NULL
      s LIKE '%ab'                            => true
      s NOT LIKE 'a%b'                        => true
      s LIKE 'a_%'                            => true
      s LIKE 'a!_%' ESCAPE '!'                => true
      s LIKE 'a\\_%'                          => true
      shipped = DATE '2024-02-29'             => shipped = DATE '2024-02-29'
      shipped < '2024-2-9'                    => shipped < DATE '2024-02-09'
      shipped = DATE '2023-02-29'             => true
      shipped < TIMESTAMP '2024-01-02 03:00'  => true
      t >= TIME '09:30'                       => t >= TIME '09:30:00'
      ts < DATE '2024-01-02'                  => ts < TIMESTAMP '2024-01-02 00:00:00'
      ts < TIMESTAMP '2024-01-02 00:00:00.0000005' => ts <= TIMESTAMP '2024-01-02 00:00:00'
      tz = TIMESTAMP '2024-07-01 12:00 Europe/Berlin' => tz = TIMESTAMP '2024-07-01 10:00:00 UTC'
      tz > '2024-07-01T12:00:00+01:00'        => tz > TIMESTAMP '2024-07-01 11:00:00 UTC'
      u = UUID 'f79c3e09-677c-4bbd-a479-3f349cb785e7' => u = UUID 'f79c3e09-677c-4bbd-a479-3f349cb785e7'
      b                                       => b = true
      NOT b                                   => b = false
      bin >= X'00ff'                          => bin >= X'00ff'
      fix = X'0102'                           => fix = X'0102'
      fix = X'01'                             => true
      place.city = 'Oslo'                     => place.city = 'Oslo'
      FACTS.I = 1 AND shop.facts.l = 2        => i = 1 AND l = 2
      "odd name" = 1                          => "Odd Name" = 1
      tags IS NULL                            => true
      missing = 1                             => true
          i = 1 + 2 * 3                           => i = 7
          i = 7 / 2                               => true
          l < 2147483647 + 1                      => true
          d > 0.06e0 - 0.01e0                     => d > 0.049999999999999996
          d > 0.06 - 0.01                         => d > 0.05
          i = CAST('7' AS integer)                => i = 7
          i = CAST(2.5 AS integer)                => true
          price > CAST(1.25 AS decimal(3, 1))     => price > 1.30
          l == 10L AND `odd name` != 2            => l = 10 AND "Odd Name" <> 2
          `s` = "a" || 'b'                        => s = 'ab'
          s = CAST('abc' AS varchar(2))           => true
          s LIKE 'a%b'                            => s LIKE 'a%'
          s ILIKE 'a%' AND starts_with(s, 'b_')   => s LIKE 'b\\_%' ESCAPE '\\'
          NOT (b IS TRUE)                         => b <> true OR b IS NULL
          CAST(i AS bigint) IN (1, 2)             => i IN (1, 2)
          CAST(i AS varchar) = '1'                => true
          shipped > current_date - INTERVAL '1' MONTH => shipped > DATE '2026-02-28'
          shipped > date_sub(current_date(), 7)   => shipped > DATE '2026-03-24'
          shipped > date_add('day', -7, current_date) => shipped > DATE '2026-03-24'
          ts > dateadd(day, -7, '2024-01-08'::date) => ts > TIMESTAMP '2024-01-01 00:00:00'
          shipped < CAST('2024-01-01' AS date) + INTERVAL 14 days => shipped < DATE '2024-01-15'
          ts >= date_trunc('month', current_date) => ts >= TIMESTAMP '2026-03-01 00:00:00'
          shipped >= date_trunc('month', current_date) => true
          s = date_format(current_date - 1, 'yyyyMMdd') => s = '20260330'
          ts > now() - INTERVAL 1 DAY 2 HOURS     => ts > TIMESTAMP '2026-03-30 21:30:00'
          ts > now() - INTERVAL '90 minutes'      => ts > TIMESTAMP '2026-03-31 22:00:00'
          ts > now() - INTERVAL '1 2' DAY TO HOUR => ts > TIMESTAMP '2026-03-30 21:30:00'
          CAST(ts AS date) > DATE '2024-01-01'    => ts >= TIMESTAMP '2024-01-02 00:00:00'
          year(shipped) = 2024                    => true
          ts >= date_parse('2026-01-05', '%Y-%m-%d') => ts >= TIMESTAMP '2026-01-05 00:00:00'
          ts >= to_timestamp('05/01/2026 10:30', 'dd/MM/yyyy HH:mm') => ts >= TIMESTAMP '2026-01-05 10:30:00'
          shipped >= to_date('20260105', 'yyyyMMdd') => shipped >= DATE '2026-01-05'
          shipped >= to_date('20260230', 'yyyyMMdd') => true
          shipped >= trunc(current_date, 'quarter') => shipped >= DATE '2026-01-01'
          tz >= now() AT TIME ZONE 'Asia/Tokyo' - INTERVAL '1' DAY => tz >= TIMESTAMP '2026-03-30 23:30:00 UTC'
          shipped = date(TIMESTAMP '2026-01-05 01:00 +09:00') => true
          shipped = date(TIMESTAMP '2026-01-05 12:00 +09:00') => shipped = DATE '2026-01-05'
          ts >= CAST(TIMESTAMP '2026-01-05 10:00 -08:00' AS timestamp) => true
          ts >= '2026-01-05 10:00:00-08:00'       => true
          ts >= from_unixtime(1767610800)         => ts >= TIMESTAMP '2026-01-05 11:00:00'
          shipped >= from_unixtime(1767610800)    => true
          shipped >= '2026-01-05 10:00' - INTERVAL 1 DAY => true
          CAST(shipped AS timestamp) < '2026-01-05 10:00:00' => true
          i NOT IN ('01', '2')                    => true
          l = 1 AND i & 4 = 4 AND i = '1' | '2' AND left(s, 2) = right(s, 1) => l = 1
      """)
  void translates(String condition, String expected) {
    assertThat(FilterFormatter.of(filterOf(condition), TestingCatalog.FACTS)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '~',
      textBlock =
          """
          TRINO => year(shipped) = 2024                      => shipped >= DATE '2024-01-01' AND shipped < DATE '2025-01-01'
          TRINO => date_trunc('month', shipped) > DATE '2024-01-15' => shipped >= DATE '2024-02-01'
          TRINO => s LIKE 'a_c%d'                            => s LIKE 'a%'
          SPARK => s LIKE 'a_c%d'                            => true
          SPARK => shipped = current_date                    => shipped = DATE '2026-04-01'
          SPARK => tz > TIMESTAMP '2024-01-01 09:00'         => tz > TIMESTAMP '2024-01-01 00:00:00 UTC'
          SPARK => ts > TIMESTAMP '2024-01-01 09:00'         => true
          TRINO => s LIKE 'a!_%' ESCAPE '!'                  => s LIKE 'a\\_%' ESCAPE '\\'
          SPARK => ts > TIMESTAMP_NTZ '2024-01-01 09:00'     => ts > TIMESTAMP '2024-01-01 09:00:00'
          SPARK4 => ts > now()                               => ts > TIMESTAMP '2026-04-01 08:30:00'
          SPARK => date(tz) >= DATE '2024-01-02'             => tz >= TIMESTAMP '2024-01-01 15:00:00 UTC'
          TRINO => date(tz) >= DATE '2024-01-02'             => tz >= TIMESTAMP '2024-01-02 00:00:00 UTC'
          TRINO => CAST(shipped AS timestamp) < '2026-01-05 10:00:00' => shipped <= DATE '2026-01-05'
          SPARK => shipped < TIMESTAMP '2026-01-05 10:00:00' => true
          TRINO => shipped < TIMESTAMP '2026-01-05 10:00:00' => shipped <= DATE '2026-01-05'
          SPARK => CAST(l AS double) = 17.0E0                => true
          SPARK => CAST(i AS double) = 17.0E0                => i = 17
          TRINO => CAST(l AS double) = 17.0E0                => l = 17
          SPARK => s = "x"                                   => s = 'x'
          TRINO => "s" = 'x'                                 => s = 'x'
          SPARK => s = 'it''s'                               => true
          TRINO => s = 'it''s'                               => s = 'it''s'
          TRINO => shipped = CAST(TIMESTAMP '2026-01-05 20:00 -08:00' AS date) => shipped = DATE '2026-01-05'
          SPARK => shipped = CAST(TIMESTAMP '2026-01-05 20:00 -08:00' AS date) => shipped = DATE '2026-01-06'
          SPARK => shipped = to_date('2026-01-05 20:00-08:00') => shipped = DATE '2026-01-05'
          TRINO => i = year(TIMESTAMP '2025-12-31 20:00 UTC') => i = 2025
          TRINO => shipped = date(now() AT TIME ZONE 'UTC')  => shipped = DATE '2026-03-31'
          TRINO => ts >= CAST(TIMESTAMP '2026-01-05 10:00 -08:00' AS timestamp) => ts >= TIMESTAMP '2026-01-05 10:00:00'
          SPARK => tz >= date_trunc('day', TIMESTAMP '2026-01-05 10:00-08:00') => tz >= TIMESTAMP '2026-01-05 15:00:00 UTC'
          TRINO => tz >= date_trunc('day', TIMESTAMP '2026-01-05 10:00-08:00') => tz >= TIMESTAMP '2026-01-05 08:00:00 UTC'
          TRINO => ts <= CAST(TIMESTAMP '2026-01-05 10:00:00.600' AS timestamp(0)) => ts <= TIMESTAMP '2026-01-05 10:00:01'
          TRINO => ts <= CAST('2026-01-05 10:00:00.9996' AS timestamp) => ts <= TIMESTAMP '2026-01-05 10:00:01'
          SPARK => shipped >= from_unixtime(1767610800)      => shipped >= DATE '2026-01-05'
          TRINO => shipped >= from_unixtime(1767610800)      => shipped > DATE '2026-01-05'
          """)
  void followsTheEngineAndASessionInTokyo(EngineProfile engine, String condition, String expected) {
    assertThat(
            TestingCatalog.describe(
                TestingCatalog.extract(
                    "SELECT 1 FROM facts WHERE " + condition, engine, "Asia/Tokyo")))
        .isEqualTo("facts: " + expected);
  }

  @Test
  void keepsTheRestOfAFilterWithAHugeListOrLiteral() {
    String list = IntStream.range(0, 5000).mapToObj(Integer::toString).collect(joining(","));

    assertThat(filterOf("l IN (" + list + ") AND i = 1 AND s = '" + "x".repeat(300) + "'"))
        .isEqualTo(filterOf("i = 1"));
  }

  @Test
  void neverExcludesARowThatASqlEngineReturns() throws SQLException {
    Random random = new Random(7);
    Schema schema = TestingCatalog.FACTS.select("i", "l", "s");
    int narrowed = 0;
    try (Connection sqlite = DriverManager.getConnection("jdbc:sqlite::memory:");
        Statement sql = sqlite.createStatement()) {
      sql.execute("PRAGMA case_sensitive_like = ON");
      String numbers = "(SELECT column1 AS %s FROM (VALUES (NULL), (-1), (0), (1), (2), (3)))";
      sql.execute(
          "CREATE TABLE facts AS SELECT * FROM "
              + numbers.formatted("i")
              + ", "
              + numbers.formatted("l")
              + ", (SELECT column1 AS s FROM (VALUES (NULL), (''), ('a'), ('ab'), ('b'), ('ba')))");
      for (int round = 0; round < 400; round++) {
        String condition = randomCondition(random, 3);
        Filter filter = filterOf(condition);
        narrowed += filter.equals(Filter.always()) ? 0 : 1;
        try (ResultSet rows = sql.executeQuery("SELECT i, l, s FROM facts WHERE " + condition)) {
          while (rows.next()) {
            Record row = GenericRecord.create(schema);
            row.setField("i", rows.getObject(1));
            row.setField("l", rows.getObject(2) == null ? null : rows.getLong(2));
            row.setField("s", rows.getString(3));
            assertThat(passes(filter, row, schema)).as("%s on %s", condition, row).isTrue();
          }
        }
      }
    }
    assertThat(narrowed).isGreaterThan(200);
  }

  private static boolean passes(Filter filter, Record row, Schema schema) {
    if (filter instanceof Filter.And and) {
      return and.parts().stream().allMatch(part -> passes(part, row, schema));
    }
    if (filter instanceof Filter.Or or) {
      return or.parts().stream().anyMatch(part -> passes(part, row, schema));
    }
    Condition condition = (Condition) filter;
    return row.getField(schema.findColumnName(condition.fieldId())) == null
        ? condition.operation() == Expression.Operation.IS_NULL
        : new Evaluator(schema.asStruct(), condition.toExpression(schema)).eval(row);
  }

  private static String randomCondition(Random random, int depth) {
    Function<String, String> any =
        choices -> choices.split("\\|")[random.nextInt(choices.split("\\|").length)];
    Supplier<String> number = () -> any.apply("-1|0|1|2|3|1.5|-0.5|NULL|9999999999|l");
    String column = any.apply("i|l");
    String not = any.apply(" | NOT ");
    return switch (random.nextInt(depth == 0 ? 6 : 12)) {
      case 0 -> column + any.apply("=|<>|<|<=|>|>=") + " " + number.get();
      case 1 -> column + not + "BETWEEN " + number.get() + " AND " + number.get();
      case 2 -> column + not + "IN (" + number.get() + ", " + number.get() + ")";
      case 3 -> any.apply("i|s") + " IS" + not + "NULL";
      case 4 -> "s" + not + "LIKE '" + any.apply("a%|a|%|%a|_%|b%|a%b") + "'";
      case 5 -> any.apply("abs(i) = 1|s >= 'ab'|1 < i");
      case 6, 7 -> "NOT (" + randomCondition(random, depth - 1) + ")";
      default ->
          "("
              + randomCondition(random, depth - 1)
              + any.apply(" AND | OR ")
              + randomCondition(random, depth - 1)
              + ")";
    };
  }

  private static Filter filterOf(String condition) {
    ScanExtractor.Result result = TestingCatalog.extract("SELECT 1 FROM facts WHERE " + condition);
    assertThat(result.deadLetter()).isEmpty();
    return result.scans().get(0).filter();
  }
}
