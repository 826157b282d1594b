package dev.icepilot.api.message;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import dev.icepilot.api.ErrorMessages;
import dev.icepilot.api.InputException;
import dev.icepilot.api.codec.Codec;
import dev.icepilot.api.codec.LengthPrefixedFields;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.LayoutJson;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;

/** The JSON form of messages. */
public final class MessageJson {
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .defaultPropertyInclusion(
              JsonInclude.Value.construct(
                  JsonInclude.Include.NON_NULL, JsonInclude.Include.NON_NULL))
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .disable(MapperFeature.AUTO_DETECT_IS_GETTERS)
          .addModule(
              new SimpleModule()
                  .addSerializer(Instant.class, ToStringSerializer.instance)
                  .addDeserializer(
                      Instant.class, deserializer(json -> Instant.parse(json.asText())))
                  .addSerializer(Layout.class, new LayoutWriter())
                  .addDeserializer(Layout.class, deserializer(LayoutJson::read)))
          .build();

  /**
   * Refuses unknown fields, which state would lose. A message may have those of a later release.
   */
  private static final ObjectMapper STORED =
      JSON.copy().enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  private MessageJson() {}

  static String write(Message message) {
    ObjectNode json =
        JSON.createObjectNode()
            .put("schema_version", Message.SCHEMA_VERSION)
            .put("type", message.type().label());
    return json.setAll(JSON.<ObjectNode>valueToTree(message)).toString();
  }

  public static Message read(SerializedMessage message) {
    return JSON.convertValue(tree(message.json()), message.type().javaType);
  }

  /**
   * Reads a message that comes from outside.
   *
   * @throws InputException if it is not one that this release can act on
   */
  public static Message readChecked(String json) {
    SerializedMessage message =
        SerializedMessage.parse(json)
            .orElseThrow(() -> new InputException("this is not one of icepilot's messages"));
    JsonNode fields = tree(json);
    if (fields.path("schema_version").asInt(Message.SCHEMA_VERSION) > Message.SCHEMA_VERSION) {
      throw new InputException("the message is from a later release of icepilot");
    }
    List<String> required =
        switch (message.type()) {
          case RECOMMENDATION ->
              List.of(
                  "id",
                  "table",
                  "action",
                  "layout",
                  "current_layout",
                  "current",
                  "predicted",
                  "runners_up");
          case COMPACTION_REQUEST ->
              List.of("id", "time", "table", "table_uuid", "snapshot_id", "layout");
          case COMPACTION_RESULT -> List.of("time", "table", "request_id", "status");
          case VERIFICATION -> List.of("table", "layouts");
          default -> List.of();
        };
    for (String field : required) {
      if (!fields.hasNonNull(field)) {
        throw new InputException("the " + message.type().label() + " has no \"" + field + "\"");
      }
    }
    try {
      return read(message);
    } catch (RuntimeException e) {
      throw new InputException(
          "the " + message.type().label() + " cannot be read: " + ErrorMessages.describe(e), e);
    }
  }

  /**
   * Stores a record as JSON. Each component needs a {@code JsonProperty}, whose name never changes.
   */
  public static <T> Codec<T> codec(Class<T> type) {
    return codec(type, 1);
  }

  /** The same for a type whose only released format has another number. */
  public static <T> Codec<T> codec(Class<T> type, int format) {
    return new Codec<>() {
      @Override
      public int version() {
        return format;
      }

      @Override
      public int oldestVersion() {
        return format;
      }

      @Override
      public void write(T value, DataOutput out) throws IOException {
        LengthPrefixedFields.writeBytes(JSON.writeValueAsBytes(value), out);
      }

      @Override
      public T read(int version, DataInput in) throws IOException {
        return STORED.readValue(LengthPrefixedFields.readBytes(in), type);
      }
    };
  }

  /** Any record, written as messages are. */
  public static JsonNode treeOf(Object value) {
    return JSON.valueToTree(value);
  }

  public static <T> T convert(JsonNode json, Class<T> type) {
    return JSON.convertValue(json, type);
  }

  /** Reads a stored record, and refuses a field that it does not know. */
  public static <T> T read(String json, Class<T> type) throws IOException {
    return STORED.readValue(json, type);
  }

  public static JsonNode tree(String json) {
    try {
      return JSON.readTree(json);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static <T> JsonDeserializer<T> deserializer(Function<JsonNode, T> reader) {
    return new JsonDeserializer<>() {
      @Override
      public T deserialize(JsonParser parser, DeserializationContext context) throws IOException {
        return reader.apply(context.readTree(parser));
      }
    };
  }

  private static final class LayoutWriter extends JsonSerializer<Layout> {
    @Override
    public void serialize(Layout layout, JsonGenerator out, SerializerProvider provider)
        throws IOException {
      out.writeTree(LayoutJson.write(layout));
    }
  }
}
