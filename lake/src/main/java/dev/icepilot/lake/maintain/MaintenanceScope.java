package dev.icepilot.lake.maintain;

import dev.icepilot.api.message.TableHealth;
import dev.icepilot.api.options.MaintenanceOptions;
import dev.icepilot.api.options.Options;
import dev.icepilot.api.options.Settings;
import dev.icepilot.api.schema.TablePatterns;
import dev.icepilot.lake.metadata.TableConsent;
import org.apache.iceberg.Table;

/**
 * What one maintenance of a table may do.
 *
 * @param compacts whether it merges small files and manifests, and removes dead delete files
 * @param rewritesAll whether it rewrites every data file, and not only the small ones
 * @param expires whether it expires snapshots
 * @param listsOrphans whether it lists the table's storage, to report orphan files
 */
public record MaintenanceScope(
    boolean compacts, boolean rewritesAll, boolean expires, boolean listsOrphans) {

  /** What a table has opted in to, by its properties or else by the options. */
  public static MaintenanceScope consented(Table table, String name, Settings settings) {
    boolean compacts =
        TableConsent.toCompact(table)
            .orElse(TablePatterns.matchesAny(settings.get(Options.COMPACT_TABLES), name));
    boolean expires =
        TableConsent.toExpire(table)
            .orElse(TablePatterns.matchesAny(settings.get(MaintenanceOptions.EXPIRE_TABLES), name));
    return new MaintenanceScope(compacts, false, expires, false);
  }

  /** Running the command is consent to compact. A table's own refusal still binds it. */
  public static MaintenanceScope ofCommand(
      Table table, String name, Settings settings, boolean rewritesAll, boolean expires) {
    boolean mayExpire =
        TableConsent.toExpire(table).orElse(expires) || consented(table, name, settings).expires;
    return new MaintenanceScope(true, rewritesAll, mayExpire, true);
  }

  public boolean mends(TableHealth.Code code) {
    return code == TableHealth.Code.OLD_SNAPSHOTS
        ? expires
        : compacts && code.isMendedByCompaction();
  }
}
