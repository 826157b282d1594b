package dev.icepilot.lake.maintain;

import com.google.common.base.CharMatcher;
import com.google.common.hash.Hashing;
import dev.icepilot.api.ProgressListener;
import dev.icepilot.lake.files.ParallelReads;
import dev.icepilot.lake.snapshot.SnapshotManifests;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionStatisticsFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.StatisticsFile;
import org.apache.iceberg.Table;

/**
 * The files that some snapshots need. It holds a hash of each path without its scheme and host, so
 * a collision or another spelling can only make a file count as needed.
 */
final class ReachableFiles {
  private static final Pattern SCHEME_AND_HOST = Pattern.compile("^[\\w+.-]+:(//[^/]*)?");
  private static final int THREADS = 8;
  private static final List<String> FIELDS = List.of("file_path", "file_size_in_bytes");

  private final Set<Long> hashes = ConcurrentHashMap.newKeySet();

  /** Fails if any of their manifests cannot be read. */
  ReachableFiles(Table table, List<Snapshot> snapshots, ProgressListener progress) {
    ParallelReads.map(
        snapshots, THREADS, snapshot -> add(table, snapshot), "reading snapshot", progress);
  }

  /** Returns how many manifests it has. */
  private int add(Table table, Snapshot snapshot) {
    if (snapshot.manifestListLocation() != null) {
      add(snapshot.manifestListLocation());
    }
    List<ManifestFile> manifests = manifests(table, snapshot);
    for (ManifestFile manifest : manifests) {
      if (add(manifest.path())) {
        forEachFile(table, manifest, file -> add(file.path()));
      }
    }
    return manifests.size();
  }

  /** A snapshot keeps the manifests that it has read, so a copy reads them. */
  static List<ManifestFile> manifests(Table table, Snapshot snapshot) {
    return SnapshotParser.fromJson(SnapshotParser.toJson(snapshot)).allManifests(table.io());
  }

  static void forEachFile(Table table, ManifestFile manifest, Consumer<ContentFile<?>> each) {
    SnapshotManifests.forEachFile(table, manifest, FIELDS, each);
  }

  static List<String> statisticsFiles(Table table) {
    return Stream.concat(
            table.statisticsFiles().stream().map(StatisticsFile::path),
            table.partitionStatisticsFiles().stream().map(PartitionStatisticsFile::path))
        .toList();
  }

  /** Returns whether it is new. */
  boolean add(CharSequence location) {
    return hashes.add(hash(location));
  }

  boolean contains(CharSequence location) {
    return hashes.contains(hash(location));
  }

  private static long hash(CharSequence location) {
    return Hashing.farmHashFingerprint64().hashUnencodedChars(pathOf(location)).asLong();
  }

  /** The path within its file system or bucket. */
  static String pathOf(CharSequence location) {
    return CharMatcher.is('/')
        .collapseFrom(SCHEME_AND_HOST.matcher(location).replaceFirst(""), '/');
  }
}
