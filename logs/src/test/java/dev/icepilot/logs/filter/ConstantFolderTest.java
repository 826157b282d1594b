package dev.icepilot.logs.filter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.logs.TestingCatalog;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The queries run at 23:30 UTC on Tuesday, 31 March 2026, in a session in UTC. */
class ConstantFolderTest {
  @ParameterizedTest
  @CsvSource(
      delimiterString = "==>",
      quoteCharacter = '§',
      textBlock =
          """
          TRINO ==> l = 7 / 2 ==> l = 3
          SPARK ==> d = 7 / 2 ==> d = 3.5
          SNOWFLAKE ==> price = 7 / 2 ==> price = 3.50
          TRINO ==> l = CAST(2.5 AS integer) ==> l = 3
          SPARK ==> l = CAST(2.5 AS integer) ==> l = 2
          SPARK ==> l = 2000000000 * 1000 ==> true
          SPARK ==> l = 2000000000L * 1000 ==> l = 2000000000000
          SPARK ==> l = unix_timestamp('2026-01-01', 'yyyy-MM-dd') * 1000 ==> l = 1767225600000
          TRINO ==> l >= to_unixtime(TIMESTAMP '2026-01-01 00:00') * 1000 ==> l >= 1767225600000
          TRINO ==> i = day_of_week(current_date) ==> i = 2
          SPARK ==> i = dayofweek(current_date) ==> i = 3
          SNOWFLAKE ==> i = dayofweek(current_date()) ==> i = 2
          BIGQUERY ==> i = EXTRACT(DAYOFWEEK FROM CURRENT_DATE()) ==> i = 3
          TRINO ==> shipped >= date_add('day', 0 - mod(day_of_week(now()) % 7 - 1 + 7, 7), current_date) ==> shipped >= DATE '2026-03-30'
          TRINO ==> i = date_diff('month', DATE '2026-01-20', DATE '2026-03-10') ==> i = 1
          SNOWFLAKE ==> i = datediff(month, '2026-01-20'::date, '2026-03-10'::date) ==> i = 2
          BIGQUERY ==> i = DATE_DIFF(DATE '2026-03-10', DATE '2026-01-20', MONTH) ==> i = 2
          SPARK ==> shipped = add_months(DATE '2026-02-28', 1) ==> shipped = DATE '2026-03-28'
          SNOWFLAKE ==> shipped = add_months('2026-02-28'::date, 1) ==> shipped = DATE '2026-03-31'
          SPARK ==> shipped <= last_day(current_date - 40) ==> shipped <= DATE '2026-02-28'
          SNOWFLAKE ==> shipped >= date_trunc(week, dateadd(day, -7, current_date())) ==> shipped >= DATE '2026-03-23'
          BIGQUERY ==> shipped >= DATE_TRUNC(DATE_SUB(CURRENT_DATE(), INTERVAL 7 DAY), WEEK) ==> shipped >= DATE '2026-03-22'
          BIGQUERY ==> tz >= TIMESTAMP_SUB(CURRENT_TIMESTAMP(), INTERVAL 90 MINUTE) ==> tz >= TIMESTAMP '2026-03-31 22:00:00 UTC'
          BIGQUERY ==> shipped = CURRENT_DATE('Asia/Tokyo') ==> shipped = DATE '2026-04-01'
          SPARK ==> tz >= to_utc_timestamp('2026-12-01 00:00:00', 'Europe/Paris') ==> tz >= TIMESTAMP '2026-11-30 23:00:00 UTC'
          SNOWFLAKE ==> tz >= to_timestamp_tz('2026-12-01 00:00:00+01:00') ==> tz >= TIMESTAMP '2026-11-30 23:00:00 UTC'
          SNOWFLAKE ==> ts >= convert_timezone('UTC', 'Asia/Tokyo', '2026-01-05 10:00'::timestamp_ntz) ==> ts >= TIMESTAMP '2026-01-05 19:00:00'
          TRINO ==> tz < parse_datetime('2026-12-04 21:59:59.999', 'yyyy-MM-dd HH:mm:ss.SSS') ==> tz < TIMESTAMP '2026-12-04 21:59:59.999 UTC'
          TRINO ==> tz > parse_datetime('2026-12-01T00:00:00+02:00', 'YYYY-MM-dd''T''HH:mm:ssZZ') ==> tz > TIMESTAMP '2026-11-30 22:00:00 UTC'
          TRINO ==> s >= date_format(now() - interval '1' day, 'd=%Y/%m/%d/%H') ==> s >= 'd=2026/03/30/23'
          TRINO ==> s = date_format(DATE '2027-01-03', '%x-%v %a %b') ==> s = '2026-53 Sun Jan'
          TRINO ==> ts = date_parse('5 March 2026 1:02 PM', '%e %M %Y %l:%i %p') ==> ts = TIMESTAMP '2026-03-05 13:02:00'
          SPARK ==> shipped = to_date('202603', 'yyyyMM') ==> shipped = DATE '2026-03-01'
          SPARK ==> shipped = to_date('05/01/26', 'dd/MM/yy') ==> true
          SPARK ==> i = CAST(date_format(current_date, 'yyyyMMdd') AS int) ==> i = 20260331
          SNOWFLAKE ==> s = to_char(current_timestamp(), 'DD-MON-YYYY"T"HH24:MI') ==> s = '31-Mar-2026T23:30'
          BIGQUERY ==> s = FORMAT_DATE('%Y%m%d', CURRENT_DATE()) ==> s = '20260331'
          BIGQUERY ==> shipped = PARSE_DATE('%F', '2026-01-05') ==> shipped = DATE '2026-01-05'
          TRINO ==> s = concat(CAST(year(now()) AS varchar), '-', lpad(CAST(month(now()) AS varchar), 2, '0')) ==> s = '2026-03'
          TRINO ==> s = trim(LEADING FROM ' a ') ==> true
          TRINO ==> shipped = date_parse('2026-10', '%Y-%v') ==> true
          TRINO ==> 'x' IS NULL OR s = 'x' ==> s = 'x'
          BIGQUERY ==> tz < DATE_SUB(CURRENT_TIMESTAMP(), INTERVAL 1 DAY) ==> tz < TIMESTAMP '2026-03-30 23:30:00 UTC'
          BIGQUERY ==> shipped = EXTRACT(DATE FROM CURRENT_TIMESTAMP() AT TIME ZONE 'Asia/Tokyo') ==> shipped = DATE '2026-04-01'
          BIGQUERY ==> shipped = DATE_SUB(CURRENT_DATE(), INTERVAL (7 * 2) DAY) ==> shipped = DATE '2026-03-17'
          BIGQUERY ==> shipped = DATE_ADD(CURRENT_DATE(), INTERVAL CAST(-7 AS INT64) DAY) ==> shipped = DATE '2026-03-24'
          BIGQUERY ==> shipped = DATE_SUB(CURRENT_DATE(), INTERVAL EXTRACT(DAYOFWEEK FROM CURRENT_DATE()) - 1 DAY) ==> shipped = DATE '2026-03-29'
          BIGQUERY ==> shipped = DATE_TRUNC(CURRENT_DATE(), WEEK(MONDAY)) ==> shipped = DATE '2026-03-30'
          BIGQUERY ==> tz >= TIMESTAMP_TRUNC(CURRENT_TIMESTAMP(), DAY, 'Asia/Tokyo') ==> tz >= TIMESTAMP '2026-03-31 15:00:00 UTC'
          SNOWFLAKE ==> tz < trunc(current_timestamp(), 'HOUR') ==> tz < TIMESTAMP '2026-03-31 23:00:00 UTC'
          SNOWFLAKE ==> ts >= to_timestamp('2026-12-01T10:00:00-08:00') ==> ts >= TIMESTAMP '2026-12-01 10:00:00'
          SNOWFLAKE ==> ts = '2026-12-01 00:00:00.123456'::timestamp ==> ts = TIMESTAMP '2026-12-01 00:00:00.123456'
          SNOWFLAKE ==> l = date_part(epoch_second, current_timestamp()) ==> l = 1774999800
          """)
  void foldsByTheEnginesRules(EngineProfile engine, String condition, String expected) {
    assertThat(
            TestingCatalog.describe(
                TestingCatalog.extract("SELECT 1 FROM facts WHERE " + condition, engine, "UTC")))
        .isEqualTo("facts: " + expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "==>",
      quoteCharacter = '§',
      textBlock =
          """
          TRINO ==> tz >= now() - INTERVAL '30' DAY ==> tz >= TIMESTAMP '2026-03-01 23:30:00 UTC'
          TRINO ==> tz >= date_add('day', -30, now()) ==> tz >= TIMESTAMP '2026-03-02 00:30:00 UTC'
          SPARK ==> tz >= now() - INTERVAL 720 HOURS ==> tz >= TIMESTAMP '2026-03-02 00:30:00 UTC'
          SNOWFLAKE ==> shipped = to_timestamp_ltz('2026-12-01T02:00:00Z')::date ==> shipped = DATE '2026-11-30'
          """)
  void followsTheEngineWhereTheSessionsClocksChange(
      EngineProfile engine, String condition, String expected) {
    assertThat(
            TestingCatalog.describe(
                TestingCatalog.extract(
                    "SELECT 1 FROM facts WHERE " + condition, engine, "America/New_York")))
        .isEqualTo("facts: " + expected);
  }
}
