package dev.icepilot.job;

import static java.util.stream.Collectors.joining;

import dev.icepilot.core.Causes;
import dev.icepilot.core.InputException;
import dev.icepilot.core.Progress;
import dev.icepilot.core.cost.ScanSet;
import dev.icepilot.core.logs.LogEvents;
import dev.icepilot.core.workload.FilterText;
import dev.icepilot.core.workload.TableRef;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.function.UnaryOperator;
import org.apache.iceberg.catalog.TableIdentifier;

/** Times scans on the user's own engine, over JDBC. */
public final class EngineTimer implements AutoCloseable {
  private final Connection connection;

  public EngineTimer(String url) {
    try {
      connection = DriverManager.getConnection(url);
    } catch (SQLException e) {
      throw new InputException(
          "cannot connect to the engine ("
              + Causes.describe(e)
              + "); correct --jdbc, and put its driver in ICEPILOT_CLASSPATH",
          e);
    }
  }

  /** The weighted mean time of the scans, after one pass that warms the engine and its caches. */
  double meanMillis(TableIdentifier table, ScanSet scans, Progress progress) {
    double mean = 0;
    try (Statement statement = connection.createStatement()) {
      String mark = connection.getMetaData().getIdentifierQuoteString().strip();
      UnaryOperator<String> quote =
          name -> mark.isEmpty() ? name : mark + name.replace(mark, mark + mark) + mark;
      String from = TableRef.of(table, "").nameParts().stream().map(quote).collect(joining("."));
      for (int run = 0; run < 2 * scans.scans().size(); run++) {
        int scan = run % scans.scans().size();
        progress.report("running scan " + (scan + 1) + " on the engine");
        long start = System.nanoTime();
        try (ResultSet rows =
            statement.executeQuery(
                LogEvents.OWN_QUERY
                    + "SELECT count(*) FROM "
                    + from
                    + " WHERE "
                    + FilterText.of(
                        scans.scans().get(scan).filter().withinPartitions(),
                        scans.schema(),
                        quote))) {
          while (rows.next()) {
            rows.getLong(1);
          }
        }
        mean += run == scan ? 0 : scans.share(scan) * (System.nanoTime() - start) / 1e6;
      }
    } catch (SQLException e) {
      throw new InputException(
          "the engine could not read "
              + table
              + " ("
              + Causes.describe(e)
              + "); make this catalog the default one in the --jdbc URL",
          e);
    }
    return mean;
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
