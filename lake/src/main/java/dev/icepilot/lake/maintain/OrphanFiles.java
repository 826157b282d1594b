package dev.icepilot.lake.maintain;

import com.google.common.collect.Lists;
import dev.icepilot.api.HumanReadable;
import dev.icepilot.api.ProgressListener;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.apache.iceberg.util.LocationUtil;

/**
 * Counts the files under a table's location that it does not refer to. None is ever deleted, since
 * a running write or another table may own it.
 *
 * @param metadataFiles how many of them are old versions of the table's metadata
 * @param recent further such files, which are too new to be called orphans
 * @param shared whether another table lives there too, so that no file can be called an orphan
 */
record OrphanFiles(long files, long bytes, long metadataFiles, long recent, boolean shared) {
  private static final Duration LONGEST_WRITE = Duration.ofDays(3);

  /**
   * Hidden files and folders, as Spark's remove_orphan_files spares them, and icepilot's journals.
   */
  private static final Pattern NOT_THE_TABLES =
      Pattern.compile("(^|/)[._][^/=]*(/|$)|^icepilot-pending/|version-hint\\.text$");

  /** Empty if the table's storage cannot be listed. */
  static Optional<OrphanFiles> of(Table table, Instant now, ProgressListener progress) {
    if (!(table.io() instanceof SupportsPrefixOperations io)) {
      return Optional.empty();
    }
    table.refresh();
    ReachableFiles known =
        new ReachableFiles(table, Lists.newArrayList(table.snapshots()), progress);
    TableMetadata metadata = ((HasTableOperations) table).operations().current();
    known.add(metadata.metadataFileLocation());
    metadata.previousFiles().forEach(earlier -> known.add(earlier.file()));
    ReachableFiles.statisticsFiles(table).forEach(known::add);

    String folder = LocationUtil.stripTrailingSlash(table.location()) + "/";
    String prefix = ReachableFiles.pathOf(folder);
    long files = 0;
    long bytes = 0;
    long metadataFiles = 0;
    long recent = 0;
    List<FileInfo> unknownMetadata = new ArrayList<>();
    progress.report("listing the table's storage");
    for (FileInfo file : io.listPrefix(folder)) {
      String path = ReachableFiles.pathOf(file.location());
      // A relative location is listed by its absolute path.
      String inside = path.substring(path.indexOf(prefix) + prefix.length());
      if (known.contains(prefix + inside)
          || inside.endsWith("/")
          || NOT_THE_TABLES.matcher(inside).find()) {
        continue;
      }
      if (inside.contains(".metadata.json")) {
        unknownMetadata.add(file);
      }
      if (file.createdAtMillis() > now.minus(LONGEST_WRITE).toEpochMilli()) {
        recent++;
      } else {
        files++;
        bytes += file.size();
        metadataFiles += inside.contains(".metadata.json") ? 1 : 0;
      }
    }
    return Optional.of(
        isShared(table, unknownMetadata)
            ? new OrphanFiles(0, 0, 0, 0, true)
            : new OrphanFiles(files, bytes, metadataFiles, recent, false));
  }

  /**
   * A renamed table keeps its location, which a new one then shares. The oldest and the newest file
   * of each folder are asked whose they are.
   */
  private static boolean isShared(Table table, List<FileInfo> metadataFiles) {
    Comparator<FileInfo> byAge = Comparator.comparingLong(FileInfo::createdAtMillis);
    return metadataFiles.stream()
        .collect(
            Collectors.groupingBy(
                file -> file.location().substring(0, file.location().lastIndexOf('/'))))
        .values()
        .stream()
        .flatMap(
            folder -> Stream.of(Collections.min(folder, byAge), Collections.max(folder, byAge)))
        .anyMatch(
            file ->
                !table
                    .uuid()
                    .toString()
                    .equals(TableMetadataParser.read(table.io(), file.location()).uuid()));
  }

  List<String> describe() {
    if (shared) {
      return List.of(
          "another table has its files under this one's location; do not run remove_orphan_files on either, since it would delete the other's");
    }
    List<String> notes = new ArrayList<>();
    if (files > 0) {
      notes.add(
          "left %s (%s) alone; Spark's or Trino's remove_orphan_files deletes them, so first make sure that no other table uses this location"
              .formatted(HumanReadable.count(files, "orphan file"), HumanReadable.bytes(bytes)));
    }
    if (metadataFiles > 0) {
      notes.add(
          "among them are %s; the table property %s=true has writers delete those"
              .formatted(
                  HumanReadable.count(metadataFiles, "old metadata file"),
                  TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED));
    }
    if (recent > 0) {
      notes.add(
          "the table does not refer to %s of the last %s days, which may be orphans or belong to a running write"
              .formatted(HumanReadable.count(recent, "file"), LONGEST_WRITE.toDays()));
    }
    return notes;
  }
}
