package dev.icepilot.bench.pruning;

import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.bench.storage.TimedSpark;
import dev.icepilot.bench.trino.TrinoServer;
import dev.icepilot.sandbox.LocalCatalog;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/**
 * Runs generated conditions on a real engine, and records the rows that it reads in a file for the
 * tests.
 */
public final class PruningBench {
  private static final int CONDITIONS = Integer.getInteger("conditions", 1100);

  /** Throws an {@link IOException} for a query that the engine refuses. */
  private interface Engine {
    long rowsRead(String sql) throws IOException, InterruptedException;
  }

  private PruningBench() {}

  /**
   * Prints where the profile differs.
   *
   * @param engine {@code spark}, {@code spark4}, or Trino's home
   */
  public static void run(Path checkout, Path folder, String engine, PrintStream out)
      throws IOException, InterruptedException {
    EngineProfile profile =
        switch (engine) {
          case "spark" -> EngineProfile.SPARK;
          case "spark4" -> EngineProfile.SPARK4;
          default -> EngineProfile.TRINO;
        };
    try (TypedTable table = new TypedTable(folder, profile)) {
      Map<String, String> catalog = table.catalog().properties();
      List<String> recorded;
      if (profile == EngineProfile.TRINO) {
        try (TrinoServer trino =
            new TrinoServer(Path.of(engine), trinoCatalog(catalog), List.of(), folder)) {
          trino.setZone(TypedTable.ZONE);
          recorded = record(profile, sql -> trino.run(TypedTable.NAMESPACE, sql).rowsScanned());
        }
      } else {
        try (TimedSpark spark =
            new TimedSpark(
                checkout, profile, TypedTable.ZONE, catalog, folder.resolve("spark.log"))) {
          recorded = record(profile, sql -> spark.time(TypedTable.NAMESPACE, sql).rows());
        }
      }
      Files.write(folder.resolve(profile.label() + ".tsv"), recorded);
      PruningComparison.of(table, recorded).print(out);
    }
  }

  private static List<String> trinoCatalog(Map<String, String> catalog) {
    return List.of(
        "iceberg.catalog.type=jdbc",
        "iceberg.jdbc-catalog.catalog-name=" + LocalCatalog.NAME,
        "iceberg.jdbc-catalog.driver-class=org.sqlite.JDBC",
        "iceberg.jdbc-catalog.connection-url=" + catalog.get("uri"),
        "iceberg.jdbc-catalog.default-warehouse-dir=" + catalog.get("warehouse"));
  }

  private static List<String> record(EngineProfile profile, Engine engine)
      throws IOException, InterruptedException {
    // This one must work, or else every refusal below would be put down to its condition.
    engine.rowsRead(TypedTable.query("i = 1"));
    RandomConditions conditions =
        new RandomConditions(new Random(Long.getLong("seed", 1)), profile.dialect());
    Set<String> tried = new HashSet<>();
    List<String> recorded = new ArrayList<>();
    while (recorded.size() < CONDITIONS) {
      String condition = conditions.next();
      try {
        if (tried.add(condition)) {
          recorded.add(engine.rowsRead(TypedTable.query(condition)) + "\t" + condition);
        }
      } catch (IOException e) {
        if (tried.size() > 2 * CONDITIONS) {
          throw e;
        }
      }
    }
    return recorded;
  }
}
