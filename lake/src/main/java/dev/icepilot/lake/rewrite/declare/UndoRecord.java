package dev.icepilot.lake.rewrite.declare;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Sets;
import dev.icepilot.api.InputException;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.lake.metadata.StoredLayout;
import dev.icepilot.lake.metadata.VersionedTableProperty;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.SortOrderParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * What icepilot has changed in a table's metadata, and what the user had there. It is a property of
 * the table, written in the commit that makes a change, so it outlives snapshots and old metadata.
 *
 * @param spec from the user's spec as JSON, to the id of ours
 * @param sortOrder likewise
 * @param specIds every spec that icepilot has made the table's
 * @param specInDoubt whether an earlier release may have changed the spec, and the metadata no
 *     longer shows it
 * @param gaps what else could not be found out about changes that an earlier release made
 */
public record UndoRecord(
    @Nullable Change spec,
    @Nullable Change sortOrder,
    Map<String, Change> properties,
    Set<Integer> specIds,
    boolean specInDoubt,
    List<String> gaps) {
  public static final String PROPERTY = "icepilot.undo";
  static final UndoRecord NONE = new UndoRecord(null, null, Map.of(), Set.of(), false, List.of());
  public static final UndoRecord ONLY_SPEC_IN_DOUBT =
      new UndoRecord(null, null, Map.of(), Set.of(), true, List.of());

  private static final int FORMAT = 1;

  /** The user's value of one setting, and icepilot's. Each is null where it is not set. */
  public record Change(@Nullable String users, @Nullable String ours) {
    /** Merges an earlier change into this one, unless the user has set another value since. */
    Change after(@Nullable Change earlier, @Nullable String found) {
      return earlier != null && Objects.equals(earlier.ours, found)
          ? new Change(earlier.users, ours)
          : this;
    }

    static Change of(PartitionSpec users, int ourSpecId) {
      return new Change(PartitionSpecParser.toJson(users), Integer.toString(ourSpecId));
    }

    static Change of(SortOrder users, int ourOrderId) {
      return new Change(SortOrderParser.toJson(users), Integer.toString(ourOrderId));
    }
  }

  public static UndoRecord of(Table table) {
    if (!table.properties().containsKey(PROPERTY)) {
      return table.properties().containsKey(StoredLayout.PROPERTY)
          ? UndoRecordInference.of(table)
          : NONE;
    }
    try {
      JsonNode json = VersionedTableProperty.read(table, PROPERTY, FORMAT);
      Map<String, Change> properties = new TreeMap<>();
      json.required("properties")
          .properties()
          .forEach(entry -> properties.put(entry.getKey(), read(entry.getValue())));
      return new UndoRecord(
          json.has("spec") ? read(json.get("spec")) : null,
          json.has("sort_order") ? read(json.get("sort_order")) : null,
          properties,
          json.required("spec_ids").valueStream().map(JsonNode::asInt).collect(Collectors.toSet()),
          json.path("spec_in_doubt").asBoolean(),
          json.path("gaps").valueStream().map(JsonNode::asText).toList());
    } catch (UncheckedIOException | IllegalArgumentException e) {
      throw new InputException(
          "the property %s of %s is damaged; unset it, and the table's metadata log is used instead"
              .formatted(PROPERTY, table.name()),
          e);
    }
  }

  /**
   * Release 0.1.0 kept no record, and what it changed shows only in the metadata log and the
   * snapshots. This stores that, before further commits or an expiry erase it.
   */
  public static void storeIfInferred(Table table) {
    if (table.properties().containsKey(StoredLayout.PROPERTY)
        && !table.properties().containsKey(PROPERTY)) {
      table.updateProperties().set(PROPERTY, of(table).toJson()).commit();
    }
  }

  /** Adds the differences between two versions of the table, all of which icepilot made. */
  UndoRecord plus(TableMetadata before, TableMetadata after) {
    Change newSpec = spec;
    Set<Integer> newSpecIds = new TreeSet<>(specIds);
    if (before.defaultSpecId() != after.defaultSpecId()) {
      newSpec =
          Change.of(before.spec(), after.defaultSpecId())
              .after(spec, Integer.toString(before.defaultSpecId()));
      newSpecIds.add(after.defaultSpecId());
    }
    Change newOrder = sortOrder;
    if (before.defaultSortOrderId() != after.defaultSortOrderId()) {
      newOrder =
          Change.of(before.sortOrder(), after.defaultSortOrderId())
              .after(sortOrder, Integer.toString(before.defaultSortOrderId()));
    }
    Map<String, Change> newProperties = new TreeMap<>(properties);
    for (String key : Sets.union(before.properties().keySet(), after.properties().keySet())) {
      String was = before.properties().get(key);
      String now = after.properties().get(key);
      if (!key.startsWith("icepilot.") && !Objects.equals(was, now)) {
        newProperties.put(key, new Change(was, now).after(properties.get(key), was));
      }
    }
    return new UndoRecord(newSpec, newOrder, newProperties, newSpecIds, specInDoubt, gaps);
  }

  /** Whether the table's sort order is one that icepilot gave it in place of none. */
  boolean ownsSortOrder(Table table) {
    return sortOrder != null
        && Integer.toString(table.sortOrder().orderId()).equals(sortOrder.ours)
        && MessageJson.tree(requireNonNull(sortOrder.users)).path("fields").isEmpty();
  }

  public boolean ownsProperty(Table table, String key) {
    Change change = properties.get(key);
    return change != null && Objects.equals(change.ours, table.properties().get(key));
  }

  public String toJson() {
    ObjectNode json = VersionedTableProperty.create(FORMAT);
    if (spec != null) {
      write(spec, json.putObject("spec"));
    }
    if (sortOrder != null) {
      write(sortOrder, json.putObject("sort_order"));
    }
    ObjectNode changed = json.putObject("properties");
    new TreeMap<>(properties).forEach((key, change) -> write(change, changed.putObject(key)));
    new TreeSet<>(specIds).forEach(json.putArray("spec_ids")::add);
    if (specInDoubt) {
      json.put("spec_in_doubt", true);
    }
    if (!gaps.isEmpty()) {
      gaps.forEach(json.putArray("gaps")::add);
    }
    return json.toString();
  }

  private static void write(Change change, ObjectNode json) {
    json.put("users", change.users).put("ours", change.ours);
  }

  private static Change read(JsonNode json) {
    return new Change(json.required("users").textValue(), json.required("ours").textValue());
  }

  /** Whether a partition of the second spec can hold rows of several of the first. */
  public static boolean widensPartitions(PartitionSpec from, PartitionSpec to) {
    return from.fields().stream()
        .filter(field -> !field.transform().isVoid())
        .anyMatch(
            field ->
                to.getFieldsBySourceId(field.sourceId()).stream()
                    .noneMatch(kept -> implies(kept, field)));
  }

  /** Whether the rows of one value of a field all have one value of the other. */
  private static boolean implies(PartitionField finer, PartitionField coarser) {
    return finer.transform().isIdentity()
        || finer.transform().toString().equals(coarser.transform().toString())
        || finer.transform().satisfiesOrderOf(coarser.transform());
  }
}
