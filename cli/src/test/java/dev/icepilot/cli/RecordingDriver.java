package dev.icepilot.cli;

import java.lang.reflect.Proxy;
import java.net.URL;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Driver;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.List;

/**
 * A JDBC driver that stands for an engine: it answers every query with no rows, and remembers it.
 */
final class RecordingDriver {
  static final String URL = "jdbc:recording:";

  private RecordingDriver() {}

  static Driver create(List<String> queries) {
    return fake(Driver.class, queries);
  }

  private static <T> T fake(Class<T> type, List<String> queries) {
    return type.cast(
        Proxy.newProxyInstance(
            RecordingDriver.class.getClassLoader(),
            new Class<?>[] {type},
            (self, method, args) ->
                switch (method.getName()) {
                  case "connect" -> URL.equals(args[0]) ? fake(Connection.class, queries) : null;
                  case "createStatement" -> fake(Statement.class, queries);
                  case "getMetaData" -> fake(DatabaseMetaData.class, queries);
                  case "getIdentifierQuoteString" -> "`";
                  case "executeQuery" -> {
                    queries.add((String) args[0]);
                    yield fake(ResultSet.class, queries);
                  }
                  case "next", "acceptsURL" -> false;
                  case "equals" -> self == args[0];
                  default -> null;
                }));
  }
}
