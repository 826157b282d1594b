package dev.icepilot.udfs.maintain;

import dev.icepilot.api.ErrorMessages;
import dev.icepilot.api.FailureKind;
import dev.icepilot.api.catalog.CatalogUnavailableException;
import dev.icepilot.api.message.TableHealth;
import dev.icepilot.api.options.TableOptionOverrides;
import dev.icepilot.api.options.TableSelection;
import dev.icepilot.lake.ConfiguredTable;
import dev.icepilot.lake.InspectedTable;
import dev.icepilot.lake.LakeCatalog;
import dev.icepilot.lake.catalog.TableListing;
import dev.icepilot.lake.health.SnapshotRetention;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Inspects one subtask's share of the catalog's tables, a round at a time. One thread uses it. */
final class CatalogWatcher {
  private static final Logger LOG = LoggerFactory.getLogger(CatalogWatcher.class);

  /** Takes what was found, and may wait for room. */
  interface Findings {
    void add(InspectedTable table) throws InterruptedException;
  }

  /** The findings hold while the metadata stays the same, and no further snapshot falls due. */
  private record Remembered(String metadataFile, int expiredSnapshots, InspectedTable found) {}

  private final LakeCatalog lake;
  private final TableSelection selection;
  private final TableOptionOverrides options;
  private final Predicate<String> isOurs;
  private final Map<TableIdentifier, Remembered> last = new HashMap<>();

  CatalogWatcher(
      LakeCatalog lake,
      TableSelection selection,
      TableOptionOverrides options,
      Predicate<String> isOurs) {
    this.lake = lake;
    this.selection = selection;
    this.options = options;
    this.isOurs = isOurs;
  }

  /**
   * @throws CatalogUnavailableException if the catalog goes away; the next round starts anew
   */
  void round(Findings findings) throws InterruptedException {
    lake.checkPresent();
    TableListing listing = TableListing.of(lake.catalog(), selection);
    listing.problems().forEach(problem -> LOG.warn("Not watching some tables: {}", problem));
    List<TableIdentifier> names =
        listing.tables().stream()
            .filter(name -> isOurs.test(name.toString()))
            .collect(Collectors.toCollection(ArrayList::new));
    last.keySet().retainAll(Set.copyOf(names));
    // In a fixed order, a job that restarts often would never reach the last tables.
    Collections.shuffle(names);
    for (TableIdentifier name : names) {
      InspectedTable found = inspect(name, Instant.now());
      if (found != null) {
        findings.add(found);
      }
    }
  }

  /** Null for a table that is gone, or has opted out. */
  private @Nullable InspectedTable inspect(TableIdentifier name, Instant now) {
    try {
      ConfiguredTable target = ConfiguredTable.load(lake, name, options).orElse(null);
      if (target == null || !target.isEnabled()) {
        return null;
      }
      String metadataFile =
          ((HasTableOperations) target.table()).operations().current().metadataFileLocation();
      int expired = SnapshotRetention.expired(target.table()).size();
      Remembered known = last.get(name);
      if (known == null
          || !known.metadataFile.equals(metadataFile)
          || known.expiredSnapshots != expired) {
        known =
            new Remembered(String.valueOf(metadataFile), expired, InspectedTable.of(target, now));
        last.put(name, known);
      }
      return known.found.at(now);
    } catch (CatalogUnavailableException e) {
      throw e;
    } catch (RuntimeException | LinkageError | OutOfMemoryError e) {
      LOG.warn("Could not inspect {}: {}", name, ErrorMessages.describe(e));
      return new InspectedTable(
          TableHealth.unreadable(now, name.toString(), FailureKind.of(e).maskedReason()), null, 0);
    }
  }
}
