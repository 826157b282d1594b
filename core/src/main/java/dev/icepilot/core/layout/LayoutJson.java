package dev.icepilot.core.layout;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.icepilot.core.value.Column;
import dev.icepilot.core.value.Value;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.iceberg.types.Types;

/** The JSON form of a layout, in which it is published and stored. */
public final class LayoutJson {
  private LayoutJson() {}

  public static ObjectNode write(Layout layout) {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    json.put("id", layout.id()).put("description", layout.describe());
    ArrayNode partition = json.putArray("partition");
    for (Partitioning.Field field : layout.partitioning().fields()) {
      writeColumn(field.column(), partition.addObject()).put("transform", field.transform());
    }
    ObjectNode order = json.putObject("order").put("kind", layout.order().kind().label());
    ArrayNode keys = order.putArray("keys");
    if (layout.order() instanceof CurveOrder curve) {
      for (CurveAxis axis : curve.axes()) {
        ArrayNode boundaries = writeColumn(axis.column(), keys.addObject()).putArray("boundaries");
        axis.boundaries().forEach(boundary -> boundaries.add(boundary.toString()));
      }
    } else {
      layout.order().columns().forEach(column -> writeColumn(column, keys.addObject()));
    }
    return json.put("target_file_bytes", layout.sizes().fileBytes())
        .put("row_group_bytes", layout.sizes().rowGroupBytes())
        .put("row_group_rows", layout.sizes().rowGroupRows());
  }

  public static Layout read(JsonNode json) {
    List<Partitioning.Field> fields =
        json.required("partition")
            .valueStream()
            .map(
                field ->
                    new Partitioning.Field(readColumn(field), field.required("transform").asText()))
            .toList();
    Sizes sizes =
        new Sizes(
            json.required("target_file_bytes").asLong(),
            json.required("row_group_bytes").asLong(),
            json.required("row_group_rows").asLong());
    return new Layout(new Partitioning(fields), readOrder(json.required("order")), sizes);
  }

  private static Order readOrder(JsonNode json) {
    OrderKind kind = OrderKind.valueOf(json.required("kind").asText().toUpperCase(Locale.ROOT));
    Stream<JsonNode> keys = json.required("keys").valueStream();
    return switch (kind) {
      case NONE -> Order.none();
      case LINEAR -> new LinearOrder(keys.map(LayoutJson::readColumn).toList());
      case ZORDER, HILBERT -> CurveOrder.of(kind, keys.map(LayoutJson::readAxis).toList());
    };
  }

  private static CurveAxis readAxis(JsonNode json) {
    return new CurveAxis(
        readColumn(json),
        json.required("boundaries")
            .valueStream()
            .map(hex -> Value.wrap(HexFormat.of().parseHex(hex.asText())))
            .toList());
  }

  private static ObjectNode writeColumn(Column column, ObjectNode json) {
    if (column.path().size() > 1) {
      column.path().forEach(json.putArray("path")::add);
    }
    return json.put("column", column.name())
        .put("field_id", column.id())
        .put("type", column.type().toString());
  }

  private static Column readColumn(JsonNode json) {
    return new Column(
        json.required("field_id").asInt(),
        json.has("path")
            ? json.get("path").valueStream().map(JsonNode::asText).toList()
            : List.of(json.required("column").asText()),
        Types.fromPrimitiveString(json.required("type").asText()));
  }
}
