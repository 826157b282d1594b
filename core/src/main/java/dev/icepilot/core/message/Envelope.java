package dev.icepilot.core.message;

import com.fasterxml.jackson.databind.JsonNode;
import dev.icepilot.core.codec.Codec;
import dev.icepilot.core.codec.Wire;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Optional;

/**
 * A message on its way to a sink, already in the form in which it is published.
 *
 * @param table the key of its Kafka record; empty if it concerns no one table
 */
public record Envelope(MessageType type, String table, String json) {
  public static final Codec<Envelope> CODEC =
      new Codec<>() {
        @Override
        public int version() {
          return 1;
        }

        @Override
        public void write(Envelope envelope, DataOutput out) throws IOException {
          out.writeUTF(envelope.type.name());
          Wire.writeText(envelope.table, out);
          Wire.writeText(envelope.json, out);
        }

        @Override
        public Envelope read(int version, DataInput in) throws IOException {
          return new Envelope(
              MessageType.valueOf(in.readUTF()), Wire.readText(in), Wire.readText(in));
        }
      };

  /** Empty for text that is not a message of a type that this release knows. */
  public static Optional<Envelope> parse(String json) {
    try {
      JsonNode message = MessageJson.tree(json);
      return Arrays.stream(MessageType.values())
          .filter(type -> type.label().equals(message.path("type").asText()))
          .findFirst()
          .map(type -> new Envelope(type, message.path("table").asText(), json));
    } catch (UncheckedIOException e) {
      return Optional.empty();
    }
  }

  /** Of a review's messages: whether it is a request, or the result by which one is withdrawn. */
  public boolean isForTheFleet() {
    return type == MessageType.COMPACTION_REQUEST || type == MessageType.COMPACTION_RESULT;
  }

  public static Envelope of(String table, Message message) {
    return new Envelope(message.type(), table, message.toJson());
  }
}
