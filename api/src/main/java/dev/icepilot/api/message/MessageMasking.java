package dev.icepilot.api.message;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.icepilot.api.FailureKind;
import dev.icepilot.api.filter.SqlTextMasker;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.layout.LayoutJson;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;

/**
 * Takes queries' literals and the values of rows out of what is published or shown. Drift events,
 * results and dead letters make their own form without values. Layouts, scopes and what-if
 * snapshots get ranks. Other sentences hold no values to begin with; a field that holds a filter or
 * a bare value must take one of the names here.
 */
public final class MessageMasking {

  private static final Set<String> VALUE_FIELDS = Set.of("min", "max", "value", "input");

  private static final Set<MessageType> WITH_OWN_MASKING =
      Set.of(MessageType.DEAD_LETTER, MessageType.DRIFT, MessageType.COMPACTION_RESULT);
  private static final Set<String> STATUS_FIELDS = Set.of("status", "state", "kind");

  /** Without these a rewrite could not be made, and people have no use for them. */
  private static final Set<String> REWRITE_INPUTS =
      Set.of("boundaries", "nodes", "predicates", "only");

  private enum Audience {
    /** Reads topics and sink tables, and needs the working parts, which are ranks by then. */
    PROGRAM,
    /** Has run a command with its own access to the tables. */
    CALLER,
    PAGE
  }

  private MessageMasking() {}

  /** For a topic or a sink table. */
  public static SerializedMessage ofMessage(SerializedMessage message) {
    return ofMessage(message, ValueMasker.WITHHOLDING);
  }

  public static SerializedMessage ofMessage(SerializedMessage message, ValueMasker ranker) {
    if (WITH_OWN_MASKING.contains(message.type())) {
      return SerializedMessage.of(message.table(), MessageJson.read(message).withoutValues());
    }
    ObjectNode json = (ObjectNode) MessageJson.tree(message.json());
    rankLayouts(json, ranker);
    if (json.hasNonNull("only")) {
      RewriteFileFilter only = MessageJson.convert(json.get("only"), RewriteFileFilter.class);
      json.set("only", MessageJson.treeOf(only.partitions() == null ? only : ranker.ranked(only)));
    }
    if (json.hasNonNull("study")) {
      TableProfile.Packed snapshot =
          MessageJson.convert(json.get("study"), TableProfile.Packed.class);
      if (snapshot.holdsValues()) {
        json.remove("study");
        ranker.ranked(snapshot).ifPresent(ranks -> json.set("study", MessageJson.treeOf(ranks)));
      }
    }
    return new SerializedMessage(
        message.type(), message.table(), masked("", json, Audience.PROGRAM).toString());
  }

  /** For a command's output, which can still be applied: layouts and scopes stay whole. */
  public static SerializedMessage forCaller(SerializedMessage message) {
    return switch (message.type()) {
      case EXPORT -> message;
      case DRIFT -> ofMessage(message);
      default ->
          new SerializedMessage(
              message.type(),
              message.table(),
              masked("", MessageJson.tree(message.json()), Audience.CALLER).toString());
    };
  }

  public static JsonNode forPages(JsonNode json) {
    return masked("", json, Audience.PAGE);
  }

  /** For an error that is shown to a command's caller: all but what it quotes. */
  public static String ofError(String error) {
    return SqlTextMasker.ofError(error);
  }

  /**
   * The reason of a failed rewrite, where its kind is not at hand. It stays only if it is known to
   * hold no error's text.
   */
  public static String ofFailure(String reason) {
    String failed = CompactionResult.Status.FAILED.label() + ": ";
    for (CompactionResult.Status status : CompactionResult.Status.values()) {
      if (status != CompactionResult.Status.FAILED && reason.startsWith(status.label() + ": ")) {
        return SqlTextMasker.ofPaths(reason);
      }
    }
    String prefix = reason.startsWith(failed) ? failed : "";
    boolean isMasked =
        Arrays.stream(FailureKind.values())
            .anyMatch(kind -> reason.equals(prefix + kind.maskedReason()));
    return isMasked ? reason : prefix + FailureKind.OTHER.maskedReason();
  }

  private static void rankLayouts(JsonNode json, ValueMasker ranker) {
    if (!LayoutJson.isLayout(json)) {
      json.forEach(child -> rankLayouts(child, ranker));
      return;
    }
    Layout layout = LayoutJson.read(json);
    if (layout.holdsValues()) {
      ((ObjectNode) json).removeAll().setAll(LayoutJson.write(ranker.ranked(layout)));
    }
  }

  private static JsonNode masked(String name, JsonNode json, Audience audience) {
    if (json.isObject()) {
      return maskedObject(json, audience);
    }
    if (json.isArray()) {
      return JsonNodeFactory.instance
          .arrayNode()
          .addAll(json.valueStream().map(element -> masked(name, element, audience)).toList());
    }
    return json.isTextual() ? JsonNodeFactory.instance.textNode(masked(name, json.asText())) : json;
  }

  private static JsonNode maskedObject(JsonNode json, Audience audience) {
    ObjectNode copy = JsonNodeFactory.instance.objectNode();
    for (Map.Entry<String, JsonNode> field : json.properties()) {
      if (!REWRITE_INPUTS.contains(field.getKey())) {
        copy.set(field.getKey(), masked(field.getKey(), field.getValue(), audience));
      } else if (audience != Audience.PAGE) {
        copy.set(field.getKey(), field.getValue());
      }
    }
    JsonNode reason = json.path("reason");
    boolean failed =
        STATUS_FIELDS.stream().anyMatch(key -> json.path(key).asText().equals("failed"));
    if (reason.isTextual()
        && audience == Audience.CALLER
        && (failed || json.path("type").asText().equals(MessageType.DEAD_LETTER.label()))) {
      copy.put("reason", ofError(reason.asText()));
    } else if (reason.isTextual() && failed) {
      copy.put("reason", ofFailure(reason.asText()));
    }
    return copy;
  }

  private static String masked(String name, String text) {
    if (name.equals("filter")) {
      return SqlTextMasker.ofFilter(text);
    }
    return VALUE_FIELDS.contains(name) ? SqlTextMasker.MASK : text;
  }
}
