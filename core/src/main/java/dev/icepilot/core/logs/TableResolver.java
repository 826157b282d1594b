package dev.icepilot.core.logs;

import dev.icepilot.core.workload.TableRef;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;

/** Looks tables up in a catalog. */
@FunctionalInterface
public interface TableResolver {
  /** A table that exists, with its current schema. */
  record Found(TableRef table, Schema schema) {}

  /**
   * Finds a table.
   *
   * @throws InputException if it does not exist or cannot be read
   */
  Found resolve(TableIdentifier name);
}
