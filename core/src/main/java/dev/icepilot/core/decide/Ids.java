package dev.icepilot.core.decide;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.UUID;

/** Derives ids from conclusions, so that a review redone after a failure gives the same. */
final class Ids {
  private Ids() {}

  static String of(String kind, TableView table, long time, String layoutId) {
    return UUID.nameUUIDFromBytes(
            (kind
                    + table.table().uuid()
                    + "@"
                    + time
                    + "/"
                    + table.snapshotId().orElse(0)
                    + "/"
                    + layoutId)
                .getBytes(UTF_8))
        .toString();
  }
}
