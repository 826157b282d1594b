package dev.icepilot.core.message;

/** How many events a command put on the query-log topic, and how many Kafka refused. */
public record Sent(String topic, long events, long refused) implements Message {
  @Override
  public MessageType type() {
    return MessageType.SENT;
  }
}
