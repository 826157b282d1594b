package dev.icepilot.lake.health;

import dev.icepilot.lake.snapshot.LiveFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.PropertyUtil;

/** Groups the small data manifests of a table's current snapshot, each group to become one. */
public final class SmallManifests {
  /** A commit that reads more would take so long that a busy table's writers always come first. */
  private static final int MOST_IN_A_GROUP = 256;

  /** Fewer are not worth a commit. */
  private static final int FEWEST_IN_A_GROUP = 8;

  private SmallManifests() {}

  /** Neighbours in the manifest list stay together, so that scans still skip manifests by time. */
  public static List<List<ManifestFile>> groups(Table table) {
    Snapshot snapshot = table.currentSnapshot();
    // Iceberg cannot write the partition values of a spec that has lost a column.
    if (snapshot == null
        || table.specs().values().stream()
            .anyMatch(spec -> LiveFiles.hasLostSource(spec, table.schema()))) {
      return List.of();
    }
    long target =
        PropertyUtil.propertyAsLong(
            table.properties(),
            TableProperties.MANIFEST_TARGET_SIZE_BYTES,
            TableProperties.MANIFEST_TARGET_SIZE_BYTES_DEFAULT);
    Map<Integer, List<ManifestFile>> bySpec =
        snapshot.dataManifests(table.io()).stream()
            // The earliest manifest lists have no counts, by which Iceberg checks a rewrite.
            .filter(
                manifest ->
                    manifest.length() < target / FEWEST_IN_A_GROUP
                        && manifest.existingFilesCount() != null)
            .collect(Collectors.groupingBy(ManifestFile::partitionSpecId));
    List<List<ManifestFile>> groups = new ArrayList<>();
    for (List<ManifestFile> manifests : bySpec.values()) {
      int start = 0;
      long bytes = 0;
      for (int end = 1; end <= manifests.size(); end++) {
        bytes += manifests.get(end - 1).length();
        if (bytes >= target || end - start == MOST_IN_A_GROUP || end == manifests.size()) {
          groups.add(manifests.subList(start, end));
          start = end;
          bytes = 0;
        }
      }
    }
    groups.removeIf(group -> group.size() < FEWEST_IN_A_GROUP);
    return groups;
  }
}
