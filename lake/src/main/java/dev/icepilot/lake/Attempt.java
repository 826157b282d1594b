package dev.icepilot.lake;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import dev.icepilot.core.message.MessageJson;
import dev.icepilot.core.rewrite.RewritePlan;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.apache.iceberg.util.LocationUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One try at rewriting a group. Its output has a folder of its own, and a marker says so until the
 * output is either committed or deleted. That is how the files of a killed run are found later, and
 * why no other file can be mistaken for them.
 *
 * @param witness one of the input files; once that is no longer live, the try cannot commit
 * @param deadline after which the try will not commit
 */
record Attempt(String id, String folder, String witness, Instant deadline) {
  static final String SUMMARY_KEY = "icepilot.attempt";

  private static final Logger LOG = LoggerFactory.getLogger(Attempt.class);
  private static final Duration LONGEST = Duration.ofHours(24);
  private static final Duration CLOCK_SKEW = Duration.ofHours(1);

  static Attempt begin(Table table, RewritePlan.Group group, Instant now) {
    String id = UUID.randomUUID().toString();
    String data =
        LocationUtil.stripTrailingSlash(
            table
                .properties()
                .getOrDefault(TableProperties.WRITE_DATA_LOCATION, table.location() + "/data"));
    Attempt attempt =
        new Attempt(
            id,
            data + "/icepilot/" + id + "/",
            group.files().get(0).file().path().toString(),
            now.plus(LONGEST));
    String marker =
        JsonNodeFactory.instance
            .objectNode()
            .put("table_uuid", String.valueOf(uuid(table)))
            .put("id", id)
            .put("folder", attempt.folder)
            .put("witness", attempt.witness)
            .put("deadline", attempt.deadline.toString())
            .toString();
    try (OutputStream out = table.io().newOutputFile(markers(table) + id + ".json").create()) {
      out.write(marker.getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return attempt;
  }

  /** Whether a sweep may have taken this try for dead. */
  boolean hasLapsed(Table table, Instant now) {
    return now.isAfter(deadline) || !table.io().newInputFile(marker(table)).exists();
  }

  /** Whether any snapshot, on any branch, has or had a file of this try. */
  boolean isCommitted(Table table) {
    if (Streams.stream(table.snapshots())
        .anyMatch(
            snapshot ->
                snapshot.summary() != null && id.equals(snapshot.summary().get(SUMMARY_KEY)))) {
      return true;
    }
    // The snapshot of the commit may have expired while its files live on.
    return Streams.stream(table.snapshots())
        .flatMap(snapshot -> snapshot.dataManifests(table.io()).stream())
        .distinct()
        .anyMatch(
            manifest -> {
              try (CloseableIterable<String> paths =
                  ManifestFiles.readPaths(manifest, table.io())) {
                return Iterables.any(paths, path -> path.contains(id));
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            });
  }

  /** For a try that is committed: only the marker goes. */
  void release(Table table) {
    quietly(() -> table.io().deleteFile(marker(table)));
  }

  /** For a try that is certain never to commit. */
  void discard(Table table, List<DataFile> known) {
    quietly(
        () -> {
          if (table.io() instanceof SupportsPrefixOperations io) {
            io.deletePrefix(folder);
          } else {
            known.forEach(file -> table.io().deleteFile(file.path().toString()));
          }
          table.io().deleteFile(marker(table));
        });
  }

  /** Deletes the output of tries that can no longer commit, and returns how many there were. */
  static int sweep(Table table, Instant now) {
    List<Attempt> pending = pending(table);
    if (pending.isEmpty()) {
      return 0;
    }
    // Both questions are asked of one version of the table, newer than every marker.
    table.refresh();
    Set<String> live =
        LiveFiles.of(table.newScan()).stream()
            .map(task -> task.file().path().toString())
            .collect(Collectors.toSet());
    int swept = 0;
    for (Attempt attempt : pending) {
      if (attempt.isCommitted(table)) {
        attempt.release(table);
      } else if (!live.contains(attempt.witness)
          || now.isAfter(attempt.deadline.plus(CLOCK_SKEW))) {
        attempt.discard(table, List.of());
        swept++;
      }
    }
    return swept;
  }

  private static List<Attempt> pending(Table table) {
    List<Attempt> attempts = new ArrayList<>();
    if (table.io() instanceof SupportsPrefixOperations io) {
      quietly(
          () ->
              io.listPrefix(markers(table))
                  .forEach(
                      file ->
                          quietly(() -> read(table, file.location()).ifPresent(attempts::add))));
    }
    return attempts;
  }

  /** Two tables can share a location, and a marker must never point outside its own folder. */
  private static Optional<Attempt> read(Table table, String marker) {
    try (InputStream in = table.io().newInputFile(marker).newStream()) {
      JsonNode json = MessageJson.tree(new String(in.readAllBytes(), UTF_8));
      Attempt attempt =
          new Attempt(
              UUID.fromString(json.required("id").asText()).toString(),
              json.required("folder").asText(),
              json.required("witness").asText(),
              Instant.parse(json.required("deadline").asText()));
      return Optional.of(attempt)
          .filter(
              found ->
                  found.folder.endsWith("/icepilot/" + found.id + "/")
                      && json.path("table_uuid").asText().equals(uuid(table)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static @Nullable String uuid(Table table) {
    return ((HasTableOperations) table).operations().current().uuid();
  }

  private String marker(Table table) {
    return markers(table) + id + ".json";
  }

  private static String markers(Table table) {
    return LocationUtil.stripTrailingSlash(table.location()) + "/icepilot-pending/";
  }

  /** Tidying never fails a rewrite; what is left is found by the next sweep. */
  private static void quietly(Runnable tidying) {
    try {
      tidying.run();
    } catch (RuntimeException e) {
      LOG.debug("Could not tidy up", e);
    }
  }
}
