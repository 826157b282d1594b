package dev.icepilot.lake;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.FileScanTask;

/** A run of whole row groups of a data file, by byte offset. */
record FileSlice(FileScanTask task, long start, long end) {

  /** A file whose manifest entry lists no offsets can only be read whole. */
  static List<FileSlice> rowGroups(FileScanTask task) {
    List<Long> offsets = task.file().splitOffsets();
    long size = task.file().fileSizeInBytes();
    if (offsets == null || offsets.isEmpty()) {
      return List.of(new FileSlice(task, 0, size));
    }
    return IntStream.range(0, offsets.size())
        .mapToObj(
            i ->
                new FileSlice(
                    task, offsets.get(i), i + 1 < offsets.size() ? offsets.get(i + 1) : size))
        .toList();
  }

  /** Joins neighbours, so that a file that is read whole is opened once. */
  static List<FileSlice> joined(List<FileSlice> slices) {
    Deque<FileSlice> joined = new ArrayDeque<>();
    for (FileSlice slice : slices) {
      FileSlice last = joined.peekLast();
      boolean adjoins = last != null && last.task.equals(slice.task) && last.end == slice.start;
      joined.add(adjoins ? new FileSlice(slice.task, joined.removeLast().start, slice.end) : slice);
    }
    return List.copyOf(joined);
  }
}
