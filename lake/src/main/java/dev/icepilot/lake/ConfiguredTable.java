package dev.icepilot.lake;

import dev.icepilot.api.options.PolicyOptions;
import dev.icepilot.api.options.Settings;
import dev.icepilot.api.options.TableOptionOverrides;
import dev.icepilot.api.schema.TableRef;
import dev.icepilot.lake.health.HealthSettings;
import dev.icepilot.lake.health.TableInspection;
import dev.icepilot.lake.maintain.MaintenanceScope;
import java.util.Optional;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;

/** A loaded table, with the options as they apply to it. */
public record ConfiguredTable(Table table, TableRef reference, Settings settings) {
  /**
   * Empty if the catalog has no such table.
   *
   * @throws InputException if it cannot be read, or sets an option to a bad value
   */
  public static Optional<ConfiguredTable> load(
      LakeCatalog lake, TableIdentifier name, TableOptionOverrides options) {
    return lake.table(name)
        .map(
            table ->
                new ConfiguredTable(
                    table,
                    LakeCatalog.reference(name, table),
                    options.of(name.toString(), table.properties())));
  }

  /** False if it has opted out, so that nothing is read from it or reported about it. */
  public boolean isEnabled() {
    return settings.get(PolicyOptions.ENABLED);
  }

  public TableInspection inspect() {
    return new TableInspection(table, reference, HealthSettings.of(table, settings));
  }

  public MaintenanceScope consent() {
    return MaintenanceScope.consented(table, reference.name(), settings);
  }
}
