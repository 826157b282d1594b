package dev.icepilot.lake.health;

import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.schema.Value;
import dev.icepilot.lake.snapshot.DataFileName;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Table;

/**
 * Counts the small files of one partition that merging would remove. The files of one of icepilot's
 * runs were cut apart on purpose, and count as one.
 */
public final class SmallFiles {
  /** Fewer are not worth a commit. */
  private static final int FEWEST_MERGED = 5;

  private Set<String> runs = Set.of();
  private long others;
  private long bytes;

  /** The files of a layout with leading keys are merged only with others of the same values. */
  public static List<Optional<Value>> mergeKey(ContentFile<?> file, Layout layout) {
    return layout.leadingKeys().fields().isEmpty()
            || DataFileName.of(file.path())
                .filter(name -> name.layoutId().equals(layout.id()))
                .isEmpty()
        ? List.of()
        : layout.leadingKeys().fields().stream()
            .map(key -> key.ofBound(file.lowerBounds()))
            .toList();
  }

  /** Files in an older partition spec are never merged. */
  public static boolean isMergeable(Table table, ContentFile<?> file, HealthSettings settings) {
    return file.fileSizeInBytes() < settings.smallFileBytes()
        && file.recordCount() > 0
        && file.format() == FileFormat.PARQUET
        && file.specId() == table.spec().specId();
  }

  public void add(ContentFile<?> file) {
    bytes += file.fileSizeInBytes();
    DataFileName name = DataFileName.of(file.path()).orElse(null);
    if (name == null) {
      others++;
    } else {
      runs = runs.isEmpty() ? new HashSet<>() : runs;
      runs.add(name.run());
    }
  }

  /** How many files fewer the partition would have; 0 if merging is not worth it. */
  public long surplus(HealthSettings settings) {
    long count = others + runs.size();
    return count < FEWEST_MERGED
        ? 0
        : Math.max(0, count - 1 - bytes / (4 * settings.smallFileBytes()));
  }

  long bytes() {
    return bytes;
  }
}
