package dev.icepilot.bench.pruning;

import com.google.common.base.Splitter;
import dev.icepilot.api.engine.SqlDialect;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Random;

/**
 * Makes conditions on {@link TypedTable}: any column, bare or under a cast or a function, against a
 * literal or a constant expression of any type that may fit. An engine refuses some of them.
 *
 * <p>The forms are listed between bars. In them # stands for the column, N for a number, D for a
 * day and T for a time, and a form that starts with "spark:" or "trino:" is for that dialect alone.
 */
final class RandomConditions {
  private static final String NUMBER_FUNCTIONS =
      "CAST(# AS smallint)|CAST(# AS int)|CAST(# AS bigint)|CAST(# AS real)|CAST(# AS double)|CAST(# AS decimal(12,2))|CAST(# AS decimal(20,0))|CAST(# AS decimal(38,4))"
          + "|TRY_CAST(# AS bigint)|# + 1|# * 2|-#|abs(#)|floor(#)|round(#)|coalesce(#, 0)|CAST(CAST(# AS bigint) AS double)";
  private static final String NUMBERS =
      "N|N|N|N|N.5|N.25|N.0|N.1|N.5e0|N.0e0|N.1e0|'N'|CAST(N AS bigint)|CAST(N.5 AS real)|CAST(N.5 AS decimal(10,1))|CAST('N' AS int)|CAST(N.5 AS int)|N + 3|N * 3 / 4|N % 17|mod(N, 30)|abs(-N)"
          + "|floor(N.7)|ceil(N.2)|round(N.5)|greatest(N, 20)|power(2, 4) + N|coalesce(NULL, N)|day(DATE 'D')|month(DATE 'D') * 5|length('abc') + N|9999999999|NULL|spark:NL|spark:N div 2|spark:pmod(-N, 60)"
          + "|spark:datediff(DATE 'D', DATE '2025-11-25')|spark:dayofweek(DATE 'D') * 9|spark:weekday(DATE 'D') * 9|spark:unix_timestamp('T') % 70|spark:weekofyear(DATE 'D')"
          + "|trino:date_diff('day', DATE '2025-11-25', DATE 'D')|trino:day_of_week(DATE 'D') * 9|trino:week(DATE 'D')|trino:(to_unixtime(TIMESTAMP 'T') - 1764000000) / 86400|EXTRACT(DOW FROM DATE 'D') * 9";
  private static final String TIME_FUNCTIONS =
      "CAST(# AS date)|CAST(# AS date)|date(#)|CAST(# AS timestamp)|date_trunc('day', #)|date_trunc('month', #)|date_trunc('year', #)|date_trunc('week', #)|date_trunc('quarter', #)|date_trunc('hour', #)|# + INTERVAL '1' DAY"
          + "|spark:to_date(#)|spark:CAST(# AS timestamp_ntz)|spark:trunc(#, 'MM')|trino:CAST(# AS timestamp(6))|trino:CAST(# AS timestamp(6) with time zone)|trino:# AT TIME ZONE 'UTC'";
  private static final String TIMES =
      "DATE 'D'|DATE 'D'|DATE 'D'|TIMESTAMP 'T'|TIMESTAMP 'T'|TIMESTAMP 'D 00:00:00'|TIMESTAMP 'T UTC'|TIMESTAMP 'T -08:00'|'D'|'T'|CAST('D' AS date)|CAST('T' AS timestamp)|date('D')"
          + "|DATE 'D' - INTERVAL '10' DAY|DATE 'D' + INTERVAL '1' MONTH|TIMESTAMP 'T' - INTERVAL '100' HOUR|TIMESTAMP 'T' + INTERVAL '4 12' DAY TO HOUR|date_trunc('month', DATE 'D')|date_trunc('week', TIMESTAMP 'T')|from_unixtime(1764000000 + N * 86400)"
          + "|spark:TIMESTAMP_NTZ 'T'|spark:date_sub(DATE 'D', 7)|spark:add_months('D', -1)|spark:last_day('D')|spark:next_day('D', 'MO')|spark:trunc(DATE 'D', 'MM')|spark:to_date('D', 'yyyy-MM-dd')|spark:to_timestamp('T', 'yyyy-MM-dd HH:mm:ss')"
          + "|spark:to_utc_timestamp('T', 'America/Lima')|spark:from_utc_timestamp(TIMESTAMP 'T', 'Pacific/Auckland')|spark:timestamp_seconds(1764000000 + N * 86400)|spark:make_date(2026, 1, N % 28 + 1)|spark:dateadd(DAY, -7, DATE 'D')|spark:DATE 'D' - 7"
          + "|trino:date_add('day', -7, DATE 'D')|trino:date_add('week', 1, TIMESTAMP 'T')|trino:last_day_of_month(DATE 'D')|trino:date_parse('T', '%Y-%m-%d %H:%i:%s')|trino:parse_datetime('T', 'YYYY-MM-dd HH:mm:ss')"
          + "|trino:from_iso8601_date('D')|trino:from_iso8601_timestamp('D')|trino:with_timezone(TIMESTAMP 'T', 'America/Lima')|trino:TIMESTAMP 'T' AT TIME ZONE 'America/Lima'|trino:to_date('D', 'yyyy-mm-dd')";
  private static final String YEARS =
      "year(#)|EXTRACT(YEAR FROM #)|CAST(EXTRACT(YEAR FROM #) AS bigint)|CAST(year(#) AS int)|year(CAST(# AS date))|month(#) + 2024";
  private static final String STRING_FUNCTIONS =
      "lower(#)|substr(#, 1, 4)|trim(#)|CAST(# AS varchar(20))|spark:CAST(# AS string)|trino:CAST(# AS varchar)";
  private static final String DAYS_AS_TEXT =
      "'D'|'D'|DATE 'D'|substr('T', 1, 10)|spark:date_format(DATE 'D', 'yyyy-MM')|spark:CAST(DATE 'D' AS string)|spark:from_unixtime(1764000000 + N * 86400, 'yyyy-MM-dd')"
          + "|trino:date_format(TIMESTAMP 'T', '%Y-%m-%d')|trino:format_datetime(TIMESTAMP 'T', 'yyyy-MM-dd')|trino:CAST(DATE 'D' AS varchar)";
  private static final String PATTERNS =
      "# LIKE 'P%'|# NOT LIKE 'P%'|# LIKE 'P%z'|# LIKE 'P_z'|# LIKE '%z'|# LIKE 'P%x%'|# LIKE 'S'|# NOT LIKE 'S'|# LIKE '%'|# LIKE 'P!_%' ESCAPE '!'|spark:# ILIKE 'P%'|spark:# RLIKE '^P'"
          + "|spark:startswith(#, 'P')|spark:# LIKE ANY ('P%', 'a%')|trino:starts_with(#, 'P')|trino:regexp_like(#, '^P')";

  private final Random random;
  private final String own;

  RandomConditions(Random random, SqlDialect dialect) {
    this.random = random;
    own = dialect == SqlDialect.SPARK ? "spark:" : "trino:";
  }

  String next() {
    String column = any("i|i|l|l|f|d|p|p|st.n|s|s|ds|dt|dt|dt|ts|ts|ts|tz|tz|tz|b|bin|u|trino:t");
    return switch (random.nextInt(12)) {
      case 0 -> test(column) + " AND " + test(any("i|s|dt|" + column));
      case 1 -> "(" + test(column) + " OR " + test(any("i|s|" + column + "|" + column)) + ")";
      case 2 -> "NOT (" + test(column) + ")";
      case 3 -> "((%s AND %s) OR %s)".formatted(test(column), test(any("i|s|dt")), test(column));
      default -> test(column);
    };
  }

  private String test(String column) {
    boolean bare = random.nextInt(3) > 0;
    return switch (column) {
      case "b" ->
          any(
              "b|NOT b|b = true|b <> true|b IS NULL|b IN (true)|b IS NOT DISTINCT FROM false|CAST(b AS int) = 1|spark:b IS TRUE|spark:b IS NOT FALSE|spark:b = 'true'");
      case "bin" -> compare("bin", "X'H01'");
      case "u" -> compare("u", "spark:'U'|trino:UUID 'U'|trino:CAST('U' AS uuid)");
      case "t" -> compare("t", "TIME 'C'|CAST('C' AS time)");
      case "s" ->
          random.nextBoolean()
              ? fill(any(PATTERNS)).replace("#", "s")
              : compare(
                  bare ? "s" : under(STRING_FUNCTIONS, "s"),
                  "'S'|'S'|'P'|concat('P', '5z')|lower('S')");
      case "ds" -> bare ? compare("ds", DAYS_AS_TEXT) : compare("CAST(ds AS date)", "DATE 'D'");
      case "dt", "ts", "tz" ->
          switch (bare ? 0 : 1 + random.nextInt(6)) {
            case 0 -> compare(column, TIMES);
            case 1 -> compare(under(YEARS, column), "2025|2026");
            case 2 ->
                compare(under("spark:CAST(# AS string)|trino:CAST(# AS varchar)", column), "'D'");
            default -> compare(under(TIME_FUNCTIONS, column), TIMES);
          };
      default -> compare(bare ? column : under(NUMBER_FUNCTIONS, column), NUMBERS);
    };
  }

  private String under(String functions, String column) {
    return any(functions).replace("#", column);
  }

  private String compare(String subject, String constants) {
    String form = any(constants);
    String one = fill(form);
    return switch (random.nextInt(16)) {
      case 0 -> subject + any(" | | NOT ") + "IN (" + one + ", " + fill(form) + ")";
      case 1 -> subject + any(" | | NOT ") + "BETWEEN " + one + " AND " + fill(form);
      case 2 -> subject + " IS" + any(" | NOT ") + any("NULL|DISTINCT FROM " + one);
      case 3 -> one + any(" = | < | >= ") + subject;
      default -> subject + any(" = | = | <> | < | <= | > | >= ") + one;
    };
  }

  private String fill(String form) {
    int step = random.nextInt(TypedTable.STEPS);
    LocalDateTime time = TypedTable.time(step);
    String clock = time.format(DateTimeFormatter.ISO_LOCAL_TIME);
    return form.replaceAll("\\bN(?=L?\\b)", Integer.toString(step))
        .replaceAll("'D(?=[' ])", "'" + time.toLocalDate())
        .replaceAll("'T(?=[' ])", "'" + time.toLocalDate() + " " + clock)
        .replace("'C'", "'" + clock + "'")
        .replace("'S'", "'" + TypedTable.text(step) + "'")
        .replaceAll("(?<=['^])P(?![a-z])", TypedTable.text(step).substring(0, 2))
        .replace("'H01", "'%02x01".formatted(step))
        .replace("'U'", "'" + TypedTable.uuid(step) + "'");
  }

  private String any(String forms) {
    List<String> usable =
        Splitter.on('|')
            .splitToStream(forms)
            .map(form -> form.startsWith(own) ? form.substring(own.length()) : form)
            .filter(form -> !form.matches("(spark|trino):.*"))
            .toList();
    return usable.get(random.nextInt(usable.size()));
  }
}
