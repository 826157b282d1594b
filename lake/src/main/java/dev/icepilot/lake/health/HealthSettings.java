package dev.icepilot.lake.health;

import dev.icepilot.api.cost.Storage;
import dev.icepilot.api.options.MaintenanceOptions;
import dev.icepilot.api.options.Options;
import dev.icepilot.api.options.SearchOptions;
import dev.icepilot.api.options.Settings;
import dev.icepilot.lake.metadata.DeclaredLayout;
import org.apache.iceberg.Table;

/**
 * The options by which one table's health is judged, and by which it is maintained.
 *
 * @param smallFileBytes under which a data file is small
 * @param tinyPartitionBytes under which a partition is tiny
 * @param deleteRatio the share of deleted rows from which a file is rewritten
 * @param fileOpenBytes what opening a file costs beside its requests
 */
public record HealthSettings(
    long smallFileBytes,
    long tinyPartitionBytes,
    double deleteRatio,
    Storage storage,
    long fileOpenBytes) {
  private static final long LARGEST_SMALL_FILE = 32 << 20;

  /** A reader asks for a footer's length, for the footer, and for the data. */
  private static final int REQUESTS_PER_FILE = 3;

  /** Reads them from the options as they apply to the table. */
  public static HealthSettings of(Table table, Settings settings) {
    long target = DeclaredLayout.forMaintenance(table, 1).sizes().fileBytes();
    return new HealthSettings(
        settings
            .get(MaintenanceOptions.SMALL_FILE)
            .orElse(Math.min(target / 4, LARGEST_SMALL_FILE)),
        settings.get(SearchOptions.MIN_PARTITION_SIZE),
        settings.get(Options.DELETE_RATIO),
        settings.get(SearchOptions.STORAGE).orElse(Storage.of(table.location())),
        settings.get(SearchOptions.FILE_CHARGE));
  }

  /** The task time that it takes to open some files, and to read some bytes of them. */
  double seconds(double files, double bytes) {
    return (storage.costOfRequests(REQUESTS_PER_FILE * files)
            + (double) fileOpenBytes * files
            + bytes)
        * storage.secondsPerByte();
  }
}
