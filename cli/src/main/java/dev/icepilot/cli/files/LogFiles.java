package dev.icepilot.cli.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Range;
import dev.icepilot.api.InputException;
import dev.icepilot.api.ProgressListener;
import dev.icepilot.logs.DuplicateQueryFilter;
import dev.icepilot.logs.SessionDefinitions;
import dev.icepilot.logs.entry.LogEntry;
import dev.icepilot.logs.format.LogFileSplitter;
import dev.icepilot.logs.format.LogRecordDecoder;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The query logs that a command was given: files, and folders of them. */
public final class LogFiles {
  private static final Pattern LOG_NAME =
      Pattern.compile(
          "(?i)[^.].*\\.(sql|jsonl?|ndjson|txt|log|csv|tsv|gz|zstd?|inprogress)|(app-|application_|local-|spark-|events_\\d).*(?<!\\.crc)");
  private static final int REPORT_EVERY = 500;

  private record NamedFile(Path file, String name) {}

  private final List<NamedFile> files = new ArrayList<>();
  private final Map<Path, Path> spooled = new HashMap<>();
  private final String argument;
  private boolean untimed;
  private LongSummaryStatistics times = new LongSummaryStatistics();

  /**
   * @param argument how the user named the paths, for messages
   */
  public LogFiles(List<Path> paths, String argument) throws IOException {
    this.argument = argument;
    for (Path path : paths) {
      if (!Files.exists(path)) {
        throw new InputException(path + " does not exist; correct " + argument);
      }
      if (!Files.isDirectory(path)) {
        boolean ambiguous =
            paths.stream().filter(other -> other.endsWith(path.getFileName())).count() > 1;
        files.add(new NamedFile(path, (ambiguous ? path : path.getFileName()).toString()));
        continue;
      }
      try (Stream<Path> tree = Files.walk(path, FileVisitOption.FOLLOW_LINKS)) {
        List<Path> found =
            tree.filter(Files::isRegularFile)
                .filter(file -> LOG_NAME.matcher(file.getFileName().toString()).matches())
                .sorted()
                .toList();
        if (found.isEmpty()) {
          throw new InputException(
              path
                  + " holds no .sql, .json, .jsonl, .ndjson, .csv, .tsv, .txt, .log, .gz or .zst file, and no Spark event log; correct "
                  + argument);
        }
        found.forEach(file -> files.add(new NamedFile(file, path.relativize(file).toString())));
      }
    }
  }

  /** Lets pipes be read more than once, from temporary copies that last until this is closed. */
  public Closeable spool() throws IOException {
    List<Path> copies = new ArrayList<>();
    for (NamedFile named : files) {
      if (!Files.isRegularFile(named.file)) {
        Path copy = Files.createTempFile("icepilot-log", "");
        copy.toFile().deleteOnExit();
        copies.add(copy);
        try (InputStream in = TextFiles.bytes(named.file, argument);
            OutputStream out = Files.newOutputStream(copy)) {
          in.transferTo(out);
        }
        spooled.put(named.file, copy);
      }
    }
    return () -> {
      spooled.clear();
      for (Path copy : copies) {
        Files.deleteIfExists(copy);
      }
    };
  }

  /** Hands over each event as JSON, unread, and returns how many there were. */
  public long forEachEvent(ProgressListener progress, Consumer<LogFileSplitter.Event> events)
      throws IOException {
    return read(progress, (event, fileTime) -> events.accept(event));
  }

  /** Hands over each event, decoded. One without a time gets its file's, so that runs repeat. */
  public long forEachEntry(ProgressListener progress, Consumer<LogEntry> entries)
      throws IOException {
    long now = System.currentTimeMillis();
    times = new LongSummaryStatistics();
    Function<LogEntry, LogEntry> prepare =
        new DuplicateQueryFilter().andThen(new SessionDefinitions());
    return read(
        progress,
        (event, fileTime) -> {
          LogEntry entry =
              LogRecordDecoder.decode(event.json().getBytes(UTF_8), event.origin(), now, fileTime);
          untimed |= entry instanceof LogEntry.Query && entry.time() == Math.min(now, fileTime);
          LogEntry prepared = prepare.apply(entry);
          if (prepared instanceof LogEntry.Query) {
            times.accept(prepared.time());
          }
          entries.accept(prepared);
        });
  }

  /** Whether all the queries that have been read had times of their own. */
  public boolean hasTimes() {
    return !untimed;
  }

  /** How many queries the last reading found. */
  public long queries() {
    return times.getCount();
  }

  /** From the first query to the last, in milliseconds; empty unless all have times. */
  public Optional<Range<Long>> timeRange() {
    return untimed || times.getCount() == 0
        ? Optional.empty()
        : Optional.of(Range.closed(times.getMin(), times.getMax()));
  }

  private long read(ProgressListener progress, ObjLongConsumer<LogFileSplitter.Event> events)
      throws IOException {
    AtomicLong count = new AtomicLong();
    for (NamedFile named : files) {
      try (InputStream bytes =
          TextFiles.bytes(spooled.getOrDefault(named.file, named.file), argument)) {
        long modified = Files.getLastModifiedTime(named.file).toMillis();
        LogFileSplitter.read(
            named.name,
            bytes,
            Long.MAX_VALUE,
            event -> {
              if (count.incrementAndGet() % REPORT_EVERY == 0) {
                progress.report("reading query " + count + " (" + named.name + ")");
              }
              events.accept(event, modified);
            });
      }
    }
    if (count.get() == 0) {
      throw new InputException(
          "there is no query in " + files.get(0).file + "; correct " + argument);
    }
    return count.get();
  }
}
