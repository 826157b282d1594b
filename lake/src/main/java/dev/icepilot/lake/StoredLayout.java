package dev.icepilot.lake;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.icepilot.core.InputException;
import dev.icepilot.core.layout.Layout;
import dev.icepilot.core.layout.LayoutJson;
import dev.icepilot.core.layout.OrderKind;
import dev.icepilot.core.layout.Partitioning;
import dev.icepilot.core.message.MessageJson;
import java.io.UncheckedIOException;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.ReplaceSortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdatePartitionSpec;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.transforms.Transforms;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The layout that a table remembers, in its properties.
 *
 * @param time when the layout was decided on, so that an older request cannot undo it
 */
public record StoredLayout(Layout layout, Instant time) {
  public static final String PROPERTY = "icepilot.layout";

  private static final Logger LOG = LoggerFactory.getLogger(StoredLayout.class);
  private static final int FORMAT = 1;

  /** Empty too if the layout has lost a column, or the property was damaged. */
  public static Optional<StoredLayout> of(Table table) {
    String text = table.properties().get(PROPERTY);
    if (text == null) {
      return Optional.empty();
    }
    try {
      JsonNode json = MessageJson.tree(text);
      if (json.required("format").asInt() > FORMAT) {
        throw new InputException(
            "the layout of "
                + table.name()
                + " was stored by a later release of icepilot; upgrade");
      }
      Instant time = Instant.parse(json.required("time").asText());
      return LayoutJson.read(json.required("layout"))
          .under(table.schema())
          .map(layout -> new StoredLayout(layout, time));
    } catch (UncheckedIOException | IllegalArgumentException | DateTimeException e) {
      LOG.warn("Ignoring the damaged property {} of {}", PROPERTY, table.name());
      return Optional.empty();
    }
  }

  /** Declares the layout in one commit, in Iceberg's own terms too, so that other writers help. */
  public void declareOn(Table table) {
    boolean partitioned =
        Partitioning.of(table.spec(), table.schema()).isSameAs(layout.partitioning());
    if (partitioned
        && of(table)
            .filter(stored -> stored.layout.id().equals(layout.id()) && !stored.time.isBefore(time))
            .isPresent()) {
      return;
    }
    Transaction change = table.newTransaction();
    if (!partitioned) {
      repartition(change);
    }

    // Iceberg has no word for other orders, and a sort order that is no longer true would mislead.
    ReplaceSortOrder sortOrder = change.replaceSortOrder();
    if (layout.order().kind() == OrderKind.LINEAR) {
      layout.order().columns().forEach(column -> sortOrder.asc(column.name()));
    }
    sortOrder.commit();

    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("format", FORMAT)
            .put("time", time.toString())
            .set("layout", LayoutJson.write(layout));
    UpdateProperties properties =
        change
            .updateProperties()
            .set(PROPERTY, json.toString())
            .set(
                TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
                Long.toString(layout.sizes().fileBytes()))
            .set(
                TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES,
                Long.toString(Math.min(Integer.MAX_VALUE, layout.sizes().rowGroupBytes())));
    Map<String, String> skipping = layout.skipping().properties();
    skipping.forEach(properties::set);
    // Filters that the user enabled are in no layout, and so stay.
    of(table).stream()
        .flatMap(stored -> stored.layout.skipping().blooms().stream())
        .map(column -> TableProperties.PARQUET_BLOOM_FILTER_COLUMN_ENABLED_PREFIX + column.name())
        .filter(key -> !skipping.containsKey(key))
        .forEach(properties::remove);
    properties.commit();
    change.commitTransaction();
  }

  private void repartition(Transaction change) {
    Table table = change.table();
    UpdatePartitionSpec spec = change.updateSpec();
    Set<String> present = new HashSet<>();
    Set<String> wanted =
        layout.partitioning().fields().stream()
            .map(Partitioning.Field::identity)
            .collect(Collectors.toSet());
    for (PartitionField field : table.spec().fields()) {
      String identity = field.transform() + ":" + field.sourceId();
      if (wanted.contains(identity)) {
        present.add(identity);
      } else if (!field.transform().isVoid()) {
        spec.removeField(field.name());
      }
    }
    layout.partitioning().fields().stream()
        .filter(field -> !present.contains(field.identity()))
        .forEach(
            field ->
                spec.addField(
                    field.isIdentity() ? null : field.nameIn(table.schema()),
                    Expressions.transform(
                        field.column().name(), Transforms.fromString(field.transform()))));
    spec.commit();
  }
}
