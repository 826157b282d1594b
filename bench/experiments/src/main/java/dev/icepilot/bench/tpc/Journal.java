package dev.icepilot.bench.tpc;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Results in a file of JSON lines, from which a run that was stopped goes on. */
final class Journal<T> {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Path file;
  private final List<T> entries = new ArrayList<>();

  Journal(Path file, Class<T> type) throws IOException {
    this.file = file;
    if (Files.exists(file)) {
      for (String line : Files.readAllLines(file)) {
        entries.add(JSON.readValue(line, type));
      }
    }
  }

  void add(T entry) throws IOException {
    Files.writeString(
        file,
        JSON.writeValueAsString(entry) + "\n",
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
    entries.add(entry);
  }

  Optional<T> last(Predicate<T> wanted) {
    return Lists.reverse(entries).stream().filter(wanted).findFirst();
  }

  Stream<T> stream() {
    return entries.stream();
  }
}
