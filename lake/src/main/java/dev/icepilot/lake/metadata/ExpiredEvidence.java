package dev.icepilot.lake.metadata;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.icepilot.api.InputException;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * What the snapshots that icepilot has expired showed of a table's writers. The guards against
 * harming those writers read it beside the snapshots that are left.
 *
 * @param partitionOverwrites by the id of a spec, a snapshot that overwrote its partitions
 * @param equalityDeletes a snapshot that had some
 * @param fileKeys the keys by which whole files were overwritten, with the rows of one value
 * @param statementTimes when the last MERGE, UPDATE and DELETE statements committed, the newest
 *     first
 * @param otherCompaction one of icepilot's files that has not been acknowledged
 */
public record ExpiredEvidence(
    Map<Integer, String> partitionOverwrites,
    @Nullable String equalityDeletes,
    Map<String, Long> fileKeys,
    List<Long> statementTimes,
    @Nullable OtherCompaction otherCompaction) {
  /** A snapshot in which another compactor replaced files of icepilot's. */
  public record OtherCompaction(long snapshotId, String description) {}

  private static final int STATEMENTS = 20;

  public static final String PROPERTY = "icepilot.writers";
  public static final ExpiredEvidence NONE =
      new ExpiredEvidence(Map.of(), null, Map.of(), List.of(), null);
  private static final int FORMAT = 1;

  public static ExpiredEvidence of(Table table) {
    if (!table.properties().containsKey(PROPERTY)) {
      return NONE;
    }
    try {
      JsonNode json = VersionedTableProperty.read(table, PROPERTY, FORMAT);
      Map<Integer, String> overwrites = new TreeMap<>();
      json.required("partition_overwrites")
          .properties()
          .forEach(
              spec -> overwrites.put(Integer.valueOf(spec.getKey()), spec.getValue().asText()));
      Map<String, Long> keys = new TreeMap<>();
      json.required("file_keys")
          .properties()
          .forEach(key -> keys.put(key.getKey(), key.getValue().asLong()));
      JsonNode other = json.path("other_compaction");
      return new ExpiredEvidence(
          overwrites,
          json.path("equality_deletes").textValue(),
          keys,
          json.path("statement_times").valueStream().map(JsonNode::asLong).toList(),
          other.isObject()
              ? new OtherCompaction(
                  other.required("snapshot_id").asLong(), other.required("description").asText())
              : null);
    } catch (UncheckedIOException | IllegalArgumentException e) {
      throw new InputException(
          "the property %s of %s is damaged; unset it".formatted(PROPERTY, table.name()), e);
    }
  }

  /** Adds the kinds of evidence that it lacks, and takes the later word on other compactors. */
  public ExpiredEvidence plus(ExpiredEvidence later) {
    Map<Integer, String> overwrites = new TreeMap<>(later.partitionOverwrites);
    overwrites.putAll(partitionOverwrites);
    Map<String, Long> keys = new TreeMap<>(later.fileKeys);
    fileKeys.forEach((key, rows) -> keys.merge(key, rows, Math::max));
    return new ExpiredEvidence(
        overwrites,
        equalityDeletes != null ? equalityDeletes : later.equalityDeletes,
        keys,
        Stream.concat(statementTimes.stream(), later.statementTimes.stream())
            .distinct()
            .sorted(Comparator.reverseOrder())
            .limit(STATEMENTS)
            .toList(),
        later.otherCompaction);
  }

  public String toJson() {
    ObjectNode json =
        VersionedTableProperty.create(FORMAT).put("equality_deletes", equalityDeletes);
    ObjectNode overwrites = json.putObject("partition_overwrites");
    partitionOverwrites.forEach((spec, snapshot) -> overwrites.put(spec.toString(), snapshot));
    fileKeys.forEach(json.putObject("file_keys")::put);
    statementTimes.forEach(json.putArray("statement_times")::add);
    if (otherCompaction != null) {
      json.putObject("other_compaction")
          .put("snapshot_id", otherCompaction.snapshotId)
          .put("description", otherCompaction.description);
    }
    return json.toString();
  }
}
